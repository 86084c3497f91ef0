"""Millions of table rows as bytes: each distinct cell is spelt once, and NumPy lays them out."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from netlang.batch.arrays import Array


class Column(NamedTuple):
    cells: Sequence[str]
    codes: Array  # for each row, the index of its cell


def distinct(values: Array) -> tuple[list[Any], Array]:
    """The different values, and for each entry the index of its own."""
    if values.dtype == np.int8:
        low, high = int(values.min()), int(values.max())
        if high - low <= 1:  # bits need no sorting
            return list(range(low, high + 1)), values - low
    found, codes = np.unique(values, return_inverse=True)
    return found.tolist(), codes.reshape(values.shape)


def lines(columns: Sequence[Column], end: str, shape: tuple[int, ...]) -> bytes:
    """The codes broadcast to `shape`."""
    fields, is_padded = [], False
    for cells, codes in (*columns, Column([end], np.zeros((1,) * len(shape), int))):
        spelt = [cell.encode() for cell in cells]
        is_padded |= len(set(map(len, spelt))) > 1 or not spelt[0]
        fields.append(np.array(spelt).take(codes))
    # Neighbours of one shape are joined while they are still small.
    joined = [_joined(list(run), size) for size, run in groupby(fields, np.shape)]
    text = _joined(joined, shape).tobytes()
    return text.replace(b"\0", b"") if is_padded else text


def _joined(fields: list[Array], shape: tuple[int, ...]) -> Array:
    record = np.empty(shape, [(f"f{i}", field.dtype) for i, field in enumerate(fields)])
    for i, field in enumerate(fields):
        record[f"f{i}"] = field
    return record.view(f"V{record.itemsize}")
