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
    net = read_net(file, reading, output, reads_claims=options.grad and options.input is None)
    console.emit(net.draw(**vars(options)), output)
