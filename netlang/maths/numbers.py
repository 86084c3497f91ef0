"""Numbers as people write them: exact, and with their digits kept."""

import math
import numbers
from decimal import Decimal
from fractions import Fraction

from netlang import limits
from netlang.errors import Span, error

# Decimal remembers that 0.10 has two places. No sum is worked out in it, since it would round.
Number = int | Decimal | Fraction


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


def divide(top: int, bottom: int) -> float:
    """The nearest float, or infinity where there is none."""
    try:
        return top / bottom
    except OverflowError:
        return math.inf if top > 0 else -math.inf


def to_float(number: Number | float) -> float:
    if isinstance(number, Decimal | float):
        return float(number)
    return divide(*number.as_integer_ratio())


def spell(number: Number) -> str:
    """The number in ASCII, as the readers take it back."""
    if isinstance(number, Fraction) and number.denominator != 1:
        return f"{Decimal(number.numerator)}/{Decimal(number.denominator)}"
    # By way of Decimal, because str() refuses an int of thousands of digits.
    decimal = number if isinstance(number, Decimal) else Decimal(int(number))
    return str(decimal if decimal else decimal.copy_abs()).replace("E+", "e").replace("E", "e")
