"""What in a net, as it was written, may keep it from learning. Each cause comes with its remedy."""

from collections import Counter, defaultdict

from netlang.errors import listing
from netlang.ir.network import Network, Symbol


def missing_biases(network: Network) -> str | None:
    names = [n.name for n in network.neurons if n.weights and not n.has_bias]
    if not names:
        return None
    verb = "has" if len(names) == 1 else "have"
    return f"{listing(names)} {verb} no bias; write bias=0 or bias=? for one that is learnt"


def shared_name(network: Network) -> str | None:
    """Such as `weight=random`, which reads like a request and is only a name."""
    uses = Counter(
        value.name
        for _, value in network.slots()
        if isinstance(value, Symbol) and value.name not in network.named
    )
    name = max(uses, key=uses.__getitem__, default="")
    if uses[name] < 2:
        return None
    return (
        f"'{name}' is a name, so its {uses[name]:,} places hold one and the same number;"
        " write ? to draw each at random"
    )


def equal_starts(network: Network) -> str | None:
    alike = defaultdict(list)
    for neuron in network.neurons:
        weights = tuple(map(network.resolve, neuron.weights))
        if weights and None not in weights and neuron.name not in network.outputs:
            alike[neuron.sources, weights, neuron.activation].append(neuron.name)
    twins = max(alike.values(), key=len, default=[])
    if len(twins) < 2:
        return None
    return (
        f"{listing(twins)} start with equal weights, so they tend to learn the same thing;"
        " write weight=? to draw each at random"
    )


def of_descent(network: Network) -> list[str]:
    found = shared_name(network), equal_starts(network), missing_biases(network)
    return [cause for cause in found if cause]
