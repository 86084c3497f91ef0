"""The nodes of a drawing as units, each of which knows what feeds it and what it feeds."""

from dataclasses import dataclass, field
from typing import NamedTuple

from netlang.builder import statements as st
from netlang.builder.findings import Findings
from netlang.errors import Span
from netlang.read.dot import labels, text
from netlang.read.dot.graph import Edge, Node, Scope
from netlang.read.dot.weights import Weight, edge_label, weight


class Feed(NamedTuple):
    weight: Weight | None
    span: Span


@dataclass(eq=False)
class Unit:
    """An input, a constant or a neuron. It may have been drawn as several nodes."""

    node: Node
    name: str
    label: str | None
    is_sum: bool
    activation: st.Attribute | None = None
    attributes: list[st.Attribute] = field(default_factory=list)
    feeds: "dict[Unit, Feed]" = field(default_factory=dict)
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
        return text.caption(self.node)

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


def unit_of(node: Node) -> Unit:
    caption = text.caption(node)
    if node.id.is_html:
        name = text.bare(text.words(node.id))
    else:
        name = st.plain_name(" ".join(node.id.text.split()).rstrip("\\"))
    is_labelled = "label" in node.settings and node.settings["label"].text != r"\N"
    label = caption if is_labelled or node.id.is_html else None
    return Unit(node, name, label, labels.is_sum(caption))


def attribute(name: str, value: st.Setting, span: Span) -> st.Attribute:
    return st.Attribute(name, value, span, span)


def members(scope: Scope, units: Units) -> list[Unit]:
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
                if label and text.words(label):
                    weights[key] = weight(label)
        source, target = units[edge.source], units[edge.target]
        if source not in target.feeds:
            source.targets.append(target)
        elif not weights[key]:
            continue  # drawn for its place, and given its weight in another statement
        elif target.feeds[source].weight:
            what = f"the edge {source.name} -> {target.name}"
            findings.twice(what, edge.span, target.feeds[source].span)
        target.feeds[source] = Feed(weights[key], edge.span)
    findings.raise_errors()
