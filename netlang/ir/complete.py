"""A net that can run: every number is known, and every neuron has an activation."""

from collections.abc import Container, Iterable
from typing import Any, NamedTuple

from netlang.ir.network import Network, Neuron, Parameter, Slot, Value, parameter_in
from netlang.ir.recurrent import require_no_delays
from netlang.ir.sketch import cannot_run
from netlang.maths.activations import Activation
from netlang.maths.equations import made_up
from netlang.maths.formula import Formula, Variable
from netlang.maths.numbers import Number


class CompleteNeuron(NamedTuple):
    """Its output is `activation(bias + Σ weight · source)`, or `activation(formula)`."""

    name: str
    sources: tuple[str, ...]
    weights: tuple[Any, ...]  # numbers, but a variable for each that is left free
    bias: Any
    activation: Activation
    column: int
    softmax: tuple[str, ...]  # the neurons, this one among them, whose outputs add up to 1
    formula: Formula | None = None  # its named numbers are those of the network


def complete(
    network: Network, free: Container[Parameter] = (), only: Iterable[Neuron] | None = None
) -> list[CompleteNeuron]:
    """With each name replaced by its number. A sketch is refused, with all that it lacks."""
    require_no_delays(network)
    if network.generic:
        raise cannot_run(network)
    neurons = network.neurons if only is None else only
    return [_complete(neuron, network, free) for neuron in neurons]


def known_number(value: Value, network: Network) -> Number:
    """The number behind a value, which must have one."""
    number = network.resolve(value)
    if number is None:
        raise cannot_run(network)
    return number


def variable_for(key: Parameter, network: Network) -> str:
    """What a free number is called in equations. A weight may have the name of a node."""
    if isinstance(key, Slot):
        return made_up("b", key.neuron) if key.source is None else made_up("w", *key)
    return made_up("w", key) if key in network.index else key


def _complete(neuron: Neuron, network: Network, free: Container[Parameter]) -> CompleteNeuron:
    def entry(slot: Slot, value: Value) -> Formula:
        key, sign = parameter_in(slot, value)
        if key not in free:
            return known_number(value, network)
        variable = Variable(variable_for(key, network))
        return variable if sign > 0 else -variable

    has_unknowns = any(name not in network.named for name in neuron.named_in_formula())
    if neuron.activation is None or has_unknowns:
        raise cannot_run(network)
    weights: list[Any]
    if free and neuron.formula is None:
        bias, *weights = (entry(slot, value) for slot, value in neuron.slots())
    else:
        bias, *weights = (known_number(value, network) for value in (neuron.bias, *neuron.weights))
    rest = neuron.activation, neuron.column, neuron.softmax, neuron.formula
    return CompleteNeuron(neuron.name, neuron.sources, tuple(weights), bias, *rest)
