"""The ways of links that run against the flow: a node's own loop, and lines round the columns."""

import math
from itertools import pairwise

from netlang.diagram.diagram import Diagram, Link
from netlang.diagram.gap import TRACK, side
from netlang.diagram.geometry import Box
from netlang.diagram.scene import Point
from netlang.diagram.vertices import Sizes, Vertex

RISE = 13  # from a node to the mark on its loop
BULGE = 15  # of the loop's control points, on either side of the mark
ABOVE = 4.5  # a node, where a line leaves it
BEND = 6  # the radius of a corner


def make_room(diagram: Diagram, columns: list[list[Vertex]], sizes: Sizes) -> None:
    vertices = {vertex.node: vertex for column in columns for vertex in column}
    for link in diagram.loops:
        source, target = vertices[link.source], vertices[link.target]
        if link.delay is None:
            source.leaving += 1
            target.entering += 1
            continue
        top, middle = _top(source), (source.inlet.u + source.outlet.u) / 2
        mark = sizes.mark(link.delay)
        mark = mark.moved(middle, -top - RISE - mark.across)
        half = (source.outlet.u - source.inlet.u) / 2 + mark.along + 0.6 * BULGE
        across = (RISE + 2 * mark.across - 3) / 2
        source.loop = [mark, Box(middle, -top - 3 - across, half, across)]
        if weight := sizes.weight(link, is_turned=False):
            source.loop.append(weight.moved(middle, mark.v - mark.across - 2 - weight.across))


def own_loop(vertex: Vertex) -> tuple[list[Point], list[Point]]:
    """Two Bézier curves: from the node up to the mark, and from there back into the node."""
    mark, halves = vertex.loop[0], []
    for part, way in ((vertex.outlet, 1), (vertex.inlet, -1)):
        u, v = _shoulder(part, way)
        end, far = mark.u + way * (mark.along + 0.3), part.u + way * (mark.along + BULGE)
        halves.append([(u, v), (far, v - 0.45 * (v - mark.v)), (far, mark.v), (end, mark.v)])
    return halves[0], halves[1][::-1]


def ways_round(
    links: list[Link], columns: list[list[Vertex]], offsets: list[float], top: float
) -> dict[Link, list[Point]]:
    """The corners of lines that pass over `top`. They nest, so that few of them cross."""
    where = {v.node: (i, v) for i, column in enumerate(columns) for v in column if v.node}
    reach = [side(column).solid for column in columns]
    after, before = [0] * len(columns), [0] * len(columns)  # the tracks that are taken
    ways = {}

    def nesting(link: Link) -> tuple[int, float]:
        (last, _), (first, target) = where[link.source], where[link.target]
        return last - first, target.v if last else -target.v

    for link in sorted(links, key=nesting):
        (last, source), (first, target) = where[link.source], where[link.target]
        before[first] += 1
        left = offsets[first] - reach[first] - TRACK * (before[first] + 1)
        inlet = offsets[first] + target.inlet.u - target.inlet.along - 1
        if last == 0:  # an input, behind which nothing runs
            way = [(source.inlet.u - source.inlet.along - 0.3, source.v), (left, source.v)]
        else:
            after[last] += 1
            top -= TRACK + 1
            right = offsets[last] + reach[last] + TRACK * after[last]
            u, v = _shoulder(source.outlet, 1)
            level = -_top(source) - ABOVE
            start = [(u, v), (u + min(v - level, 7), level)]
            way = [(offsets[last] + u, source.v + v) for u, v in start]
            way += (right, source.v + level), (right, top), (left, top)
        ways[link] = [*way, (left, target.v), (inlet, target.v)]
    return ways


def rounded(corners: list[Point]) -> list[Point]:
    """As Bézier curves."""
    points = [corners[0]]
    for (a, b), (_, c) in pairwise(pairwise(corners)):
        start, end = (towards(b, far, min(BEND, math.dist(b, far) / 2)) for far in (a, c))
        points += points[-1], start, start
        points += towards(start, b, 0.6 * math.dist(start, b)), b, end
    return [*points, points[-1], corners[-1], corners[-1]]


def towards(start: Point, end: Point, distance: float) -> Point:
    share = distance / (math.dist(start, end) or 1)
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])


def _top(vertex: Vertex) -> float:
    return max(part.across for part in vertex.parts)


def _shoulder(part: Box, way: int) -> Point:
    """Just outside the upper rim, a little before or after the middle."""
    along = min(11, 0.6 * part.along)
    beyond = max(0, along - part.along + part.corner)
    across = part.across - part.corner + math.sqrt(part.corner**2 - beyond**2)
    return part.u + way * along, -across - 0.8
