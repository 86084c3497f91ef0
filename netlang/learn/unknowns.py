"""A net's numbers as parameters: a name is one wherever it stands, and so is each other slot."""

from collections.abc import Iterable

from netlang.errors import error
from netlang.ir.complete import cannot_run
from netlang.ir.network import Network, Neuron, Parameter, Slot, parameter_in
from netlang.maths.activations import Activation
from netlang.maths.numbers import Number


def unknowns(network: Network, neurons: Iterable[Neuron]) -> list[Parameter]:
    slots = (pair for neuron in neurons for pair in neuron.slots())
    found = (
        parameter_in(slot, value)[0] for slot, value in slots if network.resolve(value) is None
    )
    return list(dict.fromkeys(found))


def known_numbers(network: Network) -> dict[Parameter, Number]:
    """Each with its value. A neuron's bias comes before its weights, as w₀ does."""
    found: dict[Parameter, Number] = {}
    for slot, value in network.slots():
        if isinstance(value, Number):
            found[slot] = value
        elif value is not None and value.name in network.named:
            found[value.name] = network.named[value.name]
    found.update((name, network.named[name]) for name in network.symbols if name in network.named)
    return {key: value for key, value in found.items() if key in network.parameters}


def activation_of(network: Network, neuron: Neuron) -> Activation:
    if neuron.activation is None:
        raise cannot_run(network)
    return neuron.activation


def absent_biases(network: Network) -> set[Slot]:
    return {Slot(neuron.name) for neuron in network.neurons if not neuron.has_bias}


def require_useful(network: Network) -> None:
    useful = {neuron.name for neuron in network.behind(network.outputs)}
    if idle := [neuron.name for neuron in network.neurons if neuron.name not in useful]:
        message = f"'{idle[0]}' reaches no output, so nothing decides its numbers"
        raise error(message, network.places.get(idle[0]), "lead an edge from it, or remove it")


def is_linear_neuron(neuron: Neuron) -> bool:
    is_plain = neuron.formula is None and not neuron.softmax
    return is_plain and neuron.activation is not None and neuron.activation.slope == 1
