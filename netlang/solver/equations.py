"""What the rows ask of linear neurons whose sources are known: one equation each, Xw = t."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from netlang.claims.examples import Examples, joined, values_on
from netlang.engine.integers import Array, quotient, whole_type
from netlang.ir.network import Network, Neuron, Parameter
from netlang.solver import inequalities
from netlang.solver.goals import Goal, column, over
from netlang.solver.inequalities import Column, System
from netlang.solver.unknowns import unknowns


class Equations(NamedTuple):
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


def systems(network: Network, neurons: list[Neuron], goals: list[Goal]) -> Iterator[Equations]:
    """One for each group of the neurons that share unknowns."""
    groups: list[list[Neuron]] = []
    for neuron in neurons:
        own = set(unknowns(network, [neuron]))
        linked = [group for group in groups if own.intersection(unknowns(network, group))]
        groups = [group for group in groups if group not in linked]
        groups.append([*(other for group in linked for other in group), neuron])
    for group in groups:
        yield _equations(network, group, goals)


def _equations(network: Network, neurons: list[Neuron], goals: list[Goal]) -> Equations:
    keys = unknowns(network, neurons)
    parts, used, rounded = [], [], []
    for neuron in neurons:
        own = [goal for goal in goals if goal.neuron == neuron.name]
        columns = _sources(network, neuron, joined([goal.rows for goal in own]))
        (sums,), scale = inequalities.sums(network, [neuron], columns, keys)
        parts.append(Column(sums, scale))
        used += own
        rounded += [name for name in neuron.sources if columns[name].is_rounded]
        rounded += [neuron.name for goal in own if goal.values.is_rounded]
    wanted = [goal.values for goal in used]
    scale = math.lcm(*(each.denominator for each in (*parts, *wanted)))
    matrix = np.vstack([over(part, scale) for part in parts])
    targets = np.concatenate([over(each, scale) for each in wanted])
    matrix = matrix.astype(whole_type(int(abs(matrix).max()) + int(abs(targets).max())))
    has_given = bool(matrix[:, -1].any())
    matrix[:, -1] = targets.astype(matrix.dtype) - matrix[:, -1]
    return Equations(network, keys, scale, matrix, used, list(dict.fromkeys(rounded)), has_given)


def _sources(network: Network, neuron: Neuron, rows: Examples) -> dict[str, Column]:
    columns = inequalities.input_columns(network, rows)
    if hidden := list(filter(network.is_neuron, neuron.sources)):
        columns |= {name: column(value) for name, value in values_on(network, rows, hidden).items()}
    return columns
