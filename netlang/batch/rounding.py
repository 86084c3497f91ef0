"""How far floats may be from the interpreter's values, and which rows that puts in doubt.

Bounds are per unit of `size`, which starts as a bound on the inputs. They take a curve to stay
within ±1 and to be no steeper than 1. Where one is found to do more, `size` grows to cover it.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from netlang.batch.arrays import Array
from netlang.batch.calls import activate
from netlang.batch.estimates import Estimate, estimate
from netlang.batch.program import ScaledNeuron, is_curve
from netlang.interpreter.forward import ROUNDING
from netlang.maths.activations import Activation
from netlang.maths.formula import Formula
from netlang.maths.lowering import lowered, may_jump
from netlang.maths.numbers import divide, to_float


class Bounds:
    """On each rounded node's value, and on its rounding error."""

    def __init__(self, inputs: Sequence[str]) -> None:
        self.sizes, self.errors = dict.fromkeys(inputs, 1.0), dict.fromkeys(inputs, ROUNDING)
        self.reach = 1.0  # the largest bound on any float sum

    def add(self, steps: list[ScaledNeuron], sources: Sequence[str], weights: Array) -> Array:
        """Carry them through a layer, given its float weights. Gives the errors of its sums."""
        first, weights = steps[0].exact, abs(weights)
        sizes = weights @ [self.sizes[source] for source in sources]
        sizes += [divide(step.bound, step.scale) for step in steps]
        counts = [len(step.exact.sources) + len(step.rounded.sources) + 2 for step in steps]
        errors: Array = weights @ [self.errors[s] for s in sources] + 2 * ROUNDING * sizes * counts
        if first.softmax:
            errors[:] = errors.max()
        errors += 4 * ROUNDING
        self.reach = max(self.reach, np.fmin(sizes.max(), np.inf))  # nan counts as ∞
        slope = first.activation.slope
        gain = max(1.0, abs(to_float(slope or 0)))
        for step, size, error in zip(steps, sizes.tolist(), errors.tolist(), strict=True):
            self.sizes[step.exact.name] = 1 if slope is None else size * gain
            self.errors[step.exact.name] = error * gain
        return errors.reshape(-1, 1, 1)


@cache
def is_bounded(activation: Activation) -> bool:
    """Whether its outputs are sure to be finite and within `Bounds`, if its sums are."""
    if activation.slope is not None:
        return abs(to_float(activation.slope)) <= 1
    ends = activate(activation, np.array([-1e308, 1e308]))
    return (activation.squashes or activation.is_threshold) and bool(np.isfinite(ends).all())


@cache
def jumps(activation: Activation) -> bool:
    return is_curve(activation) and may_jump(activation.curve)


@cache
def _lowered(curve: Activation) -> Formula:
    return lowered(curve.curve)


def probe(curve: Activation, z: Array, errors: Array, size: float) -> tuple[list[Any], float]:
    """Turn sums that may be off into outputs. Gives any rows in doubt, and the new size."""
    found = estimate(_lowered(curve), {"z": Estimate(z, errors * size)})
    z[...], needed = found.value, found.slack / errors
    if not found.is_doubted:
        return [], max(size, needed.max())
    doubts = np.broadcast_to(found.doubts, z.shape)
    return [doubts.any(axis=0)], max(size, np.where(doubts, 0, needed).max())
