"""Tidying formulas, and their derivatives. At a kink, the choice is PyTorch's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from netlang.maths import numbers
from netlang.maths.formula import (
    Expression,
    Formula,
    Function,
    Operation,
    Variable,
    apply,
    minus,
    substituted,
)
from netlang.maths.numbers import Number, Real, real, simplest
from netlang.maths.primitives import PRIMITIVES, if_

# Tidying a formula as one does by hand: x·1, x + 0 and 2·3 go, and the order stays.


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
            constant = numbers.add(constant, real(term))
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
            constant = numbers.multiply(constant, real(factor))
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


# Derivatives.

RESULT = "a"  # what a function's `derivative` calls the function's own value


def derivative(formula: Formula, by: str) -> Formula:
    return simplified(_derivatives(formula).get(by, 0))


def derivatives(formula: Formula) -> dict[str, Formula]:
    """By each name in it."""
    return {name: simplified(slope) for name, slope in _derivatives(formula).items()}


def _derivatives(formula: Formula) -> dict[str, Formula]:
    if not isinstance(formula, Operation):
        return {formula.name: 1} if isinstance(formula, Variable) else {}
    operator, operands = formula.operator, formula.operands
    if isinstance(operator, Function) and len(operands) > 1:
        return _derivatives(operator.body_on(*operands))
    if operator == "if":
        then, otherwise = map(_derivatives, operands[1:])
        return {x: if_(operands[0], then.get(x, 0), otherwise.get(x, 0)) for x in then | otherwise}
    if isinstance(operator, Function):
        outer: list[Formula] = [0 if prime(operator).body == 0 else prime(operator)(*operands)]
    else:
        outer = slopes(formula)
    terms = defaultdict(list)
    for slope, operand in zip(outer, operands, strict=True):
        for name, inner in _derivatives(operand).items():
            terms[name].append(apply("*", slope, inner))
    return {name: apply("+", *own) for name, own in terms.items()}


def slopes(operation: Operation, result: Formula | None = None) -> list[Formula]:
    """The derivative of a primitive by each of its operands. `result` is a name for its value."""
    rule = PRIMITIVES[str(operation.operator)].slopes
    if rule is None:
        return [0] * len(operation.operands)
    return rule(operation.operands, operation if result is None else result)


@lru_cache(maxsize=256)
def prime(function: Function) -> Function:
    """f′, for a function f of one argument."""
    (parameter,) = function.parameters
    z = Variable(parameter)
    return Function(f"{function.name}′", function.parameters, slope_at(function, z, function(z)))


def slope_at(function: Function, z: Formula, a: Formula, as_in_books: bool = False) -> Formula:
    """f′(z), where a = f(z). The form in books may lose its digits far out, but it is quicker."""
    (parameter,) = function.parameters
    if function.derivative is None:
        return substituted(_by_the_rules(function), {parameter: z})
    slope = function.derivative
    if function.far_out is not None and not as_in_books:
        slope = if_(apply("abs", Variable(parameter)) < 5, slope, function.far_out)
    return substituted(slope, {parameter: z, RESULT: a})


@lru_cache(maxsize=256)
def _by_the_rules(function: Function) -> Formula:
    return derivative(function.body, function.parameters[0])
