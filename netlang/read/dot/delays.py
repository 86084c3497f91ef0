"""The marks of a delay: a line `(t−1)` in an edge's label, or a box z⁻¹ marked `class=delay`."""

import re
import unicodedata
from collections.abc import Mapping

from netlang.errors import error
from netlang.ir.network import Delay
from netlang.read.dot.graph import Edge, Graph
from netlang.read.dot.weights import edge_label
from netlang.write.dot import unescaped

LINE = re.compile(r" *\( *t *[-−] *([0-9]{1,9}) *\) *")
_POWER = re.compile(r"z\^?[-−]([0-9]{1,9})")


def boxes(graph: Graph, roles: Mapping[str, str], edges: list[Edge]) -> dict[str, Delay]:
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
