"""What a net must compute: an equation over every row, or a single example."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from netlang.errors import Span
from netlang.maths.numbers import Number

LOGIC = ("not", "and", "nand", "xor", "xnor", "or", "nor")
COMPARISONS = ("<", "<=", "==", "!=", ">=", ">")


class Operation(NamedTuple):
    """Logic, a comparison, or one of `+`, `*`, `mod`, `count` and the one-operand `-`."""

    operator: str
    operands: "tuple[Formula, ...]"


Formula = Number | str | Operation  # a str names an input or a neuron


def is_truth(formula: Formula) -> bool:
    return isinstance(formula, Operation) and formula.operator in LOGIC + COMPARISONS


def names_in(formula: Formula) -> Iterator[str]:
    if isinstance(formula, str):
        yield formula
    elif isinstance(formula, Operation):
        for operand in formula.operands:
            yield from names_in(operand)


@dataclass(frozen=True)
class Expectation:
    """Each of `neurons` equals its formula: on the one row `inputs`, or else on every row."""

    neurons: tuple[str, ...]
    formulas: tuple[Formula, ...]
    inputs: tuple[Number, ...] | None = None
    within: Number | None = None
    span: Span | None = field(default=None, compare=False, repr=False)
