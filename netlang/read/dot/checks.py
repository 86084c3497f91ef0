"""Nodes that cannot be one input or one neuron: whole layers, operations and weights."""

import re
from collections import Counter

from netlang.errors import error
from netlang.read.dot import labels, text
from netlang.read.dot.graph import Node
from netlang.read.dot.units import Unit


def check_is_one_unit(node: Node) -> None:
    """A neuron's boxes may hold its name, its sum, its bias and its activation, once each."""
    kinds = Counter(map(_kind_of_field, text.fields(node)))
    size = r"(?i)(?<![\w.])([2-9]|[1-9][0-9]+) (neurons|units|nodes)\b|\b(dense|linear) ?\( ?[0-9]"
    has_more_ports = node.shape in text.RECORDS and len(node.ports) > max(kinds.total(), 1)
    if has_more_ports or max(kinds.values(), default=0) > 1:
        message = f"'{node.id.text}' has several fields, which may be one node or a whole layer"
    elif re.search(size, text.caption(node)):
        message = f"'{node.id.text}' seems to stand for a whole layer"
    else:
        return
    hint = "draw a node for each input and neuron, and a layer as: subgraph cluster_h { h1 h2 }"
    raise error(message, node.label.span, hint)


def check_is_a_neuron(unit: Unit) -> None:
    """A drawing of a computation has nodes that no neuron can stand for."""
    words = text.bare(unit.caption)
    if re.fullmatch(r"(?i)[*×⊗∏]|mul|matmul|(arg ?)?max|dropout|batch ?norm\w*", words):
        message = f"'{unit.name}' seems to be an operation, and not a neuron"
        raise error(message, unit.span, "remove it: a neuron adds up its weighted sources")
    is_plain_end = not unit.targets and not any(feed.weight for feed in unit.feeds.values())
    is_text = not unit.node.has_outline and not unit.is_sum
    follows_neurons = all(source.feeds and source.node.has_outline for source in unit.feeds)
    follows_hidden = any(labels.is_like_hidden(source.words) for source in unit.feeds)
    if is_plain_end and is_text and len(unit.feeds) > 1 and follows_neurons and not follows_hidden:
        message = f"'{unit.name}' may be a neuron, or only the caption of the outputs"
        hint = "give a neuron an outline, and write a caption as the label of a cluster"
        raise error(message, unit.span, hint)
    is_on_an_edge = len(unit.feeds) == 1 and len(unit.targets) == 1
    if is_on_an_edge and re.fullmatch(r"w[0-9][0-9_]*", words):
        message = f"'{unit.name}' may be a neuron, or the weight of the edge that it stands on"
        raise error(message, unit.span, f"a weight is an edge's label: x -> y [label={words}]")


def _kind_of_field(words: str) -> str:
    if labels.stated_bias(words):
        return "bias"
    if labels.is_sum(words):
        return "sum"
    if labels.activations(words) or labels.is_unnamed_function(words):
        return "activation"
    return "name"
