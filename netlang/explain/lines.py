"""A line of working: symbols, then numbers put in, then the result. It adds up as it is shown."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from itertools import cycle, groupby
from typing import Any

from netlang.document import notation
from netlang.document.notation import DOTS, ONE_HALF, Matrix, Name, transposed
from netlang.document.numbers import rounded
from netlang.document.tree import EquationBlock, EquationLine
from netlang.errors import NetlangError
from netlang.maths import equations
from netlang.maths.arrays import ARRAY_OPERATIONS, is_on_arrays, is_swap
from netlang.maths.evaluation import EXACT, evaluate
from netlang.maths.formula import (
    Expression,
    Formula,
    Operation,
    Shape,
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


@dataclass(frozen=True)
class Quantity(Expression):
    """A leaf that is written first as its symbol and then as its value, if it has one."""

    symbol: Formula
    value: Entry | None = None

    @property
    def shape(self) -> Shape:
        return ()

    @property
    def entries(self) -> Sequence[Entry]:
        return () if self.value is None else [self.value]

    def entry(self, value: Entry, digits: int) -> Number:
        return rounded(value, digits)

    def in_numbers(self, digits: int) -> Formula:
        return ONE_HALF if self.symbol is ONE_HALF else self.entry(self.value or 0, digits)


@dataclass(frozen=True, eq=False)
class NamedArray(Quantity):
    """A vector is shown as a row or a column, and a stack of matrices as a list of them."""

    axes: Shape = ()
    stored: Any = ()  # NumPy's array of the entries, row by row
    is_upright: bool = False
    __eq__, __hash__ = object.__eq__, object.__hash__

    @property
    def shape(self) -> Shape:
        return self.axes

    @property
    def entries(self) -> Any:
        return self.stored

    @property
    def transpose(self) -> "NamedArray":
        stored = self.stored.reshape(self.axes).T.ravel() if len(self.stored) else ()
        return NamedArray(transposed(self.symbol), axes=self.axes[::-1], stored=stored)

    def entry(self, value: Entry, digits: int) -> Number:
        return rounded(value, digits, is_crowded=True)

    def in_numbers(self, digits: int) -> Formula:
        upright = (*self.axes, 1) if self.is_upright else (1, *self.axes)
        return self._part(self.stored.reshape(self.axes if self.axes[1:] else upright), digits)

    def _part(self, array: Any, digits: int) -> Formula:
        if array.ndim == 2:
            rows, columns = map(shown_places, array.shape)
            return matrix(rows, columns, lambda i, j: self.entry(array[i, j], digits))
        is_small = array.size <= MOST_SHOWN**2
        shown = [self._part(part, digits) for part in (array if is_small else array[:1])]
        return apply(",", *shown, *([] if is_small else [DOTS])) if len(array) > 1 else shown[0]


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
) -> EquationLine:
    """Each form in symbols, then the last with its `numbers` put in, and then the result."""
    steps = [("=", in_symbols(form)) for form in forms]
    if len(result.entries):
        put_in: list[tuple[Formula, bool]] = []
        for form in forms[-1:] if numbers is None else numbers:
            enough = enough_digits(form, result, digits, digits)
            if (
                enough is not None
                and not _is_too_large(form)
                and isinstance(side := in_numbers(form, enough), Expression)
            ):
                put_in.append((side, is_exact(form, enough)))
        steps += chained([*put_in, (result.in_numbers(digits), is_exact(result, digits))])
    sides = [result.symbol, *(side for _, side in steps)]
    pairs = zip(sides, steps, strict=False)
    return EquationLine(
        result.symbol, [(sign, _apart(x)) for before, (sign, x) in pairs if x != before]
    )


def in_blocks(lines: Iterable[EquationLine]) -> Iterator[EquationBlock]:
    """The entries of an array stand together, apart from the lines with matrices."""
    for _, run in groupby(lines, lambda line: isinstance(line.left, notation.Entry)):
        yield EquationBlock(list(run))


def relation(is_exact: bool) -> str:
    return "=" if is_exact else "≈"


def chained(sides: Sequence[tuple[Formula, bool]]) -> list[tuple[str, Formula]]:
    """Each side comes with whether it is exact. ≈ stands on both sides of one that is not."""
    were_exact = [True, *(is_exact for _, is_exact in sides)]
    pairs = zip(were_exact, sides, strict=False)
    return [(relation(was_exact and is_exact), side) for was_exact, (side, is_exact) in pairs]


class Rounder:
    """Rounds the numbers of one line, and so knows whether that needs = or ≈."""

    def __init__(self, digits: int, is_crowded: bool = False) -> None:
        self._digits, self._is_crowded = digits, is_crowded
        self.is_exact = True

    def __call__(self, value: Entry) -> Number:
        shown = rounded(value, self._digits, self._is_crowded)
        self.is_exact &= _is_in_full(value, shown)
        return shown

    @property
    def relation(self) -> str:
        return relation(self.is_exact)


def _is_in_full(value: Entry, shown: Number) -> bool:
    """A float has been rounded already."""
    return value == 0 or (not isinstance(value, float) and shown == value)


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
    if formula.operator == "⊙" and all(len(x.entries) == 1 for x in _quantities(formula)):
        return apply("*", *operands)
    if formula.operator == "+" and len(operands) == 1:
        return operands[0]
    return (
        _call(formula, operands) if is_on_arrays(formula) else replace(formula, operands=operands)
    )


def _call(formula: Operation, operands: tuple[Formula, ...]) -> Formula:
    """An operation on arrays, with the options that a reader needs to know of."""
    operator, settings = str(formula.operator), dict(formula.settings)
    rank = max((len(each.shape) for each in _quantities(formula)), default=0)
    if operator == "@":
        is_entrywise = isinstance(operands[0], Operation) and operands[0].operator == "⊙"
        return apply("*", apply(",", operands[0]) if is_entrywise else operands[0], operands[1])
    if is_swap(formula):
        return transposed(operands[0])
    in_order: list[Formula] = []
    options: dict[str, Formula] = {}
    for name, value in settings.items():
        match name:
            case "size" if len(value) == 1 < rank and "image" not in settings:
                in_order.append(apply("[", *value))  # along the rows alone
            case "size" | "n" if "image" not in settings:
                in_order.append(_setting(value))
            case "shape" | "axes" if operator != "flatten":
                in_order.append(apply("[", *value))
            case "stride" if value != settings.get("size", (1,) * len(value)):
                options["dilation" if "kernel" in settings else name] = _setting(value)
            case "padding" if any(before != after for before, after in value):
                options[name] = apply("[", *(apply("[", *pair) for pair in value))
            case "padding" if any(map(any, value)):
                options[name] = _setting(value)
            case "axis" if isinstance(value, tuple) and len(value) < rank:
                options[name] = _setting(tuple(axis % rank for axis in value))
            case "axis" if operator in ("concat", "take") and value != -1:
                options[name] = value % rank
            case "places":
                in_order.append(Name(f"{value[0] + 1}..{value[-1] + 1}"))
            case "causal":
                options["mask"] = Name("causal")
    named = (apply("==", Name(name), value) for name, value in options.items())
    call = apply(ARRAY_OPERATIONS[operator].shown or operator, *operands, *in_order, *named)
    if "kernel" in settings and _has_remainder(formula):
        return notation.Entry(
            call, tuple(f"1..{n}" for n in settings["kernel"][-len(settings["stride"]) :])
        )
    return call


def _has_remainder(by_kernel: Operation) -> bool:
    """Whether the last window stops short of the image's end, so that no weight met the rest."""
    settings, image = dict(by_kernel.settings), by_kernel.operands[0]
    axes = len(settings["stride"])
    lengths = image.shape[-axes:] if isinstance(image, Quantity) else ()
    each = zip(
        lengths, settings["padding"], settings["kernel"][-axes:], settings["stride"], strict=False
    )
    return any((length + sum(pair) - size) % stride for length, pair, size, stride in each)


def _setting(value: Any) -> Formula:
    """One number, if it is the same along each axis."""
    if not isinstance(value, tuple):
        return int(value)
    each = list(map(_setting, value))
    return each[0] if len(set(each)) == 1 else apply("[", *each)


def _quantities(formula: Formula) -> Iterator[Quantity]:
    return (part for part in parts(formula) if isinstance(part, Quantity))


def _is_too_large(formula: Formula) -> bool:
    """To be shown with its numbers put in. The dots in one matrix still show its corners."""
    return any(len(x.shape) > 2 and len(x.entries) > MOST_SHOWN**2 for x in _quantities(formula))


def _apart(side: Formula) -> Formula:
    """In brackets, if it would run into the signs around it, as y = x > 2 = 0 does."""
    return apply(",", side) if is_truth(side) else side


def is_exact(formula: Formula, digits: int) -> bool:
    """Whether none of its numbers is rounded, by a curve or for showing."""
    entries = ((each, x) for each in _quantities(formula) for x in each.entries)
    return all(_is_in_full(x, each.entry(x, digits)) for each, x in entries)


def enough_digits(formula: Formula, result: Quantity, shown: int, least: int) -> int | None:
    """The fewest from which a reader gets the result to `shown` digits, if any are enough."""
    quantities = list(_quantities(formula))
    if any(max(x.shape, default=0) > MOST_SHOWN for x in quantities) or _is_too_large(formula):
        return least  # nobody adds it up, since only its corners are shown
    if not all(is_finite(real(x)) for each in quantities for x in each.entries):
        return None
    if DOTS in parts(formula):
        return least
    wanted = [result.entry(value, shown) for value in result.entries]
    # Of many entries, one would nearly always fall close to a half, and lengthen all the others.
    slack = Fraction(1, 2) if len(wanted) == 1 else 1
    for digits in range(least, least + MOST_GUARD_DIGITS + 1):
        found = _as_read(formula, digits)
        if found and all(_is_near(*pair, slack) for pair in zip(cycle(found), wanted)):
            return digits
    return None


def _is_near(value: Real, shown: Number, slack: Fraction | int) -> bool:
    last_place = int(shown.as_tuple().exponent) if isinstance(shown, Decimal) else -12
    allowed = slack * Fraction(10) ** last_place
    return is_finite(value) and abs(Fraction(exact(value)) - Fraction(shown)) <= allowed


def _as_read(formula: Formula, digits: int) -> list[Real] | None:
    """The entries that a reader works out from the numbers as they are shown."""
    shown: dict[str, tuple[list[Real], Shape]] = {}

    def named(quantity: Quantity) -> Formula:
        entries = quantity.entries if len(quantity.entries) else [0]
        name, shape = str(len(shown)), quantity.shape if len(quantity.entries) else ()
        shown[name] = [real(quantity.entry(x, digits)) for x in entries], shape
        return Variable(name)

    formula = _as_meant(replaced(formula, Quantity, named))
    try:
        if not any(shape for _, shape in shown.values()) and not is_on_arrays(formula):
            return [evaluate(formula, {name: entries[0] for name, (entries, _) in shown.items()})]
        from netlang.engine.arrays import Entries

        kind = Entries(EXACT)
        arrays = {name: kind.of(*each) for name, each in shown.items()}
        return list(kind.work_out(equations.Equation("", formula), arrays).flat)
    except NetlangError:  # such as the logarithm of what has rounded to 0
        return None


def _as_meant(formula: Formula) -> Formula:
    if not isinstance(formula, Operation):
        return formula
    operator = "*" if formula.operator == "⊙" else formula.operator
    return replace(formula, operator=operator, operands=tuple(map(_as_meant, formula.operands)))
