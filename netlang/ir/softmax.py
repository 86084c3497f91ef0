"""A softmax over formulas as one over weighted sums, for whatever works on whole layers."""

from dataclasses import replace

from netlang.ir.network import Network, Slot
from netlang.maths.activations import ACTIVATIONS


def with_formulas_apart(network: Network) -> tuple[Network, set[Slot]]:
    """Each such formula becomes a node of its own. The slots that pass it on are constants."""
    if not any(neuron.softmax and neuron.formula is not None for neuron in network.neurons):
        return network, set()
    neurons, constants, places = [], set[Slot](), dict(network.places)
    for neuron in network.neurons:
        neuron = neuron._replace(column=2 * neuron.column)  # which leaves room before each
        if neuron.softmax and neuron.formula is not None:
            name = f"z({neuron.name})"
            while name in network.index or name in network.symbols:
                name += "′"
            own = neuron._replace(name=name, activation=ACTIVATIONS["linear"], softmax=())
            neurons.append(own._replace(column=neuron.column - 1))
            neuron = neuron._replace(sources=(name,), weights=(1,), formula=None)
            constants.update(slot for slot, _ in neuron.slots())
            places[name] = places.get(neuron.name)
        neurons.append(neuron)
    neurons.sort(key=lambda neuron: neuron.column)
    return replace(network, neurons=tuple(neurons), places=places), constants
