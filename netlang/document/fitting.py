"""Equations as the lines of an `align*`, broken so that they fit the page."""

import re
from collections.abc import Iterator, Sequence

from netlang.document.breaking import Breakable, broken, unmarked, whole, wrapped_words
from netlang.document.measure import width
from netlang.document.notation import Matrix, Tex, Unicode
from netlang.document.stacking import gaps
from netlang.document.tree import Equation
from netlang.maths.formula import Expression, Formula
from netlang.maths.notation import Binding, Written

PAGE = 32.5  # ems across an article at 11 pt, which has the fewest
WIDEST_LEFT = 9.0  # a longer left side would crowd every other line, so it gets a line of its own
MOST_UNBROKEN_ROWS = 12  # of equations; one with a fraction is up to three lines high
INDENT = r"\qquad "
WIDEST_PIECE = PAGE - WIDEST_LEFT - 3  # of what cannot be broken; a sign and an indent come first


class PageTex(Breakable, Tex):
    """Makes nothing unbreakable that is wider than a line."""

    margin = "@{}"  # at each side of a matrix

    def quotient(self, top: Formula, bottom: Formula) -> Written:
        fraction = whole(super().quotient(top, bottom))
        if width(fraction.text) <= WIDEST_PIECE:
            return fraction
        return Unicode.quotient(self, top, bottom)

    def times(self, left: Formula, right: Formula) -> str:
        if isinstance(left, Matrix) and isinstance(right, Matrix):
            return " "
        return super().times(left, right)

    def brackets(self, text: str) -> str:
        if r"\begin{array}" not in text and r"\frac" not in text:
            return super().brackets(text)
        if width(unmarked(text)) <= WIDEST_PIECE - 2:
            return rf"\left({unmarked(text)}\right)"
        return rf"\Bigl{super().brackets(text)[:-1]}\Bigr)"

    def symbol(self, symbol: Expression) -> Written:
        if not isinstance(symbol, Matrix):
            return super().symbol(symbol)
        # One that is too wide goes on in the next line, with its brackets left open between.
        parts: list[list[list[str]]] = [[]]
        for column in zip(*symbol.rows, strict=True):
            cells = [unmarked(self.write(cell)) for cell in column]
            for i, gap in enumerate(gaps(cells)):
                if gap:
                    cells[i] += self.blank(gap)
            if parts[-1] and width(self._array([*parts[-1], cells])) > WIDEST_PIECE:
                parts.append([])
            parts[-1].append(cells)
        between = rf"\right.{self.may_break(Binding.ATOM)}\left."
        return Written(r"\left[" + between.join(map(self._array, parts)) + r"\right]")

    def blank(self, digits: str) -> str:
        """The room that they would take."""
        return rf"\phantom{{{digits}}}"

    def _array(self, columns: list[list[str]]) -> str:
        """Not `bmatrix`, which centres its numbers and stops at ten columns."""
        body = r" \\ ".join(" & ".join(row) for row in zip(*columns, strict=True))
        aligned = self.margin + "r" * len(columns) + self.margin
        return rf"\begin{{array}}{{{aligned}}} {body} \end{{array}}"

    def remark(self, equation: Equation) -> str:
        return equation.remark


def height(row: str) -> int:
    """The rows of its tallest matrix, or else 1."""
    arrays = re.findall(r"\\begin\{array\}.*?\\end\{array\}", row)
    return 1 + max((array.count("\\\\") for array in arrays), default=0)


def gap_between(chains: list[list[str]]) -> str:
    """What follows each row's end, so that fractions and matrices do not touch."""
    is_tall = any(r"\frac" in row or r"\begin{array}" in row for chain in chains for row in chain)
    return "[1ex]" if is_tall else ""


def fitted(equations: Sequence[Equation], tex: PageTex) -> Iterator[list[str]]:
    """The lines of each, with one `&` apiece."""
    lefts = [tex.write(equation.left) for equation in equations]
    sizes = [width(unmarked(left)) for left in lefts]
    room = PAGE - max((size for size in sizes if size <= WIDEST_LEFT), default=0)
    for left, size, equation in zip(lefts, sizes, equations, strict=True):
        lines = _lines([f"{tex.sign(sign)} {tex.write(x)}" for sign, x in equation.steps], room)
        if remark := tex.remark(equation):
            _add_remark(lines, f"({remark})", room, tex)
        if size > WIDEST_LEFT:
            yield [f"&{line}" for line in _lines([left], room) + lines]
        else:
            yield [f"{unmarked(left)} &{lines[0]}", *(f"&{line}" for line in lines[1:])]


def _lines(steps: list[str], room: float) -> list[str]:
    """The {} keeps a leading + or − spaced as one between two terms."""
    lines = broken([[step] for step in steps], width, room, indent=2.5)
    return [f"{INDENT}{{}}{tex}" if goes_on else tex.lstrip() for (tex,), goes_on in lines]


def _add_remark(lines: list[str], remark: str, room: float, tex: PageTex) -> None:
    beside = rf" \quad {tex.words(remark)}"
    if width(lines[-1] + beside) <= room:
        lines[-1] += beside
        return
    for line in wrapped_words(remark, lambda words: width(tex.words(words)), room - 2):
        lines.append(INDENT + tex.words(line))
