"""A loss or a score that is drawn after the outputs. It belongs to training, not to the net."""

import re
from collections import defaultdict

from netlang.read.dot import labels
from netlang.read.dot.graph import Edge, Graph
from netlang.read.dot.text import caption, words
from netlang.read.dot.weights import edge_labels

_LOSS = re.compile(
    r"(?i)\b(loss|accuracy|mse|bce|cross.?entropy|squared error|(cost|error) function)\b"
)
_MAY_BE_A_LOSS = re.compile(r"((?i:cost|error)|[LJEℒ])( ?[(=].*)?")
_TARGET = re.compile(r"(?i)([ty]|y.?true|targets?|labels?|(ground )?truth|expected)[ _0-9₀-₉]*")


def training_nodes(graph: Graph, edges: list[Edge]) -> set[str]:
    """Each loss, the targets that feed nothing else, and what follows from it alone."""
    into, out_of = defaultdict[str, list[Edge]](list), defaultdict[str, list[Edge]](list)
    for edge in edges:
        into[edge.target].append(edge)
        out_of[edge.source].append(edge)
    found = {name for name in graph.nodes if _is_loss(name, graph, into)}
    waiting = list(found)
    while waiting:
        name = waiting.pop()
        for edge in into[name]:
            if not into[edge.source] and len(out_of[edge.source]) == 1:
                found.add(edge.source)
        for after in {edge.target for edge in out_of[name]} - found:
            if all(edge.source in found for edge in into[after]):
                found.add(after)
                waiting.append(after)
    # What leads on into other nodes is in the middle of the net, whatever it is called.
    if any(edge.target not in found for name in found for edge in out_of[name]):
        return set()
    return found


def _is_loss(name: str, graph: Graph, into: dict[str, list[Edge]]) -> bool:
    """A net may also predict a loss or a cost, and then hidden neurons or weights lead to it."""
    node = graph.nodes[name]
    text = caption(node)
    if not (_LOSS.search(text) or _MAY_BE_A_LOSS.fullmatch(text)):
        return False
    if node.is_given_numbers or any(map(_has_weight, into[name])):
        return False
    neurons = [caption(graph.nodes[edge.source]) for edge in into[name] if into[edge.source]]
    others = [caption(graph.nodes[edge.source]) for edge in into[name] if not into[edge.source]]
    if not neurons or any(map(labels.is_like_hidden, neurons)):
        return False
    if _LOSS.search(text) or any(map(_TARGET.fullmatch, others)):
        return True
    is_alone = len(into[name]) == 1 and len(text) > 1
    return is_alone or all(map(labels.is_like_output, neurons))


def _has_weight(edge: Edge) -> bool:
    return any(re.match(r"[-+−–.0-9?wW]", words(label)) for label in edge_labels(edge.settings))
