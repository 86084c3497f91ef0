"""Opening whatever is given as data."""

import csv
import io
import math
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from itertools import chain, islice, tee
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from netlang import files, limits
from netlang.engine.integers import Array
from netlang.errors import Diagnostic, NetlangError, Source, Span, counted, error
from netlang.formats.data import samples
from netlang.formats.data.columns import (
    MISSING,
    Names,
    class_key,
    is_number,
    is_value,
    spellings,
)
from netlang.formats.data.layout import COMMENT, Cells, is_row, layout, reader
from netlang.formats.data.rows import Codes, Gaps, RowBatch, RowSource, frame
from netlang.formats.data.words import inputs_for, narrowed
from netlang.ir.network import Network
from netlang.language import arguments
from netlang.language.arguments import in_digits
from netlang.maths.numbers import SURE_DIGITS, Number, to_float

# From the cells of a data file to numbers.

Records = list[tuple[Cells, int]]  # each row with its line
Fault = Callable[[Cells, int, int, str, str], NetlangError]

_THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2},[0-9]{3}")


class NumberColumns:
    """Reads some columns of a file, and holds the file to one decimal mark."""

    def __init__(self, columns: Sequence[int], codes: Codes, delimiter: str, fault: Fault) -> None:
        self.columns, self._delimiter, self._placed_fault = columns, delimiter, fault
        self._codes, self._mark = codes, ""

    def read(self, records: Records) -> RowBatch:
        cells = [row[column] for row, _ in records for column in self.columns]
        self._put_digits(records, cells)
        text = "\n".join(cells)
        if "," in text or self._mark == ",":
            self._check_marks(records, cells)
        self._mark = self._mark or ("." if "." in text else "")
        plain = text.replace(",", ".").replace("−", "-").split("\n")
        floats = None
        if len(plain) == len(cells) and "_" not in text:
            with suppress(ValueError):
                floats = np.fromiter(map(float, plain), float, len(plain))
        if floats is None or not np.isfinite(floats).all():
            plain = [in_digits(cell).replace(",", ".") for cell in cells]
            floats = np.array([self._slowly(records, i, cell) for i, cell in enumerate(plain)])
        is_faithful = max(map(len, plain)) <= SURE_DIGITS and not re.search("[/eE]", "".join(plain))
        width = len(self.columns)
        if is_faithful:
            return RowBatch(floats.reshape(-1, width), None)
        # One text for each row takes far less room than one for each cell.
        spelt = [";".join(plain[i : i + width]) for i in range(0, len(plain), width)]

        def exact_row(row: int) -> list[Number]:
            return [arguments.number(cell, "cell") for cell in spelt[row].split(";")]

        return RowBatch(floats.reshape(-1, width), exact_row)

    def _put_digits(self, records: Records, cells: list[str]) -> None:
        """In place of the words."""
        for place, code in self._codes.items():
            digit_for = cache(code.digit)
            for position in range(place, len(cells), len(self.columns)):
                if (digit := digit_for(cells[position])) is None:
                    message, hint = code.complaint(cells[position])
                    raise self._fault(records, position, message, hint)
                cells[position] = digit

    def read_plain(self, lines: list[str], width: int) -> RowBatch | None:
        """Tuned: what `read` gives, if each line is a full row with plain numbers. Else None."""
        text, delimiter, columns = "".join(lines), self._delimiter, list(self.columns)
        if self._mark == "," or delimiter == " " or '"' in text or "#" in text or text.isspace():
            return None
        codes = np.frombuffer(text.encode(), np.uint8)
        ends = np.flatnonzero((codes == ord(delimiter)) | (codes == ord("\n")))  # of the cells
        if len(ends) != len(lines) * width or (codes[ends[width - 1 :: width]] != ord("\n")).any():
            return None

        @cache
        def has(letter: str) -> bool:
            """Whether it is in one of the columns that are read."""
            if letter not in text:
                return False
            cells = ends.searchsorted(np.flatnonzero(codes == ord(letter)))
            return bool(np.isin(cells % width, columns).any())

        def exact_row(row: int) -> list[Number]:
            cells = lines[row].split(delimiter)
            return [arguments.number(cells[column].strip(), "cell") for column in columns]

        longest = np.diff(ends, prepend=-1).reshape(-1, width)[:, columns].max() - 1
        is_faithful = longest <= SURE_DIGITS and not has("e") and not has("E")
        # Whole numbers are read far sooner. Older NumPy would take nan and inf for some.
        kind = np.int64 if is_faithful and not any(map(has, ".nN")) else float
        is_long = len(ends) > CHUNK_CELLS // 2  # as no data is in the browser, which lacks orjson
        if kind is float and is_long and (table := _as_json(text, delimiter, width)) is not None:
            numbers = table[:, columns]
        else:
            try:
                numbers = np.loadtxt(lines, kind, delimiter=delimiter, usecols=columns, ndmin=2)
            except ValueError:
                return None
        if len(numbers) != len(lines) or not np.isfinite(numbers).all():
            return None
        self._mark = self._mark or ("." if has(".") else "")
        return RowBatch(numbers.astype(float), None if is_faithful else exact_row)

    def _slowly(self, records: Records, position: int, cell: str) -> float:
        if is_number(cell):
            with suppress(ValueError):
                if math.isfinite(number := float(cell)):
                    return number
            with suppress(NetlangError):
                return to_float(arguments.number(cell, "cell"))
        row, column = divmod(position, len(self.columns))
        shown = records[row][0][self.columns[column]].strip()
        hint = "write a plain number such as 1234.5, with no unit and no thousands mark"
        raise self._fault(records, position, f"'{shown[:40]}' is not a number", hint)

    def _check_marks(self, records: Records, cells: list[str]) -> None:
        with_commas = [i for i, cell in enumerate(cells) if "," in cell and is_number(cell)]
        is_unclear = all(_THOUSANDS.fullmatch(cells[i].strip()) for i in with_commas)
        if with_commas and is_unclear and not self._mark and self._delimiter != ";":
            message = f"the comma in '{cells[with_commas[0]]}' may mark thousands or decimals"
            hint = "save the numbers with no thousands mark, and a point for decimals"
            raise self._fault(records, with_commas[0], message, hint)
        for i, cell in enumerate(cells):
            mark = "," if "," in cell else "." if "." in cell else ""
            self._mark = self._mark or mark
            if mark not in ("", self._mark) and is_number(cell):
                message = f"'{cell}' has a '{mark}', but other numbers have a '{self._mark}'"
                hint = "use one decimal mark throughout, and no thousands mark"
                raise self._fault(records, i, message, hint)

    def _fault(self, records: Records, position: int, message: str, hint: str) -> NetlangError:
        row, column = divmod(position, len(self.columns))
        return self._placed_fault(*records[row], self.columns[column], message, hint)


def _as_json(text: str, delimiter: str, width: int) -> Array | None:
    """A table of nothing but numbers is all but JSON, which orjson reads thrice as fast."""
    import orjson

    if delimiter != "," and "," in text:
        return None
    try:
        cells = orjson.loads("[" + text[:-1].replace(delimiter, ",").replace("\n", ",") + "]")
        return np.fromiter(cells, float, len(cells)).reshape(-1, width)
    except (ValueError, TypeError):
        return None


# Data files, as spreadsheets and people save them. The inputs tell where the table starts.

HEAD_LINES = 100  # the table must start within these
CHUNK_CELLS = 2**16
END = "#\uffff"  # a last line, which only a quote that is never closed takes into a cell


class DataFile(RowSource):
    def __init__(self, path: str, lines: Iterator[str], network: Network, columns: Names) -> None:
        head, wanted = list(islice(lines, HEAD_LINES)), spellings(narrowed(network), columns)
        words = {class_key(word) for node in network.inputs for word in node.look.classes or ()}
        self.path = path
        self.delimiter, start, header, self._header_line = layout(path, head, wanted, words)
        # Among words, #ml is one more. Among numbers, it starts a comment.
        top = next(filter(is_row, reader(head[start:], self.delimiter)), [""])
        self._tagged_width = len(top) if top[1:] and not is_value(top[0]) else None
        self._lines, preview = tee(chain(head[start:], lines))
        self._lines_read = start
        first = list(islice(self._rows(preview), HEAD_LINES))
        self._lines_read = start  # `batches` reads those lines again
        self._first = [row for row, _ in first]
        super().__init__(f"'{path}'", header, self._used_columns(header))
        self.width = self.columns[-1] + 1
        if not first:
            raise error(f"'{path}' has a header but no rows", hint="add a row of numbers below it")
        for row, line in first:  # a ragged row would mislead the matcher
            self._check_width(row, line)

    def _used_columns(self, header: Cells | None) -> list[int]:
        width = len(header or self._first[0])
        filled = [list(filter(str.strip, self.first_cells(i))) for i in range(width)]
        headings = header or [""] * width
        columns = [i for i in range(width) if headings[i] or filled[i]]
        last = columns[-1]
        # Where rows end in a delimiter, a few numbers after it have slipped out of their columns.
        is_stray = 2 * len(filled[last]) <= len(self._first) and all(map(is_number, filled[last]))
        return columns[:-1] if is_stray and not headings[last] and columns[1:] else columns

    def first_cells(self, column: int) -> list[str]:
        return [row[column] for row in self._first if column < len(row)]

    def distinct(self, columns: Sequence[int]) -> list[list[str]]:
        """The lines are kept for `batches`, since the file may be a pipe."""
        found: list[dict[str, None]] = [{} for _ in columns]
        self._lines, preview = tee(self._lines)
        start = self._lines_read
        for count, (row, line) in enumerate(self._rows(preview) if columns else (), 1):
            limits.DATA.check(count * len(columns))
            self._check_width(row, line)
            for cells, column in zip(found, columns, strict=True):
                cells[row[column].strip()] = None
        self._lines_read = start
        return [[cell for cell in cells if cell not in MISSING] for cells in found]

    def place(self, column: int) -> Span | None:
        return self._span(self.header, self._header_line + 1, column) if self.header else None

    def _rows(self, lines: Iterator[str]) -> Iterator[tuple[Cells, int]]:
        """Each row, and the line on which it starts."""
        start = self._lines_read
        plain = ("\n" if COMMENT.match(text) else text for text in lines)
        rows, line = reader(chain(plain, [END]), self.delimiter), start + 1
        try:
            for row in rows:
                self._lines_read = start + rows.line_num
                following = self._lines_read + 1
                if following > line + 1:
                    self._check_quotes(row, line)
                is_plain = row and row[0] and row[0][0] != "#" and not row[0].isspace()
                if is_plain or is_row(row) or (len(row) == self._tagged_width and row[0].strip()):
                    yield row, line
                line = following
        except csv.Error:  # a cell has grown too long
            raise self._open_quote(['"…'], line, 0) from None

    def _check_quotes(self, row: Cells, line: int) -> None:
        """A remark may run over several lines, but it must not swallow rows."""
        for column, cell in enumerate(row):
            inner = [text.split(self.delimiter) for text in cell.split("\n")[1:]]
            holds_rows = any(len(cells) > column and any(map(is_number, cells)) for cells in inner)
            if END in cell or holds_rows:
                raise self._open_quote([*row[:column], '"' + cell.split("\n")[0]], line, column)

    def _open_quote(self, row: Cells, line: int, column: int) -> NetlangError:
        message = "this quote is never closed on its line, and swallows the rows below"
        return error(message, self._span(row, line, column), "close the quote, or remove it")

    def _check_width(self, row: Cells, line: int) -> None:
        if len(row) < self.width or "".join(row[self.width :]).strip():
            span = self._span(row, line, min(self.width, len(row) - 1))
            message = f"this row has {counted(len(row), 'cell')}, but the table has {self.width}"
            hint = "fill in the missing cell" if len(row) < self.width else "remove the extra cell"
            if len(row) > self.width and self.delimiter == ",":
                hint += "; between commas, decimals need a point"
            raise error(message, span, hint)

    def batches(
        self, numbers: list[int], codes: Codes, words: int | None, gaps: Gaps
    ) -> Iterator[RowBatch]:
        reader = NumberColumns(numbers, codes, self.delimiter, self.fault)
        size = max(1, CHUNK_CELLS // self.width)
        used = numbers if words is None else [*numbers, words]

        def by_cells(rows: Iterator[tuple[Cells, int]]) -> Iterator[RowBatch]:
            chunk = list(islice(rows, max(size, HEAD_LINES)))
            for row, line in chunk:
                if len(row) != self.width:
                    self._check_width(row, line)
            records = self._complete(chunk, used, gaps)
            if records and (gaps.skip or not gaps.count):
                names = [] if words is None else [row[words] for row, _ in records]
                yield reader.read(records)._replace(words=names)

        while lines := list(islice(self._lines, size)):
            rows = reader.read_plain(lines, self.width) if words is None and not codes else None
            if rows is None:  # a quoted cell may run on past these lines
                yield from by_cells(self._rows(chain(lines, self._lines)))
                continue
            self._lines_read += len(lines)
            gaps.total += len(lines)
            if gaps.skip or not gaps.count:
                yield rows
        gaps.check()

    def _complete(self, records: Records, used: list[int], gaps: Gaps) -> Records:
        gaps.total += len(records)
        rows = [row for row, _ in records]
        if all(MISSING.isdisjoint(map(str.strip, map(itemgetter(c), rows))) for c in used):
            return records
        complete = []
        for row, line in records:
            column = next((c for c in used if row[c].strip() in MISSING), None)
            if column is None:
                complete.append((row, line))
                continue
            gaps.count += 1
            if gaps.first is None:
                cell, kind = row[column].strip(), "class" if self.holds_words(column) else "number"
                message = f"'{cell}' is not a {kind}" if cell else "this cell is empty"
                gaps.first = self.fault(row, line, column, message, "").diagnostics[0]
        return complete

    def fault(self, row: Cells, line: int, column: int, message: str, hint: str) -> NetlangError:
        heading = f" ({self.header[column]})" if self.header else ""
        span = self._span(row, line, column)
        return error(f"column {column + 1}{heading}: {message}", span, hint)

    def _span(self, row: Cells, line: int, column: int) -> Span:
        start = sum(len(cell) + 1 for cell in row[:column])
        text = Source(self.path, self.delimiter.join(row), line)
        return Span(text, start, start + len(row[column]))


# Opening a source.

ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
LONGEST_LINE = 2**24
# A whole cell in single quotes, as Weka writes them, unless it is inside double ones.
_QUOTED = re.compile(
    r"""(?<![^,;\t|\n])(?P<before> *+)"""
    r"""(?:"(?:[^"\n]|"")*+"|'(?P<inside>(?:\\'|''|[^'\n])*+)'(?= *+(?:[,;\t|\n]|\Z)))"""
)


class DataRows:
    """The inputs on each row of a file or a frame. `notes` are known once all have been read."""

    def __init__(self, network: Network, data: Any, columns: Names, skip_incomplete: bool) -> None:
        self.network, self.data = network, data
        self._columns, self._skip_incomplete = columns, skip_incomplete
        self.notes: list[Diagnostic] = []

    def batches(self) -> Iterator[RowBatch]:
        gaps = Gaps(self._skip_incomplete)
        with open_data(self.data, self.network, self._columns) as table:
            found = inputs_for(table, self.network, self._columns)
            yield from table.batches(found.inputs, found.codes, None, gaps)
        gaps.check()
        self.notes = [*found.notes, *gaps.notes()]

    def exactly(self) -> Iterator[list[Number]]:
        for rows in self.batches():
            yield from map(rows.exactly, range(len(rows.numbers)))


@contextmanager
def open_data(data: Any, network: Network, columns: Names) -> Iterator[RowSource]:
    if isinstance(data, str) and data in samples.SAMPLES and not Path(data).is_file():
        data = samples.Sample(data)
    if isinstance(data, samples.Sample):
        yield DataFile(data.name, iter(samples.lines(data.name)), network, columns)
        return
    if not isinstance(data, str | os.PathLike):
        yield frame(data, len(network.inputs))
        return
    import chardet

    name = files.name_of(data)
    with files.opened(data) as raw:
        file = io.BufferedReader(raw, 2**16)  # type: ignore[type-var]
        found = chardet.detect(file.peek(), include_encodings=ENCODINGS, no_match_encoding="utf-8")
        if not found["encoding"]:
            raise error(f"'{name}' is not a text file", hint="save it from the spreadsheet as CSV")
        text = io.TextIOWrapper(file, found["encoding"].replace("ascii", "utf-8"), errors="replace")
        try:
            yield DataFile(name, chain.from_iterable(_blocks(text)), network, columns)
        except csv.Error as fault:
            hint = "look for a quote that is never closed"
            raise error(f"cannot read '{name}': {fault}", hint=hint) from None


def _blocks(text: io.TextIOWrapper) -> Iterator[io.StringIO]:
    """Many whole lines at a time, which is quicker than a limited `readline` for each."""
    while block := text.read(2**16):
        block += text.readline(LONGEST_LINE)
        yield io.StringIO(_QUOTED.sub(_in_double_quotes, block) if "'" in block else block)


def _in_double_quotes(cell: re.Match[str]) -> str:
    if cell["inside"] is None:
        return cell[0]
    inside = re.sub(r"\\'|''", "'", cell["inside"]).replace('"', '""')
    return f'{cell["before"]}"{inside}"'
