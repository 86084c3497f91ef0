"""Across the flow: the order of the vertices in each column, and the place of each."""

from bisect import bisect_right, insort
from collections import defaultdict, deque
from itertools import accumulate, pairwise
from typing import NamedTuple

from netlang.diagram.geometry import Interval
from netlang.diagram.vertices import Vertex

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
