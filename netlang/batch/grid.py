"""The rows to try: every combination of the inputs' values, or a given few."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from netlang import limits
from netlang.batch.arrays import Array, whole_type
from netlang.batch.row import over_one_denominator
from netlang.ir.network import Network
from netlang.maths.numbers import Number

CHUNK_ROWS = 2**18
CHUNK_VALUES = 2**25  # nodes × rows
FAST_ROWS = 2**13


class Rows(NamedTuple):
    """Rows of held inputs. Each chunk has one array for each block of input nodes."""

    blocks: list[list[int]]
    unit: int
    largest: int
    length: int
    chunks: Iterator[list[Array]]


class _Wheel(NamedTuple):
    """One wheel of the odometer: an input and its values, or a one-hot group."""

    nodes: list[int]
    values: list[int] | None

    @property
    def size(self) -> int:
        return len(self.values or self.nodes)


def row_count(network: Network) -> int:
    """How many rows the truth table has. Past the limit, counting stops."""
    count = 1
    sizes = [len(node.values) for node in network.inputs if not node.onehot]
    for size in (*sizes, *map(len, network.onehot_groups)):
        count = min(count * size, limits.ROWS.most + 1)
    return count


def every_row(network: Network, bytes_per_value: int = 8) -> Rows:
    """The first input changes slowest. The fast wheels turn along the last axis of a chunk."""
    count = row_count(network)
    limits.ROWS.check(count)
    numbers = list({value: None for node in network.inputs for value in node.values})
    wholes, unit = over_one_denominator(numbers)
    scaled = dict(zip(numbers, wholes, strict=True))
    largest = max(unit, *map(abs, wholes))
    wheels = []
    for i, node in enumerate(network.inputs):
        if not node.onehot:
            wheels.append(_Wheel([i], [scaled[value] for value in node.values]))
        elif node.onehot[0] == node.name:
            wheels.append(_Wheel([network.index[name] for name in node.onehot], None))
    room = max(1, min(CHUNK_ROWS, CHUNK_VALUES * 2 // (bytes_per_value * len(network.index))))
    split = len(wheels)
    while split and math.prod(w.size for w in wheels[split - 1 :]) <= min(room, FAST_ROWS):
        split -= 1
    slow, fast = wheels[:split], wheels[split:]
    width = math.prod(wheel.size for wheel in fast)

    def chunks() -> Iterator[list[Array]]:
        fast_values = _turn(fast, np.arange(width), unit, largest)[:, None, :]
        for start in range(0, count // width, room // width):
            turns = np.arange(start, min(start + room // width, count // width))
            yield [_turn(slow, turns, unit, largest)[:, :, None], fast_values]

    blocks = [[node for wheel in part for node in wheel.nodes] for part in (slow, fast)]
    return Rows(blocks, unit, largest, count, chunks())


def _turn(wheels: list[_Wheel], turns: Array, unit: int, largest: int) -> Array:
    """What the wheels show after each number of turns."""
    dtype = whole_type(largest)
    shown = [np.empty((0, len(turns)), dtype)]
    for wheel in reversed(wheels):
        turns, position = np.divmod(turns, wheel.size)
        if wheel.values:
            shown.append(np.array([wheel.values], dtype)[:, position])
        else:
            shown.append((np.arange(wheel.size)[:, None] == position).astype(dtype) * unit)
    return np.concatenate(shown[::-1])


def given_rows(rows: Sequence[Sequence[Number]]) -> Rows:
    wholes, unit = over_one_denominator([number for row in rows for number in row])
    return scaled_rows(np.array(wholes, object).reshape(len(rows), -1), unit)


def scaled_rows(scaled: Array, unit: int) -> Rows:
    largest = max(unit, int(abs(scaled).max()))
    inputs = scaled.T.astype(whole_type(largest))
    return Rows(
        [list(range(len(inputs)))], unit, largest, len(scaled), iter([[inputs[:, None, :]]])
    )
