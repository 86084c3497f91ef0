"""Vectors and matrices that have a symbol and numbers, and the lines of working made from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

from netlang.document.notation import DOTS, ONE_HALF, Matrix, Name, transposed
from netlang.document.numbers import as_number, in_full, significant
from netlang.document.tree import Equation
from netlang.errors import NetlangError
from netlang.ir.lowering import shared_out, sum_name
from netlang.maths.activations import ACTIVATIONS, OF_LAYERS
from netlang.maths.arithmetic import Real, add, multiply, real
from netlang.maths.evaluation import EXACT, evaluate, evaluate_all
from netlang.maths.formula import Expression, Formula, Operation, Variable, apply, parts
from netlang.maths.numbers import Number, to_float
from netlang.maths.primitives import HALF

MOST_SHOWN = 10  # rows or columns; of more, the first few and the last are shown
FIRST_FEW = 3
MOST_EXTRA_DIGITS = 12

Grid = Sequence[Sequence[Real]]


@dataclass(frozen=True, eq=False)
class NamedMatrix(Expression):
    """A leaf of a formula. It has no `rows` where only formulas are wanted."""

    symbol: Formula
    rows: Grid = ()

    @property
    def transpose(self) -> "NamedMatrix":
        return NamedMatrix(transposed(self.symbol), list(zip(*self.rows, strict=True)))

    @property
    def is_elided(self) -> bool:
        return bool(self.rows) and max(len(self.rows), len(self.rows[0])) > MOST_SHOWN


def kept(count: int) -> list[int | None]:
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


def rounded(value: Real | Number, digits: int) -> Number:
    """An exact value stays whole only while it is short, since a row must hold several."""
    text = in_full(value) or ""
    is_long = sum(map(str.isdigit, text.lstrip("-0."))) > digits + 4
    if is_long and 1e-300 < abs(to_float(value)) < 1e15:
        value = to_float(value)
    return as_number(significant(value or 0, digits))


def in_symbols(formula: Formula) -> Formula:
    return _with(formula, lambda named: named.symbol)


def in_numbers(formula: Formula, digits: int) -> Formula:
    def numbers(named: NamedMatrix) -> Formula:
        rows = named.rows
        return matrix(kept(len(rows)), kept(len(rows[0])), lambda i, j: rounded(rows[i][j], digits))

    return _with(formula, numbers)


def _with(formula: Formula, leaf: Callable[[NamedMatrix], Formula]) -> Formula:
    if isinstance(formula, NamedMatrix):
        return leaf(formula)
    if not isinstance(formula, Operation):
        return formula
    operands = tuple(_with(operand, leaf) for operand in formula.operands)
    if formula.operator == "⊙" and all(map(_is_number, _matrices_in(formula))):
        return apply("*", *operands)
    return replace(formula, operands=operands)


def _is_number(named: NamedMatrix) -> bool:
    return len(named.rows) == 1 and len(named.rows[0]) == 1


def worked(
    result: NamedMatrix, symbols: Sequence[Formula], numbers: Sequence[Formula], digits: int
) -> Equation:
    """The result's symbol, some formulas in symbols, some with numbers put in, and its value."""
    steps: list[tuple[str, Formula]] = [("=", in_symbols(formula)) for formula in symbols]
    if not result.rows:
        return Equation(result.symbol, steps)
    was_exact = True
    for formula in (*numbers, result):
        needed = digits if formula is result else _digits_needed(formula, result, digits)
        if needed is None:
            continue
        side, is_exact = in_numbers(formula, needed), _is_exact(formula, needed)
        if not steps or side != steps[-1][1]:
            steps.append(("=" if was_exact and is_exact else "≈", side))
        was_exact = is_exact
    return Equation(result.symbol, steps)


def _matrices_in(formula: Formula) -> list[NamedMatrix]:
    return [part for part in parts(formula) if isinstance(part, NamedMatrix)]


def _is_exact(formula: Formula, digits: int) -> bool:
    values = (x for named in _matrices_in(formula) for row in named.rows for x in row)
    return all(not isinstance(x, float) and rounded(x, digits) == x for x in values)


def _digits_needed(formula: Formula, result: NamedMatrix, digits: int) -> int | None:
    """The fewest with which a reader gets the result, to within 1 in its last place, if any do."""
    if any(named.is_elided for named in _matrices_in(formula)):
        return digits
    wanted = [rounded(value, digits) for row in result.rows for value in row]
    for tried in range(digits, digits + MOST_EXTRA_DIGITS + 1):
        try:
            found = [value for row in _value(formula, tried) for value in row]
        except NetlangError:  # such as the logarithm of what has rounded to 0
            continue
        if all(_is_near(x, shown, digits) for x, shown in zip(found, wanted, strict=True)):
            return tried
    return None


def _is_near(value: Real, shown: Number, digits: int) -> bool:
    places = -int(shown.as_tuple().exponent) if isinstance(shown, Decimal) else 0
    unit = Fraction(1, 10) ** (max(places, digits) if places >= 0 else places)
    return -unit <= add(value, -real(shown)) <= unit


def _shares(kind: str, sums: Sequence[Real]) -> list[Real]:
    group = tuple(map(str, range(len(sums))))
    given = dict(zip(map(sum_name, group), sums, strict=True))
    values = evaluate_all(shared_out(ACTIVATIONS[kind], group), given, EXACT)
    return [values[name] for name in group]


def _value(formula: Formula, digits: int) -> Grid:
    """What a reader works out from the numbers as they are shown."""
    if isinstance(formula, NamedMatrix):
        return [[real(rounded(value, digits)) for value in row] for row in formula.rows]
    if not isinstance(formula, Operation):
        return [[evaluate(HALF if formula == ONE_HALF else formula, {})]]
    operands = [_value(operand, digits) for operand in formula.operands]
    if formula.operator in OF_LAYERS:
        outputs = (_shares(str(formula.operator), sums) for sums in zip(*operands[0], strict=True))
        return list(zip(*outputs, strict=True))
    if formula.operator == "*" and len(operands) == 2 and len(operands[0][0]) == len(operands[1]):
        columns = list(zip(*operands[1], strict=True))
        return [[add(*map(multiply, row, column)) for column in columns] for row in operands[0]]
    # All else goes entry by entry, and a single row or column stands for as many as are needed.
    names = list(map(str, range(len(operands))))
    operator = "*" if formula.operator == "⊙" else formula.operator
    on_entries = Operation(operator, tuple(map(Variable, names)))

    def entry(i: int, j: int) -> Real:
        entries = (rows[i % len(rows)][j % len(rows[0])] for rows in operands)
        return evaluate(on_entries, dict(zip(names, entries, strict=True)))

    height, width = max(map(len, operands)), max(len(rows[0]) for rows in operands)
    return [[entry(i, j) for j in range(width)] for i in range(height)]
