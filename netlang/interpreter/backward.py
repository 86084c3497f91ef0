"""The backward pass, as on paper: the chain rule, from the last column to the first."""

from collections.abc import Container, Mapping
from typing import NamedTuple

from netlang.errors import NetlangError, error
from netlang.interpreter.forward import Evaluation, on_row, scope
from netlang.ir.complete import CompleteNeuron
from netlang.ir.network import Parameter, parameter_in
from netlang.maths.arithmetic import Real, add, multiply, real
from netlang.maths.calculus import derivative
from netlang.maths.formula import Formula
from netlang.maths.primitives import evaluate


class Gradient(NamedTuple):
    """The derivatives of some quantity E, such as the loss."""

    nodes: dict[str, Real]  # ∂E/∂a, by the value of each input and neuron
    sums: dict[str, Real]  # δ = ∂E/∂z, by the sum of each neuron
    numbers: dict[Parameter, Real]  # ∂E/∂w, by each weight and bias


def backward(
    evaluation: Evaluation,
    by_values: Mapping[str, Real],
    by_sums: Mapping[str, Real] = {},
    fixed: Container[str] = (),
) -> Gradient:
    """From how E depends directly on some nodes, to how it depends on everything.

    `by_values` gives ∂E/∂a and `by_sums` gives ∂E/∂z, so `{"y": 1}` differentiates y itself.
    No formula is differentiated by a name that is `fixed`.
    """
    net, values = evaluation.net, evaluation.values
    needed = net.network.needed_for([*by_values, *by_sums])
    nodes: dict[str, Real] = {**dict.fromkeys(values, 0), **by_values}
    sums: dict[str, Real] = dict.fromkeys(evaluation.sums, 0)
    numbers: dict[Parameter, Real] = dict.fromkeys(net.network.symbols, 0)
    for column in reversed(net.columns):
        neurons = [neuron for neuron in column if neuron.name in needed]
        for neuron in neurons:
            if neuron.name not in fixed and neuron.name not in neuron.softmax[1:]:
                sums.update(_deltas(neuron, evaluation, nodes))
        for neuron in neurons:
            delta = sums[neuron.name] = add(sums[neuron.name], by_sums.get(neuron.name, 0))
            for name, slope in slopes(neuron, evaluation, fixed).items():
                if name in nodes:
                    nodes[name] = add(nodes[name], multiply(slope, delta))
                else:
                    numbers[name] = add(numbers[name], multiply(slope, delta))

    for slot, written in net.network.slots():
        parameter, sign = parameter_in(slot, written)
        signal = 1 if slot.source is None else values[slot.source]  # a bias weighs a constant 1
        share = multiply(sign, sums[slot.neuron], signal)
        numbers[parameter] = add(numbers.get(parameter, 0), share)  # a name may be used twice
    return Gradient(nodes, sums, numbers)


def slopes(
    neuron: CompleteNeuron, evaluation: Evaluation, fixed: Container[str] = ()
) -> dict[str, Real]:
    """∂z/∂x for each source x, which is its weight. A formula has one for each name in it."""
    if neuron.formula is None:
        return dict(zip(neuron.sources, map(real, neuron.weights), strict=True))
    known = scope(neuron, evaluation.net, evaluation.values)
    return {
        name: _slope(derivative(neuron.formula, name), known, neuron, evaluation)
        for name in known
        if name not in fixed
    }


def _slope(
    formula: Formula, known: Mapping[str, Real], neuron: CompleteNeuron, evaluation: Evaluation
) -> Real:
    try:
        return evaluate(formula, known)
    except NetlangError as fault:
        reason = fault.diagnostics[0].message.removeprefix("this ")
        hint = "a curve such as sqrt is upright at 0, so it has no slope there; try another row"
        message = f"the derivative of '{neuron.name}' has no value ({reason})"
        raise on_row(
            error(message, hint=hint), evaluation.network, neuron.name, evaluation.values
        ) from None


def _deltas(
    neuron: CompleteNeuron, evaluation: Evaluation, nodes: Mapping[str, Real]
) -> dict[str, Real]:
    """δ = ∂E/∂a · f′(z). In a softmax every sum moves every output, so all come at once."""
    values, name = evaluation.values, neuron.name
    if not neuron.softmax:
        known = {"z": evaluation.sums[name], "a": values[name]}
        slope = _slope(neuron.activation.prime, known, neuron, evaluation)
        return {name: multiply(nodes[name], slope)}
    mean = add(*(multiply(nodes[other], values[other]) for other in neuron.softmax))
    return {other: multiply(values[other], add(nodes[other], -mean)) for other in neuron.softmax}
