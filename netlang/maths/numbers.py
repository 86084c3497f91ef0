"""Numbers as on paper: exact where they can be, and with the digits that were written."""

import math
import numbers
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import TypeVar

from netlang import limits
from netlang.errors import Span, error

# Numbers as people write them: exact, and with their digits kept.

# Decimal remembers that 0.10 has two places. No sum is worked out in it, since it would round.
Number = int | Decimal | Fraction
SURE_DIGITS = 15  # that a float is sure to keep
SHORT_DENOMINATOR = 10_000  # the largest that is looked for behind a float


def negative(number: Number) -> Number:
    if isinstance(number, Decimal):
        return number.copy_negate() if number else number
    return -number


def places(number: Number) -> int:
    """How many decimal places were written."""
    return max(0, -int(number.as_tuple().exponent)) if isinstance(number, Decimal) else 0


def exact(thing: object, span: Span | None = None) -> Number:
    """A number from Python. A float means its shortest decimal spelling, so 0.1 is a tenth."""
    if type(thing) is float and math.isfinite(thing):
        return Decimal(repr(thing))
    if isinstance(thing, Fraction):
        return thing
    if isinstance(thing, float | Decimal):
        return _decimal(thing, span)
    if isinstance(thing, numbers.Integral) or type(thing).__name__ == "bool":  # NumPy's bool too
        return int(thing)  # type: ignore[call-overload, no-any-return]
    if isinstance(thing, numbers.Real):
        return _decimal(thing, span)
    raise error(f"{thing!r} is not a number", span)


def _decimal(thing: object, span: Span | None) -> Decimal:
    number = Decimal(str(thing))
    if not number.is_finite():
        raise error(f"{thing} is not a number that a net can use", span)
    if not isinstance(thing, float):
        limits.EXPONENT.check(abs(number.adjusted()) - len(number.as_tuple().digits) + 1, span)
    return number


def simplest(fraction: Fraction) -> Number:
    """The way one would write a result: 2, else 0.25, else 1/3."""
    top, bottom = fraction.as_integer_ratio()
    if bottom == 1:
        return top
    twos = (bottom & -bottom).bit_length() - 1
    fives = round(math.log(bottom >> twos, 5))
    if 5**fives << twos != bottom:
        return fraction
    shift = max(twos, fives)
    sign, digits, _ = Decimal(top * 10**shift // bottom).as_tuple()
    return Decimal((sign, digits, -shift))


def behind(value: float) -> Fraction:
    """The short decimal or fraction that a float stands for: 1/3 is not quite a third in one."""
    if float(f"{value:.{SURE_DIGITS}g}") != value:
        short = Fraction(value).limit_denominator(SHORT_DENOMINATOR)
        if float(short) == value:
            return short
    return Fraction(exact(value))


def nearest_quotient(top: int, bottom: int) -> float:
    """The nearest float, or infinity where there is none."""
    try:
        return top / bottom
    except OverflowError:
        return math.inf if top > 0 else -math.inf


def to_float(number: Number | float) -> float:
    if isinstance(number, Decimal | float):
        return float(number)
    return nearest_quotient(*number.as_integer_ratio())


def spell(number: Number) -> str:
    """The number in ASCII, as the readers take it back."""
    if isinstance(number, Fraction) and number.denominator != 1:
        return f"{Decimal(number.numerator)}/{Decimal(number.denominator)}"
    # By way of Decimal, because str() refuses an int of thousands of digits.
    decimal = number if isinstance(number, Decimal) else Decimal(int(number))
    return str(decimal if decimal else decimal.copy_abs()).replace("E+", "e").replace("E", "e")


# Arithmetic as on paper: exact numbers give an exact result, and a float gives a float.

Real = int | Fraction | float
Item = TypeVar("Item")

LONGEST = math.ceil(limits.DIGITS.most * math.log2(10))  # bits of an exact number
ROOM = 5  # a result on its way, such as a product, may be this many times as long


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


def any_rounded(values: Iterable[Real]) -> bool:
    return any(isinstance(value, float) for value in values)


def alike(values: tuple[Real, ...]) -> tuple[Real, ...]:
    """All as floats if one is. Python would do the same, but fails on a number past 1e308."""
    return tuple(map(to_float, values)) if any_rounded(values) else values


def add(*terms: Real) -> Real:
    return real(sum(alike(terms)))


def multiply(*factors: Real) -> Real:
    if sum(map(length, factors)) > ROOM * LONGEST:
        return math.prod(map(to_float, factors))
    return real(math.prod(alike(factors)))


def divide(top: Real, bottom: Real) -> Real:
    if isinstance(bottom, float):
        return to_float(top) / bottom
    return multiply(top, 1 / Fraction(bottom))


def modulo(value: Real, modulus: Real) -> Real:
    value, modulus = alike((value, modulus))
    return real(value % modulus)


def power(base: Real, exponent: Real) -> Real:
    if isinstance(exponent, int) and not isinstance(base, float):
        is_short = base in (-1, 0, 1) or length(base) * abs(exponent) <= ROOM * LONGEST
        if is_short:
            return real(Fraction(base) ** exponent)
    return math.pow(to_float(base), to_float(exponent))


def exp(value: Real) -> float:
    try:
        return math.exp(to_float(value))
    except OverflowError:
        return math.inf  # no fault yet: 1/(1 + ∞) is rightly 0


def sqrt(value: Real) -> float:
    if value < 0:  # though its float may be −0.0
        raise ValueError
    return math.sqrt(to_float(value))


def halves(operands: Sequence[Item]) -> Iterator[tuple[Item, Item]]:
    """The pairs of a weighted sum, whose operands are its weights and then its values."""
    middle = len(operands) // 2
    return zip(operands[:middle], operands[middle:], strict=True)


def dot(*operands: Real) -> Real:
    """Σ weight·value. Terms over one denominator are added first, which spares most fractions."""
    tops: defaultdict[int, int] = defaultdict(int)
    rounded = []
    for weight, value in halves(operands):
        if not (isinstance(weight, float) or isinstance(value, float)):
            tops[weight.denominator * value.denominator] += weight.numerator * value.numerator
        elif weight != 0:
            rounded.append(to_float(weight) * to_float(value))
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


def over_one_denominator(numbers: Sequence[Number]) -> tuple[list[int], int]:
    """Whole numbers, and the least denominator that they share."""
    ratios = [number.as_integer_ratio() for number in numbers]
    common = common_denominator({bottom for _, bottom in ratios})
    return [top * (common // bottom) for top, bottom in ratios], common
