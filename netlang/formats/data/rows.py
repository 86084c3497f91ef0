"""Rows as any source gives them, and the sources that are in memory."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from netlang.engine.integers import Array
from netlang.engine.predict import ExactRow
from netlang.errors import Diagnostic, NetlangError, counted, error, listing, spelt
from netlang.formats.data.columns import MISSING, DataTable, Match, WordCode
from netlang.formats.data.row import header_of, keys_of, number, read_row
from netlang.formats.data.words import inputs_for
from netlang.ir.network import Network
from netlang.language.arrays import require_shape
from netlang.maths.numbers import Number, exact

# Rows as any source gives them, a batch at a time, and the count of those with gaps.


Codes = Mapping[int, WordCode]


class RowBatch(NamedTuple):
    numbers: Array
    exact_row: ExactRow | None  # where `numbers` holds only the nearest floats
    words: Sequence[str] = ()  # the class of each row

    def exactly(self, row: int) -> list[Number]:
        if self.exact_row:
            return self.exact_row(row)
        values = self.numbers[row]
        # Python's own floats are quicker to read, but a float32 would gain digits as one.
        return list(map(exact, values.tolist() if values.dtype == float else values))


class Gaps:
    """Rows that lack a value are all counted, and then refused or, on request, skipped."""

    def __init__(self, skip: bool) -> None:
        self.skip, self.count, self.total = skip, 0, 0
        self.first: Diagnostic | None = None

    def check(self) -> None:
        if self.first and not self.skip:
            verb = "is" if self.count == 1 else "are"
            share = f"{counted(self.count, 'row')} of {self.total:,} {verb} incomplete"
            hint = (
                f"fill in the gaps, or leave those rows out with {spelt('skip_incomplete', True)}"
            )
            message = f"{self.first.message}; {share}"
            raise NetlangError(self.first._replace(message=message, hint=hint))
        if self.count and self.count == self.total:
            raise error("every row is incomplete", hint="fill in the gaps, or use other columns")

    def notes(self) -> tuple[Diagnostic, ...]:
        message = f"skipped {counted(self.count, 'incomplete row')} of {self.total:,}"
        return (Diagnostic(message, severity="note"),) if self.count else ()


class RowSource(DataTable):
    """A table whose rows can be read."""

    def batches(
        self, numbers: list[int], codes: Codes, words: int | None, gaps: Gaps
    ) -> Iterator[RowBatch]:
        """Some columns as numbers, for which some need `codes`, and perhaps one as words."""
        raise NotImplementedError


# Tables in memory: data frames, Series, dicts of columns, arrays and nested lists.

SAMPLE_ROWS = 100
NUMERIC = "biuf"  # NumPy's kinds of dtype


class InMemory(RowSource):
    def __init__(self, header: list[str] | None, arrays: Sequence[Array]) -> None:
        super().__init__("the data", header, range(len(arrays)))
        self.arrays = arrays
        if not arrays or any(array.ndim != 1 for array in arrays):
            raise error("the data is no table", hint="give rows, or a list for each column")
        if len({len(array) for array in arrays}) > 1:
            raise error("the columns differ in length", hint="give each a value for every row")
        self.length = len(arrays[0])

    def first_cells(self, column: int) -> list[str]:
        return list(map(_text, self.arrays[column][:SAMPLE_ROWS].tolist()))

    def holds_values(self, column: int) -> bool:
        return self.arrays[column].dtype.kind in NUMERIC or super().holds_values(column)

    def distinct(self, columns: Sequence[int]) -> list[list[str]]:
        cells = (dict.fromkeys(map(_text, self.arrays[column].tolist())) for column in columns)
        return [[cell for cell in own if cell.strip() not in MISSING] for own in cells]

    def batches(
        self, numbers: list[int], codes: Codes, words: int | None, gaps: Gaps
    ) -> Iterator[RowBatch]:
        if not self.length:
            raise error("the data has no rows")
        yield self.rows(numbers, codes, words, gaps)

    def rows(self, numbers: list[int], codes: Codes, words: int | None, gaps: Gaps) -> RowBatch:
        used = numbers if words is None else [*numbers, words]
        is_missing = np.column_stack([_is_missing(self.arrays[column]) for column in used])
        kept = np.flatnonzero(~is_missing.any(axis=1))
        gaps.total, gaps.count = self.length, self.length - len(kept)
        if gaps.count:
            row, position = np.argwhere(is_missing)[0]
            place = f"row {row + 1} of {self.called([used[position]])}"
            gaps.first = Diagnostic(f"{place} is nan or missing")
        gaps.check()
        columns = [self._numbers(column, kept, codes.get(i)) for i, column in enumerate(numbers)]
        if len({column.dtype for column in columns}) > 1:
            columns = list(map(_widened, columns))
        names = [] if words is None else [str(cell) for cell in self.arrays[words][kept]]
        return RowBatch(np.column_stack(columns), None, names)

    def _numbers(self, column: int, kept: Array, code: WordCode | None) -> Array:
        cells = self.arrays[column][kept]
        if code:
            texts = list(map(_text, cells.tolist()))
            digits = {text: code.digit(text) for text in dict.fromkeys(texts)}
            for text in (text for text, digit in digits.items() if digit is None):
                message, hint = code.complaint(text)
                place = f"row {kept[texts.index(text)] + 1} of {self.called([column])}"
                raise error(f"{place}: {message}", hint=hint)
            values = {text: number(digit) for text, digit in digits.items()}
            return np.array([values[text] for text in texts])
        if cells.dtype.kind in NUMERIC:
            return cells
        numbers = np.empty(len(cells), object)
        for i, cell in enumerate(cells):
            try:
                numbers[i] = number(cell)
            except NetlangError:
                place = f"row {kept[i] + 1} of {self.called([column])}"
                raise error(f"{place}: '{str(cell)[:40]}' is not a number") from None
        return numbers


def frame(given: Any, width: int | None = None) -> InMemory:
    """A flat list is one row if that has the `width` asked for, and else one column."""
    if _has_named_rows(given):
        rows = [row if isinstance(row, dict) else _as_dict(row) for row in given]
        keys = {key: None for row in rows for key in row}
        given = {key: [row.get(key) for row in rows] for key in keys}
    if isinstance(given, Mapping):
        series = [column for column in given.values() if hasattr(column, "loc")]
        if not all(column.index.equals(series[0].index) for column in series):
            message = "the Series differ in their index, so rows could pair by it or by position"
            raise error(message, hint="give pd.DataFrame(data), or each column's to_numpy()")
        return InMemory(header_of(given), [np.atleast_1d(_array(v)) for v in given.values()])
    if hasattr(given, "columns") and hasattr(given, "items"):  # in pandas, headings may repeat
        return InMemory(header_of(given.columns), [_array(c) for _, c in given.items()])
    if hasattr(given, "columns"):
        return InMemory(header_of(given.columns), [_array(given[key]) for key in given.columns])
    if hasattr(given, "dtype") and getattr(given.dtype, "names", None):
        return frame({name: given[name] for name in given.dtype.names})
    array = _array(given)
    if array.ndim == 2:
        return InMemory(None, list(array.T))
    if array.ndim != 1:
        hint = "give a file's path, a data frame, a dict of columns or an array of rows"
        raise error(f"this {type(given).__name__} is no table of data", hint=hint)
    if width == len(array) > 1:
        return InMemory(header_of(keys_of(given)), list(array[:, None]))
    name = getattr(given, "name", None)
    return InMemory([name] if isinstance(name, str) else None, [array])


def _has_named_rows(given: Any) -> bool:
    kinds = set(map(type, given)) if isinstance(given, list | tuple) else set()
    return not kinds <= {list, tuple, np.ndarray, float, int} and any(map(keys_of, given))


def _as_dict(row: Any) -> dict[Any, Any]:
    keys = keys_of(row)
    if not keys or len(set(keys)) < len(keys):
        raise error("a row lacks a name of its own for each value, as the others have")
    return {**row} if isinstance(row, Mapping) else dict(zip(keys, row, strict=True))


def flattened(given: Any, network: Network) -> Any:
    """Images as rows, for a net whose one input is an array. One image is a single row."""
    own = network.inputs[0].shape
    if network.inputs[1:] or not own[1:] or hasattr(given, "columns") or keys_of(given):
        return given
    array = _array(given)
    if array.shape == own or (array.ndim > 1 and array.shape == own[1:] and own[0] == 1):
        return array.ravel()
    if array.ndim < 3:
        return given
    require_shape(array.shape[1:], [own], f"'{network.input_names[0]}'", None)
    return array.reshape(len(array), math.prod(own))


def as_rows(given: Any, network: Network, columns: Any, gaps: Gaps) -> Array:
    """What `predict` is given, with one column per input: a matrix, or a single row."""
    is_matrix = type(given) is np.ndarray and given.dtype.kind in NUMERIC
    if is_matrix and columns is None and not gaps.skip:
        _check_shape(given.shape, network)
        return np.asarray(given)
    is_table = hasattr(given, "columns") or _has_named_rows(given)
    if not is_table and keys_of(given):
        values = given.values() if isinstance(given, Mapping) else given
        if all(_array(v).ndim == 0 and not keys_of(v) for v in values):
            return np.array(read_row(given, network), object)
    elif network.has_words and not is_table and _array(given).dtype.kind not in NUMERIC:
        if _array(given).ndim == 1:
            return np.array(read_row(given, network), object)
    elif not is_table and columns is None:
        rows = _array(given)
        if rows.dtype.kind not in NUMERIC + "O":
            raise error("the rows hold something other than numbers", hint="give rows of numbers")
        _check_shape(rows.shape, network)
        if not gaps.skip:
            return rows
    table = frame(given, len(network.inputs))
    found = all_inputs(table, network, columns)
    return table.rows(found.inputs, found.codes, None, gaps).numbers


def all_inputs(table: InMemory, network: Network, columns: Any) -> Match:
    """With no header to tell them apart, every column must be an input."""
    if columns is None and not table.header and not network.has_words:
        _check_shape((table.length, len(table.columns)), network)
    return inputs_for(table, network, columns)


def _check_shape(shape: tuple[int, ...], network: Network) -> None:
    inputs = network.input_names
    if len(shape) not in (1, 2) or shape[-1] != len(inputs):
        hint = f"give rows of {counted(len(inputs), 'number')}: {listing(inputs)}"
        raise error(f"an array of shape {shape} does not fit this net", hint=hint)


def _array(given: Any) -> Array:
    """A masked value is a missing one."""
    if isinstance(given, list | tuple) and given and hasattr(given[0], "filled"):
        given = np.ma.array(given)
    if hasattr(given, "filled") and np.ma.is_masked(given):
        given = given.filled(np.nan) if given.dtype.kind == "f" else given.tolist()
    try:
        return np.asarray(given)
    except ValueError:
        raise error("the rows differ in length", hint="give each the same columns") from None


def _widened(column: Array) -> Array:
    """So that no number is changed by a type that it shares with other columns."""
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
