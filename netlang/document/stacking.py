"""Equations with matrices as plain text, in which a matrix takes a line for each of its rows."""

import re
from collections.abc import Iterator, Sequence

from netlang.document.breaking import BetweenTerms, broken, unmarked
from netlang.document.notation import Matrix, Unicode, holds_matrix
from netlang.document.tree import EquationLine
from netlang.errors import screen_width
from netlang.maths.formula import Expression
from netlang.maths.notation import Written

SCREEN = 100  # columns
_EDGE, _ROW, _CELL = "\x1d\x1e\x1f"  # control characters, which no name can hold

Grid = list[list[str]]


class Marked(Unicode):
    """Marks out each matrix, for `split` to find."""

    def symbol(self, symbol: Expression) -> Written:
        if not isinstance(symbol, Matrix):
            return super().symbol(symbol)
        rows = (_CELL.join(map(self.write, row)) for row in symbol.rows)
        return Written(_EDGE + _ROW.join(rows) + _EDGE)


def split(marked: str) -> Iterator[str | Grid]:
    """The text between the matrices, and the cells of each."""
    for position, piece in enumerate(marked.split(_EDGE)):
        yield [row.split(_CELL) for row in piece.split(_ROW)] if position % 2 else piece


def has_matrix(equation: EquationLine) -> bool:
    return any(holds_matrix(side) for _, side in equation.steps)


def stacked(equation: EquationLine, remark: str) -> str:
    """A chain that is wider than the screen is broken."""
    write = _BreakableMarked(marks=True).write
    left = unmarked(write(equation.left))
    steps = [[f"{relation} {write(side)}"] for relation, side in equation.steps]
    indent = " " * screen_width(left)
    found = broken(steps, _width, SCREEN - len(indent), indent=2)
    lines = [(indent + "  " * goes_on + text) for (text,), goes_on in found] or [indent]
    lines[0] = left + lines[0].removeprefix(indent)
    lines[-1] += remark
    return "\n\n".join("\n".join(_laid_out(line)) for line in lines)


class _BreakableMarked(BetweenTerms, Marked):
    pass


def _width(marked: str) -> int:
    return max(map(screen_width, _laid_out(marked)))


def _laid_out(marked: str) -> list[str]:
    """Its pieces side by side, with the middle of each on one line."""
    boxes = [[piece] if isinstance(piece, str) else _box(piece) for piece in split(marked)]
    lines = [""] * max(map(len, boxes))
    for box in boxes:
        top, blank = (len(lines) - 1) // 2 - (len(box) - 1) // 2, " " * screen_width(box[0])
        for i in range(len(lines)):
            lines[i] += box[i - top] if top <= i < top + len(box) else blank
    return [line.rstrip() for line in lines]


def _box(grid: Grid) -> list[str]:
    rows = ["  ".join(row) for row in zip(*map(_aligned, zip(*grid, strict=True)), strict=True)]
    if len(rows) == 1:
        return [f"[{rows[0]}]"]
    return [f"⎡{rows[0]}⎤", *(f"⎢{row}⎥" for row in rows[1:-1]), f"⎣{rows[-1]}⎦"]


def gaps(column: Sequence[str]) -> list[str]:
    """The point and the digits that each cell lacks, to end where the longest decimal does."""
    tails = [len(re.sub(r"^[-−]?\d+(\.\d+)$|.*", r"\1", cell)) for cell in column]
    return [".".ljust(max(tails), "0")[tail : max(tails)] for tail in tails]


def _aligned(column: tuple[str, ...]) -> list[str]:
    """Numbers at their decimal points, and all else at the right."""
    cells = [cell + " " * len(gap) for cell, gap in zip(column, gaps(column), strict=True)]
    widest = max(map(screen_width, cells))
    return [" " * (widest - screen_width(cell)) + cell for cell in cells]
