"""The forward and the backward pass, written out once as a list of NumPy calls.

On a small net the arithmetic takes less time than Python does to decide on it. So every decision
is made here, ahead of time, and each update only replays the list on the same arrays.
"""

from collections.abc import Iterator

import numpy as np

from netlang.batch.arrays import ONE, ZERO, Array, Call, in_place
from netlang.maths.activations import Activation
from netlang.maths.numbers import to_float
from netlang.training.matrices import Block, Matrices

ROUNDING = np.array(1e-12)  # a sum that is this share of its terms, or less, stands for 0


class Passes:
    """Put a batch in `given`: its mask if it has one, its targets, then its inputs. Then `calls`
    fills `outputs`, and the net's gradient with the sum over the batch."""

    def __init__(self, net: Matrices, size: int, cross_entropy: bool, is_masked: bool) -> None:
        self.cross_entropy, self.is_masked = cross_entropy, is_masked
        aimed = len(net.aimed)
        whole = np.ones((aimed * (1 + is_masked) + net.ones[-1] + 1, size))
        self.mask, self.targets, self.values = np.split(
            whole, [aimed * is_masked, aimed * (1 + is_masked)]
        )
        self.given = whole[: aimed * (1 + is_masked) + net.ones[0]]
        self.deltas = np.zeros_like(self.values)  # ∂E/∂a, and then ∂E/∂z
        self.is_tied = np.zeros(self.values.shape, bool)
        # A slice of the values is a view. Other rows give a copy, which each pass fills anew.
        steps = [(block, self.values[block.sources]) for block in net.blocks]
        fed = [
            row
            for b in net.blocks
            if b.passes_back
            for row in np.arange(len(self.values))[b.sources][:-1]
        ]
        feeding = [
            row for b in net.blocks if b.feeds_on for row in range(b.rows.start, b.rows.stop)
        ]
        self.is_chain = fed == feeding  # so each δ has one source, and need not be added up
        self.calls = [call for step in steps for call in self._forward(*step)]
        self.calls += [(self.deltas.fill, (0,))] * (not self.is_chain)
        self.calls += [call for step in reversed(steps) for call in self._backward(*step)]
        self.calls += [(net.share, ())] * (not net.is_plain)
        rows = [net.row[name] for name in net.aimed]
        self.outputs = self.values[rows[0] : rows[-1] + 1]
        if len(self.outputs) > aimed:
            self.outputs = np.empty((aimed, size))
            self.calls.append((self.values.take, (rows, 0, self.outputs)))

    def _forward(self, block: Block, sources: Array) -> Iterator[Call]:
        if not isinstance(block.sources, slice):
            yield self.values.take, (block.sources, 0, sources)
        yield block.weights.dot, (sources, self.values[block.rows])
        if block.activation.slope not in (None, 1):
            yield from self._zero_ties(block, sources)
        yield from in_place(block.activation, self.values[block.rows])

    def _zero_ties(self, block: Block, sources: Array) -> Iterator[Call]:
        """In floats 0.1 + 0.2 − 0.3 is above 0, which is the wrong side of a ramp's bend."""
        sums, is_tied = self.values[block.rows], self.is_tied[block.rows]
        weights, inputs, noise, sizes = map(np.empty_like, (block.weights, sources, sums, sums))
        largest = np.zeros_like(weights)  # a weight keeps the rounding error of its largest value
        yield np.absolute, (block.weights, weights)
        yield np.fmax, (largest, weights, largest)
        yield np.absolute, (sources, inputs)
        yield largest.dot, (inputs, noise)
        yield np.multiply, (noise, ROUNDING, noise)
        yield np.absolute, (sums, sizes)
        yield np.less, (sizes, noise, is_tied)
        yield np.putmask, (sums, is_tied, ZERO)

    def _backward(self, block: Block, sources: Array) -> Iterator[Call]:
        output, delta = self.values[block.rows], self.deltas[block.rows]
        slope = list(_times_slope(block.activation, delta, output))
        if block.targets is None:
            yield from slope
        else:
            errors = np.empty_like(delta) if block.feeds_on else delta
            yield np.subtract, (output, self.targets[block.targets], errors)
            if self.is_masked:
                yield np.multiply, (errors, self.mask[block.targets], errors)
            # Cross-entropy's logarithm cancels the slope, so its errors are added after that.
            yield from slope * (self.cross_entropy and block.feeds_on)
            yield from [(np.add, (delta, errors, delta))] * block.feeds_on
            yield from slope * (not self.cross_entropy)
        yield delta.dot, (sources.T, block.gradient)
        if block.passes_back and self.is_chain and isinstance(block.sources, slice):
            yield block.weights.T.dot, (delta, self.deltas[block.sources])
        elif block.passes_back:
            yield self._pass_back, (block, delta)

    def _pass_back(self, block: Block, delta: Array) -> None:
        earlier = 0 if self.is_chain else self.deltas[block.sources]
        self.deltas[block.sources] = earlier + block.weights.T @ delta


def _times_slope(activation: Activation, delta: Array, a: Array) -> Iterator[Call]:
    """From ∂E/∂a to ∂E/∂z. Each slope can be had from the output a alone."""
    slope = np.empty_like(a)
    if activation.slope == 1:
        return
    if activation.slope is not None:
        yield np.greater, (a, ZERO, slope)
        if leak := to_float(activation.slope):
            yield from ((np.multiply, (slope, 1 - leak, slope)), (np.add, (slope, leak, slope)))
    elif activation.name == "softmax":  # a · (δ − Σ δ·a)
        yield np.multiply, (delta, a, slope)
        yield np.add.reduce, (slope, 0, None, total := np.empty(a.shape[1]))
        yield np.subtract, (delta, total, delta)
        slope = a
    else:  # a − a² for the sigmoid, and 1 − a² for tanh
        yield np.multiply, (a, a, slope)
        yield np.subtract, (a if activation.name == "sigmoid" else ONE, slope, slope)
    yield np.multiply, (delta, slope, delta)
