"""The classic sets of points in the plane, for trying a net with no file at hand."""

import math
import random
from collections.abc import Callable
from typing import NamedTuple

POINTS = 200


def _on_circle(radius: float, turns: float) -> complex:
    return radius * complex(math.cos(math.tau * turns), math.sin(math.tau * turns))


def _moons(kind: int, along: float) -> complex:
    point = _on_circle(1, along / 2)
    return complex(1, 0.5) - point if kind else point


def _circles(kind: int, along: float) -> complex:
    return _on_circle(0.5 if kind else 1, along)


def _spiral(kind: int, along: float) -> complex:
    return _on_circle(0.3 + 2.7 * along, 1.25 * along + kind / 2)


def _blobs(kind: int, along: float) -> complex:
    return complex(1, 1) if kind else complex(-1, -1)


def _xor(kind: int, along: float) -> complex:
    corner = complex(1, -1) if kind else complex(1, 1)
    return corner if along < 0.5 else -corner


# Where a point of class 0 or 1 lies, from 0 to 1 along its shape; and how far points stray from it.
SAMPLES: dict[str, tuple[Callable[[int, float], complex], float]] = {
    "moons": (_moons, 0.1),
    "circles": (_circles, 0.08),
    "spiral": (_spiral, 0.1),
    "xor": (_xor, 0.35),
    "blobs": (_blobs, 0.45),
}


class Sample(NamedTuple):
    """One of the sets, whatever files there may be."""

    name: str


def points(name: str) -> list[complex]:
    """Of class 0 and 1 in turn. They are always the same, so a net can be run on them later."""
    shape, noise = SAMPLES[name]
    dice, found = random.Random(0), []
    for i in range(POINTS):
        # Box and Muller's normal noise, since only `random()` is the same in every Python.
        stray = _on_circle(noise * math.sqrt(-2 * math.log(1 - dice.random())), dice.random())
        found.append(shape(i % 2, i / POINTS) + stray)
    return found


def lines(name: str) -> list[str]:
    """As a CSV file has them."""
    rows = (f"{x.real:z.3f},{x.imag:z.3f},{i % 2}\n" for i, x in enumerate(points(name)))
    return ["x1,x2,class\n", *rows]
