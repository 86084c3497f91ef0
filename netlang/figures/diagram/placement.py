"""A place for everything in a diagram. The spacing grows until every label fits."""

import math
from bisect import bisect_right, insort
from collections import defaultdict, deque
from itertools import accumulate, pairwise
from typing import NamedTuple

from netlang import limits
from netlang.figures.diagram.diagram import Diagram, Link
from netlang.figures.diagram.gap import TRACK, Gap, GapLayout, Hop, Spot, is_fanned, side
from netlang.figures.diagram.geometry import Box, Curve, Interval, Sizes, Vertex, curve
from netlang.figures.diagram.steps import make_way
from netlang.figures.scene import Point

# Across the flow: the order of the vertices in each column, and the place of each.

Columns = list[list[Vertex]]
SWEEPS = 6
ROUNDS = 60
BETWEEN_NODES, BESIDE_A_LANE = 12, 8
AIRY = 66  # from node to node, where there are few


class Pull(NamedTuple):
    """On `size` vertices that move as one."""

    towards: float
    strength: float
    size: int = 1


def order(columns: Columns, routes: list[list[Vertex]]) -> None:
    """Nodes keep the author's order. Lanes go round them or between them, whichever is tidier."""
    if all(len(route) == 2 for route in routes):
        return
    for column in columns:
        _number([vertex for vertex in column if vertex.node])
    for first, *lanes, last in routes:
        for i, lane in enumerate(lanes, 1):
            lane.v = first.v + (last.v - first.v) * i / (len(lanes) + 1)
    between = [sorted(column, key=lambda vertex: vertex.v) for column in columns]
    for first, *lanes, last in routes:
        middle = first.v + last.v / 100
        for lane in lanes:
            lane.v = middle + (1e6 + 1e3 * len(lanes)) * (1 if middle > 0 else -1)
    tried = [[sorted(column, key=lambda vertex: vertex.v) for column in columns], between]
    for sweep in range(SWEEPS):
        tried.append(_swept(tried[-1], forwards=sweep % 2 == 0))
    columns[:] = min(tried, key=_crossings)


def _number(column: list[Vertex]) -> None:
    for i, vertex in enumerate(column):
        vertex.v = i - (len(column) - 1) / 2


def _swept(columns: Columns, forwards: bool) -> Columns:
    """Each vertex moves to the mean place of its neighbours in the column just dealt with."""

    def pull(vertex: Vertex) -> float:
        others = vertex.before if forwards else vertex.after
        return sum(other.v for other in others) / len(others) if others else vertex.v

    swept = []
    for column in columns if forwards else reversed(columns):
        _number(column)
        queues: dict[object, deque[Vertex]] = defaultdict(deque)
        for vertex in column:
            queues[_queue(vertex)].append(vertex)
        swept.append([queues[_queue(vertex)].popleft() for vertex in sorted(column, key=pull)])
        _number(swept[-1])
    return swept if forwards else swept[::-1]


def _queue(vertex: Vertex) -> object:
    """Vertices in one queue keep their order. No author orders outputs among hidden neurons."""
    return vertex.node.role == "output" if vertex.node else vertex


def _crossings(columns: Columns) -> int:
    count = 0
    for left, right in pairwise(columns):
        _number(right)
        ends: list[float] = []
        for vertex in left:
            for end in sorted(other.v for other in vertex.after):
                count += len(ends) - bisect_right(ends, end)
                insort(ends, end)
    return count


def place(columns: Columns, routes: list[list[Vertex]], spread: float, is_layered: bool) -> None:
    """Layers are centred. In a circuit, each gate moves towards what it is wired to."""
    tallest = max(sum(vertex.node is not None for vertex in column) for column in columns)
    pitch = max(s.above + s.below for column in columns for s in column if s.node) + BETWEEN_NODES
    spacings, homes = [], {}
    heights: dict[int, float] = defaultdict(float)  # columns of one length share their rows
    for column in columns:
        nodes = [vertex for vertex in column if vertex.node]
        height = max(vertex.above for vertex in nodes) + max(vertex.below for vertex in nodes)
        heights[len(nodes)] = max(heights[len(nodes)], height)
    for column in columns:
        nodes = [vertex for vertex in column if vertex.node]
        # A short column is spaced out a little, which opens up the fan of its edges.
        stretch = min(1.4, (tallest / len(nodes)) ** 0.25)
        own = heights[len(nodes)] + BETWEEN_NODES
        own = max(own, min(pitch, own + 30), AIRY if tallest <= 4 else 0) * spread * stretch
        homes.update({vertex: (i - (len(nodes) - 1) / 2) * own for i, vertex in enumerate(nodes)})
        spacings.append([_spacing(a, b) * spread for a, b in pairwise(column)])
        for vertex in column:
            vertex.v = homes.get(vertex, 0)
    long_routes = [route for route in routes if len(route) > 2]
    if long_routes or not is_layered:
        fixed = {vertex: Pull(v, 1e4) for vertex, v in homes.items() if is_layered}
        for _ in range(ROUNDS):
            for column, spacing in zip(columns, spacings, strict=True):
                _settle(column, [fixed.get(vertex) or _pull(vertex) for vertex in column], spacing)
    room = {
        vertex: (column, i, spacing)
        for column, spacing in zip(columns, spacings, strict=True)
        for i, vertex in enumerate(column)
    }
    for _ in range(2):  # a lane that has moved may have made room for an earlier one
        for route in long_routes:
            _straighten(route, [_leeway(*room[lane]) for lane in route[1:-1]])


def _spacing(upper: Vertex, lower: Vertex) -> float:
    space = BETWEEN_NODES if upper.node and lower.node else BESIDE_A_LANE
    return upper.below + lower.above + space


def _pull(vertex: Vertex) -> Pull:
    """Towards the mean of its neighbours. Lanes pull hardest on each other."""
    moment = strength = 0.0
    for other in (*vertex.before, *vertex.after):
        weight = 1 if vertex.node or other.node else 4
        moment += other.v * weight
        strength += weight
    return Pull(moment / strength, strength) if strength else Pull(vertex.v, 0.1)


def _settle(column: list[Vertex], pulls: list[Pull], spacing: list[float]) -> None:
    """Each follows its pull as far as the spacing allows. Those that collide move on as one."""
    offsets = list(accumulate(spacing, initial=0.0))
    groups: list[Pull] = []
    for pull, offset in zip(pulls, offsets, strict=True):
        group = Pull(pull.towards - offset, pull.strength)
        while groups and groups[-1].towards > group.towards:
            other = groups.pop()
            strength = group.strength + other.strength
            towards = (group.towards * group.strength + other.towards * other.strength) / strength
            group = Pull(towards, strength, group.size + other.size)
        groups.append(group)
    starts = (group.towards for group in groups for _ in range(group.size))
    for vertex, start, offset in zip(column, starts, offsets, strict=True):
        vertex.v = start + offset


def _leeway(column: list[Vertex], i: int, spacing: list[float]) -> Interval:
    low = column[i - 1].v + spacing[i - 1] if i else -1e9
    return Interval(low, column[i + 1].v - spacing[i] if i < len(spacing) else 1e9)


def _straighten(route: list[Vertex], leeways: list[Interval]) -> None:
    """Level out as long a stretch of lanes as their neighbours allow, and then the next."""
    lanes, start = route[1:-1], 0
    while start < len(lanes):
        (low, high), end = leeways[start], start + 1
        while end < len(lanes) and max(low, leeways[end].low) <= min(high, leeways[end].high):
            low, high = max(low, leeways[end].low), min(high, leeways[end].high)
            end += 1
        level = sum(lane.v for lane in lanes[start:end]) / (end - start)
        for lane in lanes[start:end]:
            lane.v = min(max(level, low), high)
        start = end


# The ways of links that run against the flow: a node's own loop, and lines round the columns.

RISE = 13  # from a node to the mark on its loop
BULGE = 15  # of the loop's control points, on either side of the mark
ABOVE = 4.5  # a node, where a line leaves it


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


def _top(vertex: Vertex) -> float:
    return max(part.across for part in vertex.parts)


def _shoulder(part: Box, way: int) -> Point:
    """Just outside the upper rim, a little before or after the middle."""
    along = min(11, 0.6 * part.along)
    beyond = max(0, along - part.along + part.corner)
    across = part.across - part.corner + math.sqrt(part.corner**2 - beyond**2)
    return part.u + way * along, -across - 0.8


# Placing it all.

SPREAD = 1.13  # each try is this much taller than the one before
TRIES = 22
WORTHWHILE = 0.97  # of its length, for a figure to be made taller
TALLEST = 1.75  # times its length
MOST_STRETCH = 1.6
BUSY = 16  # edges in a gap
STEP_ASIDE = 7
BETWEEN_STEPS = 125  # in time, with room for the arcs beside a column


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
    fits: list[GapLayout]

    @property
    def length(self) -> float:
        return sum(fit.width for fit in self.fits)


class _Spacing:
    def __init__(self, diagram: Diagram, sizes: Sizes, is_layered: bool) -> None:
        self.sizes, self.is_layered = sizes, is_layered or bool(diagram.rungs)
        self.columns = sizes.vertices(diagram.columns)
        make_room(diagram, self.columns, sizes)
        make_way(diagram, self.columns)
        self.routes, self.hops = _routes(diagram, self.columns, sizes)
        order(self.columns, self.routes)
        if not sizes.is_upright and not diagram.rungs:
            _clear_notes(self.columns, self.hops)
        self.least = _least_widths(diagram, self.columns, sizes)
        self.order = list(range(len(self.hops)))  # the gap that is likeliest to fail comes first
        self.steps: int | None = None

    def spread(self, steps: int) -> None:
        if steps != self.steps:
            place(self.columns, self.routes, SPREAD**steps, self.is_layered)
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
    if diagram.rungs:
        least = [max(width, BETWEEN_STEPS) for width in least]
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


def _joined(columns: list[list[Vertex]], hops: list[list[Hop]], fits: list[GapLayout]) -> Placement:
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
