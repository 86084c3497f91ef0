"""The words around a diagram: the title, and under each column its layer and its activation."""

import textwrap

from netlang.diagram import text
from netlang.diagram.diagram import CAPTION, NOTE, TITLE, Diagram, Link, Node, Phrase
from netlang.diagram.keys import Key
from netlang.diagram.measured import Text
from netlang.diagram.wording import Wording, activation
from netlang.errors import counted, listing
from netlang.ir import labels
from netlang.ir.network import Network
from netlang.maths.activations import Activation

TITLE_WIDTH = 60  # letters
MOST_DESCRIBED = 12  # neurons


def title(wording: Wording) -> list[Phrase]:
    words = wording.network.title or ""
    is_kept = text.looks_like_maths(words) or len(labels.lines(words)) > 1
    lines = [words] if is_kept else textwrap.wrap(words, TITLE_WIDTH)
    return [Phrase(Key("title"), wording.label(line, TITLE)) for line in lines]


def is_layered(network: Network) -> bool:
    """Whether columns mean something. In a circuit of gates they are only depths."""
    deep = [n for n in network.neurons if n.column > 3]
    is_plain = all({*n.sources} <= {*network.columns[n.column - 1]} for n in deep[:20])
    return is_plain and set(network.columns[-1]) == set(network.outputs)


def shared_activation(network: Network, names: tuple[str, ...]) -> Activation | None:
    neurons = [network.neuron(name) for name in names if network.is_neuron(name)]
    kinds = {neuron.activation if neuron.formula is None else None for neuron in neurons}
    return kinds.pop() if len(kinds) == 1 else None


def headings(wording: Wording, layered: bool) -> list[list[Text]]:
    """A layer's label stands under each column that it reaches, and its name under its own."""
    network = wording.network
    words: list[list[str]] = [[] for _ in network.columns]
    names = {frozenset(layer.members): layer.name for layer in network.layers}
    for layer in network.layers:
        if layer.look.label is not None:
            reached = {
                network.neuron(n).column if network.is_neuron(n) else 0 for n in layer.members
            }
            for column in reached:
                words[column].append(layer.look.label)
    found = []
    for i, members in enumerate(network.columns):
        usual = "hidden" if len(network.columns) == 3 else f"hidden {i}"
        name = names.get(frozenset(members), usual)
        if layered and not words[i]:
            words[i].append(usual if name == f"hidden{i}" else name)
        found.append([wording.label(line, CAPTION) for line in words[i] if line])
    return found


def details(network: Network, column: int, is_elided: bool, has_activation: bool) -> list[Text]:
    names = network.columns[column]
    lines = []
    if is_elided:
        lines.append(counted(len(names), "neuron" if column else "input"))
    if has_activation and (kind := shared_activation(network, names)):
        lines.append(activation(kind))
    return [text.plain(line, NOTE) for line in lines]


def description(network: Network, diagram: Diagram) -> str:
    """For screen readers. It tells what the figure shows, and so gives no hidden answer away."""
    parts = [counted(len(network.inputs), "input"), counted(len(network.outputs), "output")]
    if hidden := len(network.neurons) - len(network.outputs):
        parts.insert(1, counted(hidden, "hidden neuron"))
    size = "any number of nodes" if network.generic else listing(parts)
    sentences = [f"A neural network with {size}."]
    nodes = [node for column in diagram.columns[1:] for node in column]
    if any(node.boxed for node in nodes):
        sentences += (_layer_sentence(box, diagram) for box in nodes if box.boxed)
    elif len(nodes) <= MOST_DESCRIBED:
        for node in nodes:
            links = [link for link in diagram.links + diagram.loops if link.target is node]
            if links and node.role != "delay":
                sentences.append(_sentence(node, links, network))
    return " ".join(sentences)


def _layer_sentence(box: Node, diagram: Diagram) -> str:
    lines = [line for gap in diagram.gaps for line in gap if line.key.column == box.key.column]
    lines += [
        line
        for link in diagram.links + diagram.loops
        if link.target is box
        for line in link.phrases
    ]
    name, *facts = (line.text.source for line in [*box.lines, *lines])
    return f"The layer {name}: {'; '.join(facts)}."


def _sentence(node: Node, links: list[Link], network: Network) -> str:
    feeds = []
    for link in links:
        source = link.key.source or "1"
        if source in network.delayed:
            source = network.delayed[source].shown
        feeds.append(f"{source} (weight {link.label.source})" if link.label else source)
    facts = [f"{node.key.node} is fed by {listing(feeds)}"]
    if not node.box:
        facts += [
            f"it works out {line.text.source}" for line in node.lines if line.key.kind == "sum"
        ]
    facts += [note.text.source for note in node.notes]
    facts += [f"its value is {line.text.source}" for line in node.lines if line.key.kind == "value"]
    return "; ".join(facts) + "."
