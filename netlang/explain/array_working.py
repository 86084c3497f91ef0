"""What only the working of arrays has: single entries, the places of a window, and tables."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from netlang.document.notation import DOTS, Entry, Matrix, Name
from netlang.document.numbers import as_number, fixed
from netlang.document.tree import Block, EquationBlock, EquationLine, Table
from netlang.engine.arrays import AsFormulas, Entries, objects
from netlang.engine.forward import Evaluation, plain
from netlang.explain.lines import Quantity, in_blocks, worked
from netlang.explain.working import MOST_TERMS, Step, Working
from netlang.maths import equations
from netlang.maths.arrays import ARRAY_OPERATIONS, is_on_arrays
from netlang.maths.evaluation import evaluate
from netlang.maths.formula import (
    Expression,
    Formula,
    Operation,
    Shape,
    Variable,
    apply,
    parts,
    replaced,
    unnested,
)
from netlang.maths.numbers import exact
from netlang.maths.shapes import names_along

ALL_ENTRIES = 9  # of a larger array, only the first entry is written out
LONGEST_ENTRY = 160  # numbers and signs
FEW_TERMS = 6  # of too many, before the dots
LONGEST_TABLE = 12  # rows or columns


class ArrayWorking(Working):
    _has_all_entries = False  # or else only those of the gradient by a kernel

    def trace(self) -> Iterator[Block]:
        """The forward pass, with a table for each array whose rows have names."""
        self._has_all_entries = True
        lines: list[EquationLine] = []
        for equation in self.equations:
            lines += self.of_equation(equation)
            if equation.name in self.network.index and (table := self._by_names(equation.name)):
                yield from in_blocks(lines)
                yield table
                lines = []
        yield from in_blocks(lines)

    def _by_names(self, node: str) -> Table | None:
        """An output, or a matrix such as attention's, under the names of its rows and columns."""
        shape = self.shapes[node]
        is_named = len(shape) == 2 and names_along(shape[0]) and max(shape) <= LONGEST_TABLE
        if is_named and (names_along(shape[1]) or node in self.network.outputs):
            return table_of(self.symbol(node), plain(self.known[node]), shape)
        return None

    def _window_sizes(self, formula: Operation) -> Iterator[EquationLine]:
        """How many places a window has: ⌊(5 + 2·0 − 3)/1⌋ + 1 = 3."""
        settings = dict(formula.settings)
        if "stride" not in settings or not ARRAY_OPERATIONS[str(formula.operator)].call:
            return
        stride = settings["stride"]
        image, result = (self.shape(x)[-len(stride) :] for x in (formula.operands[0], formula))
        size = settings.get("size") or self.shape(formula.operands[1])[-len(stride) :]
        axes = list(
            dict.fromkeys(zip(image, settings["padding"], size, stride, result, strict=True))
        )
        for word, (length, (before, after), window, move, places) in zip(
            ("height", "width") if axes[1:] else ("size",), axes, strict=True
        ):
            padding = [apply("*", 2, before)] if before == after else [before, after]
            room = apply("+", int(length), *padding, -window)
            yield EquationLine(Name(word), [("=", apply("⌊", room / move) + 1), ("=", places)])

    def entry_lines(self, step: Step, every: bool = False) -> Iterator[EquationLine]:
        """Such as max(0, 2, 2, 3) = 3: each entry of a small array, or the first of a larger."""
        result, _, formula = step
        if not (isinstance(formula, Operation) and is_on_arrays(formula)):
            return
        operation, settings = ARRAY_OPERATIONS[str(formula.operator)], dict(formula.settings)
        shapes = [self.shape(operand) for operand in formula.operands]
        terms, count = operation.terms(*shapes, **settings), math.prod(result.shape)
        if terms == 1 and "stride" not in settings:
            return
        arrays = [
            np.broadcast_to(self.value(x), s) for x, s in zip(formula.operands, shapes, strict=True)
        ]
        every = every or count <= ALL_ENTRIES
        if not every and operation.corner:
            corners = operation.corner(*shapes, **settings)
            arrays = [array[corner] for array, corner in zip(arrays, corners, strict=False)]
        if sum(array.size for array in arrays) > 100 * LONGEST_ENTRY:
            return
        values = {
            str(i): objects([Quantity(DOTS, x) for x in unnested(plain(array))], array.shape)
            for i, array in enumerate(arrays)
        }
        on_quantities = replace(formula, operands=tuple(map(Variable, values)))
        found = Entries(AsFormulas()).work_out(equations.Equation("", on_quantities), values)
        places = product(*map(_places, result.shape))
        shown = range(count if every else 1)
        for _, place, entry, value in zip(shown, places, found.flat, result.entries, strict=False):
            if len(list(parts(entry := _as_in_books(entry)))) <= LONGEST_ENTRY:
                left = Quantity(
                    Entry(result.symbol, place) if place else result.symbol, plain(value)
                )
                yield worked(left, digits=self.digits, numbers=[entry])

    def _of_step(
        self, step: Step, forms: list[Formula], is_inner: bool = False
    ) -> list[EquationLine]:
        (line,) = super()._of_step(step, forms)
        if self.evaluation is None or not (
            isinstance(step.formula, Operation) and is_on_arrays(step.formula)
        ):
            return [line]
        is_wanted = self._has_all_entries or step.formula.operator == "conv_by_kernel"
        # A gate has several products with vectors, which are short enough as they are.
        if not is_wanted or (is_inner and len(step.result.shape) == 1):
            return [line]
        entries = list(self.entry_lines(step))
        if entries and not step.result.shape:  # a single number is its one entry
            return [line._replace(steps=[*line.steps[: len(forms)], *entries[0].steps])]
        return [*self._window_sizes(step.formula), line, *entries]


def _places(length: int) -> Sequence[str]:
    return names_along(length) or [str(place) for place in range(1, length + 1)]


def _as_in_books(entry: Formula) -> Formula:
    """A softmax takes no peak off, a variance knows its mean, and dots stand for many terms."""
    if not isinstance(entry, Operation):
        return entry
    match entry:
        case Operation("+", (z, Operation("-", (Operation("peak"),)))):
            return _as_in_books(z)
        case Operation("+", (x, Operation("-", (Operation("/") as mean,)))):
            return apply("+", x, -Quantity(DOTS, evaluate(replaced(mean, Quantity, _number), {})))
    operands = [_as_in_books(operand) for operand in entry.operands[:MOST_TERMS]]
    if entry.operands[MOST_TERMS:]:
        operands[FEW_TERMS:] = [DOTS]
    return replace(entry, operands=tuple(operands))


def _number(quantity: Quantity) -> Formula:
    return exact(quantity.value)


def table_of(symbol: Formula, rows: list[list[Any]], shape: Shape) -> Table:
    height, width = map(_places, shape)
    corner = symbol if isinstance(symbol, Expression) else ""
    cells = [[name, *row] for name, row in zip(height, rows, strict=True)]
    return Table([corner, *width], cells, rule=1, words=[0])


def outputs_of(evaluation: Evaluation, digits: int) -> Iterator[Block]:
    """With every entry. One of more axes than two comes matrix by matrix."""
    working = Working(evaluation.network, evaluation, digits)
    for name, value in evaluation.outputs.items():
        symbol, shape = Name(evaluation.network.called(name)), working.shapes[name]
        if len(shape) == 2 and names_along(shape[0]):
            yield table_of(symbol, value, shape)
            continue
        entries = [as_number(fixed(entry, digits)) for entry in unnested(value)]
        matrices = objects(entries, (math.prod(shape[:-2]), *(1, 1, *shape)[-2:]))
        lines = []
        for place, rows in zip(product(*map(_places, shape[:-2])), matrices.tolist(), strict=True):
            side = Matrix(tuple(map(tuple, rows))) if shape else rows[0][0]
            lines.append(EquationLine(Entry(symbol, place) if place else symbol, [("=", side)]))
        yield EquationBlock(lines)
