"""NumPy's side of the number rules: whole numbers that never overflow."""

from collections.abc import Callable, Iterable
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netlang.maths.activations import Activation
from netlang.maths.numbers import divide, to_float

Array = NDArray[Any]
Call = tuple[Callable[..., Any], tuple[Any, ...]]  # a NumPy function and its arguments, output last
ZERO, ONE = np.array(0.0), np.array(1.0)  # NumPy converts a plain number anew on every call
COMPARE: dict[str, Any] = {"<": np.less, "<=": np.less_equal, "==": np.equal}
COMPARE |= {">": np.greater, ">=": np.greater_equal, "!=": np.not_equal}


def whole_type(bound: int) -> np.dtype[Any]:
    """The narrowest type that holds ±bound. Past 64 bits that is Python's own int."""
    return np.min_scalar_type(-bound - 1) if bound < 2**63 else np.dtype(object)


def product_type(bound: int) -> np.dtype[Any]:
    """Matrix products are far quicker in floats, which hold whole numbers exactly up to a point."""
    if bound < 2**53:
        return np.dtype(np.float32 if bound < 2**24 else np.float64)
    return whole_type(bound)


def quotient(top: Array, bottom: Any) -> Array:
    """Whole numbers divided by a whole number, or by a column of them, as floats."""
    if top.dtype == object or np.max(bottom) >= 2**1000:
        divided: Any = np.frompyfunc(divide, 2, 1)(top.astype(object), np.array(bottom, object))
        return np.asarray(divided, float)
    return np.asarray(top / np.array(bottom, float))


def total(terms: Iterable[Array]) -> Array:
    """Like shapes are added first, so that broadcasting to the full shape happens once."""
    sums: dict[tuple[int, ...], Array] = {}
    for term in terms:
        sums[term.shape] = sums[term.shape] + term if term.shape in sums else term
    return reduce(np.add, sorted(sums.values(), key=np.size))


def run(calls: list[Call]) -> None:
    for function, arguments in calls:
        function(*arguments)


def in_place(activation: Activation, z: Array) -> list[Call]:
    """The calls that turn float sums into outputs. Training makes the same ones a million times."""
    if activation.slope is not None:
        if activation.slope in (0, 1):
            return [(partial(np.maximum, out=z), (z, ZERO))] * (activation.slope == 0)
        slope, below = to_float(activation.slope), np.empty_like(z)
        choose = partial(np.maximum if slope < 1 else np.minimum, out=z)
        return [(np.multiply, (z, slope, below)), (choose, (z, below))]
    if activation.name == "tanh":
        return [(np.tanh, (z, z))]
    if activation.name == "sigmoid":  # an overflow here rightly ends as 1/∞ = 0
        return [
            (np.negative, (z, z)),
            (np.exp, (z, z)),
            (np.add, (z, ONE, z)),
            (np.divide, (ONE, z, z)),
        ]
    each = np.empty(z.shape[1:])
    return [
        (np.maximum.reduce, (z, 0, None, each)),
        (np.subtract, (z, each, z)),
        (np.exp, (z, z)),
        (np.add.reduce, (z, 0, None, each)),
        (np.divide, (z, each, z)),
    ]
