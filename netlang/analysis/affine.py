"""Linear neurons, however many, add up to one weighted sum of the inputs."""

from collections.abc import Mapping
from typing import NamedTuple

from netlang.interpreter.backward import backward
from netlang.interpreter.forward import forward
from netlang.ir.complete import CompleteNet
from netlang.maths.arithmetic import Real
from netlang.maths.formula import Formula, Function, Operation, Variable

CONSTANT, LINEAR, CURVED = 0, 1, 2  # degrees


class Affine(NamedTuple):
    weights: dict[str, Real]
    bias: Real


def is_linear(net: CompleteNet) -> bool:
    degrees = dict.fromkeys(net.network.input_names, LINEAR)
    for neuron in net.neurons:
        if neuron.softmax:
            return False
        of_sum = LINEAR if neuron.formula is None else _degree(neuron.formula, degrees)
        degrees[neuron.name] = _degree_of_call(neuron.activation.function, [of_sum])
        if degrees[neuron.name] >= CURVED:
            return False
    return True


def collapsed(net: CompleteNet) -> dict[str, Affine]:
    """Of a linear net. An output's bias is its value at 0, and its weights are its gradient."""
    inputs = net.network.input_names
    at_zero = forward(net, [0] * len(inputs))
    found = {}
    for output, bias in at_zero.outputs.items():
        slopes = backward(at_zero, {output: 1}).nodes
        found[output] = Affine({name: slopes.get(name, 0) for name in inputs}, bias)
    return found


def _degree(formula: Formula, degrees: Mapping[str, int]) -> int:
    if isinstance(formula, Variable):
        return degrees.get(formula.name, CONSTANT)  # a named number, if it is no node
    if not isinstance(formula, Operation):
        return CONSTANT
    operands = [_degree(operand, degrees) for operand in formula.operands]
    if isinstance(formula.operator, Function):
        return _degree_of_call(formula.operator, operands)
    if formula.operator in ("+", "-"):
        return max(operands)
    if formula.operator == "*" or (formula.operator == "/" and operands[1] == CONSTANT):
        return sum(operands)
    return CURVED if any(operands) else CONSTANT


def _degree_of_call(function: Function, operands: list[int]) -> int:
    return _degree(function.body, dict(zip(function.parameters, operands, strict=True)))
