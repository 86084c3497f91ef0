"""What `--freeze` means: the numbers that stay as they are."""

from collections.abc import Sequence

from netlang.errors import error, listing
from netlang.ir.network import Network, Parameter, Slot, parameter_in
from netlang.ir.unrolling import shared_numbers
from netlang.language import settings
from netlang.learn.unknowns import absent_biases
from netlang.maths.arrays import makes_weights
from netlang.maths.formula import Operation, Variable, parts


def frozen(network: Network, words: Sequence[str]) -> frozenset[Parameter]:
    """`biases`, `weights`, a neuron, a layer, or a number as `--set` calls it.

    A bias that a neuron does not have is always among them.
    """
    found: set[Parameter] = {*absent_biases(network)}
    for word in words:
        found.update(_meant_by(word, network))
    return frozenset(found)


def _meant_by(word: str, network: Network) -> list[Parameter]:
    written = network.unrolled_from
    if written and (written.is_neuron(written.find(word) or word) or word in _layers(written)):
        shared = shared_numbers(written)  # a neuron or a layer stands for all of its steps
        keys = _meant_by(word, written)
        return [
            shared[key].name if isinstance(key, Slot) and key in shared else key for key in keys
        ]
    layers, slots = _layers(network), dict(network.slots())
    if word not in ("biases", "weights", *layers, *network.symbols):
        word = network.find(word) or word
    if word in network.symbols:
        return [word]
    if word in ("biases", "weights") and (own := _own_weights(network, word)) is not None:
        return own
    if word in ("biases", "weights"):
        _require_roles(word, network)
        chosen = [slot for slot in slots if (slot.source is None) == (word == "biases")]
    elif word in layers or network.is_neuron(word):
        members = map(network.neuron, layers.get(word, [word]))
        return [number for neuron in members for number in neuron.parameters()]
    else:
        key = settings.parameter(network, word)[0]
        if not isinstance(key, Slot):
            return [key]
        chosen = [key]
    return [parameter_in(slot, slots[slot])[0] for slot in chosen]


def _layers(network: Network) -> dict[str, tuple[str, ...]]:
    return {layer.name: layer.members for layer in network.layers[1:]}


def _require_roles(word: str, network: Network) -> None:
    in_slots = {parameter_in(slot, value)[0] for slot, value in network.slots()}
    if unclear := [name for name in network.symbols if name not in in_slots]:
        message = f"a formula does not say which of its numbers are {word}"
        raise error(message, hint=f"freeze them by name; the formulas have {listing(unclear)}")


def _own_weights(network: Network, word: str) -> list[Parameter] | None:
    """Of a net in which each number is the W or the b of a conv or a dense."""
    roles: dict[Parameter, str] = {}
    for part in (part for formula in network.formulas for part in parts(formula)):
        if isinstance(part, Operation) and makes_weights(part):
            pairs = zip(part.operands[1:], ("weights", "biases"), strict=False)
            roles |= {x.name: role for x, role in pairs if isinstance(x, Variable)}
    if not roles or not roles.keys() >= {*network.symbols, *network.parameters}:
        return None
    return [name for name in network.symbols if roles[name] == word]
