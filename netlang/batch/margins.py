"""Layers whose values and rounding errors can be bounded before any row is seen.

Bounds are per unit of `size`, which is at least 1 and at least as large as any input. A row whose
sums all stay further than their errors from every jump is decided as the interpreter decides it.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from netlang.batch.arrays import Array
from netlang.batch.calls import Call, forward_calls
from netlang.interpreter.forward import ROUNDING
from netlang.maths.activations import SAME_SUM, Activation
from netlang.maths.formula import Formula, Operation, Variable
from netlang.maths.lowering import lowered
from netlang.maths.numbers import Number, to_float

ZERO, ONE, TWO = map(np.array, (0.0, 1.0, 2.0))  # NumPy takes these sooner than Python's numbers


class Limits(NamedTuple):
    """Away from its jump, |f(z)| ≤ height + growth·|z|, and |f′(z)| ≤ steepness."""

    height: float
    growth: float
    steepness: float
    jump: float | None = None  # the sum at which it jumps; for argmax, the lead


@cache
def limits_of(activation: Activation) -> Limits | None:
    if activation.decides:
        return Limits(1, 0, 0, jump=0)
    if activation.slope is not None:
        gain = max(1.0, abs(to_float(activation.slope)))
        return Limits(0, gain, gain)
    if activation.squashes and activation.name in ("sigmoid", "tanh", "softmax"):
        return Limits(1, 0, 1)
    match lowered(activation.curve):
        case Operation("if", (Operation("<" | "<=" | ">" | ">=", (Variable(), edge)), *branches)):
            factors = [factor for factor in map(_factor, branches) if factor is not None]
            if isinstance(edge, Number) and len(factors) == 2:
                return Limits(max(factors), max(factors), max(factors), to_float(edge))
    return None


def _factor(branch: Formula) -> float | None:
    """The size of c, in a branch that is c or c·z."""
    match branch:
        case Variable():
            return 1
        case Operation("*", (factor, Variable())) if isinstance(factor, Number):
            return abs(to_float(factor))
    return abs(to_float(branch)) if isinstance(branch, Number) else None


class Margins:
    def __init__(self, count: int) -> None:
        """Each of `count` nodes is taken for an input until its layer is added."""
        self._sizes, self._errors = np.ones(count), np.full(count, ROUNDING)
        self.reach = 1.0  # no sum or value is larger
        self.margin = 0.0  # a sum that is further from a jump is on the right side of it

    @np.errstate(all="ignore")
    def add(self, limits: Limits, sources: Sequence[int], weights: Array, nodes: slice) -> None:
        sizes = np.maximum(abs(weights) @ self._sizes[sources], 1)
        errors = abs(weights) @ self._errors[sources] + 4 * ROUNDING * (len(sources) + 2) * sizes
        self._sizes[nodes] = limits.height + limits.growth * sizes
        rounding = ROUNDING * (len(sizes) + 4) * self._sizes[nodes]
        self._errors[nodes] = limits.steepness * errors.max() + rounding  # a softmax mixes them
        self.reach = np.max([self.reach, sizes.max(), self._sizes[nodes].max()])  # nan stays nan
        if limits.jump is not None:
            near = errors.max() + SAME_SUM * (sizes.max() + abs(limits.jump))
            self.margin = np.max([self.margin, 2 * near])


def jump_calls(activation: Activation, jump: float, z: Array, gaps: Array) -> list[Call]:
    """They turn sums into outputs, which are right unless a gap to a jump is within the margin.

    `gaps` has a row for each sum, and for argmax one more.
    """
    if activation.is_argmax:
        behind, each = gaps[:-1], gaps[-1]
        return [
            (np.maximum.reduce, (z, 0, None, each)),
            (np.subtract, (each, z, behind)),
            (np.equal, (behind, ZERO, z)),
            (np.add, (behind, z, behind)),  # the winner is no rival of its own
            (np.add.reduce, (z, 0, None, each)),
            (np.subtract, (TWO, each, each)),  # but two winners leave no gap
        ]
    if activation.levels is None:
        measuring: list[Call] = [(np.subtract, (z, np.array(jump), gaps)), (np.abs, (gaps, gaps))]
        return measuring + forward_calls(activation, False, z, z)
    if activation.levels[0] == 0:
        return [(np.abs, (z, gaps)), (np.greater, (z, ZERO, z))]
    return [(np.abs, (z, gaps)), (np.copysign, (ONE, z, z))]
