"""A system of inequalities: its smallest solution, or a proof that it has none."""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from netlang.engine.integers import Array, quotient
from netlang.learn.elimination import reduced, whole
from netlang.learn.highs import INFINITY, LARGEST_FOR_FLOATS, Model, Undecided
from netlang.learn.inequalities import System
from netlang.maths.numbers import Number, simplest
from netlang.progress import Clock

# The smallest numbers that meet a system of inequalities.
#
# A truth table has many rows and few of them matter, so rows join the program only once an
# answer breaks them.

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


# The dual simplex method in whole numbers: far slower than HiGHS, but it never rounds.


class Constraint(NamedTuple):
    """It says `factors · (variables, 1) ≥ 0`."""

    factors: Array
    row: int | None = None  # of the system that it comes from, if any


class Infeasible(NamedTuple):
    """How often to take each row for a sum that no point can meet."""

    times: dict[int, int]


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

    def moved_to(self, constraint: Constraint) -> "Corner | Infeasible":
        """One pivot, onto a constraint that this corner breaks."""
        slopes, denominator = constraint.factors @ self.table[1:], self.table[-1, -1]
        edges = [edge for edge, slope in enumerate(slopes[:-1]) if slope > 0]
        if not edges:
            shares = zip(
                (*self.constraints, constraint.row), (*-slopes[:-1], denominator), strict=True
            )
            return Infeasible({row: times for row, times in shares if row is not None and times})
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

Times = dict[int, int]  # how often each row is taken
MOST_PAIRED = 1200  # rows


def shortest(system: System, conflict: Array, clock: Clock, known: Times | None = None) -> Times:
    """`conflict` are rows among which some cannot hold together, and `known` is a proof."""
    first = _reduced(known) if known else _by_program(system, conflict, clock)
    found = [first, *_by_pairs(system, conflict)]
    if proofs := [times for times in found if is_proof(system, times)]:
        return min(proofs, key=lambda times: (len(times), sum(times.values())))
    raise Undecided


def is_proof(system: System, times: Times) -> bool:
    """The unknowns cancel, and leave 0 > 0 or worse. This is in whole numbers, and so exact."""
    if not times or min(times.values()) < 1:
        return False
    rows = list(times)
    counts = np.array(list(times.values()), object)
    *unknowns, constant = counts @ system.matrix[rows].astype(object)
    is_false = constant < 0 or (constant == 0 and bool(system.is_strict[rows].any()))
    return is_false and not any(unknowns)


def _by_pairs(system: System, conflict: Array) -> Iterator[Times]:
    """Two rows against two, as for XOR, or fewer. Nearly every truth table has such a proof."""
    rows = np.union1d(conflict[-MOST_PAIRED // 4 :], evenly_spread(len(system.matrix), MOST_PAIRED))
    matrix = system.matrix[rows]
    if matrix.dtype == object:
        return
    # Sums of rows are compared by a hash that adds as they do. The last row stands for none.
    hashes = np.append(matrix[:, :-1].astype(np.int64) @ _salt(matrix.shape[1] - 1), 0)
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


def _by_program(system: System, conflict: Array, clock: Clock) -> Times:
    """Farkas's lemma. A corner of this program takes at most two rows more than unknowns."""
    width = system.matrix.shape[1]
    truism = np.eye(width, dtype=int)[-1:]  # 1 > 0, which takes up a constant below 0
    matrix = np.vstack([system.matrix[conflict], truism])
    model = Model()
    model.variables(len(matrix), cost=1)
    model.require(normalised(matrix)[0].T, 0, 0)
    model.require(np.append(system.is_strict[conflict], True)[None].astype(float), 1, 1)
    shares = model.solve(clock)
    if shares is None:
        return {}
    taken = np.flatnonzero(shares > 1e-12)
    exact = zip(taken, reduced(matrix[taken].T, clock).null_vector(), strict=True)
    return _reduced({int(conflict[i]): share for i, share in exact if share and i < len(conflict)})


def _reduced(shares: Mapping[int, Fraction | int]) -> Times:
    return dict(zip(shares, whole(list(shares.values())), strict=True))


# The smallest numbers that meet a system too fine for floats, by exact branch and bound.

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
            if isinstance(found, Corner) or is_proof(self.system, found.times):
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


# A system of inequalities, settled by HiGHS where floats will do, and exactly where not.

FEW_UNKNOWNS = 12  # for which the exact search is quick
BRIEF = 0.05  # the share of the time for a search that cannot be sure of the smallest anyway


class Conflict(NamedTuple):
    times: Times


def smallest(system: System, clock: Clock) -> Smallest | Conflict:
    if _suits_floats(system) or len(system.unknowns) > FEW_UNKNOWNS:
        with suppress(Undecided):
            return _in_floats(system, clock)
        return _exactly(system, clock)
    found = _exactly(system, clock)
    if isinstance(found, Smallest) and not found.is_proven:
        with suppress(Undecided):
            other = _in_floats(system, clock)
            if isinstance(other, Smallest):
                return min(found, other, key=_size)
    return found


def is_feasible(system: System) -> bool:
    """True also where half a minute cannot tell."""
    clock = Clock(30)
    with suppress(Undecided):
        search = FloatSearch(system)
        if search.feasible(clock) is not None:
            return True
        shortest(system, search.rows, clock)
        return False
    with suppress(Undecided):
        return not isinstance(ExactSearch(system, clock).relaxed(), Infeasible)
    return True


def _suits_floats(system: System) -> bool:
    return bool(abs(system.matrix).max(initial=0) <= LARGEST_FOR_FLOATS)


def _in_floats(system: System, clock: Clock) -> Smallest | Conflict:
    search = FloatSearch(system)
    relaxed = search.feasible(clock)
    if relaxed is None:
        return Conflict(shortest(system, search.rows, clock))
    if _suits_floats(system):
        return search.whole(relaxed, clock)
    return search.whole(relaxed, clock.share(BRIEF))._replace(is_proven=False)


def _exactly(system: System, clock: Clock) -> Smallest | Conflict:
    search = ExactSearch(system, clock)
    relaxed = search.relaxed()
    if isinstance(relaxed, Infeasible):
        return Conflict(shortest(system, np.array(search.rows), clock, relaxed.times))
    return search.whole(relaxed)


def _size(found: Smallest) -> int:
    ratios = (Fraction(value) for value in found.values)
    return sum(abs(ratio.numerator) + ratio.denominator for ratio in ratios)
