"""The forward and the backward pass, tuned: interpreter/backward.py is what it must agree with.

On a small net the arithmetic takes less time than Python does to decide on it. So every decision
is made here, ahead of time, and each update only replays a list of NumPy calls on the same arrays.
"""

from collections.abc import Collection, Iterator

import numpy as np

from netlang.batch.arrays import Array
from netlang.batch.calls import Call, backward_calls, formula_calls, forward_calls
from netlang.errors import NetlangError
from netlang.interpreter.loss import CROSS_ENTROPY, Loss, t
from netlang.maths.calculus import derivative, is_at_kink
from netlang.maths.formula import Formula, Variable, apply
from netlang.maths.primitives import if_
from netlang.training.domains import guard_calls, has_no_value
from netlang.training.matrices import Matrices, Matrix

ROUNDING = np.array(1e-12)  # a sum that is this share of its terms, or less, stands for 0
ZERO = np.array(0.0)  # NumPy would convert a plain number anew on every call


def judged(net: Matrices, asked: Collection[str]) -> list[str]:
    """The neurons of each layer in which any has a target. The others' targets are NaN."""
    layers = (matrix.layer.names for matrix in net.matrices)
    return [name for names in layers if not set(names).isdisjoint(asked) for name in names]


class Passes:
    """Put a batch in `given`: the targets of the `judged` neurons, the inputs and the features.
    The `calls` then fill `outputs`, and the net's gradient with the sum over the batch."""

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
        self.is_chain &= all(m.layer.neurons[0].formula is None for m in net.matrices)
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
            kind, formula = matrix.layer.neurons[0].activation, matrix.layer.neurons[0].formula
            if kind.slope is None and not kind.squashes:
                yield from self._require_finite(self.deltas[matrix.rows], matrix)
            if formula is None:
                yield from self._backward(matrix, sources)
            else:
                yield from self._backward_through(formula, matrix)
        if not self.net.is_all_free:
            yield self.net.share, ()

    def _feeds_on(self, matrix: Matrix) -> bool:
        return not self.feeding.isdisjoint(matrix.own)

    def _passes_back(self, matrix: Matrix) -> bool:
        return matrix.sources[-1] > self.net.ones[0]

    def _forward(self, matrix: Matrix, sources: Array, finds_ties: bool) -> Iterator[Call]:
        neuron, sums = matrix.layer.neurons[0], self.sums[matrix.rows]
        curve = neuron.activation.function.body
        if neuron.formula is not None:
            scope = self._scope(matrix)
            yield from self._guard(has_no_value(neuron.formula), scope, matrix, "value")
            yield from formula_calls(neuron.formula, scope, sums)
        else:
            if not _is_run(matrix.sources):
                yield self.values.take, (np.array(matrix.sources), 0, sources)
            yield matrix.weights.dot, (sources, sums)
            if finds_ties and _bends_at_zero(curve):
                yield from self._zero_ties(matrix, sources)
        yield from self._guard(has_no_value(curve), {"z": sums}, matrix, "value")
        outputs = self.values[matrix.rows]
        yield from forward_calls(neuron.activation, bool(neuron.softmax), sums, outputs)

    def _scope(self, matrix: Matrix) -> dict[str, Array]:
        """A view for each name in a formula node's formula."""
        named = enumerate(self.net.named_in(matrix.layer))
        scope = {name: matrix.weights[:, i : i + 1] for i, name in named}
        return scope | {
            name: self.values[self.net.row[name], None] for name in matrix.layer.sources
        }

    def _guard(
        self, test: Formula, arrays: dict[str, Array], matrix: Matrix, what: str
    ) -> list[Call]:
        return guard_calls(test, arrays, self.sums[matrix.rows], what, matrix.layer.names)

    def _require_finite(self, slopes: Array, matrix: Matrix) -> list[Call]:
        """A slope such as eᶻ/(1 + eᶻ) can overflow on the way, while the value does not."""
        test = apply("!=", Variable("δ") - Variable("δ"), 0)
        return self._guard(test, {"δ": slopes}, matrix, "slope that floats can hold")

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
        if not self.net.learning.isdisjoint(matrix.layer.names):
            test = has_no_value(neuron.activation.usual_prime)
            yield from self._guard(test, {"z": z, "a": a}, matrix, "slope")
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
            is_asked = apply("==", t, t)  # a gap is NaN
            for what, formula in (("loss", self.loss.formula), ("slope of the loss", slope)):
                test = if_(is_asked, has_no_value(formula), 0)
                yield from self._guard(test, {"t": targets, "o": a}, matrix, what)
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

    def _backward_through(self, formula: Formula, matrix: Matrix) -> Iterator[Call]:
        """∂E/∂x = δ·∂z/∂x, for each name x in the formula that has something to learn."""
        scope, delta = self._scope(matrix), self.deltas[matrix.rows]
        named, share = self.net.named_in(matrix.layer), np.empty_like(delta)
        for name in scope:
            if name not in self.net.free and name not in self.net.learning:
                continue
            slope = derivative(formula, name)
            yield from self._guard(has_no_value(slope), scope, matrix, "slope")
            yield from formula_calls(slope, scope, share)
            yield from self._require_finite(share, matrix)
            yield np.multiply, (share, delta, share)
            if name in named:
                yield np.add.reduce, (share, 1, None, matrix.gradient[:, named.index(name)])
            else:
                row = self.deltas[self.net.row[name], None]
                yield np.add, (row, share, row)

    def _pass_back(self, rows: Array, transposed: Array, delta: Array) -> None:
        if self.is_chain:
            self.deltas[rows] = transposed @ delta
        else:
            self.deltas[rows] += transposed @ delta


def _bends_at_zero(curve: Formula) -> bool:
    try:
        return is_at_kink(curve, {"z": 0})
    except NetlangError:  # it has no value there, which is as important to notice
        return True


def _is_run(rows: list[int]) -> bool:
    return rows[-1] - rows[0] == len(rows) - 1


def _rows_of(array: Array, rows: list[int]) -> Array:
    """A run of rows gives a view. Others give a copy, which each pass must fill anew."""
    return array[rows[0] : rows[-1] + 1] if _is_run(rows) else array[rows]
