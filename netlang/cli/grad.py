"""`grad`."""

from netlang.cli import console, flags
from netlang.cli.compute import FORMATS
from netlang.cli.flags import Output
from netlang.cli.opening import read_net
from netlang.options.gradient import GradOptions
from netlang.options.reading import ReadOptions


@flags.command(flags.file(), options=GradOptions, reading=ReadOptions, rounds=True, formats=FORMATS)
def grad(file: str, options: GradOptions, reading: ReadOptions, output: Output) -> None:
    """Work out the gradient of an output or of the loss, by the chain rule."""
    console.emit(read_net(file, reading, output).grad(**vars(options)), output)
