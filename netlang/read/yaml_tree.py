"""YAML as a tree of raw texts with their places. Nothing is typed here: `on` stays a word."""

import json
import re
from typing import Any, NamedTuple

import yaml

from netlang import limits
from netlang.errors import NetlangError, Source, Span, error

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_SURROGATES = re.compile(r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}")


class Node(NamedTuple):
    kind: str  # "scalar", "list" or "mapping"
    text: str
    items: "list[Node]"  # of a mapping: key, value, key, value …
    source: Source
    start: int
    end: int
    quoted: bool = False

    @property
    def span(self) -> Span:
        """Made when it is asked for, since a big matrix has a million nodes."""
        return Span(self.source, self.start, self.end)


def documents(source: Source) -> list[Node]:
    source = source._replace(text=_with_pairs_joined(source.text))
    try:
        return _compose(source)
    except yaml.MarkedYAMLError as fault:
        raise _explain(fault, source) from None
    except (yaml.YAMLError, UnicodeError):
        at = next((i for i, c in enumerate(source.text) if not (c.isprintable() or c in "\n\t")), 0)
        hint = "delete the invisible character here"
        raise error("this is not text that YAML allows", Span(source, at, at + 1), hint) from None


def in_one_line(node: Node, depth: int = 3) -> str:
    """The node in flow style for a hint, with what `<<` would merge into it spelt out."""
    if node.kind == "scalar":
        return json.dumps(node.text, ensure_ascii=False) if node.quoted else node.text
    if depth == 0 or len(node.items) > 24:
        return "…"
    if node.kind == "list":
        return f"[{', '.join(in_one_line(item, depth - 1) for item in node.items)}]"
    entries = _merged(node, depth).items()
    return "{" + ", ".join(f"{key}: {in_one_line(item, depth - 1)}" for key, item in entries) + "}"


def _merged(node: Node, depth: int) -> dict[str, Node]:
    keys = (in_one_line(key, 1) for key in node.items[::2])
    own = dict(zip(keys, node.items[1::2], strict=True))
    merged: dict[str, Node] = {}
    if depth and (shared := own.pop("<<", None)):
        for other in reversed(shared.items[:12]) if shared.kind == "list" else [shared]:
            if other.kind == "mapping":
                merged |= _merged(other, depth - 1)
    return merged | own


def _with_pairs_joined(text: str) -> str:
    """JSON spells a character past U+FFFF as two escapes, which YAML does not take."""
    if not _SURROGATES.search(text):
        return text

    def joined(escape: re.Match[str]) -> str:
        return json.loads(f'"{escape[0]}"') if _SURROGATES.match(escape[0]) else escape[0]

    escapes = re.compile(rf"{_SURROGATES.pattern}|\\.")
    return re.sub(r'"(?:\\.|[^"\\\n])*+"', lambda quoted: escapes.sub(joined, quoted[0]), text)


def _compose(source: Source) -> list[Node]:
    """From events rather than `yaml.compose`, which recurses and lets aliases loop."""
    roots: list[Node] = []
    siblings, no_items = roots, list[Node]()
    opened: list[tuple[Any, list[Node], int]] = []
    anchors: dict[str, tuple[Node, int]] = {}
    count = 0  # of nodes, as they would be with every alias spelt out
    event: Any
    for event in yaml.parse(source.text, _LOADER):
        span = Span(source, event.start_mark.index, event.end_mark.index)
        before = count
        if isinstance(event, yaml.ScalarEvent):
            node = Node("scalar", event.value, no_items, *span, bool(event.style))
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event, siblings, count))
            limits.NESTING.check(len(opened), span)
            siblings = []
            continue
        elif isinstance(event, yaml.CollectionEndEvent):
            items = siblings
            event, siblings, before = opened.pop()
            kind = "list" if isinstance(event, yaml.SequenceStartEvent) else "mapping"
            node = Node(kind, "", items, source, event.start_mark.index, span.end)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                hint = f"an alias comes after the end of what it repeats: &{event.anchor} …"
                raise error(f"there is nothing called '{event.anchor}' to repeat", span, hint)
            node, size = anchors[event.anchor]
            count += size
            limits.MENTIONS.check(count, span)
            siblings.append(node)
            continue
        else:
            continue
        count += 1
        if event.anchor:
            anchors[event.anchor] = node, count - before
        siblings.append(node)
    return [root for root in roots if root.text or root.items]


def _explain(fault: yaml.MarkedYAMLError, source: Source) -> NetlangError:
    at = min(fault.problem_mark.index if fault.problem_mark else 0, len(source.text.rstrip()))
    span = Span(source, at, at + 1)
    if "nesting" in str(fault.problem):  # the scanner runs ahead of the events, to its own limit
        limits.NESTING.check(limits.NESTING.most + 1, span)
    line = source.text[at - span.column + 1 :].partition("\n")[0]
    hint = "check the indentation here, and that each bracket and quote is closed"
    if "\t" in line:
        hint = "YAML is indented with spaces, never with tabs"
    elif "] ->" in line:
        hint = 'put a sequence in quotes: - "[1] [2] -> [1] [3]"'
    elif "?" in line:
        hint = 'in YAML an unknown number is spelt "?", with the quotes, or unknown'
    elif "\\" in line:
        hint = "put a text with backslashes between single quotes: '$\\theta$'"
    return error(f"this is not valid YAML: {fault.problem}", span, hint)
