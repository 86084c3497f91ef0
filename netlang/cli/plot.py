"""`plot`."""

import click

from netlang.cli import console, flags
from netlang.cli.flags import Output
from netlang.cli.opening import read_net
from netlang.errors import error
from netlang.options.hosts import spelt
from netlang.options.plotting import PlotOptions
from netlang.options.reading import ReadOptions


@flags.command(
    flags.file(required=False), options=PlotOptions, reading=ReadOptions, formats="svg png pdf pgf"
)
def plot(file: str | None, options: PlotOptions, reading: ReadOptions, output: Output) -> None:
    """Plot the regions and lines, the activations, or the loss."""
    from netlang.plot import plot as plotting

    if file is None and reading.changed():
        raise error(f"{spelt(reading.changed()[0])} needs a net", hint="name its file")
    network = None if file is None else read_net(file, reading, output, options.data).network
    console.emit(plotting.plot(network, options), output)


# Its value may be left out, which that of no other option may.
plot.params = [
    click.Option(
        ["--function"], is_flag=False, flag_value="true", metavar="[NAME,…]", help=each.help
    )
    if isinstance(each, click.Option) and each.name == "function"
    else each
    for each in plot.params
]
