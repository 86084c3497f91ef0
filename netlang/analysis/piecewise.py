"""Exact arithmetic on functions of one variable that are linear piece by piece."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

Exact = int | Fraction


class Line(NamedTuple):
    slope: Exact
    intercept: Exact

    def at(self, x: Exact) -> Exact:
        return self.slope * x + self.intercept if self.slope else self.intercept

    def scaled(self, factor: Exact) -> "Line":
        return Line(self.slope * factor, self.intercept * factor)


class Piecewise(NamedTuple):
    """A joint has a value of its own, since a jump may belong to either side, or to neither."""

    joints: list[Exact]  # from left to right
    values: list[Exact]  # at each joint
    lines: list[Line]  # before each joint, and after the last


# From the operands' lines on some stretch, and a point of it, to the result's line there.
Rule = Callable[[Sequence[Line], Exact], Line]


def straight(line: Line) -> Piecewise:
    return Piecewise([], [], [line])


def weighted_sum(weights: Sequence[Exact], terms: Sequence[Piecewise], bias: Exact) -> Piecewise:
    """Only what changes at a joint is added up, so a wide layer costs no more than its joints."""
    slope: Exact = 0
    intercept = bias
    changes: defaultdict[Exact, list[tuple[Exact, Line, Exact, Line]]] = defaultdict(list)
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


def roots(function: Piecewise) -> Iterator[Exact]:
    """Where it crosses 0 between its joints."""
    ends = [None, *function.joints, None]
    for start, line, end in zip(ends, function.lines, ends[1:], strict=False):
        if line.slope:
            root = Fraction(-line.intercept, line.slope)
            if (start is None or start < root) and (end is None or root < end):
                yield root


def combined(rule: Rule, operands: Sequence[Piecewise], cuts: Sequence[Exact] = ()) -> Piecewise:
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


def _extend(function: Piecewise, joint: Exact, value: Exact, line: Line) -> None:
    """Where nothing changes there is no joint."""
    if line != function.lines[-1] or value != line.at(joint):
        function.joints.append(joint)
        function.values.append(value)
        function.lines.append(line)
