"""A finished figure: shapes, arrows and labels, in points, with y running down the page."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple, TypeVar, cast

from netlang.figures.fonts import FAMILY

# What each item of a figure stands for, so that it can be named, hidden or clicked.

Kind = Literal[
    "node", "sum", "total", "activation", "value", "target", "weight", "bias",  # each has a `node`
    "start", "delay",  # so have these; a delay's is the name of the earlier value
    "constant", "dots", "caption", "layer", "matrix",  # each has a `column`
    "title", "footer", "loss", "working",
]  # fmt: skip


class Key(NamedTuple):
    """Items that show one thing, such as an edge and its weight, have equal keys."""

    kind: Kind
    node: str | None = None
    source: str | None = None  # where a weight's edge into the node starts
    column: int | None = None
    is_gradient: bool = False  # the derivative by that thing, which has a colour of its own


# Text that has been measured. Sizes are in points.

BASELINE = 0.36  # ems below the middle, which centres digits and capitals
HEIGHT = 1.1  # ems


class TextRun(NamedTuple):
    """Letters in one font. Their baseline starts at (x, y) from the middle of the whole text."""

    letters: str
    x: float
    y: float
    size: float
    width: float
    italic: bool = False
    bold: bool = False
    family: str = FAMILY
    file: str = ""  # of its font, if mathematics has chosen one


class Bar(NamedTuple):
    """Of a fraction or a root. Its middle is at (x, y) from the middle of the whole text."""

    x: float
    y: float
    width: float
    height: float


class Text(NamedTuple):
    source: str  # as Matplotlib would take it if `is_maths`, else as it is shown
    tex: str
    size: float
    width: float
    height: float
    runs: tuple[TextRun, ...]
    bars: tuple[Bar, ...] = ()
    is_maths: bool = False

    @property
    def for_matplotlib(self) -> str:
        return self.source if self.is_maths else self.source.replace("$", r"\$")


# The scene and its items.

Point = tuple[float, float]
DASH, SPACE = 2, 1.8  # of a dashed line: far shorter than a minus sign
MARGIN = 8  # round a whole figure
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


class Stretch(NamedTuple):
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

    def samples(self) -> Iterator[Point]:
        for start in range(0, len(self.points) - 1, 3):
            yield from (blossom(self.points[start : start + 4], [t / 30] * 3) for t in range(30))

    def pieces(self, cuts: list[Stretch]) -> Iterator["Arrow"]:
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
                blossom(controls, ts) for ts in ((a, a, a), (a, a, b), (a, b, b), (b, b, b))
            )
        return tuple(points)


def blossom(points: Sequence[Point], steps: Sequence[float]) -> Point:
    """De Casteljau's construction, with a share of its own for each step."""
    for t in steps:
        points = [(x + t * (p - x), y + t * (q - y)) for (x, y), (p, q) in pairwise(points)]
    return points[0]


def towards(start: Point, end: Point, distance: float) -> Point:
    share = distance / (math.dist(start, end) or 1)
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])


def with_round_corners(corners: Sequence[Point], radius: float = 6) -> list[Point]:
    """Straight stretches, as an arrow's Bézier curves."""
    points = [corners[0]]
    for (a, b), (_, c) in pairwise(pairwise(corners)):
        start, end = (towards(b, far, min(radius, math.dist(b, far) / 2)) for far in (a, c))
        points += points[-1], start, start
        points += towards(start, b, 0.6 * math.dist(start, b)), b, end
    return [*points, points[-1], corners[-1], corners[-1]]


class Label(NamedTuple):
    key: Key
    text: Text
    centre: Point
    color: str
    cut: Stretch | None = None  # the break that it makes in its edge
    angle: float = 0  # degrees, clockwise on the page, about the centre

    @property
    def on_edge(self) -> bool:
        return self.cut is not None

    def anchor(self, run: TextRun) -> Point:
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


# A scene at another place or size.

Item = Arrow | Shape | Label
AnyItem = TypeVar("AnyItem", bound=Item)


class Bounds(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def holds(self, point: Point) -> bool:
        return self.left <= point[0] <= self.right and self.top <= point[1] <= self.bottom

    def meets(self, other: "Bounds") -> bool:
        is_level = self.top < other.bottom and other.top < self.bottom
        return is_level and self.left < other.right and other.left < self.right


def bounds(items: Iterable[Item], beside: float = 0, above: float = 0) -> Bounds:
    """With these margins round each label."""
    points: list[Point] = []
    for item in items:
        if isinstance(item, Arrow):
            points += item.points
        elif isinstance(item, Label):
            points += item.corners(beside, above)
        else:
            left, top = item.top_left
            points += (left, top), (left + item.width, top + item.height)
    xs, ys = zip(*points, strict=True)
    return Bounds(min(xs), min(ys), max(xs), max(ys))


def moved(item: AnyItem, x: float, y: float, scale: float = 1) -> AnyItem:
    """Scaled about the origin, and then shifted."""

    def point(at: Point) -> Point:
        return x + scale * at[0], y + scale * at[1]

    found: Item
    if isinstance(item, Arrow):
        points, tip = tuple(map(point, item.points)), item.tip and point(item.tip)
        found = item._replace(points=points, tip=tip, pen=scale * item.pen)
    elif isinstance(item, Shape):
        width, height, corner = (
            scale * length for length in (item.width, item.height, item.corner)
        )
        found = Shape(
            item.key,
            point(item.centre),
            width,
            height,
            corner,
            item.fill,
            item.stroke,
            scale * item.pen,
        )
    else:
        label = cast(Label, item)
        text = label.text if scale == 1 else _scaled(label.text, scale)
        found = label._replace(centre=point(label.centre), text=text)
    return cast(AnyItem, found)


def framed(items: Iterable[Item], inside: Bounds, title: str, description: str) -> Scene:
    """With a margin round those bounds."""
    left, top, right, bottom = inside
    placed = [moved(item, MARGIN - left, MARGIN - top) for item in items]
    return Scene(
        width=round(right - left + 2 * MARGIN),
        height=round(bottom - top + 2 * MARGIN),
        paper=None,
        arrows=[item for item in placed if isinstance(item, Arrow)],
        shapes=[item for item in placed if isinstance(item, Shape)],
        labels=[item for item in placed if isinstance(item, Label)],
        title=title,
        description=description,
    )


def to_size(scene: Scene, scale: float, width: float | None = None) -> Scene:
    """Shrunk by this factor, and then centred in a `width`."""
    width = width or round(scale * scene.width)
    margin = (width - scale * scene.width) / 2
    return scene._replace(
        width=width,
        height=round(scale * scene.height),
        arrows=[moved(arrow, margin, 0, scale) for arrow in scene.arrows],
        shapes=[moved(shape, margin, 0, scale) for shape in scene.shapes],
        labels=[moved(label, margin, 0, scale) for label in scene.labels],
        scale=scene.scale * scale,
    )


def _scaled(text: Text, scale: float) -> Text:
    runs = tuple(
        r._replace(x=scale * r.x, y=scale * r.y, size=scale * r.size, width=scale * r.width)
        for r in text.runs
    )
    bars = tuple(Bar(*(scale * length for length in bar)) for bar in text.bars)
    size, width, height = (scale * length for length in (text.size, text.width, text.height))
    return text._replace(size=size, width=width, height=height, runs=runs, bars=bars)
