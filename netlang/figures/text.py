"""Setting words, names and numbers in DejaVu Sans."""

import re
import sys
from typing import NamedTuple

from netlang.document import markup
from netlang.document.breaking import BetweenTerms, broken, unmarked
from netlang.document.labels import pieces, with_dollars
from netlang.document.notation import Partial, Tex, Unicode
from netlang.document.numbers import tex_number, typeset
from netlang.document.tree import EquationLine
from netlang.figures.fonts import advance
from netlang.figures.scene import BASELINE, HEIGHT, Bar, Text, TextRun
from netlang.ir.words import LOWERED, SUBSCRIPTS, label_lines
from netlang.maths.formula import Expression, Formula, Variable
from netlang.maths.notation import Binding, Notation, Written

LEADING = 0.12  # ems between lines
LONGEST_MATHS = 200  # letters in a label
SCRIPT_SIZE = 0.75
SHIFTS = {"": 0, "_": 0.2, "^": -0.4}  # ems below the baseline


def plain(words: str, size: float, tex: str | None = None, italic: bool = False) -> Text:
    width = size * sum(map(advance, words))
    run = TextRun(words, -width / 2, BASELINE * size, size, width, italic)
    return Text(words, tex or markup.tex(words), size, width, HEIGHT * size, (run,))


def label(words: str, size: float) -> Text:
    """An author's words. What stands between `$` signs is maths, and so are letters' scripts."""
    lines = label_lines(words)
    made = [_line(line, size) for line in lines]
    if len(made) == 1:
        return made[0]
    if any(looks_like_maths(a) and not b.is_maths for a, b in zip(lines, made, strict=True)):
        made = [plain(line, size) for line in lines]  # as typed, which the author is told
    return stacked(made)


def stacked(lines: list[Text]) -> Text:
    size, is_maths = lines[0].size, any(line.is_maths for line in lines)
    height = sum(line.height + LEADING * size for line in lines) - LEADING * size
    runs, bars, top = list[TextRun](), list[Bar](), -height / 2
    for line in lines:
        shift = top + line.height / 2
        runs += (run._replace(y=run.y + shift) for run in line.runs if run.letters)
        bars += (bar._replace(y=bar.y + shift) for bar in line.bars)
        top += line.height + LEADING * size
    source = "\n".join(line.for_matplotlib if is_maths else line.source for line in lines)
    rows = r"\\".join(f"{{{line.tex}}}" for line in lines)
    tex = rf"{{\def\arraystretch{{1}}\begin{{tabular}}{{@{{}}c@{{}}}}{rows}\end{{tabular}}}}"
    width = max(line.width for line in lines)
    return Text(source, tex, size, width, height, tuple(runs), tuple(bars), is_maths)


def _line(words: str, size: float) -> Text:
    source = with_dollars(words)
    if not looks_like_maths(source) or len(source) > LONGEST_MATHS:
        return plain(words, size)
    # The words between the formulas stay plain text, in which any font may stand in for a letter.
    first, *rest = source.split("$")
    whole = plain(first, size)
    for formula, after in zip(rest[::2], rest[1::2], strict=True):
        piece = _formula(formula, size)
        if piece is None:
            return plain(words, size)
        whole = joined(joined(whole, "", piece), after, plain("", size))
    return whole


def _formula(maths: str, size: float) -> Text | None:
    if sys.platform == "emscripten":  # a browser has no Matplotlib
        return with_scripts(maths, size)
    from netlang.figures import maths as by_matplotlib

    return by_matplotlib.typeset(maths, size)


def with_scripts(maths: str, size: float) -> Text | None:
    """A subscript and a superscript stand one above the other."""
    found = pieces(maths)
    if found is None:
        return None
    runs, base_end, end = [], 0.0, 0.0
    for letters, mark in found:
        points, x = (SCRIPT_SIZE * size, base_end) if mark else (size, end)
        width, y = points * sum(map(advance, letters)), (BASELINE + SHIFTS[mark]) * size
        runs.append(TextRun(letters, x, y, points, width, italic=letters[:1].isalpha()))
        end = max(end, x + width)
        if not mark:
            base_end = end
    centred = tuple(run._replace(x=run.x - end / 2) for run in runs if run.letters.strip())
    return Text(f"${maths}$", f"${maths}$", size, end, HEIGHT * size, centred, is_maths=True)


def looks_like_maths(words: str) -> bool:
    return bool(re.fullmatch(r"(?:[^$]*+\$[^$\s](?:[^$]*[^$\s])?\$(?![0-9]))+[^$]*", words))


def name(word: str, size: float, is_generic: bool = False) -> Text:
    """`x1` as x₁, and the end of a generic range, `xn`, as xₙ."""
    parts = (word[0], word[1]) if is_generic and len(word) == 2 else markup.subscripted(word)
    if parts is None:
        return plain(word, size)
    letter, index = parts
    tex = f"${markup.tex_name(letter)}" + (f"_{{{index}}}$" if index else "$")
    if not SUBSCRIPTS.keys() >= set(index) - {","}:
        return label(tex, size)
    return plain(letter + index.translate(LOWERED), size, tex, italic=True)


def subscript(digits: str, size: float) -> Text:
    return plain(digits.translate(LOWERED), size, f"$_{{{digits}}}$")


def number(digits: str, size: float) -> Text:
    return plain(typeset(digits), size, f"${tex_number(digits)}$")


def joined(left: Text, between: str, right: Text) -> Text:
    middle = plain(between, left.size)
    tex = f"{left.tex}{middle.tex}{right.tex}"
    is_maths = left.is_maths or right.is_maths
    if not is_maths and "\n" not in left.source + right.source:
        return plain(left.source + between + right.source, left.size, tex)
    parts = left, middle, right
    source = "".join(part.for_matplotlib if is_maths else part.source for part in parts)
    width = sum(part.width for part in parts)
    runs, bars, start = list[TextRun](), list[Bar](), -width / 2
    for part in parts:
        shift = start + part.width / 2
        runs += (run._replace(x=run.x + shift) for run in part.runs if run.letters)
        bars += (bar._replace(x=bar.x + shift) for bar in part.bars)
        start += part.width
    height = max(left.height, right.height)
    return Text(source, tex, left.size, width, height, tuple(runs), tuple(bars), is_maths)


# Formulas and lines of working as a figure's text, set without Matplotlib.

_LOW, _END = "\x0e", "\x0f"  # round a subscript; no name holds a control character


class Spelt(NamedTuple):
    """The same words in two spellings."""

    letters: str
    tex: str

    def then(self, other: "Spelt", space: str = " ") -> "Spelt":
        return Spelt(self.letters + space + other.letters, self.tex + space + other.tex)

    def set(self, size: float) -> Text:
        runs, width = list[TextRun](), 0.0
        for i, letters in enumerate(re.split(f"[{_LOW}{_END}]", self.letters)):
            is_low = i % 2 == 1
            # Viewers disagree on a space at the end of a run, so a run has none.
            part = plain(letters.strip(), size * SCRIPT_SIZE if is_low else size, "")
            start = width + plain(letters[: letters.find(part.source)], size, "").width
            depth = plain("", size).runs[0].y + SHIFTS["_" if is_low else ""] * size
            runs += (run._replace(x=start, y=depth) for run in part.runs if run.letters)
            width += plain(letters, part.size, "").width
        source = self.letters.replace(_LOW, "_").replace(_END, "")
        centred = tuple(run._replace(x=run.x - width / 2) for run in runs)
        tex = self.tex.replace("$$", "")
        return plain(source, size, tex)._replace(width=width, runs=centred)


class InTikz(BetweenTerms, Tex):
    """On one line, to fit the room that was measured for it."""

    def quotient(self, top: Formula, bottom: Formula) -> Written:
        return Notation.quotient(self, top, bottom)

    def symbol(self, symbol: Expression) -> Written:
        if not isinstance(symbol, Partial):
            return super().symbol(symbol)
        above, below = (self.operand(part, Binding.ATOM) for part in (symbol.of, symbol.by))
        return Written(unmarked(f"\\partial {above}/\\partial {below}"), Binding.POWER)


class _Lowering(BetweenTerms):
    """Marks the subscripts that Unicode has no letters for, as in δ_h₁."""

    def scripted(self, base: Formula, low: str | Expression, high: str) -> str:
        # Unicode has a k to go below W but no q, and the two should look alike.
        is_of_matrix = isinstance(base, Variable) and base.name.isupper() and str(low).isalpha()
        has_letters = isinstance(low, str) and "_" not in super().scripted(Variable("x"), low, "")
        if has_letters and not is_of_matrix:
            return super().scripted(base, low, high)
        below = low if isinstance(low, str) else Unicode().write(low)
        return f"{super().scripted(base, '', high)}{_LOW}{below}{_END}"

    def call(self, function: str, operands: tuple[Formula, ...]) -> Written:
        if function == "sqrt" and isinstance(operands[0], int):
            return Written(f"√{operands[0]}")
        return super().call(function, operands)


def phrase(*parts: str | Formula) -> Spelt:
    """Words and formulas, one after another."""
    whole = Spelt("", "")
    for part in parts:
        if isinstance(part, str):
            whole = whole.then(Spelt(part, markup.tex(part)), "")
        else:
            whole = whole.then(Spelt(_Lowering().write(part), f"${InTikz().write(part)}$"), "")
    return whole


def wrapped(equation: EquationLine, size: float, room: float) -> list[Text]:
    notations = _Lowering(marks=True), InTikz(marks=True)
    steps = [
        [f"{each.sign(relation)} {each.write(side)}" for each in notations]
        for relation, side in equation.steps
    ]
    left = [each.write(equation.left) for each in notations]
    steps[:1] = [list(map(" ".join, zip(left, *steps[:1], strict=True)))]

    def piece(letters: str, tex: str) -> Spelt:
        return Spelt(letters.strip(), f"${{}}{tex.strip()}$")

    lines = broken(steps, lambda *texts: piece(*texts).set(size).width, room, indent=0)
    *before, last = (piece(*line.texts) for line in lines)
    remark = [phrase(equation.remark)] if equation.remark else []
    return [line.set(size) for line in before] + filled([last, *remark], size, room)


def filled(pieces: list[Spelt], size: float, room: float) -> list[Text]:
    """As many pieces on each line as it has room for."""
    lines = pieces[:1]
    for piece in pieces[1:]:
        if lines[-1].then(piece).set(size).width <= room:
            lines[-1] = lines[-1].then(piece)
        else:
            lines.append(piece)
    return [line.set(size) for line in lines]
