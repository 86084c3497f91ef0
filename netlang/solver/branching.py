"""The smallest numbers that meet a system too fine for floats, by exact branch and bound."""

import heapq
import math
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from netlang.clock import Clock
from netlang.engine.integers import Array
from netlang.maths.numbers import simplest
from netlang.solver import proof
from netlang.solver.highs import Undecided
from netlang.solver.inequalities import System
from netlang.solver.separation import DENOMINATORS, MORE_ROWS, Smallest
from netlang.solver.simplex import Constraint, Corner, Infeasible

MOST_BRANCHES = 3_000
DENOMINATOR = -1  # its place after the unknowns


class Branch(NamedTuple):
    cost: Fraction
    serial: int  # settles ties of cost
    corner: Corner
    bounds: list[Constraint]


class ExactSearch:
    """The variables are each unknown's positive part, its negative part, and one denominator."""

    def __init__(self, system: System, clock: Clock) -> None:
        self.system, self.clock, self.count = system, clock, len(system.unknowns)
        self.matrix = system.matrix.astype(object)
        self.margins = np.ones(len(self.matrix), int)  # or 0, where a row can only tie
        self.rows: list[int] = []  # those that have been broken, and so are looked at first
        self.branches = 0
        # A step in the weight of a large input moves the sums most, so it is decided first.
        self.order = np.argsort(-abs(self.matrix[:, :-1]).max(axis=0), kind="stable").tolist()

    def relaxed(self) -> Corner | Infeasible:
        """A solution in fractions, or a proof that there is none."""
        while True:
            origin = Corner.origin(2 * self.count + 1)
            found = self._settled(origin, [self._at_least(DENOMINATOR, 1)])
            if isinstance(found, Corner) or proof.is_proof(self.system, found.times):
                return found
            self.margins[list(found.times)] = 0  # they add up to 0 ≥ 0, so each must tie

    def whole(self, relaxed: Corner) -> Smallest:
        has_given = self.matrix[:, -1].any()
        with suppress(Undecided):
            for denominator in DENOMINATORS if has_given else (1,):
                least = self._at_least(DENOMINATOR, denominator)
                found = self._branched(relaxed, [least, self._at_most(DENOMINATOR, denominator)])
                if found is not None:
                    return Smallest(
                        [simplest(t / denominator) for t in self._numerators(found)], True
                    )
        tops = self._numerators(relaxed)
        if has_given:
            factor = 1 / Fraction(*relaxed.point[-2:])
        else:  # any multiple will do
            factor = Fraction(math.lcm(*(top.denominator for top in tops)))
        return Smallest([simplest(top * factor) for top in tops], False)

    def _branched(self, start: Corner, fixed: list[Constraint]) -> Corner | None:
        """The cheapest corner is split first, so the first whole one is the smallest."""
        waiting: list[Branch] = []
        corner, choices = start, [fixed]
        while True:
            for bounds in choices:
                self.branches += 1
                found = self._settled(corner, bounds)
                if isinstance(found, Corner):
                    heapq.heappush(waiting, Branch(found.cost, self.branches, found, bounds))
            if not waiting:
                return None
            if self.branches > MOST_BRANCHES:
                raise Undecided
            cheapest = heapq.heappop(waiting)
            corner = cheapest.corner
            tops = self._numerators(corner)
            split = next((i for i in self.order if tops[i].denominator > 1), None)
            if split is None:
                return corner
            below = math.floor(tops[split])
            halves = self._at_most(split, below), self._at_least(split, below + 1)
            choices = [[*cheapest.bounds, half] for half in halves]

    def _numerators(self, corner: Corner) -> list[Fraction]:
        point, n = corner.point, self.count
        return [Fraction(top, point[-1]) for top in point[:n] - point[n : 2 * n]]

    def _settled(self, corner: Corner, bounds: list[Constraint]) -> Corner | Infeasible:
        while constraint := self._broken(corner, bounds):
            if not self.clock.left:
                raise Undecided
            moved = corner.moved_to(constraint)
            if isinstance(moved, Infeasible):
                return moved
            corner = moved
        return corner

    def _broken(self, corner: Corner, bounds: list[Constraint]) -> Constraint | None:
        point, n = corner.point, self.count
        if point.min() < 0:
            return Constraint(np.eye(len(point), dtype=object)[point.argmin()])
        for bound in reversed(bounds):
            if bound.factors @ point < 0:
                return bound
        values = np.append(point[:n] - point[n : 2 * n], point[-2])
        for rows in (np.array(self.rows, int), np.arange(len(self.matrix))):
            room = self.matrix[rows] @ values - self.margins[rows].astype(object) * point[-1]
            broken = np.flatnonzero(room < 0)
            if len(broken):
                worst = rows[broken[np.argsort(room[broken], kind="stable")[:MORE_ROWS]]].tolist()
                self.rows = list(dict.fromkeys(self.rows + worst))
                return self._constraint(
                    self.matrix[worst[0]], int(self.margins[worst[0]]), worst[0]
                )
        return None

    def _constraint(self, factors: Array, least: int, row: int | None = None) -> Constraint:
        """`factors · (unknowns, denominator) ≥ least`"""
        *own, constant = factors
        return Constraint(np.array([*own, *(-f for f in own), constant, -least], object), row)

    def _at_least(self, unknown: int, least: int) -> Constraint:
        return self._constraint(np.eye(self.count + 1, dtype=object)[unknown], least)

    def _at_most(self, unknown: int, most: int) -> Constraint:
        return Constraint(-self._at_least(unknown, most).factors)
