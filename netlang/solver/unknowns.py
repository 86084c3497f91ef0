"""A net's numbers as parameters: a name is one wherever it stands, and so is each other slot."""

from netlang.errors import error
from netlang.ir.network import Network, Neuron, Parameter, Slot, parameter_in
from netlang.maths.numbers import Number


def unknowns(network: Network, neurons: list[Neuron]) -> list[Parameter]:
    found = (pair for neuron in neurons for pair in neuron.slots())
    return list(
        {parameter_in(*pair)[0]: None for pair in found if network.resolve(pair[1]) is None}
    )


def parameters(network: Network) -> dict[Parameter, Number]:
    """Of a complete net, each with its value."""
    keys = ((parameter_in(slot, value)[0], value) for slot, value in network.slots())
    return {
        key: network.named[key] if isinstance(key, str) else network.resolve(value) or 0
        for key, value in keys
    }


def absent_biases(network: Network) -> set[Slot]:
    return {Slot(neuron.name) for neuron in network.neurons if not neuron.has_bias}


def require_useful(network: Network) -> None:
    useful = {neuron.name for neuron in network.behind(network.outputs)}
    if idle := [neuron.name for neuron in network.neurons if neuron.name not in useful]:
        message = f"'{idle[0]}' reaches no output, so nothing decides its numbers"
        raise error(message, network.places.get(idle[0]), "lead an edge from it, or remove it")
