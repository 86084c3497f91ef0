"""From the digits that the grammar has matched to exact numbers."""

import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

from netlang import limits
from netlang.errors import Span, error
from netlang.maths.numbers import Number

_EXPONENT = re.compile(r"[eE][-+]?0*+([0-9]{3,9})")


def numbers(text: str, span: Span | None) -> Sequence[Number]:
    """The numbers of a text such as `1, -0.5, 2e-3`."""
    text = text.replace("−", "-")
    cells = text.split(",")
    limits.DIGITS.check(max(map(len, map(str.strip, cells))) - len("-."), span)
    if "e" in text or "E" in text:
        limits.EXPONENT.check(max(map(int, _EXPONENT.findall(text)), default=0), span)
    elif "." not in text:
        return list(map(int, map(str.strip, cells)))
    return list(map(Decimal, cells))


def quotient(top: Number, bottom: Number, span: Span | None) -> Fraction:
    if not bottom:
        raise error("this divides by zero", span, "the bottom of a fraction cannot be 0")
    return Fraction(top) / Fraction(bottom)
