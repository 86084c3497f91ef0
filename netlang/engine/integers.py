"""Arrays of whole numbers that never overflow, each in the narrowest type that holds it."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from operator import add
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netlang.maths.evaluation import EXACT, Kind
from netlang.maths.formula import COMPARISONS
from netlang.maths.numbers import halves, nearest_quotient
from netlang.maths.scaling import Scaled

Array = NDArray[Any]

FUNCTIONS: dict[str, Any] = {"-": np.negative, "abs": np.abs}
FUNCTIONS |= {"*": np.multiply, "^": np.power, "min": np.minimum, "max": np.maximum}
FUNCTIONS |= {"peak": np.maximum, "<": np.less, "<=": np.less_equal, "==": np.equal}
FUNCTIONS |= {"!=": np.not_equal, ">=": np.greater_equal, ">": np.greater}


class Integers:
    def __init__(self, array: Array, bound: int) -> None:
        self.array, self.bound = array, bound  # no entry is beyond ±bound
        self._copies = {array.dtype: array}

    def as_type(self, dtype: np.dtype[Any]) -> Array:
        """Each neuron of a layer asks for the same."""
        if dtype not in self._copies:
            self._copies[dtype] = self.array.astype(dtype)
        return self._copies[dtype]


Top = int | Integers


class TooLong(Exception):
    """The result might have more bits than are allowed."""


def whole_type(bound: int) -> np.dtype[Any]:
    """The narrowest type that holds ±bound. Past 64 bits that is Python's own int."""
    return np.min_scalar_type(-bound - 1) if bound < 2**63 else np.dtype(object)


def integers(values: Any) -> Integers:
    array = values if isinstance(values, np.ndarray) else np.array(values, object)
    bound = max(1, int(array.max(initial=0)), -int(array.min(initial=0)))
    return Integers(array.astype(whole_type(bound), copy=False), bound)


def as_whole(floats: Array, denominator_of: Callable[[Any], int]) -> Scaled | None:
    """As whole numbers over one denominator, if the floats are sure to hold all their digits."""
    most = 10 ** np.finfo(floats.dtype).precision / max(float(abs(floats).max()), 10.0**-290)
    unit = 1
    while unit < most:
        tops = np.round(floats.astype(float) * float(unit))
        odd = floats[(tops / float(unit)).astype(floats.dtype) != floats]
        if not len(odd):
            return Scaled(integers(tops.astype(np.int64)), unit)
        unit, before = math.lcm(unit, denominator_of(odd[0])), unit
        if unit == before:
            break
    return None


def bits(mask: Array) -> Integers:
    return Integers(np.asarray(mask, bool).view(np.int8), 1)


def quotient(top: Array, bottom: Any) -> Array:
    """Whole numbers divided by a whole number, or by a column of them, as floats."""
    if top.dtype != object and np.ndim(bottom) == 0 and bottom == 1:
        return top.astype(float)
    if top.dtype == object or np.max(bottom) >= 2**1000:
        divided: Any = np.frompyfunc(nearest_quotient, 2, 1)(
            top.astype(object), np.array(bottom, object)
        )
        return np.asarray(divided, float)
    return np.asarray(top / np.array(bottom, float))


def total(terms: Iterable[Any]) -> Any:
    """Like shapes are added first, so that broadcasting to the full shape happens once."""
    sums: dict[tuple[int, ...], Any] = {}
    own = set()  # the sums that are no term itself, and so may be added to
    for term in terms:
        shape = getattr(term, "shape", ())
        if shape in own:
            sums[shape] += term
        elif shape in sums:
            sums[shape] = sums[shape] + term
            own.add(shape)
        else:
            sums[shape] = term
    return reduce(add, (sums[shape] for shape in sorted(sums, key=math.prod)))


class IntegerArrays(Kind[Top]):
    def __init__(self, most_bits: int) -> None:
        self.most_bits = most_bits

    def apply(self, operator: str, operands: Sequence[Top]) -> Top:
        if operator == "if" and isinstance(operands[0], int):
            return operands[1] if operands[0] > 0 else operands[2]
        constants = [operand for operand in operands if isinstance(operand, int)]
        if len(constants) == len(operands) and (operator != "mod" or constants[1]):
            return int(EXACT.apply(operator, constants))
        operands, bound = self._bounded(operator, operands)
        largest = max(bound, *map(_bound_of, operands))
        if largest.bit_length() > self.most_bits:
            raise TooLong
        dtype = whole_type(largest)
        arrays: list[Any] = [x if isinstance(x, int) else x.as_type(dtype) for x in operands]
        if operator in COMPARISONS:
            return bits(FUNCTIONS[operator](*arrays))
        return Integers(np.asarray(_computed(operator, arrays, dtype), dtype), bound)

    def dense(self, inputs: Integers, weights: Integers, biases: Integers) -> Integers:
        """A matrix product is far quicker in floats, which hold whole numbers up to 2⁵³."""
        bound = inputs.bound * weights.bound * weights.array.shape[1] + biases.bound
        if bound >= 2**53:
            raise TooLong
        dtype = np.float32 if bound < 2**24 else np.float64
        product = weights.array.astype(dtype).dot(inputs.array.T.astype(dtype)).T
        return Integers(product.astype(whole_type(bound)) + biases.array, bound)

    def _bounded(self, operator: str, operands: Sequence[Top]) -> tuple[Sequence[Top], int]:
        """A bound that is worked out grows faster than the numbers, so a large one is measured."""
        if (bound := _bound(operator, operands)) < 2**31:
            return operands, bound
        operands = [x if isinstance(x, int) else integers(x.array) for x in operands]
        return operands, _bound(operator, operands)


def _bound_of(top: Top) -> int:
    return abs(top) if isinstance(top, int) else top.bound


def _bound(operator: str, operands: Sequence[Top]) -> int:
    bounds = list(map(_bound_of, operands))
    match operator:
        case "+":
            return sum(bounds)
        case "*":
            return math.prod(max(1, bound) for bound in bounds)
        case "dot":
            return sum(weight * value for weight, value in halves(bounds))
        case "^":
            return int(bounds[0] ** bounds[1])
        case "mod":
            return max(1, bounds[1])
        case "if":
            return max(bounds[1:])
    return max(bounds)


def _computed(operator: str, operands: list[Any], dtype: np.dtype[Any]) -> Any:
    first, last = operands[0], operands[-1]
    match operator:
        case "+":
            return total(operands)
        case "dot":
            return total(x if isinstance(w, int) and w == 1 else w * x for w, x in halves(operands))
        case "if" if isinstance(operands[1], int) and isinstance(last, int):  # np.where is slow
            is_taken = bits(first > 0).as_type(dtype)
            return is_taken * operands[1] + (1 - is_taken) * last
        case "if":
            return np.where(first > 0, *(np.asarray(branch, dtype) for branch in operands[1:]))
        case "mod" if isinstance(last, int) and last > 0 and last.bit_count() == 1:
            return first & (last - 1)  # the same, many times sooner
        case "mod":
            return first % (np.asarray(last, dtype) + (last == 0))  # those rows are faults
        case "-" | "abs":
            return FUNCTIONS[operator](first)
        case "exact":
            return first
    return reduce(FUNCTIONS[operator], (np.asarray(x, dtype) for x in operands))
