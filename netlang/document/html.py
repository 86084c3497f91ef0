"""A document as HTML that needs no style sheet."""

from collections.abc import Sequence
from html import escape

from netlang.document import tree
from netlang.document.printer import Printer
from netlang.document.stacking import Grid, Marked, has_matrix, split
from netlang.document.tree import Shape

_MATRIX = (
    "display:inline-grid;vertical-align:middle;text-align:right;gap:0 0.8em;margin:0.2em;"
    "padding:0 0.4em;border:solid;border-width:0 1.5px;border-radius:0.4em"
)


class Html(Printer):
    is_padded = False
    remark_heading = "note"
    row_end = "</td></tr>\n"

    def words(self, text: str) -> str:
        return escape(text, quote=False).replace("\n", "<br />\n")

    def paragraph(self, text: str, style: str) -> str:
        tag = {"emphasis": "em", "strong": "strong"}.get(style)
        return f"<p><{tag}>{text}</{tag}></p>\n" if tag else f"<p>{text}</p>\n"

    def bullets(self, items: list[str]) -> str:
        return "<ul>\n" + "".join(f"<li>{item}</li>\n" for item in items) + "</ul>\n"

    def equations(self, lines: Sequence[tree.Equation]) -> str:
        if any(map(has_matrix, lines)):
            return self.matrices(lines)
        return self.bullets(list(map(self.equation, lines)))

    def matrices(self, lines: Sequence[tree.Equation]) -> str:
        return "".join(f"<p>{self._chain(line)}</p>\n" for line in lines)

    def _chain(self, line: tree.Equation) -> str:
        """Each step is a box, so that a narrow window breaks the chain at an = sign."""
        write = Marked().write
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
        return image.svg.replace("<svg", '<svg style="max-width:100%;height:auto"', 1)

    def head(self, shape: Shape, headings: Sequence[str]) -> str:
        cells = "".join(f"<th {_style(shape, i)}>{text}</th>" for i, text in enumerate(headings))
        return f"<table>\n<thead>\n<tr>{cells}</tr>\n</thead>\n<tbody>\n"

    def before(self, shape: Shape, column: int) -> str:
        return ("</td>" if column > 0 else "<tr>") + f"<td {_style(shape, column)}>"

    def foot(self, shape: Shape) -> str:
        return "</tbody>\n</table>\n"


def _style(shape: Shape, column: int) -> str:
    return f'style="padding:0.15em 0.7em;text-align:{"left" if column in shape.words else "right"}"'
