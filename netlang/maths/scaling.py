"""Exact numbers as whole ones over a known denominator, which machines can work with.

0.1x + 0.2y − 0.3 is (x + 2y − 3)/10. Tables keep the whole numbers in NumPy's integers, and
exported code keeps them in floats, so that it meets each tie.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from netlang.maths.equations import Equation
from netlang.maths.evaluation import EXACT, Kind, evaluate
from netlang.maths.formula import COMPARISONS, Formula, Function, Variable, apply
from netlang.maths.numbers import Number, halves, simplest
from netlang.maths.primitives import PRIMITIVES

MOST_POWER = 64  # a higher one is short only for 0, 1 and −1
_ALIKE = ("+", "-", "abs", "min", "max", "peak", "mod", "exact")  # which keep a shared denominator


class Scaled(NamedTuple):
    """The number `top / bottom`. The top of a constant is an int."""

    top: Any
    bottom: int = 1
    is_rounded: bool = False  # it was cut from a float


def constant(number: Number) -> Scaled:
    return Scaled(*number.as_integer_ratio())


def over(value: Scaled, bottom: int, tops: Kind[Any]) -> Any:
    """Its top over a multiple of its bottom. `tops` is the kind of number that the tops are."""
    factor = bottom // value.bottom
    if factor == 1 or isinstance(value.top, int):
        return value.top if factor == 1 else value.top * factor
    return tops.apply("*", [factor, value.top])


def aligned(values: Sequence[Scaled], tops: Kind[Any]) -> tuple[list[Any], int]:
    bottom = math.lcm(*(value.bottom for value in values))
    return [over(value, bottom, tops) for value in values], bottom


def scaled_result(operator: str, operands: Sequence[Scaled], tops: Kind[Any]) -> Scaled | None:
    """None if the operation leaves the whole numbers, as exp and division by a variable do."""
    first, last = operands[0], operands[-1]
    if operator in (*_ALIKE, *COMPARISONS, "winner"):
        alike, bottom = aligned(operands, tops)
        return Scaled(tops.apply(operator, alike), bottom if operator in _ALIKE else 1)
    if operator == "if":
        branches, bottom = aligned(operands[1:], tops)
        return Scaled(tops.apply("if", [first.top, *branches]), bottom)
    if operator == "*":
        bottom = math.prod(operand.bottom for operand in operands)
        return Scaled(tops.apply("*", [operand.top for operand in operands]), bottom)
    if operator == "dot":
        bottom = math.lcm(*(weight.bottom * value.bottom for weight, value in halves(operands)))
        weights = [over(weight, bottom // value.bottom, tops) for weight, value in halves(operands)]
        values = [value.top for _, value in halves(operands)]
        return Scaled(tops.apply("dot", [*weights, *values]), bottom)
    if operator == "/" and isinstance(last.top, int) and last.top != 0:
        inverse = Scaled(last.bottom if last.top > 0 else -last.bottom, abs(last.top))
        return scaled_result("*", [inverse, first], tops)
    if operator == "^" and isinstance(last.top, int) and last.top % last.bottom == 0:
        power = last.top // last.bottom
        if 0 <= power <= MOST_POWER:
            return Scaled(tops.apply("^", [first.top, power]), first.bottom**power)
    return None


Term = Scaled | Formula  # a bare formula is of a value that need not be whole


class Formulas(Kind[Formula]):
    """Working a formula out in this kind writes it down again."""

    def number(self, number: Number) -> Formula:
        return number

    def apply(self, operator: str, operands: Sequence[Formula]) -> Formula:
        wholes = [operand for operand in operands if isinstance(operand, int)]
        if operator in ("+", "-", "*") and len(wholes) == len(operands):
            return int(EXACT.apply(operator, wholes))
        if operator == "*":
            operands = [factor for factor in operands if factor != 1]
            if len(operands) == 1:
                return operands[0]
        return apply(operator, *operands)


FORMULAS = Formulas()


def true_value(term: Term) -> Formula:
    if not isinstance(term, Scaled):
        return term
    if isinstance(term.top, int):
        return simplest(Fraction(term.top, term.bottom))
    top: Formula = term.top
    return top if term.bottom == 1 else apply("/", top, term.bottom)


class WholeFormulas(Kind[Term]):
    """No denominator passes `most`."""

    def __init__(self, most: float = math.inf) -> None:
        self.most = most
        self.bottoms = {1}  # all that have been used

    def number(self, number: Number) -> Term:
        return self._kept(constant(number)) or number

    def apply(self, operator: str, operands: Sequence[Term]) -> Term:
        if operator not in ("if", "dot", "abs") and PRIMITIVES[operator].meaning:
            return self.by_meaning(operator, operands)
        if operator == "if" and not isinstance(operands[0], Scaled):
            operands = [Scaled(operands[0]), *operands[1:]]
        wholes = [operand for operand in operands if isinstance(operand, Scaled)]
        if len(wholes) == len(operands):
            if found := self._kept(scaled_result(operator, wholes, FORMULAS)):
                return found
            if operator == "/":  # one division rounds as the number that it is compared with does
                bottom = math.lcm(*(whole.bottom for whole in wholes))
                return apply("/", *(over(whole, bottom, FORMULAS) for whole in wholes))
        plain = apply(operator, *map(true_value, operands))
        return Scaled(plain) if operator in COMPARISONS else plain

    def call(self, function: Function, operands: Sequence[Term]) -> Term:
        """The function is written anew for its scaled arguments, if they make a difference."""
        inner = [
            Scaled(Variable(name), x.bottom) if isinstance(x, Scaled) else Variable(name)
            for name, x in zip(function.parameters, operands, strict=True)
        ]
        found = super().call(function, inner)
        if not isinstance(found, Scaled):
            return function(*map(true_value, operands))
        if found.top != function.body:
            function = Function(f"whole_{function.name}", function.parameters, found.top)
        return Scaled(
            function(*(x.top if isinstance(x, Scaled) else x for x in operands)), found.bottom
        )

    def _kept(self, found: Scaled | None) -> Scaled | None:
        if found is None or found.bottom > self.most:
            return None
        self.bottoms.add(found.bottom)
        return found


def in_whole_numbers(
    equations: Iterable[Equation], given: Mapping[str, int]
) -> tuple[list[Equation], dict[str, int]]:
    """Of straight pieces alone. Each name comes times a factor, and `given` has the first ones."""
    factors, found, kind = dict(given), [], WholeFormulas()
    values: dict[str, Term] = {name: Scaled(Variable(name), x) for name, x in given.items()}
    for equation in equations:
        whole = evaluate(equation.formula, values, kind)
        assert isinstance(whole, Scaled)
        found.append(equation._replace(formula=whole.top))
        factors[equation.name] = whole.bottom
        values[equation.name] = Scaled(Variable(equation.name), whole.bottom)
    return found, factors
