"""`convert` and `new`."""

import click

from netlang import files, limits
from netlang.api import loading
from netlang.api.net import SAVED, Net
from netlang.cli import console, flags
from netlang.cli.flags import Output
from netlang.cli.opening import guard
from netlang.errors import note
from netlang.options.reading import NewOptions, ReadOptions
from netlang.options.writing import ConvertOptions
from netlang.read.formats import Opener
from netlang.write.equations import check_together


@flags.command(
    flags.file(),
    options=ConvertOptions,
    reading=ReadOptions,
    formats="net yaml onnx python numpy torch",
)
def convert(file: str, options: ConvertOptions, reading: ReadOptions, output: Output) -> None:
    """Write the file's nets in another format, or as code."""
    opener = Opener()
    if reading.net is None:
        *others, last = loading.all_opened(opener, file, reading)
        nets = [*others, loading.adjusted(last, reading)]
    else:
        nets = [loading.opened(opener, file, reading)]
    guard(file, opener, output, data=None, is_net=True)
    console.tell(warning for net in nets for warning in net.warnings)
    _emit(nets, options, output)


@flags.command(click.Argument(["shape"]), options=NewOptions, formats="net yaml")
def new(shape: str, options: NewOptions, output: Output) -> None:
    """Start a sketch with layers of these sizes, such as 2-2-1."""
    _emit([loading.new(shape, **vars(options))], ConvertOptions(), output)


def _emit(nets: list[Net], options: ConvertOptions, output: Output) -> None:
    format = output.format or "net"
    if output.path:
        format = files.net_format(output.path, output.format, SAVED)
    if format not in ("net", "yaml") and len(nets) > 1:
        kind = "an ONNX file" if format == "onnx" else "the code"
        message = f"{kind} holds one net, so this is the last, '{nets[-1].name}'"
        console.tell([note(message, hint="pick another with --net")])
        nets = nets[-1:]
    between = b"---\n" if format == "yaml" else b"\n"
    content = between.join(net.bytes(format, **vars(options)) for net in nets)
    if len(nets) > 1:
        limits.TEXT.check(len(content))
        check_together([net.network for net in nets])
    if output.path:
        files.write(output.path, [content])
    else:
        console.refuse_binary(format)
        console.write([content])
