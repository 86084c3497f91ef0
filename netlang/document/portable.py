"""The part of TeX's mathematics that LaTeX, pandoc, MathJax and KaTeX all read alike."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from netlang.document import markup, measure, signs
from netlang.document.fitting import MOST_UNBROKEN_ROWS, PageTex, fitted, gap_between, height
from netlang.document.tree import Equation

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
_SCRIPTS = signs.SUBSCRIPTS + signs.SUPERSCRIPTS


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
        return rf"\hspace{{{round(measure.width(digits) * measure.POINTS)}pt}}"

    def remark(self, equation: Equation) -> str:
        return ": ".join(filter(None, (equation.remark, equation.reason)))


def displays(equations: Sequence[Equation]) -> Iterator[str]:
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
    pieces = markup.PIECE.findall(unicodedata.normalize("NFC", text))
    return any(markup.unset(piece) and _sign(piece) for piece in pieces)


def as_maths(text: str, is_formula: bool) -> str:
    """Someone's words, for maths mode. In a formula, a letter alone is a variable."""
    spelt = run = ""
    for piece in markup.PIECE.findall(unicodedata.normalize("NFC", text)):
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
    if piece in signs.IN_PDFLATEX and piece not in signs.MATHS:
        return None
    if piece[0] in _SPECIAL or not markup.tex_signs(piece).isascii():
        return _SPECIAL.get(piece[0])
    return markup.tex_signs(piece)


def _run(text: str, is_formula: bool) -> str:
    if not text or (is_formula and re.fullmatch(r"(?:[0-9.,()/+=]|[A-Za-z](?![A-Za-z]))+", text)):
        return text
    return f"\\text{{{text}}}"
