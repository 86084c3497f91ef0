"""A net that can run: every number is known, and every neuron has an activation."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from netlang.ir.network import Network, Neuron, Value
from netlang.ir.recurrent import require_no_delays
from netlang.ir.sketch import cannot_run
from netlang.maths.activations import Activation
from netlang.maths.formula import Formula
from netlang.maths.numbers import Number


class CompleteNeuron(NamedTuple):
    """Its output is `activation(bias + Σ weight · source)`, or `activation(formula)`."""

    name: str
    sources: tuple[str, ...]
    weights: tuple[Number, ...]
    bias: Number
    activation: Activation
    column: int
    softmax: tuple[str, ...]  # the neurons, this one among them, whose outputs add up to 1
    formula: Formula | None = None  # its named numbers are those of the network


@dataclass(frozen=True)
class CompleteNet:
    network: Network  # as it was written, with its names and labels
    neurons: tuple[CompleteNeuron, ...]

    @cached_property
    def columns(self) -> list[list[CompleteNeuron]]:
        """A neuron's sources are all in earlier columns, or are inputs."""
        return [list(column) for _, column in groupby(self.neurons, lambda neuron: neuron.column)]

    def neuron(self, name: str) -> CompleteNeuron:
        return self.neurons[self.network.index[name] - len(self.network.inputs)]


def complete(network: Network) -> CompleteNet:
    """With each name replaced by its number. A sketch is refused, with all that it lacks."""
    require_no_delays(network)
    if network.generic:
        raise cannot_run(network)
    return CompleteNet(network, tuple(_complete(neuron, network) for neuron in network.neurons))


def known_number(value: Value, network: Network) -> Number:
    """The number behind a value, which must have one."""
    number = network.resolve(value)
    if number is None:
        raise cannot_run(network)
    return number


def _complete(neuron: Neuron, network: Network) -> CompleteNeuron:
    has_unknowns = any(name not in network.named for name in neuron.named_in_formula())
    if neuron.activation is None or has_unknowns:
        raise cannot_run(network)
    return CompleteNeuron(
        neuron.name,
        neuron.sources,
        tuple(known_number(weight, network) for weight in neuron.weights),
        known_number(neuron.bias, network),
        neuron.activation,
        neuron.column,
        neuron.softmax,
        neuron.formula,
    )
