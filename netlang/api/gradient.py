"""From the options of `grad` to its result."""

from collections.abc import Callable

from netlang.ir.complete import CompleteNet
from netlang.ir.network import Network
from netlang.options.gradient import GradOptions
from netlang.report.asking import asked
from netlang.report.gradient import Grad


def gradient(network: Network, complete: Callable[[], CompleteNet], options: GradOptions) -> Grad:
    return Grad(*asked(network, complete, options), options.trace, options.matrix)
