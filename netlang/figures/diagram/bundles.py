"""Edges that are shown otherwise than one by one: through a delay, or under a layer's label."""

from collections.abc import Iterator
from dataclasses import replace

from netlang.document.notation import Tex, Unicode
from netlang.errors import spelt
from netlang.figures import text
from netlang.figures.diagram.diagram import NAME, NOTE, NUMBER, Diagram, Link, Node, Phrase
from netlang.figures.diagram.wording import Wording
from netlang.figures.scene import Key, Text
from netlang.ir.layers import stack
from netlang.ir.network import Look, Network, Neuron, Value
from netlang.ir.words import RAISED
from netlang.maths.formula import Formula

# How a diagram shows delayed edges: each passes through a box marked z⁻¹.


def mark(steps: int, size: float = NUMBER) -> Text:
    power = str(steps).translate(RAISED)
    return text.plain(f"z⁻{power}", size, f"$z^{{-{steps}}}$", italic=True)


def legend(network: Network) -> list[Phrase]:
    """Elsewhere z is a neuron's sum, so the figure says what it is here."""
    if not network.delays:
        return []
    steps = network.delays[0].steps
    words = "delays by one step" if steps == 1 else f"delays by {steps} steps"
    return [Phrase(Key("footer"), text.joined(mark(steps, NOTE), " ", text.plain(words, NOTE)))]


def earlier(name: Text, steps: int) -> Text:
    """h₁(t−1)"""
    return text.joined(name, "", text.plain(f"(t−{steps})", name.size, f"$(t-{steps})$"))


def add(diagram: Diagram, box: Node, source: Node, name: Text, links: list[Link]) -> None:
    """`links` lead from the box, which holds the earlier value of `source` and is called `name`.

    It stands in the column before the first that reads it, as Elman's context units do. A node
    that is the only one to read its own earlier value gets a small loop instead.
    """
    column = diagram.column_numbers()
    has_loop = any(loop.target is source for loop in diagram.loops)
    if [link.target for link in links] == [source] and not has_loop:
        links[0].source, links[0].delay = source, box.lines[0]
        diagram.loops.append(links[0])
        return
    home = min(column[link.target] for link in links) - 1
    box.notes.append(Phrase(box.key, name))
    nodes = diagram.columns[home]
    nodes.insert(sum(node.role == "delay" for node in nodes), box)
    diagram.links.extend(links)
    if column[source] < home:
        diagram.links.append(Link(box.key, source, box))
    else:
        diagram.loops.append(Link(box.key, source, box))


def between_columns(network: Network) -> dict[tuple[int, int], list[int]]:
    """For a column and a number of steps, the columns that read its values so much later.

    The inputs come last and in reverse, so that the lines into their boxes nest.
    """
    found: dict[tuple[int, int], set[int]] = {}
    for neuron in network.neurons:
        for delay in map(network.delayed.__getitem__, network.delayed.keys() & neuron.sources):
            start = network.column_of(delay.node)
            found.setdefault((start, delay.steps), set()).add(neuron.column)
    keys = sorted(found)
    keys = [key for key in keys if key[0]] + [key for key in reversed(keys) if not key[0]]
    return {key: sorted(found[key]) for key in keys}


def within_columns(network: Network) -> set[str]:
    """The earlier values that another neuron of the same column reads."""
    found = set()
    for neuron in network.neurons:
        for source in network.delayed.keys() & neuron.sources:
            node = network.delayed[source].node
            if node != neuron.name and node in network.columns[neuron.column]:
                found.add(source)
    return found


def left_out(network: Network) -> Network:
    """The net without its delayed edges."""

    def without(neuron: Neuron) -> Neuron:
        kept = [i for i, source in enumerate(neuron.sources) if source not in network.delayed]
        return neuron._replace(
            sources=tuple(neuron.sources[i] for i in kept),
            weights=tuple(neuron.weights[i] for i in kept if neuron.weights),
            edge_looks=tuple(neuron.edge_looks[i] for i in kept if neuron.edge_looks),
        )

    if not network.delays:
        return network
    return replace(network, neurons=tuple(map(without, network.neurons)), delays=())


def box(key: Key, steps: int) -> Node:
    return Node(key, "delay", [Phrase(key, mark(steps))])


# One label for all the edges from one layer to another, in place of one on each of them.


def symbol(formula: Formula, size: float) -> Text:
    return text.plain(Unicode().write(formula), size, f"${Tex().write(formula)}$", italic=True)


def matrix_name(wording: Wording, start: int, end: int, size: float) -> Text:
    """The author's label for the edges from one column to another, or else W⁽¹⁾ and so on."""
    from netlang.explain.layers import weights_symbol

    label = shared_label(wording.network, start, end)
    return wording.label(label, size) if label else symbol(weights_symbol(start, end), size)


def shared_label(network: Network, start: int, end: int) -> str | None:
    """Where each node of one column feeds each of another, and all under the same label."""
    sources = set(network.columns[start])
    for neuron in map(network.neuron, network.columns[end]):
        if not neuron.edge_looks or neuron.formula is not None or sources - set(neuron.sources):
            return None
    labels = {look.label for look in _looks(network, start, end)}
    return labels.pop() if len(labels) == 1 else None


def shared_color(network: Network, start: int, end: int) -> str | None:
    colors = {look.color for look in _looks(network, start, end)}
    return colors.pop() if len(colors) == 1 else None


def _looks(network: Network, start: int, end: int) -> Iterator[Look]:
    sources = set(network.columns[start])
    for neuron in map(network.neuron, network.columns[end]):
        if not neuron.edge_looks and not sources.isdisjoint(neuron.sources):
            yield Look()
        for source, look in zip(neuron.sources, neuron.edge_looks, strict=False):
            if source in sources:
                yield look


class Bundles:
    """`pairs` are the columns, first and last, whose edges have one label between them."""

    def __init__(self, wording: Wording) -> None:
        self.wording, self.network = wording, wording.network
        mode = wording.options.show_weights
        self.pairs: list[tuple[int, int]] = []
        if mode == "matrix":
            hint = f"leave out {spelt('show_weights', 'matrix')}"
            layers = stack(left_out(self.network), hint)
            self.pairs = [(start, layer.number) for layer in layers for start in layer.links]
        elif mode != "none":
            self.pairs = list(self._labelled())

    def has(self, source: str, neuron: Neuron) -> bool:
        is_delayed = source in self.network.delayed
        return not is_delayed and (self.network.column_of(source), neuron.column) in self.pairs

    def says_all(self, weight: Value) -> bool:
        """Whether an edge that is in a bundle has nothing to add to the bundle's label."""
        mode = self.wording.options.show_weights
        return mode == "matrix" or (weight is None and mode != "name")

    def gaps(self) -> list[list[Phrase]]:
        """Edges that skip a column are named in the last gap that they cross."""
        gaps: list[list[Phrase]] = [[] for _ in self.network.columns[1:]]
        for start, end in self.pairs:
            if start == end - 1:
                line = matrix_name(self.wording, start, end, NAME)
            else:
                origin = text.plain(f"layer {start}" if start else "the inputs", NOTE)
                line = text.joined(matrix_name(self.wording, start, end, NOTE), " from ", origin)
            gaps[end - 1].append(Phrase(Key("matrix", column=end), line))
        return gaps

    def _labelled(self) -> Iterator[tuple[int, int]]:
        """A single edge keeps its label to itself."""
        columns = self.network.columns
        for end, names in enumerate(columns[1:], 1):
            starts = set(map(self.network.column_of, self.network.neuron(names[0]).sources))
            for start in sorted(starts, reverse=True):
                has_several = len(columns[start]) * len(names) > 1
                if has_several and shared_label(self.network, start, end):
                    yield start, end
