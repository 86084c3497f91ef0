"""One array as shaded cells with their numbers. Its channels go down, and its filters across."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from netlang.document.numbers import fixed
from netlang.engine.forward import plain
from netlang.explain.lines import Quantity
from netlang.figures import text
from netlang.figures.pieces import Piece, outline
from netlang.figures.scene import Item, Key, Label, Point, Shape, Text
from netlang.figures.theme import Theme
from netlang.maths.numbers import Real, to_float
from netlang.maths.shapes import Padding, names_along

CELL, BLANK = 20, 27  # the least width of a cell; that of one whose number is to be written in
NUMBER, GAP = 9, 7  # the size of its text; between two matrices of a stack
KEY = Key("value")
Place = tuple[int, ...]  # of a cell, counted with the padding


class Grid(NamedTuple):
    """An array at one place in the figure."""

    array: Quantity
    padding: Padding = ()
    is_masked: bool = False  # above its diagonal
    has_gradient: bool = False

    @property
    def sides(self) -> Padding:
        """The padding along every axis."""
        return (*[(0, 0)] * (len(self.array.shape) - len(self.padding)), *self.padding)

    def entry_at(self, place: Place) -> int | None:
        """Counted row by row. In the padding there is none."""
        inside = [i - before for i, (before, _) in zip(place, self.sides, strict=True)]
        if all(0 <= i < length for i, length in zip(inside, self.array.shape, strict=True)):
            return int(np.ravel_multi_index(inside, self.array.shape)) if inside else 0
        return None


class Highlight(NamedTuple):
    """An outline from a first place to a last, or a ring round one."""

    first: Place
    last: Place
    color: str
    is_ring: bool = False


class Cells:
    """An array that is a secret has cells of a width that tells nothing of its numbers."""

    def __init__(
        self, grid: Grid, theme: Theme, digits: int, is_secret: bool, is_gradient: bool = False
    ) -> None:
        self._grid, self._theme, self._is_gradient = grid, theme, is_gradient
        shape = grid.array.shape
        values = [] if is_secret else list(map(plain, grid.array.entries))
        self._floats = list(map(to_float, values))
        self._largest = max((abs(x) for x in self._floats if math.isfinite(x)), default=0) or 1
        self._texts = [_number(value, digits) for value in values]
        is_a_vector = len(shape) == 1 and not grid.padding
        self._is_upright = is_a_vector and getattr(grid.array, "is_upright", False)
        self._padded = [length + sum(pair) for length, pair in zip(shape, grid.sides, strict=True)]
        self._across, self._down, self._rows, self._columns = self._in_four(self._padded, 1)
        self._row_names, self._column_names = (
            [text.plain(name, NUMBER) for name in names_along(axis)] if not grid.padding else []
            for axis in self._in_four(shape, 1)[2:]
        )
        widths = [each.width + 6 for each in self._texts + self._column_names]
        self._width = max([CELL if values else BLANK, *widths])
        self.left = max((name.width + 4 for name in self._row_names), default=0)
        self._top = NUMBER + 4 if self._column_names else 0

    def _in_four(self, place: Sequence[int], missing: int) -> Sequence[int]:
        own = (*place, missing) if self._is_upright else place
        return (missing, missing, missing, missing, *own)[-4:]

    def _corner(self, across: int, down: int, row: int, column: int) -> Point:
        x = self.left + across * (self._columns * self._width + GAP) + column * self._width
        return x, self._top + down * (self._rows * CELL + GAP) + row * CELL

    def piece(self, known: int, marks: Sequence[Highlight]) -> Piece:
        """With the numbers of its first `known` entries."""
        rings = {mark.first: mark.color for mark in marks if mark.is_ring}
        items: list[Item] = list(self._names())
        for place in product(*map(range, self._padded)):
            items += self._cell(place, known, rings.get(place))
        items += (bar for mark in marks if not mark.is_ring for bar in self._outlines(mark))
        width, height = self._corner(self._across, self._down, 0, 0)
        return Piece(width - GAP, height - GAP, items, (self._top + height - GAP) / 2)

    def _cell(self, place: Place, known: int, ring: str | None) -> Iterator[Item]:
        theme, entry = self._theme, self._grid.entry_at(place)
        left, top = self._corner(*self._in_four(place, 0))
        middle = left + self._width / 2, top + CELL / 2
        box = Shape(
            KEY, middle, self._width, CELL, 0, theme.paper, theme.tint(theme.muted, 0.6), 0.5
        )
        if entry is None:
            yield box._replace(stroke=theme.tint(theme.muted, 0.25))
            yield Label(KEY, text.number("0", NUMBER), middle, theme.tint(theme.muted, 0.7))
            return
        is_masked = self._grid.is_masked and place[-1] > place[-2]
        if is_masked:
            box = box._replace(fill=theme.tint(theme.muted, 0.35))
        elif entry < known and self._floats[entry]:
            box = box._replace(fill=self._shade(self._floats[entry]))
        yield box
        if ring:
            yield Shape(KEY, middle, self._width - 3, CELL - 3, CELL / 2 - 1.5, box.fill, ring, 1.3)
        if entry < known:
            yield Label(KEY, self._texts[entry], middle, theme.muted if is_masked else theme.ink)

    def _shade(self, value: float) -> str:
        theme = self._theme
        color = theme.of_sign(value)
        if self._is_gradient:
            color = theme.gradient
        deepest = 0.16 if color == theme.ink else 0.32  # so that black text stays clear on grey
        return theme.tint(color, 0.06 + deepest * min(1, abs(value) / self._largest))

    def _names(self) -> Iterator[Label]:
        key, color = Key("caption"), self._theme.muted
        for down, (row, name) in product(range(self._down), enumerate(self._row_names)):
            left, top = self._corner(0, down, row, 0)
            yield Label(key, name, (left - 3 - name.width / 2, top + CELL / 2), color)
        for column, name in enumerate(self._column_names):
            left, top = self._corner(0, 0, 0, column)
            yield Label(key, name, (left + self._width / 2, top / 2 - 1), color)

    def _outlines(self, mark: Highlight) -> Iterator[Shape]:
        """One on each matrix that it reaches."""
        first, last = self._in_four(mark.first, 0), self._in_four(mark.last, 0)
        for matrix in product(range(first[0], last[0] + 1), range(first[1], last[1] + 1)):
            left, top = self._corner(*matrix, *first[2:])
            right, bottom = self._corner(*matrix, last[2] + 1, last[3] + 1)
            yield from outline(
                Key("caption"), (left, top), (right - left, bottom - top), mark.color, 2
            )


def _number(value: Real, digits: int) -> Text:
    if math.isinf(to_float(value)) and isinstance(value, float):
        return text.plain("∞" if value > 0 else "−∞", NUMBER)
    return text.number(fixed(value, digits, is_crowded=True), NUMBER)
