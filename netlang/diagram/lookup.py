"""Finding the node that an option names."""

from collections.abc import Sequence

from netlang.builder.sets import spell_out
from netlang.builder.statements import Range, plain_name
from netlang.errors import did_you_mean, error, listing
from netlang.ir.network import Network
from netlang.read import options as read


def neuron(network: Network, word: object, purpose: str) -> str:
    """The name of the neuron that has this name or label."""
    name = _node(network, word)
    if name is None or not network.is_neuron(name):
        hint = _hint(network, word, [each.name for each in network.neurons], "neurons")
        raise error(f"there is no neuron {word!r} to {purpose}", hint=hint)
    return name


def neurons(network: Network, words: object, purpose: str) -> tuple[str, ...]:
    """The neurons in a list of names, labels, layers and ranges such as `h1..h3`."""
    layers = {layer.name: layer.members for layer in network.layers}
    found: list[str] = []
    if isinstance(words, str):  # a label may hold a comma
        words = [words] if _node(network, words) else words.strip("{}")
    for word in read.names(words):
        first, dots, last = word.partition("..")
        if word in layers and all(map(network.is_neuron, layers[word])):
            found += layers[word]
        elif dots and not _node(network, word):
            found += (
                neuron(network, name, purpose) for name in spell_out(Range(first, last, None))
            )
        else:
            found.append(neuron(network, word, purpose))
    if not found:
        raise error(f"no neuron is given to {purpose}", hint="name one, or a layer")
    return tuple(found)


def input(network: Network, word: object) -> str:
    """The name of the input that has this name or label."""
    name = _node(network, word)
    if name is None or network.is_neuron(name):
        hint = _hint(network, word, network.input_names, "inputs")
        raise error(f"there is no input {word!r}", hint=hint)
    return name


def _node(network: Network, word: object) -> str | None:
    if not isinstance(word, str):
        return None
    name = plain_name(word.strip())
    return name if name in network.index else network.find(word.strip()) or network.find(name)


def _hint(network: Network, word: object, names: Sequence[str], what: str) -> str:
    called = list(map(network.called, names))
    return did_you_mean(str(word), [*names, *called]) or f"the {what} are {listing(called)}"
