"""Arithmetic as on paper: exact numbers give an exact result, and a float gives a float."""

import math
from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction

from netlang import limits
from netlang.maths.numbers import Number, to_float

Real = int | Fraction | float

LONGEST = math.ceil(limits.DIGITS.most * math.log2(10))  # bits of an exact number
ROOM = 5  # a result on its way, such as a product, may be this many times as long


class Undefined(ArithmeticError):
    """A calculation with no answer. Whoever catches it knows its place."""


def real(number: Number | float) -> Real:
    """Ready to calculate with: 2.0 as written becomes 2, and 0.1 becomes one tenth."""
    if isinstance(number, int | float):
        return number
    top, bottom = number.as_integer_ratio()
    return top if bottom == 1 else Fraction(top, bottom)


def length(value: Real) -> int:
    """How many bits an exact value takes to write down."""
    if isinstance(value, float):
        return 0
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def is_finite(value: Real) -> bool:
    return not isinstance(value, float) or math.isfinite(value)


def alike(values: tuple[Real, ...]) -> tuple[Real, ...]:
    """All as floats if one is. Python would do the same, but fails on a number past 1e308."""
    if float in map(type, values):
        return tuple(map(to_float, values))
    return values


def add(*terms: Real) -> Real:
    return real(sum(alike(terms)))


def multiply(*factors: Real) -> Real:
    if sum(map(length, factors)) > ROOM * LONGEST:
        return math.prod(map(to_float, factors))
    return real(math.prod(alike(factors)))


def divide(top: Real, bottom: Real) -> Real:
    if bottom == 0:
        raise Undefined("this divides by zero")
    if isinstance(bottom, float):
        return to_float(top) / bottom
    return multiply(top, 1 / Fraction(bottom))


def modulo(value: Real, modulus: Real) -> Real:
    if modulus == 0:
        raise Undefined("this takes a remainder after dividing by zero")
    value, modulus = alike((value, modulus))
    return real(value % modulus)


def power(base: Real, exponent: Real) -> Real:
    if base == 0 and exponent < 0:
        raise Undefined("a negative power of 0 divides by zero")
    if isinstance(exponent, int) and not isinstance(base, float):
        is_short = base in (-1, 0, 1) or length(base) * abs(exponent) <= ROOM * LONGEST
        if is_short:
            return real(Fraction(base) ** exponent)
    try:
        return math.pow(to_float(base), to_float(exponent))
    except ValueError:
        raise Undefined("a number below 0 has whole powers only") from None
    except OverflowError:
        raise Undefined("this power is too large to work out") from None


def exp(value: Real) -> float:
    try:
        return math.exp(to_float(value))
    except OverflowError:
        return math.inf  # no fault yet: 1/(1 + ∞) is rightly 0


def log(value: Real) -> float:
    if value <= 0:
        raise Undefined("a logarithm needs a number above 0")
    return math.log(to_float(value))


def sqrt(value: Real) -> float:
    if value < 0:
        raise Undefined("a square root needs a number of 0 or more")
    return math.sqrt(to_float(value))


def dot(weights: Iterable[Number], values: Iterable[Real]) -> Real:
    """Σ weight·value. Terms over one denominator are added first, which spares most fractions."""
    tops: defaultdict[int, int] = defaultdict(int)
    rounded = []
    for weight, value in zip(weights, values, strict=True):
        if not isinstance(value, float):
            top, bottom = weight.as_integer_ratio()
            tops[bottom * value.denominator] += top * value.numerator
        elif weight != 0:
            rounded.append(to_float(weight) * value)
    common = common_denominator(tops)
    exact = Fraction(sum(top * (common // bottom) for bottom, top in tops.items()), common)
    if rounded:
        return to_float(exact) + sum(rounded)
    return real(exact)


def common_denominator(denominators: Iterable[int]) -> int:
    common = 1
    for denominator in denominators:
        common = math.lcm(common, denominator)
        if common.bit_length() > ROOM * LONGEST:
            raise limits.DIGITS.error()
    return common
