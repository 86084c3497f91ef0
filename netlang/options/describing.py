"""The options of `describe`."""

from netlang.options.kinds import FLAG
from netlang.options.record import Options, option


class DescribeOptions(Options):
    matrix: bool = option(FLAG, "Show each layer's W and b in place of the equations.", False)
