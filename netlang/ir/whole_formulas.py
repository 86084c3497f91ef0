"""A formula in whole numbers, so that its comparisons fall in floats as they do on paper."""

import math
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from netlang.maths.formula import COMPARISONS, Expression, Formula, Operation, Variable, apply
from netlang.maths.numbers import Number, simplest

MOST_POWER = 64  # a higher one is whole in floats only for 0, 1 and −1


class Scaled(NamedTuple):
    """`formula` gives the true value times `factor`."""

    formula: Formula
    factor: int = 1
    is_whole: bool = True  # on whole inputs

    def times(self, factor: int) -> Formula:
        """The true value times this other factor."""
        ratio = Fraction(factor, self.factor)
        if not isinstance(self.formula, Expression):
            return simplest(Fraction(self.formula) * ratio)
        product = self.formula if ratio.numerator == 1 else ratio.numerator * self.formula
        return product if ratio.denominator == 1 else product / ratio.denominator


def scaled(formula: Formula, factors: Mapping[str, int], most: float) -> Scaled:
    """For a lowered formula, whose variables come times their `factors`. None will pass `most`."""
    if isinstance(formula, Variable):
        return Scaled(formula, factors.get(formula.name, 1))
    if isinstance(formula, Number):
        numerator, factor = formula.as_integer_ratio()
        return Scaled(numerator, factor) if factor <= most else Scaled(formula, is_whole=False)
    if not isinstance(formula, Operation):
        raise TypeError(f"{formula} is only for showing")
    match formula.operator, formula.operands:
        case "/", (top, bottom) if isinstance(bottom, Number) and bottom != 0:
            return scaled(apply("*", top, simplest(1 / Fraction(bottom))), factors, most)
    operands = [scaled(operand, factors, most) for operand in formula.operands]
    if formula.operator == "if":
        test, *branches = operands
        common = math.lcm(*(branch.factor for branch in branches))
        if common <= most and all(branch.is_whole for branch in branches):
            return Scaled(apply("if", test.formula, *(x.times(common) for x in branches)), common)
    elif all(operand.is_whole for operand in operands):
        whole = _of_wholes(formula, operands)
        if whole is not None and whole.factor <= most:
            return whole
    plain = replace(formula, operands=tuple(operand.times(1) for operand in operands))
    return Scaled(plain, is_whole=formula.operator in COMPARISONS)


def _of_wholes(operation: Operation, operands: list[Scaled]) -> Scaled | None:
    """None if the operation leaves the whole numbers."""
    operator, first, last = operation.operator, operands[0], operands[-1]
    if operator in ("+", "-", "abs", "min", "max", "mod"):
        return _in_common(operation, operands)
    if operator in COMPARISONS:
        return _in_common(operation, operands)._replace(factor=1)
    if operator == "*":
        return Scaled(apply("*", first.formula, last.formula), first.factor * last.factor)
    power = operation.operands[-1]
    if operator == "^" and isinstance(power, int) and 0 <= power <= MOST_POWER:
        return Scaled(apply("^", first.formula, power), first.factor**power)
    if operator == "/":  # one division rounds as the number that it is compared with does
        common = math.lcm(first.factor, last.factor)
        quotient = replace(operation, operands=(first.times(common), last.times(common)))
        return Scaled(quotient, is_whole=False)
    return None


def _in_common(operation: Operation, operands: list[Scaled]) -> Scaled:
    common = math.lcm(*(operand.factor for operand in operands))
    return Scaled(replace(operation, operands=tuple(x.times(common) for x in operands)), common)
