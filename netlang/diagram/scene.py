"""A finished figure: shapes, arrows and labels, in points, with y running down the page."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from netlang.diagram.keys import Key
from netlang.diagram.measured import Run, Text

Point = tuple[float, float]
DASH, SPACE = 5, 3  # of a dashed line
BREAK = 3.5  # between a weight and its own edge, which would otherwise pass for a minus sign


class Shape(NamedTuple):
    """A box with round corners. With the corners as round as can be, it is a circle."""

    key: Key
    centre: Point
    width: float
    height: float
    corner: float
    fill: str
    stroke: str | None = None
    pen: float = 1.2

    @property
    def is_circle(self) -> bool:
        return self.width == self.height == 2 * self.corner

    @property
    def top_left(self) -> Point:
        x, y = self.centre
        return x - self.width / 2, y - self.height / 2


class Arrow(NamedTuple):
    """A start and then three points for each Bézier curve. A head goes on from there to `tip`."""

    key: Key
    points: tuple[Point, ...]
    tip: Point | None
    color: str
    pen: float
    dashed: bool

    @property
    def head(self) -> tuple[Point, ...]:
        if self.tip is None:
            return ()
        x, y = self.points[-1]
        half = (1.9 + 0.45 * self.pen) / math.dist(self.tip, (x, y))
        dx, dy = (self.tip[0] - x) * half, (self.tip[1] - y) * half
        return self.tip, (x - dy, y + dx), (x + dy, y - dx)


class Label(NamedTuple):
    key: Key
    text: Text
    centre: Point
    color: str
    on_edge: bool = False  # it interrupts the arrow that has its key
    angle: float = 0  # degrees, clockwise on the page, about the centre

    def anchor(self, run: Run) -> Point:
        """The middle of a run's baseline, before the label is turned."""
        x, y = self.centre
        return x + run.x + run.width / 2, y + run.y

    def backing(self, paper: str) -> Shape:
        width, height = self.text.width + 2 * BREAK, self.text.height + 1
        return Shape(self.key, self.centre, width, height, 3, paper)

    def bars(self) -> list[Shape]:
        x, y = self.centre
        return [
            Shape(self.key, (x + bar.x, y + bar.y), bar.width, bar.height, 0, self.color)
            for bar in self.text.bars
        ]


class Scene(NamedTuple):
    width: float
    height: float
    paper: str
    arrows: list[Arrow]
    shapes: list[Shape]
    labels: list[Label]
    title: str
    description: str

    @property
    def letters(self) -> str:
        return "".join(run.letters for label in self.labels for run in label.text.runs)

    def items(self, with_bars: bool = True) -> Iterator[Arrow | Shape | Label]:
        """In the order of painting, with the shapes that belong to each label."""
        yield from self.arrows
        yield from self.shapes
        for label in self.labels:
            if label.on_edge:
                yield label.backing(self.paper)
            if with_bars:
                yield from label.bars()
            yield label


def spell(value: float) -> str:
    return f"{value:z.2f}".rstrip("0").rstrip(".")
