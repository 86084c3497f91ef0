"""The pieces of a net with one input: the forward pass, on whole functions in place of numbers."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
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
from netlang.engine.forward import Program
from netlang.maths.arithmetic import LONGEST, halves, length, real
from netlang.maths.equations import depending_on, needed_for
from netlang.maths.evaluation import EXACT, Kind, Undefined, evaluate_all
from netlang.maths.formula import COMPARISONS, LOGIC
from netlang.maths.numbers import Number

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


def pieces(program: Program) -> dict[str, list[Piece]]:
    """Of each output that is linear piece by piece."""
    network, kind = program.network, _Pieces()
    # No time goes on the ramps that only feed a sigmoid or its like.
    kinds = {neuron.name: neuron.activation for neuron in program.neurons}
    curves = (name for name, x in kinds.items() if x.squashes or x.of_layer)
    wanted = set(network.outputs) - depending_on(curves, program.equations)
    given = {name: kind.number(number) for name, number in program.numbers.items()}
    given[network.input_names[0]] = straight(Line(1, 0))
    found = evaluate_all(needed_for(wanted, program.equations), given, kind)
    return {name: _listed(function) for name in network.outputs if (function := found.get(name))}


class _Pieces(Kind[Piecewise | None]):
    """None stands for a function that is not linear piece by piece."""

    def __init__(self) -> None:
        self._count = 0

    def number(self, number: Number) -> Piecewise | None:
        return straight(Line(0, Fraction(number)))

    def apply(self, operator: str, operands: Sequence[Piecewise | None]) -> Piecewise | None:
        known = [operand for operand in operands if operand]
        if len(known) == len(operands):
            with suppress(_NotLinear):
                if operator in ("min", "max", "*"):
                    return reduce(lambda *pair: self._primitive(operator, list(pair)), known)
                return self._primitive(operator, known)
        return None

    def _primitive(self, operator: str, operands: list[Piecewise]) -> Piecewise:
        self._spend(operands)
        if operator == "dot":
            weights, values = zip(*halves(operands), strict=True)
            return weighted_sum([weight.lines[0].intercept for weight in weights], values, 0)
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
        value = EXACT.apply(operator, list(map(real, values)))
    except Undefined:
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
