"""Formulas over arrays: their shapes, their settings, and their form for a batch of examples."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from netlang.errors import NetlangError, error
from netlang.maths import shapes
from netlang.maths.arrays import ARRAY_OPERATIONS, Operand, array, is_on_arrays, reshaped
from netlang.maths.equations import Equation
from netlang.maths.evaluation import Kind, evaluate, evaluate_all
from netlang.maths.formula import Formula, Function, Operation, Shape, Tensor, Variable, names_in
from netlang.maths.numbers import Number


class Shapes(Kind[Shape]):
    def number(self, number: Number) -> Shape:
        return ()

    def tensor(self, tensor: Tensor) -> Shape:
        return tensor.shape

    def apply(self, operator: str, operands: Sequence[Shape]) -> Shape:
        return shapes.broadcast(*operands)

    def call(self, function: Function, operands: Sequence[Shape]) -> Shape:
        return shapes.broadcast(*operands)

    def on_arrays(self, operator: str, arrays: Sequence[Shape], settings: dict[str, Any]) -> Shape:
        return ARRAY_OPERATIONS[operator].shape(*arrays, **settings)


SHAPES = Shapes()


def settled(formula: Formula, known: Mapping[str, Shape]) -> Operand:
    """With settings in place of the options as they were written. A misfit is refused."""
    if not isinstance(formula, Operation):
        return Operand(formula, evaluate(formula, known, SHAPES))
    operands = [settled(operand, known) for operand in formula.operands]
    own = [operand.shape for operand in operands]
    formula = replace(formula, operands=tuple(operand.formula for operand in operands))
    try:
        if not is_on_arrays(formula):
            _require_sign(formula, own)
            return Operand(formula, shapes.checked(shapes.broadcast(*own)))
        operation = ARRAY_OPERATIONS[str(formula.operator)]
        assert operation.call is not None
        settings = operation.call.settings(*own, **dict(formula.settings))
        shape = shapes.checked(operation.shape(*own, **settings))
    except NetlangError as fault:
        raise NetlangError(fault.diagnostics[0]._replace(span=formula.span)) from None
    return Operand(replace(formula, settings=tuple(settings.items())), shape)


def _require_sign(product: Operation, own: list[Shape]) -> None:
    if product.lacks_sign and sum(map(bool, own)) > 1:
        hint = "write @ for the matrix product, or * to multiply entry by entry"
        raise error("there is no sign between these arrays", hint=hint)


def work_in(equations: Iterable[Equation], given: Mapping[str, Shape]) -> tuple[int, int]:
    """How many operations on single numbers they take, and how many numbers they give."""
    kind = _Counting()
    evaluate_all(equations, given, kind)
    return kind.operations, kind.numbers


class _Counting(Shapes):
    operations = numbers = 0

    def apply(self, operator: str, operands: Sequence[Shape]) -> Shape:
        return self._count(super().apply(operator, operands), 1)

    def call(self, function: Function, operands: Sequence[Shape]) -> Shape:
        return self._count(super().call(function, operands), 3)

    def on_arrays(self, operator: str, arrays: Sequence[Shape], settings: dict[str, Any]) -> Shape:
        terms = ARRAY_OPERATIONS[operator].terms(*arrays, **settings)
        return self._count(super().on_arrays(operator, arrays, settings), terms)

    def _count(self, shape: Shape, terms: int) -> Shape:
        self.operations += math.prod(shape) * terms
        self.numbers += math.prod(shape)
        return shape


# A batch: every input, and all that follows from one, gets a first axis that counts the examples.


def batched(
    equations: Sequence[Equation], inputs: Mapping[str, Shape], fixed: Mapping[str, Shape]
) -> tuple[list[Equation], dict[str, Operand]]:
    """The equations for a batch, and what each name then stands for.

    A name that has no shape here, and no equation, is a single number.
    """
    named = (name for equation in equations for name in names_in(equation.formula))
    known = {name: Operand(Variable(name), fixed.get(name, ())) for name in named}
    known |= {name: Operand(Variable(name), shape, True) for name, shape in inputs.items()}
    found = []
    for equation in equations:
        value = evaluate(equation.formula, known, _WithRows())
        found.append(equation._replace(formula=value.formula))
        known[equation.name] = value._replace(formula=Variable(equation.name))
    return found, known


class _WithRows(Kind[Operand]):
    def number(self, number: Number) -> Operand:
        return Operand(number)

    def tensor(self, tensor: Tensor) -> Operand:
        return Operand(tensor, tensor.shape)

    def call(self, function: Function, operands: Sequence[Operand]) -> Operand:
        return self.apply(function, operands)

    def apply(self, operator: str | Function, operands: Sequence[Operand]) -> Operand:
        """Broadcasting aligns the last axes, so the rows' axis must be as far from them in all."""
        shape = shapes.broadcast(*(operand.shape for operand in operands))
        aligned = (
            reshaped(x, (1,) * (len(shape) - len(x.shape)) + x.shape) if x.has_rows else x.formula
            for x in operands
        )
        has_rows = any(operand.has_rows for operand in operands)
        return Operand(Operation(operator, tuple(aligned)), shape, has_rows)

    def on_arrays(
        self, operator: str, arrays: Sequence[Operand], settings: dict[str, Any]
    ) -> Operand:
        operation = ARRAY_OPERATIONS[operator]
        shape = operation.shape(*(each.shape for each in arrays), **settings)
        has_rows = any(each.has_rows for each in arrays)
        if operation.with_rows is None:
            return Operand(array(operator, *arrays, **settings), shape, has_rows)
        return Operand(operation.with_rows(shape, *arrays, **settings), shape, has_rows)
