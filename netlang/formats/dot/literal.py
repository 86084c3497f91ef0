"""A graph that is marked `netlang=1`, as `draw` writes it. Nothing in it is guessed at."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from netlang.errors import Diagnostic, Span, error, spelt
from netlang.formats.dot import labels
from netlang.formats.dot.graph import DotGraph, DotNode, Edge, Id, Settings, setting
from netlang.formats.dot.labels import caption, edge_label, edge_labels, title
from netlang.formats.dot.spelling import is_function_sign, shown_color, shown_label, unescaped
from netlang.formats.dot.units import attribute
from netlang.ir.network import Delay, Symbol, Value, negate
from netlang.ir.words import QUOTED, in_source, typed, unquoted
from netlang.language import statements as st
from netlang.language import writer
from netlang.language.reader import parse
from netlang.maths.activations import OF_LAYERS
from netlang.maths.formula import Formula, Operation
from netlang.maths.numbers import Number

# The marks of a delay: a line `(t−1)` in an edge's label, or a box z⁻¹ marked `class=delay`.

LINE = re.compile(r" *\( *t *[-−] *([0-9]{1,9}) *\) *")
_POWER = re.compile(r"z\^?[-−]([0-9]{1,9})")


def delay_boxes(graph: DotGraph, roles: Mapping[str, str], edges: list[Edge]) -> dict[str, Delay]:
    """By the id of each box, the node that leads into it and the steps."""
    found = {}
    for id in (id for id in roles if roles[id] == "delay"):
        node, into = graph.nodes[id], [edge for edge in edges if edge.target == id]
        mark = unescaped(node.label.text).split("\n")[0]
        power = _POWER.fullmatch(unicodedata.normalize("NFKC", mark))
        if power is None:
            raise error("this box does not tell its delay", node.label.span, "label it z⁻¹ or z^-1")
        is_from_a_node = len(into) == 1 and roles[into[0].source] in ("", "formula")
        if not is_from_a_node or edge_label(into[0].settings):
            hint = "put the weights on the edges out of it"
            raise error(
                "one edge leads from a node into a delay, with no label", node.id.span, hint
            )
        found[id] = Delay(into[0].source, int(power[1]))
    return found


# A node marked `class=formula`, whose label has a formula, or an operator for its edges.

NAMED_NUMBER = re.compile(rf"(\w+|{QUOTED.pattern}) = \S+")
_BETWEEN = ("+", "×", "*")


def equation_in(name: st.Name, words: str, sources: list[Delay], span: Span) -> st.Equation:
    """`sources` are where the edges into the node start. A plain edge has a delay of 0 steps."""
    operands = [_shown(x._replace(node=writer.guarded_name(x.node))) for x in sources]
    if not sources and re.fullmatch(r"[-−]?[0-9][0-9./e+−-]*", words):  # a start, once unrolled
        words = f"{words} + 0"
    elif words in _BETWEEN:
        words = f" {words} ".join(operands)
    elif words == "−" and len(operands) == 1:
        words = f"-{operands[0]}"
    elif is_function_sign(words, [source.node for source in sources]):
        words = f"{words}({', '.join(operands)})"
    (net,) = parse(f"net {{{in_source(name.text)} = {words}\n}}", "file", span)
    match net.statements:
        case (st.Equation() as found,):
            # The builder would look for numbers such as 2e1 in all the DOT that the span covers.
            return found._replace(members=(name,), right=found.right._replace(span=None))
    raise error("this label holds more than a formula", span)


def check_edges(
    equation: st.Equation,
    sources: list[Delay],
    nodes: set[str],
    params: Collection[str],
    span: Span,
) -> None:
    """The picture and the formula must agree, or an edit of one would be lost."""
    named = set(_named(equation.right.formula, nodes, params))
    if odd := sorted(named.symmetric_difference(sources)):
        hint = "an edge leads in from each node that the formula names, and from no other"
        message = f"this formula and the edges into it disagree about '{_shown(odd[0])}'"
        raise error(message, span, hint)


def _named(formula: Formula, nodes: set[str], params: Collection[str]) -> Iterator[Delay]:
    for part in st.pieces(formula):
        if isinstance(part, st.Mention) and isinstance(part.member, st.Name):
            word = part.member.text
            node = word if word in nodes else word.rstrip("⁰¹²³⁴⁵⁶⁷⁸⁹")  # x²
            if node in nodes and word not in params:
                yield Delay(node, 0)
        elif isinstance(part, st.Applied) and part.name.text in nodes and "t" not in nodes:
            match [argument.formula for argument in part.arguments]:
                case [Operation("+", (st.Mention(st.Name("t")), int(back)))]:
                    yield Delay(part.name.text, -back)


def _shown(source: Delay) -> str:
    return source.shown if source.steps else source.node


# What in a drawing is only there for the eye, and so no part of the network.


def visible_edges(graph: DotGraph) -> list[Edge]:
    """Each points as its arrow does."""
    paper = setting(graph.top.inherited("graph"), "bgcolor")
    return [as_drawn(edge) for edge in graph.edges if not _is_invisible(edge.settings, paper)]


def decorations(graph: DotGraph, edges: list[Edge]) -> set[str]:
    """The nodes that stand for nothing: ellipses, invisible nodes, legends and headings."""
    ellipses = {name for name, node in graph.nodes.items() if labels.is_ellipsis(caption(node))}
    unseen = {name for name, node in graph.nodes.items() if _is_unseen(node)}
    _check_unseen(edges, unseen, ellipses)
    remarks = {name for name, node in graph.nodes.items() if _is_heading(node)}
    for scope in graph.subgraphs:
        if re.fullmatch(r"(?i)(cluster_?)?(legend|key):?", title(scope) or scope.name):
            remarks.update(scope.members)
    # A remark may point at another. One that is wired into the net is a part of it.
    wired = [edge for edge in edges if (edge.source in remarks) != (edge.target in remarks)]
    return ellipses | unseen | (remarks - ends(wired))


def ends(edges: list[Edge]) -> set[str]:
    return {edge.source for edge in edges} | {edge.target for edge in edges}


def without(nodes: set[str], edges: list[Edge]) -> list[Edge]:
    return [edge for edge in edges if edge.source not in nodes and edge.target not in nodes]


def _check_unseen(edges: list[Edge], unseen: set[str], ellipses: set[str]) -> None:
    """An arrow out of nowhere may mark an input. It may not bring a value of its own."""
    fed = Counter(edge.target for edge in edges)
    for edge in edges:
        if edge.source not in unseen:
            continue
        if fed[edge.source] or edge_labels(edge.settings):
            message = f"it is unclear what comes from the invisible node '{edge.source}'"
            raise error(message, edge.span, "make the node visible; for a bias, label it 1")
        if fed[edge.target] > 1 and edge.target not in ellipses:
            hint = "make the node visible, as an input or with the label 1 for a bias"
            raise error(f"an invisible node feeds the neuron '{edge.target}'", edge.span, hint)


def _is_invisible(settings: Settings, paper: str) -> bool:
    if "invis" in setting(settings, "style"):
        return True
    color = setting(settings, "color")
    is_clear = bool(re.fullmatch(r"none|transparent|invis|#.{6}00", color))
    is_white = color in ("white", "#ffffff") and paper in ("", "white", "#ffffff", "transparent")
    is_thin = setting(settings, "penwidth") in ("0", "0.0")
    return (is_clear or is_white or is_thin) and not edge_labels(settings)


def _is_unseen(node: DotNode) -> bool:
    is_blank = node.shape in ("none", "plain", "plaintext") and not caption(node)
    return is_blank or "invis" in setting(node.settings, "style")


def _is_heading(node: DotNode) -> bool:
    is_title = re.search(r"(?i)\blayers?\b|^(inputs|outputs|hidden)$", caption(node))
    return bool(is_title) and not node.has_outline


def as_drawn(edge: Edge) -> Edge:
    way = setting(edge.settings, "dir")
    if way == "both":
        head, tail = (setting(edge.settings, end) != "none" for end in ("arrowhead", "arrowtail"))
        if head and tail:
            hint = "values flow one way; remove dir=both"
            raise error("this edge points both ways", edge.span, hint)
        way = "back" if tail else "forward"
    return edge._replace(source=edge.target, target=edge.source) if way == "back" else edge


# Reading the marked graph.

_NUMBERS = ("bias", "threshold", "slope", "values", "classes", "start")
_BIAS = re.compile(r"(b|bias|θ|theta|threshold) *= *(.*)")
_ACTIVATION = re.compile(rf"(\w+|{QUOTED.pattern}) *(?:\((.*)\))?")
_START = re.compile(r"start *= *(.*)")
_TEXTS = re.compile(rf"\[{QUOTED.pattern}(?:, {QUOTED.pattern})*\]")
_NAMED = re.compile(r'(.+?)=([^="]+)')


def definition(graph: DotGraph) -> st.Definition:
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
    def __init__(self, graph: DotGraph, settings: Settings) -> None:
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
        for label in _label(self.settings, ""):
            yield st.Title(str(label.value), label.span)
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

    def _attributes(self, node: DotNode) -> Iterator[st.Attribute]:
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
                if NAMED_NUMBER.fullmatch(line):
                    self._number(line, span)
                elif _says_something(line):
                    words.append(line)
            if not words:
                raise error("this node has no formula", span, 'put it under the name: "q\\nx + y"')
            equation = equation_in(self.nodes[id], " ".join(words), sources, span)
            check_edges(equation, sources, names, self.params, span)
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
        edges = list(map(as_drawn, seen))
        neuron_of = self._sums(edges)
        boxes = delay_boxes(self.graph, self.roles, edges)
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
        if len(lines) > own and (delay := LINE.fullmatch(lines[-1])):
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
        elif named or not isinstance(value, Number | Symbol | None):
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
        return [labels.words(label._replace(text=part)) for part in parts]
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


def _constant(node: DotNode) -> int:
    value = labels.constant(labels.caption(node))
    if value is None:
        raise error("a constant is 1 or -1", node.id.span, "put the bias on its edge")
    return value
