"""A finished figure: shapes, arrows and labels, in points, with y running down the page."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from netlang.diagram.keys import Key
from netlang.diagram.measured import Run, Text

Point = tuple[float, float]
DASH, SPACE = 2, 1.8  # of a dashed line: far shorter than a minus sign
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


class Cut(NamedTuple):
    """A stretch of an arrow, counted in its curves: 1.5 is the middle of the second."""

    start: float
    end: float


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

    def pieces(self, cuts: list[Cut]) -> Iterator["Arrow"]:
        """What is left between the cuts. The last piece has the head."""
        start = 0.0
        for cut in sorted(cuts):
            if start < cut.start:
                yield self._replace(points=self._between(start, cut.start), tip=None)
            start = cut.end
        yield self._replace(points=self._between(start, len(self.points) // 3)) if cuts else self

    def _between(self, start: float, end: float) -> tuple[Point, ...]:
        points: list[Point] = []
        for i in range(min(int(start), math.ceil(end) - 1), math.ceil(end)):
            a, b, controls = max(0, start - i), min(end - i, 1), self.points[3 * i : 3 * i + 4]
            # This takes the place of the last curve's end, which is the same point.
            points[-1:] = (
                _blossom(controls, ts) for ts in ((a, a, a), (a, a, b), (a, b, b), (b, b, b))
            )
        return tuple(points)


def _blossom(points: Sequence[Point], steps: Sequence[float]) -> Point:
    """De Casteljau's construction, with a share of its own for each step."""
    for t in steps:
        points = [(x + t * (p - x), y + t * (q - y)) for (x, y), (p, q) in pairwise(points)]
    return points[0]


class Label(NamedTuple):
    key: Key
    text: Text
    centre: Point
    color: str
    cut: Cut | None = None  # the break that it makes in its edge
    angle: float = 0  # degrees, clockwise on the page, about the centre

    @property
    def on_edge(self) -> bool:
        return self.cut is not None

    def anchor(self, run: Run) -> Point:
        """The middle of a run's baseline, before the label is turned."""
        x, y = self.centre
        return x + run.x + run.width / 2, y + run.y

    def corners(self, beside: float = 0, above: float = 0) -> list[Point]:
        """With these margins."""
        (x, y), turn = self.centre, math.radians(self.angle)
        cos, sin = math.cos(turn), math.sin(turn)
        a, b = self.text.width / 2 + beside, self.text.height / 2 + above
        offsets = (-a, -b), (a, -b), (a, b), (-a, b)
        return [(x + dx * cos - dy * sin, y + dx * sin + dy * cos) for dx, dy in offsets]

    def bars(self) -> list[Shape]:
        x, y = self.centre
        return [
            Shape(self.key, (x + bar.x, y + bar.y), bar.width, bar.height, 0, self.color)
            for bar in self.text.bars
        ]


class Scene(NamedTuple):
    width: float
    height: float
    paper: str | None  # None is no background
    arrows: list[Arrow]
    shapes: list[Shape]
    labels: list[Label]
    title: str
    description: str
    scale: float = 1  # by which it has been shrunk to fit a page

    @property
    def letters(self) -> str:
        return "".join(run.letters for label in self.labels for run in label.text.runs)

    def items(self) -> Iterator[Arrow | Shape | Label]:
        """In the order of painting, with a break in each arrow for the labels on it."""
        cuts = defaultdict(list)
        for label in self.labels:
            if label.cut:
                cuts[label.key._replace(is_gradient=False)].append(label.cut)
        for arrow in self.arrows:
            yield from arrow.pieces(cuts[arrow.key])
        yield from self.shapes
        yield from self.labels


def spell(value: float) -> str:
    return f"{value:z.2f}".rstrip("0").rstrip(".")
