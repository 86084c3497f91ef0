"""A line of working: symbols, then numbers put in, then the result. It adds up as it is shown."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

from netlang.document.notation import DOTS, ONE_HALF, Matrix, Name, transposed
from netlang.document.numbers import rounded
from netlang.document.tree import Equation
from netlang.errors import NetlangError
from netlang.ir.lowering import shared_out, sum_name
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.evaluation import EXACT, Kind, evaluate, evaluate_all
from netlang.maths.formula import (
    Expression,
    Formula,
    Function,
    Operation,
    Variable,
    apply,
    is_truth,
    parts,
    replaced,
)
from netlang.maths.numbers import Number, Real, exact, is_finite, real

MOST_GUARD_DIGITS = 16  # a float has no more
MOST_SHOWN = 10  # rows or columns; of more, the first few and the last are shown
FIRST_FEW = 3

Entry = Number | float
Grid = Sequence[Sequence[Any]]


@dataclass(frozen=True)
class Quantity(Expression):
    """A leaf that is written first as its symbol and then as its value, if it has one."""

    symbol: Formula
    value: Entry | None = None

    @property
    def grid(self) -> Grid:
        return () if self.value is None else [[self.value]]

    def entry(self, value: Entry, digits: int) -> Number:
        return rounded(value, digits)

    def in_numbers(self, digits: int) -> Formula:
        return ONE_HALF if self.symbol is ONE_HALF else self.entry(self.value or 0, digits)


@dataclass(frozen=True, eq=False)
class NamedMatrix(Quantity):
    """It has no `rows` where only formulas are wanted."""

    rows: Grid = ()
    __eq__, __hash__ = object.__eq__, object.__hash__

    @property
    def grid(self) -> Grid:
        return self.rows

    @property
    def transpose(self) -> "NamedMatrix":
        return NamedMatrix(transposed(self.symbol), rows=list(zip(*self.rows, strict=True)))

    def entry(self, value: Entry, digits: int) -> Number:
        return rounded(value, digits, is_crowded=True)

    def in_numbers(self, digits: int) -> Formula:
        rows, columns = shown_places(len(self.rows)), shown_places(len(self.rows[0]))
        return matrix(rows, columns, lambda i, j: self.entry(self.rows[i][j], digits))


def shown_places(count: int) -> list[int | None]:
    """The rows or columns that are shown, with None for those that are left out."""
    if count <= MOST_SHOWN:
        return list(range(count))
    return [*range(FIRST_FEW), None, count - 1]


def matrix(
    rows: Sequence[int | None], columns: Sequence[int | None], entry: Callable[[int, int], Formula]
) -> Formula:
    """A matrix of one entry is that entry."""

    def cell(i: int | None, j: int | None) -> Formula:
        if i is None:
            return Variable("") if j is None else Name("⋮")
        return DOTS if j is None else entry(i, j)

    cells = tuple(tuple(cell(i, j) for j in columns) for i in rows)
    return cells[0][0] if len(rows) == len(columns) == 1 else Matrix(cells)


def worked(
    result: Quantity, *forms: Formula, digits: int, numbers: Sequence[Formula] | None = None
) -> Equation:
    """Each form in symbols, then the last with its `numbers` put in, and then the result."""
    steps = [("=", in_symbols(form)) for form in forms]
    if result.grid:
        was_exact = True
        for form in forms[-1:] if numbers is None else numbers:
            enough = enough_digits(form, result, digits, digits)
            if enough is not None and isinstance(side := in_numbers(form, enough), Expression):
                is_shown_whole = is_exact(form, enough)
                steps.append((relation(was_exact and is_shown_whole), side))
                was_exact = is_shown_whole
        steps.append((relation(was_exact and is_exact(result, digits)), result.in_numbers(digits)))
    sides = [result.symbol, *(side for _, side in steps)]
    pairs = zip(sides, steps, strict=False)
    return Equation(
        result.symbol, [(sign, _apart(x)) for before, (sign, x) in pairs if x != before]
    )


def relation(is_exact: bool) -> str:
    return "=" if is_exact else "≈"


def in_symbols(formula: Formula) -> Formula:
    return _written(formula, lambda quantity: quantity.symbol)


def in_numbers(formula: Formula, digits: int) -> Formula:
    return _written(formula, lambda quantity: quantity.in_numbers(digits))


def _written(formula: Formula, leaf: Callable[[Quantity], Formula]) -> Formula:
    if isinstance(formula, Quantity):
        return leaf(formula)
    if not isinstance(formula, Operation):
        return formula
    operands = tuple(_written(operand, leaf) for operand in formula.operands)
    if formula.operator == "⊙" and all(map(_is_one_number, _quantities(formula))):
        return apply("*", *operands)
    return replace(formula, operands=operands)


def _quantities(formula: Formula) -> Iterator[Quantity]:
    return (part for part in parts(formula) if isinstance(part, Quantity))


def _is_one_number(quantity: Quantity) -> bool:
    return len(quantity.grid) == 1 and len(quantity.grid[0]) == 1


def _apart(side: Formula) -> Formula:
    """In brackets, if it would run into the signs around it, as y = x > 2 = 0 does."""
    return apply(",", side) if is_truth(side) else side


def is_exact(formula: Formula, digits: int) -> bool:
    """Whether none of its numbers is rounded, by a curve or for showing."""
    entries = ((each, x) for each in _quantities(formula) for row in each.grid for x in row)
    return all(
        x == 0 or (not isinstance(x, float) and each.entry(x, digits) == x) for each, x in entries
    )


def enough_digits(formula: Formula, result: Quantity, shown: int, least: int) -> int | None:
    """The fewest from which a reader gets the result to `shown` digits, if any are enough."""
    grids = [quantity.grid for quantity in _quantities(formula) if quantity.grid]
    if not all(is_finite(real(x)) for grid in grids for row in grid for x in row):
        return None
    if DOTS in parts(formula) or any(max(len(x), len(x[0])) > MOST_SHOWN for x in grids):
        return least
    wanted = [result.entry(value, shown) for row in result.grid for value in row]
    # Of many entries, one would nearly always fall close to a half, and lengthen all the others.
    slack = Fraction(1, 2) if len(wanted) == 1 else 1
    for digits in range(least, least + MOST_GUARD_DIGITS + 1):
        found = _as_read(formula, digits)
        if found and all(_is_near(*pair, slack) for pair in zip(found, wanted, strict=True)):
            return digits
    return None


def _is_near(value: Real, shown: Number, slack: Fraction | int) -> bool:
    last_place = int(shown.as_tuple().exponent) if isinstance(shown, Decimal) else -12
    allowed = slack * Fraction(10) ** last_place
    return is_finite(value) and abs(Fraction(exact(value)) - Fraction(shown)) <= allowed


def _as_read(formula: Formula, digits: int) -> list[Real] | None:
    """The entries that a reader works out from the numbers as they are shown."""
    grids: dict[str, Grid] = {}

    def named(quantity: Quantity) -> Formula:
        name, rows = str(len(grids)), quantity.grid or [[0]]
        grids[name] = [[real(quantity.entry(x, digits)) for x in row] for row in rows]
        return Variable(name)

    try:
        found = evaluate(replaced(formula, Quantity, named), grids, _OnPaper())
    except NetlangError:  # such as the logarithm of what has rounded to 0
        return None
    return [value for row in found for value in row]


class _OnPaper(Kind[Grid]):
    """Matrices as they are written, in which `*` is their product and ⊙ goes entry by entry."""

    def number(self, number: Number) -> Grid:
        return [[real(number)]]

    def apply(self, operator: str, operands: Sequence[Grid]) -> Grid:
        if operator == "*" and len(operands) == 2 and len(operands[0][0]) == len(operands[1]):
            columns = list(zip(*operands[1], strict=True))
            return [[EXACT.apply("dot", [*row, *x]) for x in columns] for row in operands[0]]
        scalar = "*" if operator == "⊙" else operator
        return _entry_by_entry(lambda entries: EXACT.apply(scalar, entries), operands)

    def choose(self, test: Grid, then: Callable[[], Grid], otherwise: Callable[[], Grid]) -> Grid:
        if len(test) == len(test[0]) == 1:  # the other branch may have no value
            return then() if test[0][0] > 0 else otherwise()
        return super().choose(test, then, otherwise)

    def call(self, function: Function, operands: Sequence[Grid]) -> Grid:
        return _entry_by_entry(lambda entries: EXACT.call(function, entries), operands)

    def on_arrays(self, operator: str, arrays: Sequence[Grid], settings: Sequence[Any]) -> Grid:
        """A softmax or an argmax of each column."""
        group = tuple(map(str, range(len(arrays[0]))))
        equations, columns = list(shared_out(ACTIVATIONS[operator], group)), []
        for sums in zip(*arrays[0], strict=True):
            given = dict(zip(map(sum_name, group), sums, strict=True))
            columns.append(evaluate_all(equations, given, EXACT))
        return [[column[name] for column in columns] for name in group]


def _entry_by_entry(compute: Callable[[list[Real]], Real], operands: Sequence[Grid]) -> Grid:
    """A single row or column stands for as many as are needed."""
    height, width = max(map(len, operands)), max(len(rows[0]) for rows in operands)
    return [
        [compute([x[i % len(x)][j % len(x[0])] for x in operands]) for j in range(width)]
        for i in range(height)
    ]
