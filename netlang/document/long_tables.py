"""Millions of table rows as bytes: each distinct cell is spelt once, and NumPy lays them out."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from netlang.document.tree import CodedColumn, Inline, LongRows, LongTable, TableLayout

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
    def head(self, shape: TableLayout, headings: Sequence[str]) -> str: ...
    def cell(self, shape: TableLayout, column: int, text: str) -> str: ...
    def before(self, shape: TableLayout, column: int) -> str: ...
    def with_remarks(
        self, shape: TableLayout, headings: list[str]
    ) -> tuple[TableLayout, list[str]]: ...
    def foot(self, shape: TableLayout) -> str: ...


def stream(table: LongTable, printer: TablePrinter) -> Iterator[bytes]:
    """Laid out as `Printer.table` would, a batch at a time."""
    headings = [printer.inline(heading) for heading in table.headings]
    widths = [max(printer.narrowest, printer.width(heading)) for heading in headings]
    if printer.is_padded:
        for batch in table.batches("measuring"):
            for i, column in enumerate(batch.columns):
                widths[i] = max(widths[i], *map(printer.width, map(printer.number, column.cells)))
    shape = TableLayout(widths, table.length, table.rule)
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


def _remarks(batch: LongRows, printer: TablePrinter, shape: TableLayout) -> Iterator[CodedColumn]:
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


def csv_lines(rows: Array, words: Sequence[bytes] = ()) -> bytes:
    """For floats, of which nearly all differ. Each line may end in one of the `words`.

    A JSON array is all but CSV, and orjson spells floats far faster than `repr` does.
    """
    import orjson

    if len(words) > 0:
        rows = np.column_stack([rows, np.full(len(rows), np.nan)])
    is_odd = ~np.isfinite(rows)
    numbers = (rows + 0.0).ravel()  # which has no −0
    if abs(numbers).max() < 2**53 and (numbers == numbers.round()).all():
        numbers = numbers.astype(np.int64)
    spelt = bytearray(orjson.dumps(numbers, option=orjson.OPT_SERIALIZE_NUMPY))
    letters = np.frombuffer(spelt, np.uint8)
    letters[0], letters[-1] = 0, ord(",")  # for the brackets; each 0 is taken out below
    ends = np.flatnonzero(letters == ord(","))
    wholes = ends[(letters[ends - 2] == ord(".")) & (letters[ends - 1] == ord("0"))]
    letters[wholes - 2] = letters[wholes - 1] = 0
    letters[ends[rows.shape[1] - 1 :: rows.shape[1]]] = ord("\n")
    text = bytes(spelt).translate(None, b"\0")
    if not is_odd.any():
        return text
    # JSON has null for each of these, so that is where they and the words go.
    others = np.empty(rows.shape, object)
    others[np.isinf(rows)] = np.where(rows[np.isinf(rows)] > 0, b"inf", b"-inf")
    others[np.isnan(rows)] = b"nan"
    if len(words) > 0:
        others[:, -1] = words
    return text.replace(b"null", b"%b") % tuple(others[is_odd])
