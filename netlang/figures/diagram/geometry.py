"""Boxes and curves. `u` runs along the flow, from inputs to outputs, and `v` across it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from netlang.figures.diagram.diagram import Link, Node, Phrase
from netlang.figures.scene import BREAK, Point


class Interval(NamedTuple):
    low: float
    high: float


class Box(NamedTuple):
    """A middle, and half of each side."""

    u: float
    v: float
    along: float
    across: float
    corner: float = 0

    def moved(self, u: float, v: float) -> "Box":
        return Box(self.u + u, self.v + v, self.along, self.across, self.corner)

    def distance(self, point: Point) -> float:
        """From the outline; less than 0 inside."""
        du = max(0, abs(point[0] - self.u) - self.along + self.corner)
        dv = max(0, abs(point[1] - self.v) - self.across + self.corner)
        return math.hypot(du, dv) - self.corner

    def touches(self, other: "Box", margin: float) -> bool:
        return (
            abs(self.u - other.u) < self.along + other.along + margin
            and abs(self.v - other.v) < self.across + other.across + margin
        )


class Curve(NamedTuple):
    """A Bézier curve from (u0, v0) to (u1, v3) on which u grows evenly, so v is a function of u."""

    u0: float
    u1: float
    v0: float
    v1: float
    v2: float
    v3: float

    def at(self, u: float) -> float:
        u0, u1, v0, v1, v2, v3 = self
        t = 0 if u <= u0 else 1 if u >= u1 else (u - u0) / (u1 - u0)
        s = 1 - t
        return s * s * (s * v0 + 3 * t * v1) + t * t * (3 * s * v2 + t * v3)

    def heading(self, u: float) -> float:
        """In radians, from the direction of the flow."""
        return math.atan(self.at(u + 0.5) - self.at(u - 0.5))

    def sweep(self, u: float, along: float) -> tuple[float, float]:
        """The least and greatest v within `along` of u. No curve here turns back."""
        a, b = self.at(u - along), self.at(u + along)
        return (a, b) if a < b else (b, a)

    def crosses(self, box: Box, margin: float) -> bool:
        if box.u + box.along < self.u0 or box.u - box.along > self.u1:
            return False
        low, high = self.sweep(box.u, box.along)
        return low < box.v + box.across + margin and high > box.v - box.across - margin

    def part(self, start: float, end: float) -> "Curve":
        a, b, c, d = (self.at(start + (end - start) * i / 3) for i in range(4))
        v1, v2 = (-5 * a + 18 * b - 9 * c + 2 * d) / 6, (2 * a - 9 * b + 18 * c - 5 * d) / 6
        return Curve(start, end, a, v1, v2, d)

    def leaves(self, box: Box, margin: float, inside: float, outside: float) -> float:
        """The u, between these two, where the curve is `margin` away from the box."""
        while abs(outside - inside) > 0.02:
            u = (inside + outside) / 2
            if box.distance((u, self.at(u))) < margin:
                inside = u
            else:
                outside = u
        return outside

    def points(self) -> list[Point]:
        return [(self.u0 + (self.u1 - self.u0) * i / 3, v) for i, v in enumerate(self[2:])]


def curve(start: Point, end: Point, level_start: bool = False, level_end: bool = False) -> Curve:
    """Straight, but for ends that must be level to run on past a column."""
    (u0, v0), (u1, v3) = start, end
    rise = (v3 - v0) / (2 if level_start or level_end else 3)
    return Curve(u0, u1, v0, v0 if level_start else v0 + rise, v3 if level_end else v3 - rise, v3)


# The room that each thing takes in a column: a node with its notes, or a link passing by.

RADIUS = 17
WIDEST_CIRCLE = 27  # a longer name gets a box with round corners
CORNER = 10
SMALL_RADIUS = 10  # of a neuron with nothing in it
FIGURES = set("0123456789.−")
FIGURE_HEIGHT = 0.84  # of a line: figures hang no lower than the baseline
STUB = 24  # the arrows from a sum to its activation, and on to the result


@dataclass(eq=False)
class Vertex:
    """Boxes are relative to it. With no node it is a lane, which a long link runs in."""

    node: Node | None
    parts: list[Box] = field(default_factory=list)  # the node, then its activation and result
    words: Box | None = None  # a node's notes, or the weight in a lane
    before: "list[Vertex]" = field(default_factory=list)
    after: "list[Vertex]" = field(default_factory=list)
    v: float = 0
    loop: list[Box] = field(default_factory=list)  # of its own: the mark, the line and the weight
    leaving: int = 0  # lines that run back from it
    entering: int = 0  # and those that run back to it
    arcs: float = 0  # how far those reach that pass it within its column

    @property
    def boxes(self) -> list[Box]:
        boxes = self.parts + self.loop
        return [*boxes, self.words] if self.words else boxes

    @property
    def above(self) -> float:
        return max((box.across - box.v for box in self.boxes), default=0)

    @property
    def below(self) -> float:
        return max((box.across + box.v for box in self.boxes), default=0)

    @property
    def inlet(self) -> Box:
        return self.parts[0]

    @property
    def outlet(self) -> Box:
        return self.parts[1] if self.node and self.node.box else self.inlet


class Sizes:
    """The width of level text lies along a level flow and across an upright one."""

    def __init__(self, is_upright: bool) -> None:
        self.is_upright = is_upright

    def box(self, width: float, height: float, corner: float = 0) -> Box:
        along, across = (height, width) if self.is_upright else (width, height)
        return Box(0, 0, along / 2, across / 2, corner)

    def circle(self, radius: float) -> Box:
        return self.box(2 * radius, 2 * radius, radius)

    def words(self, lines: Sequence[Phrase]) -> Box:
        width = max((line.text.width for line in lines), default=0)
        return self.box(width, sum(line.text.height + 1 for line in lines))

    def mark(self, delay: Phrase) -> Box:
        return self.box(delay.text.width + 9, 17, 1.5)

    def weight(self, link: Link, is_turned: bool) -> Box | None:
        """Its phrases stand in one line, which is level on the page or turned along the edge."""
        texts = [phrase.text for phrase in link.phrases]
        if not texts:
            return None
        width, height = sum(text.width + BREAK for text in texts), max(t.height for t in texts)
        if not is_turned:
            return self.box(width, height + 1)
        if all(set(text.source) <= FIGURES for text in texts):
            height *= FIGURE_HEIGHT
        return Box(0, 0, width / 2, height / 2)

    def lane(self, link: Link, is_labelled: bool) -> Vertex:
        words = self.weight(link, is_turned=bool(link.gradient))
        return Vertex(None, words=words if is_labelled else None)

    def vertices(self, columns: list[list[Node]]) -> list[list[Vertex]]:
        """Circles are of one size in a figure, and boxes of one width in a column."""
        radii = [_radius(node.lines) for column in columns for node in column if not node.boxed]
        radius = max([RADIUS, *(r for r in radii if r <= WIDEST_CIRCLE)])
        vertices = []
        for column in columns:
            long = [n.lines for n in column if n.boxed or _radius(n.lines) > WIDEST_CIRCLE]
            width = max((line.text.width + 24 for lines in long for line in lines), default=0)
            height = max(
                (sum(line.text.height for line in lines) + 16 for lines in long), default=0
            )
            body = self.box(width, height, CORNER) if long else self.circle(radius)
            vertices.append([self._vertex(node, body, column) for node in column])
        return vertices

    def _vertex(self, node: Node, body: Box, column: list[Node]) -> Vertex:
        if node.role == "dots":
            return Vertex(node, [Box(0, 0, 2, 9)])
        if node.role == "delay":
            body = self.mark(node.lines[0])
        if node.role == "constant" or not node.lines:
            body = self.circle(RADIUS - 3 if node.lines else SMALL_RADIUS)
        parts = [body]
        if node.box:
            width = max(other.box.text.width for other in column if other.box)
            rest = [self.box(max(width + 14, 32), 28, 3)]
            if node.result:
                rest.append(self.words([node.result]))
            parts = [body.moved(-rest[0].along - STUB / 2, 0)]
            for part in rest:
                parts.append(part.moved(parts[-1].u + parts[-1].along + STUB + part.along, 0))
        if not node.notes:
            return Vertex(node, parts)
        notes = self.words(node.notes)
        u = parts[1].u if node.box and len(node.notes) == 1 and not node.result else parts[0].u
        space = 4 if self.is_upright else 2
        reach = max(part.across for part in parts[:2])
        return Vertex(node, parts, notes.moved(u, reach + space + notes.across))


def _radius(lines: Sequence[Phrase]) -> float:
    """Of the circle that holds these lines."""
    top, radius = sum(line.text.height for line in lines) / 2, 0.0
    for _, text in lines:
        reach = max(abs(top), abs(top - text.height)) - 0.15 * text.size
        radius = max(radius, math.hypot(text.width / 2, reach))
        top -= text.height
    return math.ceil(radius + 3.5)
