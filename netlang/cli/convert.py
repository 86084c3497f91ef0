"""`convert` and `new`."""

import click

from netlang.api import loading
from netlang.api.net import Net
from netlang.cli import console, options


@click.command()
@options.reads_a_net
@options.formats("net", "yaml", "onnx")
@click.option("--float32", is_flag=True, help="Write ONNX in single precision.")
@options.output
def convert(net: Net, format: str | None, output: str | None, float32: bool) -> None:
    """Write the same net in another format."""
    emit_net(net, format, output, float32)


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
    emit_net(loading.new(shape, **activations), format, output)


def emit_net(net: Net, format: str | None, output: str | None, float32: bool = False) -> None:
    if output:
        net.save(output, format, float32=float32)
    else:
        console.refuse_binary(format)
        console.write([net.bytes(format or "net", float32=float32)])
