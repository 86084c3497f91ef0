"""From a net and the options to a diagram."""

from collections import Counter
from collections.abc import Iterator, Mapping

from netlang import limits
from netlang.diagram import captions, elision, text
from netlang.diagram.diagram import CAPTION, NAME, NOTE, NUMBER, Diagram, Link, Node, Options
from netlang.diagram.text import Text
from netlang.diagram.wording import Wording, activation
from netlang.diagram.working import Working
from netlang.document.numbers import brief
from netlang.errors import Diagnostic, listing
from netlang.ir.network import Look, Network, Neuron, Slot, Value
from netlang.maths.numbers import Number, to_float

MANY_GATES = 7  # from this many neurons on, numbers that all of them share are stated once


class Content:
    """`crowded` are the columns whose weights and biases are left unwritten."""

    def __init__(self, network: Network, options: Options, row: Working, crowded: set[int]) -> None:
        self.network, self.options, self.row, self.crowded = network, options, row, crowded
        self.wording = Wording(network, options)
        self.is_classroom = options.style == "perceptron"
        self.layered = captions.is_layered(network)
        self.shown = elision.columns(network, options, crowded)
        self.usual = self._usual_weight()
        self.shared = self.usual is not None
        self.kind = captions.shared_activation(network, tuple(network.index))
        self.colors = {
            name: layer.look.color
            for layer in network.layers
            if layer.look.color
            for name in layer.members
        }
        limits.DRAWN_NODES.check(sum(map(len, self.shown)))

    def diagram(self) -> Diagram:
        columns = [[self._node(name) for name in column] for column in self.shown]
        nodes = {node.name: node for column in columns for node in column if node.role != "dots"}
        neurons = [self.network.neuron(name) for name in nodes if self.network.is_neuron(name)]
        links = [link for neuron in neurons for link in self._links(neuron, nodes)]
        for neuron in neurons:
            links += self._bias(neuron, nodes[neuron.name], columns[neuron.column - 1])
        largest = max((abs(link.weight or 0) for link in links), default=0) or 1
        for link in links:
            link.weight = link.weight and link.weight / largest
        self._shade(nodes)
        if self.options.focus:
            _fade(columns, links, nodes[self.options.focus])
        title = captions.title(self.wording)
        return Diagram(columns, links, self._captions(), title, self._footer(), bool(self.crowded))

    def notes(self) -> list[Diagnostic]:
        found = list(dict.fromkeys(self.wording.notes))
        has_numbers = not self.wording.is_bare or self.options.show_weights == "name"
        if self.crowded and has_numbers and self.options.show_weights != "none":
            columns = [self.network.columns[i] for i in sorted(self.crowded)]
            targets = listing([c[0] if len(c) == 1 else f"{c[0]} to {c[-1]}" for c in columns])
            hint = "to write them all the same, in a larger figure, give --show-weights value"
            if (
                self.options.show_weights
                or max(elision.edge_counts(self.network)) > elision.MOST_FORCED
            ):
                hint = "to write those of a few neurons: --max-neurons 4 --show-weights value"
            message = f"the weights and biases of {targets} are too many to write on the figure"
            found.append(Diagnostic(message, hint=hint, severity="note"))
        return found

    def _node(self, name: str | None) -> Node:
        if name is None:
            return Node("", "dots")
        network, wording = self.network, self.wording
        role = "output" if name in network.outputs else "hidden"
        node = Node(name, role if network.is_neuron(name) else "input")
        node.color = network.node(name).look.color or self.colors.get(name)
        value = self._value(self.row.values[name]) if name in self.row.values else None
        if node.role != "input" and self.is_classroom:
            return self._in_classroom_style(node, value)
        node.lines = [wording.node(name, NAME)] * (not self._is_inner(name))
        node.lines += [value] if value else []
        if node.role != "input" and (kind := network.neuron(name).activation):
            column = network.columns[network.neuron(name).column]
            if not (self.kind or (self.layered and captions.shared_activation(network, column))):
                node.notes.append(text.plain(activation(kind), NOTE))
        return node

    def _in_classroom_style(self, node: Node, value: Text | None) -> Node:
        kind = self.network.neuron(node.name).activation
        node.lines = [text.plain("Σ", NAME + 2)]
        if node.name in self.row.sums:
            node.lines.append(self._value(self.row.sums[node.name]))
        node.box = text.plain(activation(kind, in_a_box=True) if kind else "?", NAME - 1)
        name = self.wording.node(node.name, NAME if self._is_last(node.name) else CAPTION)
        name = text.joined(name, " = ", value) if value else name
        if self._is_last(node.name):
            node.result = name
        elif value or not self._is_inner(node.name):
            node.notes.append(value if value and self._is_inner(node.name) else name)
        return node

    def _is_last(self, name: str) -> bool:
        return name in self.network.outputs and not any(
            name in neuron.sources for neuron in self.network.neurons
        )

    def _is_inner(self, name: str) -> bool:
        """A neuron inside a part, such as `sum.n`. Like a gate in a circuit, it goes unnamed."""
        network, owner = self.network, name.partition(".")[0]
        is_hidden = network.is_neuron(name) and name not in network.outputs
        is_labelled = network.node(name).look.label is not None
        return is_hidden and owner != name and network.is_neuron(owner) and not is_labelled

    def _value(self, value: Number | float) -> Text:
        return text.number(brief(value, self.options.digits, as_places=True), NUMBER)

    def _links(self, neuron: Neuron, nodes: Mapping[str, Node]) -> Iterator[Link]:
        looks = neuron.edge_looks or [Look()] * len(neuron.sources)
        for source, weight, look in zip(neuron.sources, neuron.weights, looks, strict=True):
            if source in nodes:
                yield self._link(nodes[source], nodes[neuron.name], weight, look)

    def _link(self, source: Node, target: Node, weight: Value, look: Look) -> Link:
        link = Link(source, target, color=look.color)
        if self.shared and weight == self.usual and look.label is None:
            return link
        if self.network.neuron(target.name).column not in self.crowded:
            slot = Slot(target.name, None if source.role == "constant" else source.name)
            link.label = self.wording.weight(slot, weight, look.label)
        # Colour and width would give away the answer to an exercise.
        if self.options.show_weights != "name":
            number = self.network.resolve(weight)
            link.weight = None if number is None else _finite(number)
        return link

    def _bias(self, neuron: Neuron, node: Node, before: list[Node]) -> Iterator[Link]:
        """Write the bias beside the node, or lead it in from a constant in the column before."""
        as_node = self.is_classroom and not neuron.shows_threshold and not self.shared
        mode = self.options.show_bias or ("node" if as_node else "label")
        if mode == "node":
            if before[-1].role != "constant":
                before.append(Node("1", "constant", [text.number("1", NAME)]))
            yield self._link(before[-1], node, neuron.bias, Look())
        elif mode == "label" and not self.shared and neuron.column not in self.crowded:
            node.notes[:0] = filter(None, [self.wording.bias(neuron)])

    def _shade(self, nodes: Mapping[str, Node]) -> None:
        for column in self.shown:  # each on its own scale, or one large value would bleach the rest
            known = [name for name in column if name and name in self.row.values]
            values = {name: _finite(self.row.values[name]) for name in known}
            largest = max([1, *map(abs, values.values())])
            for name, value in values.items():
                nodes[name].shade = value / largest

    def _usual_weight(self) -> Number | None:
        """Of a circuit of like gates, which have one bias and nearly all one weight."""
        neurons, options = self.network.neurons, self.options
        if len(neurons) < MANY_GATES or options.show_weights or options.show_bias:
            return None
        biases = {(neuron.bias, neuron.shows_threshold) for neuron in neurons}
        if len(biases) > 1 or not isinstance(neurons[0].bias, Number):
            return None
        counts = Counter(weight for neuron in neurons for weight in neuron.weights)
        share = 1 if self.crowded else 0.8  # in a crowded gap an exception could not be marked
        usual = [w for w, count in counts.items() if count >= share * counts.total()]
        return usual[0] if usual and isinstance(usual[0], Number) else None

    def _captions(self) -> list[list[Text]]:
        is_bare_unit = self.is_classroom and len(self.network.neurons) == 1
        headings = captions.headings(self.wording, self.layered and not is_bare_unit)
        has_activation = self.layered and not self.is_classroom
        for i, lines in enumerate(headings):
            is_elided = not {*self.network.columns[i]} <= {*self.shown[i]}
            lines += captions.details(self.network, i, is_elided, has_activation)
        return headings

    def _footer(self) -> list[Text]:
        parts: list[Text] = []
        if self.usual is not None:
            words = text.plain("unmarked weights", NUMBER)
            parts += filter(None, [self.wording.bias(self.network.neurons[0])])
            parts.append(text.joined(words, " ", self.wording.number(self.usual)))
        if self.kind and not self.layered and not self.is_classroom:
            parts.insert(0, text.plain(activation(self.kind), NUMBER))
        if not parts:
            return []
        line = text.plain("Each neuron", NUMBER)
        for i, part in enumerate(parts):
            line = text.joined(line, ", " if i else ": ", part)
        return [line]


def _finite(number: Number | float) -> float:
    return max(-1e300, min(to_float(number), 1e300))


def _fade(columns: list[list[Node]], links: list[Link], focus: Node) -> None:
    kept = {focus, *(link.source for link in links if link.target is focus)}
    for link in links:
        link.faded = link.target is not focus
    for column in columns:
        for node in column:
            node.faded = node not in kept
