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
    if file is not None:
        chart = read_net(file, reading, output, options.data).plot(**vars(options))
    elif reading.changed():
        raise error(f"{spelt(reading.changed()[0])} needs a net", hint="name its file")
    else:
        from netlang.plots import plot as plotting

        chart = plotting.plot(None, options)
    console.emit(chart, output)


# Its value may be left out, which that of no other option may.
plot.params = [
    click.Option(
        ["--function"], is_flag=False, flag_value="true", metavar="[NAME,…]", help=each.help
    )
    if isinstance(each, click.Option) and each.name == "function"
    else each
    for each in plot.params
]
