"""The operations that formulas are made of. Each is one entry here, with all that is known of it.

In an entry's formulas x and y are its first two operands, and a is its result.
"""

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from netlang.maths import numbers
from netlang.maths.formula import (
    Formula,
    Function,
    Operation,
    Variable,
    apply,
    substituted,
    total,
    weighted,
)
from netlang.maths.numbers import Real, exact, halves, to_float

HALF = Fraction(1, 2)
TWO_OVER_ROOT_PI = exact(2 / math.sqrt(math.pi))

x, y, a = Variable("x"), Variable("y"), Variable("a")
Operands = Sequence[Formula]


class DomainGap(NamedTuple):
    """An operation has no value where all of these conditions hold."""

    conditions: tuple[Formula, ...]
    reason: str


class Primitive(NamedTuple):
    """An operation on numbers, which goes entry by entry on arrays."""

    compute: Callable[..., Real]
    # The derivative by each operand, given the operands and the result. None stands for flat.
    slopes: Callable[[Operands, Formula], list[Formula]] | None = None
    gaps: tuple[DomainGap, ...] = ()
    meaning: Callable[..., Formula] | None = None  # in simpler operations, for whoever lacks this
    onnx: str | None = None


def exp(formula: Formula) -> Operation:
    return apply("exp", formula)


def log(formula: Formula) -> Operation:
    return apply("log", formula)


def if_(test: Formula, then: Formula, otherwise: Formula) -> Operation:
    return apply("if", test, then, otherwise)


def put_in(formula: Formula, operands: Operands, result: Formula = a) -> Formula:
    """An entry's formula, for these operands."""
    return substituted(formula, {"x": operands[0], "y": operands[-1], "a": result})


def _by(*slopes: Formula) -> Callable[[Operands, Formula], list[Formula]]:
    return lambda operands, result: [put_in(slope, operands, result) for slope in slopes]


def _other_factors(factors: Operands, _: Formula) -> list[Formula]:
    return [apply("*", *factors[:i], *factors[i + 1 :]) for i in range(len(factors))]


def _partners(operands: Operands, _: Formula) -> list[Formula]:
    """The slope by a weight is its value, and that by a value is its weight."""
    middle = len(operands) // 2
    return [*operands[middle:], *operands[:middle]]


def _products(*operands: Formula) -> Formula:
    terms: list[Formula] = []
    for weight, value in halves(operands):
        if value == 1:
            terms += [weight] if weight != 0 else []
        else:
            terms.append(weighted(weight, value))
    return total(terms)


def _first_largest(*sums: Formula) -> Formula:
    """Its place, from 0."""
    largest, last = apply("max", *sums), len(sums) - 1
    return apply("min", *(if_(apply("==", z, largest), i, last) for i, z in enumerate(sums)))


def _extreme(compute: Callable[[Sequence[Real]], Real], beats: str, onnx: str) -> Primitive:
    def shares(operands: Operands, result: Formula) -> list[Formula]:
        """The operand that wins takes all of the slope, and equal winners share it."""
        if len(operands) == 2:
            pairs = operands, operands[::-1]
            return [apply(beats, *pair) + apply("==", *pair) / 2 for pair in pairs]
        wins = [apply("==", operand, result) for operand in operands]
        winners = apply("+", *wins)
        return [win / winners for win in wins]

    return Primitive(lambda *values: compute(values), shares, onnx=onnx)


def _curve(function: Callable[[float], float], slope: Formula, onnx: str) -> Primitive:
    return Primitive(lambda value: function(to_float(value)), _by(slope), onnx=onnx)


def _comparison(compare: Callable[[Real, Real], bool], onnx: str | None) -> Primitive:
    return Primitive(lambda left, right: int(compare(left, right)), onnx=onnx)


def _gate(rule: Callable[[Formula, int], Formula]) -> Primitive:
    """The rule is in how many operands are true, and how many there are."""

    def meaning(*operands: Formula) -> Formula:
        return rule(apply("+", *(apply(">", each, 0) for each in operands)), len(operands))

    def compute(*values: Real) -> Real:
        return _plainly(rule(sum(value > 0 for value in values), len(values)))

    return Primitive(compute, meaning=meaning)


def _plainly(formula: Formula) -> Real:
    if isinstance(formula, Operation):
        return PRIMITIVES[str(formula.operator)].compute(*map(_plainly, formula.operands))
    assert isinstance(formula, int)
    return formula


_SIGNUM = Function("signum", ("x",), if_(x > 0, 1, if_(x < 0, -1, 0)))
# As in PyTorch, 0ʸ is flat in y.
_LOG_OF_BASE = Function("log", ("x",), if_(apply("==", x, 0), 0, log(x)))


_BY_ZERO = (apply("==", y, 0),)

PRIMITIVES = {
    "+": Primitive(numbers.add, lambda terms, _: [1] * len(terms), onnx="Add"),
    "-": Primitive(operator.neg, _by(-1), onnx="Neg"),
    "*": Primitive(numbers.multiply, _other_factors, onnx="Mul"),
    "/": Primitive(
        numbers.divide,
        _by(1 / y, -(x / y**2)),
        gaps=(DomainGap(_BY_ZERO, "this divides by zero"),),
        onnx="Div",
    ),
    "^": Primitive(
        numbers.power,
        _by(y * x ** (y - 1), a * _LOG_OF_BASE(x)),
        gaps=(
            DomainGap((apply("==", x, 0), y < 0), "a negative power of 0 divides by zero"),
            DomainGap((x < 0, apply("mod", y, 1) > 0), "a number below 0 has whole powers only"),
        ),
        onnx="Pow",
    ),
    "mod": Primitive(
        numbers.modulo,
        _by(1, (a - x) / y),
        gaps=(DomainGap(_BY_ZERO, "this takes a remainder after dividing by zero"),),
    ),
    # A weighted sum. Its operands are the weights, and then the values that they weigh.
    "dot": Primitive(numbers.dot, _partners, meaning=_products),
    "abs": Primitive(abs, _by(_SIGNUM(x)), meaning=lambda z: if_(z < 0, -z, z), onnx="Abs"),
    "min": _extreme(min, "<", "Min"),
    "max": _extreme(max, ">", "Max"),
    # What a softmax takes off its sums. That changes no share, so no gradient need pass it.
    "peak": Primitive(lambda *sums: max(sums), meaning=lambda *sums: apply("max", *sums)),
    "winner": Primitive(lambda *sums: sums.index(max(sums)), meaning=_first_largest),
    "exact": Primitive(lambda value: value, meaning=lambda value: value),  # refuses a float
    "is rounded": Primitive(lambda value: int(isinstance(value, float))),
    "exp": Primitive(numbers.exp, _by(a), onnx="Exp"),
    "log": _curve(math.log, 1 / x, "Log")._replace(
        gaps=(DomainGap((apply("<=", x, 0),), "a logarithm needs a number above 0"),)
    ),
    "sqrt": Primitive(
        numbers.sqrt,
        _by(1 / (2 * a)),
        gaps=(DomainGap((x < 0,), "a square root needs a number of 0 or more"),),
        onnx="Sqrt",
    ),
    "sin": _curve(math.sin, apply("cos", x), "Sin"),
    "cos": _curve(math.cos, -apply("sin", x), "Cos"),
    "tanh": _curve(math.tanh, 1 - a**2, "Tanh"),
    "erf": _curve(math.erf, TWO_OVER_ROOT_PI * exp(-(x**2)), "Erf"),
    "<": _comparison(operator.lt, "Less"),
    "<=": _comparison(operator.le, "LessOrEqual"),
    "==": _comparison(operator.eq, "Equal"),
    "!=": _comparison(operator.ne, None),
    ">=": _comparison(operator.ge, "GreaterOrEqual"),
    ">": _comparison(operator.gt, "Greater"),
    "count": _gate(lambda true, _: true),
    "not": _gate(lambda true, _: apply("==", true, 0)),
    "and": _gate(lambda true, given: apply("==", true, given)),
    "nand": _gate(lambda true, given: apply("<", true, given)),
    "or": _gate(lambda true, _: apply(">", true, 0)),
    "nor": _gate(lambda true, _: apply("==", true, 0)),
    "xor": _gate(lambda true, _: apply("mod", true, 2)),
    "xnor": _gate(lambda true, _: apply("==", apply("mod", true, 2), 0)),
}
