"""Tidying a formula as one does by hand: x·1, x + 0 and 2·3 go, and the order stays."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction

from netlang.maths import arithmetic
from netlang.maths.arithmetic import Real, real
from netlang.maths.formula import Expression, Formula, Operation, apply, minus
from netlang.maths.numbers import Number, simplest


def simplified(formula: Formula) -> Formula:
    if not isinstance(formula, Operation):
        return formula
    operands = tuple(map(simplified, formula.operands))
    match formula.operator, operands:
        case "+", terms:
            return total(terms)
        case "*", factors:
            return product(factors)
        case "-", (operand,):
            return product([-1, operand])
        case "/", (0, _):
            return 0
        case "^", (_, 0):
            return 1
        case (("/" | "^"), (first, 1)):
            return first
        case "/", (top, bottom) if (
            isinstance(top, Number) and isinstance(bottom, Number) and bottom
        ):
            return simplest(Fraction(top) / Fraction(bottom))
        case "if", (_, then, otherwise) if then == otherwise:
            return then
    return replace(formula, operands=operands)


def total(terms: Iterable[Formula]) -> Formula:
    """The sum, with its numbers added up where the first of them stood."""
    kept: list[Formula] = []
    constant: Real = 0
    place = None
    for term in _flattened("+", terms):
        if isinstance(term, Expression):
            kept.append(term)
        elif term != 0:
            constant = arithmetic.add(constant, real(term))
            place = len(kept) if place is None else place
    if place is not None and constant != 0:
        kept.insert(place, _written(constant))
    return _joined("+", kept, 0)


def product(factors: Iterable[Formula]) -> Formula:
    """The product, with its numbers and signs gathered in front."""
    kept: list[Formula] = []
    constant: Real = 1
    for factor in _flattened("*", factors):
        if isinstance(factor, Expression):
            kept.append(factor)
        else:
            constant = arithmetic.multiply(constant, real(factor))
    if constant == 0 or not kept:
        return _written(constant)
    if constant == -1:
        return minus(_joined("*", kept, 1))
    if constant != 1:
        kept.insert(0, _written(constant))
    return _joined("*", kept, 1)


def _flattened(operator: str, operands: Iterable[Formula]) -> Iterator[Formula]:
    for operand in operands:
        if isinstance(operand, Operation) and operand.operator == operator:
            yield from _flattened(operator, operand.operands)
        elif isinstance(operand, Operation) and operand.operator == "-" and operator == "*":
            yield from _flattened(operator, (-1, *operand.operands))
        else:
            yield operand


def _joined(operator: str, operands: list[Formula], if_none: int) -> Formula:
    if len(operands) > 1:
        return apply(operator, *operands)
    return operands[0] if operands else if_none


def _written(value: Real) -> Formula:
    return simplest(Fraction(value))
