"""From a net and the options to a diagram."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import TYPE_CHECKING

from netlang import limits
from netlang.diagram import captions, delays, elision, formulas, text, timeline
from netlang.diagram.bundles import Bundles
from netlang.diagram.diagram import NAME, NOTE, NUMBER, Diagram, Link, Node, Phrase
from netlang.diagram.keys import Key
from netlang.diagram.measured import Text
from netlang.diagram.nodes import Nodes
from netlang.diagram.wording import Wording, activation
from netlang.diagram.working import Working
from netlang.errors import Diagnostic, listing
from netlang.ir.network import Look, Network, Neuron, Slot, Value
from netlang.maths.numbers import Number, to_float
from netlang.options.drawing import DrawOptions
from netlang.options.hosts import spelt

if TYPE_CHECKING:
    from netlang.diagram.gradients import Gradients

MANY_GATES = 7  # from this many neurons on, numbers that all of them share are stated once


class Content:
    """`crowded` are the columns whose weights and biases are left unwritten."""

    def __init__(
        self,
        network: Network,
        options: DrawOptions,
        row: Working,
        crowded: set[int],
        gradients: "Gradients | None" = None,
    ) -> None:
        self.gradients = gradients
        self.network, self.options, self.row, self.crowded = network, options, row, crowded
        self.wording = Wording(network, options)
        self.bundles = Bundles(self.wording)
        self.is_classroom = options.style == "perceptron"
        self.formulas = formulas.of(network)
        # In a computation graph, as in a circuit, the columns are only depths.
        self.layered = captions.is_layered(network) and len(self.formulas) < len(network.neurons)
        self.layered &= network.unrolled_from is None
        self.shown = elision.columns(network, options, crowded)
        self.usual = self._usual_weight()
        self.shared = self.usual is not None
        self.nodes = Nodes(self.wording, row, self.formulas, self.layered)
        limits.DRAWN_NODES.check(sum(map(len, self.shown)))

    def diagram(self) -> Diagram:
        nodes = {name: self.nodes.node(name) for name in chain(*self.shown) if name is not None}
        columns = [
            [Node(Key("dots", column=i), "dots") if name is None else nodes[name] for name in names]
            for i, names in enumerate(self.shown)
        ]
        neurons = [self.network.neuron(name) for name in nodes if self.network.is_neuron(name)]
        links = [link for neuron in neurons for link in self._links(neuron, nodes)]
        for neuron in neurons:
            if neuron.name not in self.formulas:
                links += self._bias(neuron, nodes[neuron.name], columns[neuron.column - 1])
        title, footer = captions.title(self.wording), self._footer()
        diagram = Diagram(columns, links, self._captions(), title, footer, bool(self.crowded), [])
        self._delays(diagram, neurons, nodes)
        largest = max(
            (abs(link.weight) for link in links + diagram.loops if link.weight), default=1
        )
        for link in links + diagram.loops:
            if link.weight:
                link.weight /= largest
        self._shade(nodes)
        if self.options.focus:
            _fade(diagram, {nodes[name] for name in self.options.focus})
        if self.gradients:
            self.gradients.add_to(diagram, self.crowded)
        if self.network.unrolled_from and not self.bundles.pairs:
            timeline.stagger(diagram)
        return diagram._replace(gaps=self.bundles.gaps())

    def notes(self) -> list[Diagnostic]:
        found = list(dict.fromkeys(self.wording.notes))
        has_numbers = not self.wording.is_bare or self.options.show_weights == "name"
        is_wanted = has_numbers and self.options.show_weights not in ("none", "matrix")
        if self.crowded and (is_wanted or self.gradients):
            columns = [self.network.columns[i] for i in sorted(self.crowded)]
            targets = listing([c[0] if len(c) == 1 else f"{c[0]} to {c[-1]}" for c in columns])
            force = spelt("show_weights", "value")
            hint = f"to write them all the same, in a larger figure, give {force}"
            most = max(elision.edge_counts(self.network))
            if self.options.show_weights or most > elision.MOST_FORCED:
                hint = f"to write those of a few neurons: {spelt('max_neurons', 4)} {force}"
            message = f"the weights and biases of {targets} are too many to write on the figure"
            if self.options.grad:
                message += ", and so are their gradients"
            found.append(Diagnostic(message, hint=hint, severity="note"))
        return found

    def _links(self, neuron: Neuron, nodes: Mapping[str, Node]) -> Iterator[Link]:
        for i, source in enumerate(neuron.sources):
            if source in nodes:
                look = neuron.edge_looks[i] if neuron.edge_looks else Look()
                key = Key("weight", neuron.name, source)
                link = Link(key, nodes[source], nodes[neuron.name], color=look.color)
                if self.bundles.has(source, neuron):
                    link = self._weighted(link, neuron, neuron.weights[i], None)
                    if self.bundles.says_all(neuron.weights[i]):
                        link.label = None
                elif neuron.name not in self.formulas:
                    link = self._weighted(link, neuron, neuron.weights[i], look.label)
                elif look.label:
                    link.label = self.wording.label(look.label, NUMBER)
                yield link

    def _delays(self, diagram: Diagram, neurons: list[Neuron], nodes: Mapping[str, Node]) -> None:
        shown = [delay for delay in self.network.delays if delay.node in nodes]
        if not shown:
            return
        boxes = {delay.name: delays.box(Key("delay", delay.name), delay.steps) for delay in shown}
        links = [link for n in neurons for link in self._links(n, {**boxes, n.name: nodes[n.name]})]
        # The inputs' boxes come last and in reverse, so that the lines into them nest.
        of_neurons = [delay for delay in shown if self.network.is_neuron(delay.node)]
        for delay in of_neurons + [x for x in reversed(shown) if x not in of_neurons]:
            box, called = boxes[delay.name], self.wording.node(delay.node, NOTE)
            if own := [link for link in links if link.source is box]:
                delays.add(
                    diagram, box, nodes[delay.node], delays.earlier(called, delay.steps), own
                )
        for name, start in {delay.node: delay.start for delay in shown if delay.start}.items():
            words = text.joined(text.plain("start", NOTE), " = ", self.wording.number(start, NOTE))
            nodes[name].notes.append(Phrase(Key("start", name), words))

    def _weighted(self, link: Link, neuron: Neuron, weight: Value, words: str | None) -> Link:
        if self.shared and weight == self.usual and words is None:
            return link
        if neuron.column not in self.crowded:
            link.label = self.wording.weight(Slot(neuron.name, link.key.source), weight, words)
        # Colour and width would give away the answer to an exercise.
        if self.options.show_weights != "name":
            number = self.network.resolve(weight)
            link.weight = None if number is None else _finite(number)
        return link

    def _bias(self, neuron: Neuron, node: Node, before: list[Node]) -> Iterator[Link]:
        """Write the bias beside the node, or lead it in from a constant in the column before."""
        as_node = self.is_classroom and not neuron.shows_threshold and not self.shared
        mode = self.options.show_bias or ("node" if as_node else "label")
        key = Key("bias", neuron.name)
        if mode == "node" and neuron.has_bias:
            if before[-1].role != "constant":
                one = Key("constant", column=neuron.column - 1)
                before.append(Node(one, "constant", [Phrase(one, text.number("1", NAME))]))
            yield self._weighted(Link(key, before[-1], node), neuron, neuron.bias, None)
        elif mode == "label" and not self.shared and neuron.column not in self.crowded:
            bias = self.wording.bias(neuron)
            if bias:
                node.notes.insert(0, Phrase(key, bias))

    def _shade(self, nodes: Mapping[str, Node]) -> None:
        for column in self.shown:  # each on its own scale, or one large value would bleach the rest
            known = [name for name in column if name and name in self.row.values]
            values = {name: _finite(self.row.values[name]) for name in known}
            largest = max([1, *map(abs, values.values())])
            for name, value in values.items():
                # In a reveal, the column's scale would hint at values that are yet to come.
                nodes[name].shade = value / (max(1, abs(value)) if self.options.reveal else largest)

    def _usual_weight(self) -> Number | None:
        """Of a circuit of like gates, which have one bias and nearly all one weight."""
        neurons, options = self.network.neurons, self.options
        if len(neurons) < MANY_GATES or options.show_weights or options.show_bias:
            return None
        if self.formulas or options.grad or self.network.delays:
            return None
        biases = {(neuron.bias, neuron.shows_threshold) for neuron in neurons}
        if len(biases) > 1 or not isinstance(neurons[0].bias, Number):
            return None
        counts = Counter(weight for neuron in neurons for weight in neuron.weights)
        share = 1 if self.crowded else 0.8  # in a crowded gap an exception could not be marked
        usual = [w for w, count in counts.items() if count >= share * counts.total()]
        return usual[0] if usual and isinstance(usual[0], Number) else None

    def _captions(self) -> list[list[Phrase]]:
        is_bare_unit = self.is_classroom and len(self.network.neurons) == 1
        has_activation = self.layered and not self.is_classroom
        headings = captions.headings(self.wording, self.layered and not is_bare_unit)
        found = []
        for i, lines in enumerate(headings):
            is_elided = not {*self.network.columns[i]} <= {*self.shown[i]}
            lines += captions.details(self.network, i, is_elided, has_activation)
            found.append([Phrase(Key("caption", column=i), line) for line in lines])
        return found

    def _footer(self) -> list[Phrase]:
        parts: list[Text] = []
        if self.nodes.kind and not self.layered and not self.is_classroom:
            parts.append(text.plain(activation(self.nodes.kind), NUMBER))
        if self.usual is not None:
            if bias := self.wording.bias(self.network.neurons[0]):
                parts.append(bias)
            words = text.plain("unmarked weights", NUMBER)
            parts.append(text.joined(words, " ", self.wording.number(self.usual)))
        line = text.plain("Each neuron", NUMBER)
        for i, part in enumerate(parts):
            line = text.joined(line, ", " if i else ": ", part)
        lines = [line] if parts else []
        lines += formulas.definitions(self.network, NUMBER)
        if self.network.unrolled_from:
            lines.append(text.plain(timeline.LEGEND, NOTE))
        return [Phrase(Key("footer"), line) for line in lines] + delays.legend(self.network)


def _finite(number: Number | float) -> float:
    return max(-1e300, min(to_float(number), 1e300))


def _fade(diagram: Diagram, focus: set[Node]) -> None:
    links = diagram.links + diagram.loops
    focus = focus | {k.source for k in links if k.target in focus and k.source.role == "delay"}
    kept = focus | {link.source for link in links if link.target in focus}
    for link in links:
        link.faded = link.target not in focus
    for column in diagram.columns:
        for node in column:
            node.faded = node not in kept
