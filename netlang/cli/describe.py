"""`describe`."""

from netlang.cli import console, flags
from netlang.cli.compute import FORMATS
from netlang.cli.flags import Output
from netlang.cli.opening import read_net
from netlang.options.describing import DescribeOptions
from netlang.options.reading import ReadOptions


@flags.command(
    flags.file(), options=DescribeOptions, reading=ReadOptions, rounds=True, formats=FORMATS
)
def describe(file: str, options: DescribeOptions, reading: ReadOptions, output: Output) -> None:
    """Say what a net is: its size, its equations, and the function that it computes."""
    net = read_net(file, reading, output, reads_claims=False)
    console.emit(net.describe(**vars(options)), output)
