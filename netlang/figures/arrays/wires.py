"""Wires between boxes on a grid. They run along and across it, and cross as seldom as they can."""

import heapq
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

Spot = tuple[int, int]  # a box stands where both are even, and wires pass between the boxes
UP = 0, -1
WAYS = (1, 0), UP, (0, 1), (-1, 0)
BEND, SIDEWAYS, CROSSING, SHARED = 2.5, 4, 9, 0.6  # what each costs, where a step costs 1


class Wires:
    def __init__(self, boxes: Collection[Spot]) -> None:
        self._boxes = set(boxes)
        self._ranges = [range(min(own) - 2, max(own) + 3) for own in zip(*boxes, strict=True)]
        self._steps: dict[frozenset[Spot], Spot] = {}  # each with the box whose value it carries
        self._spots: dict[Spot, set[Spot]] = {}

    def between(self, start: Spot, end: Spot, from_below: bool) -> list[Spot]:
        """The cheapest way, spot by spot, if there is one. It may branch off one with its start."""
        waiting: list[tuple[float, float, list[Spot]]] = [(0, 0, [start])]
        done: set[tuple[Spot, ...]] = set()
        while waiting:
            _, cost, way = heapq.heappop(waiting)
            if way[-1] == end:
                return self._laid(way)
            if tuple(way[-2:]) in done:
                continue
            done.add(tuple(way[-2:]))
            for spot, more in self._onward(way, end):
                if spot == end and from_below and _direction(way[-1], spot) != UP:
                    more += SIDEWAYS
                if len(way) == 1 and _direction(start, spot) != UP:
                    more += 0.1  # other things being equal, a wire leaves by the top
                least_left = SHARED * (abs(spot[0] - end[0]) + abs(spot[1] - end[1]))
                heapq.heappush(waiting, (cost + more + least_left, cost + more, [*way, spot]))
        return []

    def _onward(self, way: list[Spot], end: Spot) -> Iterator[tuple[Spot, float]]:
        start, here = way[0], way[-1]
        for across, down in WAYS:
            spot = here[0] + across, here[1] + down
            step = frozenset((here, spot))
            is_inside = spot[0] in self._ranges[0] and spot[1] in self._ranges[1]
            if not is_inside or spot in way or (spot in self._boxes and spot != end):
                continue
            turns = len(way) > 1 and _direction(way[-2], here) != (across, down)
            if self._steps.get(step, start) != start or (turns and self._has_other(here, start)):
                continue  # two values share no wire, and a crossing must be a plain one
            cost = SHARED if step in self._steps else 1
            yield spot, cost + BEND * turns + CROSSING * self._has_other(spot, start)

    def _has_other(self, spot: Spot, start: Spot) -> bool:
        return bool(self._spots.get(spot, set()) - {start})

    def _laid(self, way: list[Spot]) -> list[Spot]:
        for step in pairwise(way):
            self._steps[frozenset(step)] = way[0]
        for spot in way[1:-1]:
            self._spots.setdefault(spot, set()).add(way[0])
        return way


def _direction(start: Spot, end: Spot) -> Spot:
    return end[0] - start[0], end[1] - start[1]


def corners_of(way: Sequence[Spot]) -> list[Spot]:
    triples = zip(way, way[1:], way[2:], strict=False)
    return [way[0], *(b for a, b, c in triples if _direction(a, b) != _direction(b, c)), way[-1]]
