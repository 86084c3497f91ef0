"""Across the flow: the order of the seats in each column, and where each one sits."""

from bisect import bisect_right, insort
from collections import defaultdict, deque
from itertools import accumulate, pairwise

from netlang.diagram.seats import Seat

Columns = list[list[Seat]]
SWEEPS = 6
ROUNDS = 60
BETWEEN_NODES, BESIDE_A_LANE = 12, 8
AIRY = 66  # from node to node, where there are few


def order(columns: Columns, routes: list[list[Seat]]) -> None:
    """Nodes keep the author's order. Lanes go round them or between them, whichever is tidier."""
    if all(len(route) == 2 for route in routes):
        return
    for column in columns:
        _number([seat for seat in column if seat.node])
    for first, *lanes, last in routes:
        for i, lane in enumerate(lanes, 1):
            lane.v = first.v + (last.v - first.v) * i / (len(lanes) + 1)
    between = [sorted(column, key=lambda seat: seat.v) for column in columns]
    for first, *lanes, last in routes:
        middle = first.v + last.v / 100
        for lane in lanes:
            lane.v = middle + (1e6 + 1e3 * len(lanes)) * (1 if middle > 0 else -1)
    tried = [[sorted(column, key=lambda seat: seat.v) for column in columns], between]
    for sweep in range(SWEEPS):
        tried.append(_swept(tried[-1], forwards=sweep % 2 == 0))
    columns[:] = min(tried, key=_crossings)


def _number(column: list[Seat]) -> None:
    for i, seat in enumerate(column):
        seat.v = i - (len(column) - 1) / 2


def _swept(columns: Columns, forwards: bool) -> Columns:
    """Each seat moves to the mean place of its neighbours in the column just dealt with."""

    def pull(seat: Seat) -> float:
        others = seat.before if forwards else seat.after
        return sum(other.v for other in others) / len(others) if others else seat.v

    swept = []
    for column in columns if forwards else reversed(columns):
        _number(column)
        queues: dict[object, deque[Seat]] = defaultdict(deque)
        for seat in column:
            queues[_queue(seat)].append(seat)
        swept.append([queues[_queue(seat)].popleft() for seat in sorted(column, key=pull)])
        _number(swept[-1])
    return swept if forwards else swept[::-1]


def _queue(seat: Seat) -> object:
    """Seats in one queue keep their order. No author orders outputs among hidden neurons."""
    return seat.node.role == "output" if seat.node else seat


def _crossings(columns: Columns) -> int:
    count = 0
    for left, right in pairwise(columns):
        _number(right)
        ends: list[float] = []
        for seat in left:
            for end in sorted(other.v for other in seat.after):
                count += len(ends) - bisect_right(ends, end)
                insort(ends, end)
    return count


def place(columns: Columns, routes: list[list[Seat]], spread: float, is_layered: bool) -> None:
    """Layers are centred. In a circuit, each gate moves towards what it is wired to."""
    tallest = max(sum(seat.node is not None for seat in column) for column in columns)
    pitch = max(s.above + s.below for column in columns for s in column if s.node) + BETWEEN_NODES
    spacings, homes = [], {}
    for column in columns:
        nodes = [seat for seat in column if seat.node]
        # A short column is spaced out a little, which opens up the fan of its edges.
        stretch = min(1.4, (tallest / len(nodes)) ** 0.25)
        own = max(seat.above + seat.below for seat in nodes) + BETWEEN_NODES
        own = max(own, min(pitch, own + 30), AIRY if tallest <= 4 else 0) * spread * stretch
        homes.update({seat: (i - (len(nodes) - 1) / 2) * own for i, seat in enumerate(nodes)})
        spacings.append([_spacing(a, b) * spread for a, b in pairwise(column)])
        for seat in column:
            seat.v = homes.get(seat, 0)
    long_routes = [route for route in routes if len(route) > 2]
    for _ in range(ROUNDS if long_routes or not is_layered else 0):
        for column, spacing in zip(columns, spacings, strict=True):
            wishes = [(homes[s], 1e4) if s.node and is_layered else _wish(s) for s in column]
            _settle(column, wishes, spacing)
    room = {
        seat: (column, i, spacing)
        for column, spacing in zip(columns, spacings, strict=True)
        for i, seat in enumerate(column)
    }
    for route in long_routes * 2:
        _straighten(route, [_leeway(*room[lane]) for lane in route[1:-1]])


def _spacing(upper: Seat, lower: Seat) -> float:
    return (
        upper.below + lower.above + (BETWEEN_NODES if upper.node and lower.node else BESIDE_A_LANE)
    )


def _wish(seat: Seat) -> tuple[float, float]:
    """Where a seat would like to be, and how much. Lanes pull hardest on each other."""
    pulls = [(o.v, 1 if seat.node or o.node else 4) for o in (*seat.before, *seat.after)]
    strength = sum(weight for _, weight in pulls)
    return (sum(v * weight for v, weight in pulls) / strength, strength) if pulls else (seat.v, 0.1)


def _settle(column: list[Seat], wishes: list[tuple[float, float]], spacing: list[float]) -> None:
    """As near their wishes as the spacing allows: seats that collide move on as one block."""
    offsets = list(accumulate(spacing, initial=0.0))
    blocks: list[tuple[float, float, int]] = []
    for (v, strength), offset in zip(wishes, offsets, strict=True):
        v, count = v - offset, 1
        while blocks and blocks[-1][0] > v:
            other, more, size = blocks.pop()
            v = (v * strength + other * more) / (strength + more)
            strength, count = strength + more, count + size
        blocks.append((v, strength, count))
    starts = (v for v, _, count in blocks for _ in range(count))
    for seat, start, offset in zip(column, starts, offsets, strict=True):
        seat.v = start + offset


def _leeway(column: list[Seat], i: int, spacing: list[float]) -> tuple[float, float]:
    low = column[i - 1].v + spacing[i - 1] if i else -1e9
    return low, column[i + 1].v - spacing[i] if i < len(spacing) else 1e9


def _straighten(route: list[Seat], leeways: list[tuple[float, float]]) -> None:
    """Level out as long a stretch of lanes as their neighbours allow, and then the next."""
    lanes, start = route[1:-1], 0
    while start < len(lanes):
        (low, high), end = leeways[start], start + 1
        while end < len(lanes) and max(low, leeways[end][0]) <= min(high, leeways[end][1]):
            low, high, end = max(low, leeways[end][0]), min(high, leeways[end][1]), end + 1
        level = sum(lane.v for lane in lanes[start:end]) / (end - start)
        for lane in lanes[start:end]:
            lane.v = min(max(level, low), high)
        start = end
