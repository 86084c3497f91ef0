"""The dual simplex method in whole numbers: far slower than HiGHS, but it never rounds."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from netlang.engine.integers import Array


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
