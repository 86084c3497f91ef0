"""Data files, as spreadsheets and people save them. The inputs tell where the table starts."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import NamedTuple

from netlang import files
from netlang.build.statements import plain_name
from netlang.errors import NetlangError, Source, Span, counted, did_you_mean, error, listing

Cells = list[str]
DELIMITERS = ("\t", ";", ",", "|", " ")
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
HEAD_LINES = 100  # the table must start within these
CHUNK_CELLS = 2**16
LONGEST_LINE = 2**24

_NUMBER = re.compile(r"\s*[-+−]?([0-9]+[.,/]?[0-9]*|[.,][0-9]+)([eE][-+−]?[0-9]+)?\s*")


class Records(NamedTuple):
    rows: list[Cells]
    lines: list[int]


def is_number(cell: str) -> bool:
    return len(cell) < 5000 and bool(_NUMBER.fullmatch(cell))


def heading_key(name: str) -> str:
    """`Petal length`, `petal_length` and `Petal.Length` head the same column."""
    plain = files.source("", plain_name(name)).text.lstrip("#'")
    return re.sub(r"[\s_.-]", "", plain).casefold()


@contextmanager
def open_data(path: files.PathLike, wanted: Sequence[str]) -> Iterator["DataFile"]:
    """`wanted` are the columns needed, by the names that a header would give them."""
    import chardet

    with files.opened(path) as raw:
        file = io.BufferedReader(raw, 2**16)  # type: ignore[type-var]
        found = chardet.detect(file.peek(), include_encodings=ENCODINGS, no_match_encoding="utf-8")
        if not found["encoding"]:
            hint = "save it from the spreadsheet as CSV"
            raise error(f"'{files.name_of(path)}' is not a text file", hint=hint)
        text = io.TextIOWrapper(file, found["encoding"].replace("ascii", "utf-8"), errors="replace")
        try:
            yield DataFile(
                files.name_of(path), iter(lambda: text.readline(LONGEST_LINE), ""), wanted
            )
        except csv.Error as fault:
            hint = "look for a quote that is never closed"
            raise error(f"cannot read '{files.name_of(path)}': {fault}", hint=hint) from None


class DataFile:
    def __init__(self, name: str, lines: Iterator[str], wanted: Sequence[str]) -> None:
        self.name = name
        head = list(islice(lines, HEAD_LINES))
        self.delimiter, header_line, self._start = self._layout(head, wanted)
        self.header = (
            None if header_line is None else self._split(head[header_line], self.delimiter)
        )
        self._header_line = (header_line or 0) + 1
        self._reader = self._csv(chain(head[self._start :], lines), self.delimiter)
        self.sample = sample = [
            row for row in self._csv(iter(head[self._start :]), self.delimiter) if _is_row(row)
        ]
        shape = self.header or next(iter(sample), [])
        self.columns = [
            i
            for i in range(len(shape))
            if any(row[i : i + 1] and row[i].strip() for row in [shape, *sample])
        ]
        self.width = self.columns[-1] + 1

    @staticmethod
    def _csv(lines: Iterator[str], delimiter: str) -> "csv._reader":  # type: ignore[name-defined]
        if delimiter == " ":
            lines = (line.strip() for line in lines)
        return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)

    def _split(self, line: str, delimiter: str) -> Cells:
        return [cell.strip() for cell in next(self._csv(iter([line]), delimiter), [])]

    def _layout(self, head: list[str], wanted: Sequence[str]) -> tuple[str, int | None, int]:
        """The delimiter, the header's line if there is one, and the first line of data."""
        tables = {d: [self._split(line, d) for line in head] for d in DELIMITERS}
        keys = set(map(heading_key, wanted))
        for i in range(len(head) if not any(map(is_number, wanted)) else 0):
            matching = [d for d in DELIMITERS if keys <= set(map(heading_key, tables[d][i]))]
            if matching and (
                matching != [" "] or any(map(is_number, " ".join(head[i + 1 : i + 2]).split()))
            ):
                return matching[0] if len(tables[matching[0]][i]) > 1 else ";", i, i + 1
        scores = {d: sum(_numbers_in(row) >= len(wanted) for row in tables[d]) for d in DELIMITERS}
        best = max(
            DELIMITERS,
            key=lambda d: (scores[d], any(len(row) > 1 for row in tables[d] if _numbers_in(row))),
        )
        rows = tables[best]
        full = next((i for i, row in enumerate(rows) if _numbers_in(row) >= len(wanted)), None)
        if full is None:
            hint = f"it needs a column for {listing(wanted)}, parted by commas, semicolons or tabs"
            raise error(f"'{self.name}' has no row of {counted(len(wanted), 'number')}", hint=hint)
        if rows[full] == ["", *map(str, range(len(rows[full]) - 1))]:  # as pandas heads an array
            return best, full, full + 1
        is_headed = any(
            len(row) == _filled(row) == 2 and not _numbers_in(row) for row in rows[:full][-1:]
        )
        if best == "," and len(rows[full]) == 2 and scores[";"] == scores[","] and not is_headed:
            span = self._span(rows[full], full + 1, 0, ",")
            hint = "add a header line, which shows how many columns there are"
            raise error("this comma may part two columns, or mark the decimals", span, hint)
        # Above the first full row, a row with numbers is faulty data, and one without is a header.
        width, start = _filled(rows[full]), full
        for i in reversed(range(full)):
            row = rows[i]
            if not _is_row(row):
                continue
            is_alike = all(
                is_number(a) == is_number(b) for a, b in zip(row, rows[full], strict=False) if a
            )
            if _numbers_in(row) and (_filled(row) >= width or is_alike):
                start = i
                continue
            return best, (i if _filled(row) >= len(wanted) and len(row) >= width else None), start
        return best, None, start

    def holds_numbers(self, column: int) -> bool:
        return any(is_number(cell) for row in self.sample for cell in row[column : column + 1])

    def find(self, name: str) -> int | None:
        """The column with this heading."""
        header = self.header or []
        same = [i for i, cell in enumerate(header) if cell == name]
        same = same or [
            i for i, cell in enumerate(header) if heading_key(cell) == heading_key(name)
        ]
        if len(same) > 1:
            span = self._span(header, self._header_line, same[1])
            raise error(f"two columns are headed '{name}'", span, "rename one of them")
        return same[0] if same else None

    def column(self, name: str) -> int:
        """The column with this heading or this number, counting from 1."""
        if (found := self.find(name)) is not None:
            return found
        if name.isdecimal() and 1 <= int(name[:9]) <= self.width:
            return int(name) - 1
        hint = did_you_mean(name, self.header or ()) or f"give a heading, or 1 to {self.width}"
        raise error(f"'{self.name}' has no column '{name}'", hint=hint)

    def mismatch(self, inputs: Sequence[str], found: Sequence[int | None]) -> NetlangError:
        header = self.header or []
        absent = [
            name for name, column in zip(inputs, found, strict=True) if column is None
        ] or inputs
        example = ",".join(str(i + 1) for i in self.columns[: min(len(inputs), 4)])
        hint = (
            f"say which columns hold {listing(inputs)}, by heading or number: --columns {example}"
        )
        span = self._span(header, self._header_line, 0)._replace(
            end=len(self.delimiter.join(header))
        )
        return error(f"the header has no column for {listing(absent)}", span, hint)

    def no_rows(self) -> NetlangError:
        return error(
            f"'{self.name}' has a header but no rows", hint="add a row of numbers below it"
        )

    def records(self) -> Iterator[Records]:
        """The rows, a chunk at a time, each with as many cells as the table is wide."""
        size = max(1, CHUNK_CELLS // self.width)
        rows, lines = [], []
        for row in self._reader:
            if len(row) != self.width or not row[0] or row[0][0] == "#" or row[0].isspace():
                if not _is_row(row):
                    continue
                self._check_width(row)
            rows.append(row)
            lines.append(self._start + self._reader.line_num)
            if len(rows) == size:
                yield Records(rows, lines)
                rows, lines = [], []
        if rows:
            yield Records(rows, lines)

    def _check_width(self, row: Cells) -> None:
        if len(row) < self.width or "".join(row[self.width :]).strip():
            span = self._span(
                row, self._start + self._reader.line_num, min(self.width, len(row) - 1)
            )
            message = f"this row has {counted(len(row), 'cell')}, but the table has {self.width}"
            hint = "fill in the missing cell" if len(row) < self.width else "remove the extra cell"
            if len(row) > self.width and self.delimiter == ",":
                hint += "; between commas, decimals need a point"
            raise error(message, span, hint)

    def fault(
        self, records: Records, row: int, column: int, message: str, hint: str
    ) -> NetlangError:
        heading = f" ({self.header[column]})" if self.header else ""
        span = self._span(records.rows[row], records.lines[row], column)
        return error(f"column {column + 1}{heading}: {message}", span, hint)

    def _span(self, row: Cells, line: int, column: int, delimiter: str = "") -> Span:
        start = sum(len(cell) + 1 for cell in row[:column])
        source = Source(self.name, (delimiter or self.delimiter).join(row), line)
        return Span(source, start, start + len(row[column]))


def _is_row(row: Cells) -> bool:
    """Not blank and not a comment. A spreadsheet's #N/A is a faulty cell, not a comment."""
    is_comment = row and re.match(r"\s*#(?![A-Z][A-Z/0]+[!?]?$)", row[0]) and not _numbers_in(row)
    return any(map(str.strip, row)) and not is_comment


def _numbers_in(row: Cells) -> int:
    return sum(map(is_number, row))


def _filled(row: Cells) -> int:
    return sum(map(bool, row))
