"""A kind of number that is a whole column of rows: exact where it can be, and else in floats.

The last axis of every array counts nodes, and the others count rows. A row on which rounding
could decide anything is put in doubt, and whoever asked gives it to the exact forward pass.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from typing import Any

import numpy as np

from netlang.engine.code import on_floats
from netlang.engine.integers import (
    FUNCTIONS,
    Array,
    IntegerArrays,
    Integers,
    TooLong,
    bits,
    integers,
    quotient,
    total,
)
from netlang.engine.ties import Tie, is_activation
from netlang.maths import rounding
from netlang.maths.domains import gaps
from netlang.maths.equations import Equation
from netlang.maths.evaluation import EXACT, Kind, evaluate
from netlang.maths.formula import COMPARISONS, Function
from netlang.maths.numbers import Number, halves, nearest_quotient
from netlang.maths.primitives import PRIMITIVES
from netlang.maths.scaling import Scaled, aligned, constant, over, scaled_result

SAFETY = 64  # so many times its error from a jump, a row is decided as the exact pass decides it
_CURVES = ("exp", "log", "sqrt", "sin", "cos", "tanh", "erf")
_CHOICES = ("-", "abs", "min", "max", "peak", "if")  # whose result is as good as an operand


@dataclass
class Floats:
    values: Any
    known_error: Any = None  # one for all rows, or one for each. With none, they were rounded once
    may_be_exact: bool = False  # on some row, to the exact pass

    @property
    def error(self) -> Any:
        return rounding.STEP * abs(self.values) if self.known_error is None else self.known_error

    @cached_property
    def largest(self) -> float:
        """It is nan if any value is."""
        values = np.asarray(self.values)
        return max(float(values.max()), -float(values.min()))

    @cached_property
    def worst_error(self) -> float:
        if self.known_error is None:
            return rounding.STEP * self.largest
        return float(np.max(self.known_error))


Column = Scaled | Floats


def in_floats(column: Column) -> Floats:
    if isinstance(column, Floats):
        return column
    if isinstance(column.top, int):
        return Floats(np.float64(nearest_quotient(column.top, column.bottom)), may_be_exact=True)
    found = Floats(quotient(column.top.array, column.bottom), may_be_exact=True)
    if column.top.bound == 1:  # which spares a search of the bits
        found.largest = nearest_quotient(1, column.bottom)
    return found


class Columns(Kind[Column]):
    """NumPy's warnings should be off. A whole number of over `most_bits` becomes a float."""

    def __init__(self, most_bits: int = 63) -> None:
        self.tops = IntegerArrays(most_bits)
        self.doubts: Any = np.False_
        self.faults: Any = np.False_  # the rows that are sure to have no value
        self.ties: dict[Tie, Array] = {}
        self._branches: list[tuple[Array, bool]] = []  # each test that led here, with its outcome

    def work_out(self, equation: Equation, values: Mapping[str, Column]) -> Column:
        self._equation = equation
        for gap in gaps(equation.formula):
            has_no_value = self.is_true(evaluate(gap, values, self))
            self.faults = self.faults | (_by_row(has_no_value) & ~self.doubts)
            self._doubt(has_no_value)
        found = super().work_out(equation, values)
        if isinstance(found, Floats) and not np.isfinite(found.largest):
            is_finite = np.isfinite(found.values)
            self._doubt(~is_finite)
            errors = np.where(is_finite & np.isfinite(found.error), found.error, 0)
            return Floats(np.where(is_finite, found.values, 0), errors, found.may_be_exact)
        return found

    def number(self, number: Number) -> Column:
        return constant(number)

    def is_true(self, column: Column) -> Array:
        if isinstance(column, Floats):
            self._doubt_near(column.values, column)
        return np.asarray(_array(column) > 0, bool)

    def choose(
        self, test: Column, then: Callable[[], Column], otherwise: Callable[[], Column]
    ) -> Column:
        is_taken = self.is_true(test)
        with self._inside(is_taken, True):
            first = then()
        with self._inside(is_taken, False):
            second = otherwise()
        if _is_constant(first, 1) and _is_constant(second, 0):
            return Scaled(bits(is_taken))
        return self.apply("if", [Scaled(bits(is_taken)), first, second])

    def call(self, function: Function, operands: Sequence[Column]) -> Column:
        z = operands[0]
        if function.is_threshold and isinstance(z, Scaled):
            is_inside = not is_activation(function, self._equation)
            self._tie(_array(z) == 0, function.name, is_inside)
        if function.steepest is None or (isinstance(z, Scaled) and all(_exact_at(function, 2))):
            return super().call(function, operands)
        z = in_floats(z)
        found = Floats(on_floats(function, 1)(z.values))
        found.known_error = function.steepest * z.worst_error + rounding.STEP * found.largest
        found.may_be_exact = any(_exact_at(function, 2 if z.may_be_exact else 2.0))
        return found

    def apply(self, operator: str, operands: Sequence[Column]) -> Column:
        if operator == "is rounded":
            self._doubt(isinstance(operands[0], Floats) and operands[0].may_be_exact)
            return Scaled(int(isinstance(operands[0], Floats)))
        if operator == "winner":
            sums = self.on_arrays("concat", [self._spread(x, operands) for x in operands], {})
            return Scaled(integers(self._leaders(sums).argmax(axis=-1)[..., None]))
        if operator not in (*_CHOICES, "dot", "exact") and PRIMITIVES[operator].meaning:
            return self.by_meaning(operator, operands)
        if operator == ">" and _is_constant(operands[1], 0):  # the test of every threshold
            return Scaled(bits(self.is_true(operands[0])))
        wholes = [operand for operand in operands if isinstance(operand, Scaled)]
        if len(wholes) == len(operands):
            with suppress(TooLong):
                found = scaled_result(operator, wholes, self.tops)
                if found and found.bottom.bit_length() <= self.tops.most_bits:
                    return found
        return self._in_floats(operator, list(map(in_floats, operands)))

    def _in_floats(self, operator: str, operands: list[Floats]) -> Column:
        values, first, last = [x.values for x in operands], operands[0], operands[-1]
        if operator in COMPARISONS:
            self._doubt_near(values[0] - values[1] if np.any(values[1]) else values[0], first, last)
            return Scaled(bits(FUNCTIONS[operator](*values)))
        if operator == "exact":
            self._doubt(np.True_)
            return first
        if operator == "mod":
            times = np.round(values[0] / values[1])
            self._doubt_near(values[0] - times * values[1], first, Floats(times * values[1]))
        may_be_exact = operator not in _CURVES and all(x.may_be_exact for x in operands)
        if operator == "dot":
            pairs = [(w.largest, x) for w, x in halves(operands)]
            size = sum(weight * x.largest for weight, x in pairs)
            error = rounding.error_of_sum(size, [weight * x.worst_error for weight, x in pairs])
            may_be_exact = all(x.may_be_exact for weight, x in pairs if weight)
            return Floats(total(w * x for w, x in halves(values)), error, may_be_exact)
        compute = on_floats(operator, len(operands))
        result = compute(*values)
        if operator in _CHOICES:
            chosen = operands[1:] if operator == "if" else operands
            errors = [x.error for x in chosen]
            error = compute(values[0], *errors) if operator == "if" else reduce(np.maximum, errors)
            return Floats(result, error, any(x.may_be_exact for x in chosen))
        errors = [None if _is_short_whole(x) else x.error for x in operands]
        return Floats(
            result, rounding.error_of_result(compute, result, values, errors), may_be_exact
        )

    def on_arrays(
        self, operator: str, arrays: Sequence[Column], settings: dict[str, Any]
    ) -> Column:
        first = arrays[0]
        if operator == "dense":
            return self._dense(*arrays)
        if operator == "argmax":
            leaders = self._leaders(first)
            if isinstance(first, Floats):  # a row with two is in doubt
                return Scaled(bits(leaders))
            return Scaled(bits(leaders & (leaders.cumsum(axis=-1, dtype=np.int32) == 1)))
        if operator == "softmax":
            z = in_floats(first)
            error = 2 * z.worst_error + rounding.STEP * z.values.shape[-1]
            return Floats(on_floats(operator, 1)(z.values), error)
        if operator == "take":
            return _mapped(lambda array: array[..., list(settings["places"])], first)
        wholes = [array for array in arrays if isinstance(array, Scaled)]
        with suppress(TooLong):
            if len(wholes) == len(arrays):
                tops, bottom = aligned(wholes, self.tops)
                return Scaled(
                    integers(np.concatenate([top.array for top in tops], axis=-1)), bottom
                )
        floats = list(map(in_floats, arrays))
        values = np.concatenate([each.values for each in floats], axis=-1)
        error = max(each.worst_error for each in floats)
        return Floats(values, error, any(each.may_be_exact for each in floats))

    def _dense(self, inputs: Column, weights: Column, biases: Column) -> Column:
        if (
            isinstance(inputs, Scaled)
            and isinstance(weights, Scaled)
            and isinstance(biases, Scaled)
        ):
            bottom = math.lcm(inputs.bottom * weights.bottom, biases.bottom)
            with suppress(TooLong):
                matrix = over(weights, bottom // inputs.bottom, self.tops)
                found = self.tops.dense(inputs.top, matrix, over(biases, bottom, self.tops))
                return Scaled(found, bottom)
        x, w, b = map(in_floats, (inputs, weights, biases))
        size = abs(w.values).sum(axis=1) * x.largest + abs(b.values)
        error = rounding.error_of_sum(size, [np.linalg.norm(w.values, axis=1) * x.worst_error])
        return Floats(on_floats("dense", 3)(x.values, w.values, b.values), error.max(), True)

    def _leaders(self, sums: Column) -> Array:
        """For each row, where its largest sums are."""
        if isinstance(sums, Floats):
            least = sums.values.max(axis=-1, keepdims=True) - 2 * SAFETY * sums.worst_error
            leaders: Array = sums.values >= least
            self._doubt(leaders.sum(axis=-1, keepdims=True, dtype=np.int32) != 1)
            return leaders
        leaders = sums.top.array == sums.top.array.max(axis=-1, keepdims=True)
        counts = leaders.cumsum(axis=-1, dtype=np.int32)
        self._tie(leaders & (counts == 1) & (counts[..., -1:] > 1), "argmax", is_inside=False)
        return np.asarray(leaders)

    def _spread(self, column: Column, others: Sequence[Column]) -> Column:
        shape = np.broadcast_shapes((1,), *(np.shape(_array(other)) for other in others))
        return _mapped(lambda array: np.broadcast_to(array, shape), column)

    def _doubt_near(self, gap: Any, *sides: Floats) -> None:
        distance, margin = abs(gap), SAFETY * sum(side.error for side in sides)
        if np.ndim(margin) or not distance.min() > margin:
            self._doubt(~(distance > margin))

    def _doubt(self, entries: Any) -> None:
        if np.any(entries):
            self.doubts = self.doubts | _by_row(self._taken(entries))

    def _tie(self, entries: Any, at: str, is_inside: bool) -> None:
        if self._equation.is_claim or not np.any(entries):
            return
        entries = np.atleast_1d(self._taken(entries))
        for place, node in enumerate(self._equation.nodes):
            tie = Tie(node, False, at, is_inside)
            self.ties[tie] = self.ties.get(tie, np.False_) | entries[..., place]

    def _taken(self, entries: Any) -> Any:
        """Only those that take the branch which is being worked out."""
        for test, outcome in self._branches:
            entries = entries & (test == outcome)
        return entries

    @contextmanager
    def _inside(self, test: Array, outcome: bool) -> Iterator[None]:
        self._branches.append((test, outcome))
        yield
        self._branches.pop()


def _is_constant(column: Column, number: int) -> bool:
    return isinstance(column, Scaled) and isinstance(column.top, int) and column == Scaled(number)


def _by_row(entries: Any) -> Any:
    return entries.any(axis=-1) if np.ndim(entries) else entries


def _array(column: Column) -> Any:
    if isinstance(column, Floats):
        return column.values
    return np.array(column.top, object) if isinstance(column.top, int) else column.top.array


def _mapped(rearrange: Callable[[Array], Array], column: Column) -> Column:
    if isinstance(column, Floats):
        error = column.known_error
        error = (
            rearrange(np.broadcast_to(error, np.shape(column.values))) if np.ndim(error) else error
        )
        return Floats(rearrange(column.values), error, column.may_be_exact)
    top = integers(_array(column)) if isinstance(column.top, int) else column.top
    return Scaled(Integers(rearrange(top.array), top.bound), column.bottom)


def _is_short_whole(column: Floats) -> bool:
    """Such as an exponent, which a nudge would leave with no value below 0."""
    is_constant = column.known_error is None and column.may_be_exact and not np.ndim(column.values)
    return is_constant and abs(column.values) < 2**53 and float(column.values).is_integer()


@lru_cache(maxsize=256, typed=True)
def _exact_at(function: Function, z: float) -> list[bool]:
    """Whether it is exact at −z and at z, as relu is at −2.0 and sigmoid never is."""
    return [not isinstance(EXACT.call(function, [each]), float) for each in (-z, z)]
