"""What in a DOT drawing is only there for the eye, and so no part of the network."""

from collections import Counter

from netlang.errors import counted, error, listing
from netlang.read import labels
from netlang.read.dot import Edge, Graph, Node, Settings


def caption(node: Node) -> str:
    return labels.words(node.settings.get("label", node.id), node.id.text)


def _setting(settings: Settings, name: str) -> str:
    return settings[name].text.lower().strip() if name in settings else ""


def _is_invisible(settings: Settings, paper: str) -> bool:
    color = _setting(settings, "color")
    is_clear = color in ("none", "transparent", "invis") or (len(color), color[:1], color[-2:]) == (
        9,
        "#",
        "00",
    )
    is_white = color in ("white", "#ffffff") and paper in ("", "white", "#ffffff", "transparent")
    is_thin = _setting(settings, "penwidth") in ("0", "0.0")
    is_labelled = "label" in settings and labels.words(settings["label"])
    return "invis" in _setting(settings, "style") or (
        (is_clear or is_white or is_thin) and not is_labelled
    )


def _is_unseen(node: Node) -> bool:
    has_no_outline = _setting(node.settings, "shape") in ("none", "plain", "plaintext")
    return "invis" in _setting(node.settings, "style") or (has_no_outline and not caption(node))


def pruned(graph: Graph) -> tuple[list[Edge], list[str]]:
    """The edges that carry values, each pointing as its arrow does, and what was left out."""
    paper = _setting(graph.top.inherited("graph"), "bgcolor")
    visible = [_as_drawn(edge) for edge in graph.edges if not _is_invisible(edge.settings, paper)]
    dots = {name for name, node in graph.nodes.items() if labels.is_ellipsis(caption(node))}
    unseen = {name for name, node in graph.nodes.items() if _is_unseen(node)}
    fed = Counter(edge.target for edge in visible)
    for edge in visible:
        if edge.source in unseen and (fed[edge.source] or "label" in edge.settings):
            hint = "make the node visible; for a bias, label it 1"
            raise error(
                f"it is unclear what comes from the invisible node '{edge.source}'", edge.span, hint
            )
    kept = (
        [edge for edge in visible if (dots | unseen).isdisjoint(edge[:2])]
        if dots or unseen
        else visible
    )
    for edge in visible:
        if edge.source in unseen and fed[edge.target] > 1 and edge.target not in dots:
            hint = "make the node visible, as an input or with the label 1 for a bias"
            raise error(f"an invisible node feeds the neuron '{edge.target}'", edge.span, hint)
    used = {name for edge in kept for name in edge[:2]}
    left_out = [counted(len(graph.edges) - len(visible), "invisible edge")] * (
        len(visible) < len(graph.edges)
    )
    if spare := [name for name in graph.nodes if name not in used]:
        left_out.append(f"the node{'s' * (len(spare) > 1)} {listing(spare)}")
    return kept, left_out


def _as_drawn(edge: Edge) -> Edge:
    way = _setting(edge.settings, "dir")
    if way == "both":
        head, tail = (_setting(edge.settings, end) != "none" for end in ("arrowhead", "arrowtail"))
        if head and tail:
            raise error(
                "this edge points both ways", edge.span, "values flow one way; remove dir=both"
            )
        way = "back" if tail else "forward"
    return edge._replace(source=edge.target, target=edge.source) if way == "back" else edge
