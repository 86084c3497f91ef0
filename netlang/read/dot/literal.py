"""A graph that is marked `netlang=1`, as `draw` writes it. Nothing in it is guessed at."""

import re
from collections.abc import Iterator

from netlang.builder import statements as st
from netlang.errors import Diagnostic, Span, error
from netlang.ir.labels import typed
from netlang.ir.network import Delay, Symbol, Value, negate
from netlang.ir.quoting import QUOTED, unquoted
from netlang.maths.activations import OF_LAYERS
from netlang.maths.numbers import Number
from netlang.options.hosts import spelt
from netlang.read.dot import delays, formulas, labels, pruning, text
from netlang.read.dot.graph import Edge, Graph, Id, Node, Settings, setting
from netlang.read.dot.units import attribute
from netlang.read.dot.weights import edge_label
from netlang.read.net import parse
from netlang.write.dot import shown_color, shown_label, unescaped

_NUMBERS = ("bias", "threshold", "slope", "values", "classes", "start")
_BIAS = re.compile(r"(b|bias|θ|theta|threshold) *= *(.*)")
_ACTIVATION = re.compile(rf"(\w+|{QUOTED.pattern}) *(?:\((.*)\))?")
_START = re.compile(r"start *= *(.*)")
_TEXTS = re.compile(rf"\[{QUOTED.pattern}(?:, {QUOTED.pattern})*\]")
_NAMED = re.compile(r'(.+?)=([^="]+)')


def definition(graph: Graph) -> st.Definition:
    settings, notes = graph.top.inherited("graph"), []
    if omits := settings.get("omits"):
        if "neurons" in omits.text:
            hint = f"use the net's own file, or draw it without {spelt('style', 'blocks')}"
            raise error("this graph shows the net's layers, and not its neurons", omits.span, hint)
        if "nodes" in omits.text:
            hint = f"use the net's own file, or draw it with a larger {spelt('max_neurons')}"
            raise error("this graph leaves out some of the net's nodes", omits.span, hint)
        message = f"this graph was drawn without the net's {omits.text} and expectations"
        notes.append(Diagnostic(message, omits.span, severity="note"))
    body = _Reader(graph, settings).statements()
    return st.Definition(_name(graph.name), tuple(body), tuple(notes))


class _Reader:
    def __init__(self, graph: Graph, settings: Settings) -> None:
        self.graph, self.settings = graph, settings
        self.params: dict[str, st.Param] = {}
        # The nodes that have a class of netlang's are only there for the eye.
        self.roles = {id: setting(node.own, "class") for id, node in graph.nodes.items()}
        self.into_formulas = {id: list[Delay]() for id in self.roles if self.roles[id] == "formula"}
        self.nodes = {
            id: _name(node.id)
            for id, node in graph.nodes.items()
            if self.roles[id] not in ("caption", "gap", "sum", "constant", "delay")
        }

    def statements(self) -> Iterator[st.Statement]:
        given = {id: list(self._attributes(self.graph.nodes[id])) for id in self.nodes}
        edges = list(self._edges(given))
        equations = list(self._equations())
        yield from self._layers(given)
        yield from (st.Nodes((self.nodes[id],), tuple(given[id])) for id in self.nodes)
        yield from edges
        yield from equations
        for title in _label(self.settings, ""):
            yield st.Title(str(title.value), title.span)
        if extra := self.settings.get("statements"):
            for net in parse(f"net {{{unescaped(extra.text)}\n}}", "file", extra.span):
                for found in net.statements:
                    if isinstance(found, st.Param):
                        found = self.params.pop(found.name.text, found)
                    yield found
        yield from (self.params[name] for name in sorted(self.params))

    def _layers(self, given: dict[str, list[st.Attribute]]) -> Iterator[st.Statement]:
        """A softmax moves from the neurons to their layer: by choice, to one that is so marked."""
        layers: list[list[str]] = []
        for scope in self.graph.subgraphs:
            found = re.fullmatch(r"(?:cluster|layer)_(.+)", unescaped(scope.name))
            ids = [id for id in scope.members if id in self.nodes]
            if found and ids:
                name, own = st.Name(found[1], self.graph.name.span), scope.defaults.get("graph", {})
                yield st.Declare(name, tuple(self.nodes[id] for id in ids))
                captions = [id for id in scope.members if self.roles[id] == "caption"]
                shown = self.graph.nodes[captions[0]].own if captions else own
                if look := (*_label(shown, name.text), *_color(shown)):
                    yield st.Nodes((name,), look)
                layers.insert(0 if "softmax" in own else len(layers), ids)
        for ids in layers:
            activations = (a for id in ids for a in given[id] if a.name == "activation")
            softmax = [a for a in activations if a.value in OF_LAYERS]
            if len(softmax) == len(ids) and len({str(a.value) for a in softmax}) == 1:
                for id, activation in zip(ids, softmax, strict=True):
                    given[id].remove(activation)
                yield st.Nodes(tuple(self.nodes[id] for id in ids), (softmax[0],))

    def _attributes(self, node: Node) -> Iterator[st.Attribute]:
        own = node.own
        if keys := sorted(node.inherited.keys() & {*_NUMBERS, "activation"}):
            hint = "give it to each node that it is meant for"
            raise error(
                f"in this graph, '{keys[0]}' has no default", node.inherited[keys[0]].span, hint
            )
        if label := own.get("label"):
            lines, height = _lines(label, node.id.text), _height(own)
            yield from _label(own, self.nodes[node.id.text].text, lines[:height])
            for line in map(str.strip, lines[height:]):
                start = _START.fullmatch(line)
                if start and node.id.text not in self.into_formulas:
                    yield attribute("start", self._number(start[1], label.span), label.span)
                elif _says_something(line) and node.id.text not in self.into_formulas:
                    yield from self._line(line, label.span)
        yield from _color(own)
        for key, id in own.items():
            if key in ("activation", "heading", "part"):
                yield attribute(key, unescaped(id.text), id.span)
            elif key == "classes" and _TEXTS.fullmatch(unescaped(id.text)):
                # Read as the name of a number, CO₂ would lose its subscript.
                names = map(unquoted, QUOTED.findall(unescaped(id.text)))
                yield attribute(key, [Symbol(name) for name in names], id.span)
            elif key in _NUMBERS:
                yield attribute(key, parse(unescaped(id.text), "value", id.span).value, id.span)

    def _equations(self) -> Iterator[st.Statement]:
        names = {name.text for name in self.nodes.values()}
        for id, sources in self.into_formulas.items():
            label, words = self.graph.nodes[id].own.get("label"), []
            span = label.span if label else self.graph.nodes[id].id.span
            height = _height(self.graph.nodes[id].own)
            for line in map(str.strip, _lines(label, id)[height:] if label else []):
                if formulas.NAMED_NUMBER.fullmatch(line):
                    self._number(line, span)
                elif _says_something(line):
                    words.append(line)
            if not words:
                raise error("this node has no formula", span, 'put it under the name: "q\\nx + y"')
            equation = formulas.equation(self.nodes[id], " ".join(words), sources, span)
            formulas.check_edges(equation, sources, names, self.params, span)
            yield equation

    def _line(self, line: str, span: Span) -> Iterator[st.Attribute]:
        if line == "no bias":
            yield attribute("bias", [], span)
        elif found := _BIAS.fullmatch(line):
            key = "bias" if found[1].startswith("b") else "threshold"
            yield attribute(key, self._number(found[2], span), span)
        elif found := _ACTIVATION.fullmatch(line):
            yield attribute("activation", unquoted(found[1]), span)
            if found[2]:
                yield attribute("slope", self._number(found[2], span), span)
        else:
            hint = 'the lines of a label are a name, an activation and a bias: "y\\nstep\\nb = -1"'
            raise error(f"'{line[:40]}' is neither an activation nor a bias", span, hint)

    def _edges(self, given: dict[str, list[st.Attribute]]) -> Iterator[st.Edges]:
        seen = (e for e in self.graph.edges if "invis" not in setting(e.settings, "style"))
        edges = list(map(pruning.as_drawn, seen))
        neuron_of = self._sums(edges)
        boxes = delays.boxes(self.graph, self.roles, edges)
        for edge in edges:
            if self.roles[edge.source] == "sum" or edge.target in boxes:
                continue
            target = neuron_of.get(edge.target, edge.target)
            if target not in self.nodes or self.roles[edge.source] in ("caption", "gap"):
                raise error("this edge does not join two of the net's nodes", edge.span)
            weight, look = self._weight(edge)
            if box := boxes.get(edge.source):
                look.append(attribute("delay", box.steps, edge.span))
                edge = edge._replace(source=box.node)
            if target in self.into_formulas:
                if weight is not None or edge.source not in self.nodes:
                    hint = "write the number in the formula"
                    raise error("an edge into a formula has no weight", edge.span, hint)
                steps = sum(a.value for a in look if a.name == "delay" and isinstance(a.value, int))
                self.into_formulas[target].append(Delay(self.nodes[edge.source].text, steps))
            elif self.roles[edge.source] == "constant":
                if any(given.name == "delay" for given in look):
                    raise error(
                        "a constant is the same at every step", edge.span, "remove the delay"
                    )
                bias = weight if _constant(self.graph.nodes[edge.source]) == 1 else negate(weight)
                given[target].append(attribute("bias", bias, edge.span))
            else:
                attributes = (attribute("weight", weight, edge.span), *look, *_color(edge.own))
                chain = (self.nodes[edge.source],), (self.nodes[target],)
                yield st.Edges(chain, attributes, edge.span, inherits=False)
        if "biases" in setting(self.settings, "omits"):
            for id in {edge.target for edge in edges} & (given.keys() - self.into_formulas.keys()):
                if not any(a.name in ("bias", "threshold") for a in given[id]):
                    given[id].append(st.Attribute("bias", None))

    def _sums(self, edges: list[Edge]) -> dict[str, str]:
        """The neuron that each Σ belongs to."""
        neuron_of: dict[str, str] = {}
        for edge in edges:
            if self.roles[edge.source] == "sum":
                if edge.source in neuron_of or edge_label(edge.settings):
                    hint = "it is a part of its neuron; put weights on the edges into it"
                    raise error("one edge leaves a Σ, and it has no label", edge.span, hint)
                neuron_of[edge.source] = edge.target
        return neuron_of

    def _weight(self, edge: Edge) -> tuple[Value, list[st.Attribute]]:
        """`0.5`, or with the author's label before it, `α = 0.5`."""
        label = edge_label(edge.settings) or edge.own.get("label")  # the author's may be blank
        lines, look = _lines(label) if label else [], []
        own = _height(edge.own) if "text" in edge.own else 0
        if len(lines) > own and (delay := delays.LINE.fullmatch(lines[-1])):
            look.append(attribute("delay", int(delay[1]), edge.span))
            lines.pop()
        words = " ".join(lines)
        if "text" in edge.own:
            source = unescaped(edge.own["text"].text)
            if found := re.fullmatch(rf" *{re.escape(shown_label(source))}(?: *=(.*))?", words):
                words = found[1] or ""
                look.append(attribute("label", source, edge.span))
        if label is None or not words.strip():
            return None, look
        return self._number(words, label.span), look

    def _number(self, words: str, span: Span) -> Value:
        """`0.5`, `?`, `w₁` or `w₁ = 0.5`."""
        named = _NAMED.fullmatch(words)
        value = parse((named[1] if named else words).strip(), "value", span).value
        number = parse(named[2].strip(), "value", span).value if named else None
        if isinstance(value, Symbol) and isinstance(number, Number):
            number = negate(number) if value.negated else number
            first = self.params.setdefault(value.name, st.Param(st.Name(value.name, span), number))
            if first.value != number:
                hint = "a name is one number: change it everywhere, or write this one without it"
                raise error(f"'{value.name}' has another value elsewhere", span, hint)
        elif named or isinstance(value, list | st.Matrix):
            hint = "write a number such as -0.5, a name such as w1, or w1 = 6"
            raise error(f"'{words[:40]}' is not a number", span, hint)
        found: Value = value
        return found


def _says_something(line: str) -> bool:
    """A line such as `= 1` is only the value on one row."""
    return bool(line) and not line.startswith("=")


def _name(id: Id) -> st.Name:
    return st.Name(st.plain_name(unescaped(id.text)), id.span)


def _lines(label: Id, node: str = "") -> list[str]:
    if label.is_html:
        parts = re.split(r"(?i)<br\b[^>]*>", label.text)
        return [text.words(label._replace(text=part)) for part in parts]
    return unescaped(label.text, unescaped(node)).split("\n")


def _height(own: Settings) -> int:
    """How many lines of a node's label are the author's own."""
    return shown_label(unescaped(own["text"].text), "\n").count("\n") + 1 if "text" in own else 1


def _label(own: Settings, name: str, lines: list[str] | None = None) -> Iterator[st.Attribute]:
    """What is shown decides. `text` only tells how that was typed."""
    if "label" not in own:
        return
    lines = lines or _lines(own["label"])
    shown = "\n".join(lines)
    if "text" in own and shown_label(unescaped(own["text"].text), "\n") == shown:
        yield attribute("label", unescaped(own["text"].text), own["text"].span)
    elif st.plain_name(shown) != name:
        yield attribute("label", typed(lines), own["label"].span)


def _color(own: Settings) -> Iterator[st.Attribute]:
    """Defaults are the theme's, and no part of the net. `css` tells how a colour was typed."""
    if color := own.get("color"):
        if "css" in own and shown_color(own["css"].text) == color.text:
            color = own["css"]
        yield attribute("color", color.text, color.span)


def _constant(node: Node) -> int:
    value = labels.constant(text.caption(node))
    if value is None:
        raise error("a constant is 1 or -1", node.id.span, "put the bias on its edge")
    return value
