"""Where a file's table starts, what parts its cells, and whether it has a header."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from netlang.data.words import MISSING, heading_key, is_number, is_value
from netlang.errors import Source, Span, counted, error, listing

Cells = list[str]
Spellings = Sequence[Sequence[str]]  # for each column needed, the headings that it may have
DELIMITERS = ("\t", ";", ",", "|", " ")
COMMENT = re.compile(r"\s*#+( |$)")


class Layout(NamedTuple):
    """Lines count from 0."""

    delimiter: str
    start: int
    header: Cells | None = None
    header_line: int = 0


def reader(lines: Iterable[str], delimiter: str) -> "csv._reader":  # type: ignore[name-defined]
    if delimiter == " ":
        lines = (line.strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def split(line: str, delimiter: str) -> Cells:
    return [cell.strip() for cell in next(reader([line], delimiter), [])]


def is_row(row: Cells) -> bool:
    """Not blank and not a comment. A spreadsheet's #N/A is a cell, and so is #7 beside numbers."""
    if not any(map(str.strip, row)):
        return False
    if re.match(r"\s*#+ ", row[0]) or row == ["#"]:
        return False
    return not re.match(r"\s*#(?!$|[A-Z][A-Z/0]+[!?]?$)", row[0]) or any(map(is_number, row))


def layout(name: str, head: list[str], wanted: Spellings) -> Layout:
    lines = ["" if COMMENT.match(line) else line for line in head]
    tables = {delimiter: [split(line, delimiter) for line in lines] for delimiter in DELIMITERS}
    found = _by_headings(tables, wanted) or _by_numbers(name, tables, wanted)
    if found.header is None:
        return _with_commented_header(found, head, wanted)
    below = "".join(head[found.start : found.start + 1])
    is_wider = len(split(below, found.delimiter)) == len(found.header) + 1
    if is_wider and re.match(r'"\d+"', below):  # R quotes its row names, and gives them no heading
        return found._replace(header=["", *found.header])
    return found


def _heads(row: Cells, wanted: Spellings) -> bool:
    if len(row) < len(wanted):
        return False
    keys = {heading_key(cell) for cell in row if not is_number(cell)}
    return all(any(heading_key(word) in keys for word in words) for words in wanted)


def _by_headings(tables: dict[str, list[Cells]], wanted: Spellings) -> Layout | None:
    spaced = tables[" "]
    for i in range(len(spaced)):
        for delimiter, rows in tables.items():
            if not _heads(rows[i], wanted):
                continue
            below = next(filter(is_row, spaced[i + 1 :]), [])
            if delimiter == " " and (len(below) < len(rows[i]) or not _values_in(below)):
                continue  # a title that mentions the inputs
            return Layout(delimiter if len(rows[i]) > 1 else ";", i + 1, rows[i], i)
    return None


def _with_commented_header(found: Layout, head: list[str], wanted: Spellings) -> Layout:
    """NumPy and gnuplot put the header in a comment, as in `# x2 x1`."""
    width = _filled(split(head[found.start], found.delimiter))
    for i, line in enumerate(head[: found.start]):
        for delimiter in DELIMITERS:
            header = split(line.strip().lstrip("#"), delimiter)
            if line.lstrip().startswith("#") and len(header) == width and _heads(header, wanted):
                return found._replace(header=header, header_line=i)
    return found


def _by_numbers(name: str, tables: dict[str, list[Cells]], wanted: Spellings) -> Layout:
    count = len(wanted)
    counts = {
        delimiter: [_values_in(row) if len(row) >= count and is_row(row) else -1 for row in rows]
        for delimiter, rows in tables.items()
    }
    # Where some inputs are words the table is still found, so that their column can be named.
    needed = min(count, max(max(found, default=-1) for found in counts.values()))
    if needed < 0:
        inputs = listing([words[0] for words in wanted])
        hint = f"it needs a column for {inputs}, parted by commas, semicolons or tabs"
        raise error(f"'{name}' has no row of {counted(count, 'number')}", hint=hint)
    full = {d: [i for i, values in enumerate(counts[d]) if values >= needed] for d in DELIMITERS}
    best = max(DELIMITERS, key=lambda d: (len(full[d]), any(tables[d][i][1:] for i in full[d])))
    rows, first = tables[best], full[best][0]
    if not needed or rows[first] == ["", *map(str, range(len(rows[first]) - 1))]:
        return Layout(best, first + 1, rows[first], first)  # all words, or as pandas heads an array
    found = _above(name, rows, first, best, count)
    is_headed = found.header is not None and _filled(found.header) == 2
    if best == "," and len(rows[first]) == 2 and len(full[";"]) == len(full[","]) and not is_headed:
        span = Span(Source(name, ",".join(rows[first]), first + 1), 0, len(rows[first][0]))
        hint = "add a header line, which shows how many columns there are"
        raise error("this comma may part two columns, or mark the decimals", span, hint)
    return found


def _above(name: str, rows: list[Cells], first: int, delimiter: str, count: int) -> Layout:
    """Above the first full row, a row with values is faulty data, and one without is a header."""
    full, start = rows[first], first
    width = _filled(full)
    for i in reversed(range(first)):
        row = rows[i]
        if not is_row(row):
            continue
        is_alike = all(is_value(a) == is_value(b) for a, b in zip(row, full, strict=False) if a)
        is_numbering = row[0].lower() == "no" and is_number(full[0])
        has_values = _values_in(row[1:] if is_numbering else row) > 0
        has_gaps = any(cell and cell in MISSING for cell in row)
        if (has_values or has_gaps) and (_filled(row) >= width or is_alike):
            start = i
            continue
        if i and _are_units(row, rows[i - 1], width):
            span = Span(Source(name, delimiter.join(row), i + 1), 0, len(row[0]))
            raise error("this looks like a row of units below the header", span, "remove it")
        is_from_r = len(row) == width - 1 and full[0] == "1" and delimiter == " "
        if _filled(row) >= count and (len(row) >= width or is_from_r):
            return Layout(delimiter, start, row, i)
        break
    return Layout(delimiter, start)


def _are_units(row: Cells, above: Cells, width: int) -> bool:
    """Units are bracketed, repeat or leave gaps, where the headings above them do not."""
    if len(row) != width or _filled(above) != width or _values_in(above):
        return False
    is_bracketed = all(cell[:1] in ("", "(", "[") for cell in row)
    return is_bracketed or not all(row[1:]) or len(set(row)) < len(row)


def _values_in(row: Cells) -> int:
    return sum(map(is_value, row))


def _filled(row: Cells) -> int:
    return sum(map(bool, row))
