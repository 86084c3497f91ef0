"""Boxes and curves. `u` runs along the flow, from inputs to outputs, and `v` across it."""

import math
from typing import NamedTuple

from netlang.diagram.scene import Point


class Interval(NamedTuple):
    low: float
    high: float


class Box(NamedTuple):
    """A middle, and half of each side."""

    u: float
    v: float
    along: float
    across: float
    corner: float = 0

    def moved(self, u: float, v: float) -> "Box":
        return Box(self.u + u, self.v + v, self.along, self.across, self.corner)

    def distance(self, point: Point) -> float:
        """From the outline; less than 0 inside."""
        du = max(0, abs(point[0] - self.u) - self.along + self.corner)
        dv = max(0, abs(point[1] - self.v) - self.across + self.corner)
        return math.hypot(du, dv) - self.corner

    def touches(self, other: "Box", margin: float) -> bool:
        return (
            abs(self.u - other.u) < self.along + other.along + margin
            and abs(self.v - other.v) < self.across + other.across + margin
        )


class Curve(NamedTuple):
    """A Bézier curve from (u0, v0) to (u1, v3) on which u grows evenly, so v is a function of u."""

    u0: float
    u1: float
    v0: float
    v1: float
    v2: float
    v3: float

    def at(self, u: float) -> float:
        u0, u1, v0, v1, v2, v3 = self
        t = 0 if u <= u0 else 1 if u >= u1 else (u - u0) / (u1 - u0)
        s = 1 - t
        return s * s * (s * v0 + 3 * t * v1) + t * t * (3 * s * v2 + t * v3)

    def heading(self, u: float) -> float:
        """In radians, from the direction of the flow."""
        return math.atan(self.at(u + 0.5) - self.at(u - 0.5))

    def sweep(self, u: float, along: float) -> tuple[float, float]:
        """The least and greatest v within `along` of u. No curve here turns back."""
        a, b = self.at(u - along), self.at(u + along)
        return (a, b) if a < b else (b, a)

    def crosses(self, box: Box, margin: float) -> bool:
        if box.u + box.along < self.u0 or box.u - box.along > self.u1:
            return False
        low, high = self.sweep(box.u, box.along)
        return low < box.v + box.across + margin and high > box.v - box.across - margin

    def part(self, start: float, end: float) -> "Curve":
        a, b, c, d = (self.at(start + (end - start) * i / 3) for i in range(4))
        v1, v2 = (-5 * a + 18 * b - 9 * c + 2 * d) / 6, (2 * a - 9 * b + 18 * c - 5 * d) / 6
        return Curve(start, end, a, v1, v2, d)

    def leaves(self, box: Box, margin: float, inside: float, outside: float) -> float:
        """The u, between these two, where the curve is `margin` away from the box."""
        while abs(outside - inside) > 0.02:
            u = (inside + outside) / 2
            if box.distance((u, self.at(u))) < margin:
                inside = u
            else:
                outside = u
        return outside

    def points(self) -> list[Point]:
        return [(self.u0 + (self.u1 - self.u0) * i / 3, v) for i, v in enumerate(self[2:])]


def curve(start: Point, end: Point, level_start: bool = False, level_end: bool = False) -> Curve:
    """Straight, but for ends that must be level to run on past a column."""
    (u0, v0), (u1, v3) = start, end
    rise = (v3 - v0) / (2 if level_start or level_end else 3)
    return Curve(u0, u1, v0, v0 if level_start else v0 + rise, v3 if level_end else v3 - rise, v3)
