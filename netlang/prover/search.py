"""Z3's search for a point, and then for one that is short to write."""

import math
from concurrent.futures import ThreadPoolExecutor

import z3

from netlang.maths.numbers import Number
from netlang.prover.limits import MOST_PLACES, Deadline, OutOfTime
from netlang.prover.terms import Term, Terms, number_in

SHORTENING, ONE_WISH = 2, 0.3  # seconds for all wishes, and for each
MOST_MILLISECONDS = 2**31


def point_where(condition: Term, terms: Terms) -> list[Number] | None:
    """Inputs at which the condition is true. None is a proof that there are none."""
    solver = z3.Solver(ctx=terms.context)
    solver.add(*terms.domain(), condition)
    answer = _answer(solver, terms.deadline.left)
    if answer == z3.unknown:
        raise OutOfTime
    if answer == z3.unsat:
        return None
    model = _Shortener(solver, terms).shortest()
    return [number_in(model.eval(x, model_completion=True)) for x in terms.variables.values()]


def _answer(solver: z3.Solver, seconds: float) -> z3.CheckSatResult:
    """Z3 works in a thread of its own, since Python hears no Ctrl-C while it is in a C library."""
    solver.set(timeout=math.ceil(min(1000 * seconds + 1, MOST_MILLISECONDS)), ctrl_c=False)
    with ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(solver.check).result()
        except KeyboardInterrupt:
            solver.interrupt()
            raise


class _Shortener:
    """It keeps each wish, such as for whole numbers, that still leaves a point."""

    def __init__(self, solver: z3.Solver, terms: Terms) -> None:
        self.solver, self.model = solver, solver.model()
        self.reals = [terms.variables[name] for name in terms.network.real_inputs]
        self.deadline = Deadline(min(SHORTENING, terms.deadline.left))

    def shortest(self) -> z3.ModelRef:
        # 0.5 is shorter than 1000000, so small numbers come first.
        for places, size in ((0, 10), (1, 10), (0, 1000), (2, 10)):
            if self._grant(self._to_places(places) + self._up_to(size)):
                break
        else:
            for places in range(MOST_PLACES):
                if self._grant(self._to_places(places)):
                    break
        for size in (1, 2, 3, 4, 5, 10, 100, 1000):
            if self._grant(self._up_to(size)):
                break
        for x in self.reals:
            self._grant([z3.IsInt(x)])
        self._grant([x >= 0 for x in self.reals])
        return self.model

    def _to_places(self, places: int) -> list[Term]:
        return [z3.IsInt(x * 10**places) for x in self.reals]

    def _up_to(self, size: int) -> list[Term]:
        return [z3.And(-size <= x, x <= size) for x in self.reals]

    def _grant(self, wish: list[Term]) -> bool:
        if not self.deadline.left:
            return False
        self.solver.push()
        self.solver.add(wish)
        if _answer(self.solver, min(ONE_WISH, self.deadline.left)) != z3.sat:
            self.solver.pop()
            return False
        self.model = self.solver.model()
        return True
