"""Reading one of a net's numbers."""

from netlang.builder.settings import parameter
from netlang.errors import error
from netlang.ir.network import Network, negate
from netlang.maths.numbers import Number


def value_of(network: Network, name: str) -> Number | None:
    found, is_threshold = parameter(network, str(name))
    if isinstance(found, str):
        return network.named.get(found)
    slots = dict(network.neuron(found.neuron).slots())
    if found not in slots:
        hint = "only its named numbers can be read"
        raise error(f"'{found.neuron}' is a formula, so it has no weights or bias", hint=hint)
    return network.resolve(negate(slots[found]) if is_threshold else slots[found])
