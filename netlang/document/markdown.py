"""A document as Markdown, with GitHub's tables."""

import re
from collections.abc import Sequence

from netlang.document import markup, tree
from netlang.document.printer import Printer
from netlang.document.stacking import has_matrix
from netlang.document.tree import Shape


class Markdown(Printer):
    narrowest = len("-:")
    remark_heading = "note"
    row_end = " |\n"

    def words(self, text: str) -> str:
        return markup.markdown(text)

    def paragraph(self, text: str, style: str) -> str:
        mark = {"plain": "", "emphasis": "*", "strong": "**"}[style]
        return f"{mark}{markup.markdown_start(text)}{mark}\n"

    def bullets(self, items: list[str]) -> str:
        return super().bullets(list(map(markup.markdown_start, items)))

    def equations(self, lines: Sequence[tree.Equation]) -> str:
        if any(map(has_matrix, lines)):  # Markdown has no matrices, but keeps a listing's columns
            return self.code(self.matrices(lines).removesuffix("\n"), "text")
        return self.bullets(list(map(self.equation, lines)))

    def code(self, text: str, language: str) -> str:
        fence = max(["``", *re.findall("`+", text)], key=len) + "`"
        return f"{fence}{language}\n{text}\n{fence}\n"

    def image(self, image: tree.Image) -> str:
        # The space keeps pandoc from printing the description as a caption.
        return f"![{self.words(image.description)}]({image.path})&nbsp;\n"

    def head(self, shape: Shape, headings: Sequence[str]) -> str:
        marks = [
            "-" * (width - 1) + ("-" if column in shape.words else ":")
            for column, width in enumerate(shape.widths)
        ]
        return self.row(shape, headings) + self.row(shape, marks)

    def before(self, shape: Shape, column: int) -> str:
        return " | " if column > 0 else "| "
