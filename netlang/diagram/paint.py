"""From a diagram and its layout to a scene: colours, pens, and the turn onto the page."""

from collections.abc import Sequence
from itertools import pairwise

from netlang.diagram.diagram import Diagram, Link, Node
from netlang.diagram.geometry import Box, Curve, curve
from netlang.diagram.layout import Layout
from netlang.diagram.scene import Arrow, Label, Point, Scene, Shape
from netlang.diagram.seats import Seat, Sizes
from netlang.diagram.text import Text
from netlang.diagram.theme import THEMES, Theme

MARGIN = 8
HEAD = 7  # the length of an arrowhead
FADED = 0.22


class Painter:
    def __init__(self, diagram: Diagram, layout: Layout, theme: Theme, direction: str) -> None:
        self.diagram, self.layout, self.theme = diagram, layout, theme
        self.sizes = Sizes(direction in ("down", "up"))
        self.flow = 1 if direction in ("right", "down") else -1
        self.arrows: list[Arrow] = []
        self.shapes: list[Shape] = []
        self.labels: list[Label] = []
        self.inlets: dict[Node, tuple[int, Box]] = {}
        self.outlets: dict[Node, tuple[int, Box]] = {}

    def scene(self, title: str, description: str) -> Scene:
        for u, column in zip(self.layout.offsets, self.layout.columns, strict=True):
            for seat in column:
                if seat.node:
                    self._node(seat.node, seat, u)
        for link in sorted(self.diagram.links, key=lambda link: not link.faded):
            self._link(link)
        self._captions()
        left, top, right, bottom = self._bounds()
        for lines, edge, way in ((self.diagram.title, top, -1), (self.diagram.footer, bottom, 1)):
            middle = edge + way * (12 + Sizes(False).words(lines).across)
            color = self.theme.ink if way < 0 else self.theme.muted
            self._lines(lines, ((left + right) / 2, middle), color)
        return self._framed(title, description)

    def _point(self, u: float, v: float) -> Point:
        return (v, self.flow * u) if self.sizes.is_upright else (self.flow * u, v)

    def _color(self, color: str, faded: bool) -> str:
        return self.theme.tint(color, FADED if faded else 1)

    def _shape(self, box: Box, fill: str, stroke: str | None, pen: float = 1.2) -> int:
        width, height = (2 * abs(half) for half in self._point(box.along, box.across))
        centre = self._point(box.u, box.v)
        self.shapes.append(Shape(centre, width, height, box.corner, fill, stroke, pen))
        return len(self.shapes) - 1

    def _lines(
        self, lines: Sequence[Text], centre: Point, color: str, inside: int | None = None
    ) -> None:
        y = centre[1] - sum(line.height + 1 for line in lines) / 2
        for line in lines:
            middle = centre[0], y + (line.height + 1) / 2
            self.labels.append(Label(line, middle, color, inside=inside))
            y += line.height + 1

    def _node(self, node: Node, seat: Seat, u: float) -> None:
        theme, (body, *rest) = self.theme, [part.moved(u, seat.v) for part in seat.parts]
        if node.role == "dots":
            for v in (-7, 0, 7):
                dot = Box(body.u, body.v + v, 1.5, 1.5, 1.5)
                self._shape(dot, self._color(theme.muted, node.faded), None)
            return
        own = node.color or getattr(theme, node.role, theme.muted)
        is_plain = node.role == "constant" or (theme is THEMES["print"] and not node.color)
        plain = fill = theme.tint(own, 0 if is_plain or node.shade is not None else 0.14)
        if node.shade is not None:
            sign = theme.negative if node.shade < 0 else theme.positive
            fill = theme.tint(sign, 0.38 * abs(node.shade) * (0.6 if is_plain else 1))
        stroke, ink = (self._color(color, node.faded) for color in (own, theme.ink))
        plain, fill = (self._color(color, node.faded) for color in (plain, fill))
        pen = 2 if is_plain and node.role == "output" and not node.box else 1.2
        shape = self._shape(body, plain if node.box else fill, stroke, pen)
        self.shapes[shape] = self.shapes[shape]._replace(name=node.name)
        self.inlets[node] = self.outlets[node] = shape, body
        self._lines(node.lines, self._point(body.u, body.v), ink, shape)
        if node.box:
            self._activation(node, [body, *rest], (plain, fill, stroke, ink))
        if seat.words:
            centre = self._point(seat.words.u + u, seat.words.v + seat.v)
            self._lines(node.notes, centre, self._color(theme.muted, node.faded))

    def _activation(self, node: Node, parts: list[Box], colors: tuple[str, str, str, str]) -> None:
        """The perceptron style's ring round Σ, its box, its result, and the arrows between them."""
        assert node.box
        (total, box, *result), (plain, fill, stroke, ink) = parts, colors
        inner = total.along - 2.5, total.across - 2.5, total.corner - 2.5
        self._shape(Box(total.u, total.v, *inner), plain, stroke, 0.8)
        shape = self._shape(box, fill, stroke)
        self.outlets[node] = shape, box
        self._lines([node.box], self._point(box.u, box.v), ink, shape)
        if node.result:
            self._lines([node.result], self._point(result[0].u, result[0].v), ink)
        color = self._color(self.theme.muted, node.faded)
        for source, (start, end) in zip(
            (self.inlets[node][0], shape), pairwise(parts), strict=False
        ):
            tip = end.u - end.along - (1 if end is box else 3)
            path = self._path([curve((start.u + start.along, end.v), (tip - HEAD, end.v))])
            self.arrows.append(
                Arrow(path, self._point(tip, end.v), color, 1.2, False, (source, shape))
            )

    def _link(self, link: Link) -> None:
        theme, weight, route = self.theme, link.weight, list(self.layout.routes[link])
        (source, outlet), (target, inlet) = self.outlets[link.source], self.inlets[link.target]
        signed = theme.muted if not weight else theme.positive if weight > 0 else theme.negative
        color = self._color(link.color or signed, link.faded)
        pen = 1.1 if weight is None else 0.6 + 1.5 * abs(weight)
        if self.diagram.is_crowded:
            pen *= 0.55
        first = route[0]
        route[0] = first.part(first.leaves(outlet, 0.3, first.u0, first.u1), first.u1)
        last, tip = route[-1], None
        end = last.leaves(inlet, 0.3 if self.diagram.is_crowded else 1, last.u1, last.u0)
        if not self.diagram.is_crowded:  # many heads on one neuron would only make a blot
            tip = self._point(end, last.at(end))
            end = last.leaves(Box(end, last.at(end), 0, 0), HEAD, end, last.u0)
        route[-1] = last.part(last.u0, end)
        is_dashed = weight is not None and weight < 0
        self.arrows.append(Arrow(self._path(route), tip, color, pen, is_dashed, (source, target)))
        if link.label:
            box = self.layout.labels[link]
            ink = color if weight or link.color else self._color(theme.ink, link.faded)
            centre = self._point(box.u, box.v)
            self.labels.append(Label(link.label, centre, ink, arrow=len(self.arrows) - 1))

    def _path(self, route: list[Curve]) -> tuple[Point, ...]:
        points = [route[0].points()[0], *(p for line in route for p in line.points()[1:])]
        return tuple(self._point(u, v) for u, v in points)

    def _captions(self) -> None:
        """In a row below the columns, or in the left margin of an upright figure."""
        left, _, _, bottom = self._bounds()
        widest = max(self.sizes.words(lines).across for lines in self.diagram.captions)
        for u, lines in zip(self.layout.offsets, self.diagram.captions, strict=True):
            below = bottom + 10 + self.sizes.words(lines).across
            first = len(self.labels)
            v = left - 16 - widest if self.sizes.is_upright else below
            self._lines(lines, self._point(u, v), self.theme.muted)
            if lines:
                self.labels[first] = self.labels[first]._replace(color=self.theme.ink)

    def _bounds(self) -> tuple[float, float, float, float]:
        points = [point for arrow in self.arrows for point in arrow.points]
        for shape in (*self.shapes, *(label.backing("") for label in self.labels)):
            (x, y), dx, dy = shape.centre, shape.width / 2, shape.height / 2
            points += (x - dx, y - dy), (x + dx, y + dy)
        xs, ys = zip(*points, strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    def _framed(self, title: str, description: str) -> Scene:
        left, top, right, bottom = self._bounds()

        def moved(point: Point) -> Point:
            return point[0] - left + MARGIN, point[1] - top + MARGIN

        return Scene(
            round(right - left + 2 * MARGIN),
            round(bottom - top + 2 * MARGIN),
            self.theme.paper,
            [
                a._replace(points=tuple(map(moved, a.points)), tip=a.tip and moved(a.tip))
                for a in self.arrows
            ],
            [shape._replace(centre=moved(shape.centre)) for shape in self.shapes],
            [label._replace(centre=moved(label.centre)) for label in self.labels],
            title,
            description,
        )
