"""Two kinds whose values are NumPy's arrays: of floats, and of any other kind of number."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from netlang.engine.code import QuickNumPy, on_floats
from netlang.engine.integers import Array
from netlang.errors import error
from netlang.maths.arrays import ARRAY_OPERATIONS, Operand, is_on_arrays
from netlang.maths.equations import Equation, made_up
from netlang.maths.evaluation import Kind
from netlang.maths.formula import Formula, Function, Operation, Tensor, Variable, apply, names_in
from netlang.maths.numbers import Number, exact, real, to_float

Values = Mapping[str, Any]


def objects(entries: Any, shape: Sequence[int]) -> Array:
    found = np.empty(math.prod(shape), object)
    found[:] = entries
    return found.reshape(shape)


def as_floats(numbers: Any) -> Array:
    """The nearest, and ∞ where there is none."""
    if isinstance(numbers, np.ndarray) and numbers.dtype == object:
        nearest = [to_float(exact(cell)) for cell in numbers.flat]
        return np.reshape(nearest, numbers.shape)
    try:
        return np.asarray(numbers, float)
    except OverflowError:
        return np.asarray(np.vectorize(to_float, [float])(np.array(numbers, object)))


class Entries(Kind[Any]):
    """Each entry is worked out by itself in another kind, so it is as exact as a neuron is."""

    def __init__(self, inner: Kind[Any]) -> None:
        self.inner = inner

    def number(self, number: Number) -> Any:
        return self.inner.number(number)

    def tensor(self, tensor: Tensor) -> Array:
        return objects(list(map(self.inner.number, tensor.entries)), tensor.shape)

    def of(self, entries: Sequence[Number | float], shape: Sequence[int]) -> Array:
        return objects(list(map(real, entries)), shape)

    def work_out(self, equation: Equation, values: Values) -> Array:
        formula = equation.formula
        if isinstance(formula, Operation) and is_on_arrays(formula):
            operands = [self._part(each, equation, values) for each in formula.operands]
            return self._on_arrays(formula, operands, equation)
        arrays: dict[str, Any] = {}
        scalar = equation._replace(formula=self._of_one_entry(formula, arrays, equation, values))
        entries = np.broadcast_arrays(*(np.asarray(x, object) for x in arrays.values()))
        shape = entries[0].shape if entries else ()
        rows = zip(*(each.flat for each in entries), strict=True) if entries else [()]
        found = [self.inner.work_out(scalar, dict(zip(arrays, x, strict=True))) for x in rows]
        return objects(found, shape)

    def _part(self, formula: Formula, within: Equation, values: Values) -> Array:
        if isinstance(formula, Tensor):
            return self.tensor(formula)
        if isinstance(formula, Variable):
            return np.asarray(values[formula.name], object)
        return self.work_out(within._replace(formula=formula, is_step=True), values)

    def _of_one_entry(
        self, formula: Formula, arrays: dict[str, Any], within: Equation, values: Values
    ) -> Formula:
        """With a name for each array in it. So a branch that is not taken is never worked out."""
        if isinstance(formula, Number):
            return formula
        if isinstance(formula, Operation) and not is_on_arrays(formula):
            each = (self._of_one_entry(x, arrays, within, values) for x in formula.operands)
            return replace(formula, operands=tuple(each))
        name = formula.name if isinstance(formula, Variable) else made_up("part", len(arrays))
        arrays[name] = self._part(formula, within, values)
        return Variable(name)

    def _on_arrays(self, formula: Operation, operands: list[Array], within: Equation) -> Array:
        operation, settings = ARRAY_OPERATIONS[str(formula.operator)], dict(formula.settings)
        if operation.meaning and not operation.reduces:
            named = {made_up("operand", i): operand for i, operand in enumerate(operands)}
            shaped = (Operand(Variable(name), x.shape) for name, x in named.items())
            meaning = operation.meaning(*shaped, **settings)
            return self.work_out(within._replace(formula=meaning), named)
        known: dict[str, Any] = {}
        variables = [_variables(operand, known) for operand in operands]
        if operation.reduces:
            formulas = _along(operation.reduces, variables[0], **settings)
        else:
            compute = on_floats(formula.operator, len(operands), formula.settings, QuickNumPy)
            formulas = np.asarray(compute(*variables), object)

        def entry(found: Formula | float) -> Any:
            if isinstance(found, float):
                return found
            if isinstance(found, Variable) and within.is_step:
                return known[found.name]
            return self.inner.work_out(within._replace(formula=found), known)

        return objects(list(map(entry, formulas.flat)), formulas.shape)


def _variables(operand: Array, known: dict[str, Any]) -> Array:
    """A name for each entry, but for the padding of a maxpool, which stands for no entry."""
    variables: list[Any] = []
    for value in operand.flat:
        name = str(len(known))
        known[name] = value
        is_padding = type(value) is float and value == -math.inf
        variables.append(value if is_padding else Variable(name))
    return objects(variables, operand.shape)


def _along(operator: str, variables: Array, axis: Sequence[int], keepdims: bool) -> Array:
    """One primitive on all the entries along some axes."""
    last = np.moveaxis(variables, axis, range(-len(axis), 0))
    groups: Any = last.reshape(-1, math.prod(last.shape[-len(axis) :]))
    if operator == "max":
        groups = [[x for x in group if isinstance(x, Variable)] for group in groups]
    found = objects([apply(operator, *group) for group in groups], last.shape[: -len(axis)])
    return np.expand_dims(found, tuple(axis)) if keepdims else found


class AsFormulas(Kind[Formula]):
    """As the entries of an array, it gives the formula of each."""

    def number(self, number: Number) -> Formula:
        return number

    def apply(self, operator: str, operands: Sequence[Formula]) -> Formula:
        if operator == "+":
            operands = [term for term in operands if term != 0] or [0]
        is_alone = len(operands) == 1 and operator in ("+", "min", "max", "peak")
        return operands[0] if is_alone else apply(operator, *operands)

    def call(self, function: Function, operands: Sequence[Formula]) -> Formula:
        return function(*operands)

    def choose(
        self, test: Formula, then: Callable[[], Formula], otherwise: Callable[[], Formula]
    ) -> Formula:
        if isinstance(test, Number):  # as in a mask
            return then() if test > 0 else otherwise()
        return super().choose(test, then, otherwise)


class FloatArrays(Kind[Any]):
    """For arrays that are too large to work out entry by entry."""

    def number(self, number: Number) -> float:
        return np.float64(to_float(number))

    def tensor(self, tensor: Tensor) -> Array:
        return as_floats(tensor.stored).reshape(tensor.shape)

    def of(self, entries: Sequence[Number | float], shape: Sequence[int]) -> Array:
        return as_floats(entries).reshape(shape)

    def apply(self, operator: str | Function, operands: Sequence[Any]) -> Any:
        return on_floats(operator, len(operands), (), QuickNumPy)(*operands)

    def call(self, function: Function, operands: Sequence[Any]) -> Any:
        return self.apply(function, operands)

    def on_arrays(self, operator: str, arrays: Sequence[Any], settings: dict[str, Any]) -> Any:
        compute = on_floats(operator, len(arrays), tuple(settings.items()), QuickNumPy)
        return compute(*map(np.asarray, arrays))

    def work_out(self, equation: Equation, values: Values) -> Array:
        floats = {name: as_floats(values[name]) for name in names_in(equation.formula)}
        with np.errstate(all="ignore"):
            found = np.asarray(super().work_out(equation, floats), float)
        if not (equation.is_step or np.isfinite(found).all()):
            about = f"'{equation.nodes[0]}'" if equation.nodes else "this"
            hint = "see that nothing divides by 0, or takes the root or logarithm of too little"
            raise error(f"an entry of {about} has no value, or is too large for a float", hint=hint)
        return found
