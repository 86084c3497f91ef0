"""Equations as the lines of an `align*`, broken so that they fit the page."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from netlang.document.measure import tokens, width
from netlang.document.notation import Matrix, Tex, Unicode
from netlang.document.stacking import gaps
from netlang.document.tree import Equation
from netlang.maths.formula import Expression, Formula
from netlang.maths.notation import Written

PAGE = 32.5  # ems across an article at 11 pt, which has the fewest
WIDEST_LEFT = 9.0  # a longer left side would crowd every other line, so it gets a line of its own
MOST_UNBROKEN_ROWS = 12  # of equations; one with a fraction is up to three lines high
INDENT = r"\qquad "
WIDEST_PIECE = PAGE - WIDEST_LEFT - 3  # of what cannot be broken; a sign and an indent come first

# Where a line may break, from the best place to the worst.
_BEFORE = {" + ": 0, " - ": 0, r"\odot": 1, r"\cdot": 2, "/": 2, r"\left": 3}


class PageTex(Tex):
    """Makes nothing unbreakable that is wider than a line."""

    margin = "@{}"  # at each side of a matrix

    def quotient(self, top: Formula, bottom: Formula) -> Written:
        fraction = super().quotient(top, bottom)
        if width(fraction.text) <= WIDEST_PIECE:
            return fraction
        return Unicode.quotient(self, top, bottom)

    def times(self, left: Formula, right: Formula) -> str:
        if isinstance(left, Matrix) and isinstance(right, Matrix):
            return ""
        return super().times(left, right)

    def brackets(self, text: str) -> str:
        if r"\begin{array}" not in text and r"\frac" not in text:
            return super().brackets(text)
        if width(text) <= WIDEST_PIECE - 2:
            return rf"\left({text}\right)"
        return rf"\Bigl({text}\Bigr)"

    def symbol(self, symbol: Expression) -> Written:
        if not isinstance(symbol, Matrix):
            return super().symbol(symbol)
        # One that is too wide goes on in the next line, with its brackets left open between.
        parts: list[list[list[str]]] = [[]]
        for column in zip(*symbol.rows, strict=True):
            cells = list(map(self.write, column))
            for i, gap in enumerate(gaps(cells)):
                if gap:
                    cells[i] += self.blank(gap)
            if parts[-1] and width(self._array([*parts[-1], cells])) > WIDEST_PIECE:
                parts.append([])
            parts[-1].append(cells)
        return Written(r"\left[" + r"\right.\left.".join(map(self._array, parts)) + r"\right]")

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
    room = PAGE - max((size for size in map(width, lefts) if size <= WIDEST_LEFT), default=0)
    for left, equation in zip(lefts, equations, strict=True):
        lines = _chain(
            [f"{tex.sign(sign)} {tex.write(side)}" for sign, side in equation.steps], room
        )
        if remark := tex.remark(equation):
            _add_remark(lines, f"({remark})", room, tex)
        if width(left) > WIDEST_LEFT:
            yield [f"&{line}" for line in _broken(left, room) + lines]
        else:
            yield [f"{left} &{lines[0]}", *(f"&{line}" for line in lines[1:])]


def _chain(steps: list[str], room: float) -> list[str]:
    """Broken at its = signs, and filled from the end, so that a result stays by its numbers."""
    runs: list[str] = []
    for step in reversed(steps):
        if runs and width(f"{step} {runs[0]}") <= room:
            runs[0] = f"{step} {runs[0]}"
        else:
            runs.insert(0, step)
    return [line for run in runs for line in _broken(run, room)]


def _add_remark(lines: list[str], remark: str, room: float, tex: PageTex) -> None:
    whole = rf" \quad {tex.words(remark)}"
    if width(lines[-1] + whole) <= room:
        lines[-1] += whole
        return
    words = [f"{word} " for word in remark.split()]
    for line in _packed(words, room - 2, lambda word: width(tex.words(word))):
        lines.append(INDENT + tex.words(line.strip()))


def _broken(tex: str, room: float) -> list[str]:
    """A side that is too long goes on between its terms, or failing that, its factors."""
    if width(tex) <= room:
        return [tex]
    first, *others = _packed(list(_pieces(tex, room - 2.5)), room - 2.5)
    # The {} keeps a leading + or − spaced as one between two terms.
    return [first, *(f"{INDENT}{{}}{line}" for line in others)]


def _pieces(tex: str, room: float) -> Iterator[str]:
    """Cut at its best places, and again wherever a piece is still too wide."""
    places = _places(tex) if width(tex) > room else {}
    if not places:
        yield tex
        return
    for start, end in pairwise([0, *places[min(places)], len(tex)]):
        yield from _pieces(tex[start:end], room)


def _places(tex: str) -> dict[tuple[int, int], list[int]]:
    """Where it may break, by how deep in brackets each place is, and then by its kind."""
    places: dict[tuple[int, int], list[int]] = {}
    position = groups = brackets = 0
    has_begun = False  # a sign alone makes no line
    previous = ""
    for token in tokens(tex):
        if groups == 0 and has_begun and token in _BEFORE:
            places.setdefault((brackets, _BEFORE[token]), []).append(position)
        elif groups == 0 and previous == ",":
            places.setdefault((brackets, 0), []).append(position)
        groups += (token in ("{", r"\left")) - (token in ("}", r"\right"))
        brackets += (token == "(") - (token == ")")
        if not re.fullmatch(r"\\approx|\\Bigl|[=( ]", token) and token not in _BEFORE:
            has_begun = True
        position, previous = position + len(token), token
    return places


def _packed(pieces: list[str], room: float, measure: Callable[[str], float] = width) -> list[str]:
    lines, used = [""], 0.0
    for piece in pieces:
        size = measure(piece)
        if lines[-1] and used + size > room:
            lines.append("")
            used = 0
        lines[-1] += piece
        used += size
    return lines
