"""Along the flow: how wide the gap between two columns must be, and where its weights go."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise, product
from typing import NamedTuple

from netlang.figures.diagram.diagram import Link
from netlang.figures.diagram.geometry import Box, Curve, Interval, Sizes, Vertex, curve

# The weights of a dense gap, set along their edges in a fan round each node of one column.

CLEAR_IN_FAN = 1.5  # between a weight and another edge
STEP = 4  # between the places that are tried


class Strip(NamedTuple):
    """The room of a weight that lies along its edge: a middle, a heading, and half of each side."""

    u: float
    v: float
    cos: float
    sin: float
    length: float
    height: float

    def is_beside(self, line: Curve) -> bool:
        """Whether the line passes all four corners on one side."""
        u, v, cos, sin, length, height = self
        height += CLEAR_IN_FAN
        side = math.copysign(1, line.at(u) - v)
        for a, b in product((-length, length), (-height, height)):
            if (line.at(u + a * cos - b * sin) - (v + a * sin + b * cos)) * side < 0:
                return False
        return True

    def reach(self, cos: float, sin: float) -> float:
        """How far it extends from its middle in this direction."""
        along, across = cos * self.cos + sin * self.sin, sin * self.cos - cos * self.sin
        return self.length * abs(along) + self.height * abs(across)

    def touches(self, other: "Strip") -> bool:
        """Two boxes are apart if they are so as seen along a side of either."""
        du, dv = other.u - self.u, other.v - self.v
        for strip in (self, other):
            for cos, sin in ((-strip.sin, strip.cos), (strip.cos, strip.sin)):
                if abs(du * cos + dv * sin) > self.reach(cos, sin) + other.reach(cos, sin):
                    return False
        return True


class Fan:
    """`sizes` are those of the weights when level, by the index of their curves."""

    def __init__(
        self, curves: list[Curve], sizes: dict[int, Box], span: Interval, fixed: list[Box]
    ) -> None:
        self.curves, self.sizes, self.span = curves, sizes, span
        self.fixed = [Strip(box.u, box.v, 1, 0, box.along + 1, box.across + 1) for box in fixed]
        self.longest = max(size.along for size in sizes.values())
        self.sweeps: dict[float, list[tuple[float, float]]] = {}
        # The steepest edges lie closest together, so a place that will not do fails soonest there.
        self.order = sorted(sizes, key=lambda i: -abs(curves[i].v3 - curves[i].v0))

    def regular(self, at_end: bool) -> dict[int, Strip] | None:
        """All in one row across the gap, as far from the nodes as the first crossing allows."""
        for u in reversed(list(self._stops(at_end, self._uncrossed(at_end)))):
            placed: dict[int, Strip] = {}
            for i in self.order:
                strip = self._strip(i, u, placed)
                if strip is None:
                    break
                placed[i] = strip
            else:
                return placed
        return None

    def loose(self, at_end: bool) -> dict[int, Strip] | None:
        """Where no one row will do: each as near to that end as it finds room."""
        placed: dict[int, Strip] = {}
        stops = list(self._stops(at_end, self.span.high - self.span.low))
        for i in self.order:
            strip = next(filter(None, (self._strip(i, u, placed) for u in stops)), None)
            if strip is None:
                return None
            placed[i] = strip
        return placed

    def _stops(self, at_end: bool, depth: float) -> Iterator[float]:
        half = 0.6 * self.longest
        for distance in range(round(half), round(depth - half), STEP):
            yield self.span.high - distance if at_end else self.span.low + distance

    def _uncrossed(self, at_end: bool) -> float:
        """How far from one end the edges keep their order, up to a little beyond the middle."""
        low, high = self.span
        start, way = (high, -1) if at_end else (low, 1)
        lines = sorted((self.curves[i] for i in self.sizes), key=lambda line: line.at(start))
        depth = 0.6 * (high - low)
        for upper, lower in pairwise(lines):
            near, far = (lower.at(u) - upper.at(u) for u in (start, start + way * depth))
            if far < 0:
                depth *= near / (near - far)
        return depth

    def _sweeps(self, u: float) -> list[tuple[float, float]]:
        if u not in self.sweeps:
            self.sweeps[u] = [line.sweep(u, self.longest + 8) for line in self.curves]
        return self.sweeps[u]

    def _strip(self, i: int, u: float, placed: dict[int, Strip]) -> Strip | None:
        """The room of a weight at this place, if it is free."""
        line, size = self.curves[i], self.sizes[i]
        heading = line.heading(u)
        cos, sin = math.cos(heading), math.sin(heading)
        strip = Strip(u, line.at(u), cos, sin, size.along, size.across)
        if not self.span.low <= u - size.along * cos <= u + size.along * cos <= self.span.high:
            return None
        far = size.along + size.across + CLEAR_IN_FAN  # what is further off needs no closer look
        for other, (low, high) in zip(self.curves, self._sweeps(u), strict=True):
            is_near = low - far < strip.v < high + far
            if is_near and other is not line and not strip.is_beside(other):
                return None
        for box in (*placed.values(), *self.fixed):
            if abs(box.v - strip.v) < far + box.length + box.height and strip.touches(box):
                return None
        return strip


# The width of a gap.

GROWTH, TIGHT_GROWTH = 1.12, 1.07
CLEAR = 2.0  # the least room between a label and any other line or label
ROOMY = 14.0  # more room than this makes a label no easier to read
HEAD, TIGHT_HEAD = 12, 9  # kept free for an arrowhead
FEW = 9  # edges, which can afford twice the room
MOST_LEVEL = 6  # weights on edges that cross
TRACK = 7  # between lines that run back, side by side
STOPS = 40  # places tried along an edge
BETWEEN_COLUMNS = 8  # the least room between anything in one and anything in the next
LEAST_SLACK = 1.3  # a gap may always grow by this factor for its labels


class Hop(NamedTuple):
    """A link's way across one gap."""

    link: Link
    start: Vertex
    end: Vertex

    @property
    def is_written(self) -> bool:
        """A link that skips a column has its weight in a lane instead."""
        return bool(self.start.node and self.end.node and (self.link.label or self.link.gradient))


class Spot(NamedTuple):
    """Where a weight is written."""

    box: Box  # before it is turned
    is_turned: bool  # along its edge


class GapLayout(NamedTuple):
    """With u counted from the middle of the left column."""

    width: float
    curves: list[Curve]
    labels: dict[Link, Spot]


class Side(NamedTuple):
    """A column as a gap sees it."""

    boxes: list[tuple[Box, Vertex]]  # in the order of v
    solid: float  # the reach of its boxes
    reach: float  # of anything in it
    lane: float  # how far a lane runs level
    has_notes: bool  # between its nodes
    before: float  # how far weights keep away from its middle, on this side
    after: float  # and on the other


def side(column: list[Vertex]) -> Side:
    boxes = [(box.moved(0, vertex.v), vertex) for vertex in column for box in vertex.boxes]
    solid = [box for vertex in column for box in (vertex.parts[:2] or vertex.boxes)]
    reach = max(abs(box.u) + box.along for box, _ in boxes)
    lane = max(abs(box.u) + box.along for box in solid)
    has_notes = any(vertex.words and vertex.words.v for vertex in column)
    before, after = lane, max(lane, *(vertex.arcs for vertex in column))
    if tracks := sum(vertex.entering for vertex in column):
        before = reach + TRACK * (tracks + 1)
    if tracks := sum(vertex.leaving for vertex in column):
        after = reach + TRACK * tracks
    boxes.sort(key=lambda entry: entry[0].v)
    return Side(boxes, reach, max(reach, before, after), lane, has_notes, before, after)


def is_fanned(hops: list[Hop]) -> bool:
    """Whether weights lie along their edges: many that cross, or long ones with gradients."""
    written = [hop for hop in hops if hop.is_written]
    ends = {hop.start for hop in written} | {hop.end for hop in written}
    is_dense = len(written) > MOST_LEVEL and len(written) >= len(ends)
    return is_dense or any(hop.link.gradient for hop in written)


def _usual_room(label: float, rise: float) -> float:
    """For the longest label, and for the edge that climbs furthest."""
    margins, bare_arrow, small_gap = 72, 34, 90
    steep, diagonal = 0.55 * rise, 1.1 * rise  # about 60°, and the 45° that a small gap can afford
    return max(label + margins if label else bare_arrow, steep, min(diagonal, small_gap))


def _tight_room(label: float, rise: float) -> float:
    margins, bare_arrow = 28, 16
    if label:
        return max(label + margins, 0.3 * rise)  # about 75°, beyond which no label can be followed
    return max(bare_arrow, 0.1 * rise)


class Gap:
    """A tight one is as narrow as it can be, and not as wide as looks best."""

    def __init__(
        self, left: Side, right: Side, hops: list[Hop], sizes: Sizes, is_tight: bool
    ) -> None:
        self.left, self.right, self.hops, self.is_tight = left, right, hops, is_tight
        self.is_fanned = is_fanned(hops)
        self.sizes = {
            i: size
            for i, hop in enumerate(hops)
            if hop.is_written and (size := sizes.weight(hop.link, self.is_fanned))
        }
        # Edges that meet on the rim of a node can be steep and yet miss what stands beside it.
        is_steep = self.is_fanned and not sizes.is_upright
        self.from_rim = is_tight or (is_steep and left.has_notes)
        self.to_rim = is_tight or (is_steep and right.has_notes)

    def fit(self, least: float, slack: float) -> GapLayout | None:
        """The narrowest fit. For the labels, it may grow by `slack` times its steepest rise."""
        rise = max((abs(hop.start.v - hop.end.v) for hop in self.hops), default=0)
        longest = max((2 * size.along for size in self.sizes.values()), default=0)
        taken, usual = self.left.after + self.right.before, _usual_room(longest, rise)
        room = _tight_room(longest, rise) if self.is_tight else usual
        width = max(least, taken + room, self.left.reach + self.right.reach + BETWEEN_COLUMNS)
        widest = None
        while widest is None or width <= widest:
            curves = [self._curve(hop, width) for hop in self.hops]
            if self._misses(self.left, 0, curves) and self._misses(self.right, width, curves):
                labels = self._labels(curves, width)
                if labels is not None:
                    return GapLayout(width, curves, labels)
                widest = widest or max(LEAST_SLACK * width, taken + usual + slack * rise)
            width = taken + (width - taken) * (TIGHT_GROWTH if self.is_tight else GROWTH)
        return None

    def _curve(self, hop: Hop, width: float) -> Curve:
        u0, u1 = self.left.lane, -self.right.lane
        if hop.start.node:
            u0 = hop.start.outlet.u + _aim(hop.start.outlet, self.from_rim)
        if hop.end.node:
            u1 = hop.end.inlet.u - _aim(hop.end.inlet, self.to_rim and not hop.end.node.boxed)
        return curve(
            (u0, hop.start.v), (width + u1, hop.end.v), not hop.start.node, not hop.end.node
        )

    def _misses(self, column: Side, u: float, curves: list[Curve]) -> bool:
        """Whether every curve keeps clear of the nodes and notes of a column."""
        boxes = [(box.moved(u, 0), vertex) for box, vertex in column.boxes]
        tallest = max(box.across for box, _ in boxes) + CLEAR
        for hop, line in zip(self.hops, curves, strict=True):
            low, high = line.sweep(u, column.reach)
            first = bisect_left(boxes, low - tallest, key=lambda entry: entry[0].v)
            last = bisect_left(boxes, high + tallest, key=lambda entry: entry[0].v)
            for box, vertex in boxes[first:last]:
                is_own = (vertex is hop.start or vertex is hop.end) and box.v == vertex.v
                if not is_own and line.crosses(box, CLEAR):
                    return False
        return True

    def _labels(self, curves: list[Curve], width: float) -> dict[Link, Spot] | None:
        if not self.sizes:
            return {}
        head = TIGHT_HEAD if self.is_tight and self.is_fanned else HEAD
        span = Interval(self.left.after + 4, width - self.right.before - head)
        fixed = [box for box, _ in self.left.boxes]
        fixed += [box.moved(width, 0) for box, _ in self.right.boxes]
        if self.is_fanned:
            return self._fanned(Fan(curves, self.sizes, span, fixed))
        return self._level(curves, span, fixed)

    def _fanned(self, fan: Fan) -> dict[Link, Spot] | None:
        """Round the nodes of the longer column, since each of those has fewer edges."""
        written = [self.hops[i] for i in self.sizes]
        at_end = len({hop.end for hop in written}) >= len({hop.start for hop in written})
        strips = fan.regular(at_end)
        if strips is None and not all(hop.start.node and hop.end.node for hop in self.hops):
            strips = fan.regular(not at_end) or fan.loose(at_end)
        elif strips is None and self.is_tight and len(written) <= MOST_LEVEL:
            strips = fan.loose(at_end)
        if strips is None:
            return None
        return {
            self.hops[i].link: Spot(self.sizes[i].moved(strip.u, strip.v), is_turned=True)
            for i, strip in strips.items()
        }

    def _level(
        self, curves: list[Curve], span: Interval, fixed: list[Box]
    ) -> dict[Link, Spot] | None:
        """Each label slides along its own edge. Those with the least choice choose first."""
        start, end = span
        stops = [start + (end - start) * i / STOPS for i in range(STOPS)]
        middle, clear = (start + end) / 2 - 0.01, CLEAR * (2 if len(curves) <= FEW else 1)
        sweeps: dict[tuple[float, float], list[tuple[float, float]]] = {}
        choices = []
        for i, size in self.sizes.items():
            along, spots = size.along // 3 * 3 + 2, []
            for u in (u for u in stops if start + size.along <= u <= end - size.along):
                if (u, along) not in sweeps:
                    sweeps[u, along] = [line.sweep(u, along) for line in curves]
                v, others = curves[i].at(u), sweeps[u, along][:i] + sweeps[u, along][i + 1 :]
                nearest = min((lo - v if lo > v else v - hi for lo, hi in others), default=1e9)
                room = nearest - size.across
                if room >= clear:
                    cost = 12 * abs(u - middle) / (end - start) - min(room, ROOMY)
                    spots.append((round(cost, 6), size.moved(u, v)))
            if not spots:
                return None
            choices.append((self.hops[i].link, sorted(spots)))
        placed: dict[Link, Box] = {}
        for link, spots in sorted(choices, key=lambda choice: len(choice[1])):
            taken = [*placed.values(), *fixed]
            free = (box for _, box in spots if not any(box.touches(b, CLEAR) for b in taken))
            box = next(free, None)
            if box is None:
                return None
            placed[link] = box
        return {link: Spot(box, is_turned=False) for link, box in placed.items()}


def _aim(node: Box, at_rim: bool) -> float:
    """From its middle: a circle is aimed at there, and a long box at the middle of its near end."""
    return node.along if at_rim else max(0, node.along - node.across)
