"""A place for everything in a diagram. The spacing grows until every label fits."""

from itertools import accumulate, pairwise
from typing import NamedTuple

from netlang import limits
from netlang.diagram import lanes, loops
from netlang.diagram.diagram import Diagram, Link
from netlang.diagram.gap import Fit, Gap, Hop, Spot, is_fanned, side
from netlang.diagram.geometry import Curve, Interval, curve
from netlang.diagram.vertices import Sizes, Vertex

SPREAD = 1.13  # each try is this much taller than the one before
TRIES = 22
WORTHWHILE = 0.97  # of its length, for a figure to be made taller
TALLEST = 1.75  # times its length
MOST_STRETCH = 1.6
BUSY = 16  # edges in a gap
STEP_ASIDE = 7


class Placement(NamedTuple):
    columns: list[list[Vertex]]
    offsets: list[float]  # each column's u
    routes: dict[Link, list[Curve]]
    labels: dict[Link, Spot]


class Crowded(Exception):
    """The weights into this column find no room at any spacing."""

    def __init__(self, column: int) -> None:
        self.column = column


def lay_out(diagram: Diagram, sizes: Sizes, is_layered: bool, length: Interval) -> Placement:
    """`length` is what the gaps should add up to, if they can."""
    spacing = _Spacing(diagram, sizes, is_layered)
    layout = spacing.roomy()
    if layout.length > length.high:
        layout = spacing.stretched(spacing.tightened(layout, length.high), length.high)
    else:
        layout = spacing.stretched(layout, min(length.low, MOST_STRETCH * layout.length))
    spacing.spread(layout.steps)
    return _joined(spacing.columns, spacing.hops, layout.fits)


class _Layout(NamedTuple):
    steps: int  # by which the columns are spread
    is_tight: bool
    fits: list[Fit]

    @property
    def length(self) -> float:
        return sum(fit.width for fit in self.fits)


class _Spacing:
    def __init__(self, diagram: Diagram, sizes: Sizes, is_layered: bool) -> None:
        self.sizes, self.is_layered = sizes, is_layered
        self.columns = sizes.vertices(diagram.columns)
        loops.make_room(diagram, self.columns, sizes)
        self.routes, self.hops = _routes(diagram, self.columns, sizes)
        lanes.order(self.columns, self.routes)
        if not sizes.is_upright:
            _clear_notes(self.columns, self.hops)
        self.least = _least_widths(diagram, self.columns, sizes)
        self.order = list(range(len(self.hops)))  # the gap that is likeliest to fail comes first
        self.steps: int | None = None

    def spread(self, steps: int) -> None:
        if steps != self.steps:
            lanes.place(self.columns, self.routes, SPREAD**steps, self.is_layered)
            self.steps = steps

    def roomy(self) -> _Layout:
        for steps in range(TRIES):
            if layout := self._tried(steps, False, self.least):
                return layout
        raise Crowded(self.order[0] + 1)

    def tightened(self, roomy: _Layout, length: float) -> _Layout:
        """Fans of weights need less length in a taller figure, up to the shape of a page."""
        best = roomy
        for steps in range(roomy.steps, TRIES):
            layout = self._tried(steps, True, self.least)
            if layout and layout.length < WORTHWHILE * best.length:
                best = layout
            height = max(column[-1].v - column[0].v for column in self.columns)
            is_hopeless = steps > best.steps + 1 or not any(map(is_fanned, self.hops))
            if best.length <= length or is_hopeless or height > TALLEST * length:
                break
        return best

    def stretched(self, layout: _Layout, length: float) -> _Layout:
        """The narrowest gaps take up what is to spare, so that the gaps become more alike."""
        if layout.length >= length:
            return layout
        widths = sorted(fit.width for fit in layout.fits)
        level = min((length - sum(widths[n:])) / n for n in range(1, len(widths) + 1))
        least = [max(level, fit.width) for fit in layout.fits]
        wider = self._tried(layout.steps, layout.is_tight, least)
        return wider if wider and wider.length <= length + 1 else layout

    def _tried(self, steps: int, is_tight: bool, least: list[float]) -> _Layout | None:
        self.spread(steps)
        sides, fits = list(map(side, self.columns)), {}
        slack = 0.6 + steps / 10 + (1 if self.sizes.is_upright else 0)
        for i in self.order:
            gap = Gap(sides[i], sides[i + 1], self.hops[i], self.sizes, is_tight)
            fit = gap.fit(least[i], slack)
            if fit is None:
                self.order.remove(i)
                self.order.insert(0, i)
                return None
            fits[i] = fit
        return _Layout(steps, is_tight, [fits[i] for i in sorted(fits)])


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


def _clear_notes(columns: list[list[Vertex]], hops: list[list[Hop]]) -> None:
    """By a busy gap, notes step out of the way of steep edges, all of a column in the same way."""
    for i, column in enumerate(columns):
        if max(map(len, hops[max(0, i - 1) : i + 1])) < BUSY:
            continue
        # Behind the nodes no edge runs, but only a figure of one gap has the width to spare.
        is_free_behind = i == len(hops) == 1 and all(
            len(v.parts) == 1 and not v.leaving for v in column
        )
        for vertex in column:
            if vertex.node and vertex.words and is_free_behind:
                u = vertex.inlet.along + 5 + vertex.words.along
                vertex.words = vertex.words._replace(u=u, v=0)
            elif vertex.node and vertex.words:
                vertex.words = vertex.words.moved(0, STEP_ASIDE)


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
