"""The forward and the backward pass, tuned: interpreter/backward.py is what it must agree with.

On a small net the arithmetic takes less time than Python does to decide on it. So every decision
is made here, ahead of time, and each update only replays a list of NumPy calls on the same arrays.
"""

from collections.abc import Collection, Iterator

import numpy as np

from netlang.batch.arrays import Array
from netlang.batch.calls import Call, backward_calls, formula_calls, forward_calls
from netlang.interpreter.loss import CROSS_ENTROPY, Loss
from netlang.maths.calculus import derivative, is_at_kink
from netlang.training.matrices import Matrices, Matrix

ROUNDING = np.array(1e-12)  # a sum that is this share of its terms, or less, stands for 0
ZERO = np.array(0.0)  # NumPy would convert a plain number anew on every call


def judged(net: Matrices, asked: Collection[str]) -> list[str]:
    """The neurons of each layer in which any has a target. The others' targets are NaN."""
    layers = (matrix.layer.names for matrix in net.matrices)
    return [name for names in layers if not set(names).isdisjoint(asked) for name in names]


class Passes:
    """Put a batch in `given`: the targets of the `judged` neurons, then the inputs. The `calls`
    then fill `outputs`, and the net's gradient with the sum over the batch."""

    def __init__(
        self, net: Matrices, judged: list[str], size: int, loss: Loss, has_gaps: bool
    ) -> None:
        self.net, self.judged, self.loss, self.has_gaps = net, judged, loss, has_gaps
        whole = np.ones((len(judged) + net.ones[-1] + 1, size))
        self.given = whole[: len(judged) + net.ones[0]]
        self.targets, self.values = np.split(whole, [len(judged)])
        self.sums = np.zeros_like(self.values)
        self.deltas = np.zeros_like(self.values)  # ∂E/∂a, and then ∂E/∂z
        self.has_tied = np.zeros(self.values.shape, bool)
        fed = [row for m in net.matrices if self._passes_back(m) for row in m.sources[:-1]]
        self.feeding = set(fed)
        # In a chain each δ comes from one layer alone, so it need not be added up.
        self.is_chain = fed == [row for m in filter(self._feeds_on, net.matrices) for row in m.own]
        self.output_rows = [net.row[name] for name in judged]
        self.outputs = _rows_of(self.values, self.output_rows)

    def calls(self, finds_ties: bool) -> Iterator[Call]:
        layers = [(matrix, _rows_of(self.values, matrix.sources)) for matrix in self.net.matrices]
        for matrix, sources in layers:
            yield from self._forward(matrix, sources, finds_ties)
        if not _is_run(self.output_rows):
            yield self.values.take, (self.output_rows, 0, self.outputs)
        if not self.is_chain:
            yield self.deltas.fill, (0,)
        for matrix, sources in reversed(layers):
            yield from self._deltas(matrix)
            yield from self._backward(matrix, sources)
        if not self.net.is_all_free:
            yield self.net.share, ()

    def _feeds_on(self, matrix: Matrix) -> bool:
        return not self.feeding.isdisjoint(matrix.own)

    def _passes_back(self, matrix: Matrix) -> bool:
        return matrix.sources[-1] > self.net.ones[0]

    def _forward(self, matrix: Matrix, sources: Array, finds_ties: bool) -> Iterator[Call]:
        neuron, sums = matrix.layer.neurons[0], self.sums[matrix.rows]
        if not _is_run(matrix.sources):
            yield self.values.take, (np.array(matrix.sources), 0, sources)
        yield matrix.weights.dot, (sources, sums)
        if finds_ties and is_at_kink(neuron.activation.function.body, {"z": 0}):
            yield from self._zero_ties(matrix, sources)
        outputs = self.values[matrix.rows]
        yield from forward_calls(neuron.activation, bool(neuron.softmax), sums, outputs)

    def _zero_ties(self, matrix: Matrix, sources: Array) -> Iterator[Call]:
        """In floats 0.1 + 0.2 − 0.3 is above 0, which is the wrong side of a kink."""
        sums, has_tied = self.sums[matrix.rows], self.has_tied[matrix.rows]
        weights, inputs, noise, sizes = map(np.empty_like, (matrix.weights, sources, sums, sums))
        is_tied = np.empty_like(has_tied)
        largest = np.zeros_like(weights)  # a weight keeps the rounding error of its largest value
        yield np.absolute, (matrix.weights, weights)
        yield np.fmax, (largest, weights, largest)
        yield np.absolute, (sources, inputs)
        yield largest.dot, (inputs, noise)
        yield np.multiply, (noise, ROUNDING, noise)
        yield np.absolute, (sums, sizes)
        yield np.less, (sizes, noise, is_tied)
        yield np.putmask, (sums, is_tied, ZERO)
        yield np.logical_or, (has_tied, is_tied, has_tied)

    def _deltas(self, matrix: Matrix) -> Iterator[Call]:
        """δ = ∂E/∂a · f′(z), where ∂E/∂a comes from later layers and from the loss itself."""
        neuron = matrix.layer.neurons[0]
        z, a, delta = (array[matrix.rows] for array in (self.sums, self.values, self.deltas))
        times_slope = backward_calls(neuron.activation, bool(neuron.softmax), z, a, delta)
        if neuron.name not in self.judged:
            yield from times_slope
            return
        first = self.judged.index(neuron.name)
        targets = self.targets[first : first + len(a)]
        feeds_on = self._feeds_on(matrix)
        errors = np.empty_like(delta) if feeds_on else delta
        if self.loss == CROSS_ENTROPY:  # its logarithm cancels the slope, which leaves o − t
            if feeds_on:
                yield from times_slope
            yield np.subtract, (a, targets, errors)
        else:
            slope = derivative(self.loss.formula, "o")
            yield from formula_calls(slope, {"t": targets, "o": a}, errors)
        if self.has_gaps:
            is_gap = np.empty(targets.shape, bool)
            yield np.isnan, (targets, is_gap)
            yield np.putmask, (errors, is_gap, ZERO)
        if feeds_on:
            yield np.add, (delta, errors, delta)
        if self.loss != CROSS_ENTROPY:
            yield from times_slope

    def _backward(self, matrix: Matrix, sources: Array) -> Iterator[Call]:
        """∂E/∂W = δ·xᵀ, and ∂E/∂x = Wᵀ·δ."""
        delta = self.deltas[matrix.rows]
        yield delta.dot, (sources.T, matrix.gradient)
        if not self._passes_back(matrix):
            return
        if self.is_chain and _is_run(matrix.sources):
            yield matrix.weights.T.dot, (delta, _rows_of(self.deltas, matrix.sources))
        else:
            yield self._pass_back, (np.array(matrix.sources), matrix.weights.T, delta)

    def _pass_back(self, rows: Array, transposed: Array, delta: Array) -> None:
        if self.is_chain:
            self.deltas[rows] = transposed @ delta
        else:
            self.deltas[rows] += transposed @ delta


def _is_run(rows: list[int]) -> bool:
    return rows[-1] - rows[0] == len(rows) - 1


def _rows_of(array: Array, rows: list[int]) -> Array:
    """A run of rows gives a view. Others give a copy, which each pass must fill anew."""
    return array[rows[0] : rows[-1] + 1] if _is_run(rows) else array[rows]
