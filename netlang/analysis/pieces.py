"""The pieces of a net with one input: the forward pass, on whole functions in place of numbers."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from netlang import limits
from netlang.analysis.piecewise import (
    Exact,
    Line,
    Piecewise,
    combined,
    roots,
    straight,
    weighted_sum,
)
from netlang.ir.complete import CompleteNet, CompleteNeuron
from netlang.maths.arithmetic import LONGEST, Undefined, length, real
from netlang.maths.formula import COMPARISONS, LOGIC, Formula, Function, Operation, Variable
from netlang.maths.numbers import Number
from netlang.maths.primitives import PRIMITIVES

SHORT = 256  # bits; a piece counts once more towards the limit for each further such length
BY_SIGN = (*LOGIC, "count")


class Piece(NamedTuple):
    """An end that is None lies at infinity. Without a jump, the right piece has the joint."""

    start: Exact | None
    end: Exact | None
    line: Line
    has_start: bool
    has_end: bool
    starts_with_jump: bool


class _NotLinear(Exception):
    """Some stretch is curved, or has no exact value."""


def pieces(net: CompleteNet) -> dict[str, list[Piece]]:
    """Of each output that is linear piece by piece."""
    network, walk = net.network, _Walk()
    functions = {network.input_names[0]: straight(Line(1, 0))}
    for neuron in _candidates(net):
        if all(source in functions for source in neuron.sources):
            named = network.neuron(neuron.name).named_in_formula()
            scope = {name: _constant(network.named[name]) for name in named}
            scope |= {source: functions[source] for source in neuron.sources}
            with suppress(_NotLinear):
                functions[neuron.name] = walk.neuron(neuron, scope)
    return {name: _listed(functions[name]) for name in network.outputs if name in functions}


def _candidates(net: CompleteNet) -> list[CompleteNeuron]:
    """No time goes on the ramps that only feed a sigmoid or its like."""
    curved: set[str] = set()
    for neuron in net.neurons:
        if neuron.activation.squashes or neuron.softmax or not curved.isdisjoint(neuron.sources):
            curved.add(neuron.name)
    needed = net.network.needed_for(set(net.network.outputs) - curved)
    return [neuron for neuron in net.neurons if neuron.name in needed]


def _constant(number: Number) -> Piecewise:
    return straight(Line(0, Fraction(number)))


class _Walk:
    def __init__(self) -> None:
        self._count = 0

    def neuron(self, neuron: CompleteNeuron, scope: Mapping[str, Piecewise]) -> Piecewise:
        if neuron.formula is None:
            sources = [scope[source] for source in neuron.sources]
            weights = [Fraction(weight) for weight in neuron.weights]
            self._spend(sources)
            total = weighted_sum(weights, sources, Fraction(neuron.bias))
        else:
            total = self._formula(neuron.formula, scope)
        return self._call(neuron.activation.function, [total])

    def _call(self, function: Function, operands: list[Piecewise]) -> Piecewise:
        return self._formula(function.body, dict(zip(function.parameters, operands, strict=True)))

    def _formula(self, formula: Formula, scope: Mapping[str, Piecewise]) -> Piecewise:
        if isinstance(formula, Variable):
            return scope[formula.name]
        if isinstance(formula, Number):
            return _constant(formula)
        assert isinstance(formula, Operation)
        operands = [self._formula(operand, scope) for operand in formula.operands]
        if isinstance(formula.operator, Function):
            return self._call(formula.operator, operands)
        if formula.operator in ("min", "max", "*"):
            result = operands[0]
            for operand in operands[1:]:
                result = self._primitive(formula.operator, [result, operand])
            return result
        return self._primitive(formula.operator, operands)

    def _primitive(self, operator: str, operands: list[Piecewise]) -> Piecewise:
        self._spend(operands)
        if operator in ("+", "-"):
            return weighted_sum([1 if operator == "+" else -1] * len(operands), operands, 0)
        deciding = []  # the functions whose signs settle what the operator does
        if operator in ("min", "max", *COMPARISONS):
            deciding = [weighted_sum([1, -1], operands, 0)]
        elif operator in ("if", "abs"):
            deciding = operands[:1]
        elif operator in BY_SIGN:
            deciding = operands
        cuts = [root for function in deciding for root in roots(function)]
        return combined(partial(_line, operator), operands, cuts)

    def _spend(self, operands: list[Piecewise]) -> None:
        for operand in operands:
            longest = max(length(number) for line in operand.lines for number in line)
            if longest > LONGEST:
                raise limits.DIGITS.error()
            self._count += len(operand.joints) * (1 + longest // SHORT)
        limits.PIECES.check(self._count)


def _line(operator: str, lines: Sequence[Line], x: Exact) -> Line:
    """The operator's result around x, where it makes the same choice as at x."""
    values = [line.at(x) for line in lines]
    first, last = lines[0], lines[-1]
    match operator:
        case "if":
            return lines[1] if values[0] > 0 else last
        case "min" | "max":
            return lines[values.index(min(values) if operator == "min" else max(values))]
        case "abs":
            return first.scaled(-1) if values[0] < 0 else first
        case "*" if not first.slope:
            return last.scaled(first.intercept)
        case "*" if not last.slope:
            return first.scaled(last.intercept)
        case "/" if not last.slope and last.intercept:
            return first.scaled(Fraction(1, last.intercept))
        case "^" if last == Line(0, 1):
            return first
    if operator not in COMPARISONS + BY_SIGN and any(line.slope for line in lines):
        raise _NotLinear
    try:
        value = PRIMITIVES[operator].compute(*map(real, values))
    except (Undefined, ValueError):
        raise _NotLinear from None
    if isinstance(value, float):
        raise _NotLinear
    return Line(0, value)


def _listed(function: Piecewise) -> list[Piece]:
    found = [
        Piece(None, None, function.lines[0], has_start=False, has_end=False, starts_with_jump=False)
    ]
    for joint, value, line in zip(
        function.joints, function.values, function.lines[1:], strict=True
    ):
        meets_left, meets_right = found[-1].line.at(joint) == value, line.at(joint) == value
        found[-1] = found[-1]._replace(end=joint, has_end=meets_left and not meets_right)
        if not (meets_left or meets_right):
            point = Line(0, value)
            found.append(
                Piece(joint, joint, point, has_start=True, has_end=True, starts_with_jump=True)
            )
        jumps = not (meets_left and meets_right)
        found.append(
            Piece(joint, None, line, has_start=meets_right, has_end=False, starts_with_jump=jumps)
        )
    return found
