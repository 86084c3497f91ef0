"""Formulas and lines of working as a figure's text, set without Matplotlib."""

import re
from typing import NamedTuple

from netlang.diagram import text
from netlang.diagram.measured import Run, Text
from netlang.document import markup
from netlang.document.breaking import Breakable, broken, unmarked
from netlang.document.notation import Partial, Tex, Unicode
from netlang.document.tree import Equation
from netlang.maths.formula import Expression, Formula
from netlang.maths.notation import Binding, Notation, Written

_LOW, _END = "\x0e", "\x0f"  # round a subscript; no name holds a control character
SMALLER, DROP = 0.75, 0.2  # a subscript's size and depth, in ems


class Piece(NamedTuple):
    """The same words in two spellings."""

    letters: str
    tex: str

    def then(self, other: "Piece", space: str = " ") -> "Piece":
        return Piece(self.letters + space + other.letters, self.tex + space + other.tex)

    def set(self, size: float) -> Text:
        runs, width = list[Run](), 0.0
        for i, letters in enumerate(re.split(f"[{_LOW}{_END}]", self.letters)):
            is_low = i % 2 == 1
            # Viewers disagree on a space at the end of a run, so a run has none.
            part = text.plain(letters.strip(), size * SMALLER if is_low else size, "")
            start = width + text.plain(letters[: letters.find(part.source)], size, "").width
            depth = text.plain("", size).runs[0].y + (DROP * size if is_low else 0)
            runs += (run._replace(x=start, y=depth) for run in part.runs if run.letters)
            width += text.plain(letters, part.size, "").width
        source = self.letters.replace(_LOW, "_").replace(_END, "")
        centred = tuple(run._replace(x=run.x - width / 2) for run in runs)
        tex = self.tex.replace("$$", "")
        return text.plain(source, size, tex)._replace(width=width, runs=centred)


class _BetweenTerms(Breakable):
    """The two spellings must break alike, and they differ in which factors need a sign."""

    def may_break(self, binding: Binding) -> str:
        return super().may_break(binding) if binding <= Binding.SUM else ""


class InTikz(_BetweenTerms, Tex):
    """On one line, to fit the room that was measured for it."""

    def quotient(self, top: Formula, bottom: Formula) -> Written:
        return Notation.quotient(self, top, bottom)

    def symbol(self, symbol: Expression) -> Written:
        if not isinstance(symbol, Partial):
            return super().symbol(symbol)
        above, below = (self.operand(part, Binding.ATOM) for part in (symbol.of, symbol.by))
        return Written(unmarked(f"\\partial {above}/\\partial {below}"), Binding.POWER)


class _Lowering(_BetweenTerms):
    """Marks the subscripts that Unicode has no letters for, as in δ_h₁."""

    def scripted(self, base: Formula, low: str | Expression, high: str) -> str:
        if isinstance(low, str):
            return super().scripted(base, low, high)
        return f"{super().scripted(base, '', high)}{_LOW}{Unicode().write(low)}{_END}"


def phrase(*parts: str | Formula) -> Piece:
    """Words and formulas, one after another."""
    whole = Piece("", "")
    for part in parts:
        if isinstance(part, str):
            whole = whole.then(Piece(part, markup.tex(part)), "")
        else:
            whole = whole.then(Piece(_Lowering().write(part), f"${InTikz().write(part)}$"), "")
    return whole


def wrapped(equation: Equation, size: float, room: float) -> list[Text]:
    notations = _Lowering(marks=True), InTikz(marks=True)
    steps = [
        [f"{each.sign(relation)} {each.write(side)}" for each in notations]
        for relation, side in equation.steps
    ]
    left = [each.write(equation.left) for each in notations]
    steps[:1] = [list(map(" ".join, zip(left, *steps[:1], strict=True)))]

    def piece(letters: str, tex: str) -> Piece:
        return Piece(letters.strip(), f"${{}}{tex.strip()}$")

    lines = broken(steps, lambda *texts: piece(*texts).set(size).width, room, indent=0)
    *before, last = (piece(*line.texts) for line in lines)
    remark = [phrase(equation.remark)] if equation.remark else []
    return [line.set(size) for line in before] + filled([last, *remark], size, room)


def filled(pieces: list[Piece], size: float, room: float) -> list[Text]:
    """As many pieces on each line as it has room for."""
    lines = pieces[:1]
    for piece in pieces[1:]:
        if lines[-1].then(piece).set(size).width <= room:
            lines[-1] = lines[-1].then(piece)
        else:
            lines.append(piece)
    return [line.set(size) for line in lines]
