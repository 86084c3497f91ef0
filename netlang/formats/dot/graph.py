"""DOT text into the nodes, edges and clusters that Graphviz would find. No net is seen yet."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise, product
from typing import Any, NamedTuple

from lark import Lark, Token, Tree, UnexpectedInput

from netlang import limits
from netlang.errors import NetlangError, Source, Span, error
from netlang.language import grammar

STARTS = ["file"]
COMPASS = {"n", "ne", "e", "se", "s", "sw", "w", "nw", "c", "_"}


class Id(NamedTuple):
    text: str
    span: Span
    is_html: bool = False


Settings = dict[str, Id]


def setting(settings: Settings, name: str) -> str:
    """A keyword such as a shape or a style, or "" if it is not set."""
    return settings[name].text.lower().strip() if name in settings else ""


class DotNode(NamedTuple):
    id: Id
    inherited: Settings  # the defaults where it first appears
    own: Settings
    ports: set[str]  # that edges name, other than points of the compass

    @property
    def settings(self) -> Settings:
        return self.inherited | self.own

    @property
    def label(self) -> Id:
        return self.settings.get("label", self.id)

    @property
    def is_given_numbers(self) -> bool:
        """Whether it has an attribute that only a neuron can have."""
        return not self.own.keys().isdisjoint(("bias", "threshold", "activation"))

    @property
    def shape(self) -> str:
        return setting(self.settings, "shape") or "ellipse"

    @property
    def has_outline(self) -> bool:
        if self.shape in ("none", "plain", "plaintext", "underline", "point"):
            return False
        if "filled" in setting(self.settings, "style"):
            return True
        is_clear = setting(self.settings, "color") in ("none", "transparent", "white")
        widths = setting(self.settings, "penwidth"), setting(self.settings, "peripheries")
        return not is_clear and "0" not in widths


class Edge(NamedTuple):
    source: str
    target: str
    settings: Settings
    own: Settings  # those that are not defaults
    span: Span


@dataclass
class Subgraph:
    """A graph or a subgraph."""

    outer: "Subgraph | None"
    defaults: dict[str, Settings] = field(default_factory=dict)
    members: dict[str, None] = field(default_factory=dict)
    inner: "dict[str, Subgraph]" = field(default_factory=dict)
    name: str = ""

    @property
    def label(self) -> Id | None:
        return self.defaults.get("graph", {}).get("label")

    @property
    def is_cluster(self) -> bool:
        is_marked = setting(self.inherited("graph"), "cluster") in ("true", "yes", "1")
        return is_marked or self.name.lower().startswith("cluster")

    def inherited(self, kind: str) -> Settings:
        return (self.outer.inherited(kind) if self.outer else {}) | self.defaults.get(kind, {})


def graphs(source: Source) -> list["DotGraph"]:
    try:
        tree = _parser().parse(source.text, start="file")
    except UnexpectedInput as fault:
        raise _explain(fault, source) from None
    return [DotGraph(child, source) for child in tree.children]


@cache
def _parser() -> Lark:
    return grammar.parser("dot.lark", start=STARTS)


class DotGraph:
    def __init__(self, tree: Any, source: Source) -> None:
        self.source = source
        *head, body = tree.children
        keyword = next(token for token in head if token.type in ("GRAPH", "DIGRAPH"))
        if keyword.type == "GRAPH":
            hint = "values flow one way: write 'digraph', and '->' for each '--'"
            raise error("this graph has no directions", self._span(keyword), hint)
        named = isinstance(head[-1], Tree)
        self.name = self._id(head[-1]) if named else Id("drawing", self._span(keyword))
        self.is_strict = head[0] is not keyword
        self.nodes: dict[str, DotNode] = {}
        self.edges: list[Edge] = []
        self.subgraphs: list[Subgraph] = []
        self.top, self._keyed = Subgraph(None), dict[tuple[str, str, str], int]()
        self._body(body, self.top, 1)
        self.clusters = [scope for scope in self.subgraphs if scope.is_cluster]

    def _span(self, first: Token, last: Token | None = None) -> Span:
        return Span(self.source, first.start_pos or 0, (last or first).end_pos or 0)

    def _id(self, tree: Any) -> Id:
        first, span = tree.children[0], self._span(tree.children[0], tree.children[-1])
        if first.type == "QUOTED":
            text = "".join(token[1:-1] for token in tree.children)
            unescaped = {'\\"': '"', "\\\n": ""}
            return Id(re.sub(r"(?s)\\.", lambda m: unescaped.get(m[0], m[0]), text), span)
        return Id(first[1:-1], span, True) if first.type == "HTML" else Id(str(first), span)

    def _settings(self, trees: list[Any]) -> Settings:
        return {self._id(tree.children[0]).text: self._id(tree.children[1]) for tree in trees}

    def _body(self, body: Any, scope: Subgraph, depth: int) -> None:
        limits.NESTING.check(depth, self._span(body.children[0]))
        for statement in body.children[1:-1]:
            if statement.data == "chain":
                self._chain(statement.children, scope, depth)
            elif statement.data == "setting":
                scope.defaults.setdefault("graph", {}).update(self._settings([statement]))
            else:
                kind, attributes = statement.children
                scope.defaults.setdefault(kind.lower(), {}).update(
                    self._settings(attributes.children)
                )

    def _chain(self, parts: list[Any], scope: Subgraph, depth: int) -> None:
        given = self._settings(parts.pop().children) if parts[-1].data == "attributes" else {}
        ends = [self._end(part, scope, depth) for part in parts[::2]]
        if len(ends) == 1 and parts[0].data == "nodes":
            for name in ends[0]:
                self.nodes[name].own.update(given)
        settings = scope.inherited("edge") | given
        for (sources, targets), operator in zip(pairwise(ends), parts[1::2], strict=True):
            span = self._span(operator)
            if operator == "--":
                raise error("an edge in a digraph has a direction", span, "write '->'")
            limits.DRAWING.check(len(self.edges) + len(sources) * len(targets), span)
            for source, target in product(sources, targets):
                self._edge(Edge(source, target, settings, given, span))

    def _edge(self, edge: Edge) -> None:
        """A strict graph has one edge between two nodes, and any graph one for each key."""
        if self.is_strict or "key" in edge.own:
            key = edge.source, edge.target, "" if self.is_strict else edge.own["key"].text
            i = self._keyed.setdefault(key, len(self.edges))
            if i < len(self.edges):
                old = self.edges[i]
                self.edges[i] = old._replace(
                    settings=old.settings | edge.own, own=old.own | edge.own
                )
                return
        self.edges.append(edge)

    def _end(self, tree: Any, scope: Subgraph, depth: int) -> list[str] | dict[str, None]:
        if tree.data == "nodes":
            return list(self._nodes(tree.children, scope))
        *head, body = tree.children
        name = self._id(head[1]).text if len(head) == 2 else ""
        inner = scope.inner.get(name)
        if inner is None:
            inner = Subgraph(scope, name=name)
            self.subgraphs.append(inner)
        if name:
            scope.inner[name] = inner
        self._body(body, inner, depth + 1)
        return inner.members

    def _nodes(self, trees: list[Any], scope: Subgraph) -> Iterator[str]:
        for tree in trees:
            name = self._id(tree.children[0])
            if name.text not in self.nodes:
                self.nodes[name.text] = DotNode(name, scope.inherited("node"), {}, set())
            if len(tree.children) > 1:
                self.nodes[name.text].ports.update({self._id(tree.children[1]).text} - COMPASS)
            around: Subgraph | None = scope
            while around and name.text not in around.members:
                around.members[name.text] = None
                around = around.outer
            yield name.text


def _explain(fault: UnexpectedInput, source: Source) -> NetlangError:
    text, token = source.text, getattr(fault, "token", None)
    if token is not None and token.type == "$END":
        end = len(text.rstrip())
        return error(
            "the drawing ends too soon", Span(source, end - 1, end), "close each '{' and '['"
        )
    start = fault.pos_in_stream or 0
    found = re.match(r"[\w.]{1,30}|.?", text[start : start + 30], re.DOTALL)
    word = found[0] if found else ""
    hint = 'a value or a name with other signs in it needs double quotes: label="w1 = 0.5"'
    if word == "'" or re.search(r"grViz\s*\(", text[: start + 30]):
        hint = "R's DiagrammeR takes single quotes; DOT is the digraph alone, with double quotes"
    elif word == "}" or text[:start].rstrip().endswith("}"):
        hint = "check that each '}' closes a '{'"
    elif word in ('"', "<"):
        hint = "this is never closed"
    return error(
        f"this is not DOT: '{word}' cannot stand here", Span(source, start, start + len(word)), hint
    )
