"""The numbers with the least sum of squared residuals: exactly, or as well as floats allow."""

from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from netlang.clock import Clock
from netlang.engine.integers import Array
from netlang.errors import error
from netlang.solver.elimination import gram, reduced, simplest_solution
from netlang.solver.equations import Equations

NOISE = 1e-13  # the share of a sum of floats that may be rounding
DIGITS = range(12, 18)  # of a rounded number, the fewest of these that spoil nothing are kept


class Fit(NamedTuple):
    equations: Equations
    values: list[Fraction]
    rank: int  # below the count of unknowns, other values are just as good
    squares: Fraction | float  # the sum of the squared residuals
    is_met: bool  # no residual is more than rounding

    def residuals(self) -> Array:
        """t − Xw, in floats."""
        found: Array = self.equations.floats @ np.array([*(-x for x in self.values), 1], float)
        return found


def least_squares(equations: Equations, clock: Clock) -> Fit:
    return _in_floats(equations) if equations.rounded else _exactly(equations, clock)


def _exactly(equations: Equations, clock: Clock) -> Fit:
    """By the normal equations XᵀXw = Xᵀt, which always have a solution."""
    products = gram(equations.matrix)
    normal = reduced(products[:-1], clock)
    values = simplest_solution(normal, clock)
    squares = Fraction(products[-1, -1] - sum(products[-1, :-1] * values), equations.scale**2)
    return Fit(equations, values, len(normal.pivots), squares, squares == 0)


def _in_floats(equations: Equations) -> Fit:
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
    w[abs(w) < NOISE] = 0
    worst, units = abs(t - x @ w).max(), sizes[-1] / sizes[:-1]
    for digits in DIGITS:
        values = [Decimal(f"{value:.{digits}g}") for value in w * units]
        residuals = t - x @ (np.array(values, float) / units)
        if abs(residuals).max() <= worst + 100 * NOISE:
            break
    # Large weights that cancel make a sum noisy, but must not pass a poor fit off as a good one.
    is_met = bool(worst <= NOISE * min(10 + abs(w).sum(), 1e6))
    with np.errstate(over="ignore"):
        squares = float(np.square(residuals * sizes[-1]).sum())
    if not np.isfinite(squares):
        raise error("the squared residuals are too large for floats", hint="use larger units")
    return Fit(equations, list(map(Fraction, values)), len(needed), squares, is_met)


def _independent(matrix: Array) -> list[int]:
    """The columns that add something to those before them."""
    if matrix.size and np.linalg.cond(matrix) < 1 / NOISE and len(matrix) >= matrix.shape[1]:
        return list(range(matrix.shape[1]))
    kept: list[int] = []
    for column in range(matrix.shape[1]):
        tried = matrix[:, [*kept, column]]
        if np.linalg.matrix_rank(tried, NOISE * np.linalg.norm(tried)) > len(kept):
            kept.append(column)
    return kept
