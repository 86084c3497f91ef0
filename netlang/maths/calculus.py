"""Derivatives of formulas, by the rules of a first course. At a kink, the choice is PyTorch's."""

from collections.abc import Mapping
from functools import lru_cache

from netlang.maths.arithmetic import Real
from netlang.maths.formula import (
    Formula,
    Function,
    Operation,
    Variable,
    apply,
    is_truth,
    substituted,
)
from netlang.maths.primitives import PRIMITIVES, evaluate, if_
from netlang.maths.simplify import simplified

RESULT = "a"  # what a function's `derivative` calls the function's own value


def derivative(formula: Formula, by: str) -> Formula:
    return simplified(_derivative(formula, by))


def _derivative(formula: Formula, by: str) -> Formula:
    if not isinstance(formula, Operation):
        return 1 if formula == Variable(by) else 0
    if formula.operator == "if":
        test, then, otherwise = formula.operands
        return if_(test, _derivative(then, by), _derivative(otherwise, by))
    if isinstance(formula.operator, Function) and len(formula.operands) > 1:
        return _derivative(formula.operator.body_on(*formula.operands), by)
    terms = []
    for position, operand in enumerate(formula.operands):  # the chain rule
        inner = _derivative(operand, by)
        if inner != 0:
            terms.append(apply("*", slope(formula, position), inner))
    return apply("+", *terms) if terms else 0


def slope(operation: Operation, position: int) -> Formula:
    """The derivative of an operation by one of its operands."""
    operator, operands = operation.operator, operation.operands
    if isinstance(operator, Function):
        return prime(operator)(*operands)
    if operator == "+":
        return 1
    if operator == "*":
        return apply("*", *operands[:position], *operands[position + 1 :])
    if operator in ("min", "max"):
        return _share(operation, position)
    if is_truth(operation) or operator == "count":
        return 0
    return substituted(
        PRIMITIVES[operator].slopes[position], dict(zip("xy", operands, strict=False))
    )


def _share(extreme: Operation, position: int) -> Formula:
    """The operand that wins takes all of the slope, and equal winners share it."""
    own = extreme.operands[position]
    if len(extreme.operands) != 2:
        winners = [apply("==", operand, extreme) for operand in extreme.operands]
        return winners[position] / apply("+", *winners)
    other = extreme.operands[1 - position]
    wins = apply(">" if extreme.operator == "max" else "<", own, other)
    return wins + apply("==", own, other) / 2


@lru_cache(maxsize=256)
def prime(function: Function) -> Function:
    """f′, for a function f of one argument."""
    (parameter,) = function.parameters
    if function.derivative is None:
        body = derivative(function.body, parameter)
    else:
        body = substituted(function.derivative, {RESULT: function(Variable(parameter))})
    return Function(f"{function.name}′", function.parameters, body)


def is_at_kink(formula: Formula, values: Mapping[str, Real]) -> bool:
    """Whether the formula is just where one of its pieces meets another."""
    if not isinstance(formula, Operation):
        return False
    if formula.operator == "if":
        test, then, otherwise = formula.operands
        taken = then if evaluate(test, values) > 0 else otherwise
        return is_at_kink(test, values) or is_at_kink(taken, values)
    if any(is_at_kink(operand, values) for operand in formula.operands):
        return True
    operands = [evaluate(operand, values) for operand in formula.operands]
    if isinstance(formula.operator, Function):
        function = formula.operator
        if function.is_smooth:
            return False
        return is_at_kink(function.body, dict(zip(function.parameters, operands, strict=True)))
    if formula.operator == "abs":
        return operands[0] == 0
    if formula.operator in ("min", "max"):
        return operands.count(evaluate(formula, values)) > 1
    return formula.operator in ("<", "<=", ">=", ">") and operands[0] == operands[1]
