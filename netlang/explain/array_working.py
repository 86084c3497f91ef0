"""The working of a net of arrays: each step in symbols, with its matrices, and then its value."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import groupby, product
from typing import Any, NamedTuple

import numpy as np

from netlang.document.notation import DOTS, ONE_HALF, Entry, Matrix, Name, Scripted, transposed
from netlang.document.numbers import as_number, fixed
from netlang.document.tree import Block, Equation, Equations, Table
from netlang.engine.arrays import AsFormulas, Entries, objects
from netlang.engine.forward import Evaluation, plain
from netlang.explain import ties
from netlang.explain.lines import NamedArray, Quantity, in_symbols, worked
from netlang.explain.working import MOST_TERMS, Symbols
from netlang.ir.complete import complete, variable_for
from netlang.ir.lowering import lowered, sum_name
from netlang.ir.network import Network
from netlang.maths import equations
from netlang.maths.arrays import ARRAY_OPERATIONS, is_on_arrays, is_swap
from netlang.maths.evaluation import EXACT, evaluate, evaluate_all
from netlang.maths.formula import (
    Expression,
    Formula,
    Function,
    Operation,
    Shape,
    Tensor,
    Variable,
    apply,
    parts,
    replaced,
    unnested,
)
from netlang.maths.numbers import exact
from netlang.maths.primitives import HALF
from netlang.maths.shapes import names_along
from netlang.maths.shaping import SHAPES

ALL_ENTRIES = 9  # of a larger array, only the first entry is written out
LONGEST_ENTRY = 160  # numbers and signs
FEW_TERMS = 6  # of too many, before the dots
LONGEST_TABLE = 12  # rows or columns


class Step(NamedTuple):
    """One operation, or several that go entry by entry."""

    result: Quantity
    form: Formula  # over quantities
    formula: Formula  # the same in the net's names


class ArrayWorking:
    """With no evaluation it has symbols alone, and the net may be a sketch."""

    def __init__(self, network: Network, evaluation: Evaluation | None, digits: int) -> None:
        self.network, self.symbols, self.digits = network, Symbols(network), digits
        free = {*network.tensors, *network.parameters} if evaluation is None else ()
        self.equations = lowered(complete(network, free))
        given = {variable_for(key, network): () for key in network.parameters}
        self.shapes = evaluate_all(self.equations, given | network.named_shapes, SHAPES)
        self.evaluation = evaluation
        self.known: dict[str, Any] = dict(evaluation.known) if evaluation else {}
        self._ties = {tie.neuron: tie for tie in evaluation.ties} if evaluation else {}
        # A matrix that multiplies a vector from the left asks for vectors that stand upright.
        products = (x for each in self.equations for x in parts(each.formula) if is_on_arrays(x))
        self.is_upright = any(map(self._takes_a_column, products))
        self.meant: dict[str, Formula] = {}  # the symbol of each name that is not the net's own
        for key in network.parameters:
            self.meant[variable_for(key, network)] = self.symbols.number(key)
        self.meant |= {name: symbol_of_array(name, self.symbols) for name in network.tensors}
        for neuron in network.neurons:
            letter = self.symbols.letter(*("ZSN" if neuron.shape[1:] else ("z", "s", "net")))
            self.meant[sum_name(neuron.name)] = Scripted(letter, self.symbols.node(neuron.name))

    def _takes_a_column(self, formula: Formula) -> bool:
        ranks = [len(self.shape(x)) for x in getattr(formula, "operands", ())]
        return isinstance(formula, Operation) and formula.operator == "@" and ranks == [2, 1]

    def shape(self, formula: Formula) -> Shape:
        return evaluate(formula, self.shapes, SHAPES)

    def symbol(self, name: str) -> Formula:
        if name in self.meant:
            return self.meant[name]
        return self.symbols.node(name) if name in self.network.index else self.symbols.number(name)

    def quantity(self, symbol: Formula, value: Any, shape: Shape) -> Quantity:
        if not shape:
            return Quantity(symbol, None if value is None else plain(value))
        entries = () if value is None else np.broadcast_to(value, shape).ravel()
        return NamedArray(symbol, axes=shape, stored=entries, is_upright=self.is_upright)

    def named(self, name: str) -> Quantity:
        return self.quantity(self.symbol(name), self.known.get(name), self.shapes[name])

    def in_symbols(self, formula: Formula) -> Formula:
        alone = copy(self)
        alone.evaluation, alone.known = None, {}
        return in_symbols(alone._form(formula, []))

    def _value(self, formula: Formula) -> Any:
        if self.evaluation is None:
            return None
        step = equations.Equation("", formula, is_step=True)
        return self.evaluation.program.over_arrays(EXACT).work_out(step, self.known)

    # The forward pass

    def forward(self, nodes: Iterable[str], with_entries: bool = True) -> Iterator[Block]:
        lines: list[Equation] = []
        for name in nodes:
            lines += self._of_node(name, with_entries)
            if self.evaluation and with_entries and (table := self._by_names(name)):
                yield from in_blocks(lines)
                yield table
                lines = []
        yield from in_blocks(lines)

    def _equations_of(self, node: str) -> list[equations.Equation]:
        own = [each for each in self.equations if each.nodes[0] == node]
        if own[-1].formula == Variable(own[0].name):  # it has no activation
            return [own[0]._replace(name=node)]
        return own

    def steps_of(self, node: str) -> list[Step]:
        own = self._equations_of(node)
        return [step for each in own for step in self._steps(self.named(each.name), each.formula)]

    def _of_node(self, name: str, with_entries: bool) -> list[Equation]:
        lines = []
        for each in self._equations_of(name):
            lines += self.lines(self.named(each.name), each.formula, with_entries)
        if tie := self._ties.get(name):
            remark, reason = f"a {ties.word(tie.near)}", ties.remark(tie.at, tie.near)
            lines[-1] = lines[-1]._replace(remark=remark, reason=reason)
        return lines

    def _by_names(self, node: str) -> Table | None:
        """An output, or a matrix such as attention's, under the names of its rows and columns."""
        shape = self.shapes[node]
        is_named = len(shape) == 2 and names_along(shape[0]) and max(shape) <= LONGEST_TABLE
        if is_named and (names_along(shape[1]) or node in self.network.outputs):
            return table_of(self.symbol(node), plain(self.known[node]), shape)
        return None

    def lines(self, result: Quantity, formula: Formula, with_entries: bool) -> list[Equation]:
        """The whole equation in symbols, then each step inside it, and last its result."""
        *inner, last = self._steps(result, formula)
        if self.evaluation is None:
            return [worked(result, last.form, digits=self.digits)]
        lines = [Equation(result.symbol, [("=", in_symbols(last.form))])] if inner else []
        for step in inner:
            # A gate has several products with vectors, which are short enough as they are.
            lines += self._lines(step, with_entries and len(step.result.shape) != 1, is_stated=True)
        return lines + self._lines(last, with_entries, is_stated=bool(inner))

    def _steps(self, result: Quantity, formula: Formula) -> list[Step]:
        steps: list[Step] = []
        form = self._form(formula, steps)
        return [*steps, Step(result, form, formula)]

    def _form(self, formula: Formula, steps: list[Step]) -> Formula:
        """Over quantities. Each operand that is a step of its own joins the `steps`."""
        if isinstance(formula, Variable):
            return self.named(formula.name)
        if isinstance(formula, Tensor):
            constant = self.quantity(0, objects(formula.entries, formula.shape), formula.shape)
            return replace(constant, symbol=constant.in_numbers(self.digits))
        if not isinstance(formula, Operation):
            return Quantity(ONE_HALF, HALF) if formula is HALF else formula
        operands = []
        for operand in formula.operands:
            form = self._form(operand, steps)
            if isinstance(form, Operation) and self._is_a_step(operand, formula):
                step = self.quantity(in_symbols(form), self._value(operand), self.shape(operand))
                if not is_swap(operand) and all(step.symbol != x.result.symbol for x in steps):
                    steps.append(Step(step, form, operand))
                form = step
            operands.append(form)
        return self._as_shown(formula, operands)

    def _is_a_step(self, operand: Formula, within: Operation) -> bool:
        if is_on_arrays(operand) or is_on_arrays(within):
            return True
        is_a_curve = isinstance(within.operator, Function) or within.operator.isalpha()
        return is_a_curve and within.operator != "if" and bool(self.shape(operand))

    def _as_shown(self, formula: Operation, operands: list[Formula]) -> Formula:
        if not is_on_arrays(formula) and self.shape(formula)[1:]:  # a vector goes with each row
            operands = [_standing(operand, False) for operand in operands]
        match formula.operator, operands:
            case "*", _ if sum(bool(self.shape(x)) for x in formula.operands) > 1:
                pairs = list(zip(operands, map(self.shape, formula.operands), strict=True))
                arrays = apply("⊙", *(operand for operand, shape in pairs if shape))
                numbers = [operand for operand, shape in pairs if not shape]
                return apply("*", *numbers, arrays) if numbers else arrays
            case "^", [base, 2] if _is_square(self.shape(formula)):  # but not the matrix squared
                return apply("⊙", base, base)
            case "outer", [NamedArray(axes=(m,)) as left, NamedArray(axes=(n,)) as right]:
                return replace(left, axes=(m, 1)) @ replace(
                    right, symbol=transposed(right.symbol), axes=(1, n)
                )
            case "@", [left, right]:
                return apply("@", _standing(left, False), _standing(right, True))
            case "dense", [NamedArray(axes=(_,)) as x, W, *b]:
                return apply(
                    "+", apply("@", W, _standing(x, True)), *(_standing(each, True) for each in b)
                )
            case "dense", [x, NamedArray() as W, *b]:
                return apply(
                    "+", apply("@", x, W.transpose), *(_standing(each, False) for each in b)
                )
        return replace(formula, operands=tuple(operands))

    def _lines(self, step: Step, with_entries: bool, is_stated: bool) -> list[Equation]:
        result, form, formula = step
        line = worked(result, *([] if is_stated else [form]), digits=self.digits, numbers=[form])
        if not (with_entries and isinstance(formula, Operation) and is_on_arrays(formula)):
            return [line]
        entries = list(self.entry_lines(step))
        if entries and not result.shape:  # a single number is its one entry
            return [line._replace(steps=[*line.steps[: 0 if is_stated else 1], *entries[0].steps])]
        return [*self._sizes(formula), line, *entries]

    def _sizes(self, formula: Operation) -> Iterator[Equation]:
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
        for word, (length, (before, after), window, step, places) in zip(
            ("height", "width") if axes[1:] else ("size",), axes, strict=True
        ):
            padding = [apply("*", 2, before)] if before == after else [before, after]
            room = apply("+", int(length), *padding, -window)
            yield Equation(Name(word), [("=", apply("⌊", room / step) + 1), ("=", places)])

    def entry_lines(self, step: Step, every: bool = False) -> Iterator[Equation]:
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
            np.broadcast_to(self._value(x), s)
            for x, s in zip(formula.operands, shapes, strict=True)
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


def symbol_of_array(name: str, symbols: Symbols) -> Expression:
    """C1.W is W with C₁ below it, and Wq1 is W with q1 below it."""
    node, _, stem = name.rpartition(".")
    if node and stem.isalpha():
        return Scripted(Variable(stem), Variable(node))
    if re.fullmatch(r"[A-Zb][a-z][0-9]?", name):
        return Scripted(Variable(name[0]), name[1:])
    return symbols.number(name)


def in_blocks(lines: Iterable[Equation]) -> Iterator[Equations]:
    """The entries of an array stand together, apart from the lines with matrices."""
    for _, run in groupby(lines, lambda line: isinstance(line.left, Entry)):
        yield Equations(list(run))


def _is_square(shape: Shape) -> bool:
    return len(shape) == 2 and shape[0] == shape[1]


def _standing(operand: Formula, is_upright: bool) -> Formula:
    return replace(operand, is_upright=is_upright) if isinstance(operand, NamedArray) else operand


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
    working = ArrayWorking(evaluation.network, evaluation, digits)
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
            lines.append(Equation(Entry(symbol, place) if place else symbol, [("=", side)]))
        yield Equations(lines)
