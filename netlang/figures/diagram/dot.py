"""A net as the DOT that a person would write. `formats/dot/literal.py` reads it back."""

import textwrap
from collections.abc import Iterable, Iterator

from netlang import limits
from netlang.document.notation import Name
from netlang.document.numbers import fixed
from netlang.explain.equations import AsWritten, Legible
from netlang.figures.diagram import bundles, content, wording
from netlang.figures.diagram.diagram import DIRECTIONS, Diagram, Phrase, ShownRow
from netlang.figures.theme import THEMES
from netlang.formats.dot.spelling import (
    Attributes,
    Labels,
    delayed,
    is_function_sign,
    look,
    quoted,
    shown_color,
    shown_label,
    shown_name,
    statement,
)
from netlang.ir.network import Layer, Look, Network, Neuron, Slot, Symbol, Value
from netlang.ir.words import in_source
from netlang.language import writer
from netlang.maths.formula import Operation, Variable, names_in, substituted
from netlang.maths.numbers import Number
from netlang.options import DrawOptions

# The end of a DOT file, which lets netlang read the graph back as the same net.


def for_netlang(
    network: Network, options: DrawOptions, hides_values: bool, is_whole: bool
) -> Iterator[str]:
    """What a picture does not show. Whatever DOT has no word for is a .net statement."""
    yield "// Graphviz ignores the rest. With it, netlang reads the graph as a net."
    marks: Attributes = {"netlang": "1"}
    omitted = list(_omitted(network, options, hides_values, is_whole))
    if omitted:
        marks["omits"] = ", ".join(omitted)
    yield statement("graph", marks)
    if not is_whole:
        return
    lines = [*_groups(network), *_for_formulas(network, hides_values)]
    if not omitted:  # what the net must compute would give an exercise away
        lines += _params_and_claims(network)
    if lines:
        yield "statements=" + "\n    + ".join(quoted(f"{line};") for line in lines)


def _omitted(
    network: Network, options: DrawOptions, hides_values: bool, is_whole: bool
) -> Iterator[str]:
    if not is_whole:
        yield "nodes"
    if hides_values:
        yield "weights"
    if options.show_bias == "none":
        yield "biases"
    if options.show_weights == "value" and network.params:
        yield "names"


def _for_formulas(network: Network, hides_values: bool) -> Iterator[str]:
    write = writer.SourceNotation().write
    for call, body in AsWritten(network).functions():
        yield f"function {write(call)} = {write(body)}"
    named = {name: None for neuron in network.neurons for name in neuron.named_in_formula()}
    for name in named:
        if name not in network.named or hides_values:
            yield f"param {write(Variable(name))}"


def _groups(network: Network) -> Iterator[str]:
    for first, _, last in network.generic:
        yield f"{in_source(first)}..{in_source(last)}"
    for group in network.onehot_groups:
        yield f"{', '.join(map(in_source, group))} [values=onehot]"


def _params_and_claims(network: Network) -> Iterator[str]:
    # The labels hold the values. Only an order of their own, and unused names, need a line.
    used = set(network.symbols)
    if list(network.named) != sorted(used.intersection(network.named)):
        for name, number in network.params:
            value = None if name in used else number
            yield f"param {writer.value(Symbol(name))} = {writer.value(value)}"
    for expected in network.expectations:
        yield f"expect {writer.expectation(expected)}"


# The graph.

FONT = "Helvetica"
WIDEST = 10  # letters across a circle
ROUND_BOX = {"shape": "box", "style": "filled,rounded", "margin": "0.1"}
NO_OUTLINE = {"shape": "plaintext", "style": "solid", "height": "0.2"}


def write(network: Network, options: DrawOptions, row: ShownRow) -> str:
    return writer.readable(_digraph(network.name, _Graph(network, options, row).body()))


def _digraph(name: str, lines: Iterable[str]) -> str:
    body = "".join(f"  {line}\n" if line else "\n" for line in lines)
    return f"digraph {quoted(name)} {{\n{body}}}\n"


class _Graph:
    def __init__(self, network: Network, options: DrawOptions, row: ShownRow) -> None:
        self.network, self.options, self.row = network, options, row
        self.theme, self.labels = THEMES[options.theme], Labels(network, options.show_weights)
        # Graphviz makes room for each label, so only what no figure could hold is left out.
        too_big = content.crowded(network, DrawOptions(show_weights="value"))
        self.unlabelled: set[int] = set()
        self.columns = content.columns(network, options, too_big)
        self.is_whole = set(network.index) <= {name for c in self.columns for name in c}
        if not self.is_whole:
            self.unlabelled = content.crowded(network, options)
            self.columns = content.columns(network, options, self.unlabelled)
        self.shown = {name: None for column in self.columns for name in column if name}
        self.neurons = [neuron for neuron in network.neurons if neuron.name in self.shown]
        self.captions: list[list[str]] = [[] for _ in self.columns]  # the ids that head each
        self.is_upright = options.direction in ("down", "up")
        self.is_classroom = options.style == "perceptron"
        self.formulas = wording.formulas_of(network)
        self.fed_by_one = {n.column for n in self.neurons if self._bias_mode(n) == "node"}
        # Graphviz overprints the labels of edges within a rank, so those go by way of a box.
        self.boxed = {
            name for name in bundles.within_columns(network) if self._origin(name) in self.shown
        }
        self.in_focus = set(self.shown)
        if options.focus:
            sources = (map(self._origin, network.neuron(name).sources) for name in options.focus)
            self.in_focus = set(options.focus).union(*sources)
        self.shades = dict(content.shades(self.columns, row, options))
        self.faint = self.theme.faded(self.theme.muted)
        limits.DRAWING.check(
            sum(self._origin(s) in self.shown for n in self.neurons for s in n.sources)
        )

    def _origin(self, source: str) -> str:
        """The node that an edge starts from, delayed or not."""
        return self.network.delayed[source].node if source in self.network.delayed else source

    def body(self) -> Iterator[str]:
        theme, font = self.theme, {"fontname": FONT, "fontcolor": self.theme.ink}
        font["fontsize"] = "11"
        yield statement("graph", self._spacing())
        paper = theme.background(self.options.background, "dot") or "transparent"
        yield statement("graph", {"bgcolor": paper} | font)
        circle = {"shape": "circle", "style": "filled", "width": "0.55", "margin": "0.02"}
        fill = {"color": theme.muted, "fillcolor": theme.fill(theme.hidden)}
        yield statement("node", circle | fill | font)
        yield statement("edge", {"arrowsize": "0.7", "fontname": FONT, "fontsize": "11"})
        yield ""
        yield from self._nodes()
        yield from self._delay_boxes()
        yield from self._edges()
        yield ""
        if self.network.title is not None:
            title = look(Look(self.network.title), "")
            yield statement("graph", title | {"labelloc": "t", "fontsize": "13"})
        yield from for_netlang(self.network, self.options, self.labels.hides_values, self.is_whole)

    def _spacing(self) -> Attributes:
        """Straight edges look best, where none has to pass a label or a node."""
        network, mode = self.network, self.options.show_weights
        skips = sum(content.edge_counts(network)) < sum(len(n.sources) for n in network.neurons)
        spacing = {"rankdir": DIRECTIONS[self.options.direction], "nodesep": "0.2", "pad": "0.1"}
        if skips or self.is_classroom or (network.delays and not self.boxed):
            return spacing | {"ranksep": "0.6"}
        if len(self.formulas) == len(network.neurons):
            return spacing | {"ranksep": "0.6"}
        if not self.boxed and (mode == "none" or (self.labels.has_no_weights and mode != "name")):
            return spacing | {"ranksep": "1.5", "splines": "line"}
        inches = min(0.6 + 0.1 * max(content.edge_counts(network)), 3)  # room to fan out
        return spacing | {"ranksep": f"{inches:.1f}"}

    def _nodes(self) -> Iterator[str]:
        """Layer by layer, and the neurons that are in none before the outputs: the net's order."""
        layers = self.network.layers
        listed = {name for layer in layers for name in layer.members}
        declared: set[str] = set()
        for layer in layers:
            if layer is layers[-1]:
                yield from (self._node(name) for name in self.shown if name not in listed)
            yield f"subgraph {quoted(f'layer_{layer.name}')} {{"
            yield from (f"  {line}" for line in self._layer(layer, declared))
            yield "}"
            declared.update(layer.members)
        for i in range(len(self.columns)):
            yield from self._rank(i)

    def _layer(self, layer: Layer, declared: set[str]) -> Iterator[str]:
        """Not a cluster, since Graphviz does not keep the order of the nodes in one."""
        if layer.members in self.network.softmax_groups:
            yield "softmax=true"
        colors = {"input": self.theme.input, "output": self.theme.output}
        if color := layer.look.color or colors.get(layer.name):
            yield statement("node", {"fillcolor": self.theme.fill(color)})
        if layer.look != Look() or layer.name not in colors:
            attributes = {"class": "caption"} | look(layer.look, layer.name) | NO_OUTLINE
            caption, first = self._spare(f"layer {layer.name}"), layer.members[0]
            column = self.network.column_of(first)
            self.captions[column].append(caption)
            yield statement(caption, attributes)
        for name in layer.members:
            if name in self.shown:
                yield quoted(name) if name in declared else self._node(name)

    def _node(self, name: str) -> str:
        is_neuron = self.network.is_neuron(name)
        shows_bias = is_neuron and self._bias_mode(self.network.neuron(name)) == "label"
        value = self.row.values.get(name)
        result = None if value is None else self._result(value)
        attributes = self.labels.node(name, result, shows_bias, self._formula(name))
        if any(len(line) > WIDEST for line in attributes.get("label", name).split("\n")):
            attributes |= ROUND_BOX if name in self.formulas else {"shape": "ellipse"}
        if is_neuron and self.is_classroom and name not in self.formulas:
            attributes |= {"shape": "box", "margin": "0.1"}
        if "color" in attributes:
            attributes["fillcolor"] = self.theme.fill(attributes["color"])
        if name in self.shades:
            attributes["fillcolor"] = self.theme.shade(self.shades[name])
        if name not in self.in_focus:
            attributes |= {"fontcolor": self.faint, "fillcolor": self.theme.paper}
        return statement(quoted(name), attributes)

    def _formula(self, name: str) -> list[str]:
        """The operator where that and the edges say all, and else the whole formula."""
        if name not in self.formulas:
            return []
        formula, neuron = self.formulas[name], self.network.neuron(name)
        sign = wording.operator_sign(formula)
        if sign and wording.sign_says_all(formula, neuron):
            is_operator = isinstance(formula, Operation) and formula.operator in wording.SIGNS
            if is_operator or is_function_sign(sign, list(map(self._origin, neuron.sources))):
                return [sign]
        earlier = {}
        for source in self.network.delayed.keys() & neuron.sources:
            delay = self.network.delayed[source]
            called = shown_name(writer.guarded_name(delay.node))
            earlier[source] = Name(delay._replace(node=called).shown)
        words = Legible().write(substituted(formula, earlier))
        if '"' in words or "=" in words:  # a line break could fall inside a name, or before ==
            return [words]
        return textwrap.wrap(words, wording.WIDTH, break_long_words=False, break_on_hyphens=False)

    def _result(self, value: Number | float) -> str:
        return f"= {fixed(value, self.options.digits, is_crowded=True)}"

    def _rank(self, index: int) -> Iterator[str]:
        """Unseen edges keep a column in the author's order."""
        dots = "⋯" if self.is_upright else "⋮"
        column, ids = self.columns[index], self.captions[index]
        for i, name in enumerate(column):
            ids.append(quoted(name) if name else self._spare(f"after {column[i - 1]}"))
            if name is None:
                yield statement(ids[-1], {"class": "gap", "label": dots} | NO_OUTLINE)
        if index + 1 in self.fed_by_one:
            ids.append(self._spare(f"bias {index + 1}"))
            fill = {"fillcolor": self.theme.paper, "width": "0.35"}
            yield statement(ids[-1], {"class": "constant", "label": "1"} | fill)
        if len(ids) > 1:
            yield f"{{ rank=same; {' -> '.join(ids)} [style=invis] }}"

    def _spare(self, name: str) -> str:
        """The id of a node that is not one of the net's."""
        while name in self.network.index:
            name += "'"
        return quoted(name)

    def _bias_mode(self, neuron: Neuron) -> str:
        """A constant node could not tell a threshold, nor a missing bias, from a bias."""
        mode = content.bias_mode(neuron, self.options)
        if neuron.column in self.unlabelled or neuron.name in self.formulas:
            return "none"
        if mode == "node" and (neuron.shows_threshold or not neuron.has_bias):
            return "label"
        return mode

    def _delay_boxes(self) -> Iterator[str]:
        for delay in self.network.delays:
            if delay.name in self.boxed:
                called = delay._replace(node=shown_name(delay.node)).shown
                label = f"{bundles.mark(delay.steps).source}\n{called}"
                box = {"class": "delay", "label": label, "shape": "box"}
                size = {"style": "solid", "width": "0.4", "height": "0.3"}
                yield statement(quoted(delay.name), box | size)
                line = {"color": self.theme.muted, "constraint": "false"}
                yield statement(f"{quoted(delay.node)} -> {quoted(delay.name)}", line)

    def _edges(self) -> Iterator[str]:
        """Edges that look alike stand together, under their defaults."""
        alike: dict[str, list[str]] = {}
        for neuron in self.neurons:
            target = quoted(neuron.name)
            if neuron.name in self.formulas:
                alike.setdefault(self._pen(neuron, None), []).extend(self._operands(neuron))
                continue
            if self.is_classroom:
                target = self._spare(f"sum of {neuron.name}")
                yield self._sum(neuron, target)
                line = f"{target} -> {quoted(neuron.name)}"
                alike.setdefault(self._pen(neuron, None), []).append(line)
            is_labelled = neuron.column not in self.unlabelled
            looks = neuron.edge_looks or [Look()] * len(neuron.sources)
            for source, weight, own in zip(neuron.sources, neuron.weights, looks, strict=True):
                if self._origin(source) in self.shown:
                    label = self.labels.edge(Slot(neuron.name, source), weight, own, is_labelled)
                    line = self._from_source(source, target, label)
                    alike.setdefault(self._pen(neuron, weight), []).append(line)
            if self._bias_mode(neuron) == "node":
                one = self._spare(f"bias {neuron.column}")
                label = self.labels.edge(Slot(neuron.name), neuron.bias, Look(), True)
                line = self._edge(one, target, label)
                alike.setdefault(self._pen(neuron, neuron.bias), []).append(line)
        for defaults, lines in alike.items():
            yield from ("", defaults, *lines)

    def _operands(self, neuron: Neuron) -> Iterator[str]:
        """The edges into a formula node, in the order of its formula."""
        for source in names_in(self.formulas[neuron.name]):
            if self._origin(source) in self.shown:
                yield self._from_source(source, quoted(neuron.name), {})

    def _from_source(self, source: str, target: str, attributes: Attributes) -> str:
        """An earlier value comes from its box, or else from its node by an edge that says so."""
        if source in self.network.delayed and source not in self.boxed:
            source, steps, *_ = self.network.delayed[source]
            attributes = delayed(attributes, steps)
        return self._edge(quoted(source), target, attributes)

    def _edge(self, source: str, target: str, attributes: Attributes) -> str:
        if self.is_upright and "label" in attributes:  # or the line would hide a minus sign
            attributes["label"] = "  " + attributes["label"]
        return statement(f"{source} -> {target}", attributes)

    def _sum(self, neuron: Neuron, id: str) -> str:
        attributes = {"class": "sum", "label": "Σ", "fontsize": "14"}
        if neuron.name in self.row.sums:
            attributes["label"] += "\n" + self._result(self.row.sums[neuron.name])
        if neuron.name not in self.in_focus:
            attributes |= {"fontcolor": self.faint, "fillcolor": self.theme.paper}
        return statement(id, attributes)

    def _pen(self, neuron: Neuron, weight: Value) -> str:
        """A weight that is hidden does not show its sign. No dashes: one could pass for a minus."""
        number = None if self.labels.hides_values else self.network.resolve(weight)
        color = self.theme.of_sign(number) if number else self.theme.muted
        if self.options.focus and neuron.name not in self.options.focus:
            color = self.faint
        return statement("edge", {"color": color, "fontcolor": color})


# A diagram of boxes as DOT. It is a picture alone: no net can be read back from it.


def write_boxes(name: str, options: DrawOptions, diagram: Diagram, omitted: str) -> str:
    """`omitted` is what the boxes stand for."""
    remark = f"// The {omitted} are not in this graph, so netlang does not read it as a net."
    marks = statement("graph", {"netlang": "1", "omits": omitted})
    return _digraph(name, [*_boxes(options, diagram), remark, marks])


def _boxes(options: DrawOptions, diagram: Diagram) -> Iterator[str]:
    theme = THEMES[options.theme]
    font = {"fontname": FONT, "fontsize": "11", "fontcolor": theme.ink}
    paper = theme.background(options.background, "dot") or "transparent"
    page = {"rankdir": DIRECTIONS[options.direction], "bgcolor": paper, "pad": "0.1"}
    yield statement("graph", page | font)
    if diagram.title:
        yield statement("graph", {"label": _label(diagram.title), "labelloc": "t"})
    yield statement("node", ROUND_BOX | font)
    yield statement("edge", {"arrowsize": "0.7"} | font)
    boxes = (column[-1] for column in diagram.columns)
    ids = {box: quoted(box.key.node or f"layer{number}") for number, box in enumerate(boxes)}
    for box, caption in zip(ids, diagram.captions, strict=True):
        color = shown_color(box.color) if box.color else getattr(theme, box.role)
        pen = {"color": color, "fillcolor": theme.fill(color)}
        if box.faded:
            pen = dict.fromkeys(("color", "fontcolor"), theme.faded(theme.muted))
            pen["fillcolor"] = theme.paper
        yield statement(ids[box], {"label": _label([*caption, *box.lines])} | pen)
    gap_before = dict(zip(list(ids)[1:], diagram.gaps, strict=False))
    marks = [box for column in diagram.columns for box in column[:-1]]
    for number, box in enumerate(marks, 1):
        ids[box] = f"delay{number}"
        yield statement(ids[box], {"label": _label(box.lines), "style": "solid", "width": "0.4"})
    for link in diagram.links + diagram.loops:
        color = shown_color(link.color) if link.color else theme.muted
        lines = link.phrases
        if link.delay:
            lines.append(link.delay)
        elif not lines and link.source not in marks:
            lines = gap_before.get(link.target, [])
        attributes = {"label": _label(lines), "color": color}
        if link in diagram.loops:
            attributes["constraint"] = "false"
        yield statement(f"{ids[link.source]} -> {ids[link.target]}", attributes)


def _label(lines: Iterable[Phrase]) -> str:
    return "\n".join(shown_label(line.text.source) for line in lines)
