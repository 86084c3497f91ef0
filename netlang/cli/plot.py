"""`plot`."""

from netlang.cli import console, flags
from netlang.cli.flags import Output
from netlang.cli.opening import read_net
from netlang.options.plotting import PlotOptions
from netlang.options.reading import ReadOptions


@flags.command(flags.file(), options=PlotOptions, reading=ReadOptions, formats="svg png pdf")
def plot(file: str, options: PlotOptions, reading: ReadOptions, output: Output) -> None:
    """Plot the points, the regions and the boundary lines."""
    console.emit(read_net(file, reading, output, options.data).plot(**vars(options)), output)
