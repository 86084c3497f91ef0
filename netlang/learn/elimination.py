"""Linear equations in whole numbers, with no rounding. A matrix's last column is the right side."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

import numpy as np

from netlang.engine.integers import Array
from netlang.learn.highs import Undecided
from netlang.maths.numbers import over_one_denominator
from netlang.progress import Clock

MOST_TRIED = 50_000  # choices of the unknowns that are not 0, times the size of their equations


class Reduced(NamedTuple):
    """Each row is the only one that has its pivot's column."""

    rows: Array
    pivots: list[int]

    def solution(self) -> list[Fraction] | None:
        """With 0 for each unknown that is left free."""
        count = self.rows.shape[1] - 1
        if count in self.pivots:  # a row says that 0 = 1
            return None
        values = [Fraction(0)] * count
        for row, pivot in zip(self.rows, self.pivots, strict=True):
            values[pivot] = Fraction(row[-1], row[pivot])
        return values

    def null_vector(self) -> list[Fraction]:
        """One that all the rows take to 0, with 1 for each column that is left free."""
        vector = [Fraction(1)] * self.rows.shape[1]
        for row, pivot in zip(self.rows, self.pivots, strict=True):
            vector[pivot] -= Fraction(row.sum(), row[pivot])
        return vector


def reduced(matrix: Array, clock: Clock) -> Reduced:
    """Gauss-Jordan elimination by Bareiss's rule, in which every division comes out whole."""
    rows, previous = matrix.astype(object), 1
    pivots: list[int] = []
    for column in range(rows.shape[1]):
        if not clock.left:
            raise Undecided
        done = len(pivots)
        found = done + np.flatnonzero(rows[done:, column])
        if len(found):
            rows[[done, found[0]]] = rows[[found[0], done]]
            row = rows[done].copy()
            rows = (rows * row[column] - np.outer(rows[:, column], row)) // previous
            rows[done], previous = row, row[column]
            pivots.append(column)
    return Reduced(rows[: len(pivots)], pivots)


def simplest_solution(system: Reduced, clock: Clock) -> list[Fraction]:
    """The most zeros, and then the shortest numbers, if there are few enough ways to try."""
    best, rank = system.solution(), len(system.pivots)
    assert best is not None
    count = len(best)
    if rank == count or math.comb(count, rank) * (rank + 1) ** 2 > MOST_TRIED:
        return best
    for chosen in combinations(range(count), rank):
        found = reduced(system.rows[:, [*chosen, -1]], clock).solution()
        if found is not None:
            values = dict(zip(chosen, found, strict=True))
            best = min(best, [values.get(i, Fraction(0)) for i in range(count)], key=_complexity)
    return best


def _complexity(values: list[Fraction]) -> tuple[int, int]:
    return sum(map(bool, values)), sum(abs(x.numerator) + x.denominator for x in values)


def gram(matrix: Array) -> Array:
    """MᵀM. The entries are cut into pieces so short that floats add their products exactly."""
    bits = (53 - len(matrix).bit_length()) // 2
    shifts = range(0, int(abs(matrix).max()).bit_length() + 1, bits)
    if matrix.dtype != object:
        matrix = matrix.astype(np.int64)
    pieces = [((matrix >> shift) & (2**bits - 1)).astype(float) for shift in shifts[:-1]]
    pieces.append((matrix >> shifts[-1]).astype(float))  # which keeps the sign
    total: Array = np.zeros((matrix.shape[1],) * 2, object)
    for left, i in zip(pieces, shifts, strict=True):
        for right, j in zip(pieces, shifts, strict=True):
            total += (left.T @ right).astype(np.int64).astype(object) << (i + j)
    return total


def contradiction(matrix: Array, clock: Clock) -> dict[int, int]:
    """Of equations with no solution: a few rows, and the multiples of them that add up to 0 ≠ 0."""
    width = matrix.shape[1]
    rows = np.arange(min(len(matrix), width))
    while (values := reduced(matrix[rows], clock).solution()) is not None:
        broken = np.flatnonzero(matrix.astype(object) @ whole([*values, Fraction(-1)]))
        rows = np.append(rows, broken[:width])
    right_side = np.eye(width, dtype=int)[-1]
    shares = reduced(np.column_stack([matrix[rows].T, right_side]), clock).solution()
    assert shares is not None
    return {int(row): times for row, times in zip(rows, whole(shares), strict=True) if times}


def whole(values: Sequence[Fraction | int]) -> Array:
    """The smallest whole numbers in the same proportion."""
    tops, _ = over_one_denominator(values)
    common = math.gcd(*tops)
    return np.array([top // common for top in tops], object)
