"""A net with formulas or argmax in floats, node by node, and the rows that are in doubt."""

from typing import Any

import numpy as np

from netlang.batch.arrays import Array
from netlang.batch.batch import NodeValues
from netlang.batch.calls import activate
from netlang.batch.estimates import TINY, Estimate, estimate
from netlang.interpreter.forward import ROUNDING
from netlang.ir.complete import CompleteNet, CompleteNeuron
from netlang.maths.activations import SAME_SUM
from netlang.maths.formula import Formula, Variable, apply, substituted
from netlang.maths.lowering import lowered


class FloatNet:
    def __init__(self, net: CompleteNet) -> None:
        self.net = net
        self._sums = {neuron.name: lowered(self._sum(neuron)) for neuron in net.neurons}
        kinds = {neuron.activation for neuron in net.neurons if not neuron.softmax}
        self._curves = {kind: lowered(kind.function.body) for kind in kinds}

    def _sum(self, neuron: CompleteNeuron) -> Formula:
        if neuron.formula is not None:
            return substituted(neuron.formula, self.net.network.named)
        pairs = zip(neuron.weights, neuron.sources, strict=True)
        return _added([*(weight * Variable(source) for weight, source in pairs), neuron.bias])

    def fill(self, outputs: Array, rows: Array, coarseness: float, is_faithful: bool) -> NodeValues:
        """`coarseness` is how many roundings an input may be off."""
        network, found = self.net.network, NodeValues([])
        inputs = dict(zip(network.input_names, rows.T[:, None, :], strict=True))
        with np.errstate(all="ignore"):
            found.doubts += _not_finite(rows.T[:, None, :])
            known = {name: _input(x, coarseness, is_faithful) for name, x in inputs.items()}
            values = self._values(known, (1, len(rows)), found)
        for column, name in enumerate(network.outputs):
            outputs[:, column] = values[name][0]
        return found

    def _values(
        self, known: dict[str, Estimate], shape: tuple[int, int], found: NodeValues
    ) -> dict[str, Array]:
        for neuron in self.net.neurons:
            if neuron.name in known:  # of a softmax
                continue
            names = neuron.softmax or (neuron.name,)
            sums = [estimate(self._sums[name], known) for name in names]
            if neuron.activation.is_argmax:
                outputs = _argmax(sums, shape, found)
            elif neuron.softmax:
                z = np.stack([np.broadcast_to(total.value, shape) for total in sums])
                error = 2 * sum(total.slack for total in sums) + ROUNDING * (len(sums) + 4)
                outputs = [Estimate(a, error) for a in activate(neuron.activation, z, True)]
            else:
                outputs = [estimate(self._curves[neuron.activation], {"z": sums[0]})]
            if neuron.activation.is_threshold:
                ties = np.broadcast_to(sums[0].value == 0, shape)
                found.ties[self.net.network.index[neuron.name]] = ties
            for each in (*sums, *outputs):
                if each.is_doubted:
                    found.doubts.append(np.broadcast_to(each.doubts, shape))
            for name, output in zip(names, outputs, strict=True):
                known[name] = Estimate(np.broadcast_to(output.value, shape), output.error)
                found.doubts += _not_finite(known[name].value[None])
        return {name: each.value for name, each in known.items()}


def _argmax(sums: list[Estimate], shape: tuple[int, int], found: NodeValues) -> list[Estimate]:
    """A row is in doubt unless one sum is ahead by more than all of them may be off."""
    z = np.stack([np.broadcast_to(total.value, shape) for total in sums])
    largest = z.max(axis=0)
    margin = 2 * (sum(total.slack for total in sums) + SAME_SUM * abs(largest))
    is_leading = z >= largest - margin
    found.doubts += [is_leading.sum(axis=0) != 1, *_not_finite(z)]
    return [Estimate(rows.astype(float)) for rows in is_leading]


def _added(terms: list[Formula]) -> Formula:
    """By halves, since a neuron may have more terms than Python can nest calls."""
    if len(terms) == 1:
        return terms[0]
    return apply("+", _added(terms[: len(terms) // 2]), _added(terms[len(terms) // 2 :]))


def _input(values: Array, coarseness: float, is_faithful: bool) -> Estimate:
    sizes = abs(values)
    if is_faithful and sizes.max() * coarseness < 2**52 and (values == values.round()).all():
        return Estimate(values)
    return Estimate(values, ROUNDING * coarseness * sizes + TINY)


def _not_finite(values: Array) -> list[Any]:
    """Those rows, if there are any."""
    return [] if np.isfinite(values.sum()) else [~np.isfinite(values).all(axis=0)]
