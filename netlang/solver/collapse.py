"""Linear hidden neurons add nothing, so a sketch with them is solved as one without."""

from dataclasses import replace
from itertools import pairwise

from netlang.errors import error
from netlang.ir.network import Network, Neuron, Parameter, Slot, Value
from netlang.options.hosts import spelt_command
from netlang.solver.unknowns import is_linear_neuron, unknowns


def has_idle_layers(network: Network) -> bool:
    hidden = [neuron for neuron in network.neurons if neuron.name not in network.outputs]
    return all(map(is_linear_neuron, hidden)) and bool(unknowns(network, hidden))


def collapsed(network: Network) -> Network:
    """Each output straight from the inputs."""
    _require_free(network)
    inputs = network.input_names

    def direct(output: Neuron) -> Neuron:
        has_bias = any(network.neuron(name).bias is None for name in _path(network, output.name))
        wired = output._replace(sources=inputs, weights=(None,) * len(inputs), edge_looks=())
        return wired._replace(column=1, bias=None if has_bias else 0, has_bias=has_bias)

    neurons = tuple(direct(network.neuron(name)) for name in network.outputs)
    return replace(network, neurons=neurons, layers=(network.layers[0], network.layers[-1]))


def expanded(network: Network, solved: Network) -> Network:
    """The sketch, with each output's sum made in the first hidden layer and then passed on."""
    values: dict[Parameter, Value] = dict.fromkeys(unknowns(network, network.neurons), 0)
    for output in solved.neurons:
        path = _path(network, output.name)
        values |= {Slot(path[0], s): w for s, w in zip(output.sources, output.weights, strict=True)}
        values |= {Slot(later, earlier): 1 for earlier, later in pairwise(path)}
        if biased := [name for name in path if network.neuron(name).bias is None]:
            values[Slot(biased[-1])] = output.bias
    return replace(network.bind(values), expectations=solved.expectations)


def _path(network: Network, output: str) -> list[str]:
    """A neuron of its own in each hidden layer, and then the output."""
    place = network.outputs.index(output)
    return [*(column[place] for column in network.columns[1:-1]), output]


def _require_free(network: Network) -> None:
    """Else the hidden layers would narrow what the outputs can be."""
    columns = network.columns
    is_dense = all({*n.sources} == {*columns[n.column - 1]} for n in network.neurons)
    is_wide = all(len(column) >= len(network.outputs) for column in columns[1:])
    is_open = all(weight is None for n in network.neurons for weight in n.weights)
    are_alike = all({n.bias for n in map(network.neuron, c)} in ({None}, {0}) for c in columns[1:])
    asked = {name for each in network.expectations for name in each.neurons}
    are_last = asked <= {*network.outputs} == {*columns[-1]}
    has_formulas = any(neuron.formula is not None for neuron in network.neurons)
    if has_formulas or not (is_dense and is_wide and is_open and are_alike and are_last):
        raise error(
            "solve takes linear hidden layers that are dense, have no numbers or expectations,"
            " and are as wide as the outputs",
            hint=f"they add nothing, so leave them out, or try {spelt_command('train')}",
        )
