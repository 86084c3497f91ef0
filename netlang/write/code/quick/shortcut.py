"""When to compile a pass, and how a row gets into it."""

import math
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from netlang.write.code.quick.lines import ROW_BITS, Unsuitable

PATIENCE = 20  # compiling takes about as long as this many rows do in the interpreter
_LARGEST = 2**ROW_BITS


class Shortcut:
    """A pass that is compiled once it has been asked for a few times."""

    def __init__(self, compile: Callable[[], Callable[..., Any]], width: int) -> None:
        self._compile, self._width = compile, width
        self._function: Callable[..., Any] | None = None
        self._asked = 0

    def results(self, row: Sequence[Any]) -> Any:
        """None leaves the row to the interpreter, which also words whatever is wrong with it."""
        if self._function is None:
            self._asked += 1
            if self._asked == PATIENCE:
                try:
                    self._function = self._compile()
                except (Unsuitable, RecursionError):
                    return None
            return None
        if len(row) != self._width:
            return None
        try:
            for value in row:
                if type(value) is not int or not -_LARGEST < value < _LARGEST:
                    return self._function(*_over_one_denominator(row))
            return self._function(1, *row)
        except (ArithmeticError, ValueError, Unsuitable):
            return None


def _over_one_denominator(row: Sequence[Any]) -> list[int]:
    """That denominator, and then each value times it."""
    ratios = []
    common = 1
    for value in row:
        if type(value) is float:
            value = Decimal(repr(value))
        elif type(value) not in (int, Decimal, Fraction):
            raise Unsuitable
        if type(value) is Decimal and abs(value.adjusted()) > ROW_BITS:
            raise Unsuitable
        ratios.append(value.as_integer_ratio())
        common = math.lcm(common, ratios[-1][1])
    whole = [common, *[top * (common // bottom) for top, bottom in ratios]]
    if max(map(abs, whole)) >= _LARGEST:
        raise Unsuitable
    return whole
