"""A net of any acyclic shape laid out for training, with a matrix for each dense layer.

Values have a row for each node and a column for each example. After each layer comes a row of
ones, so a bias is one more weight, and a dense layer's sources are one slice.
"""

from bisect import bisect
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from netlang import limits
from netlang.batch.arrays import Array
from netlang.ir.complete import CompleteNet, CompleteNeuron
from netlang.ir.layers import DenseLayer, dense_layers
from netlang.ir.network import Parameter, parameter_in
from netlang.maths.numbers import to_float

MOST_SPARSE = 32  # neurons in one matrix


class Matrix(NamedTuple):
    layer: DenseLayer[CompleteNeuron]
    rows: slice  # of its neurons among the values
    sources: list[int]  # the rows that it reads, and last a row of ones
    weights: Array
    gradient: Array

    @property
    def own(self) -> range:
        return range(self.rows.start, self.rows.stop)


class Matrices:
    """`weights` holds every layer's matrix, and `gradient` is laid out in the same way."""

    def __init__(self, net: CompleteNet, frozen: Collection[Parameter]) -> None:
        self.network = net.network
        self.row = {name: i for i, name in enumerate(net.network.input_names)}
        self.ones = [len(self.row)]
        layers = []
        for layer in dense_layers(net.neurons, self.row, MOST_SPARSE):
            self.row |= {name: i for i, name in enumerate(layer.names, self.ones[-1] + 1)}
            self.ones.append(self.ones[-1] + 1 + len(layer.neurons))
            layers.append(layer)
        sizes = [len(layer.neurons) * (len(layer.sources) + 1) for layer in layers]
        limits.WEIGHTS.check(sum(sizes) // 4)
        self.weights, self.gradient = np.zeros(sum(sizes)), np.zeros(sum(sizes))
        parts = (np.split(array, np.cumsum(sizes)[:-1]) for array in (self.weights, self.gradient))
        self.matrices = list(map(self._matrix, layers, *parts))
        self._find_parameters(frozen)

    def _matrix(self, layer: DenseLayer[CompleteNeuron], weights: Array, gradient: Array) -> Matrix:
        names = layer.names
        sources = [self.row[source] for source in layer.sources]
        sources.append(self.ones[bisect(self.ones, max(sources, default=0))])
        rows = zip(layer.weights, layer.biases, strict=True)
        weights[:] = [to_float(number) for row, bias in rows for number in (*row, bias)]
        own, shape = slice(self.row[names[0]], self.row[names[-1]] + 1), (len(names), len(sources))
        return Matrix(layer, own, sources, weights.reshape(shape), gradient.reshape(shape))

    def _find_parameters(self, frozen: Collection[Parameter]) -> None:
        """Each entry of `weights` that may move: its place, its parameter, and its sign there."""
        self.free: dict[Parameter, int] = {}
        entries, start = [], 0
        for matrix in self.matrices:
            column = {source: i for i, source in enumerate((*matrix.layer.sources, None))}
            for name in matrix.layer.names:
                for slot, value in self.network.neuron(name).slots():
                    parameter, sign = parameter_in(slot, value)
                    if parameter not in frozen:
                        owner = self.free.setdefault(parameter, len(self.free))
                        entries.append((start + column[slot.source], owner, sign))
                start += len(column)
        self._places, self._owners, self._signs = np.array(entries, int).reshape(-1, 3).T
        self._firsts = np.unique(self._owners, return_index=True)[1]
        self.is_all_free = len(self.free) == len(self.weights)

    def by_parameter(self, laid_out: Array) -> dict[Parameter, float]:
        """Weights or gradients, for each parameter that may move."""
        numbers = laid_out[self._places[self._firsts]] * self._signs[self._firsts]
        return dict(zip(self.free, numbers.tolist(), strict=True))

    def share(self) -> None:
        """A shared number's gradient is the sum over its places; a frozen one gets none."""
        totals = np.bincount(self._owners, self.gradient[self._places] * self._signs)
        self.gradient.fill(0)
        self.gradient[self._places] = totals[self._owners] * self._signs
