"""Data files, as spreadsheets and people save them. The inputs tell where the table starts."""

import csv
from collections.abc import Iterator
from itertools import chain, islice, tee
from operator import itemgetter

from netlang.data import layout
from netlang.data.cells import NumberColumns, Records
from netlang.data.layout import COMMENT, Cells, Spellings, is_row
from netlang.data.rows import Gaps, Rows, Source
from netlang.data.words import MISSING, is_number
from netlang.errors import NetlangError, Span, counted, error
from netlang.errors import Source as Text

HEAD_LINES = 100  # the table must start within these
CHUNK_CELLS = 2**16
END = "#\uffff"  # a last line, which only a quote that is never closed takes into a cell


class DataFile(Source):
    def __init__(self, path: str, lines: Iterator[str], wanted: Spellings) -> None:
        head = list(islice(lines, HEAD_LINES))
        self.path = path
        self.delimiter, start, header, self._header_line = layout.layout(path, head, wanted)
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

    def place(self, column: int) -> Span | None:
        return self._span(self.header, self._header_line + 1, column) if self.header else None

    def _rows(self, lines: Iterator[str]) -> Iterator[tuple[Cells, int]]:
        """Each row, and the line on which it starts."""
        start = self._lines_read
        plain = ("\n" if "#" in text and COMMENT.match(text) else text for text in lines)
        reader, line = layout.reader(chain(plain, [END]), self.delimiter), start + 1
        try:
            for row in reader:
                self._lines_read = start + reader.line_num
                following = self._lines_read + 1
                if following > line + 1:
                    self._check_quotes(row, line)
                if (row and row[0] and row[0][0] != "#" and not row[0].isspace()) or is_row(row):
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

    def batches(self, numbers: list[int], words: int | None, gaps: Gaps) -> Iterator[Rows]:
        reader = NumberColumns(numbers, self.delimiter, self.fault)
        size = max(1, CHUNK_CELLS // self.width)
        used = numbers if words is None else [*numbers, words]

        def by_cells(rows: Iterator[tuple[Cells, int]]) -> Iterator[Rows]:
            chunk = list(islice(rows, max(size, HEAD_LINES)))
            for row, line in chunk:
                if len(row) != self.width:
                    self._check_width(row, line)
            records = self._complete(chunk, used, gaps)
            if records and (gaps.skip or not gaps.count):
                names = [] if words is None else [row[words] for row, _ in records]
                yield reader.read(records)._replace(words=names)

        while lines := list(islice(self._lines, size)):
            rows = reader.read_plain(lines, self.width) if words is None else None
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
        text = Text(self.path, self.delimiter.join(row), line)
        return Span(text, start, start + len(row[column]))
