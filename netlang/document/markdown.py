"""A document as Markdown, with GitHub's tables, and mathematics between dollar signs."""

import re
from collections.abc import Sequence
from math import ceil

from netlang.document import markup, measure, portable, tree
from netlang.document.notation import Name, Unicode
from netlang.document.numbers import tex_number
from netlang.document.printer import Printer
from netlang.document.tree import Shape
from netlang.maths.formula import Formula
from netlang.maths.numbers import Number

_MATHS = re.compile(r"(?<!\\)\$((?:\\.|[^$\\])+)\$")
_WORD = re.compile(r"(?<!\S)(\S+?)(?=[.,;:!?]{0,3}(?!\S))")


class Markdown(Printer):
    notation = portable.PortableTex()
    narrowest = len("-:")
    remark_heading = "note"
    row_end = " |\n"

    def inline(self, content: tree.Inline) -> str:
        if isinstance(content, list) and all(isinstance(part, str | Name) for part in content):
            text = "".join(
                Unicode().name(x.text) if isinstance(x, Name) else str(x) for x in content
            )
            if " " not in text or not any(isinstance(part, Name) for part in content):
                return self.words(text)  # so that Δ and w₁ are one word
        return super().inline(content)

    def number(self, value: Number | float) -> str:
        """Only a sign needs mathematics, of which GitHub sets a limited amount on a page."""
        text = super().number(value)
        return f"${tex_number(text)}$" if "-" in text or "e" in text else text

    def words(self, text: str) -> str:
        """A word with a sign is mathematics as a whole: GitHub reads no $ that touches a letter."""
        return "".join(
            f"${portable.as_maths(part, is_formula=True)}$"
            if portable.needs_maths(part)
            else markup.markdown(part)
            for part in _WORD.split(text)
        )

    def maths(self, formula: Formula) -> str:
        if isinstance(formula, Name) and not markup.subscripted(formula.text):
            return self.words(formula.text)
        return f"${self.notation.write(formula).strip()}$"

    def paragraph(self, text: str, style: str) -> str:
        mark = {"plain": "", "emphasis": "*", "strong": "**"}[style]
        return f"{mark}{markup.markdown_start(text)}{mark}\n"

    def bullets(self, items: list[str]) -> str:
        return super().bullets(list(map(markup.markdown_start, items)))

    def equations(self, lines: Sequence[tree.Equation]) -> str:
        return "\n".join(f"$$\n{tex}\n$$\n" for tex in portable.displays(lines))

    def code(self, text: str, language: str) -> str:
        fence = max(["``", *re.findall("`+", text)], key=len) + "`"
        return f"{fence}{language}\n{text}\n{fence}\n"

    def image(self, image: tree.Image, attributes: str = "") -> str:
        # The space keeps pandoc from printing the description as a caption.
        return f"![{markup.markdown(image.description)}]({image.path}){attributes}&nbsp;\n"

    def width(self, cell: str) -> int:
        """As it is set, since pandoc shares a page's width out by the dashes under the headings."""
        return super().width(
            _MATHS.sub(lambda found: "0" * ceil(2 * measure.width(found[1])), cell)
        )

    def head(self, shape: Shape, headings: Sequence[str]) -> str:
        marks = [
            "-" * (width - 1) + ("-" if column in shape.words else ":")
            for column, width in enumerate(shape.widths)
        ]
        return self.row(shape, headings) + self.row(shape, marks)

    def before(self, shape: Shape, column: int) -> str:
        return " | " if column > 0 else "| "
