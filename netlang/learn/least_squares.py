"""Linear outputs as equations Xw = t, and the numbers that fit them best."""

import math
import sys
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from netlang.claims.claim import tolerance_for
from netlang.claims.examples import Examples, examples, goal_on, joined, values_on
from netlang.engine.integers import Array, IntegerArrays, as_whole, integers, quotient, whole_type
from netlang.engine.tables import Values
from netlang.errors import error
from netlang.ir.network import Expectation, Network, Neuron, Parameter
from netlang.learn import inequalities
from netlang.learn.elimination import gram, reduced, simplest_solution
from netlang.learn.inequalities import System
from netlang.learn.unknowns import unknowns
from netlang.maths import rounding
from netlang.maths.numbers import any_rounded, behind
from netlang.maths.scaling import Scaled, aligned
from netlang.progress import Clock

if TYPE_CHECKING:
    from netlang.formats.data.dataset import Dataset

# What is asked of linear outputs, as exact numbers. The targets of `Examples` are only floats.

ANY_LENGTH = IntegerArrays(most_bits=sys.maxsize)


class Goal(NamedTuple):
    """The values that one neuron should give on some rows."""

    neuron: str
    rows: Examples
    values: Scaled
    tolerance: Fraction = Fraction(0)


def of_expectation(network: Network, expectation: Expectation, rows: Examples) -> list[Goal]:
    goals = []
    for place, name in enumerate(expectation.neurons):
        values = column(goal_on(network, rows.rows(network), expectation, place))
        tolerance = Fraction(tolerance_for(expectation.formulas[place], expectation.within) or 0)
        goals.append(Goal(name, rows._replace(targets={}), values, tolerance))
    return goals


def of_expectations(network: Network) -> list[Goal]:
    goals = []
    for expectation in network.expectations:
        rows = examples(replace(network, expectations=(expectation,)))
        goals += of_expectation(network, expectation, rows)
    return goals


def of_data(data: "Dataset | Examples") -> list[Goal]:
    """A whole column at a time, since the data may be long."""
    inputs = [_as_written(floats) for floats in data.floats.T]
    tops, unit = aligned(inputs, ANY_LENGTH)
    scaled = np.column_stack([top.array for top in tops])
    goals = []
    for name, targets in data.targets.items():
        asked = ~np.isnan(targets)
        values = _as_written(targets[asked])
        is_rounded = any(each.is_rounded for each in (values, *inputs))
        rows = Examples(scaled[asked], unit, {})
        goals.append(Goal(name, rows, values._replace(is_rounded=is_rounded)))
    return goals


def column(values: Values) -> Scaled:
    return _cut(values.floats()) if any_rounded(values.numbers) else values.scaled()


def _as_written(floats: Array) -> Scaled:
    """The short decimals or fractions that floats stand for. Longer ones count as rounded."""
    return as_whole(floats, lambda odd: behind(odd).denominator) or _cut(floats)


def _cut(floats: Array) -> Scaled:
    """To all the bits that the largest of them has."""
    shift = 53 - math.frexp(abs(floats).max())[1]
    tops = np.round(np.ldexp(floats, shift)).astype(np.int64)
    if shift < 0:
        return Scaled(integers(tops.astype(object) << -shift), 1, is_rounded=True)
    return Scaled(integers(tops), 2**shift, is_rounded=True)


# What the rows ask of linear neurons whose sources are known: one equation each, Xw = t.


class LinearProblem(NamedTuple):
    network: Network
    unknowns: list[Parameter]
    scale: int
    matrix: Array  # whole numbers: `scale` times X, and in the last column, times t
    goals: list[Goal]  # the rows are theirs, in this order
    rounded: list[str]  # the nodes whose values, or wanted values, are not exact
    has_given: bool  # numbers, whose part of each sum is taken off t

    @property
    def neurons(self) -> list[str]:
        return list(dict.fromkeys(goal.neuron for goal in self.goals))

    @property
    def floats(self) -> Array:
        return quotient(self.matrix, self.scale)

    def exactly(self, row: int) -> list[Fraction]:
        return [Fraction(int(entry), self.scale) for entry in self.matrix[row]]

    def source(self, row: int) -> tuple[Goal, int]:
        """The goal that a row comes from, and its place there."""
        for goal in self.goals:
            if row < len(goal.rows.scaled):
                break
            row -= len(goal.rows.scaled)
        return goal, row

    def with_tolerances(self) -> System:
        """Each equation as two inequalities: first all the lower bounds, then the upper ones."""
        finer = math.lcm(*(goal.tolerance.denominator for goal in self.goals))
        slacks = np.array([int(g.tolerance * self.scale * finer) for g in self.goals], object)
        both = np.vstack([self.matrix, -self.matrix]).astype(object) * finer
        slack = np.repeat(slacks, [len(goal.rows.scaled) for goal in self.goals])
        both[:, -1] = np.tile(slack, 2) - both[:, -1]
        both = both.astype(whole_type(abs(both).max()))
        rows, never = np.arange(len(both)), np.zeros(len(both), bool)
        return System(self.unknowns, self.scale * finer, both, never, never, rows, rows)


def systems(network: Network, neurons: list[Neuron], goals: list[Goal]) -> Iterator[LinearProblem]:
    """One for each group of the neurons that share unknowns."""
    groups: list[list[Neuron]] = []
    for neuron in neurons:
        own = set(unknowns(network, [neuron]))
        linked = [group for group in groups if own.intersection(unknowns(network, group))]
        groups = [group for group in groups if group not in linked]
        groups.append([*(other for group in linked for other in group), neuron])
    for group in groups:
        yield _equations(network, group, goals)


def _equations(network: Network, neurons: list[Neuron], goals: list[Goal]) -> LinearProblem:
    keys = unknowns(network, neurons)
    parts, used, rounded = [], [], []
    for neuron in neurons:
        own = [goal for goal in goals if goal.neuron == neuron.name]
        columns = _sources(network, neuron, joined([goal.rows for goal in own]))
        (sums,), scale = inequalities.sums(network, [neuron], columns, keys)
        parts.append(Scaled(integers(sums), scale))
        used += own
        rounded += [name for name in neuron.sources if columns[name].is_rounded]
        rounded += [neuron.name for goal in own if goal.values.is_rounded]
    tops, scale = aligned([*parts, *(goal.values for goal in used)], ANY_LENGTH)
    matrix = np.vstack([top.array for top in tops[: len(parts)]])
    targets = np.concatenate([top.array for top in tops[len(parts) :]])
    matrix = matrix.astype(whole_type(int(abs(matrix).max()) + int(abs(targets).max())))
    has_given = bool(matrix[:, -1].any())
    matrix[:, -1] = targets.astype(matrix.dtype) - matrix[:, -1]
    return LinearProblem(
        network, keys, scale, matrix, used, list(dict.fromkeys(rounded)), has_given
    )


def _sources(network: Network, neuron: Neuron, rows: Examples) -> dict[str, Scaled]:
    columns = inequalities.input_columns(network, rows)
    if hidden := list(filter(network.is_neuron, neuron.sources)):
        columns |= {name: column(value) for name, value in values_on(network, rows, hidden).items()}
    return columns


# The numbers with the least sum of squared residuals: exactly, or as well as floats allow.

KEPT_DIGITS = range(12, 18)  # of a rounded number, the fewest of these that spoil nothing are kept


class Fit(NamedTuple):
    equations: LinearProblem
    values: list[Fraction]
    rank: int  # below the count of unknowns, other values are just as good
    squares: Fraction | float  # the sum of the squared residuals
    is_met: bool  # no residual is more than rounding

    def residuals(self) -> Array:
        """t − Xw, in floats."""
        found: Array = self.equations.floats @ np.array([*(-x for x in self.values), 1], float)
        return found


def least_squares(equations: LinearProblem, clock: Clock) -> Fit:
    return _in_floats(equations) if equations.rounded else _exactly(equations, clock)


def _exactly(equations: LinearProblem, clock: Clock) -> Fit:
    """By the normal equations XᵀXw = Xᵀt, which always have a solution."""
    products = gram(equations.matrix)
    normal = reduced(products[:-1], clock)
    values = simplest_solution(normal, clock)
    squares = Fraction(products[-1, -1] - sum(products[-1, :-1] * values), equations.scale**2)
    return Fit(equations, values, len(normal.pivots), squares, squares == 0)


def _in_floats(equations: LinearProblem) -> Fit:
    """By QR, since the normal equations would lose half of the digits."""
    floats = equations.floats
    sizes = abs(floats).max(axis=0)
    sizes[sizes == 0] = 1
    floats /= sizes
    x, t = floats[:, :-1], floats[:, -1]
    triangle = np.asarray(np.linalg.qr(floats, mode="r"))
    needed = _independent(triangle[:, :-1])
    w = np.zeros(x.shape[1])
    w[needed] = np.linalg.lstsq(triangle[:, needed], triangle[:, -1], rcond=0)[0]
    w[abs(w) < rounding.ONE_SUM] = 0
    worst, units = abs(t - x @ w).max(), sizes[-1] / sizes[:-1]
    for digits in KEPT_DIGITS:
        values = [Decimal(f"{value:.{digits}g}") for value in w * units]
        residuals = t - x @ (np.array(values, float) / units)
        if abs(residuals).max() <= worst + 100 * rounding.ONE_SUM:
            break
    # Large weights that cancel make a sum noisy, but must not pass a poor fit off as a good one.
    is_met = bool(worst <= rounding.ONE_SUM * min(10 + abs(w).sum(), 1e6))
    with np.errstate(over="ignore"):
        squares = float(np.square(residuals * sizes[-1]).sum())
    if not np.isfinite(squares):
        raise error("the squared residuals are too large for floats", hint="use larger units")
    return Fit(equations, list(map(Fraction, values)), len(needed), squares, is_met)


def _independent(matrix: Array) -> list[int]:
    """The columns that add something to those before them."""
    if (
        matrix.size
        and np.linalg.cond(matrix) < 1 / rounding.ONE_SUM
        and len(matrix) >= matrix.shape[1]
    ):
        return list(range(matrix.shape[1]))
    kept: list[int] = []
    for column in range(matrix.shape[1]):
        tried = matrix[:, [*kept, column]]
        if np.linalg.matrix_rank(tried, rounding.ONE_SUM * np.linalg.norm(tried)) > len(kept):
            kept.append(column)
    return kept
