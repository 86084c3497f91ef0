"""The result of `solve`. `make_net` is `Net`, which the layers below do not know."""

from collections.abc import Callable

from netlang.ir.network import Network
from netlang.report.solution import AnyNet, Count, Solution
from netlang.solver.command import Answer
from netlang.solver.counting import Counted


def reported(answer: Answer, make_net: Callable[[Network], AnyNet]) -> Solution[AnyNet] | Count:
    if isinstance(answer.outcome, Counted):
        return Count(*answer.outcome).noting(answer.notes)
    return Solution(answer.outcome, make_net, answer.is_traced).noting(answer.notes)
