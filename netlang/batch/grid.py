"""The rows to try: every combination of the inputs' values, or a given few."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from netlang import limits
from netlang.batch.arrays import Array, whole_type
from netlang.batch.program import over_one_denominator
from netlang.ir.network import Network
from netlang.ir.rows import row_count

CHUNK_ROWS = 2**18
CHUNK_VALUES = 2**25  # nodes × rows
FAST_ROWS = 2**13


class Rows(NamedTuple):
    """Rows of scaled inputs. Each chunk has an array for each list of `names`."""

    names: list[list[str]]
    unit: int
    largest: int
    length: int
    chunks: Iterator[list[Array]]


class _Choice(NamedTuple):
    """An input and its values, or a one-hot group, which has none."""

    names: Sequence[str]
    values: list[int]

    @property
    def size(self) -> int:
        return len(self.values or self.names)


def every_row(network: Network, bytes_per_value: int = 8) -> Rows:
    """The first input changes slowest. The fastest ones change along the last axis of a chunk."""
    count = row_count(network)
    limits.ROWS.check(count)
    numbers = list({value: None for node in network.inputs for value in node.values})
    wholes, unit = over_one_denominator(numbers)
    scaled = dict(zip(numbers, wholes, strict=True))
    largest = max(unit, *map(abs, wholes))
    choices = []
    for node in network.inputs:
        if not node.onehot:
            choices.append(_Choice([node.name], [scaled[value] for value in node.values]))
        elif node.onehot[0] == node.name:
            choices.append(_Choice(node.onehot, []))
    room = max(1, min(CHUNK_ROWS, CHUNK_VALUES * 2 // (bytes_per_value * len(network.index))))
    split = len(choices)
    while split and math.prod(choice.size for choice in choices[split - 1 :]) <= min(
        room, FAST_ROWS
    ):
        split -= 1
    slow, fast = choices[:split], choices[split:]
    width = math.prod(choice.size for choice in fast)

    def chunks() -> Iterator[list[Array]]:
        fast_values = _chosen(fast, np.arange(width), unit, largest)[:, None, :]
        for start in range(0, count // width, room // width):
            rows = np.arange(start, min(start + room // width, count // width))
            yield [_chosen(slow, rows, unit, largest)[:, :, None], fast_values]

    names = [[name for choice in part for name in choice.names] for part in (slow, fast)]
    return Rows(names, unit, largest, count, chunks())


def _chosen(choices: list[_Choice], rows: Array, unit: int, largest: int) -> Array:
    """The values chosen on the rows of these numbers."""
    dtype = whole_type(largest)
    shown = [np.empty((0, len(rows)), dtype)]
    for choice in reversed(choices):
        rows, position = np.divmod(rows, choice.size)
        if choice.values:
            shown.append(np.array([choice.values], dtype)[:, position])
        else:
            shown.append((np.arange(choice.size)[:, None] == position).astype(dtype) * unit)
    return np.concatenate(shown[::-1])


def scaled_rows(network: Network, scaled: Array, unit: int) -> Rows:
    largest = max(unit, int(abs(scaled).max()))
    inputs = scaled.T.astype(whole_type(largest))[:, None, :]
    return Rows([list(network.input_names)], unit, largest, len(scaled), iter([[inputs]]))
