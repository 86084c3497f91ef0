"""The nodes of a drawing as units, each of which knows what feeds it and what it feeds."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from netlang.build import statements as st
from netlang.build.findings import Findings
from netlang.errors import Span, error
from netlang.read.dot import labels, text
from netlang.read.dot.graph import Edge, Node, Scope
from netlang.read.dot.weights import Weight, weight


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


def members(scope: Scope, units: Units) -> list[Unit]:
    return list(dict.fromkeys(units[name] for name in scope.members if name in units))


def check_is_one_unit(node: Node) -> None:
    """A neuron's boxes may hold its name, its sum, its bias and its activation, once each."""
    kinds = Counter(map(_kind_of_field, text.fields(node)))
    size = r"(?i)(?<![\w.])([2-9]|[1-9][0-9]+) (neurons|units|nodes)\b|\b(dense|linear) ?\( ?[0-9]"
    if max(kinds.values(), default=0) > 1:
        message = f"'{node.id.text}' has several fields, which may be one node or a whole layer"
    elif re.search(size, text.caption(node)):
        message = f"'{node.id.text}' seems to stand for a whole layer"
    else:
        return
    hint = "draw a node for each input and neuron, and a layer as: subgraph cluster_h { h1 h2 }"
    raise error(message, node.settings.get("label", node.id).span, hint)


def _kind_of_field(words: str) -> str:
    if labels.stated_bias(words):
        return "bias"
    if labels.is_sum(words):
        return "sum"
    if labels.activations(words) or labels.is_unnamed_function(words):
        return "activation"
    return "name"


def connect(units: Units, edges: list[Edge], has_labels: bool) -> None:
    findings = Findings()
    weights: dict[int, Weight | None] = {}  # the edges of one statement share their settings
    for edge in edges:
        key = id(edge.settings)
        if key not in weights:
            weights[key] = None
            with findings.carrying_on():
                if has_labels:
                    weights[key] = weight(edge.settings)
                elif "weight" in edge.settings:
                    weights[key] = weight({"label": edge.settings["weight"]})
        source, target = units[edge.source], units[edge.target]
        if source not in target.feeds:
            source.targets.append(target)
        elif weights[key] or target.feeds[source].weight:
            what = f"the edge {source.name} -> {target.name}"
            findings.twice(what, edge.span, target.feeds[source].span)
        target.feeds[source] = Feed(weights[key], edge.span)
    findings.raise_errors()
