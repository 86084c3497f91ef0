"""A system of inequalities: its smallest solution, or a proof that it has none."""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from netlang.engine.integers import Array
from netlang.learn.elimination import reduced, whole
from netlang.learn.highs import Undecided, guess
from netlang.learn.inequalities import System
from netlang.maths.numbers import Number, simplest
from netlang.progress import Clock

DENOMINATORS = (1, 2, 10, 100, 1000)  # tried in turn, before any fraction at all
MORE_ROWS = 40  # a truth table has many rows and few of them matter, so they join a few at a time

Times = dict[int, int]  # how often each row is taken


class Smallest(NamedTuple):
    values: list[Number]
    is_proven: bool  # to be the smallest


class Conflict(NamedTuple):
    """How often to take each row for a sum that no point can meet."""

    times: Times


def smallest(system: System, clock: Clock) -> Smallest | Conflict:
    search = Search(system, clock)
    if guess := search.guessed():
        return guess
    relaxed = search.relaxed()
    if isinstance(relaxed, Conflict):
        return shortest(system, relaxed, np.array(search.rows))
    return search.whole(relaxed)


def is_feasible(system: System) -> bool:
    """True also where half a minute cannot tell."""
    search = Search(system, Clock(30))
    try:
        return not isinstance(search.guessed() or search.relaxed(), Conflict)
    except Undecided:
        return True


# The dual simplex method in whole numbers, which never rounds.


class Constraint(NamedTuple):
    """It says `factors · (variables, 1) ≥ 0`."""

    factors: Array
    row: int | None = None  # of the system that it comes from, if any


class Corner(NamedTuple):
    """The point with the least sum of variables that meets the constraints taken in so far.

    The table's last column is that point, and each other one is the edge that leads away from one
    constraint. Its rows are the sum, the variables, and the denominator that they all share.
    """

    table: Array
    constraints: tuple[int | None, ...]  # the row of each constraint that it touches

    @staticmethod
    def origin(count: int) -> "Corner":
        """Of `count` variables, none of which may be below 0."""
        table = np.vstack([[1] * count + [0], np.eye(count + 1, dtype=int)])
        return Corner(table.astype(object), (None,) * count)

    @property
    def point(self) -> Array:
        """The variables, and last their denominator."""
        return self.table[1:, -1]

    @property
    def cost(self) -> Fraction:
        return Fraction(self.table[0, -1], self.table[-1, -1])

    def moved_to(self, constraint: Constraint) -> "Corner | Conflict":
        """One pivot, onto a constraint that this corner breaks."""
        slopes, denominator = constraint.factors @ self.table[1:], self.table[-1, -1]
        edges = [edge for edge, slope in enumerate(slopes[:-1]) if slope > 0]
        if not edges:
            shares = zip(
                (*self.constraints, constraint.row), (*-slopes[:-1], denominator), strict=True
            )
            return Conflict({row: times for row, times in shares if row is not None and times})
        for line in self.table:  # the cheapest edge; later lines settle ties, so it never circles
            prices = {edge: Fraction(line[edge], slopes[edge]) for edge in edges}
            least = min(prices.values())
            edges = [edge for edge in edges if prices[edge] == least]
            if len(edges) == 1:
                break
        (edge,) = edges
        # The division leaves no remainder, as in Bareiss's elimination.
        table = (self.table * slopes[edge] - np.outer(self.table[:, edge], slopes)) // denominator
        table[:, edge] = self.table[:, edge]
        return Corner(
            table, (*self.constraints[:edge], constraint.row, *self.constraints[edge + 1 :])
        )


# A proof that no weights exist: some of the inequalities, and how to add them up to nonsense.

MOST_PAIRED = 1200  # rows


def shortest(system: System, known: Conflict, suspects: Array) -> Conflict:
    found = [_reduced(known.times), *_by_pairs(system, suspects)]
    proofs = (times for times in found if is_proof(system, times))
    return Conflict(min(proofs, key=lambda times: (len(times), sum(times.values()))))


def is_proof(system: System, times: Times) -> bool:
    """The unknowns cancel, and leave 0 > 0 or worse. This is in whole numbers, and so exact."""
    if not times or min(times.values()) < 1:
        return False
    rows = list(times)
    counts = np.array(list(times.values()), object)
    *unknowns, constant = counts @ system.matrix[rows].astype(object)
    is_false = constant < 0 or (constant == 0 and bool(system.is_strict[rows].any()))
    return is_false and not any(unknowns)


def _by_pairs(system: System, suspects: Array) -> Iterator[Times]:
    """Two rows against two, as for XOR, or fewer. Nearly every truth table has such a proof."""
    count = len(system.matrix)
    evenly_spread = np.linspace(0, count - 1, min(count, MOST_PAIRED)).astype(int)
    rows = np.union1d(suspects[-MOST_PAIRED // 4 :], evenly_spread)
    matrix = system.matrix[rows]
    if matrix.dtype == object:
        return
    # Sums of rows are compared by a hash that adds as they do. The last row stands for none.
    hashes = np.append(matrix[:, :-1].astype(np.int64) @ _salt(matrix.shape[1] - 1), 0)
    # A strict row costs a little less, so that 0 > 0 counts; four such are still less than 1.
    costs = np.append(matrix[:, -1] - system.is_strict[rows] / 8, 0)
    first, second = np.triu_indices(len(hashes))
    sizes = (first < len(rows)) + ((second < len(rows)) & (first != second)).astype(int)
    keys, cost = hashes[first] + hashes[second], costs[first] + costs[second]
    order = np.lexsort((sizes, cost, keys))
    partner = order[np.searchsorted(keys[order], -keys).clip(max=len(keys) - 1)]
    matches = np.flatnonzero((keys[partner] == -keys) & (cost + cost[partner] < 0))
    for pair in matches[np.argsort((sizes + sizes[partner])[matches], kind="stable")[:20]]:
        four = first[pair], second[pair], first[partner[pair]], second[partner[pair]]
        yield _reduced(Counter(sorted(int(rows[i]) for i in four if i < len(rows))))


def _salt(count: int) -> Array:
    return np.array([pow(6364136223846793005, i + 1, 2**63) for i in range(count)], np.int64)


def _reduced(shares: Mapping[int, Fraction | int]) -> Times:
    return dict(zip(shares, whole(list(shares.values())), strict=True))


# The smallest numbers that meet a system, by branch and bound.

MOST_BRANCHES = 3_000
QUICK = 10_000  # the square of the unknowns, times the bits of the largest entry
MULTIPLES = (*range(1, 20), *(round(20 * 1.5**k) for k in range(100)))
DENOMINATOR = -1  # its place after the unknowns


class Branch(NamedTuple):
    cost: Fraction
    serial: int  # settles ties of cost
    corner: Corner
    bounds: list[Constraint]


class Search:
    """The variables are each unknown's positive part, its negative part, and one denominator."""

    def __init__(self, system: System, clock: Clock) -> None:
        self.system, self.clock, self.count = system, clock, len(system.unknowns)
        self.matrix, self.largest = system.matrix, int(abs(system.matrix).max(initial=0))
        self.has_given = bool(self.matrix[:, -1].any())  # or else any multiple of a solution is one
        self.margins = np.ones(len(self.matrix), int)  # or 0, where a row can only tie
        self.rows: list[int] = []  # those that have been broken, and so are looked at first
        self.branches = 0
        # A step in the weight of a large input moves the sums most, so it is decided first.
        self.order = np.argsort(
            -abs(self.matrix[:, :-1]).max(axis=0, initial=0), kind="stable"
        ).tolist()

    def guessed(self) -> Smallest | Conflict | None:
        """Where pivots are slow: HiGHS's solution or the rows that it blames, if proved right."""
        bits = min(max(4, self.largest.bit_length()), 32)
        if self.count**2 * bits <= QUICK:
            return None
        with suppress(Undecided):
            point, rows = guess(self.matrix, self.clock)
            if point is not None:
                return self._rounded(list(map(Fraction, point)))
            truism = np.eye(self.count + 1, dtype=int)[-1:]  # 1 > 0 takes up a constant below 0
            matrix = np.vstack([self.matrix[rows], truism[: int(self.has_given)]])
            shares = zip(rows.tolist(), reduced(matrix.T, self.clock).null_vector(), strict=False)
            found = Conflict(_reduced({row: share for row, share in shares if share}))
            if is_proof(self.system, found.times):
                return shortest(self.system, found, rows)
        return None

    def relaxed(self) -> Corner | Conflict:
        """A solution in fractions, or a proof that there is none."""
        while True:
            origin = Corner.origin(2 * self.count + 1)
            found = self._settled(origin, [self._at_least(DENOMINATOR, 1)])
            if isinstance(found, Corner) or is_proof(self.system, found.times):
                return found
            self.margins[list(found.times)] = 0  # they add up to 0 ≥ 0, so each must tie

    def whole(self, relaxed: Corner) -> Smallest:
        with suppress(Undecided):
            for denominator in DENOMINATORS if self.has_given else (1,):
                least = self._at_least(DENOMINATOR, denominator)
                found = self._branched(relaxed, [least, self._at_most(DENOMINATOR, denominator)])
                if found is not None:
                    tops = self._numerators(found)
                    return Smallest([simplest(top / denominator) for top in tops], True)
        tops, bottom = self._numerators(relaxed), Fraction(*relaxed.point[-2:])
        exactly = [top / bottom for top in tops] if self.has_given else list(whole(tops))
        return self._rounded([*tops, bottom]) or Smallest(list(map(simplest, exactly)), False)

    def _rounded(self, point: list[Fraction]) -> Smallest | None:
        """The first multiple of the unknowns and their denominator that outlasts rounding."""
        for times in MULTIPLES:
            *tops, bottom = (round(times * number) for number in point)
            if self._room(np.array([*tops, bottom], object), 1).min() >= 0:
                bottom = bottom if self.has_given else 1
                return Smallest([simplest(Fraction(top, bottom)) for top in tops], False)
        return None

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

    def _settled(self, corner: Corner, bounds: list[Constraint]) -> Corner | Conflict:
        while constraint := self._broken(corner, bounds):
            if not self.clock.left:
                raise Undecided
            moved = corner.moved_to(constraint)
            if isinstance(moved, Conflict):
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
        for rows in (np.array(self.rows, int), ...):
            room = self._room(values, point[-1], rows)
            broken = np.flatnonzero(room < 0)
            if len(broken):
                places = broken[np.argsort(room[broken], kind="stable")[:MORE_ROWS]]
                worst = (places if rows is ... else rows[places]).tolist()
                self.rows = list(dict.fromkeys(self.rows + worst))
                return self._constraint(
                    self.matrix[worst[0]], int(self.margins[worst[0]]), worst[0]
                )
        return None

    def _room(self, tops: Array, bottom: int, rows: Any = ...) -> Array:
        """By how much each row is met, times `bottom`."""
        margins: Array = self.margins[rows]
        if self.largest * sum(abs(tops)) + bottom < 2**53:  # floats hold such whole numbers exactly
            return np.asarray(self._floats[rows] @ tops.astype(float) - margins * bottom)
        return np.asarray(self.matrix[rows].astype(object) @ tops - margins.astype(object) * bottom)

    @cached_property
    def _floats(self) -> Array:
        return self.matrix.astype(float)

    def _constraint(self, factors: Array, least: int, row: int | None = None) -> Constraint:
        """`factors · (unknowns, denominator) ≥ least`"""
        *own, constant = factors.tolist()
        return Constraint(np.array([*own, *(-f for f in own), constant, -least], object), row)

    def _at_least(self, unknown: int, least: int) -> Constraint:
        return self._constraint(np.eye(self.count + 1, dtype=object)[unknown], least)

    def _at_most(self, unknown: int, most: int) -> Constraint:
        return Constraint(-self._at_least(unknown, most).factors)
