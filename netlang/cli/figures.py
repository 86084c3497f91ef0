"""`draw`."""

from netlang.cli import console, flags
from netlang.cli.flags import Output
from netlang.cli.opening import read_net
from netlang.options.drawing import DrawOptions
from netlang.options.reading import ReadOptions


@flags.command(
    flags.file(), options=DrawOptions, reading=ReadOptions, formats="dot svg png pdf tex gif"
)
def draw(file: str, options: DrawOptions, reading: ReadOptions, output: Output) -> None:
    """Draw the net's diagram."""
    console.emit(read_net(file, reading, output).draw(**vars(options)), output)
