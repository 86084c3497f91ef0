"""Formulas in floats, with how far each value may be from the interpreter's.

A row is in doubt where so small a change could turn a comparison, or leave a formula no value.
"""

from collections.abc import Mapping
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from netlang.batch.calls import FUNCTIONS
from netlang.interpreter.forward import ROUNDING
from netlang.maths.formula import COMPARISONS, Expression, Formula, Operation, Variable
from netlang.maths.numbers import to_float

TINY = 1e-300  # what may be lost where floats run out of digits, next to 0


class Estimate(NamedTuple):
    """Each field is an array, or one number for all rows."""

    value: Any
    error: Any = None  # None for whole numbers that floats hold exactly
    doubts: Any = np.False_

    @property
    def is_doubted(self) -> bool:
        return self.doubts is not np.False_

    @property
    def slack(self) -> Any:
        return 0.0 if self.error is None else self.error


def estimate(formula: Formula, scope: Mapping[str, Estimate]) -> Estimate:
    """Of a lowered formula. NumPy's warnings should be off."""
    if isinstance(formula, Variable):
        return scope[formula.name]
    if not isinstance(formula, Expression):
        value = np.float64(to_float(formula))
        is_whole = abs(value) < 2**53 and formula == int(value)
        return Estimate(value, None if is_whole else ROUNDING * abs(value) + TINY)
    assert isinstance(formula, Operation)
    operator, operands = str(formula.operator), [estimate(x, scope) for x in formula.operands]
    if operator == "if":
        return _chosen(*operands)
    doubts = _either(*(operand.doubts for operand in operands))
    value = FUNCTIONS[operator](*(operand.value for operand in operands))
    if operator in COMPARISONS:
        return Estimate(value.astype(float), None, _either(doubts, _may_be_equal(*operands)))
    is_whole = all(operand.error is None for operand in operands)
    if operator in ("-", "abs", "min", "max"):  # these neither round nor add to an error
        error = None if is_whole else reduce(np.maximum, (each.slack for each in operands))
        return Estimate(value, error, doubts)
    if is_whole and operator in ("+", "*", "mod") and np.max(abs(value)) < 2**53:
        return Estimate(value, None, doubts)
    error = _carried(operator, value, operands[0], operands[-1]) + ROUNDING * abs(value) + TINY
    return Estimate(value, error, _either(doubts, ~np.isfinite(error)))


def _either(*doubts: Any) -> Any:
    some = [each for each in doubts if each is not np.False_ and each.any()]
    return reduce(np.logical_or, some) if some else np.False_


def _may_be_equal(left: Estimate, right: Estimate) -> Any:
    if left.error is None and right.error is None:
        return np.False_
    return ~(abs(left.value - right.value) > left.slack + right.slack)


def _chosen(test: Estimate, then: Estimate, otherwise: Estimate) -> Estimate:
    is_taken, error = test.value > 0, None
    if then.error is not None or otherwise.error is not None:
        if max(np.size(then.slack), np.size(otherwise.slack)) < np.size(is_taken):
            error = np.maximum(then.slack, otherwise.slack)  # the same on all rows, so cheap
        else:
            error = np.where(is_taken, then.slack, otherwise.slack)
    doubts = _either(test.doubts, _may_be_equal(test, Estimate(0.0)))
    if then.is_doubted or otherwise.is_doubted:
        doubts = doubts | np.where(is_taken, then.doubts, otherwise.doubts)
    return Estimate(np.where(is_taken, then.value, otherwise.value), error, doubts)


def _carried(operator: str, value: Any, first: Estimate, last: Estimate) -> Any:
    """The most that the operands' errors change the result. Not finite if it may have none."""
    x, dx, y, dy = first.value, first.slack, last.value, last.slack
    match operator:
        case "+":
            return dx + dy
        case "*":
            return abs(x) * dy + (abs(y) + dy) * dx
        case "/":
            return (dx + abs(value) * dy) / np.maximum(abs(y) - dy, 0)
        case "exp":
            return value * np.expm1(dx)
        case "log":
            return dx / np.maximum(x - dx, 0)
        case "sqrt":
            return value - np.sqrt(x - dx)
        case "sin" | "cos" | "tanh" | "erf":
            return 2 * dx
        case "mod":
            error = dx + (abs(x / y) + 1) * dy
            return np.where(np.minimum(abs(value), abs(y - value)) > error, error, np.inf)
        case "^" if last.error is None and np.min(y) >= 1:
            return y * (abs(x) + dx) ** (y - 1) * dx
        case "^":  # as exp(y·log(x)), where only a whole power takes an x below 0
            base = abs(x) if last.error is None else x
            shift = dx / np.maximum(base - dx, 0)
            return abs(value) * np.expm1((abs(y) + dy) * shift + abs(np.log(base)) * dy)
    return np.inf
