"""How many settings on a grid meet a system of inequalities."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from netlang import limits
from netlang.engine.integers import whole_type
from netlang.errors import error
from netlang.maths.numbers import Number
from netlang.options.hosts import spelt
from netlang.progress import progress
from netlang.read import options
from netlang.solver.inequalities import System
from netlang.solver.solve import Problem

CHUNK = 2**18
_GRID = "give first:last:step, as in -2:2:0.1"


class Grid(NamedTuple):
    first: Number
    last: Number
    step: Number

    @property
    def size(self) -> int:
        if self.step <= 0 or self.last < self.first:
            raise error("this grid has no points", hint=_GRID)
        return (Fraction(self.last) - Fraction(self.first)) // Fraction(self.step) + 1


class Counted(NamedTuple):
    grid: Grid
    unknowns: int
    found: int


def read_grid(text: str) -> Grid:
    if text.count(":") != 2:
        raise error(f"'{text}' is not a grid", hint=_GRID)
    return Grid(*(options.number(part, spelt("grid")) for part in text.split(":")))


def count_settings(problem: Problem, grid: Grid, wants_hidden: bool) -> Counted:
    if not problem.is_linear or wants_hidden or not problem.open:
        hint = "give the hidden neurons their numbers, and write ? for those to try"
        raise error("a grid needs unknowns in one layer, and in no other", hint=hint)
    if problem.rounded:
        name = problem.rounded[0]
        message = f"'{name}' is rounded, so the settings cannot be counted exactly"
        raise error(message, problem.network.places.get(name), f"leave out {spelt('grid')}")
    system = problem.system()
    limits.DIGITS.check(int(len(system.unknowns) * math.log10(grid.size)))
    return Counted(grid, len(system.unknowns), count(system, grid))


def count(system: System, grid: Grid) -> int:
    """The last unknown is never tried: for each setting of the rest, the rows leave it a range."""
    size, unknowns = grid.size, len(system.unknowns)
    limits.GRID.check(size ** min(unknowns - 1, 64) * len(system.matrix))
    unit = math.lcm(Fraction(grid.first).denominator, Fraction(grid.step).denominator)
    first, step = (int(Fraction(number) * unit) for number in (grid.first, grid.step))
    matrix = system.matrix.astype(object)
    # With each unknown as first + k·step, a row says: slopes · k + offset ≥ 0.
    slopes = matrix[:, :-1] * step
    offsets = matrix[:, :-1].sum(axis=1) * first + matrix[:, -1] * unit - system.is_strict
    dtype = whole_type(max(2**16, size, (abs(slopes).sum(axis=1) * size + abs(offsets)).max()))
    slopes, offsets = slopes.astype(dtype), offsets.astype(dtype)
    last, total = slopes[:, -1:], size ** (unknowns - 1)
    rising, falling, flat = (last > 0)[:, 0], (last < 0)[:, 0], (last == 0)[:, 0]
    found, chunk = 0, max(1, CHUNK // len(matrix))
    with progress("counting", total * size, "settings") as advance:
        for start in range(0, total, chunk):
            turns = np.arange(start, min(start + chunk, total))
            rest = np.repeat(offsets[:, None], len(turns), axis=1)
            for column in slopes.T[:-1]:
                turns, k = np.divmod(turns, size)
                rest += column[:, None] * k.astype(dtype)
            low = (-(rest[rising] // last[rising])).max(axis=0, initial=0)
            high = (rest[falling] // -last[falling]).min(axis=0, initial=size - 1)
            found += int(np.maximum(high - low + 1, 0)[(rest[flat] >= 0).all(axis=0)].sum())
            advance(len(turns) * size)
    return found
