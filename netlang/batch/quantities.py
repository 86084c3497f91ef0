"""Exact arithmetic on a whole column of rows."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from netlang.batch import arrays
from netlang.batch.arrays import Array, whole_type
from netlang.document.lines import distinct
from netlang.maths.arithmetic import LONGEST, Real, alike, real
from netlang.maths.numbers import Number, to_float
from netlang.maths.primitives import PRIMITIVES


class Quantity(NamedTuple):
    """The numbers `top / bottom`, with no top beyond ±bound. With no bound, `top` is the values.

    Those are floats, or else mixed: the interpreter's own numbers, with no one bottom.
    """

    top: Array
    bottom: int = 1
    bound: int | None = None
    faults: Array | None = None  # the rows on which it has no value, and `top` means nothing

    @property
    def is_exact(self) -> bool:
        return self.bound is not None

    @property
    def is_mixed(self) -> bool:
        return self.bound is None and self.top.dtype == object

    @property
    def is_float(self) -> bool:
        return self.bound is None and self.top.dtype != object

    @property
    def rounds(self) -> bool:
        """Whether it is a float on any row."""
        return self.is_float or (self.is_mixed and float in map(type, self.top.flat))

    @property
    def length(self) -> int:
        """The most bits that an exact value's top or bottom takes."""
        return max(self.bound or 1, self.bottom).bit_length()

    @property
    def fits_floats(self) -> bool:
        return self.length <= 53 and self.bottom.bit_count() == 1

    def floats(self) -> Array:
        """The nearest ones."""
        if self.is_mixed:
            return np.reshape([to_float(value) for value in self.top.flat], self.top.shape)
        if self.is_float:
            return self.top
        top = self.top if self.length <= 53 else self.top.astype(object)
        return arrays.quotient(top, self.bottom)

    def tightened(self) -> "Quantity":
        """With its true bound, if the one that was worked out is getting large."""
        if self.bound is None or self.bound < 2**16:
            return self
        bound = max(1, int(abs(self.top).max()))
        return self._replace(top=self.top.astype(whole_type(bound), copy=False), bound=bound)

    def with_faults_of(self, others: Sequence["Quantity"]) -> "Quantity":
        faults = [each.faults for each in (self, *others) if each.faults is not None]
        return self._replace(faults=reduce(np.logical_or, faults)) if faults else self

    def distinct(self) -> tuple[list[Real], Array]:
        """The different values, and for each row the index of its own."""
        if not self.is_mixed:
            tops, codes = distinct(self.top)
            return list(map(self.number, tops)), codes
        seen: dict[tuple[type, Real], int] = {}  # 1 and 1.0 are equal, but only one is exact
        found = [seen.setdefault((type(value), value), len(seen)) for value in self.top.flat]
        return [value for _, value in seen], np.reshape(found, self.top.shape)

    def number(self, top: Real) -> Real:
        """The value that one entry of `top` stands for."""
        if not self.is_exact:
            return top
        return int(top) if self.bottom == 1 else real(Fraction(int(top), self.bottom))

    def put(self, position: int, value: Real) -> None:
        if self.is_exact:
            value = int(value * self.bottom)
        self.top.flat[position] = to_float(value) if self.top.dtype == float else value

    def equals(self, number: Number) -> Array:
        return compare(self, "==", constant(number))

    def __neg__(self) -> "Quantity":
        return self._replace(top=-self.top)


def constant(number: Number) -> Quantity:
    top, bottom = number.as_integer_ratio()
    bound = max(1, abs(top))
    return Quantity(np.full((1, 1), top, whole_type(bound)), bottom, bound)


def of_numbers(values: Sequence[Real]) -> Quantity:
    floats = sum(isinstance(value, float) for value in values)
    if floats:
        return Quantity(np.array(values, float if floats == len(values) else object))
    ratios, common = [value.as_integer_ratio() for value in values], 1
    for bottom in {bottom for _, bottom in ratios}:
        common = math.lcm(common, bottom)
        if common.bit_length() > LONGEST // 2:
            return Quantity(np.array(values, object))
    tops = [top * (common // bottom) for top, bottom in ratios]
    bound = max(1, *map(abs, tops))
    return Quantity(np.array(tops, whole_type(bound)), common, bound)


def truth(mask: Array, off: int = 0) -> Quantity:
    ones = mask.view(np.int8)
    return Quantity(ones + ones - 1 if off else ones, 1, 1)


def aligned(terms: Sequence[Quantity]) -> tuple[list[Array], int, int | None]:
    """The tops over a common bottom, in a type that holds their sum."""
    if not all(term.is_exact for term in terms):
        return [term.floats() for term in terms], 1, None
    bottom = math.lcm(*(term.bottom for term in terms))
    bound = sum((term.bound or 1) * (bottom // term.bottom) for term in terms)
    dtype = whole_type(bound)
    tops = [term.top.astype(dtype, copy=False) for term in terms]
    factors = [bottom // term.bottom for term in terms]
    return [top if f == 1 else top * f for top, f in zip(tops, factors, strict=True)], bottom, bound


def total(terms: Sequence[Quantity]) -> Quantity:
    tops, bottom, bound = aligned(terms)
    return Quantity(arrays.total(tops), bottom, bound)


def product(factors: Sequence[Quantity]) -> Quantity:
    if not all(factor.is_exact for factor in factors):
        return Quantity(reduce(np.multiply, (factor.floats() for factor in factors)))
    bound = math.prod(factor.bound or 1 for factor in factors)
    top = reduce(np.multiply, (f.top.astype(whole_type(bound), copy=False) for f in factors))
    return Quantity(top, math.prod(factor.bottom for factor in factors), bound)


def power(base: Quantity, exponent: int) -> Quantity:
    bound = (base.bound or 1) ** exponent
    top = base.top.astype(whole_type(max(bound, exponent)), copy=False)
    return Quantity(top**exponent, base.bottom**exponent, bound)


def remainder(dividend: Quantity, divisor: Quantity) -> Quantity:
    (left, right), bottom, bound = aligned([dividend, divisor])
    # By a power of 2, a mask gives the same, many times sooner.
    modulus = right.item() if bound is not None and right.size == 1 else 0
    if modulus > 0 and modulus.bit_count() == 1:
        return Quantity(left & (modulus - 1), bottom, bound)
    return Quantity(left % right, bottom, bound)


def compare(left: Quantity, operator: str, right: Quantity) -> Array:
    """As an expectation compares: in floats on the rows where either side is one."""
    if not (left.is_mixed or right.is_mixed):
        mask: Array = arrays.COMPARE[operator](*aligned([left, right])[0])
        return mask
    sides = (each.distinct() for each in (left, right))
    numbers = (np.array(values, object)[codes] for values, codes in sides)
    compute = PRIMITIVES[operator].compute
    compared: Any = np.frompyfunc(lambda *pair: compute(*alike(pair)), 2, 1)(*numbers)
    return np.asarray(compared, bool)
