"""Where a file's table starts, what parts its cells, and whether it has a header."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from netlang.errors import NetlangError, Source, Span, counted, error, listing, spelt
from netlang.formats.data.columns import (
    MISSING,
    class_key,
    heading_key,
    is_number,
    is_value,
    spaced,
)

Cells = list[str]
Spellings = Sequence[Sequence[str]]  # for each column needed, the headings that it may have
DELIMITERS = ("\t", ";", ",", "|", " ")
_OPEN = re.compile(r'(^|[,;\t|])"[^"]*$')
NUMBERED = 10  # so many columns that start with 0, 1, 2 … are headed by their numbers
COMMENT = re.compile(r"\s*(#+( |$)|```\w*\s*$)")  # or the fence of a table copied from Markdown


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
    if not any(map(str.strip, row)) or re.match(r"\s*#+ ", row[0]) or row == ["#"]:
        return False
    return not re.match(r"\s*#(?!$|[A-Z][A-Z/0]+[!?]?$)", row[0]) or any(map(is_number, row))


def layout(name: str, head: list[str], wanted: Spellings, words: Set[str]) -> Layout:
    """`words` are those that the net knows, by their keys."""
    lines = _whole_rows(["" if COMMENT.match(line) else line for line in head])
    tables = {delimiter: [split(line, delimiter) for line in lines] for delimiter in DELIMITERS}
    found = _by_headings(tables, wanted) or _by_words(name, tables, len(wanted), words)
    found = found or _by_numbers(name, tables, wanted)
    if 0 < found.start < len(head):  # R quotes its row names, and gives them no heading
        above, below = head[found.start - 1 : found.start + 1]
        header, row = split(above, found.delimiter), split(below, found.delimiter)
        has_row_name = above[0] == below[0] == '"' and below.count('"') < 2 * len(row)
        if has_row_name and len(row) == len(header) + 1:
            return Layout(found.delimiter, found.start, ["", *header], found.start - 1)
    return found if found.header else _with_commented_header(name, found, head, wanted)


def _whole_rows(lines: list[str]) -> list[str]:
    """A quoted cell that runs over a line's end is joined up, and leaves the next line blank."""
    for i in reversed(range(len(lines) - 1)):
        if lines[i].count('"') % 2 and lines[i + 1].count('"') % 2 and _OPEN.search(lines[i]):
            lines[i : i + 2] = f"{lines[i].rstrip()} {lines[i + 1]}", ""
    return lines


def _heads(row: Cells, wanted: Spellings) -> bool:
    if len(row) < len(wanted):
        return False
    keys = {heading_key(cell) for cell in row if not is_number(cell)}
    return all(any(heading_key(word) in keys for word in words) for words in wanted)


def _by_headings(tables: dict[str, list[Cells]], wanted: Spellings) -> Layout | None:
    for i in range(len(tables[" "])):
        for delimiter, rows in tables.items():
            if not _heads(rows[i], wanted):
                continue
            below = next(filter(is_row, tables[" "][i + 1 :]), [])
            if delimiter == " " and (len(below) < len(rows[i]) or not _values_in(below)):
                continue  # a title that mentions the inputs
            return Layout(delimiter if len(rows[i]) > 1 else ";", i + 1, rows[i], i)
    return None


def _with_commented_header(name: str, found: Layout, head: list[str], wanted: Spellings) -> Layout:
    """NumPy and gnuplot put the header in a comment, as in `# x2 x1` or `# columns: x2, x1`."""
    width = _filled(split(head[found.start], found.delimiter))
    for i, line in enumerate(head[: found.start]):
        for delimiter in DELIMITERS:
            header = split(re.sub(r"^\s*#+(.*: )?", "", line), delimiter)
            if line.lstrip().startswith("#") and len(header) == width and _heads(header, wanted):
                return found._replace(header=header, header_line=i)
    above = spaced("".join(head[: found.start]))
    phrases = [[spaced(word) for word in words if not is_number(word)] for words in wanted]
    places = [max(map(above.find, choices), default=-1) for choices in phrases]
    if -1 not in places and places != sorted(places):
        message = "the columns could be in the net's order, or in the one that this text suggests"
        raise _refusal(name, head[0].strip(), 0, message, "add a header line")
    return found


def _by_words(
    name: str, tables: dict[str, list[Cells]], count: int, known: Set[str]
) -> Layout | None:
    """For a table with too few numbers for the inputs, whose rows are told by their width."""
    widths = {d: Counter(len(row) for row in tables[d] if is_row(row)) for d in DELIMITERS}
    usual = [(*found, d) for d in DELIMITERS for found in widths[d].most_common(1)]
    width, times, delimiter = max(usual, key=lambda x: (x[0] > 1, x[1]), default=(0, 0, ""))
    if width < min(2, count) or 2 * times <= widths[delimiter].total():
        return None
    rows = tables[delimiter]
    full = [row for row in rows if is_row(row) and len(row) == width]
    columns = [
        [cell for cell in column if cell not in MISSING] for column in zip(*full, strict=True)
    ]
    of_numbers = sum(any(map(is_number, cells)) for cells in columns)
    of_words = [cells for cells in columns if not any(map(is_number, cells))]
    if of_numbers >= count or all(is_value(cell) for cells in of_words for cell in cells[1:]):
        return None
    least = width if any(row[-1] for row in full) else width - 1  # rows may end in a delimiter
    first = next(
        i
        for i, row in enumerate(rows)
        if is_row(row) and len(row) >= least and _filled(row) >= min(2, _filled(full[-1]))
    )
    below = [row for row in full if row is not rows[first]]
    if _is_header(name, rows[first], first, delimiter, below, known):
        return Layout(delimiter, first + 1, rows[first], first)
    return Layout(delimiter, first)


def _is_header(
    name: str, row: Cells, line: int, delimiter: str, below: list[Cells], known: Set[str]
) -> bool:
    """Headings are no numbers, and seldom come again in their own columns."""
    tops = [
        (class_key(top), [class_key(other[i]) for other in below if other[i] not in MISSING])
        for i, top in enumerate(row[: len(below[0]) if below else len(row)])
        if top not in MISSING
    ]
    if over_numbers := [top for top, cells in tops if any(map(is_number, cells))]:
        return not any(map(is_number, over_numbers))
    recurs = [
        top in cells or top in known
        for top, cells in tops
        if top in known or len({top, *cells}) <= len(cells)  # or else they name the rows
    ]
    if 2 * sum(recurs) > len(recurs):
        return False
    if any(recurs) and 2 * sum(recurs) == len(recurs):
        hint = f"give each column a heading that is none of its words, or use {spelt('columns')}"
        text = delimiter.join(row)
        raise _refusal(name, text, line, "this line could be the header, or the first row", hint)
    return True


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
    if rows[first][:NUMBERED] == list(map(str, range(NUMBERED))):  # the same, with no index
        is_bare = all(map(is_number, rows[first]))
        return Layout(best, first + 1, None if is_bare else rows[first], first)
    found = _above(name, rows, first, best, count)
    is_headed = found.header is not None and _filled(found.header) == 2
    if best == "," and len(rows[first]) == 2 and len(full[";"]) == len(full[","]) and not is_headed:
        message = "this comma may part two columns, or mark the decimals"
        hint = "add a header line, which shows how many columns there are"
        raise _refusal(name, ",".join(rows[first]), first, message, hint)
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
        has_gaps = any(cell and cell in MISSING for cell in row)
        is_as_long = _filled(row) >= width or (
            len(row) == len(full) and 2 * _values_in(row) > _values_in(full)
        )
        if (_values_in(row) or has_gaps) and (is_as_long or is_alike):
            start = i
            continue
        if i and _are_units(row, rows[i - 1], width):
            message = "this looks like a row of units below the header"
            raise _refusal(name, delimiter.join(row), i, message, "remove it")
        is_from_r = len(row) == width - 1 and full[0] == "1" and (delimiter == " " or len(row) > 1)
        if _filled(row) >= count and (len(row) >= width or is_from_r):
            return Layout(delimiter, start, row, i)
        break
    if _heads_numbers(name, rows, start, delimiter):
        return Layout(delimiter, start + 1, rows[start], start)
    return Layout(delimiter, start)


def _heads_numbers(name: str, rows: list[Cells], line: int, delimiter: str) -> bool:
    """Yes and no are values, but above columns of numbers they are headings."""
    row, below = rows[line], list(filter(is_row, rows[line + 1 :]))
    if any(map(is_number, row)):
        return False
    words = [column for column, cell in enumerate(row) if cell not in MISSING]
    cells = {other[column] for other in below for column in words if column < len(other)}
    numbers = set(filter(is_number, cells))
    if numbers and all(map(is_value, row)) and (numbers <= {"0", "1"} or cells & set(row)):
        message = "this line could be the header, or a row of 1s and 0s"
        raise _refusal(name, delimiter.join(row), line, message, "head the columns otherwise")
    return bool(numbers)


def _refusal(name: str, text: str, line: int, message: str, hint: str) -> NetlangError:
    return error(message, Span(Source(name, text, line + 1), 0, len(text)), hint)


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
