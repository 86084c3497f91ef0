"""A place for everything in a diagram. The spacing grows until every label fits."""

from itertools import accumulate, pairwise
from typing import NamedTuple

from netlang import limits
from netlang.diagram import lanes
from netlang.diagram.diagram import Diagram, Link
from netlang.diagram.gap import Fit, Gap, Hop, Spot, side
from netlang.diagram.geometry import Curve, curve
from netlang.diagram.vertices import Sizes, Vertex

SPREAD = 1.13  # each try is this much taller than the one before
TRIES = 22
WORTHWHILE = 0.97  # of its length, for a figure to be made taller
BUSY = 12  # edges in a gap


class Placement(NamedTuple):
    columns: list[list[Vertex]]
    offsets: list[float]  # each column's u
    routes: dict[Link, list[Curve]]
    labels: dict[Link, Spot]


class Crowded(Exception):
    """The weights into this column find no room at any spacing."""

    def __init__(self, column: int) -> None:
        self.column = column


def lay_out(diagram: Diagram, sizes: Sizes, is_layered: bool, length: float) -> Placement:
    """If it comes out over `length` along the flow, it is tightened, and spread while that helps."""
    columns = sizes.vertices(diagram.columns)
    routes, hops = _routes(diagram, columns, sizes)
    lanes.order(columns, routes)
    if not sizes.is_upright:
        _clear_notes(columns[-1], hops[-1])
    least = _least_widths(diagram, columns, sizes)
    order = list(range(len(hops)))  # the likeliest to fail comes first

    def fitted(attempt: int, is_tight: bool) -> list[Fit] | None:
        lanes.place(columns, routes, SPREAD**attempt, is_layered)
        sides, fits = list(map(side, columns)), {}
        slack = 0.6 + attempt / 10 + (1 if sizes.is_upright else 0)
        for i in order:
            fit = Gap(sides[i], sides[i + 1], hops[i], sizes, is_tight).fit(least[i], slack)
            if fit is None:
                order.insert(0, order.pop(order.index(i)))
                return None
            fits[i] = fit
        return [fits[i] for i in range(len(hops))]

    for attempt in range(TRIES):
        if fits := fitted(attempt, is_tight=False):
            break
    else:
        raise Crowded(order[0] + 1)
    if _length(fits) > length:
        fits = fitted(attempt, is_tight=True) or fits
    while _length(fits) > length and any(fit.labels for fit in fits):
        taller = fitted(attempt + 1, is_tight=True)
        if taller is None or _length(taller) > WORTHWHILE * _length(fits):
            lanes.place(columns, routes, SPREAD**attempt, is_layered)
            break
        fits, attempt = taller, attempt + 1
    return _joined(columns, hops, fits)


def _length(fits: list[Fit]) -> float:
    return sum(fit.width for fit in fits)


def _least_widths(diagram: Diagram, columns: list[list[Vertex]], sizes: Sizes) -> list[float]:
    """Of the gaps, for the captions on either side and for a gap's own label."""
    captions = [sizes.words(lines).along for lines in diagram.captions]
    least = [a + b + 12 for a, b in pairwise(captions)]
    for i, lines in enumerate(diagram.gaps):
        if lines:
            taken = side(columns[i]).reach + side(columns[i + 1]).reach
            least[i] = max(least[i], taken + 2 * sizes.words(lines).along + 16)
    return least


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
        for i, (start, end) in enumerate(pairwise(route), first):
            start.after.append(end)
            end.before.append(start)
            hops[i].append(Hop(link, start, end))
        routes.append(route)
    return routes, hops


def _clear_notes(last: list[Vertex], hops: list[Hop]) -> None:
    """After a busy gap, the last column's notes go behind its nodes, where no edge runs."""
    if len(hops) >= BUSY and all(len(vertex.parts) == 1 for vertex in last):
        for vertex in last:
            if vertex.words:
                u = vertex.inlet.along + 5 + vertex.words.along
                vertex.words = vertex.words._replace(u=u, v=0)


def _joined(columns: list[list[Vertex]], hops: list[list[Hop]], fits: list[Fit]) -> Placement:
    offsets = list(accumulate((fit.width for fit in fits), initial=0.0))
    placement = Placement(columns, offsets, {}, {})
    for u, crossing, fit in zip(offsets, hops, fits, strict=False):
        for link, (box, is_turned) in fit.labels.items():
            placement.labels[link] = Spot(box.moved(u, 0), is_turned)
        for (link, start, _), line in zip(crossing, fit.curves, strict=True):
            route = placement.routes.setdefault(link, [])
            if not start.node:
                route.append(curve((route[-1].u1, start.v), (u + line.u0, start.v)))
                if start.words:
                    placement.labels[link] = Spot(
                        start.words.moved(u, start.v), bool(link.gradient)
                    )
            route.append(line._replace(u0=u + line.u0, u1=u + line.u1))
    return placement
