"""From a diagram and its layout to a scene: colours, pens, and the turn onto the page."""

import math
from collections.abc import Sequence

from netlang.figures.diagram.diagram import Diagram, Link, Node, Phrase
from netlang.figures.diagram.gap import side
from netlang.figures.diagram.geometry import Box, Curve, Sizes, Vertex, curve
from netlang.figures.diagram.placement import (
    Crowded,
    Placement,
    own_loop,
    ways_round,
)
from netlang.figures.diagram.steps import from_the_middle, rung
from netlang.figures.scene import (
    BREAK,
    Arrow,
    Bounds,
    Item,
    Key,
    Label,
    Point,
    Scene,
    Shape,
    Stretch,
    Text,
    blossom,
    bounds,
    framed,
    towards,
    with_round_corners,
)
from netlang.figures.theme import THEMES, Theme

HEAD = 7  # the length of an arrowhead
DASHES = 4.5


class Painter:
    def __init__(
        self, diagram: Diagram, placement: Placement, theme: Theme, direction: str
    ) -> None:
        self.diagram, self.placement, self.theme = diagram, placement, theme
        self.sizes = Sizes(direction in ("down", "up"))
        self.flow = 1 if direction in ("right", "down") else -1
        self.arrows: list[Arrow] = []
        self.shapes: list[Shape] = []
        self.labels: list[Label] = []
        self.inlets: dict[Node, Box] = {}
        self.outlets: dict[Node, Box] = {}

    def scene(self, title: str, description: str) -> Scene:
        for u, column in zip(self.placement.offsets, self.placement.columns, strict=True):
            for vertex in column:
                if vertex.node:
                    self._node(vertex.node, vertex, u)
        for link in sorted(self.diagram.links, key=lambda link: not link.faded):
            self._link(link)
        self._rungs()
        self._gaps()
        self._loops()
        self._captions()
        left, top, right, bottom = self._bounds()
        title_y = top - (12 + Sizes(is_upright=False).words(self.diagram.title).across)
        self._lines(self.diagram.title, ((left + right) / 2, title_y), self.theme.ink)
        footer_y = bottom + (12 + Sizes(is_upright=False).words(self.diagram.footer).across)
        self._lines(self.diagram.footer, ((left + right) / 2, footer_y), self.theme.muted)
        items: list[Item] = [*self.arrows, *self.shapes, *self.labels]
        return framed(items, self._bounds(), title, description)._replace(paper=self.theme.paper)

    def _point(self, u: float, v: float) -> Point:
        return (v, self.flow * u) if self.sizes.is_upright else (self.flow * u, v)

    def _color(self, color: str, faded: bool) -> str:
        return self.theme.faded(color) if faded else self.theme.tint(color, 1)

    def _label(self, phrase: Phrase, centre: Point, color: str, faded: bool) -> Label:
        key, text = phrase
        if key.is_gradient:
            color = self.theme.gradient
        return Label(key, text, centre, self._color(color, faded))

    def _shape(self, key: Key, box: Box, fill: str, stroke: str | None, pen: float = 1.2) -> None:
        width, height = (2 * abs(half) for half in self._point(box.along, box.across))
        centre = self._point(box.u, box.v)
        self.shapes.append(Shape(key, centre, width, height, box.corner, fill, stroke, pen))

    def _lines(
        self, lines: Sequence[Phrase], centre: Point, color: str, faded: bool = False
    ) -> None:
        y = centre[1] - sum(line.text.height + 1 for line in lines) / 2
        for line in lines:
            height = line.text.height + 1
            self.labels.append(self._label(line, (centre[0], y + height / 2), color, faded))
            y += height

    def _node(self, node: Node, vertex: Vertex, u: float) -> None:
        theme, (body, *rest) = self.theme, [part.moved(u, vertex.v) for part in vertex.parts]
        muted = self._color(theme.muted, node.faded)
        if node.role == "dots":
            self.inlets[node] = self.outlets[node] = body._replace(along=6)
            for v in (-7, 0, 7):
                self._shape(node.key, Box(body.u, body.v + v, 1.5, 1.5, 1.5), muted, None)
            return
        own = node.color or getattr(theme, node.role, theme.muted)
        is_plain = node.role in ("constant", "delay") or (
            theme is THEMES["print"] and not node.color
        )
        plain = fill = theme.paper if is_plain or node.shade is not None else theme.fill(own)
        if node.shade is not None:
            fill = theme.shade(node.shade * (0.6 if is_plain else 1))
        stroke, plain, fill = (self._color(color, node.faded) for color in (own, plain, fill))
        pen = 2 if is_plain and node.role == "output" and not node.box else 1.2
        self._shape(node.key, body, plain if node.box else fill, stroke, pen)
        self.inlets[node] = self.outlets[node] = body
        self._lines(node.lines, self._point(body.u, body.v), theme.ink, node.faded)
        if node.box:  # the perceptron style: a ring round Σ, then the activation and the result
            box = self.outlets[node] = rest[0]
            ring = Box(body.u, body.v, body.along - 2.5, body.across - 2.5, body.corner - 2.5)
            self._shape(node.key, ring, plain, stroke, 0.8)
            self._shape(node.box.key, box, fill, stroke)
            self._lines([node.box], self._point(box.u, box.v), theme.ink, node.faded)
            self._stub(node.key, body, box, 1, muted)
            if node.result:
                self._lines([node.result], self._point(rest[1].u, rest[1].v), theme.ink, node.faded)
                self._stub(node.box.key, box, rest[1], 3, muted)
        if vertex.words:
            notes = vertex.words.moved(u, vertex.v)
            self._lines(node.notes, self._point(notes.u, notes.v), theme.muted, node.faded)

    def _stub(self, key: Key, start: Box, end: Box, space: float, color: str) -> None:
        """A short arrow between two parts of one neuron."""
        tip = end.u - end.along - space
        path = self._path([curve((start.u + start.along, end.v), (tip - HEAD, end.v))])
        self.arrows.append(Arrow(key, path, self._point(tip, end.v), color, 1.2, dashed=False))

    def _link(self, link: Link) -> None:
        route = list(self.placement.routes[link])
        outlet, inlet = self.outlets[link.source], self.inlets[link.target]
        first = route[0]
        route[0] = first.part(first.leaves(outlet, 0.3, first.u0, first.u1), first.u1)
        last, tip = route[-1], None
        end = last.leaves(inlet, 0.3 if self.diagram.is_crowded else 1, last.u1, last.u0)
        if not self.diagram.is_crowded:  # many heads on one neuron would only make a blot
            tip = self._point(end, last.at(end))
            end = last.leaves(Box(end, last.at(end), 0, 0), HEAD, end, last.u0)
        route[-1] = last.part(last.u0, end)
        self._arrow(link, self._path(route), tip)
        if link.phrases:
            self._weight(link, route, self._link_color(link, self.theme.ink))

    def _link_color(self, link: Link, unsigned: str) -> str:
        if link.color or not link.weight:
            return link.color or unsigned
        return self.theme.of_sign(link.weight)

    def _arrow(self, link: Link, points: tuple[Point, ...], tip: Point | None) -> None:
        color = self._color(self._link_color(link, self.theme.muted), link.faded)
        pen = 1.1 if link.weight is None else 0.6 + 1.5 * abs(link.weight)
        if self.diagram.is_crowded:
            pen *= 0.55
        is_dashed = link.weight is not None and link.weight < 0
        self.arrows.append(Arrow(link.key, points, tip, color, pen, is_dashed))

    def _rungs(self) -> None:
        columns, offsets = self.placement.columns, self.placement.offsets
        places = {vertex.node: i for i, column in enumerate(columns) for vertex in column}
        ways: dict[Link, tuple[Point, ...]] = {}
        for link in self.diagram.rungs:
            i = places[link.source]
            *points, tip = (self._point(*point) for point in rung(link, columns[i], offsets[i]))
            ways[link] = *points, towards(tip, points[-1], HEAD)
            self._arrow(link, ways[link], tip)
        for link, way in ways.items():
            if link.label:
                label = self._on_rung(link, link.label, way)
                if label is None:
                    raise Crowded(places[link.source])
                self.labels.append(label)

    def _on_rung(self, link: Link, words: Text, way: Sequence[Point]) -> Label | None:
        """Where it touches no text and no node, and as few other edges as it can."""
        color = self._link_color(link, self.theme.ink)
        taken = [bounds([x]) for x in self.labels] + [bounds([x]) for x in self.shapes]
        others = [arrow for arrow in self.arrows if arrow.key != link.key]
        passing = [point for arrow in others for point in arrow.samples()]
        found: list[tuple[int, Label]] = []
        for share in from_the_middle():
            middle = blossom(way, [share] * 3)
            label = self._label(Phrase(link.key, words), middle, color, link.faded)
            room = bounds([label], 2, 2)
            if not any(map(room.meets, taken)):
                inside = [t / 40 for t in range(41) if room.holds(blossom(way, [t / 40] * 3))]
                cut = Stretch(max(0, inside[0] - 0.02), min(0.98, inside[-1] + 0.02))
                found.append((sum(map(room.holds, passing)), label._replace(cut=cut)))
        return min(found, key=lambda pair: pair[0])[1] if found else None

    def _loops(self) -> None:
        columns, offsets = self.placement.columns, self.placement.offsets
        own = {link.source: link for link in self.diagram.loops if link.delay}
        for u, column in zip(offsets, columns, strict=True):
            for vertex in column:
                if vertex.node in own:
                    self._own_loop(own[vertex.node], vertex, u)
        if others := [link for link in self.diagram.loops if not link.delay]:
            drawn = self._bounds()
            top = drawn.left if self.sizes.is_upright else drawn.top
            for link, (*way, tip) in ways_round(others, columns, offsets, top - 2).items():
                points = with_round_corners([*way, towards(tip, way[-1], HEAD)])
                self._arrow(link, tuple(self._point(*p) for p in points), self._point(*tip))

    def _own_loop(self, link: Link, vertex: Vertex, u: float) -> None:
        def on_page(point: Point) -> Point:
            return self._point(u + point[0], vertex.v + point[1])

        theme, (mark, _, *weights) = self.theme, vertex.loop
        out, (*back, tip) = own_loop(vertex)
        back.append(towards(tip, back[-1], HEAD))
        self._arrow(link, tuple(map(on_page, out)), None)
        self._arrow(link, tuple(map(on_page, back)), on_page(tip))
        assert link.delay
        stroke = self._color(theme.muted, link.faded)
        self._shape(link.delay.key, mark.moved(u, vertex.v), theme.paper, stroke)
        self._lines([link.delay], on_page((mark.u, mark.v)), theme.ink, link.faded)
        for box in weights:
            color = self._link_color(link, theme.ink)
            self._lines(link.phrases, on_page((box.u, box.v)), color, link.faded)

    def _weight(self, link: Link, route: list[Curve], color: str) -> None:
        box, is_turned = self.placement.labels[link]
        i = next(i for i, line in enumerate(route) if box.u <= line.u1)
        line, heading = route[i], route[i].heading(box.u)
        cos, sin, angle = math.cos(heading), math.sin(heading), 0.0
        if is_turned:
            dx, dy = self._point(cos, sin)
            if (round(dx, 6), -dy) < (0, 0):  # words run to the right, or else upwards
                dx, dy, cos, sin = -dx, -dy, -cos, -sin
            angle = round(math.degrees(math.atan2(dy, dx)), 2)
        offset = -sum(text.width + BREAK for _, text in link.phrases) / 2
        for key, text in link.phrases:
            middle = offset + (text.width + BREAK) / 2
            offset += text.width + BREAK
            u, v = box.u + middle * cos, box.v + middle * sin
            # Dashes keep well away from a minus sign, which would pass for one of them.
            clear = BREAK + (DASHES if link.weight and link.weight < 0 else 0)
            if is_turned:
                half = (text.width / 2 + clear) * abs(cos)
                ends = [u - half, u + half]
            else:
                room = self.sizes.box(text.width + 2 * clear, text.height + 1, 3).moved(u, v)
                ends = [line.leaves(room, 0.01, u, end) for end in (line.u0, line.u1)]
            start, end = (i + (end - line.u0) / (line.u1 - line.u0) for end in ends)
            cut = Stretch(max(i, start), min(end, i + 1))
            label = self._label(Phrase(key, text), self._point(u, v), color, link.faded)
            self.labels.append(label._replace(cut=cut, angle=angle))

    def _gaps(self) -> None:
        """A gap's own label stands in its middle, just outside all the edges that cross it."""
        columns, offsets = self.placement.columns, self.placement.offsets
        for i, lines in enumerate(self.diagram.gaps):
            if not lines:
                continue
            start = offsets[i] + side(columns[i]).reach
            u = (start + offsets[i + 1] - side(columns[i + 1]).reach) / 2
            size = self.sizes.words(lines)
            curves = [c for r in self.placement.routes.values() for c in r if c.u0 <= u <= c.u1]
            tops = [line.sweep(u, size.along)[0] for line in curves]
            weights = [spot.box for spot in self.placement.labels.values()]
            tops += [b.v - b.across for b in weights if abs(b.u - u) < b.along + size.along]
            v = min(tops, default=0) - 5 - size.across
            self._lines(lines, self._point(u, v), self.theme.ink)

    def _path(self, route: list[Curve]) -> tuple[Point, ...]:
        points = [route[0].points()[0], *(p for line in route for p in line.points()[1:])]
        return tuple(self._point(u, v) for u, v in points)

    def _captions(self) -> None:
        """In a row below the columns, or in the left margin of an upright figure."""
        drawn = self._bounds()
        widest = max(self.sizes.words(lines).across for lines in self.diagram.captions)
        for u, lines in zip(self.placement.offsets, self.diagram.captions, strict=True):
            below = drawn.bottom + 10 + self.sizes.words(lines).across
            first = len(self.labels)
            v = drawn.left - 16 - widest if self.sizes.is_upright else below
            self._lines(lines, self._point(u, v), self.theme.muted)
            if lines:
                self.labels[first] = self.labels[first]._replace(color=self.theme.ink)

    def _bounds(self) -> Bounds:
        return bounds([*self.arrows, *self.shapes, *self.labels], BREAK, 0.5)
