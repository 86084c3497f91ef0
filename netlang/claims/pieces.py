"""The pieces of a net with one input: the forward pass, on whole functions in place of numbers."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple

from netlang import limits
from netlang.engine.forward import Program
from netlang.maths.equations import depending_on, needed_for
from netlang.maths.evaluation import Kind, evaluate_all, exactly
from netlang.maths.formula import COMPARISONS, LOGIC
from netlang.maths.numbers import LONGEST, Number, halves, length

# Exact arithmetic on functions of one variable that are linear piece by piece.

Rational = int | Fraction


class Line(NamedTuple):
    slope: Rational
    intercept: Rational

    def at(self, x: Rational) -> Rational:
        return self.slope * x + self.intercept if self.slope else self.intercept

    def scaled(self, factor: Rational) -> "Line":
        return Line(self.slope * factor, self.intercept * factor)


class Piecewise(NamedTuple):
    """A joint has a value of its own, since a jump may belong to either side, or to neither."""

    joints: list[Rational]  # from left to right
    values: list[Rational]  # at each joint
    lines: list[Line]  # before each joint, and after the last


# From the operands' lines on some stretch, and a point of it, to the result's line there.
Rule = Callable[[Sequence[Line], Rational], Line]


def straight(line: Line) -> Piecewise:
    return Piecewise([], [], [line])


def weighted_sum(
    weights: Sequence[Rational], terms: Sequence[Piecewise], bias: Rational
) -> Piecewise:
    """Only what changes at a joint is added up, so a wide layer costs no more than its joints."""
    slope: Rational = 0
    intercept = bias
    changes: defaultdict[Rational, list[tuple[Rational, Line, Rational, Line]]] = defaultdict(list)
    for weight, (joints, values, lines) in zip(weights, terms, strict=True):
        slope += weight * lines[0].slope
        intercept += weight * lines[0].intercept
        for joint, before, value, after in zip(joints, lines, values, lines[1:], strict=False):
            changes[joint].append((weight, before, value, after))
    total = straight(Line(slope, intercept))
    for joint in sorted(changes):
        at_joint = total.lines[-1].at(joint)
        for weight, before, value, after in changes[joint]:
            at_joint += weight * (value - before.at(joint))
            slope += weight * (after.slope - before.slope)
            intercept += weight * (after.intercept - before.intercept)
        _extend(total, joint, at_joint, Line(slope, intercept))
    return total


def roots(function: Piecewise) -> Iterator[Rational]:
    """Where it crosses 0 between its joints."""
    ends = [None, *function.joints, None]
    for start, line, end in zip(ends, function.lines, ends[1:], strict=False):
        if line.slope:
            root = Fraction(-line.intercept, line.slope)
            if (start is None or start < root) and (end is None or root < end):
                yield root


def combined(rule: Rule, operands: Sequence[Piecewise], cuts: Sequence[Rational] = ()) -> Piecewise:
    """The rule must make one choice all the way between the operands' joints and the cuts."""
    joints = sorted(dict.fromkeys([*(x for f in operands for x in f.joints), *cuts]))
    lines = [operand.lines[0] for operand in operands]
    result = straight(rule(lines, joints[0] - 1 if joints else 0))
    passed = [0] * len(operands)
    for position, joint in enumerate(joints, 1):
        points = []
        for i, operand in enumerate(operands):
            if passed[i] < len(operand.joints) and operand.joints[passed[i]] == joint:
                points.append(Line(0, operand.values[passed[i]]))
                passed[i] += 1
                lines[i] = operand.lines[passed[i]]
            else:
                points.append(Line(0, lines[i].at(joint)))
        inside = Fraction(joint + joints[position], 2) if position < len(joints) else joint + 1
        _extend(result, joint, rule(points, joint).intercept, rule(lines, inside))
    return result


def _extend(function: Piecewise, joint: Rational, value: Rational, line: Line) -> None:
    """Where nothing changes there is no joint."""
    if line != function.lines[-1] or value != line.at(joint):
        function.joints.append(joint)
        function.values.append(value)
        function.lines.append(line)


# The forward pass on pieces.

BITS_IN_A_PIECE = 256  # a piece counts once more towards the limit for each further such length
BY_SIGN = (*LOGIC, "count")


class LinearPiece(NamedTuple):
    """An end that is None lies at infinity. Without a jump, the right piece has the joint."""

    start: Rational | None
    end: Rational | None
    line: Line
    has_start: bool
    has_end: bool
    starts_with_jump: bool


class _NotLinear(Exception):
    """Some stretch is curved, or has no exact value."""


def pieces(program: Program) -> dict[str, list[LinearPiece]]:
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
            self._count += len(operand.joints) * (1 + longest // BITS_IN_A_PIECE)
        limits.PIECES.check(self._count)


def _line(operator: str, lines: Sequence[Line], x: Rational) -> Line:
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
    if (value := exactly(operator, values)) is None:
        raise _NotLinear
    return Line(0, value)


def _listed(function: Piecewise) -> list[LinearPiece]:
    found = [
        LinearPiece(
            None, None, function.lines[0], has_start=False, has_end=False, starts_with_jump=False
        )
    ]
    for joint, value, line in zip(
        function.joints, function.values, function.lines[1:], strict=True
    ):
        meets_left, meets_right = found[-1].line.at(joint) == value, line.at(joint) == value
        found[-1] = found[-1]._replace(end=joint, has_end=meets_left and not meets_right)
        if not (meets_left or meets_right):
            point = Line(0, value)
            found.append(
                LinearPiece(
                    joint, joint, point, has_start=True, has_end=True, starts_with_jump=True
                )
            )
        jumps = not (meets_left and meets_right)
        found.append(
            LinearPiece(
                joint, None, line, has_start=meets_right, has_end=False, starts_with_jump=jumps
            )
        )
    return found
