"""All the numbers that training works on, in one array, with a view for each matrix."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from netlang import limits
from netlang.engine.integers import Array
from netlang.ir.complete import known_number
from netlang.ir.layer_equations import LayerEquations
from netlang.ir.network import Network, Parameter, parameter_in
from netlang.maths.numbers import Number, exact, to_float

Entry = tuple[Parameter | None, int]  # what a place holds, and with which sign
_NO_EDGE: Entry = (None, 0)


class Weights:
    def __init__(
        self,
        network: Network,
        layers: LayerEquations,
        singles: Mapping[str, Parameter],
        frozen: Collection[Parameter],
    ) -> None:
        """`singles` are the numbers that stand in no matrix, by their names in the equations."""
        self.network = network
        shapes = {name: np.shape(entries) for name, entries in layers.arrays.items()}
        shapes |= dict.fromkeys(singles, ())
        limits.WEIGHTS.check(sum(map(math.prod, shapes.values())) // 4)
        entries = [*self._entries(layers), *((key, 1) for key in singles.values())]

        numbers = {key: to_float(known_number(x, network)) for key, x in network.parameters.items()}
        self.all: Array = np.array([sign * numbers.get(key or "", 0.0) for key, sign in entries])
        ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
        pieces = zip(shapes.items(), np.split(self.all, ends[:-1]), strict=True)
        self.views = {name: piece.reshape(shape) for (name, shape), piece in pieces}

        self._free: dict[Parameter, int] = {}
        moving = [
            (place, self._free.setdefault(key, len(self._free)), sign)
            for place, (key, sign) in enumerate(entries)
            if key is not None and key not in frozen
        ]
        self._places, self._owners, self._signs = np.array(moving, int).reshape(-1, 3).T
        self._firsts = np.unique(self._owners, return_index=True)[1]
        self.is_free = np.bincount(self._places, minlength=len(entries)).astype(float)
        self.is_all_free = len(self._free) == len(entries)
        self._start = self.by_parameter(self.all)

    def _entries(self, layers: LayerEquations) -> Iterator[Entry]:
        for layer in layers.layers.values():
            biases = []
            for neuron in map(self.network.neuron, layer.names):
                bias, *weights = (parameter_in(*slot) for slot in neuron.slots())
                yield from layer.row(neuron.sources, weights, _NO_EDGE)
                biases.append(bias)
            yield from biases

    def gradient(self, slopes: Sequence[Array]) -> Array:
        """Laid out as `all` is. A shared number gets the sum over its places, a frozen one none."""
        found = np.concatenate(slopes, axis=None)
        if not self.is_all_free:
            totals = np.bincount(self._owners, found[self._places] * self._signs)
            found.fill(0)
            found[self._places] = totals[self._owners] * self._signs
        return found

    def by_parameter(self, laid_out: Array) -> dict[Parameter, float]:
        """Of the numbers that may move."""
        numbers = laid_out[self._places[self._firsts]] * self._signs[self._firsts]
        return dict(zip(self._free, numbers.tolist(), strict=True))

    def moved(self, laid_out: Array) -> dict[Parameter, Number]:
        """Those that are no longer as they were written. Adding 0.0 turns −0.0 into 0.0."""
        found = self.by_parameter(laid_out).items()
        return {key: exact(w + 0.0) for key, w in found if w != self._start[key]}
