"""The smallest numbers that meet a system of inequalities.

A truth table has many rows and few of them matter, so rows join the program only once an
answer breaks them.
"""

from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from netlang.clock import Clock
from netlang.engine.integers import Array, quotient
from netlang.maths.numbers import Number, simplest
from netlang.solver.highs import INFINITY, Model, Undecided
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


def evenly_spread(rows: int, most: int) -> Array:
    """They are at least 1 apart, so no row comes twice."""
    return np.linspace(0, rows - 1, min(rows, most)).astype(int)


class FloatSearch:
    """The unknowns are whole numbers over one denominator, each a positive less a negative part."""

    def __init__(self, system: System) -> None:
        self.system, self.count = system, len(system.unknowns)
        self.floats, sizes = normalised(system.matrix)
        self.margins = np.maximum(quotient(np.ones(len(sizes), int), sizes), LEAST_MARGIN)
        self.margins[~system.is_strict & ~self.floats.any(axis=1)] = 0
        self.rows = evenly_spread(len(sizes), FIRST_ROWS)
        self._start()

    def _start(self) -> None:
        self.model = Model()
        self.model.variables(2 * self.count, cost=1)
        self.model.variables(1, low=1, cost=1)
        self._require(self.rows)

    def _require(self, rows: Array) -> None:
        part = self.floats[rows]
        signed = np.hstack([part[:, :-1], -part[:, :-1], part[:, -1:]])
        self.model.require(signed, self.margins[rows])

    def _solve(self, clock: Clock) -> Array | None:
        parts, n = self.model.solve(clock), self.count
        return None if parts is None else np.append(parts[:n] - parts[n : 2 * n], parts[-1])

    def _take_in(self, shortfalls: Array) -> bool:
        """Add the rows that are broken worst. False if there are none."""
        broken = np.flatnonzero(shortfalls > 0)
        if not len(broken):
            return False
        fresh = np.setdiff1d(broken, self.rows)
        if not len(fresh):
            raise Undecided  # HiGHS took for met what is not
        worst = fresh[np.argsort(-shortfalls[fresh], kind="stable")[:MORE_ROWS]]
        self._require(worst)
        self.rows = np.append(self.rows, worst)
        return True

    def feasible(self, clock: Clock) -> Array | None:
        found = self.relaxed(clock)
        while found is None and self.allow_ties(clock):
            found = self.relaxed(clock)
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
        found = model.solve(clock)
        if found is None:
            return False
        tied = self.rows[found[clear] < 0.5]
        if self.system.is_strict[tied].any() or not self.margins[tied].any():
            return False
        self.margins[tied] = 0
        self._start()
        return True

    def whole(self, relaxed: Array, clock: Clock) -> Smallest:
        is_whole = np.allclose(relaxed, relaxed.round(), 0, 1e-6) and round(relaxed[-1]) == 1
        if is_whole and self._is_met(relaxed):
            return Smallest(_numbers(relaxed), True)
        denominator = self.model.whole(np.arange(self.model.count, dtype=np.int32))[-1]
        with suppress(Undecided):
            for low, high in [*((d, d) for d in DENOMINATORS), (1, INFINITY)]:
                self.model.bound(denominator, low, high)
                while (point := self._solve(clock)) is not None:
                    if not self._take_in(self._shortfalls(point)):
                        return Smallest(_numbers(point), self.model.is_optimal)
        is_free = not self.floats[:, -1].any()  # of given numbers, so any multiple will do
        for times in (*range(1, 20), *(10**k for k in range(2, 12))):
            point = np.append(relaxed[:-1] * times, 1 if is_free else relaxed[-1] * times)
            if self._is_met(point):
                return Smallest(_numbers(point), False)
        raise Undecided

    def _shortfalls(self, point: Array) -> Array:
        """Judged exactly."""
        left = self.system.left_sides(point[:-1].round(), round(point[-1]))
        is_broken = (left < 0) | ((left == 0) & (self.margins > 0))
        found: Array = np.where(is_broken, 1 + abs(self.floats @ point), 0)
        return found

    def _is_met(self, point: Array) -> bool:
        return not self._shortfalls(point).any()


def _numbers(point: Array) -> list[Number]:
    *tops, bottom = (round(number) for number in point.tolist())
    return [simplest(Fraction(top, bottom)) for top in tops]
