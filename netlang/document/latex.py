"""A document as LaTeX, to go inside someone's own."""

from collections.abc import Sequence

from netlang.document import markup, tree
from netlang.document.fitting import MOST_UNBROKEN_ROWS, PageTex, fitted, gap_between, height
from netlang.document.notation import Tex
from netlang.document.numbers import tex_number
from netlang.document.tree import Shape
from netlang.document.typesetter import Typesetter
from netlang.maths.numbers import Number

MOST_UNBROKEN_LINES = 36  # more may not fit a page, and what runs past its foot is lost


class Latex(Typesetter):
    notation = Tex()
    remark_heading = "note"
    row_end = " \\\\\n"

    def words(self, text: str) -> str:
        return markup.tex(text)

    def number(self, value: Number | float) -> str:
        return f"${tex_number(super().number(value))}$"

    def paragraph(self, text: str, style: str) -> str:
        if style == "strong":  # a heading, which stays with what follows
            return f"\\medskip\\noindent\\textbf{{{text}}}\\nopagebreak\n"
        return f"\\emph{{{text}}}\n" if style == "emphasis" else f"{text}\n"

    def bullets(self, items: list[str]) -> str:
        return _environment("itemize", "\n".join(f"  \\item {item}" for item in items))

    def equations(self, lines: Sequence[tree.Equation]) -> str:
        rows = list(fitted(lines, PageTex(marks=True)))
        gap = gap_between(rows)
        chains = []
        for chain in rows:
            keep = "*" if sum(map(height, chain)) <= MOST_UNBROKEN_ROWS else ""
            chains.append("  " + f" \\\\{keep}{gap}\n  ".join(chain))
        text = _environment("align*", f" \\\\{gap}\n".join(chains))
        if sum(map(height, text.splitlines()[1:-1])) > MOST_UNBROKEN_ROWS:
            return f"\\begingroup\\allowdisplaybreaks\n{text}\\endgroup\n"
        return text

    def between(self, above: tree.Block, below: tree.Block) -> str:
        """Equations belong to the paragraph that leads to them, and stay on its page."""
        if isinstance(above, tree.Paragraph) and isinstance(below, tree.Paragraph):
            return "\n\\noindent\n" if above.style == "strong" and below.style != "strong" else "\n"
        return (
            "" if isinstance(above, tree.Paragraph) and isinstance(below, tree.Equations) else "\n"
        )

    def code(self, text: str, language: str) -> str:
        """Not `verbatim`, which the text itself could end."""
        lines = (self.words(line).replace(" ", "~") for line in text.split("\n"))
        return _environment("flushleft", self.row_end.join(f"\\texttt{{~{x}}}" for x in lines))

    def image(self, image: tree.Image) -> str:
        return f"\\includegraphics{{{image.path}}}\n"

    def head(self, shape: Shape, headings: Sequence[str]) -> str:
        columns = ["l" if i in shape.words else "r" for i in range(len(shape.widths))]
        if shape.rule:
            columns.insert(shape.rule, "|")
        head = f"{{{''.join(columns)}}}\n{self.row(shape, headings)}  \\hline\n"
        if shape.length > MOST_UNBROKEN_LINES:
            return f"% needs \\usepackage{{longtable}}\n\\begin{{longtable}}[l]{head}  \\endhead\n"
        return f"\\begin{{tabular}}{head}"

    def before(self, shape: Shape, column: int) -> str:
        return " & " if column > 0 else "  "

    def foot(self, shape: Shape) -> str:
        return "\\end{longtable}\n" if shape.length > MOST_UNBROKEN_LINES else "\\end{tabular}\n"


def _environment(name: str, body: str) -> str:
    return f"\\begin{{{name}}}\n{body}\n\\end{{{name}}}\n"
