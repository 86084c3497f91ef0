"""A net with no jumps as one list of NumPy calls on fixed arrays, which is quick to run again."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from netlang.batch.arrays import Array
from netlang.batch.calls import Call, formula_calls, forward_calls
from netlang.ir.complete import CompleteNet, CompleteNeuron
from netlang.ir.layers import dense_layers
from netlang.maths.formula import substituted
from netlang.maths.lowering import may_jump
from netlang.maths.numbers import to_float

MOST_SPARSE = 4  # neurons with unlike sources in one matrix
LONGEST_DOT = 10_000  # past this OpenBLAS wakes its threads, which takes longer than the sum
MOST_KEPT = 4  # lists of calls, each for another number of rows


def _sum_of_squares(numbers: Array) -> float:
    if len(numbers) <= LONGEST_DOT:
        return float(numbers.dot(numbers))
    return float(np.einsum("i,i", numbers, numbers))


def is_smooth(net: CompleteNet) -> bool:
    """Whether floats will do on every row, so that the net can be replayed."""
    curves = {neuron.activation for neuron in net.neurons}
    if any(curve.is_argmax or may_jump(curve.function.body) for curve in curves):
        return False
    nodes = [neuron for neuron in net.neurons if neuron.formula is not None]
    if any(node.softmax for node in nodes):  # each is a layer of its own here
        return False
    return not any(may_jump(substituted(n.formula or 0, net.network.named)) for n in nodes)


class _Layer(NamedTuple):
    neurons: list[CompleteNeuron]
    sources: list[int]  # the first is a row of ones, whose weights are the biases
    weights: Array


class _Tape(NamedTuple):
    calls: list[Call]
    numbers: Array  # every value and every sum, with a column for each row
    inputs: Array
    outputs: Array


class Replay:
    def __init__(self, net: CompleteNet) -> None:
        self._net = net
        # A row of ones stands before each layer, so that a whole one needs no gathering.
        self._ones = {0}
        self._places = {name: i for i, name in enumerate(net.network.input_names, 1)}
        self._layers = list(self._in_layers())
        self._idle: dict[int, _Tape] = {}  # a thread takes a tape out for as long as it uses it

    def _in_layers(self) -> Iterator[_Layer]:
        places = self._places
        for column in self._net.columns:
            plain = [neuron for neuron in column if neuron.formula is None]
            layers = []
            for layer in dense_layers(plain, places, MOST_SPARSE):
                sources = [places[source] for source in layer.sources]
                ones = sources[0] - 1 if sources and sources[0] - 1 in self._ones else 0
                rows = zip(layer.biases, layer.weights, strict=True)
                weights = np.array([list(map(to_float, (bias, *row))) for bias, row in rows])
                layers.append(_Layer(list(layer.neurons), [ones, *sources], weights))
            for neuron in column:
                if neuron.formula is not None:
                    layers.append(_Layer([neuron], [], np.empty(0)))
            for each in layers:
                self._ones.add(len(places) + len(self._ones))
                for neuron in each.neurons:
                    places[neuron.name] = len(places) + len(self._ones)
            yield from layers

    @np.errstate(all="ignore")
    def outputs(self, rows: Array) -> Array | None:
        """None if some number on the way is not finite."""
        tape = self._idle.pop(len(rows), None) or self._recorded(len(rows))
        tape.inputs[:] = rows
        for function, arguments in tape.calls:
            function(*arguments)
        found = tape.outputs.copy() if math.isfinite(_sum_of_squares(tape.numbers)) else None
        if len(self._idle) >= MOST_KEPT:
            self._idle.clear()
        self._idle[len(rows)] = tape
        return found

    def _recorded(self, count: int) -> _Tape:
        network, places = self._net.network, self._places
        height = len(places) + len(self._ones)
        numbers = np.ones((height + len(network.neurons), count))
        values, sums, calls = numbers[:height], numbers[height:], list[Call]()
        for layer in self._layers:
            first = layer.neurons[0]
            start, size = places[first.name], len(layer.neurons)
            a = values[start : start + size]
            z, sums = a if first.activation.slope == 1 else sums[:size], sums[size:]
            if first.formula is not None:
                scope = {source: values[places[source]] for source in first.sources}
                calls += formula_calls(substituted(first.formula, network.named), scope, z[0])
            else:
                sources = _gathered(values, layer.sources, calls)
                calls.append((layer.weights.dot, (sources, z)))
            calls += forward_calls(first.activation, bool(first.softmax), z, a)
        outputs = _gathered(values, [places[name] for name in network.outputs], calls)
        return _Tape(calls, numbers.ravel(), values[1 : 1 + len(network.inputs)].T, outputs.T)


def _gathered(values: Array, places: list[int], calls: list[Call]) -> Array:
    """Those rows. If they are not side by side, a further call copies them together."""
    if places and places == list(range(places[0], places[-1] + 1)):
        return values[places[0] : places[-1] + 1]
    together = np.empty((len(places), values.shape[1]))
    calls.append((values.take, (np.array(places, int), 0, together)))
    return together
