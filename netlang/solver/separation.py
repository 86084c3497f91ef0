"""The smallest numbers that meet a system of inequalities.

A truth table has many rows and few of them matter, so rows join the program only once an
answer breaks them.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from netlang.batch.arrays import Array, quotient
from netlang.maths.numbers import Number, simplest
from netlang.solver.highs import INFINITY, Clock, Model, Undecided
from netlang.solver.inequalities import System

FIRST_ROWS, MORE_ROWS = 64, 40
LEAST_MARGIN = 1e-5  # well above what HiGHS takes for 0
DENOMINATORS = (1, 2, 10, 100, 1000)  # tried in turn, before any fraction at all


class Smallest(NamedTuple):
    values: list[Number]
    is_proven: bool  # to be the smallest


def normalised(matrix: Array) -> tuple[Array, Array]:
    """In floats, with 1 as each row's largest entry; and what the rows were divided by."""
    sizes = np.maximum(abs(matrix).max(axis=1, keepdims=True), 1)
    return quotient(matrix, sizes), sizes[:, 0]


class Search:
    """The unknowns are whole numbers over one denominator, each a positive less a negative part."""

    def __init__(self, system: System) -> None:
        self.system, self.count = system, len(system.unknowns)
        self.floats, sizes = normalised(system.matrix)
        self.margins = np.maximum(quotient(np.ones(len(sizes), int), sizes), LEAST_MARGIN)
        self.margins[~system.is_strict & ~self.floats.any(axis=1)] = 0
        self.rows = np.unique(
            np.linspace(0, len(sizes) - 1, min(len(sizes), FIRST_ROWS)).astype(int)
        )
        self._start()

    def _start(self) -> None:
        self.model = Model()
        self.model.variables(2 * self.count, cost=1)
        self.model.variables(1, low=1, cost=1)
        self._require(self.rows)

    def _require(self, rows: Array) -> None:
        part = self.floats[rows]
        self.model.require(
            np.hstack([part[:, :-1], -part[:, :-1], part[:, -1:]]), self.margins[rows]
        )

    def _solve(self, clock: Clock) -> Array | None:
        parts, n = self.model.solve(clock), self.count
        return None if parts is None else np.append(parts[:n] - parts[n : 2 * n], parts[-1])

    def _take_in(self, shortfalls: Array) -> bool:
        """Add the rows that are broken worst. False if there are none."""
        broken = np.flatnonzero(shortfalls > 0)
        if len(broken) and not len(broken := np.setdiff1d(broken, self.rows)):
            raise Undecided  # HiGHS took for met what is not
        worst = broken[np.argsort(-shortfalls[broken], kind="stable")[:MORE_ROWS]]
        self._require(worst)
        self.rows = np.append(self.rows, worst)
        return bool(len(worst))

    def feasible(self, clock: Clock) -> Array | None:
        while (found := self.relaxed(clock)) is None and self.allow_ties(clock):
            pass
        return found

    def relaxed(self, clock: Clock) -> Array | None:
        """A solution in real numbers."""
        while (point := self._solve(clock)) is not None:
            shortfalls = self.margins - self.floats @ point - 1e-7
            shortfalls[self.rows] = 0
            if not self._take_in(shortfalls):
                break
        return point

    def allow_ties(self, clock: Clock) -> bool:
        """Find the rows whose sum can only be 0, and let them tie. False if that will not do."""
        count, model = len(self.rows), Model()
        model.variables(self.count, low=-INFINITY)
        model.variables(1, low=1)
        clear = model.variables(count, high=1, cost=-1)
        model.require(np.hstack([self.floats[self.rows], -np.eye(count)]), 0)
        if (found := model.solve(clock)) is None:
            return False
        tied = self.rows[found[clear] < 0.5]
        if self.system.is_strict[tied].any() or not self.margins[tied].any():
            return False
        self.margins[tied] = 0
        self._start()
        return True

    def whole(self, relaxed: Array, clock: Clock) -> Smallest:
        if (
            np.allclose(relaxed, relaxed.round(), 0, 1e-6)
            and round(relaxed[-1]) == 1
            and self._is_met(relaxed)
        ):
            return Smallest(_numbers(relaxed), True)
        denominator = self.model.whole(np.arange(self.model.count, dtype=np.int32))[-1]
        try:
            for low, high in [*((d, d) for d in DENOMINATORS), (1, INFINITY)]:
                self.model.bound(denominator, low, high)
                while (point := self._solve(clock)) is not None:
                    if not self._take_in(self._shortfalls(point)):
                        return Smallest(_numbers(point), self.model.is_optimal)
        except Undecided:
            pass
        is_free = not self.floats[:, -1].any()  # of given numbers, so any multiple will do
        for times in (*range(1, 20), *(10**k for k in range(2, 12))):
            if self._is_met(
                point := np.append(relaxed[:-1] * times, 1 if is_free else relaxed[-1] * times)
            ):
                return Smallest(_numbers(point), False)
        raise Undecided

    def _shortfalls(self, point: Array) -> Array:
        """Judged exactly."""
        left = self.system.holds(point[:-1].round(), round(point[-1]))
        is_broken = (left < 0) | ((left == 0) & (self.margins > 0))
        found: Array = is_broken * (1 + abs(self.floats @ point))
        return found

    def _is_met(self, point: Array) -> bool:
        return not self._shortfalls(point).any()


def _numbers(point: Array) -> list[Number]:
    *tops, bottom = (round(number) for number in point.tolist())
    return [simplest(Fraction(top, bottom)) for top in tops]
