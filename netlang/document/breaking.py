"""Breaking an equation into lines, for a page, a screen or a figure alike.

As a notation walks the formula's tree, it marks each place where a line may end. The deeper in
brackets a place is, and the tighter its operator binds, the worse it is.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from operator import add
from typing import NamedTuple

from netlang.document.notation import Summation, Unicode
from netlang.maths.formula import Expression, Formula
from netlang.maths.notation import Binding, Written

MARK = "\x01"  # which no name can hold. It stands once for each point that a break there costs
_MARKS = re.compile(f"({MARK}+)")


class Breakable(Unicode):
    def __init__(self, marks: bool = False) -> None:
        """What is written with `marks` must go through `broken`, which takes them out."""
        self._marks = marks

    def may_break(self, binding: Binding) -> str:
        return MARK * binding if self._marks else ""

    def brackets(self, text: str) -> str:
        return super().brackets(_MARKS.sub(lambda mark: mark[0] + MARK * Binding.ATOM, text))

    def power(self, base: Formula, exponent: Formula) -> Written:
        written = super().power(base, exponent)
        return unbroken(written) if isinstance(exponent, Expression) else written

    def floor(self, text: str) -> str:
        return super().floor(unmarked(text))

    def symbol(self, symbol: Expression) -> Written:
        written = super().symbol(symbol)
        return written if isinstance(symbol, Summation) else unbroken(written)


class BetweenTerms(Breakable):
    """It never parts a factor from what it multiplies, so all its spellings break alike."""

    def may_break(self, binding: Binding) -> str:
        return super().may_break(binding) if binding <= Binding.SUM else ""


def unbroken(written: Written) -> Written:
    return written._replace(text=unmarked(written.text))


def unmarked(text: str) -> str:
    return text.replace(MARK, "")


class Unbreakable(NamedTuple):
    """What cannot be broken, in each of its spellings."""

    cost: int  # of a break before it
    texts: tuple[str, ...]


class BrokenLine(NamedTuple):
    texts: tuple[str, ...]
    goes_on: bool  # with the side of the line before, and so has no relation of its own


Width = Callable[..., float]  # of a line, given its spellings


def broken(
    steps: Sequence[Sequence[str]], width: Width, room: float, indent: float
) -> list[BrokenLine]:
    """Each step is a relation and its side, marked, in one spelling or in several.

    The lines are filled from the end, so that a result stays by its numbers. A side breaks only if
    it has no room on a line, and then goes on after an `indent`.
    """
    runs: list[list[Unbreakable]] = []
    for step in map(_pieces, reversed(steps)):
        if runs and width(*_joined(step + runs[0])) <= room:
            runs[0] = step + runs[0]
        else:
            runs.insert(0, step)
    lines: list[BrokenLine] = []
    for run in runs:
        after = (
            tuple(map(add, lines[-1].texts, _joined(run))) if lines and lines[-1].goes_on else ()
        )
        if after and width(*after) <= room - indent:  # a result needs no line of its own
            lines[-1] = lines[-1]._replace(texts=after)
            continue
        fits = width(*_joined(run)) <= room
        parts = [run] if fits else _packed(_cut(run, width, room - indent), width, room - indent)
        lines += [BrokenLine(_joined(part), i > 0) for i, part in enumerate(parts)]
    return lines


def _pieces(spellings: Sequence[str]) -> list[Unbreakable]:
    parts = [_MARKS.split(f" {text}") for text in spellings]
    costs = [0, *map(len, parts[0][1::2])]
    return list(map(Unbreakable, costs, zip(*(part[::2] for part in parts), strict=True)))


def _joined(pieces: Sequence[Unbreakable]) -> tuple[str, ...]:
    spellings = zip(*(piece.texts for piece in pieces), strict=True)
    return tuple("".join(texts) for texts in spellings)


def _cut(pieces: list[Unbreakable], width: Width, room: float) -> Iterator[list[Unbreakable]]:
    """At its best places, and again wherever a part is still too wide."""
    if len(pieces) == 1 or width(*_joined(pieces)) <= room:
        yield pieces
        return
    least = min(piece.cost for piece in pieces[1:])
    places = [i for i, piece in enumerate(pieces) if i > 0 and piece.cost == least]
    for start, end in pairwise([0, *places, len(pieces)]):
        yield from _cut(pieces[start:end], width, room)


def _packed(
    parts: Iterator[list[Unbreakable]], width: Width, room: float
) -> list[list[Unbreakable]]:
    lines = [next(parts)]
    for part in parts:
        if width(*_joined(lines[-1] + part)) <= room:
            lines[-1] = lines[-1] + part
        else:
            lines.append(part)
    return lines


def wrapped_words(text: str, width: Width, room: float) -> list[str]:
    lines = broken([[text.replace(" ", f"{MARK} ")]], width, room, indent=0)
    return [line.texts[0].strip() for line in lines]
