"""NumPy's side of the number rules: whole numbers that never overflow."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netlang.maths.numbers import divide

Array = NDArray[Any]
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


def python_sum(terms: Sequence[Array]) -> Array:
    """Floats added as Python's `sum` adds them, which rounds less than NumPy past two terms."""
    if len(terms) <= 2:
        return reduce(np.add, terms)
    columns = np.broadcast_arrays(*terms)
    rows = zip(*(column.ravel().tolist() for column in columns), strict=True)
    return np.fromiter(map(sum, rows), float).reshape(columns[0].shape)
