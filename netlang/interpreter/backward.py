"""The backward pass, as on paper: the chain rule, from the last column to the first."""

from collections.abc import Mapping
from typing import NamedTuple

from netlang.interpreter.forward import Evaluation, scope
from netlang.ir.complete import CompleteNeuron
from netlang.ir.network import Parameter, parameter_in
from netlang.maths.arithmetic import Real, add, multiply, real
from netlang.maths.calculus import derivative, is_at_kink
from netlang.maths.primitives import evaluate


class Gradient(NamedTuple):
    """The derivatives of some quantity E, such as the loss."""

    nodes: dict[str, Real]  # ∂E/∂a, by the value of each input and neuron
    sums: dict[str, Real]  # δ = ∂E/∂z, by the sum of each neuron
    numbers: dict[Parameter, Real]  # ∂E/∂w, by each weight and bias


def backward(
    evaluation: Evaluation, by_values: Mapping[str, Real], by_sums: Mapping[str, Real] = {}
) -> Gradient:
    """From how E depends directly on some values and sums, to how it depends on everything."""
    net, values = evaluation.net, evaluation.values
    nodes: dict[str, Real] = {**dict.fromkeys(values, 0), **by_values}
    sums: dict[str, Real] = {}
    numbers: dict[Parameter, Real] = {}
    for column in reversed(net.columns):
        for neuron in column:
            if neuron.name not in sums:
                sums.update(_deltas(neuron, evaluation, nodes))
        for neuron in column:
            delta = sums[neuron.name] = add(sums[neuron.name], by_sums.get(neuron.name, 0))
            for name, slope in slopes(neuron, evaluation).items():
                if name in nodes:
                    nodes[name] = add(nodes[name], multiply(slope, delta))
                else:
                    numbers[name] = add(numbers.get(name, 0), multiply(slope, delta))

    for slot, written in net.network.slots():
        parameter, sign = parameter_in(slot, written)
        signal = 1 if slot.source is None else values[slot.source]  # a bias weighs a constant 1
        share = multiply(sign, sums[slot.neuron], signal)
        numbers[parameter] = add(numbers.get(parameter, 0), share)  # a name may be used twice
    return Gradient(nodes, {neuron.name: sums[neuron.name] for neuron in net.neurons}, numbers)


def slopes(neuron: CompleteNeuron, evaluation: Evaluation) -> dict[str, Real]:
    """∂z/∂x for each source x, which is its weight. A formula has one for each name in it."""
    if neuron.formula is None:
        return dict(zip(neuron.sources, map(real, neuron.weights), strict=True))
    known = scope(neuron, evaluation.net, evaluation.values)
    return {name: evaluate(derivative(neuron.formula, name), known) for name in known}


def _deltas(
    neuron: CompleteNeuron, evaluation: Evaluation, nodes: Mapping[str, Real]
) -> dict[str, Real]:
    """δ = ∂E/∂a · f′(z). In a softmax every sum moves every output, so all come at once."""
    values, name = evaluation.values, neuron.name
    if not neuron.softmax:
        slope = evaluate(neuron.activation.prime, {"z": evaluation.sums[name], "a": values[name]})
        return {name: multiply(nodes[name], slope)}
    mean = add(*(multiply(nodes[other], values[other]) for other in neuron.softmax))
    return {other: multiply(values[other], add(nodes[other], -mean)) for other in neuron.softmax}


def kinks(evaluation: Evaluation) -> list[str]:
    """The neurons that have no derivative on this row, such as a relu whose sum is 0."""
    return [neuron.name for neuron in evaluation.net.neurons if _has_kink(neuron, evaluation)]


def _has_kink(neuron: CompleteNeuron, evaluation: Evaluation) -> bool:
    if is_at_kink(neuron.activation.function.body, {"z": evaluation.sums[neuron.name]}):
        return True
    if neuron.formula is None:
        return False
    return is_at_kink(neuron.formula, scope(neuron, evaluation.net, evaluation.values))
