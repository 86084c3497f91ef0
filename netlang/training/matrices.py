"""A net of any acyclic shape laid out for training, with a matrix for each dense layer.

Values have a row for each node and a column for each example. After each layer comes a row of
ones, so a bias is one more weight, and a dense layer's sources are one slice.
A formula node is a layer of its own, whose one row of weights holds its named numbers.
"""

from bisect import bisect
from collections.abc import Collection, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from netlang import limits
from netlang.batch.arrays import Array
from netlang.ir.complete import CompleteNet, CompleteNeuron
from netlang.ir.layers import DenseLayer, dense_layer, dense_layers
from netlang.ir.network import Parameter, parameter_in
from netlang.maths.numbers import to_float
from netlang.training.flow import learning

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
    """`weights` holds every layer's matrix, and `gradient` is laid out in the same way.

    The `features` never change and have no target, so they are given, after the inputs.
    """

    def __init__(
        self, net: CompleteNet, frozen: Collection[Parameter], asked: Collection[str]
    ) -> None:
        self.network, self.learning = net.network, learning(net.network, frozen)
        needed = self.learning.union(asked, *net.network.softmax_groups)
        self.features = [n.name for n in net.neurons if n.name not in needed]
        self.row = {name: i for i, name in enumerate([*net.network.input_names, *self.features])}
        self.ones = [len(self.row)]
        layers = []
        for layer in self._layers([n for n in net.neurons if n.name in needed]):
            self.row |= {name: i for i, name in enumerate(layer.names, self.ones[-1] + 1)}
            self.ones.append(self.ones[-1] + 1 + len(layer.neurons))
            layers.append(layer)
        sizes = [len(layer.neurons) * self._width(layer) for layer in layers]
        limits.WEIGHTS.check(sum(sizes) // 4)
        self.weights, self.gradient = np.zeros(sum(sizes)), np.zeros(sum(sizes))
        parts = (np.split(array, np.cumsum(sizes)[:-1]) for array in (self.weights, self.gradient))
        self.matrices = list(map(self._matrix, layers, *parts))
        self._find_parameters(frozen)

    def named_in(self, layer: DenseLayer[CompleteNeuron]) -> list[str]:
        return self.network.neuron(layer.names[0]).named_in_formula()

    def _layers(self, neurons: list[CompleteNeuron]) -> Iterator[DenseLayer[CompleteNeuron]]:
        for _, group in groupby(neurons, lambda neuron: neuron.column):
            column = list(group)
            yield from dense_layers((n for n in column if n.formula is None), self.row, MOST_SPARSE)
            yield from (dense_layer([n], self.row) for n in column if n.formula is not None)

    def _width(self, layer: DenseLayer[CompleteNeuron]) -> int:
        if layer.neurons[0].formula is not None:
            return len(self.named_in(layer))
        return len(layer.sources) + 1

    def _matrix(self, layer: DenseLayer[CompleteNeuron], weights: Array, gradient: Array) -> Matrix:
        names = layer.names
        sources = [self.row[source] for source in layer.sources]
        sources.append(self.ones[bisect(self.ones, max(sources, default=0))])
        if layer.neurons[0].formula is None:
            rows = zip(layer.weights, layer.biases, strict=True)
            weights[:] = [to_float(number) for row, bias in rows for number in (*row, bias)]
        else:
            weights[:] = [to_float(self.network.named[name]) for name in self.named_in(layer)]
        own = slice(self.row[names[0]], self.row[names[-1]] + 1)
        shape = len(names), self._width(layer)
        return Matrix(layer, own, sources, weights.reshape(shape), gradient.reshape(shape))

    def _find_parameters(self, frozen: Collection[Parameter]) -> None:
        """Each entry of `weights` that may move: its place, its parameter, and its sign there."""
        self.free: dict[Parameter, int] = {}
        entries, start = [], 0
        for matrix in self.matrices:
            for place, parameter, sign in self._parameters_in(matrix.layer):
                if parameter not in frozen:
                    owner = self.free.setdefault(parameter, len(self.free))
                    entries.append((start + place, owner, sign))
            start += matrix.weights.size
        self._places, self._owners, self._signs = np.array(entries, int).reshape(-1, 3).T
        self._firsts = np.unique(self._owners, return_index=True)[1]
        self.is_all_free = len(self.free) == len(self.weights)

    def _parameters_in(
        self, layer: DenseLayer[CompleteNeuron]
    ) -> Iterator[tuple[int, Parameter, int]]:
        for place, name in enumerate(self.named_in(layer)):
            yield place, name, 1
        column = {source: i for i, source in enumerate((*layer.sources, None))}
        for row, name in enumerate(layer.names):
            for slot, value in self.network.neuron(name).slots():
                yield row * len(column) + column[slot.source], *parameter_in(slot, value)

    def by_parameter(self, laid_out: Array) -> dict[Parameter, float]:
        """Weights or gradients, for each parameter that may move."""
        numbers = laid_out[self._places[self._firsts]] * self._signs[self._firsts]
        return dict(zip(self.free, numbers.tolist(), strict=True))

    def is_free(self) -> Array:
        """1 at each entry of `weights` that may move, and 0 at the others."""
        return np.bincount(self._places, minlength=len(self.weights)).astype(float)

    def share(self) -> None:
        """A shared number's gradient is the sum over its places; a frozen one gets none."""
        totals = np.bincount(self._owners, self.gradient[self._places] * self._signs)
        self.gradient.fill(0)
        self.gradient[self._places] = totals[self._owners] * self._signs
