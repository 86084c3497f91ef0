"""`draw` and `plot`."""

from netlang.cli import console, flags
from netlang.cli.flags import Output
from netlang.cli.opening import read_net
from netlang.options.drawing import DrawOptions
from netlang.options.plotting import PlotOptions
from netlang.options.reading import ReadOptions


@flags.command(
    flags.file(), options=DrawOptions, reading=ReadOptions, formats="dot svg png pdf tex"
)
def draw(file: str, options: DrawOptions, reading: ReadOptions, output: Output) -> None:
    """Draw the net's diagram."""
    console.emit(read_net(file, reading, output).draw(**vars(options)), output)


@flags.command(flags.file(), options=PlotOptions, reading=ReadOptions, formats="svg png pdf")
def plot(file: str, options: PlotOptions, reading: ReadOptions, output: Output) -> None:
    """Plot the points, the regions and the boundary lines."""
    console.emit(read_net(file, reading, output, options.data).plot(**vars(options)), output)
