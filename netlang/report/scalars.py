"""A line of working: symbols, then numbers put in, then the result. It adds up as it is shown."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from math import inf

from netlang.document.notation import DOTS
from netlang.document.numbers import as_number, in_full, significant
from netlang.document.tree import Equation
from netlang.errors import NetlangError
from netlang.maths.arithmetic import is_finite
from netlang.maths.evaluation import evaluate
from netlang.maths.formula import Expression, Formula, apply, is_truth, parts, replaced
from netlang.maths.numbers import Number, exact

MOST_GUARD_DIGITS = 16  # a float has no more


@dataclass(frozen=True)
class Quantity(Expression):
    """A leaf that is written first as its symbol and then as its value, if it has one."""

    symbol: Formula
    value: Number | float | None = None


def in_symbols(formula: Formula) -> Formula:
    return replaced(formula, Quantity, lambda quantity: quantity.symbol)


def rounded(value: Number | float | None, digits: int) -> Number:
    return as_number(significant(value or 0, digits))


def relation(value: Number | float, digits: int) -> str:
    return "=" if value == 0 or in_full(value, digits) else "≈"


def put_in(formula: Formula, digits: int) -> Formula:
    return replaced(formula, Quantity, lambda quantity: rounded(quantity.value, digits))


def in_numbers(formula: Formula, result: Number, digits: int) -> Formula | None:
    enough = enough_digits(formula, result, digits)
    return None if enough is None else put_in(formula, enough)


def enough_digits(formula: Formula, result: Number, least: int) -> int | None:
    """The fewest from which a reader gets `result`, if any are enough."""
    leaves = list(parts(formula))
    if any(isinstance(leaf, Quantity) and leaf.value in (inf, -inf) for leaf in leaves):
        return None
    if DOTS in leaves:
        return least
    attempts = range(least, least + MOST_GUARD_DIGITS + 1)
    return next((digits for digits in attempts if _comes_to(put_in(formula, digits), result)), None)


def _comes_to(numbers: Formula, result: Number) -> bool:
    try:
        value = evaluate(numbers, {})
    except NetlangError:  # such as the logarithm of what has rounded to 0
        return False
    if not is_finite(value):
        return False
    last_place = int(result.as_tuple().exponent) if isinstance(result, Decimal) else -12
    return 2 * abs(Fraction(exact(value)) - Fraction(result)) <= Fraction(10) ** last_place


def worked(left: Quantity, *forms: Formula, digits: int) -> Equation:
    """Each form in symbols, and then the last with its numbers. No step repeats the one before."""
    steps = [("=", in_symbols(form)) for form in forms]
    if left.value is not None:
        result = rounded(left.value, digits)
        numbers = in_numbers(forms[-1], result, digits) if forms else None
        if isinstance(numbers, Expression):
            steps.append(("=", numbers))
        steps.append((relation(left.value, digits), result))
    sides = [left.symbol, *(side for _, side in steps)]
    pairs = zip(sides, steps, strict=False)
    kept = [(sign, _apart(side)) for before, (sign, side) in pairs if side != before]
    return Equation(left.symbol, kept)


def _apart(side: Formula) -> Formula:
    """In brackets, if it would run into the signs around it, as y = x > 2 = 0 does."""
    return apply(",", side) if is_truth(side) else side
