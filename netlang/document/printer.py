"""The walk over a document, which prints plain text, CSV and JSON; and the table of formats."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from netlang.document import markup, tree
from netlang.document.numbers import fixed, precise
from netlang.document.tree import Document, TableLayout
from netlang.errors import screen_width
from netlang.maths.formula import Expression, Formula
from netlang.maths.numbers import Number

if TYPE_CHECKING:
    from netlang.document.notation import Unicode

# The walk over a document, which prints plain text. Each other format changes what it must.


class Printer:
    is_padded = True  # whether a table's columns line up in the text itself
    narrowest = 1
    remark_heading = ""  # with none, a row's remarks trail after the table
    row_end = "\n"
    row_separator = ""

    def __init__(self, digits: int = 4) -> None:
        self.digits = digits

    @cached_property
    def notation(self) -> "Unicode":
        """Loaded with the first formula, since a short answer has none."""
        from netlang.document.notation import Unicode

        return Unicode()

    def write(self, document: tree.Document) -> str:
        return b"".join(self.pieces(document)).decode()

    def pieces(self, document: tree.Document) -> Iterator[bytes]:
        for position, block in enumerate(document):
            if position > 0:
                yield self.between(document[position - 1], block).encode()
            if isinstance(block, tree.LongTable):
                from netlang.document.long_tables import stream  # which needs NumPy

                yield from stream(block, self)
            else:
                yield self.block(block).encode()

    def between(self, above: tree.Block, below: tree.Block) -> str:
        return "\n"

    def block(self, block: tree.Block) -> str:
        match block:
            case tree.Paragraph(content, style):
                return self.paragraph(self.inline(content), style)
            case tree.Bullets(items):
                return self.bullets([self.inline(item) for item in items])
            case tree.EquationBlock(lines):
                return self.equations(lines)
            case tree.Table():
                return self.table(block)
            case tree.Code(text, language):
                return self.code(text.removesuffix("\n"), language)
            case tree.Image():
                return self.image(block)
        raise NotImplementedError(f"{type(self).__name__} cannot print {type(block).__name__}")

    def inline(self, content: tree.Inline) -> str:
        match content:
            case str():
                return self.words(content)
            case list():
                return "".join(map(self.inline, content))
            case tree.Maths(formula):
                return self.maths(formula)
            case Expression():
                return self.maths(content)
        return self.number(content)

    def words(self, text: str) -> str:
        return text

    def number(self, value: Number | float) -> str:
        return fixed(value, self.digits)

    def maths(self, formula: Formula) -> str:
        return self.words(self.notation.write(formula))

    def paragraph(self, text: str, style: str) -> str:
        return f"{text}\n"

    def bullets(self, items: list[str]) -> str:
        return "".join(f"- {item}\n" for item in items)

    def equations(self, lines: Sequence[tree.EquationLine]) -> str:
        from netlang.document.stacking import has_matrix

        if any(map(has_matrix, lines)):
            return self.matrices(lines)
        return "".join(f"{self.equation(line)}\n" for line in lines)

    def matrices(self, lines: Sequence[tree.EquationLine]) -> str:
        """Equations of which some hold a matrix."""
        from netlang.document.stacking import stacked

        return "\n".join(f"{stacked(line, self.remark(line))}\n" for line in lines)

    def equation(self, line: tree.EquationLine) -> str:
        sign, write = self.notation.sign, self.notation.write
        chain = " ".join(f"{sign(relation)} {write(side)}" for relation, side in line.steps)
        return self.words(f"{write(line.left)} {chain}{self.remark(line)}")

    def remark(self, line: tree.EquationLine) -> str:
        remark = ": ".join(filter(None, (line.remark, line.reason)))
        return f"   ({remark})" if remark else ""

    def code(self, text: str, language: str) -> str:
        return f"{text}\n"

    def image(self, image: tree.Image) -> str:
        return f"{image.description}\n"

    def table(self, table: tree.Table) -> str:
        headings, *rows = (list(map(self.inline, row)) for row in (table.headings, *table.rows))
        columns = zip(headings, *rows, strict=True)
        widths = [max(self.narrowest, *map(self.width, column)) for column in columns]
        shape = TableLayout(widths, len(rows), table.rule, table.words)
        if table.remarks:
            shape, headings = self.with_remarks(shape, headings)
            remarks = (", ".join(map(self.inline, each)) for each in table.remarks)
            lines = map(partial(self._remarked, shape), rows, remarks)
        else:
            lines = map(partial(self.row, shape), rows)
        return self.head(shape, headings) + self.row_separator.join(lines) + self.foot(shape)

    def with_remarks(
        self, shape: TableLayout, headings: list[str]
    ) -> tuple[TableLayout, list[str]]:
        if not self.remark_heading:
            return shape, headings
        widths = [*shape.widths, max(self.narrowest, len(self.remark_heading))]
        return shape._replace(widths=widths, words=[len(headings)]), [
            *headings,
            self.remark_heading,
        ]

    def _remarked(self, shape: TableLayout, cells: Sequence[str], remark: str) -> str:
        line = "".join(self.cell(shape, column, text) for column, text in enumerate(cells))
        if self.remark_heading:
            return line + self.before(shape, len(cells)) + remark + self.row_end
        return (f"{line}   {remark}" if remark else line) + self.row_end

    def width(self, cell: str) -> int:
        return screen_width(cell)

    def head(self, shape: TableLayout, headings: Sequence[str]) -> str:
        dashes = self.row(shape, ["-" * width for width in shape.widths])
        return self.row(shape, headings) + dashes.replace("|", "+").replace(" ", "-")

    def row(self, shape: TableLayout, cells: Sequence[str]) -> str:
        line = "".join(self.cell(shape, column, text) for column, text in enumerate(cells))
        is_open_ended = self.is_padded and self.row_end == "\n"
        return (line.rstrip() if is_open_ended else line) + self.row_end

    def cell(self, shape: TableLayout, column: int, text: str) -> str:
        """With what comes before it, so that a row is its cells joined and then `row_end`."""
        gap = " " * (shape.widths[column] - screen_width(text)) if self.is_padded else ""
        return self.before(shape, column) + (text + gap if column in shape.words else gap + text)

    def before(self, shape: TableLayout, column: int) -> str:
        if column == 0:
            return ""
        return " | " if column == shape.rule else "  "

    def foot(self, shape: TableLayout) -> str:
        return ""


# Where a format's name meets its printer.


class Format(NamedTuple):
    ending: str | None  # with none, it is only ever part of a page
    module: str
    printer: str


FORMATS = {
    "text": Format(".txt", "printer", "Printer"),
    "json": Format(".json", "printer", "Json"),
    "csv": Format(".csv", "printer", "Csv"),
    "markdown": Format(".md", "markdown", "Markdown"),
    "latex": Format(".tex", "latex", "Latex"),
    "typst": Format(".typ", "typst", "Typst"),
    "html": Format(None, "html", "Html"),
}


def endings(but: str = "") -> dict[str, str]:
    """The format that each ending of a file's name stands for."""
    return {each.ending: name for name, each in FORMATS.items() if each.ending and name != but}


def format_names(but: str = "") -> str:
    return " ".join(endings(but).values())


class Printable:
    """Has a `_document` for a page, and may have others for a terminal and for programs."""

    def _document(self, digits: int) -> Document:
        raise NotImplementedError

    def _for_terminal(self, digits: int) -> Document:
        return self._document(digits)

    def _for_spreadsheet(self, digits: int) -> Document:
        return self._document(digits)

    def _for_program(self, digits: int) -> Document:
        return self._document(digits)

    def _pieces(self, format: str, digits: int) -> Iterator[bytes]:
        _, module, printer = FORMATS[format]
        document = {
            "text": self._for_terminal,
            "csv": self._for_spreadsheet,
            "json": self._for_program,
        }.get(format, self._document)
        # Only the printer in use is imported, since a short command's time is mostly imports.
        make = getattr(import_module(f"netlang.document.{module}"), printer)
        yield from make(digits).pieces(document(digits))


# CSV and JSON. Programs read them, so nothing is padded, and no decimal is rounded.


class Csv(Printer):
    is_padded = False

    def words(self, text: str) -> str:
        return markup.csv(text)

    def number(self, value: Number | float) -> str:
        return precise(value)

    def head(self, shape: TableLayout, headings: Sequence[str]) -> str:
        return self.row(shape, headings)

    def before(self, shape: TableLayout, column: int) -> str:
        return "," if column > 0 else ""


class Json(Csv):
    row_end = "]"
    row_separator = ","

    def block(self, block: tree.Block) -> str:
        if isinstance(block, tree.Data):
            return self.value(block.value) + "\n"
        return super().block(block)

    def value(self, value: object) -> str:
        """`json` alone would write an exact decimal by way of a float, and lose its digits."""
        if isinstance(value, dict):
            entries = (f"{self.words(key)}: {self.value(item)}" for key, item in value.items())
            return "{" + ", ".join(entries) + "}"
        if isinstance(value, list):
            return "[" + ", ".join(map(self.value, value)) + "]"
        if isinstance(value, Number | float) and not isinstance(value, bool):
            return self.number(value)
        return json.dumps(value, ensure_ascii=False)

    def words(self, text: str) -> str:
        return self.value(text)

    def head(self, shape: TableLayout, headings: Sequence[str]) -> str:
        return f'{{\n  "columns": [{", ".join(headings)}],\n  "rows": ['

    def before(self, shape: TableLayout, column: int) -> str:
        return ", " if column > 0 else "\n    ["

    def foot(self, shape: TableLayout) -> str:
        return "\n  ]\n}\n"


# What LaTeX and Typst have in common: mathematics stands between dollar signs.


class Typesetter(Printer):
    def maths(self, formula: Formula) -> str:
        from netlang.document.notation import Name

        if isinstance(formula, Name) and not markup.subscripted(formula.text):
            return self.words(formula.text)
        return f"${self.notation.write(formula)}$"
