"""What in a drawing is only there for the eye, and so no part of the network."""

import re
from collections import Counter

from netlang.errors import error
from netlang.read.dot import labels
from netlang.read.dot.graph import Edge, Graph, Node, Settings, setting
from netlang.read.dot.text import caption, title
from netlang.read.dot.weights import edge_labels


def visible_edges(graph: Graph) -> list[Edge]:
    """Each points as its arrow does."""
    paper = setting(graph.top.inherited("graph"), "bgcolor")
    return [as_drawn(edge) for edge in graph.edges if not _is_invisible(edge.settings, paper)]


def decorations(graph: Graph, edges: list[Edge]) -> set[str]:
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


def _is_unseen(node: Node) -> bool:
    is_blank = node.shape in ("none", "plain", "plaintext") and not caption(node)
    return is_blank or "invis" in setting(node.settings, "style")


def _is_heading(node: Node) -> bool:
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
