"""What a figure shows, before anything has a place: columns of nodes, and links between them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from netlang.engine.forward import Evaluation, Program
from netlang.errors import did_you_mean, error, listing, spelt
from netlang.figures.scene import Key, Text
from netlang.ir.network import Network
from netlang.language import arguments
from netlang.language.sets import spell_out
from netlang.language.statements import Range, plain_name
from netlang.maths.numbers import Number
from netlang.options import DrawOptions

DIRECTIONS = {"right": "LR", "down": "TB", "left": "RL", "up": "BT"}  # and DOT's words for them
NAME, NUMBER, NOTE, CAPTION, TITLE = 13, 10, 9.5, 11, 13  # font sizes


class Phrase(NamedTuple):
    key: Key
    text: Text


@dataclass(eq=False)
class Node:
    key: Key
    role: str  # input, hidden, output, constant, delay, or dots for the nodes left out
    lines: list[Phrase] = field(default_factory=list)  # inside it
    notes: list[Phrase] = field(default_factory=list)  # beside it
    box: Phrase | None = None  # the activation, where that is drawn apart from the sum
    result: Phrase | None = None  # at the end of an arrow out of the box
    color: str | None = None
    shade: float | None = None  # its value, from −1 to 1
    faded: bool = False
    boxed: bool = False  # a box, however short its lines: it stands for a whole layer


@dataclass(eq=False)
class Link:
    key: Key
    source: Node
    target: Node
    label: Text | None = None
    gradient: Text | None = None  # after the label, on the same edge
    weight: float | None = None  # from −1 to 1; None where it is unknown or kept back
    color: str | None = None
    faded: bool = False
    delay: Phrase | None = None  # the mark on a loop from a node to itself

    @property
    def phrases(self) -> list[Phrase]:
        texts = {self.key: self.label, self.key._replace(is_gradient=True): self.gradient}
        return [Phrase(key, text) for key, text in texts.items() if text]


class Diagram(NamedTuple):
    columns: list[list[Node]]
    links: list[Link]
    captions: list[list[Phrase]]  # some lines for each column
    title: list[Phrase]
    footer: list[Phrase]
    is_crowded: bool
    loops: list[Link]  # which do not lead to a later column
    gaps: Sequence[list[Phrase]] = ()  # some lines for each gap, over all of its edges
    rungs: Sequence[Link] = ()  # which stay in one column, since that is a step in time

    def column_numbers(self) -> dict[Node, int]:
        return {node: i for i, nodes in enumerate(self.columns) for node in nodes}


# Finding the node that an option names.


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
    for word in arguments.names(words):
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


# How much of a row a diagram shows. What is left out here, no part of the figure can give away.


class ShownRow(NamedTuple):
    """The values and the sums of the nodes that have been worked out."""

    values: Mapping[str, Number | float] = {}
    sums: Mapping[str, Number | float] = {}
    evaluation: Evaluation | None = None  # the whole row, for the lines of a reveal


def shown_row(network: Network, options: DrawOptions) -> ShownRow:
    """As far as the neuron or layer `upto`, in the order of a trace. None goes all the way."""
    if options.input is None:
        if options.upto is not None:
            raise error("there is no row to show a part of", hint="give the inputs too")
        if options.reveal and not options.grad:
            hint = f"give a row with {spelt('input').rstrip('=:')}, or add {spelt('grad', True)}"
            raise error("there is no working to reveal", hint=hint)
        return ShownRow()
    from netlang.formats.data.row import read_row

    row = read_row(options.input, network)
    shown = list(network.index)[: _count_upto(network, options.upto)]
    if len(shown) <= len(network.inputs):  # nothing is run, so a sketch will do
        return ShownRow(dict(zip(shown, row, strict=False)))
    found = Program(network).run(row)
    values = {name: found.values[name] for name in shown}
    return ShownRow(values, {name: found.sums[name] for name in shown if name in found.sums}, found)


def _count_upto(network: Network, upto: str | None) -> int:
    if upto is None:
        return len(network.index)
    layers = {layer.name: layer.members for layer in network.layers}
    if upto in layers:
        return 1 + max(network.index[name] for name in layers[upto])
    return 1 + network.index[neuron(network, upto, "stop at")]


# An unrolled net as steps in time: each step's inputs join the figure where they are needed.

LEGEND = "A node's last index is its step in time"


def with_starts_first(network: Network) -> Network:
    """A start is given, as an input is, so it stands among the first step's inputs."""
    column = dict.fromkeys(network.input_names, 0)
    for neuron in network.neurons:
        group = map(network.neuron, neuron.softmax or (neuron.name,))
        last = max((column[source] for member in group for source in member.sources), default=0)
        is_start = not neuron.sources and neuron.name not in network.outputs and not neuron.has_bias
        column[neuron.name] = 0 if is_start else last + 1
    neurons = [neuron._replace(column=column[neuron.name]) for neuron in network.neurons]
    return replace(network, neurons=tuple(sorted(neurons, key=lambda neuron: neuron.column)))


def stagger(diagram: Diagram) -> None:
    """Each node of the first column moves up to the first neuron that reads it."""
    first = diagram.columns[0]
    if any(node.role == "dots" for node in first):
        return
    first.sort(key=lambda node: node.role in ("input", "constant"))  # the starts lead the top row
    column = diagram.column_numbers()
    for nodes in diagram.columns:  # so outputs leave upwards, and inputs come from below
        nodes.sort(key=lambda node: node.role != "output")
    for node in list(first):
        readers = [column[link.target] for link in diagram.links if link.source is node]
        if min(readers, default=1) > 1 and len(first) > 1:
            first.remove(node)
            home = diagram.columns[min(readers) - 1]
            home.insert(sum(other.role != "constant" for other in home), node)
