"""The one rule for rounding: what is within its rounding error of 0 is 0.

Two values are compared by their difference. So a comparison that rounding could decide is a tie,
and it is called a near tie. The formulas here serve for single numbers and for NumPy's arrays.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

STEP = 2.0**-51  # the share of its result by which one operation in floats may be off
# A bound on an error can grow far faster than the error itself, so none is believed beyond this
# share. It also serves where no bound is kept: there, nine digits are taken to be right.
MOST = 1e-9
ONE_PASS = 1e-12  # the same for a single forward pass, in which errors have no time to gather
ONE_PASS_IN_SINGLE = 1e-6  # and for one in single precision, which has seven digits
ONE_SUM = 1e-13  # and for one long sum, such as those of a least-squares fit


class Rounded(float):
    """A float that knows how far it may be from the true value. Any other was rounded once."""

    __slots__ = ("error",)
    error: float


def settled(value: float, error: float, size: float) -> Rounded:
    """`size` is that of the numbers which the value was worked out from."""
    if not error <= MOST * size:
        error = MOST * size
    is_noise = abs(value) <= error < float("inf")
    found = Rounded(0.0 if is_noise else value)
    found.error = error
    return found


def error_of_sum(size: Any, errors: Sequence[Any]) -> Any:
    """`size` is the sum of the terms' sizes. Their own errors seldom all go the same way."""
    return STEP * size + sum(error * error for error in errors) ** 0.5


def error_in_any_order(size: Any, terms: int, step: float) -> Any:
    """Of a sum that another program adds up as it likes, in floats that may be off by `step`."""
    return size * terms * step


def error_of_result(
    compute: Callable[..., Any], result: Any, operands: Sequence[Any], errors: Sequence[Any]
) -> Any:
    """Its own rounding, and how far it moves when each operand is nudged by its error."""
    total = STEP * abs(result)
    for i, error in enumerate(errors):
        if error is not None:
            with suppress(ArithmeticError, ValueError):  # a number below 0 has no nudged power
                nudged = compute(*operands[:i], operands[i] + error, *operands[i + 1 :])
                total = total + abs(nudged - result)
    return total


def without_noise(values: Any) -> Any:
    """An array after many steps, cut to the digits that are right in its largest entry."""
    largest = float(abs(values).max())
    return values.round(-math.floor(math.log10(MOST * largest))) if 0 < largest < 1e15 else values
