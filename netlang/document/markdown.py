"""A document as Markdown, with GitHub's tables, and mathematics between dollar signs."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from math import ceil

from netlang.document import latex, markup, tree
from netlang.document.latex import PageTex, fitted, gap_between, height
from netlang.document.notation import Name, Unicode
from netlang.document.numbers import tex_number
from netlang.document.printer import Printer
from netlang.document.tree import EquationLine, TableLayout
from netlang.maths.formula import Formula
from netlang.maths.numbers import Number

# The part of TeX's mathematics that LaTeX, pandoc, MathJax and KaTeX all read alike.

# Inside \text they differ on what a backslash means, so these stand outside it. The braces and
# the names keep Markdown from seeing a tag, a link or the edge of a cell.
_SPECIAL = {
    **{c: f"\\{c}" for c in "#$%&_"},
    **{c: f"{{{c}}}" for c in "<>@"},
    "{": r"\lbrace ",
    "}": r"\rbrace ",
    "[": r"{\lbrack}",
    "]": r"{\rbrack}",
    "\\": r"\backslash ",
    "|": r"\vert ",
    "*": r"{\ast}",
    "~": r"{\sim}",
    "^": r"\hat{\ }",
    "`": r"\grave{\ }",
    '"': "{}''",
}
_SCRIPTS = markup.ALL_LOW + markup.ALL_HIGH

MOST_UNBROKEN_ROWS = 12  # in one display, which no page can break


class PortableTex(PageTex):
    margin = ""

    def words(self, text: str) -> str:
        return as_maths(text, is_formula=False)

    def function(self, name: str) -> str:
        if name.endswith("′") or markup.subscripted(name):
            return super().function(name)
        return self.words(name)

    def blank(self, digits: str) -> str:
        """GitHub refuses every macro that hides text, and pandoc 2 reads only whole lengths."""
        return rf"\hspace{{{round(latex.width(digits) * latex.POINTS)}pt}}"

    def remark(self, equation: EquationLine) -> str:
        return ": ".join(filter(None, (equation.remark, equation.reason)))


def displays(equations: Sequence[EquationLine]) -> Iterator[str]:
    """No page can break inside one, so a long run of equations makes several."""
    chains = list(fitted(equations, PortableTex(marks=True)))
    groups: list[list[str]] = [[]]
    for chain in chains:
        is_short = sum(map(_height, chain)) <= MOST_UNBROKEN_ROWS
        for rows in [chain] if is_short else [[row] for row in chain]:
            if groups[-1] and sum(map(_height, groups[-1] + rows)) > MOST_UNBROKEN_ROWS:
                groups.append([])
            groups[-1] += rows
    row_end = f" \\\\{gap_between(chains)}\n"
    for group in groups:
        body = row_end.join(group).replace(r"\Bigl", r"\Big")  # which pandoc 2 lacks
        yield f"\\begin{{aligned}}\n{body}\n\\end{{aligned}}"


def _height(row: str) -> int:
    return max(height(row), 2 if r"\frac" in row else 1)


def needs_maths(text: str) -> bool:
    """Whether it holds a sign that pdflatex can set only as mathematics."""
    pieces = re.findall(markup.PIECE, unicodedata.normalize("NFC", text))
    return any(markup.unset(piece) and _sign(piece) for piece in pieces)


def as_maths(text: str, is_formula: bool) -> str:
    """Someone's words, for maths mode. In a formula, a letter alone is a variable."""
    spelt = run = ""
    for piece in re.findall(markup.PIECE, unicodedata.normalize("NFC", text)):
        sign = _SPECIAL.get(piece) or _sign(piece)
        if not sign:
            run += piece
            continue
        spelt += _run(run, is_formula)
        if piece[0] in _SCRIPTS and not run:  # it needs something to stand on
            spelt += "" if re.search(r"\\\w+ $", spelt) else "{}"
        spelt, run = spelt + sign, ""
    return (spelt + _run(run, is_formula)).strip()


def _sign(piece: str) -> str | None:
    if piece[0] in _SCRIPTS:
        return markup.tex_scripts(piece)
    if piece in markup.IN_PDFLATEX and piece not in markup.MATHS:
        return None
    if piece[0] in _SPECIAL or not markup.tex_signs(piece).isascii():
        return _SPECIAL.get(piece[0])
    return markup.tex_signs(piece)


def _run(text: str, is_formula: bool) -> str:
    if not text or (is_formula and re.fullmatch(r"(?:[0-9.,()/+=]|[A-Za-z](?![A-Za-z]))+", text)):
        return text
    return f"\\text{{{text}}}"


# The printer.

_MATHS = re.compile(r"(?<!\\)\$((?:\\.|[^$\\])+)\$")
_WORD = re.compile(r"(?<!\S)(\S+?)(?=[.,;:!?]{0,3}(?!\S))")


class Markdown(Printer):
    notation = PortableTex()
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
            f"${as_maths(part, is_formula=True)}$" if needs_maths(part) else markup.markdown(part)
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

    def equations(self, lines: Sequence[tree.EquationLine]) -> str:
        return "\n".join(f"$$\n{tex}\n$$\n" for tex in displays(lines))

    def code(self, text: str, language: str) -> str:
        fence = max(["``", *re.findall("`+", text)], key=len) + "`"
        return f"{fence}{language}\n{text}\n{fence}\n"

    def image(self, image: tree.Image, attributes: str = "") -> str:
        # The space keeps pandoc from printing the description as a caption.
        return f"![{markup.markdown(image.description)}]({image.path}){attributes}&nbsp;\n"

    def width(self, cell: str) -> int:
        """As it is set, since pandoc shares a page's width out by the dashes under the headings."""
        cell = cell.replace("×", "00")  # which is as wide as two digits
        return super().width(_MATHS.sub(lambda found: "0" * ceil(2 * latex.width(found[1])), cell))

    def head(self, shape: TableLayout, headings: Sequence[str]) -> str:
        marks = [
            "-" * (width - 1) + ("-" if column in shape.words else ":")
            for column, width in enumerate(shape.widths)
        ]
        return self.row(shape, headings) + self.row(shape, marks)

    def before(self, shape: TableLayout, column: int) -> str:
        return " | " if column > 0 else "| "
