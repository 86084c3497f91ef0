"""The operations that formulas are made of, each beside its derivative."""

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import NamedTuple

from netlang.errors import error
from netlang.maths import arithmetic
from netlang.maths.arithmetic import Real, Undefined, real
from netlang.maths.formula import Expression, Formula, Function, Operation, Variable, apply
from netlang.maths.numbers import exact, to_float

HALF = Fraction(1, 2)
TWO_OVER_ROOT_PI = exact(2 / math.sqrt(math.pi))
x, y = Variable("x"), Variable("y")


class Primitive(NamedTuple):
    """`slopes` has the derivative by each operand, with x for the first and y for the second."""

    compute: Callable[..., Real]
    slopes: tuple[Formula, ...] = ()


def exp(formula: Formula) -> Operation:
    return apply("exp", formula)


def log(formula: Formula) -> Operation:
    return apply("log", formula)


def if_(test: Formula, then: Formula, otherwise: Formula) -> Operation:
    return apply("if", test, then, otherwise)


def _curve(function: Callable[[float], float], slope: Formula) -> Primitive:
    return Primitive(lambda value: function(to_float(value)), (slope,))


def _comparison(compare: Callable[[Real, Real], bool]) -> Primitive:
    """It gives 1 or 0, so it is flat wherever it has a slope at all."""
    return Primitive(lambda left, right: int(compare(left, right)))


def _gate(rule: Callable[[list[bool]], int]) -> Primitive:
    return Primitive(lambda *values: int(rule([value > 0 for value in values])))


_SIGNUM = Function("signum", ("x",), if_(x > 0, 1, if_(x < 0, -1, 0)))

PRIMITIVES = {
    # These take any number of operands, so calculus.py has their rules, and that of `if`.
    "+": Primitive(arithmetic.add),
    "*": Primitive(arithmetic.multiply),
    "min": Primitive(lambda *values: min(values)),
    "max": Primitive(lambda *values: max(values)),
    "-": Primitive(operator.neg, (-1,)),
    "/": Primitive(arithmetic.divide, (1 / y, -(x / y**2))),
    "^": Primitive(arithmetic.power, (y * x ** (y - 1), x**y * log(x))),
    "mod": Primitive(arithmetic.modulo, (1, (apply("mod", x, y) - x) / y)),
    "abs": Primitive(abs, (_SIGNUM(x),)),
    "exp": Primitive(arithmetic.exp, (exp(x),)),
    "log": Primitive(arithmetic.log, (1 / x,)),
    "sqrt": Primitive(arithmetic.sqrt, (1 / (2 * apply("sqrt", x)),)),
    "sin": _curve(math.sin, apply("cos", x)),
    "cos": _curve(math.cos, -apply("sin", x)),
    "tanh": _curve(math.tanh, 1 - apply("tanh", x) ** 2),
    "erf": _curve(math.erf, TWO_OVER_ROOT_PI * exp(-(x**2))),
    "<": _comparison(operator.lt),
    "<=": _comparison(operator.le),
    "==": _comparison(operator.eq),
    "!=": _comparison(operator.ne),
    ">=": _comparison(operator.ge),
    ">": _comparison(operator.gt),
    "not": _gate(lambda truths: not truths[0]),
    "and": _gate(all),
    "nand": _gate(lambda truths: not all(truths)),
    "or": _gate(any),
    "nor": _gate(lambda truths: not any(truths)),
    "xor": _gate(lambda truths: sum(truths) % 2 == 1),
    "xnor": _gate(lambda truths: sum(truths) % 2 == 0),
    "count": _gate(sum),
}


def evaluate(formula: Formula, values: Mapping[str, Real]) -> Real:
    """What a formula comes to, given the value of each variable."""
    if not isinstance(formula, Expression):
        return real(formula)
    if isinstance(formula, Variable):
        return values[formula.name]
    if not isinstance(formula, Operation):
        raise TypeError(f"{formula} is only for showing")
    if formula.operator == "if":  # the branch that is not taken may have no value
        test, then, otherwise = formula.operands
        return evaluate(then if evaluate(test, values) > 0 else otherwise, values)
    operands = [evaluate(operand, values) for operand in formula.operands]
    if isinstance(formula.operator, Function):
        function = formula.operator
        return evaluate(function.body, dict(zip(function.parameters, operands, strict=True)))
    try:
        return PRIMITIVES[formula.operator].compute(*operands)
    except Undefined as fault:
        raise error(str(fault), formula.span) from None
    except ValueError:  # the sine of ∞
        raise error("this is too large to work out", formula.span) from None
