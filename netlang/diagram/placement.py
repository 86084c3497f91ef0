"""A place for everything in a diagram. The spacing grows until every label fits."""

from itertools import accumulate, pairwise
from typing import NamedTuple

from netlang import limits
from netlang.diagram import lanes
from netlang.diagram.diagram import Diagram, Link
from netlang.diagram.gap import Fit, Gap, Hop, side
from netlang.diagram.geometry import Box, Curve, curve
from netlang.diagram.vertices import Sizes, Vertex

SPREAD = 1.13  # each try is this much taller than the one before
TRIES = 22
BUSY = 16  # edges in a gap


class Placement(NamedTuple):
    columns: list[list[Vertex]]
    offsets: list[float]  # each column's u
    routes: dict[Link, list[Curve]]
    labels: dict[Link, Box]


class Crowded(Exception):
    """The weights into this column find no room at any spacing."""

    def __init__(self, column: int) -> None:
        self.column = column


def lay_out(diagram: Diagram, sizes: Sizes, is_layered: bool) -> Placement:
    columns = sizes.vertices(diagram.columns)
    routes, hops = _routes(diagram, columns, sizes)
    lanes.order(columns, routes)
    for i, column in enumerate(columns):
        if not sizes.is_upright and max(map(len, hops[max(0, i - 1) : i + 1])) >= BUSY:
            _lift_notes(column)
    captions = [sizes.words(lines).along for lines in diagram.captions]
    least = [a + b + 12 for a, b in pairwise(captions)]
    for i, lines in enumerate(diagram.gaps):
        if lines:
            taken = side(columns[i]).reach + side(columns[i + 1]).reach
            least[i] = max(least[i], taken + 2 * sizes.words(lines).along + 16)
    worst = 0
    for attempt in range(TRIES):
        lanes.place(columns, routes, SPREAD**attempt, is_layered)
        sides, fits = list(map(side, columns)), {}
        for i in sorted(range(len(hops)), key=lambda i: i != worst):  # the likeliest to fail first
            if fit := Gap(sides[i], sides[i + 1], hops[i]).fit(least[i], 0.6 + attempt / 10):
                fits[i] = fit
            else:
                worst = i
                break
        else:
            return _joined(columns, hops, [fits[i] for i in range(len(hops))])
    raise Crowded(worst + 1)


def _routes(
    diagram: Diagram, columns: list[list[Vertex]], sizes: Sizes
) -> tuple[list[list[Vertex]], list[list[Hop]]]:
    """A link gets a lane in each column that it skips, and its weight goes in the last lane."""
    where = {vertex.node: (i, vertex) for i, column in enumerate(columns) for vertex in column}
    limits.DRAWN_EDGES.check(sum(where[k.target][0] - where[k.source][0] for k in diagram.links))
    routes, hops = [], [list[Hop]() for _ in columns[1:]]
    for link in diagram.links:
        (first, source), (last, target) = where[link.source], where[link.target]
        route = [source]
        for i in range(first + 1, last):
            route.append(sizes.lane(link, is_labelled=i == last - 1))
            columns[i].append(route[-1])
        route.append(target)
        label = sizes.weight(link) if len(route) == 2 else None
        for i, (start, end) in enumerate(pairwise(route), first):
            start.after.append(end)
            end.before.append(start)
            hops[i].append(Hop(link, start, end, label))
        routes.append(route)
    return routes, hops


def _lift_notes(column: list[Vertex]) -> None:
    """The upper nodes' steepest edges come from below, so their notes go above."""
    nodes = [vertex for vertex in column if vertex.node]
    for vertex in nodes[: len(nodes) // 2]:
        if vertex.words:
            vertex.words = vertex.words._replace(v=-vertex.words.v)


def _joined(columns: list[list[Vertex]], hops: list[list[Hop]], fits: list[Fit]) -> Placement:
    offsets = list(accumulate((fit.width for fit in fits), initial=0.0))
    placement = Placement(columns, offsets, {}, {})
    for u, crossing, fit in zip(offsets, hops, fits, strict=False):
        placement.labels.update({link: box.moved(u, 0) for link, box in fit.labels.items()})
        for (link, start, _, _), line in zip(crossing, fit.curves, strict=True):
            route = placement.routes.setdefault(link, [])
            if not start.node:
                route.append(curve((route[-1].u1, start.v), (u + line.u0, start.v)))
                if start.words:
                    placement.labels[link] = start.words.moved(u, start.v)
            route.append(line._replace(u0=u + line.u0, u1=u + line.u1))
    return placement
