"""A document as HTML that needs no style sheet."""

from collections.abc import Sequence
from html import escape

from netlang.document import tree
from netlang.document.notation import Name, Unicode
from netlang.document.numbers import typeset
from netlang.document.printer import Printer
from netlang.document.stacking import Grid, Marked, has_matrix, split
from netlang.document.tree import TableLayout
from netlang.maths.formula import Expression, Formula
from netlang.maths.notation import Written
from netlang.maths.numbers import Number

_MATRIX = (
    "display:inline-grid;vertical-align:middle;text-align:right;gap:0 0.8em;margin:0.2em;"
    "padding:0 0.4em;border:solid;border-width:0 1.5px;border-radius:0.4em"
)
_LOW, _HIGH, _LOW_END, _HIGH_END = "\ufdd0\ufdd1\ufdd2\ufdd3"  # Unicode keeps these out of all text
_TAGS = str.maketrans({_LOW: "<sub>", _LOW_END: "</sub>", _HIGH: "<sup>", _HIGH_END: "</sup>"})


class _WithScripts(Unicode):
    """Marks the scripts that Unicode has no letters for, so that they outlast the escaping."""

    def scripted(self, base: Formula, low: str | Expression, high: str) -> str:
        stem = super().scripted(base, "", "")
        below = super().scripted(base, low, "").removeprefix(stem)
        above = super().scripted(base, "", high).removeprefix(stem)
        if below.startswith("_"):
            below = _LOW + below[1:] + _LOW_END
        if above.startswith("^"):
            above = _HIGH + above[1:] + _HIGH_END
        return stem + below + above

    def symbol(self, symbol: Expression) -> Written:
        if isinstance(symbol, Name):
            return Written(self.name(symbol.text))
        return super().symbol(symbol)


class _WithMatrices(Marked, _WithScripts):
    """For a chain, which has room for a grid."""


class Html(Printer):
    notation = _WithScripts()
    is_padded = False
    remark_heading = "note"
    row_end = "</td></tr>\n"

    def words(self, text: str) -> str:
        return escape(text, quote=False).replace("\n", "<br />\n").translate(_TAGS)

    def number(self, value: Number | float) -> str:
        return typeset(super().number(value))

    def paragraph(self, text: str, style: str) -> str:
        tag = {"emphasis": "em", "strong": "strong"}.get(style)
        return f"<p><{tag}>{text}</{tag}></p>\n" if tag else f"<p>{text}</p>\n"

    def bullets(self, items: list[str]) -> str:
        return "<ul>\n" + "".join(f"<li>{item}</li>\n" for item in items) + "</ul>\n"

    def equations(self, lines: Sequence[tree.EquationLine]) -> str:
        if any(map(has_matrix, lines)):
            return self.matrices(lines)
        return self.bullets(list(map(self.equation, lines)))

    def matrices(self, lines: Sequence[tree.EquationLine]) -> str:
        return "".join(f"<p>{self._chain(line)}</p>\n" for line in lines)

    def _chain(self, line: tree.EquationLine) -> str:
        """Each step is a box, so that a narrow window breaks the chain at an = sign."""
        write = _WithMatrices().write
        boxes = [self.words(write(line.left))]
        for relation, side in line.steps:
            pieces = split(f"{relation} {write(side)}")
            step = "".join(self.words(x) if isinstance(x, str) else self._matrix(x) for x in pieces)
            boxes.append(f'<span style="display:inline-block">{step}</span>')
        return " ".join(boxes) + self.words(self.remark(line))

    def _matrix(self, grid: Grid) -> str:
        cells = "".join(f"<span>{self.words(cell)} </span>" for row in grid for cell in row)
        columns = f"grid-template-columns:repeat({len(grid[0])},auto)"
        return f'<span style="{_MATRIX};{columns}">{cells}</span>'

    def code(self, text: str, language: str) -> str:
        return f"<pre><code>{escape(text)}</code></pre>\n"

    def image(self, image: tree.Image) -> str:
        """It shrinks to fit a narrow screen as far as its text allows, and then it scrolls."""
        style = f"max-width:100%;min-width:{image.least_width:.0f}px;height:auto"
        svg = image.svg.replace("<svg", f'<svg style="{style}"', 1)
        return f'<div style="overflow-x:auto">{svg}</div>'

    def head(self, shape: TableLayout, headings: Sequence[str]) -> str:
        cells = "".join(f"<th {_style(shape, i)}>{text}</th>" for i, text in enumerate(headings))
        return f"<table>\n<thead>\n<tr>{cells}</tr>\n</thead>\n<tbody>\n"

    def before(self, shape: TableLayout, column: int) -> str:
        return ("</td>" if column > 0 else "<tr>") + f"<td {_style(shape, column)}>"

    def foot(self, shape: TableLayout) -> str:
        return "</tbody>\n</table>\n"


def _style(shape: TableLayout, column: int) -> str:
    return f'style="padding:0.15em 0.7em;text-align:{"left" if column in shape.words else "right"}"'
