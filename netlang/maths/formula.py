"""The formula tree. It keeps the written order and exact numbers, and simplifies nothing.

Python's own signs build it: with `z = Variable("z")`, `1 - z**2` is a formula.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

from netlang.errors import Span
from netlang.maths.numbers import Number, exact, negative, places

LOGIC = ("not", "and", "nand", "xor", "xnor", "or", "nor")
COMPARISONS = ("<", "<=", "==", "!=", ">=", ">")


class Expression:
    """Any formula but a bare number."""

    def __add__(self, other: "Formula") -> "Operation":
        return _chain("+", self, other)

    def __radd__(self, other: "Formula") -> "Operation":
        return _chain("+", other, self)

    def __sub__(self, other: "Formula") -> "Operation":
        return _chain("+", self, minus(other))

    def __rsub__(self, other: "Formula") -> "Operation":
        return _chain("+", other, -self)

    def __mul__(self, other: "Formula") -> "Operation":
        return _chain("*", self, other)

    def __rmul__(self, other: "Formula") -> "Operation":
        return _chain("*", other, self)

    def __truediv__(self, other: "Formula") -> "Operation":
        return apply("/", self, other)

    def __rtruediv__(self, other: "Formula") -> "Operation":
        return apply("/", other, self)

    def __pow__(self, other: "Formula") -> "Operation":
        return apply("^", self, other)

    def __matmul__(self, other: "Formula") -> "Operation":
        return apply("@", self, other)

    def __neg__(self) -> "Operation":
        return apply("-", self)

    def __lt__(self, other: "Formula") -> "Operation":
        return apply("<", self, other)

    def __gt__(self, other: "Formula") -> "Operation":
        return apply(">", self, other)


Formula = Number | Expression
Shape = tuple[int, ...]
Leaf = TypeVar("Leaf", bound=Expression)


@dataclass(frozen=True)
class Variable(Expression):
    """A node, a named number, or the argument of a function."""

    name: str


@dataclass(frozen=True, eq=False)
class Tensor(Expression):
    """An array of numbers, row by row. An unknown one has only its shape."""

    shape: Shape
    stored: Any = None  # a sequence of numbers, or for a large one, NumPy's floats

    @cached_property
    def entries(self) -> tuple[Number, ...]:
        return tuple(map(exact, self.stored))

    @property
    def is_known(self) -> bool:
        return self.stored is not None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tensor) or self.shape != other.shape:
            return False
        if self.is_known and other.is_known:
            return self is other or self.entries == other.entries
        return self.is_known == other.is_known

    def __hash__(self) -> int:
        return hash(self.shape)


def nested(entries: Sequence[Any], shape: Shape) -> Any:
    """As lists in lists. With no axis, it is the one entry."""
    if len(shape) < 2:
        return list(entries) if shape else entries[0]
    size = len(entries) // shape[0]
    return [nested(entries[i : i + size], shape[1:]) for i in range(0, len(entries), size)]


def unnested(value: Any) -> list[Any]:
    if not isinstance(value, list):
        return [value]
    return [entry for item in value for entry in unnested(item)]


@dataclass(frozen=True)
class Operation(Expression):
    """One of the `PRIMITIVES` or `ARRAY_OPERATIONS`, or a `Function`, on its operands.

    `+` and `*` take any number of them. `-` takes one, so a − b is a + (−b).
    """

    operator: "str | Function"
    operands: tuple[Formula, ...]
    span: Span | None = field(default=None, compare=False, repr=False)
    settings: tuple[tuple[str, Any], ...] = ()  # of an operation on arrays, such as its stride
    lacks_sign: bool = field(default=False, compare=False, repr=False)  # a product such as W x


@dataclass(frozen=True)
class Function:
    """A formula with a name, such as an activation. Its body sees its parameters alone."""

    name: str
    parameters: tuple[str, ...]
    body: Formula = field(hash=False)
    # In its one parameter and its result `a`, for where textbooks know better than the rules.
    derivative: Formula | None = field(default=None, hash=False)
    far_out: Formula | None = field(default=None, hash=False)  # where that would cancel its digits
    is_smooth: bool = False  # its body has pieces, but they meet with one slope
    is_threshold: bool = False  # its value at 0 is a convention, so that is a tie
    steepest: float | None = None  # its largest slope, if it is known to be whole and unbroken

    def __call__(self, *operands: Formula) -> Operation:
        return Operation(self, operands)

    def body_on(self, *operands: Formula) -> Formula:
        return substituted(self.body, dict(zip(self.parameters, operands, strict=True)))


def apply(operator: str, *operands: Formula) -> Operation:
    return Operation(operator, operands)


def minus(formula: Formula) -> Formula:
    """The sign goes on the first factor, so that −2·x is one tree however it came about."""
    if isinstance(formula, Operation) and formula.operator in ("*", "/"):
        first, *rest = formula.operands
        return replace(formula, operands=(minus(first), *rest))
    if isinstance(formula, Expression):
        return -formula
    return negative(formula)


def total(terms: list[Formula]) -> Formula:
    if len(terms) > 1:
        return apply("+", *terms)
    return terms[0] if terms else 0


def weighted(weight: Formula, value: Formula) -> Formula:
    """A term of a sum. A weight of 1 or −1 goes unwritten, but 1.0 stays as it was typed."""
    if isinstance(weight, Number) and weight in (1, -1) and not places(weight):
        return value if weight == 1 else minus(value)
    return apply("*", weight, value)


def without_minus(formula: Formula) -> Formula | None:
    """What follows the minus sign that a formula begins with, if it begins with one."""
    if not isinstance(formula, Expression):
        return minus(formula) if formula < 0 else None
    if isinstance(formula, Operation) and formula.operator == "-":
        return formula.operands[0]
    if isinstance(formula, Operation) and formula.operator in ("*", "/"):
        first = without_minus(formula.operands[0])
        if first is not None:
            return replace(formula, operands=(first, *formula.operands[1:]))
    return None


def _chain(operator: str, left: Formula, right: Formula) -> Operation:
    """a + b + c is one sum of three terms, as it is when read from a file."""
    if isinstance(left, Operation) and left.operator == operator:
        return apply(operator, *left.operands, right)
    return apply(operator, left, right)


def is_truth(formula: Formula) -> bool:
    return isinstance(formula, Operation) and formula.operator in LOGIC + COMPARISONS


def parts(formula: Formula) -> Iterator[Formula]:
    """The formula itself and all that is inside it, from left to right."""
    yield formula
    if isinstance(formula, Operation):
        for operand in formula.operands:
            yield from parts(operand)


def names_in(formula: Formula) -> list[str]:
    """Each variable once, in the order written."""
    return list({part.name: None for part in parts(formula) if isinstance(part, Variable)})


def replaced(formula: Formula, kind: type[Leaf], by: Callable[[Leaf], Formula]) -> Formula:
    """With something else in place of each leaf of one kind."""
    if isinstance(formula, kind):
        return by(formula)
    if isinstance(formula, Operation):
        return replace(formula, operands=tuple(replaced(x, kind, by) for x in formula.operands))
    return formula


def substituted(formula: Formula, values: Mapping[str, Formula]) -> Formula:
    """With numbers or other formulas put in for some variables."""
    return replaced(formula, Variable, lambda variable: values.get(variable.name, variable))


def written_out(formula: Formula) -> Formula:
    """With the body of each function in place of its call."""
    if not isinstance(formula, Operation):
        return formula
    if isinstance(formula.operator, Function):
        return written_out(formula.operator.body_on(*formula.operands))
    return replace(formula, operands=tuple(map(written_out, formula.operands)))
