"""The room that each thing takes in a column: a node with its notes, or a link passing by."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from netlang.diagram.diagram import Link, Node, Phrase
from netlang.diagram.geometry import Box
from netlang.diagram.scene import BREAK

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
