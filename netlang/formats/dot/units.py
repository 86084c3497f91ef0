"""The nodes of a drawing as units, each of which knows what feeds it and what it feeds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from netlang.errors import Span, error, listing
from netlang.formats.dot import labels
from netlang.formats.dot.graph import DotGraph, DotNode, Edge, Id, Subgraph
from netlang.formats.dot.labels import Weight, edge_label, may_be_a_matrix, weight_in
from netlang.ir.network import Symbol, Value, negate
from netlang.language import statements as st
from netlang.language.reader import parse, setting_of
from netlang.language.sets import ENDS
from netlang.language.statements import Findings
from netlang.maths.activations import OF_LAYERS, activation_named
from netlang.maths.numbers import Number, simplest


class Incoming(NamedTuple):
    weight: Weight | None
    span: Span


@dataclass(eq=False)
class Unit:
    """An input, a constant or a neuron. It may have been drawn as several nodes."""

    node: DotNode
    name: str
    label: str | None
    is_sum: bool
    activation: st.Attribute | None = None
    attributes: list[st.Attribute] = field(default_factory=list)
    feeds: "dict[Unit, Incoming]" = field(default_factory=dict)
    targets: "list[Unit]" = field(default_factory=list)
    constant: int | None = None
    caption_id: str | None = None  # of the node that was only its caption

    @property
    def span(self) -> Span:
        return self.node.id.span

    @property
    def member(self) -> st.Name:
        return st.Name(self.name, self.span)

    @property
    def words(self) -> str:
        return self.label or self.name

    @property
    def caption(self) -> str:
        return labels.caption(self.node)

    @property
    def is_hidden(self) -> bool:
        return bool(self.feeds and self.targets)

    @property
    def is_source(self) -> bool:
        return bool(self.targets) and not self.feeds

    @property
    def has_bias(self) -> bool:
        return any(attribute.name in ("bias", "threshold") for attribute in self.attributes)


Units = dict[str, Unit]  # by the id of each node, in the order of first mention


def unit_of(node: DotNode) -> Unit:
    caption = labels.caption(node)
    if node.id.is_html:
        name = labels.bare(labels.words(node.id))
    else:
        name = st.plain_name(" ".join(node.id.text.split()).rstrip("\\"))
    is_labelled = "label" in node.settings and node.settings["label"].text != r"\N"
    label = caption if is_labelled or node.id.is_html else None
    return Unit(node, name, label, labels.is_sum(caption))


def attribute(name: str, value: st.Setting, span: Span) -> st.Attribute:
    return st.Attribute(name, value, span, span)


def members(scope: Subgraph, units: Units) -> list[Unit]:
    return list(dict.fromkeys(units[name] for name in scope.members if name in units))


def connect(units: Units, edges: list[Edge], has_labels: bool) -> None:
    findings = Findings()
    weights: dict[int, Weight | None] = {}  # the edges of one statement share their settings
    for edge in edges:
        key = id(edge.settings)
        if key not in weights:
            weights[key] = None
            with findings.carrying_on():
                label = edge_label(edge.settings) if has_labels else edge.settings.get("weight")
                if label and labels.words(label):
                    weights[key] = weight_in(label)
        source, target = units[edge.source], units[edge.target]
        if source not in target.feeds:
            source.targets.append(target)
        elif not weights[key]:
            continue  # drawn for its place, and given its weight in another statement
        elif target.feeds[source].weight:
            what = f"the edge {source.name} -> {target.name}"
            findings.twice(what, edge.span, target.feeds[source].span)
        target.feeds[source] = Incoming(weights[key], edge.span)
    findings.raise_errors()


# What a node's attributes and label say of its bias and its activation.


def read_settings(unit: Unit) -> None:
    """Defaults for neurons pass the inputs by, as they do in a net."""
    node = unit.node
    applicable = ("bias", "threshold", "slope") if unit.feeds else ("values",)
    for key in ("bias", "threshold", "slope", "values"):
        settings = node.settings if key in applicable else node.own
        if given := settings.get(key):
            value = setting_of(parse(given.text, "value", given.span))
            unit.attributes.append(attribute(key, value, given.span))
    if unit.feeds:
        _read_labels(unit)
    if given := node.own.get("activation"):
        name = activation_named(given.text, given.span).name
        if unit.activation and not name.startswith(str(unit.activation.value)):
            message = f"the label says {unit.activation.value}, but this says {name}"
            raise error(message, given.span, "keep one of the two")
        unit.activation = attribute("activation", name, given.span)


def _read_labels(unit: Unit) -> None:
    node = unit.node
    label, words = node.label, labels.caption(node)
    _read_bias(unit, label, words)
    if beside := node.settings.get("xlabel"):
        _read_bias(unit, beside, labels.words(beside))
        words = f"{words} {labels.words(beside)}"
    if not ("activation" in node.own and labels.is_variant(words)):
        unit.activation = activation_in(label, words)


def _read_bias(unit: Unit, label: Id, words: str) -> None:
    if stated := labels.stated_bias(words):
        key, digits = stated
        number = labels.number(digits, label.span)
        if number is None:
            raise error(f"'{digits}' is not a number", label.span, "write it as in -0.5")
        if not any(given.name == key and given.value == number for given in unit.attributes):
            unit.attributes.append(attribute(key, number, label.span))
        if unit.label == words:  # the figure will show the bias itself
            unit.label = labels.without_bias(words) or None
    elif re.search(r"[<>≤≥]=? ?[-+−]?[0-9.]*[1-9]", words) and not unit.has_bias:
        hint = "add attributes too: threshold=2, and activation=step for > or step_ge for ≥"
        raise error("this label seems to hold a threshold", label.span, hint)


def activation_in(label: Id, words: str) -> st.Attribute | None:
    found = sorted(labels.activations(words))
    if not found:
        return None
    if labels.is_variant(words):
        hint = (
            "if netlang has it, name it in an attribute too, as in activation=leaky_relu, slope=0.2"
        )
        raise error(f"'{words[:40]}' may not be netlang's {found[0]}", label.span, hint)
    if len(found) > 1:
        raise error(f"this label names {listing(found)}", label.span, "a neuron has one activation")
    return attribute("activation", found[0], label.span)


# Units as the statements that a .net file would have.


def name_apart(units: list[Unit]) -> None:
    findings = Findings()
    taken: dict[str, Unit] = {}
    for unit in units:
        if unit.name.lower() in ENDS and unit.is_hidden:
            unit.name += "_"  # only an input or an output can take the name of those layers
        first = taken.setdefault(unit.name, unit)
        if first is not unit:
            findings.twice(f"the name '{unit.name}'", unit.span, first.span)
    findings.raise_errors()


def params(units: list[Unit]) -> Iterator[st.Param]:
    """One for each weight such as `w1=6`."""
    signals = {labels.bare(unit.words) for unit in units if unit.constant is None}
    first_use: dict[str, Weight] = {}
    stated = set()
    for weight in (feed.weight for unit in units for feed in unit.feeds.values()):
        if weight is None or not isinstance(weight.value, Symbol):
            continue
        name = weight.value.name
        if name in signals:
            hint = "an edge's label is its weight; remove this one, or rename it"
            raise error(f"'{name}' names a node, not a weight", weight.span, hint)
        if first_use.get(name) is weight and may_be_a_matrix(weight):
            message = f"'{name}' may be one weight that these edges share, or a matrix of weights"
            hint = "for a matrix, remove the label; for one weight, use a name such as w"
            raise error(message, weight.span, hint)
        first = first_use.setdefault(name, weight)
        if bool(first.label) != bool(weight.label):
            message = f"this weight and another that is written differently are both '{name}'"
            raise error(message, weight.span, "write them alike if they are one, or rename one")
        if weight.known is not None and (name, weight.known) not in stated:
            stated.add((name, weight.known))
            yield st.Param(st.Name(name, weight.span), weight.known)


def edges_into(unit: Unit) -> Iterator[st.Edges]:
    for source, (weight, span) in unit.feeds.items():
        if source.constant is not None:
            continue
        attributes = [st.Attribute("weight", weight.value if weight else None)]
        if weight and weight.label:
            attributes.append(st.Attribute("label", weight.label))
        yield st.Edges(((source.member,), (unit.member,)), tuple(attributes), span)


def node_statement(unit: Unit) -> st.Nodes:
    attributes = list(unit.attributes)
    if constants := [source for source in unit.feeds if source.constant is not None]:
        span = unit.feeds[constants[0]].span
        attributes.append(st.Attribute("bias", _bias(unit, constants), span))
    elif unit.feeds and not unit.has_bias:
        attributes.append(st.Attribute("bias", None))
    default = unit.node.inherited.get("activation")
    if unit.activation:
        attributes.append(unit.activation)
    elif unit.feeds and default:
        attributes.append(attribute("activation", default.text, default.span))
    if unit.label is not None and _says_more(unit, unit.label):
        attributes.append(st.Attribute("label", labels.shown(unit.label)))
    return st.Nodes((unit.member,), tuple(attributes))


def _says_more(unit: Unit, label: str) -> bool:
    """Whether a figure without this label would lack something."""
    if unit.feeds and labels.is_only_a_sign(label):
        return False
    return (
        labels.bare(label) != unit.name
        or labels.has_superscript(label)
        or labels.shown(label) != label
    )


def _bias(unit: Unit, constants: list[Unit]) -> Value:
    terms = []
    for source in constants:
        weight = unit.feeds[source].weight
        value = weight.value if weight else None
        terms.append(value if source.constant == 1 else negate(value))
    if len(terms) == 1:
        return terms[0]
    numbers = [Fraction(term) for term in terms if isinstance(term, Number)]
    if len(numbers) < len(terms):
        span = unit.feeds[constants[1]].span
        raise error("two constants feed this neuron", span, "a neuron has one bias")
    return simplest(sum(numbers, Fraction(0)))


# The inputs, the outputs and the clusters of a drawing as layers.


@dataclass
class Cluster:
    name: str  # empty if the drawing has no word for it
    members: list[Unit]
    captions: list[str] = field(default_factory=list)


def spread_activations(graph: DotGraph, units: Units) -> None:
    """An activation in a cluster's label is that of its neurons. The innermost cluster decides."""
    for cluster in reversed(graph.clusters):
        for unit in members(cluster, units):
            if cluster.label and unit.feeds and not unit.activation:
                unit.activation = activation_in(cluster.label, labels.title(cluster))


def declarations(
    graph: DotGraph, units: Units, inputs: list[Unit], outputs: list[Unit]
) -> list[st.Declare]:
    """A softmax moves from the neurons to their layer."""
    taken = {unit.name for unit in units.values()}
    found = []
    for layer in _layers(graph, units, inputs, outputs):
        attributes = _take_softmax(layer.members)
        if layer.captions:
            attributes.append(st.Attribute("label", labels.shown(": ".join(layer.captions))))
        names = tuple(unit.member for unit in layer.members)
        if layer.name in ENDS and layer.captions and len(names) == 1:
            # On a lone input or output a label would be the node's, so the caption needs a layer.
            found.append(st.Declare(st.Name(layer.name), names))
            layer.name = ""
        if layer.name in ENDS:
            found.append(st.Declare(st.Name(layer.name), names, tuple(attributes)))
        elif layer.name or attributes:
            name = _unused(layer.name or "group", taken)
            taken.add(name)
            found.append(st.Declare(st.Name(name), names, tuple(attributes)))
    return found


def _layers(
    graph: DotGraph, units: Units, inputs: list[Unit], outputs: list[Unit]
) -> list[Cluster]:
    layers = {frozenset(inputs): Cluster("input", inputs)}
    layers[frozenset(outputs)] = Cluster("output", outputs)
    for cluster in graph.clusters:
        inside = [unit for unit in members(cluster, units) if unit.constant is None]
        if not inside:
            continue
        layer = layers.setdefault(frozenset(inside), Cluster(_name(cluster), inside))
        if labels.title(cluster):
            layer.captions.append(labels.title(cluster))
    return list(layers.values())


def _name(cluster: Subgraph) -> str:
    name = re.sub(r"(?i)^cluster_?|[\0-\x1f\\]", "", cluster.name)
    if name.lower() in ENDS:
        return f"{name}_layer"
    if name[:1].isalpha():
        return name
    # A figure shows a layer's name where there is no caption, and that must be the author's word.
    return f"layer{name}" if labels.title(cluster) else ""


def _unused(name: str, taken: set[str]) -> str:
    if name in taken:
        name += "_layer"
    candidate, count = name, 1
    while candidate in taken:
        count += 1
        candidate = f"{name}{count}"
    return candidate


def _take_softmax(units: list[Unit]) -> list[st.Attribute]:
    found = [unit.activation for unit in units if unit.activation]
    kinds = {str(activation.value) for activation in found}
    if len(found) < len(units) or len(kinds) != 1 or kinds.isdisjoint(OF_LAYERS):
        return []
    for unit in units:
        unit.activation = None
    return found[:1]
