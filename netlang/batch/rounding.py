"""How far floats may be from the interpreter's values, and which rows that puts in doubt.

Bounds are per unit of `size`, which starts as a bound on the inputs. They take a curve to stay
within ±1 and to be no steeper than 1. Where one is found to do more, `size` grows to cover it.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from netlang.batch.arrays import Array
from netlang.batch.calls import activate, formula_calls, run
from netlang.batch.program import ScaledNeuron
from netlang.interpreter.forward import ROUNDING
from netlang.maths.activations import Activation
from netlang.maths.formula import COMPARISONS, Formula, apply, is_truth, minus
from netlang.maths.lowering import operations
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
def breaks(curve: Activation) -> list[Formula]:
    """Formulas that pass through 0 wherever a curve may jump, or have no value."""
    found: list[Formula] = []
    for part in operations(curve.curve):
        first, last = part.operands[0], part.operands[-1]
        if part.operator in COMPARISONS:
            found.append(apply("+", first, minus(last)))
        elif part.operator == "mod":
            found.append(part - apply("/", last, 2))
        elif part.operator in ("log", "sqrt", "if") and not is_truth(first):
            found.append(first)
        elif part.operator == "/" and not curve.squashes:
            found.append(last)
        elif part.operator == "^" and not (isinstance(last, int) and last >= 0):
            found.append(first)
    return found


def probe(curve: Activation, z: Array, errors: Array, size: float) -> tuple[Any, float]:
    """Try a curve on either side of its sums. Gives the rows in doubt, and the new size."""
    sides = np.stack([z - errors * size, z + errors * size])
    doubts, signs = np.zeros(z.shape, bool), np.empty_like(sides)
    for formula in breaks(curve):
        run(formula_calls(formula, {"z": sides}, signs))
        doubts |= ~(np.sign(signs[0]) * np.sign(signs[1]) > 0)
    outputs = activate(curve, z.copy())
    needed = abs(activate(curve, sides) - outputs).max(axis=0) / errors + abs(outputs)
    doubts |= ~np.isfinite(needed)
    return doubts.any(axis=0), needed.max(where=~doubts, initial=size)
