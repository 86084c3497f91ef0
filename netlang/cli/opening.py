"""Reads a command's FILE, and refuses a harmful `-o` before the work, and not after it."""

from netlang.api import saving
from netlang.api.loading import opened
from netlang.api.net import Net
from netlang.api.sequences import ClaimRemark
from netlang.cli import console
from netlang.cli.flags import Output
from netlang.options.reading import ReadOptions
from netlang.read.formats import Opener


def read_net(
    file: str,
    reading: ReadOptions,
    output: Output,
    data: str | None = None,
    is_net: bool = False,
    reads_claims: bool = True,
) -> Net:
    """`is_net` says that the command's result is a net."""
    net = opened(Opener(), file, reading)
    guard(net, output, data, is_net)
    console.tell([x for x in net.warnings if reads_claims or not isinstance(x, ClaimRemark)])
    return net


def guard(net: Net, output: Output, data: str | None, is_net: bool) -> None:
    origin = net.origin.with_data(data)
    if output.path and is_net:
        saving.guard(origin, output.path, output.format)
    elif output.path:
        origin.guard(output.path)
