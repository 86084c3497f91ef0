"""A net of any acyclic shape laid out for training, with a matrix for each block of neurons.

Values have a row for each node and a column for each example. After each block comes a row of
ones, so a bias is one more weight, and a dense layer's sources are one slice.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from netlang import limits
from netlang.batch.arrays import Array
from netlang.ir.network import Network, Neuron, Parameter, parameter_in
from netlang.maths.activations import Activation
from netlang.maths.numbers import to_float

SPARSE_BLOCK = 32  # neurons


class Block(NamedTuple):
    activation: Activation
    rows: slice
    sources: Any  # a slice, or an array of rows
    weights: Array
    gradient: Array
    targets: slice | None  # its rows among the targets
    feeds_on: bool
    passes_back: bool


class Matrices:
    """`weights` holds every block's matrix, and `gradient` is laid out in the same way."""

    def __init__(
        self, network: Network, aimed: Collection[str], frozen: Collection[Parameter]
    ) -> None:
        self.row = {name: i for i, name in enumerate(network.input_names)}
        self.ones = [len(self.row)]
        groups = list(network.blocks(SPARSE_BLOCK))
        for group in groups:
            self.row |= {n.name: self.ones[-1] + 1 + i for i, n in enumerate(group)}
            self.ones.append(self.ones[-1] + 1 + len(group))
        sources = [self._sources(group) for group in groups]
        sizes = [len(group) * len(rows) for group, rows in zip(groups, sources, strict=True)]
        limits.WEIGHTS.check(sum(sizes) // 4)
        self.weights, self.gradient = np.zeros(sum(sizes)), np.zeros(sum(sizes))
        self.places: dict[Parameter, list[tuple[int, int]]] = {}  # each with its sign
        self.aimed: list[str] = []
        self.blocks: list[Block] = []
        feeding, start = {row for rows in sources for row in rows}, 0
        for group, rows, size in zip(groups, sources, sizes, strict=True):
            self._fill(network, group, rows, start)
            targets = None
            if any(neuron.name in aimed for neuron in group):
                targets = slice(len(self.aimed), len(self.aimed) + len(group))
                self.aimed += (neuron.name for neuron in group)
            own = slice(self.row[group[0].name], self.row[group[-1].name] + 1)
            picked = (
                slice(rows[0], rows[-1] + 1)
                if rows[-1] - rows[0] == len(rows) - 1
                else np.array(rows)
            )
            matrices = (
                a[start : start + size].reshape(len(group), -1)
                for a in (self.weights, self.gradient)
            )
            assert group[0].activation
            feeds_on, passes_back = (
                not feeding.isdisjoint(range(own.start, own.stop)),
                rows[-1] > self.ones[0],
            )
            self.blocks.append(
                Block(
                    group[0].activation,
                    own,
                    picked,
                    next(matrices),
                    next(matrices),
                    targets,
                    feeds_on,
                    passes_back,
                )
            )
            start += size
        self.free = [key for key in self.places if key not in frozen]
        found = [
            (place, sign, i) for i, key in enumerate(self.free) for place, sign in self.places[key]
        ]
        self._place, self._sign, self._owner = np.array(found, int).reshape(-1, 3).T
        self.is_plain = len(self.free) == len(self.weights) and bool((self._sign == 1).all())

    def _sources(self, group: list[Neuron]) -> list[int]:
        rows = sorted({self.row[source] for neuron in group for source in neuron.sources})
        return [*rows, self.ones[int(np.searchsorted(self.ones, rows[-1] if rows else 0))]]

    def _fill(self, network: Network, group: list[Neuron], rows: list[int], start: int) -> None:
        column = {row: i for i, row in enumerate(rows)}
        for neuron in group:
            places = [len(rows) - 1, *(column[self.row[source]] for source in neuron.sources)]
            for (slot, value), place in zip(neuron.slots(), places, strict=True):
                key, sign = parameter_in(slot, value)
                self.places.setdefault(key, []).append((start + place, sign))
            numbers = (network.resolve(value) or 0 for value in (neuron.bias, *neuron.weights))
            self.weights[np.add(places, start)] = list(map(to_float, numbers))
            start += len(rows)

    def of_parameters(self, laid_out: Array) -> dict[Parameter, float]:
        """Weights or gradients by parameter."""
        numbers = laid_out.tolist()
        return {key: numbers[self.places[key][0][0]] * self.places[key][0][1] for key in self.free}

    def share(self) -> None:
        """A shared number's gradient is the sum over its places; a frozen one gets none."""
        totals = np.bincount(self._owner, self.gradient[self._place] * self._sign)
        self.gradient.fill(0)
        self.gradient[self._place] = totals[self._owner] * self._sign
