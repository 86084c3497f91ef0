"""How each format lays a table out. Short tables and endless ones both go through here."""

import json
from collections.abc import Callable, Sequence
from typing import NamedTuple

from netlang.document import markup
from netlang.document.numbers import fixed, precise, tex_number
from netlang.errors import screen_width
from netlang.maths.numbers import Number


class Layout(NamedTuple):
    """`rule` is the first column right of the inputs. `words` are the columns that hold text."""

    format: str
    widths: Sequence[int]
    rule: int = 0
    words: Sequence[int] = ()

    def cell(self, column: int, text: str) -> str:
        """With what comes before it, so that a row is its cells joined and then `end`."""
        if self.format in ("csv", "json"):
            between = "," if self.format == "csv" else ", "
            return (between if column else "" if self.format == "csv" else ",\n    [") + text
        gap = " " * (self.widths[column] - screen_width(text))
        text = text + gap if column in self.words else gap + text
        if self.format == "text":
            return ("" if not column else " | " if column == self.rule else "  ") + text
        if self.format == "markdown":
            return (" | " if column else "| ") + text
        return (" & " if column else "  ") + text

    @property
    def end(self) -> str:
        return {"json": "]", "markdown": " |\n", "latex": " \\\\\n"}.get(self.format, "\n")

    def row(self, cells: Sequence[str]) -> str:
        line = "".join(self.cell(column, text) for column, text in enumerate(cells))
        return (line.rstrip() if self.format == "text" else line) + self.end

    def head(self, headings: Sequence[str]) -> str:
        if self.format == "json":
            return f'{{\n  "columns": [{", ".join(headings)}],\n  "rows": ['
        line = self.row(headings)
        if self.format == "text":
            dashes = "".join(self.cell(i, "-" * width) for i, width in enumerate(self.widths))
            return line + dashes.replace("|", "+").replace(" ", "-") + "\n"
        if self.format == "markdown":
            marks = [
                "-" * (w - 1) + ("-" if i in self.words else ":") for i, w in enumerate(self.widths)
            ]
            return line + self.row(marks)
        if self.format == "latex":
            aligns = ["l" if i in self.words else "r" for i in range(len(self.widths))]
            aligns.insert(self.rule, "|" if self.rule else "")
            return f"\\begin{{tabular}}{{{''.join(aligns)}}}\n{line}  \\hline\n"
        return line

    @property
    def foot(self) -> str:
        return {"json": "\n  ]\n}\n", "latex": "\\end{tabular}\n"}.get(self.format, "")


def narrowest(format: str) -> int:
    return 2 if format == "markdown" else 1  # room for the '-:' under a heading


def words(format: str, text: str) -> str:
    escape: dict[str, Callable[[str], str]] = {
        "json": lambda text: json.dumps(text, ensure_ascii=False),
        "csv": markup.csv,
        "markdown": markup.markdown,
        "latex": markup.tex,
    }
    return escape.get(format, str)(text)


def name(format: str, text: str) -> str:
    is_maths = format == "latex" and markup.subscripted(text)
    return f"${markup.tex_name(text)}$" if is_maths else words(format, text)


def number(format: str, value: Number | float, digits: int) -> str:
    if format in ("json", "csv"):
        return precise(value)
    text = fixed(value, digits)
    return f"${tex_number(text)}$" if format == "latex" else text


def table(
    format: str,
    headings: Sequence[str],
    rows: Sequence[Sequence[str]],
    rule: int = 0,
    words: Sequence[int] = (),
) -> str:
    """A short table, of cells that are spelt for the format already."""
    columns = zip(headings, *rows, strict=True)
    layout = Layout(
        format, [max(narrowest(format), *map(screen_width, c)) for c in columns], rule, words
    )
    return layout.head(headings) + "".join(map(layout.row, rows)) + layout.foot
