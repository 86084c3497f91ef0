"""Millions of table rows as bytes."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from netlang.document.tree import Batch, CodedColumn, Inline, LongTable, Shape

# Millions of table rows as bytes: each distinct cell is spelt once, and NumPy lays them out.

Array = NDArray[Any]


class TablePrinter(Protocol):
    """What a printer lends, so that a long table comes out as a short one would."""

    is_padded: bool
    narrowest: int
    remark_heading: str
    row_end: str
    row_separator: str

    def inline(self, content: Inline) -> str: ...
    def number(self, value: Any) -> str: ...
    def width(self, cell: str) -> int: ...
    def head(self, shape: Shape, headings: Sequence[str]) -> str: ...
    def cell(self, shape: Shape, column: int, text: str) -> str: ...
    def before(self, shape: Shape, column: int) -> str: ...
    def with_remarks(self, shape: Shape, headings: list[str]) -> tuple[Shape, list[str]]: ...
    def foot(self, shape: Shape) -> str: ...


def stream(table: LongTable, printer: TablePrinter) -> Iterator[bytes]:
    """Laid out as `Printer.table` would, a batch at a time."""
    headings = [printer.inline(heading) for heading in table.headings]
    widths = [max(printer.narrowest, printer.width(heading)) for heading in headings]
    if printer.is_padded:
        for batch in table.batches("measuring"):
            for i, column in enumerate(batch.columns):
                widths[i] = max(widths[i], *map(printer.width, map(printer.number, column.cells)))
    shape = Shape(widths, table.length, table.rule)
    if table.has_remarks:
        shape, headings = printer.with_remarks(shape, headings)
    yield printer.head(shape, headings).encode()
    separator = printer.row_separator
    skipped = len(separator)  # none goes before the first row
    for batch in table.batches("tabulating"):
        columns = []
        for i, (values, codes) in enumerate(batch.columns):
            start = separator if i == 0 else ""
            cells = [start + printer.cell(shape, i, printer.number(value)) for value in values]
            columns.append(CodedColumn(cells, codes))
        if table.has_remarks:
            columns += _remarks(batch, printer, shape)
        yield lines(columns, printer.row_end, batch.shape)[skipped:]
        skipped = 0
    yield printer.foot(shape).encode()


def _remarks(batch: Batch, printer: TablePrinter, shape: Shape) -> Iterator[CodedColumn]:
    """They join up into one note, such as 'tie at h1, tie at y'."""
    earlier = np.zeros((1,) * len(batch.shape), bool)
    gap = "   "
    if printer.remark_heading:
        gap = ""
        yield CodedColumn([printer.before(shape, len(batch.columns))], earlier.view(np.int8))
    for remark, is_true in batch.remarks:
        text = printer.inline(remark)
        yield CodedColumn(
            ["", gap + text, f", {text}"], is_true.view(np.int8) + (is_true & earlier)
        )
        earlier = earlier | is_true


def distinct(values: Array) -> tuple[list[Any], Array]:
    """The different values, and for each entry the index of its own."""
    if values.dtype == np.int8:
        low, high = int(values.min()), int(values.max())
        if high - low <= 1:  # bits need no sorting
            return list(range(low, high + 1)), values - low
    found, codes = np.unique(values, return_inverse=True)
    return found.tolist(), codes.reshape(values.shape)


def lines(columns: Sequence[CodedColumn], end: str, shape: tuple[int, ...]) -> bytes:
    """The codes broadcast to `shape`."""
    return packed([field(*column) for column in columns], end, shape)


def field(cells: Sequence[str], codes: Array) -> Array:
    """Each row's cell as bytes, filled up with zeros to one width."""
    return np.array([cell.encode() for cell in cells]).take(codes)


def packed(fields: Sequence[Array], end: str, shape: tuple[int, ...]) -> bytes:
    """The fields side by side, without their filling."""
    fields = [*fields, field([end], np.zeros((1,) * len(shape), int))]
    # Neighbours of one shape are joined while they are still small.
    joined = [_joined(list(run), size) for size, run in groupby(fields, np.shape)]
    text = _joined(joined, shape).tobytes()
    return text.translate(None, b"\0") if b"\0" in text else text


def _joined(fields: list[Array], shape: tuple[int, ...]) -> Array:
    record = np.empty(shape, [(f"f{i}", each.dtype) for i, each in enumerate(fields)])
    for i, each in enumerate(fields):
        record[f"f{i}"] = each
    return record.view(f"V{record.itemsize}")


# Millions of floats as `repr` spells them, less any ".0". Tuned: few of them need `repr`.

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
