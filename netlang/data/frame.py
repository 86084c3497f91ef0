"""Tables in memory: data frames, Series, dicts of columns, arrays and nested lists."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from netlang.batch.arrays import Array
from netlang.data.columns import match_inputs
from netlang.data.row import header_of, read_row
from netlang.data.rows import Gaps, Rows, Source
from netlang.data.words import MISSING, is_number, truth
from netlang.errors import Diagnostic, NetlangError, counted, error, listing
from netlang.ir.network import Network
from netlang.maths.numbers import Number, exact
from netlang.read import options

SAMPLE_ROWS = 100
NUMERIC = "biuf"  # NumPy's kinds of dtype


class Frame(Source):
    def __init__(self, header: list[str] | None, arrays: Sequence[Array]) -> None:
        super().__init__("the data", header, range(len(arrays)))
        self.arrays = arrays
        if not arrays or any(array.ndim != 1 for array in arrays):
            raise error("the data is no table", hint="give rows, or a list for each column")
        if len({len(array) for array in arrays}) > 1:
            raise error("the columns differ in length", hint="give each a value for every row")
        self.length = len(arrays[0])

    def first_cells(self, column: int) -> list[str]:
        cells = self.arrays[column][:SAMPLE_ROWS].tolist()
        return [_text(cell) for cell in cells]

    def batches(self, numbers: list[int], words: int | None, gaps: Gaps) -> Iterator[Rows]:
        if not self.length:
            raise error("the data has no rows")
        yield self.rows(numbers, words, gaps)

    def rows(self, numbers: list[int], words: int | None, gaps: Gaps) -> Rows:
        used = numbers if words is None else [*numbers, words]
        is_missing = np.column_stack([_is_missing(self.arrays[column]) for column in used])
        kept = np.flatnonzero(~is_missing.any(axis=1))
        gaps.total, gaps.count = self.length, self.length - len(kept)
        if gaps.count:
            row, position = np.argwhere(is_missing)[0]
            place = f"row {row + 1} of {self.called([used[position]])}"
            gaps.first = Diagnostic(f"{place} is nan or missing")
        gaps.check()
        columns = [self._numbers(column, kept) for column in numbers]
        names = [] if words is None else [str(cell) for cell in self.arrays[words][kept]]
        return Rows(_stacked(columns), None, names)

    def _numbers(self, column: int, kept: Array) -> Array:
        cells = self.arrays[column][kept]
        if cells.dtype.kind in NUMERIC:
            return cells
        numbers = np.empty(len(cells), object)
        for i, cell in enumerate(cells):
            try:
                numbers[i] = _number(cell)
            except NetlangError:
                place = f"row {kept[i] + 1} of {self.called([column])}"
                raise error(f"{place}: '{str(cell)[:40]}' is not a number") from None
        return numbers


def frame(given: Any, width: int | None = None) -> Frame:
    """A flat list is one row if that has the `width` asked for, and else one column."""
    if isinstance(given, list | tuple) and given and all(isinstance(r, Mapping) for r in given):
        keys = {key: None for row in given for key in row}
        given = {key: [row.get(key) for row in given] for key in keys}
    if isinstance(given, Mapping):
        return Frame(header_of(given), [np.atleast_1d(_array(v)) for v in given.values()])
    if hasattr(given, "columns"):
        if hasattr(given, "items"):  # pandas, where two columns may share a heading
            return Frame(header_of(given.columns), [_array(c) for _, c in given.items()])
        return Frame(header_of(given.columns), [_array(given[key]) for key in given.columns])
    array = _array(given)
    if array.dtype.names:
        return frame({name: array[name] for name in array.dtype.names})
    if array.ndim == 2:
        return Frame(None, list(array.T))
    if array.ndim != 1:
        hint = "give a file's path, a data frame, a dict of columns or an array of rows"
        raise error(f"this {type(given).__name__} is no table of data", hint=hint)
    if width == len(array) > 1:
        header = header_of(given.keys()) if hasattr(given, "keys") else None
        return Frame(header, list(array[:, None]))
    name = getattr(given, "name", None)
    return Frame([name] if isinstance(name, str) else None, [array])


def as_rows(given: Any, network: Network, columns: Any, gaps: Gaps) -> Array:
    """What `predict` is given, with one column per input: a matrix, or a single row."""
    inputs = network.input_names
    if hasattr(given, "keys") and not hasattr(given, "columns"):
        if not isinstance(given, Mapping) or all(_array(v).ndim == 0 for v in given.values()):
            return np.array(read_row(given, network), object)
    elif not hasattr(given, "columns"):
        rows = _array(given)
        is_named = rows.dtype.names or (rows.size and isinstance(rows.flat[0], Mapping))
        if not is_named and columns is None:
            hint = f"give rows of {counted(len(inputs), 'number')}: {listing(inputs)}"
            if rows.dtype.kind not in NUMERIC + "O":
                raise error("the rows hold something other than numbers", hint=hint)
            if rows.ndim not in (1, 2) or rows.shape[-1] != len(inputs):
                raise error(f"an array of shape {rows.shape} does not fit this net", hint=hint)
            if not gaps.skip:
                return rows
    table = frame(given, len(inputs))
    return table.rows(all_inputs(table, network, columns), None, gaps).numbers


def all_inputs(table: Frame, network: Network, columns: Any) -> list[int]:
    """With no header to tell them apart, every column must be an input."""
    if columns is None and not table.header and len(table.columns) != len(network.inputs):
        shape = (table.length, len(table.columns))
        hint = f"give rows of {counted(len(network.inputs), 'number')}"
        raise error(f"an array of shape {shape} does not fit this net", hint=hint)
    return match_inputs(table, network, columns).inputs


def _array(given: Any) -> Array:
    try:
        return np.asarray(given)
    except ValueError:
        raise error("the rows differ in length", hint="give each the same columns") from None


def _stacked(columns: list[Array]) -> Array:
    """Side by side, with no number changed by a common type."""
    if len({column.dtype for column in columns}) > 1:
        columns = list(map(_widened, columns))
    return np.column_stack(columns)


def _widened(column: Array) -> Array:
    if column.dtype.kind == "f" and column.dtype.itemsize < 8:
        return column.astype(str).astype(float)  # a float stands for its shortest spelling
    if column.dtype.kind in "iu" and np.abs(column.astype(float)).max(initial=0) >= 2**53:
        return column.astype(object)
    return column


def _text(cell: Any) -> str:
    if isinstance(cell, bool | np.bool_):
        return str(int(cell))
    return "" if cell is None else str(cell)


def _is_missing(cells: Array) -> Array:
    if cells.dtype.kind in NUMERIC:
        return np.asarray(np.isnan(cells))
    return np.array([_text(cell).strip() in MISSING for cell in cells], bool)


def _number(cell: Any) -> Number:
    if not isinstance(cell, str):
        return exact(cell)
    if (bit := truth(cell)) is not None:
        return bit
    if not is_number(cell):
        raise error(f"'{cell}' is not a number")
    return options.number(cell, "cell")
