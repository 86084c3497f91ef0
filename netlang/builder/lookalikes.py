"""Formula nodes that look like neurons, so that their numbers may be taken for weights."""

from netlang.builder.equations import weighted_sum
from netlang.errors import Diagnostic, listing, note
from netlang.ir.network import Network, Neuron
from netlang.ir.quoting import in_source
from netlang.maths.numbers import Number


def constant_weights(network: Network) -> list[Diagnostic]:
    """A note for those who learn from `y = h1 - 2h2`, where the 2 is a constant."""
    outputs = map(network.neuron, network.outputs)
    names = [output.name for output in outputs if _weighs_neurons(output, network)]
    if not names:
        return []
    message = f"the numbers written in {listing(names)} are constants of a formula, and no weights"
    return [note(message, hint=f"to make them weights, write {in_source(names[0])} = linear(…)")]


def _weighs_neurons(node: Neuron, network: Network) -> bool:
    if node.formula is None:
        return False
    found = weighted_sum(node.formula, set(node.sources))
    return found is not None and any(
        isinstance(weight, Number) and abs(weight) != 1
        for source, weight in found.weights.items()
        if network.is_neuron(source) and network.neuron(source).formula is None
    )
