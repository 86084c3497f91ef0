"""Derivatives of formulas, by the rules of a first course. At a kink, the choice is PyTorch's."""

from functools import lru_cache

from netlang.maths.formula import Formula, Function, Operation, Variable, apply, substituted
from netlang.maths.primitives import PRIMITIVES, if_
from netlang.maths.simplify import simplified

RESULT = "a"  # what a function's `derivative` calls the function's own value


def derivative(formula: Formula, by: str) -> Formula:
    return simplified(_derivative(formula, by))


def _derivative(formula: Formula, by: str) -> Formula:
    if not isinstance(formula, Operation):
        return 1 if formula == Variable(by) else 0
    operator, operands = formula.operator, formula.operands
    if isinstance(operator, Function) and len(operands) > 1:
        return _derivative(operator.body_on(*operands), by)
    if operator == "if":
        return if_(operands[0], _derivative(operands[1], by), _derivative(operands[2], by))
    inner = [_derivative(operand, by) for operand in operands]
    if all(each == 0 for each in inner):
        return 0
    outer = [prime(operator)(*operands)] if isinstance(operator, Function) else slopes(formula)
    pairs = zip(outer, inner, strict=True)
    return apply("+", *(apply("*", *pair) for pair in pairs if pair[1] != 0))  # the chain rule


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
