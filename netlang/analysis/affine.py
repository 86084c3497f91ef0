"""Linear neurons, however many, add up to one weighted sum of the inputs."""

from collections.abc import Sequence
from typing import NamedTuple

from netlang.engine.forward import Program, plain
from netlang.engine.reverse import reverse, slope_name
from netlang.maths.arithmetic import Real, halves
from netlang.maths.evaluation import Kind, evaluate_all
from netlang.maths.numbers import Number

CONSTANT, LINEAR, CURVED = 0, 1, 2  # degrees


class Affine(NamedTuple):
    weights: dict[str, Real]
    bias: Real


def is_linear(program: Program) -> bool:
    given = dict.fromkeys(program.numbers, CONSTANT)
    given |= dict.fromkeys(program.network.input_names, LINEAR)
    return max(evaluate_all(program.equations, given, _Degrees()).values()) < CURVED


def collapsed(program: Program) -> dict[str, Affine]:
    """Of a linear net. An output's bias is its value at 0, and its weights are its gradient."""
    inputs = program.network.input_names
    at_zero, found = program.run([0] * len(inputs)), {}
    for output, bias in at_zero.outputs.items():
        slopes = at_zero.also(reverse(program.equations, {output: 1}, inputs))
        found[output] = Affine({name: plain(slopes[slope_name(name)]) for name in inputs}, bias)
    return found


class _Degrees(Kind[int]):
    def number(self, number: Number) -> int:
        return CONSTANT

    def apply(self, operator: str, operands: Sequence[int]) -> int:
        if operator in ("+", "-"):
            return max(operands)
        if operator == "dot":
            return max(weight + value for weight, value in halves(operands))
        if operator == "*" or (operator == "/" and operands[1] == CONSTANT):
            return min(CURVED, sum(operands))
        return CURVED if any(operands) else CONSTANT
