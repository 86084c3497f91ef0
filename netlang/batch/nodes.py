"""The forward pass node by node, for nets whose exact values suit no scale known beforehand."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from netlang.batch import quantities
from netlang.batch.arrays import Array, python_sum
from netlang.batch.formulas import calculate, finite, one_by_one, value_of
from netlang.batch.quantities import Quantity
from netlang.interpreter.forward import sum_of
from netlang.ir.complete import CompleteNet, CompleteNeuron
from netlang.maths.activations import leaders, softmax
from netlang.maths.arithmetic import LONGEST, Real, length
from netlang.maths.numbers import to_float

NEAR = 1e-9  # of the size of its terms; well beyond what the interpreter takes for a tie


def forward_by_node(
    net: CompleteNet, inputs: Mapping[str, Quantity]
) -> tuple[dict[str, Quantity], dict[str, Array]]:
    """Each neuron's values, and for each threshold or argmax the rows on which it ties."""
    named = {name: quantities.constant(number) for name, number in net.network.params}
    values, ties = {**named, **inputs}, {}
    for column in net.columns:
        sums = {neuron.name: finite(_sum(neuron, net, values)) for neuron in column}
        for neuron in column:
            if not neuron.activation.is_argmax:
                values[neuron.name] = finite(_output(neuron, sums))
            elif neuron.name == neuron.softmax[0]:
                scores = [sums[name] for name in neuron.softmax]
                winner, is_tied = _winner(scores)
                for i, name in enumerate(neuron.softmax):
                    values[name] = quantities.truth(winner == i).with_faults_of(scores)
                    ties[name] = is_tied & (winner == i)
            if neuron.activation.is_threshold:
                ties[neuron.name] = sums[neuron.name].top == 0
    return {neuron.name: values[neuron.name] for neuron in net.neurons}, ties


def _sum(neuron: CompleteNeuron, net: CompleteNet, values: Mapping[str, Quantity]) -> Quantity:
    if neuron.formula is not None:
        return value_of(neuron.formula, values)
    sources = [values[source] for source in neuron.sources]
    if not any(source.is_mixed for source in sources):
        terms = [(w, x) for w, x in zip(neuron.weights, sources, strict=True) if w]
        products = (
            quantities.product([quantities.constant(w), x.tightened()])
            for w, x in terms
            if x.is_exact
        )
        exact = quantities.total([quantities.constant(neuron.bias), *products])
        with np.errstate(all="ignore"):
            rounded = [to_float(w) * x.top for w, x in terms if x.is_float]
            if not rounded:
                return exact
            total = exact.floats() + python_sum(rounded)
            is_clear = abs(total) > NEAR * sum(map(abs, rounded))
        if not neuron.activation.is_threshold or is_clear.all():
            return Quantity(total)
    return one_by_one(
        lambda *row: sum_of(neuron, net, dict(zip(neuron.sources, row, strict=True))), sources
    )


def _output(neuron: CompleteNeuron, sums: Mapping[str, Quantity]) -> Quantity:
    total = sums[neuron.name]
    if neuron.softmax:
        share = partial(_share, neuron.softmax.index(neuron.name))
        return one_by_one(share, [sums[name] for name in neuron.softmax]).with_faults_of([total])
    value = calculate(neuron.activation.function, total).tightened()
    if value.is_mixed or value.length > LONGEST:
        return one_by_one(_shortened, [value]).with_faults_of([value])
    return value


def _winner(sums: list[Quantity]) -> tuple[Array, Array]:
    """On each row, the position of the first largest sum, and whether another equals it."""
    if all(total.is_exact for total in sums):
        tops = np.stack(np.broadcast_arrays(*quantities.aligned(sums)[0]))
        return tops.argmax(axis=0), (tops == tops.max(axis=0)).sum(axis=0) > 1
    first = one_by_one(lambda *row: leaders(row)[0], sums)
    return first.top, one_by_one(lambda *row: len(leaders(row)), sums).top > 1


def _share(index: int, *sums: Real) -> float:
    return softmax(sums)[index]


def _shortened(value: Real) -> Real:
    return to_float(value) if length(value) > LONGEST else value
