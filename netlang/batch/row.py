"""One row through a net, as on paper. This is the reference that the batches answer to."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from netlang.batch.program import Program, Step, cleared
from netlang.errors import error
from netlang.ir.network import Network
from netlang.maths.activations import softmax
from netlang.maths.numbers import Number, divide

Result = int | Fraction | float
ROUNDING = 2.0**-51  # the relative error that one term may bring into a sum of floats


class Tie(NamedTuple):
    """A threshold neuron whose sum is 0, or for a near tie, too close to 0 to tell."""

    neuron: str
    near: bool = False


class Evaluation(NamedTuple):
    network: Network
    values: dict[str, Result]  # of every input and neuron
    sums: dict[str, Result]
    ties: tuple[Tie, ...]


def forward(steps: list[Step], scaled: list[Any], unit: int, sums: list[Any] | None = None) -> None:
    """Append each neuron's output to `held`, which starts as the inputs, and its sum to `sums`."""
    for step in steps:
        z: Any = step.bias * unit
        for source, weight in step.exact_terms:
            z += weight * scaled[source]
        if step.rounds:
            try:
                z /= step.scale * unit
            except OverflowError:
                z = divide(z, step.scale * unit)
            for source, factor in step.float_terms:
                z += factor * scaled[source]
            if z - z and (step.float_terms or step.neuron.softmax):  # only ∞ − ∞ and nan are not 0
                raise _too_large(step.neuron.name)
        if step.is_threshold:
            z = 0.0 if step.float_terms and _is_near_zero(z, step, scaled, unit) else z
            scaled.append(step.activate(z) * unit)
        else:
            scaled.append(step.activate(z))
        if step.softmax:
            shares = softmax([scaled[node] for node in step.softmax])
            for node, share in zip(step.softmax, shares, strict=True):
                scaled[node] = share
        if sums is not None:
            sums.append(z)


def _is_near_zero(z: float, step: Step, scaled: list[Any], unit: int) -> bool:
    """Whether all that is left of a sum is rounding error, whose sign means nothing."""
    whole = step.bias * unit + sum(weight * scaled[source] for source, weight in step.exact_terms)
    size = abs(divide(whole, step.scale * unit))
    size += sum(abs(factor * scaled[source]) for source, factor in step.float_terms)
    return bool(abs(z) <= ROUNDING * (len(step.float_terms) + 1) * size)


def _too_large(name: str) -> Exception:
    hint = "floats end near 1e308; use smaller inputs or weights"
    return error(f"the sum at '{name}' is too large to work out", hint=hint)


def over_one_denominator(row: Sequence[Number]) -> tuple[list[int], int]:
    """A row of inputs as whole numbers, and their unit."""
    return cleared([number.as_integer_ratio() for number in row])


def result(scaled: Any, scale: int | None, unit: int, name: str) -> Result:
    """The value that a held number stands for."""
    if scale is None:
        if not math.isfinite(scaled):
            raise _too_large(name)
        return float(scaled)
    whole, rest = divmod(scaled, scale * unit)
    return Fraction(scaled, scale * unit) if rest else int(whole)


def outputs(program: Program, scaled: list[Any], unit: int) -> dict[str, Result]:
    forward(program.steps, scaled, unit)
    found = {}
    for name, node, scale in program.outputs:
        value = scaled[node]
        is_final = scale is None and not value - value  # a finite float
        found[name] = value if is_final else result(value, scale, unit, name)
    return found


def ties(steps: list[Step], sums: list[Any]) -> tuple[Tie, ...]:
    tied = (step for step, z in zip(steps, sums, strict=True) if step.is_threshold and z == 0)
    return tuple(Tie(step.neuron.name, step.rounds) for step in tied)


def evaluate(program: Program, row: Sequence[Number]) -> Evaluation:
    scaled, unit = over_one_denominator(row)
    forward(program.steps, scaled, unit, held_sums := list[Any]())
    nodes = zip(program.network.index, scaled, program.scales, strict=True)
    values = {name: result(number, scale, unit, name) for name, number, scale in nodes}
    sums: dict[str, Result] = {}
    for step, z in zip(program.steps, held_sums, strict=True):
        if not step.float_terms:  # a sigmoid's output is rounded, but the sum under it need not be
            z = step.bias * unit + sum(
                weight * scaled[source] for source, weight in step.exact_terms
            )
        name = step.neuron.name
        sums[name] = result(z, None if step.float_terms else step.scale, unit, name)
    return Evaluation(program.network, values, sums, ties(program.steps, held_sums))
