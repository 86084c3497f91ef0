"""From a net and the options to a diagram."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import TYPE_CHECKING

from netlang import limits
from netlang.document.numbers import fixed
from netlang.errors import Diagnostic, spelt
from netlang.figures import text
from netlang.figures.diagram import bundles
from netlang.figures.diagram.bundles import Bundles
from netlang.figures.diagram.diagram import (
    CAPTION,
    LEGEND,
    NAME,
    NOTE,
    NUMBER,
    Diagram,
    Link,
    Node,
    Phrase,
    ShownRow,
    stagger,
)
from netlang.figures.diagram.steps import InSteps, with_rungs
from netlang.figures.diagram.wording import (
    Wording,
    activation,
    column_headings,
    columns_in_words,
    definitions,
    details,
    formula_lines,
    formulas_of,
    has_layers,
    operator_sign,
    shared_activation,
    sign_says_all,
    title_lines,
)
from netlang.figures.scene import Key, Text
from netlang.ir.network import Look, Network, Neuron, Slot, Value
from netlang.maths.formula import Formula
from netlang.maths.numbers import Number, to_float
from netlang.options import DrawOptions

if TYPE_CHECKING:
    from netlang.figures.diagram.gradients import Gradients

# What is written in and beside each node of a diagram.


class Nodes:
    """If `is_layered`, a column's caption names the activation that its neurons share."""

    def __init__(
        self, wording: Wording, row: ShownRow, formulas: Mapping[str, Formula], is_layered: bool
    ) -> None:
        network = self.network = wording.network
        self.options, self.wording, self.row = wording.options, wording, row
        self.formulas, self.is_layered = formulas, is_layered
        self.is_classroom = self.options.style == "perceptron"
        self.kind = shared_activation(network, tuple(network.index))
        self.in_formulas = {s for name in self.formulas for s in network.neuron(name).sources}
        self.colors = {
            name: layer.look.color
            for layer in network.layers
            if layer.look.color
            for name in layer.members
        }

    def node(self, name: str) -> Node:
        network = self.network
        role = "output" if name in network.outputs else "hidden"
        node = Node(Key("node", name), role if network.is_neuron(name) else "input")
        node.color = network.node(name).look.color or self.colors.get(name)
        value = self._value(Key("value", name), self.row.values.get(name))
        if name in self.formulas:
            return self._with_formula(node, network.neuron(name), value)
        if node.role != "input" and self.is_classroom:
            return self._in_classroom_style(node, network.neuron(name), value)
        if not self._is_inner(name):
            node.lines.append(Phrase(node.key, self.wording.node(name, NAME)))
        if value:
            node.lines.append(value)
        if node.role != "input" and (kind := network.neuron(name).activation):
            column = network.columns[network.neuron(name).column]
            if not (self.kind or (self.is_layered and shared_activation(network, column))):
                word = text.plain(activation(kind), NOTE)
                node.notes.append(Phrase(Key("activation", name), word))
        return node

    def _with_formula(self, node: Node, neuron: Neuron, value: Phrase | None) -> Node:
        """Its sign or its formula is inside. Beside it are its name, and what a sign leaves out."""
        formula = self.formulas[neuron.name]
        key, sign = Key("sum", neuron.name), operator_sign(formula)
        notes = [self.wording.node(neuron.name, CAPTION)]
        if sign is None:
            inside = formula_lines(formula, self.network, CAPTION)
        else:
            inside = [text.plain(sign, CAPTION if sign[0].isalpha() else NAME + 2)]
            if not sign_says_all(formula, neuron):
                first, *rest = formula_lines(formula, self.network, CAPTION)
                notes = [text.joined(notes[0], " = ", first), *rest]
        node.lines = [Phrase(key, line) for line in inside]
        if value:
            node.lines.append(value)
        node.notes = [Phrase(node.key, line) for line in notes]
        if neuron.activation and neuron.activation.slope not in (None, 0, 1):
            word = text.plain(activation(neuron.activation), NOTE)  # which tells its slope
            node.notes.append(Phrase(Key("activation", neuron.name), word))
        named = self.wording.named(neuron)
        node.notes += [Phrase(Key("weight", neuron.name), line) for line in named]
        return node

    def _in_classroom_style(self, node: Node, neuron: Neuron, value: Phrase | None) -> Node:
        name, is_last = neuron.name, self._is_last(neuron.name)
        node.lines = [Phrase(node.key, text.plain("Σ", NAME + 2))]
        if total := self._value(Key("total", name), self.row.sums.get(name)):
            node.lines.append(total)
        word = activation(neuron.activation, in_a_box=True) if neuron.activation else "?"
        node.box = Phrase(Key("activation", name), text.plain(word, NAME - 1))
        called = Phrase(node.key, self.wording.node(name, NAME if is_last else CAPTION))
        if value and self.options.reveal:  # apart, since the name is there before the value
            if not self._is_inner(name):
                stated = text.joined(self.wording.node(name, NUMBER), " = ", value.text)
                value = value._replace(text=stated)
            node.notes.append(value)
            value = None
        elif value:
            called = Phrase(value.key, text.joined(called.text, " = ", value.text))
        if is_last:
            node.result = called
        elif not self._is_inner(name):
            node.notes.insert(0, called)
        elif value:
            node.notes.append(value)
        return node

    def _is_last(self, name: str) -> bool:
        return name in self.network.outputs and not any(
            name in neuron.sources for neuron in self.network.neurons
        )

    def _is_inner(self, name: str) -> bool:
        """A neuron inside a part, such as `sum.n`. Like a gate in a circuit, it goes unnamed."""
        node = self.network.node(name)
        is_in_part = isinstance(node, Neuron) and node.part is not None
        is_mentioned = name in self.network.outputs or name in self.in_formulas
        return is_in_part and node.look.label is None and not is_mentioned

    def _value(self, key: Key, value: Number | float | None) -> Phrase | None:
        if value is None:
            return None
        return Phrase(key, text.number(fixed(value, self.options.digits, is_crowded=True), NUMBER))


# What there is room for: which nodes of a big column are drawn, and which weights written.

MOST_NEURONS = 10
MOST_WEIGHTS = 25  # between two columns
MOST_FORCED = 150
MOST_SPARSE = 40  # neurons in a column whose edges are few

Column = list[str | None]  # None stands for the nodes left out


def edge_counts(network: Network) -> list[int]:
    """For each column, how many edges lead into it from the column before, or from a delay."""
    counts: Counter[int] = Counter()
    members = list(map(set, network.columns))
    for neuron in network.neurons:
        counts[neuron.column] += len(members[neuron.column - 1].intersection(neuron.sources))
        if network.delays:
            counts[neuron.column] += len(network.delayed.keys() & neuron.sources)
    return [counts[column] for column in range(len(network.columns))]


def crowded(network: Network, options: DrawOptions) -> set[int]:
    """The columns whose incoming weights are too many to write."""
    most = MOST_FORCED if options.show_weights else MOST_WEIGHTS
    sizes = list(map(len, network.columns))
    found = set()
    for column, count in enumerate(edge_counts(network)):
        is_sparse = count <= 2 * min(*sizes[column - 1 : column + 1], MOST_SPARSE, count)
        if column and count > most and not is_sparse:
            found.add(column)
    return found


def columns(network: Network, options: DrawOptions, crowded: set[int]) -> list[Column]:
    ends = network.generic_ends
    shown = []
    for i, names in enumerate(network.columns):
        may_cut = {i, i + 1} & crowded and not (options.reveal and i)
        most = options.max_neurons or (MOST_NEURONS if may_cut else MOST_FORCED)
        kept = {*names} if len(names) <= most else _kept(names, options)
        column: Column = []
        for name in names:
            is_kept = name in kept or name in (options.focus or ())
            if (name in ends or not is_kept) and column[-1:] != [None]:
                column.append(None)
            if is_kept:
                column.append(name)
        shown.append(column)
    return shown


def _kept(names: tuple[str, ...], options: DrawOptions) -> set[str]:
    """A bigger layer keeps a few more, so that the figure has the net's outline."""
    count = options.max_neurons or min(MOST_NEURONS, round(2 + 2.4 * math.log10(len(names))))
    last = max(1, count // 3)
    return {*names[: count - last], *names[-last:]}


# The whole diagram.

MANY_GATES = 7  # from this many neurons on, numbers that all of them share are stated once


class Content:
    """`crowded` are the columns whose weights and biases are left unwritten."""

    def __init__(
        self,
        network: Network,
        options: DrawOptions,
        row: ShownRow,
        crowded: set[int],
        gradients: "Gradients | None" = None,
    ) -> None:
        self.gradients = gradients
        self.network, self.options, self.row, self.crowded = network, options, row, crowded
        self.wording = Wording(network, options)
        self.bundles = Bundles(self.wording)
        self.is_classroom = options.style == "perceptron"
        self.formulas = formulas_of(network)
        # In a computation graph, as in a circuit, the columns are only depths.
        self.layered = has_layers(network) and len(self.formulas) < len(network.neurons)
        self.layered &= network.unrolled_from is None
        self.shown = columns(network, options, crowded)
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
        links += self._with_left_out(nodes, columns)
        for neuron in neurons:
            if neuron.name not in self.formulas:
                links += self._bias(neuron, nodes[neuron.name], columns[neuron.column - 1])
        title, footer = title_lines(self.wording), self._footer()
        diagram = Diagram(columns, links, self._captions(), title, footer, bool(self.crowded), [])
        self._delays(diagram, neurons, nodes)
        largest = max(
            (abs(link.weight) for link in links + diagram.loops if link.weight), default=1
        )
        for link in links + diagram.loops:
            if link.weight:
                link.weight /= largest
        for name, shade in shades(self.shown, self.row, self.options):
            nodes[name].shade = shade
        if self.options.focus:
            _fade(diagram, {nodes[name] for name in self.options.focus})
        if self.gradients:
            self.gradients.add_to(diagram, self.crowded)
        if isinstance(self.network, InSteps):
            return with_rungs(diagram, self.network)
        if self.network.unrolled_from and not self.bundles.pairs:
            stagger(diagram)
        return diagram._replace(gaps=self.bundles.gaps())

    def notes(self) -> list[Diagnostic]:
        found = list(dict.fromkeys(self.wording.notes))
        has_numbers = not self.wording.is_bare or self.options.show_weights == "name"
        is_wanted = has_numbers and self.options.show_weights not in ("none", "matrix")
        with_weights = {neuron.column for neuron in self.network.neurons if neuron.weights}
        unwritten = self.crowded if self.gradients else self.crowded & with_weights
        if unwritten and (is_wanted or self.gradients):
            targets = columns_in_words(self.network, unwritten)
            force = spelt("show_weights", "value")
            hint = f"to write them all the same, in a larger figure, give {force}"
            most = max(edge_counts(self.network))
            if self.options.show_weights or most > MOST_FORCED:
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

    def _with_left_out(
        self, nodes: Mapping[str, Node], columns: list[list[Node]]
    ) -> Iterator[Link]:
        """Unless a gap is full, an edge to the dots tells of a node's wires to those left out."""
        stands_for = dict(nodes)
        for names, shown, column in zip(self.network.columns, self.shown, columns, strict=True):
            place = 0  # of the next node that is drawn, or of the dots that have been reached
            for name in names:
                if name in nodes:
                    place = shown.index(name) + 1
                else:
                    stands_for[name] = column[place]
        sizes, counts = list(map(len, self.network.columns)), edge_counts(self.network)
        pairs = {
            (stands_for[source], stands_for[neuron.name]): None
            for neuron in self.network.neurons
            if counts[neuron.column] < sizes[neuron.column] * sizes[neuron.column - 1]
            for source in neuron.sources
            if source in stands_for and (source in nodes) != (neuron.name in nodes)
        }
        for source, target in pairs:
            yield Link(Key("dots", target.key.node, source.key.node), source, target)

    def _delays(self, diagram: Diagram, neurons: list[Neuron], nodes: Mapping[str, Node]) -> None:
        shown = [delay for delay in self.network.delays if delay.node in nodes]
        if not shown:
            return
        boxes = {delay.name: bundles.box(Key("delay", delay.name), delay.steps) for delay in shown}
        links = [link for n in neurons for link in self._links(n, {**boxes, n.name: nodes[n.name]})]
        # The inputs' boxes come last and in reverse, so that the lines into them nest.
        of_neurons = [delay for delay in shown if self.network.is_neuron(delay.node)]
        for delay in of_neurons + [x for x in reversed(shown) if x not in of_neurons]:
            box, called = boxes[delay.name], self.wording.node(delay.node, NOTE)
            if own := [link for link in links if link.source is box]:
                bundles.add(
                    diagram, box, nodes[delay.node], bundles.earlier(called, delay.steps), own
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
        mode = "label" if self.shared else bias_mode(neuron, self.options)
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
        headings = column_headings(self.wording, self.layered and not is_bare_unit)
        found = []
        for i, lines in enumerate(headings):
            is_elided = not {*self.network.columns[i]} <= {*self.shown[i]}
            lines += details(self.network, i, is_elided, has_activation)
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
        lines += definitions(self.network, NUMBER)
        if self.network.unrolled_from and not isinstance(self.network, InSteps):
            lines.append(text.plain(LEGEND, NOTE))
        return [Phrase(Key("footer"), line) for line in lines] + bundles.legend(self.network)


def shades(shown: list[Column], row: ShownRow, options: DrawOptions) -> Iterator[tuple[str, float]]:
    """Each column is on its own scale, or one large value would bleach the rest."""
    for column in shown:
        values = {name: _finite(row.values[name]) for name in column if name and name in row.values}
        largest = max([1, *map(abs, values.values())])
        for name, value in values.items():
            # In a reveal, the column's scale would hint at values that are yet to come.
            yield name, value / (max(1, abs(value)) if options.reveal else largest)


def bias_mode(neuron: Neuron, options: DrawOptions) -> str:
    """A node, a label or none. A threshold is no weight, so by default it is no node."""
    is_node = options.style == "perceptron" and not neuron.shows_threshold
    return str(options.show_bias or ("node" if is_node else "label"))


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
