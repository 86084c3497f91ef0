"""A net in floats as one list of NumPy calls on fixed arrays, which is quick to run again."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from netlang.batch.arrays import Array
from netlang.batch.batch import SAFE
from netlang.batch.calls import Call, formula_calls, forward_calls
from netlang.batch.margins import Margins, jump_calls, limits_of
from netlang.ir.complete import CompleteNet, CompleteNeuron
from netlang.ir.layers import dense_layers
from netlang.maths.formula import substituted
from netlang.maths.lowering import may_jump
from netlang.maths.numbers import to_float

MOST_SPARSE = 4  # neurons with unlike sources in one matrix
LONGEST_DOT = 10_000  # past this OpenBLAS wakes its threads, which takes longer than the sum
MOST_KEPT = 4  # lists of calls, each for another number of rows
NO_ROWS = np.empty(0, int)


def can_replay(net: CompleteNet) -> bool:
    return _is_bounded(net) or _is_smooth(net)


def _is_bounded(net: CompleteNet) -> bool:
    """Whether `Margins` can tell from the inputs alone on which rows floats will do."""
    return all(n.formula is None and limits_of(n.activation) for n in net.neurons)


def _is_smooth(net: CompleteNet) -> bool:
    """Whether floats will do on every row where they stay finite."""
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
    jump: float | None = None

    @property
    def gap_count(self) -> int:
        if self.jump is None:
            return 0
        return len(self.neurons) + 1 if self.neurons[0].activation.is_argmax else len(self.neurons)


class _Tape(NamedTuple):
    """Each array has a column for each row."""

    calls: list[Call]
    start: Array  # the inputs, or the first layer's sums if it reads the rows where they are
    watched: Array  # the numbers whose size tells whether any has overflowed
    gaps: Array  # from each sum to its jump
    outputs: Array


class Replay:
    def __init__(self, net: CompleteNet) -> None:
        self._net, self._is_bounded = net, _is_bounded(net)
        # A row of ones stands before each layer, so that a whole one needs no gathering.
        self._ones = {0}
        self._places = {name: i for i, name in enumerate(net.network.input_names, 1)}
        self._layers = list(self._in_layers())
        self._margins = Margins(len(self._places) + len(self._ones))
        for i, layer in enumerate(self._layers):
            limits = limits_of(layer.neurons[0].activation)
            if limits and self._is_bounded:
                self._margins.add(limits, layer.sources, layer.weights, self._rows_of(layer))
                self._layers[i] = layer._replace(jump=limits.jump)
        self._reach, self._margin = float(self._margins.reach), float(self._margins.margin)
        self._jumps = any(layer.gap_count for layer in self._layers)
        self.reads_in_place = self._has_one_reader()
        self._reader = self._layers[0].weights[:, 1:].copy() if self.reads_in_place else None
        self._idle: dict[int, list[_Tape]] = {}  # a thread takes a tape out while it uses it

    def _rows_of(self, layer: _Layer) -> slice:
        start = self._places[layer.neurons[0].name]
        return slice(start, start + len(layer.neurons))

    def _has_one_reader(self) -> bool:
        """Many inputs that only the first layer reads are not worth copying."""
        network, (first, *others) = self._net.network, self._layers
        inputs = set(network.input_names)
        return (
            first.sources == list(range(len(inputs) + 1))
            and len(inputs) > len(first.neurons)
            and bool(first.weights[:, 1:].any(axis=0).all())  # so a nan shows in the sums
            and inputs.isdisjoint(network.outputs)
            and all(inputs.isdisjoint(n.sources) for layer in others for n in layer.neurons)
        )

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
    def fill(self, found: Array, rows: Array, coarseness: float) -> Array:
        """Fill in the outputs, and give the rows on which they cannot be trusted.

        `coarseness` is how many roundings an input may be off.
        """
        count = len(rows)
        try:
            tape = self._idle[count].pop()
        except LookupError:
            tape = self._recorded(count)
        if self._reader is None:
            tape.start[:] = rows.T
        else:
            np.matmul(self._reader, rows.T, tape.start)
        for function, arguments in tape.calls:
            function(*arguments)
        if count > 200 * len(tape.outputs):  # NumPy is slow to copy many short rows
            for column, values in enumerate(tape.outputs):
                found[:, column] = values
        else:
            found[:] = tape.outputs.T
        doubtful = self._doubtful(tape, rows, coarseness)
        if len(self._idle) > MOST_KEPT:
            self._idle.clear()
        self._idle.setdefault(count, []).append(tape)
        return doubtful

    def _doubtful(self, tape: _Tape, rows: Array, coarseness: float) -> Array:
        is_copied = self._reader is None
        size = _norm(rows.ravel("K") if self._jumps and not is_copied else tape.watched) + 1
        if not size * self._reach < SAFE:
            return np.arange(len(rows))
        margin = self._margin * size * coarseness
        if not self._jumps or tape.gaps.item(tape.gaps.argmin()) > margin:
            return NO_ROWS
        return np.flatnonzero(~(tape.gaps.min(axis=0) > margin))

    def _recorded(self, count: int) -> _Tape:
        network, places = self._net.network, self._places
        # A bounded layer works in place. Any other keeps its sums, which come first.
        reader = self._layers[0] if self._reader is not None else None
        kept = [] if self._is_bounded else self._layers
        if self._is_bounded and reader and not self._jumps:
            kept = [reader]
        sum_count = sum(len(layer.neurons) for layer in kept)
        numbers = np.empty((sum_count + len(places) + len(self._ones), count))
        sums, values = numbers[:sum_count], numbers[sum_count:]
        values[list(self._ones)] = 1
        gaps = all_gaps = np.empty((sum(layer.gap_count for layer in self._layers), count))
        start = values[1 : 1 + len(network.inputs)]
        watched = sums if reader else start
        if not self._is_bounded:
            start[:], watched = 0, numbers
        spare = np.empty((max(len(layer.sources) for layer in self._layers), count))
        calls: list[Call] = []
        for layer in self._layers:
            first, size = layer.neurons[0], len(layer.neurons)
            z = a = values[self._rows_of(layer)]
            if len(sums):
                z, sums = sums[:size], sums[size:]
            if first.formula is not None:
                scope = {source: values[places[source]] for source in first.sources}
                calls += formula_calls(substituted(first.formula, network.named), scope, z[0])
            elif layer is reader:
                start = z
                calls.append((np.add, (z, layer.weights[:, :1], z)))
            else:
                sources = _gathered(values, layer.sources, spare, calls)
                calls.append((layer.weights.dot, (sources, z)))
            if layer.jump is None:
                calls += forward_calls(first.activation, bool(first.softmax), z, a)
            else:
                calls += jump_calls(first.activation, layer.jump, z, gaps[: layer.gap_count])
                gaps = gaps[layer.gap_count :]
        outputs = [places[name] for name in network.outputs]
        together = _gathered(values, outputs, np.empty((len(outputs), count)), calls)
        return _Tape(calls, start, watched.ravel(), all_gaps, together)


def _norm(numbers: Array) -> float:
    """None of them is larger, and it takes one quick pass."""
    if len(numbers) <= LONGEST_DOT:
        return math.sqrt(numbers.dot(numbers))
    rest = len(numbers) % LONGEST_DOT
    first, pieces = numbers[:rest], numbers[rest:].reshape(-1, LONGEST_DOT)
    return math.sqrt(first.dot(first) + sum(np.vecdot(pieces, pieces).tolist()))


def _gathered(values: Array, places: list[int], spare: Array, calls: list[Call]) -> Array:
    """Those rows. If they are not side by side, a further call copies them together."""
    if places and places == list(range(places[0], places[-1] + 1)):
        return values[places[0] : places[-1] + 1]
    together = spare[: len(places)]
    calls.append(
        (values.take, (np.array(places, int), 0, together, "clip"))
    )  # which needs no buffer
    return together
