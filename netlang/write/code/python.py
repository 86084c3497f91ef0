"""Plain Python: `forward(x1, x2)`, with a line for each neuron."""

from collections.abc import Iterable

from netlang.ir.complete import CompleteNet, CompleteNeuron
from netlang.write.code.notation import Python
from netlang.write.code.script import (
    activated,
    identifiers_for,
    named_numbers,
    script,
    sum_of,
    tie_proof,
)

MOST_TERMS = 12  # a longer sum is written as a dot product
LARGEST = 1e100  # Python's ints have no end, but they may meet an input that is a float


def write(net: CompleteNet) -> str:
    network, whole = net.network, tie_proof(net, LARGEST)
    notation = Python(identifiers_for(network))
    neurons = {neuron.name: neuron for neuron in whole.neurons}
    lists: dict[tuple[str, ...], str] = {}

    def listed(names: Iterable[str]) -> str:
        return ", ".join(map(notation.name, names))

    def total(neuron: CompleteNeuron) -> str:
        if len(neuron.weights) <= MOST_TERMS:
            return notation.write(sum_of(neuron))
        if neuron.sources not in lists:
            lists[neuron.sources] = notation.identifiers.fresh("values")
            body.append(f"{lists[neuron.sources]} = [{listed(neuron.sources)}]")
        weights = ", ".join(map(notation.write, neuron.weights))
        product = f"{notation.helper('dot')}([{weights}], {lists[neuron.sources]})"
        return f"{notation.write(neuron.bias)} + {product}"

    body: list[str] = []
    for neuron in whole.neurons:
        if not neuron.softmax:
            value = activated(notation, neuron, total(neuron))
            body.append(f"{notation.name(neuron.name)} = {value}")
        elif neuron.name == neuron.softmax[0]:
            sums = ", ".join([total(neurons[name]) for name in neuron.softmax])
            function = notation.helper(neuron.activation.name)
            body.append(f"[{listed(neuron.softmax)}] = {function}({sums})")
    for name in network.outputs:
        if name in whole.factors:
            body.append(f"{notation.name(name)} /= {whole.factors[name]}")
    body.append(f"return {listed(network.outputs)}")

    numbers = named_numbers(network).items()
    constants = [f"{notation.name(name)} = {notation.write(value)}" for name, value in numbers]
    forward = [f"def forward({listed(network.input_names)}):", *(f"    {line}" for line in body)]
    return script(net, whole, notation, constants, forward)
