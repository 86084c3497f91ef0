"""Numbers for a reader: exact where that is short, rounded where it is not.

A value of the net is `fixed` wherever it stands alone, in a result, a table or a figure. Working
needs `significant` digits to add up, and a weight in a figure or a sentence is `brief`.
"""

import math
import re
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

from netlang.maths.numbers import Number, length, simplest, spell, to_float

LONGEST_EXACT = 20  # digits; a trained net's exact outputs run to hundreds


def in_full(value: Number | float, most: int = LONGEST_EXACT) -> str | None:
    """An exact value with all its digits, unless it has more than `most`."""
    if isinstance(value, float):
        return None
    if (
        isinstance(value, Fraction)
        and value.denominator % 10
        and length(value) > 8 * max(most, LONGEST_EXACT) + 8
    ):  # which is slow to spell out
        return None
    number = simplest(value) if isinstance(value, Fraction) else value
    text = spell(number)
    if len(text) > LONGEST_EXACT and not isinstance(number, Fraction):
        text = min(text, spell(Decimal(number).normalize(Context(prec=len(text)))), key=len)
    digits = re.sub(r"e.*|\D", "", text).lstrip("0")
    return text if len(digits) <= max(most, LONGEST_EXACT) else None


def _decimal(value: Number | float, digits: int) -> Decimal:
    """Near enough to round from, even where no float is."""
    top, bottom = value.as_integer_ratio()
    return Context(prec=digits + 40).divide(Decimal(top), Decimal(bottom))


def _to_places(number: Decimal | float, places: int) -> str:
    """Never -0.00. A Decimal's own format for that, `z`, fails on Pyodide."""
    text = f"{number:.{places}f}"
    return text.removeprefix("-") if Decimal(text).is_zero() else text


def fixed(value: Number | float, digits: int, is_crowded: bool = False) -> str:
    """Exact values exactly, others to `digits` decimal places. A figure `is_crowded`."""
    text = _if_short(value, digits) if is_crowded else in_full(value, digits)
    if text:
        return text
    number = value if isinstance(value, float) else _decimal(value, digits)
    if abs(float(number)) < (1e6 if is_crowded else 1e15):
        return _to_places(number, digits)
    return brief(value, digits) if is_crowded else _short(f"{number:.{digits}e}")


def bracketed(value: Any, digits: int) -> str:
    """A number, or an array in one line: `[[1, 2], [3, 4]]`."""
    if isinstance(value, list):
        return f"[{', '.join(bracketed(entry, digits) for entry in value)}]"
    return fixed(value, digits)


def _if_short(value: Number | float, digits: int) -> str | None:
    text = in_full(value)
    return text if text and len(text.lstrip("-")) <= digits + 3 else None


def significant(value: Number | float, digits: int, places: int = 0) -> str:
    """As `fixed`, but with at least `places` places and `digits` significant digits."""
    text = in_full(value, digits)
    if text:
        return text
    size = _decimal(value, digits).adjusted() if value else 0
    if size < -7:
        return _short(f"{_decimal(value, digits):.{max(digits - 1, 0)}e}")
    text = fixed(value, max(digits, places, digits - 1 - size))
    return re.sub(rf"(\.[0-9]{{{max(digits, 1)}}}[0-9]*?)0+$", r"\1", text)


def rounded(value: Number | float | None, digits: int, is_crowded: bool = False) -> Number:
    """For a line of working. A row of a matrix `is_crowded`, so it has no long exact value."""
    value = value or 0
    is_long = (
        is_crowded and sum(map(str.isdigit, (in_full(value) or "").lstrip("-0."))) > digits + 4
    )
    if is_long and 1e-300 < abs(to_float(value)) < 1e15:
        value = to_float(value)
    return as_number(significant(value, digits))


def brief(value: Number | float, digits: int = 4) -> str:
    """As written if that is short, else to `digits` significant digits."""
    if isinstance(value, float) and not math.isfinite(value):
        return str(value).replace("inf", "∞")
    if text := _if_short(value, digits):
        return text
    number = _decimal(value, digits)
    if 10**digits <= abs(number) < 10**6:  # 1234 is never 1230
        return _to_places(number, 0)
    number = Context(prec=digits).plus(number)
    return f"{number:f}" if -4 <= number.adjusted() < digits else _short(f"{number.normalize():e}")


def as_number(text: str) -> Number:
    """What `significant` or `brief` gave, as a formula's leaf that shows the same digits."""
    return Fraction(text) if "/" in text else Decimal(text)


def _short(scientific: str) -> str:
    return scientific.replace("e+", "e")


def precise(value: Number | float) -> str:
    """For JSON and CSV, which have no fractions: all of a decimal, else the nearest float."""
    number = simplest(value) if isinstance(value, Fraction) else value
    if isinstance(number, int | Decimal):
        return in_full(number, 10**6) or ""
    nearest = to_float(number)
    return repr(nearest + 0.0) if abs(nearest) < 1e308 else f"{_decimal(number, 0):.17e}"


def tick(value: float) -> str:
    """A mark on an axis or a scale, without the last digits, in which a float is not round."""
    return typeset(f"{value:z.10g}")


def typeset(text: str) -> str:
    """With a true minus sign."""
    return text.replace("-", "−")


def tex_number(text: str) -> str:
    """For TeX's maths mode."""
    text = text.replace("−", "-")
    return re.sub(r"e(-?[0-9]+)", r"\\times 10^{\1}", text)
