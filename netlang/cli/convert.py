"""`convert` and `new`."""

from typing import Any

import click

from netlang import files, limits
from netlang.api import loading
from netlang.api.net import SAVED, Net
from netlang.cli import console, options, overwriting
from netlang.errors import Diagnostic
from netlang.read.formats import Opener


@click.command()
@click.argument("file")
@options.adjustments
@options.formats("net", "yaml", "onnx")
@click.option("--float32", is_flag=True, help="Write ONNX in single precision.")
@options.output
def convert(
    file: str, format: str | None, output: str | None, float32: bool, **reading: Any
) -> None:
    """Write the file's nets in another format."""
    opener = Opener()
    if reading["net"] is None:
        *others, last = loading.all_opened(opener, file, reading.pop("constant"))
        del reading["net"]
        nets = [*others, loading.adjusted(last, **reading)]
    else:
        nets = [loading.opened(opener, file, **reading)]
    overwriting.guard(file, opener, {"output": output, "format": format})
    console.tell(warning for net in nets for warning in net.warnings)
    _emit(nets, format, output, float32)


@click.command()
@click.argument("shape")
@click.option(
    "--activation", metavar="NAME", default="sigmoid", show_default=True, help="Of every neuron."
)
@click.option("--output-activation", metavar="NAME", help="Of the outputs, if theirs is another.")
@options.formats("net", "yaml")
@options.output
def new(shape: str, format: str | None, output: str | None, **activations: str) -> None:
    """Start a sketch with layers of these sizes, such as 2-2-1."""
    _emit([loading.new(shape, **activations)], format, output)


def _emit(nets: list[Net], format: str | None, output: str | None, float32: bool = False) -> None:
    format = files.net_format(output, format, SAVED) if output else format or "net"
    if format == "onnx" and len(nets) > 1:
        message = f"an ONNX file holds one net, so this is the last, '{nets[-1].name}'"
        console.tell([Diagnostic(message, hint="pick another with --net", severity="note")])
        nets = nets[-1:]
    between = b"---\n" if format == "yaml" else b"\n"
    content = between.join(net.bytes(format, float32=float32) for net in nets)
    if len(nets) > 1:
        limits.TEXT.check(len(content))
    if output:
        files.write(output, [content])
    else:
        console.refuse_binary(format)
        console.write([content])
