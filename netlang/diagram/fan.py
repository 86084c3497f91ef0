"""The weights of a dense gap, set along their edges in a fan round each node of one column."""

import math
from collections.abc import Iterator
from itertools import pairwise, product
from typing import NamedTuple

from netlang.diagram.geometry import Box, Curve, Interval

CLEAR = 1.5  # between a weight and another edge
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
        height += CLEAR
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
        far = size.along + size.across + CLEAR  # what is further off needs no closer look
        for other, (low, high) in zip(self.curves, self._sweeps(u), strict=True):
            is_near = low - far < strip.v < high + far
            if is_near and other is not line and not strip.is_beside(other):
                return None
        for box in (*placed.values(), *self.fixed):
            if abs(box.v - strip.v) < far + box.length + box.height and strip.touches(box):
                return None
        return strip
