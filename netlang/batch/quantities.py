"""Exact arithmetic on a whole column of rows, for the formulas of expectations."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

import numpy as np

from netlang.batch import arrays
from netlang.batch.arrays import Array, whole_type
from netlang.interpreter.check import mod_zero
from netlang.maths.arithmetic import Real, real
from netlang.maths.numbers import Number, to_float


class Quantity(NamedTuple):
    """The numbers `top / bottom`, with no top beyond ±bound. With no bound, `top` is the values.

    Those are floats, or the interpreter's own numbers where it has worked out every row.
    """

    top: Array
    bottom: int = 1
    bound: int | None = None

    @property
    def is_exact(self) -> bool:
        return self.bound is not None

    def floats(self) -> Array:
        return arrays.quotient(self.top, self.bottom) if self.is_exact else self.top

    def number(self, top: Real) -> Real:
        """The value that one entry of `top` stands for."""
        return real(Fraction(int(top), self.bottom)) if self.is_exact else top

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


def truth(mask: Array, off: int = 0) -> Quantity:
    ones = mask.view(np.int8)
    return Quantity(ones + ones - 1 if off else ones, 1, 1)


def _aligned(terms: Sequence[Quantity]) -> tuple[list[Array], int, int | None]:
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
    tops, bottom, bound = _aligned(terms)
    return Quantity(arrays.total(tops), bottom, bound)


def product(factors: Sequence[Quantity]) -> Quantity:
    if not all(factor.is_exact for factor in factors):
        return Quantity(reduce(np.multiply, (factor.floats() for factor in factors)))
    bound = math.prod(factor.bound or 1 for factor in factors)
    top = reduce(np.multiply, (f.top.astype(whole_type(bound), copy=False) for f in factors))
    return Quantity(top, math.prod(factor.bottom for factor in factors), bound)


def remainder(dividend: Quantity, divisor: Quantity) -> Quantity:
    (left, right), bottom, bound = _aligned([dividend, divisor])
    if not right.all():
        raise mod_zero()
    # By a power of 2, a mask gives the same, many times sooner.
    modulus = right.item() if bound is not None and right.size == 1 else 0
    if modulus > 0 and modulus.bit_count() == 1:
        return Quantity(left & (modulus - 1), bottom, bound)
    return Quantity(left % right, bottom, bound)


def compare(left: Quantity, operator: str, right: Quantity) -> Array:
    mask: Array = arrays.COMPARE[operator](*_aligned([left, right])[0])
    return mask


def within(left: Quantity, right: Quantity, tolerance: Number) -> Array:
    gap = total([left, -right])
    return compare(gap._replace(top=abs(gap.top)), "<=", constant(tolerance))
