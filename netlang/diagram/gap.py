"""Along the flow: how wide the gap between two columns must be, and where its weights go."""

from bisect import bisect_left
from typing import NamedTuple

from netlang.diagram.diagram import Link
from netlang.diagram.geometry import Box, Curve, curve
from netlang.diagram.vertices import Vertex

GROWTH = 1.12
CLEAR = 2.0  # the least room between a label and any other line or label
ROOMY = 14.0  # more room than this makes a label no easier to read
HEAD = 12  # kept free for an arrowhead
FEW = 9  # edges, which can afford twice the room
STOPS = 40  # places tried along an edge


class Hop(NamedTuple):
    """A link's way across one gap."""

    link: Link
    start: Vertex
    end: Vertex
    label: Box | None


class Fit(NamedTuple):
    """With u counted from the middle of the left column."""

    width: float
    curves: list[Curve]
    labels: dict[Link, Box]


class Side(NamedTuple):
    """A column as a gap sees it."""

    boxes: list[tuple[Box, Vertex]]  # in the order of v
    reach: float  # of anything in it
    lane: float  # how far a lane runs level


def side(column: list[Vertex]) -> Side:
    boxes = [(box.moved(0, vertex.v), vertex) for vertex in column for box in vertex.boxes]
    solid = [box for vertex in column for box in (vertex.parts[:2] or vertex.boxes)]
    reach = max(abs(box.u) + box.along for box, _ in boxes)
    return Side(sorted(boxes, key=lambda b: b[0].v), reach, max(abs(b.u) + b.along for b in solid))


class Gap:
    def __init__(self, left: Side, right: Side, hops: list[Hop]) -> None:
        self.left, self.right, self.hops = left, right, hops

    def fit(self, least: float, slack: float) -> Fit | None:
        """The narrowest fit. For the labels, it may grow by `slack` times its steepest rise."""
        rise = max((abs(hop.start.v - hop.end.v) for hop in self.hops), default=0)
        longest = max((2 * hop.label.along for hop in self.hops if hop.label), default=0)
        taken = self.left.lane + self.right.lane
        room = max(longest + 72 if longest else 34, 0.55 * rise, min(1.1 * rise, 90))
        width = max(least, taken + room, self.left.reach + self.right.reach + 8)
        widest = None
        while widest is None or width <= widest:
            curves = [self._curve(hop, width) for hop in self.hops]
            if self._misses(self.left, 0, curves) and self._misses(self.right, width, curves):
                labels = self._labels(curves, width)
                if labels is not None:
                    return Fit(width, curves, labels)
                widest = widest or max(1.3 * width, taken + room + slack * rise)
            width = taken + (width - taken) * GROWTH
        return None

    def _curve(self, hop: Hop, width: float) -> Curve:
        """Aimed at the middle of a circle, or of the near end of a long box."""
        u0, u1 = self.left.lane, -self.right.lane
        if hop.start.node:
            u0 = hop.start.outlet.u + max(0, hop.start.outlet.along - hop.start.outlet.across)
        if hop.end.node:
            u1 = hop.end.inlet.u - max(0, hop.end.inlet.along - hop.end.inlet.across)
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

    def _labels(self, curves: list[Curve], width: float) -> dict[Link, Box] | None:
        """Each label slides along its own edge. Those with the least choice choose first."""
        if not any(hop.label for hop in self.hops):
            return {}
        start, end = self.left.lane + 4, width - self.right.lane - HEAD
        fixed = [box for box, _ in self.left.boxes]
        fixed += [box.moved(width, 0) for box, _ in self.right.boxes]
        stops = [start + (end - start) * i / STOPS for i in range(STOPS)]
        middle, clear = (start + end) / 2 - 0.01, CLEAR * (2 if len(curves) <= FEW else 1)
        sweeps: dict[tuple[float, float], list[tuple[float, float]]] = {}
        choices = []
        for i, hop in enumerate(self.hops):
            link, size = hop.link, hop.label
            if size is None:
                continue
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
            choices.append((link, sorted(spots)))
        placed: dict[Link, Box] = {}
        for link, spots in sorted(choices, key=lambda choice: len(choice[1])):
            taken = [*placed.values(), *fixed]
            free = (box for _, box in spots if not any(box.touches(b, CLEAR) for b in taken))
            box = next(free, None)
            if box is None:
                return None
            placed[link] = box
        return placed
