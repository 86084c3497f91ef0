"""Parts of a scene that know their size, and so can be put side by side without touching."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from netlang.figures.scene import (
    Arrow,
    Item,
    Key,
    Label,
    Point,
    Shape,
    Text,
    bounds,
    moved,
    towards,
    with_round_corners,
)

HEAD = 5.5  # the length of an arrow's head


class Piece(NamedTuple):
    """Its top left corner is at (0, 0). Neighbours line up on their `axis`, which is a height."""

    width: float
    height: float
    items: Sequence[Item] = ()
    axis: float = 0

    def at(self, x: float, y: float) -> list[Item]:
        return [moved(item, x, y) for item in self.items]


def words(text: Text, color: str, key: Key) -> Piece:
    middle = text.width / 2, text.height / 2
    return Piece(text.width, text.height, [Label(key, text, middle, color)], middle[1])


def enclosed(items: Sequence[Item]) -> Piece:
    """Just large enough for them. Its axis is where their y was 0."""
    left, top, right, bottom = bounds(items)
    return Piece(right - left, bottom - top, [moved(item, -left, -top) for item in items], -top)


def beside(pieces: Sequence[Piece], gap: float) -> Piece:
    axis, x, items = max(piece.axis for piece in pieces), 0.0, list[Item]()
    for piece in pieces:
        items += piece.at(x, axis - piece.axis)
        x += piece.width + gap
    return Piece(x - gap, max(axis - each.axis + each.height for each in pieces), items, axis)


def above(pieces: Sequence[Piece], gap: float, main: int = 0, share: float = 0.5) -> Piece:
    """The axis is that of the `main` one. With a `share` of 0 they start at the left."""
    width, y, items, axis = max(piece.width for piece in pieces), 0.0, list[Item](), 0.0
    for place, piece in enumerate(pieces):
        items += piece.at((width - piece.width) * share, y)
        if place == main:
            axis = y + piece.axis
        y += piece.height + gap
    return Piece(width, y - gap, items, axis)


def path(key: Key, corners: Sequence[Point], color: str, pen: float = 1, bend: float = 5) -> Arrow:
    """Straight stretches with round corners, and a head whose tip is the last of them."""
    *before, tip = corners
    shaft = with_round_corners(
        [*before, towards(tip, before[-1], min(HEAD, 0.9 * math.dist(tip, before[-1])))], bend
    )
    return Arrow(key, tuple(shaft), tip, color, pen, dashed=False)


def outline(key: Key, corner: Point, size: Point, color: str, pen: float) -> list[Shape]:
    """Four bars, since a shape would hide what is under it."""
    (left, top), (width, height) = corner, size
    across = [
        Shape(key, (left + width / 2, y), width + pen, pen, 0, color) for y in (top, top + height)
    ]
    return across + [
        Shape(key, (x, top + height / 2), pen, height, 0, color) for x in (left, left + width)
    ]
