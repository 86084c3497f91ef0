"""Millions of floats as `repr` spells them, less any ".0". Tuned: few of them need `repr`."""

from collections.abc import Callable
from functools import cache

import numpy as np

from netlang.document.lines import Array, field

Strip = Callable[[str, str], str]
GROUP = 10_000  # digits are looked up four at a time
SMALLEST, LARGEST = 1e-4, 1e15  # `repr` writes no exponent between these
TENS = np.array([float(10**power) for power in range(22)])  # each is exact
WHOLE_TENS = 10 ** np.arange(19, dtype=np.int64)
CLOSE = 1e-6  # of a last digit: a choice as close as this is left to `repr`


def float_fields(values: Array) -> list[Array]:
    """Fields for `packed`, which side by side spell the values."""
    sizes = abs(values)
    is_odd = ~(sizes < LARGEST) | ((sizes < SMALLEST) & (sizes > 0))
    sizes[is_odd] = 0
    whole = sizes.astype(np.int64)
    groups = _short_decimals(sizes, whole)
    if groups is None:
        groups, is_close = _long_decimals(sizes)
        is_odd |= is_close
    fields = [_mark(values < 0, "-"), *_whole(whole), *_fraction(groups)]
    if not is_odd.any():
        return fields
    found, codes = np.unique(values[is_odd], return_inverse=True)
    texts = np.zeros(len(values), "S24")
    texts[is_odd] = field([repr(value).removesuffix(".0") for value in found.tolist()], codes)
    return [*(np.where(is_odd, b"", each) for each in fields), texts]


def _short_decimals(sizes: Array, whole: Array) -> list[Array] | None:
    """The groups after the point, if all have 15 digits at most. No two such share a float."""
    for count in range(3):
        unit = GROUP**count
        scaled = np.rint(sizes * unit)
        if (scaled / unit == sizes).all() and scaled.max() < 1e15:
            return _groups(scaled.astype(np.int64) - whole * unit, count)
    return None


def _long_decimals(sizes: Array) -> tuple[list[Array], Array]:
    """The groups after the point, and the rows on which they may be wrong.

    Of the nearest decimals with 15, 16 and 17 digits, the first that reads back is the shortest.
    """
    sizes = np.where(sizes > 0, sizes, 1)  # which has the same decimals as 0
    places = 16 - np.floor(np.log10(sizes)).astype(int)
    high, low = _exact_product(sizes, TENS[places])
    is_close = (high <= 1e16) & (sizes != 1) | (high >= 1e17)  # the logarithm may have rounded
    hundreds = high.astype(np.int64) // 100 * 100
    rest = (high.astype(np.int64) - hundreds) + low
    reach, ending = np.spacing(sizes) / 2 * TENS[places], rest
    for step in (1, 10, 100):
        nearest = np.rint(rest / step) * step
        miss = abs(rest - nearest)
        is_close |= (abs(miss - reach) < CLOSE) | (miss < reach) & (miss > step / 2 - CLOSE)
        ending = np.where(miss < reach, nearest, ending)
    digits = hundreds + ending.astype(np.int64)
    decimals = digits - sizes.astype(np.int64) * WHOLE_TENS[np.minimum(places, 18)]
    # Twenty places are too many for 64 bits, so they go as eight and twelve.
    first, last = np.divmod(decimals, WHOLE_TENS[np.maximum(places - 8, 0)])
    first *= WHOLE_TENS[np.maximum(8 - places, 0)]
    last *= WHOLE_TENS[np.clip(20 - places, 0, 18)]
    return [*_groups(first, 2), *_groups(last, 3)], is_close


def _exact_product(x: Array, y: Array) -> tuple[Array, Array]:
    """Dekker's: the rounded product, and what the rounding lost."""
    (x_high, x_low), (y_high, y_low), product = _halves(x), _halves(y), x * y
    return product, x_high * y_high - product + x_high * y_low + x_low * y_high + x_low * y_low


def _halves(x: Array) -> tuple[Array, Array]:
    spread = x * (2**27 + 1)
    high = spread - (spread - x)
    return high, x - high


def _groups(numbers: Array, count: int) -> list[Array]:
    """The last `count` groups of digits, the highest first."""
    groups: list[Array] = []
    for _ in range(count):
        higher = numbers // GROUP
        groups.insert(0, numbers - higher * GROUP)
        numbers = higher
    return groups


def _mark(rows: Array, mark: str) -> Array:
    return field(["", mark], rows.view(np.int8))


def _whole(numbers: Array) -> list[Array]:
    groups = _groups(numbers, (len(str(numbers.max())) + 3) // 4)
    fields = _without_outer_zeros(groups, str.lstrip)
    fields[-1][numbers == 0] = b"0"
    return fields


def _fraction(groups: list[Array]) -> list[Array]:
    if not groups:
        return []
    fields = _without_outer_zeros(groups[::-1], str.rstrip)[::-1]
    return [_mark(sum(groups[1:], groups[0]) > 0, "."), *fields]


def _without_outer_zeros(groups: list[Array], strip: Strip) -> list[Array]:
    """The groups come from the outside in."""
    fields, is_inner = [], np.zeros(len(groups[0]), bool)
    for group in groups:
        fields.append(_spellings(strip).take(np.where(is_inner, group + GROUP, group)))
        is_inner |= group > 0
    return fields


@cache
def _spellings(strip: Strip) -> Array:
    """Every group without its outer zeros, and then every group in full."""
    texts = [f"{group:04}" for group in range(GROUP)]
    return np.array([strip(text, "0") for text in texts] + texts, "S4")
