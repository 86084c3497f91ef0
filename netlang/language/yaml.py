"""The YAML reader, which gives the statements of a `.net` file."""

import json
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple, cast

import yaml

from netlang import limits
from netlang.errors import NetlangError, Source, Span, error, one_of
from netlang.ir import words
from netlang.ir.network import Reals, Symbol, Value
from netlang.ir.words import QUOTED, unquoted
from netlang.language import statements as st
from netlang.language.reader import (
    RawValue,
    layer_name,
    listed,
    param_of,
    parse,
    setting_of,
    single,
    tensor_of,
    transposed,
)
from netlang.language.statements import Findings
from netlang.maths.formula import Tensor

# YAML as a tree of raw texts with their places. Nothing is typed here: `on` stays a word.

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_SURROGATES = re.compile(r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}")


class YamlNode(NamedTuple):
    kind: str  # "scalar", "list" or "mapping"
    text: str
    items: "list[YamlNode]"  # of a mapping: key, value, key, value …
    source: Source
    start: int
    end: int
    quoted: bool = False

    @property
    def span(self) -> Span:
        """Made when it is asked for, since a big matrix has a million nodes."""
        return Span(self.source, self.start, self.end)


def documents(source: Source) -> list[YamlNode]:
    source = source._replace(text=_with_pairs_joined(source.text))
    try:
        return _compose(source)
    except yaml.MarkedYAMLError as fault:
        raise _explain(fault, source) from None
    except (yaml.YAMLError, UnicodeError):
        at = next((i for i, c in enumerate(source.text) if not (c.isprintable() or c in "\n\t")), 0)
        hint = "delete the invisible character here"
        raise error("this is not text that YAML allows", Span(source, at, at + 1), hint) from None


def in_one_line(node: YamlNode, depth: int = 3) -> str:
    """The node in flow style for a hint, with what `<<` would merge into it spelt out."""
    if node.kind == "scalar":
        return json.dumps(node.text, ensure_ascii=False) if node.quoted else node.text
    if depth == 0 or len(node.items) > 24:
        return "…"
    if node.kind == "list":
        return f"[{', '.join(in_one_line(item, depth - 1) for item in node.items)}]"
    entries = _merged(node, depth).items()
    return "{" + ", ".join(f"{key}: {in_one_line(item, depth - 1)}" for key, item in entries) + "}"


def _merged(node: YamlNode, depth: int) -> dict[str, YamlNode]:
    keys = (in_one_line(key, 1) for key in node.items[::2])
    own = dict(zip(keys, node.items[1::2], strict=True))
    merged: dict[str, YamlNode] = {}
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


def _compose(source: Source) -> list[YamlNode]:
    """From events rather than `yaml.compose`, which recurses and lets aliases loop."""
    roots: list[YamlNode] = []
    siblings, no_items = roots, list[YamlNode]()
    opened: list[tuple[Any, list[YamlNode], int]] = []
    anchors: dict[str, tuple[YamlNode, int]] = {}
    count = 0  # of nodes, as they would be with every alias spelt out
    event: Any
    for event in yaml.parse(source.text, _LOADER):
        span = Span(source, event.start_mark.index, event.end_mark.index)
        before = count
        if isinstance(event, yaml.ScalarEvent):
            node = YamlNode("scalar", event.value, no_items, *span, bool(event.style))
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event, siblings, count))
            limits.NESTING.check(len(opened), span)
            siblings = []
            continue
        elif isinstance(event, yaml.CollectionEndEvent):
            items = siblings
            event, siblings, before = opened.pop()
            kind = "list" if isinstance(event, yaml.SequenceStartEvent) else "mapping"
            node = YamlNode(kind, "", items, source, event.start_mark.index, span.end)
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


# The YAML reader: the statements of a `.net` file, under keys.

Entries = dict[str, tuple[YamlNode, YamlNode]]
KEYS = (
    "net",
    "use",
    "title",
    "params",
    "inputs",
    "layers",
    "outputs",
    "defaults",
    "nodes",
    "edges",
    "parts",
    "functions",
    "equations",
    "expect",
)
RULES = {
    "parts": "equation",
    "equations": "equation",
    "functions": "define",
    "expect": "expectation",
}
OF_EDGES = ("weight", "delay")  # among the defaults
_ARROW = re.compile(r"\{?(\w+) *-> *(\w+)(?:\W+?(?:weight\W+?)?(-?[0-9.]+))?")
_KINDS = {"scalar": "a single value", "list": "a list", "mapping": "'key: value' lines"}


def read(source: Source) -> st.File:
    # A no-break space, pasted from a web page, is a space to everyone but YAML.
    spaced = re.sub(
        r"(?m)(?:^[ -]*|[:,])\xa0[ \xa0]*", lambda m: m[0].replace("\xa0", " "), source.text
    )
    reader, definitions = _Reader(), []
    with reader.findings.carrying_on():
        definitions = list(map(reader.definition, documents(source._replace(text=spaced))))
    reader.findings.raise_errors()
    return st.File(source.name, tuple(definitions), tuple(reader.uses))


class _Reader:
    def __init__(self) -> None:
        self.findings = Findings()
        self.uses: list[st.Use] = []

    def definition(self, root: YamlNode) -> st.Definition:
        name = st.Name("net", root.span._replace(end=root.span.start + 1))
        statements: list[st.Statement] = []
        for word, (key, value) in self._entries(root).items():
            with self.findings.carrying_on():
                if word not in KEYS:
                    hint = one_of(word, KEYS, "keys")
                    if word.startswith("hidden"):
                        hint = f"write it as: layers: {{{word}: {in_one_line(value)}}}"
                    raise error(f"unknown key '{key.text}'", key.span, hint)
                if word == "net":
                    name = _name(value)
                elif word == "use":
                    self.uses += (st.Use(_text(item), item.span) for item in _items(value))
                else:
                    statements += self._section(word, key, value)
        return st.Definition(name, tuple(statements))

    def _section(self, word: str, key: YamlNode, value: YamlNode) -> Iterator[st.Statement]:
        if word == "title":
            yield st.Title(_label(value), value.span)
        elif word == "inputs" and value.kind == "mapping":
            for name, entry in self._entries(value, keep_case=True).values():
                yield self._input(st.Name("input", key.span), name, entry)
        elif word in ("inputs", "outputs"):
            yield st.Declare(st.Name(word[:-1], key.span), _set(value))
        elif word == "defaults":
            attributes = self._attributes(self._entries(value))
            yield st.Defaults("edge", tuple(a for a in attributes if a.name in OF_EDGES))
            yield st.Defaults("node", tuple(a for a in attributes if a.name not in OF_EDGES))
        elif word in ("parts", "equations", "functions") and value.kind == "mapping":
            for left, right in self._entries(value, keep_case=True).values():
                with self.findings.carrying_on():
                    yield _equation(word, left, right)
        elif word == "params" and value.kind == "list":
            for member in _set(value):
                yield st.Params(member) if isinstance(member, st.Range) else st.Param(member, None)
        elif word in RULES or word == "edges":
            for item in _items(value):
                with self.findings.carrying_on():
                    yield self._edges(item) if word == "edges" else _parsed(item, RULES[word])
        else:
            for name, entry in self._entries(value, keep_case=True).values():
                with self.findings.carrying_on():
                    yield self._named(word, name, entry)

    def _input(self, layer: st.Name, name: YamlNode, entry: YamlNode) -> st.Declare:
        """An array's value, or its attributes."""
        if entry.kind == "mapping":
            return st.Declare(layer, _set(name), self._attributes(self._entries(entry)))
        return st.Declare(layer, (_name(name),), given=tensor_of(_written(entry)))

    def _named(self, word: str, name: YamlNode, entry: YamlNode) -> st.Statement:
        if word == "layers":
            return st.Declare(layer_name(_name(name)), _set(entry))
        if word == "nodes":
            return st.Nodes(_set(name), self._attributes(self._entries(entry)))
        if entry.kind == "mapping":
            return param_of(_name(name), self._attributes(self._entries(entry)))
        written = _written(entry)
        if isinstance(written.value, Reals):
            raise error("a param is a single number", entry.span, "write it as in: w0: -0.8")
        is_array = isinstance(written.value, list | st.Matrix | Tensor)
        return st.Param(_name(name), tensor_of(written) if is_array else single(written))

    def _edges(self, node: YamlNode) -> st.Edges:
        if node.kind == "mapping":
            entries = self._entries(node)
            if "from" in entries and "to" in entries:
                chain = _set(entries.pop("from")[1]), _set(entries.pop("to")[1])
                return st.Edges(chain, self._attributes(entries), node.span)
        arrow = _ARROW.match(in_one_line(node))
        source, target, weight = arrow.groups("0.5") if arrow else ("x1", "y", "0.5")
        hint = f"write it as: - {{from: {source}, to: {target}, weight: {weight}}}"
        raise error("an edge needs a 'from' and a 'to'", node.span, hint)

    def _attributes(self, entries: Entries) -> st.Attributes:
        attributes = []
        for word, (key, node) in entries.items():
            with self.findings.carrying_on():
                attributes.append(st.Attribute(word, _setting(word, node), key.span, node.span))
        return tuple(attributes)

    def _entries(self, node: YamlNode, keep_case: bool = False) -> Entries:
        items = _of_kind(node, "mapping").items
        entries: Entries = {}
        for key, value in zip(items[::2], items[1::2], strict=True):
            is_alias = value.start < key.start
            if key.text == "<<" and not key.quoted and (is_alias or not keep_case):
                hint = f"write the entries out: {textwrap.shorten(in_one_line(node), 200)}"
                raise error("'<<' merges mappings, which netlang does not do", key.span, hint)
            word = ", ".join(map(_text, key.items)) if key.kind == "list" else _text(key)
            word = word if keep_case else word.strip().lower()
            if word in entries:
                self.findings.twice(f"'{word}'", key.span, entries[word][0].span)
            elif value.kind == "scalar" and not (value.text or value.quoted):
                hint = (
                    "write 'key: value' with a space, and put quotes round a value with '#' in it"
                )
                if key.text.endswith(")"):
                    hint = 'inside { }, a value with a comma needs quotes: "real(0, 4)"'
                self.findings.error(f"'{key.text}' has no value", key.span, hint)
            else:
                entries[word] = key, value
        return entries


def _equation(section: str, left: YamlNode, right: YamlNode) -> st.Equation | st.Define:
    if right.kind == "list":
        formula = st.Term(tensor_of(_written(right)), right.span)
    else:
        formula = _parsed(right, "formula")
    if section == "functions":
        name, *parameters = _parsed(left, "signature")
        return st.Define(name, tuple(parameters), formula)
    return st.Equation(_set(left), formula, span=left.span.to(right.span))


def _items(node: YamlNode) -> list[YamlNode]:
    return node.items if node.kind == "list" else [node]


def _of_kind(node: YamlNode, kind: str) -> YamlNode:
    if node.kind != kind:
        hint = "check the indentation, and that each ':' has a space after it"
        raise error(f"expected {_KINDS[kind]}, but found {_KINDS[node.kind]}", node.span, hint)
    return node


def _text(node: YamlNode) -> str:
    return " ".join(_of_kind(node, "scalar").text.splitlines())


def _parsed(node: YamlNode, rule: str) -> Any:
    return parse(_text(node), rule, node.span)


def _name(node: YamlNode) -> st.Name:
    return st.Name(st.plain_name(_text(node)), node.span)


def _set(node: YamlNode) -> st.Set:
    if node.kind == "list" and not node.items:
        raise error("this list is empty", node.span, "name at least one node")
    if node.kind == "list":
        return tuple(map(_member, node.items))
    if node.quoted:
        return (_member(node),)
    return tuple(_member(node._replace(text=text.strip())) for text in _text(node).split(","))


def _member(node: YamlNode) -> st.Name | st.Range:
    """A range, or a name in double quotes of its own. Any other text is a name as it stands."""
    as_in_net = re.fullmatch(r'".*"|\w+ ?(\.\.\.?|…) ?\w+', _text(node))
    member: st.Name | st.Range = _parsed(node, "member") if as_in_net else _name(node)
    return member


def _setting(attribute: str, node: YamlNode) -> st.Setting:
    if attribute == "label":
        return _label(node)
    if attribute in st.TEXT_ATTRIBUTES:
        return _text(node)
    if attribute in st.LISTS_OF_NAMES:
        return [_class(item) for item in _items(node)]
    return setting_of(_written(node))


def _label(node: YamlNode) -> str:
    lines = _of_kind(node, "scalar").text.rstrip("\n").splitlines()
    return words.typed(lines) if len(lines) > 1 else _text(node)


def _class(node: YamlNode) -> Value:
    """A number, or a name as it stands, such as Iris-setosa."""
    text = _text(node)
    if re.fullmatch(r"-?[0-9.]+", text):
        return single(_written(node))
    return Symbol(unquoted(text) if QUOTED.fullmatch(text) else text)


def _written(node: YamlNode) -> RawValue:
    if node.kind == "mapping":
        if len(node.items) != 2 or node.items[0].text.lower() != "transpose":
            hint = "a matrix with one row per source is written {transpose: [[…], […]]}"
            raise error("expected a number or a list", node.span, hint)
        return transposed(_written(node.items[1]), node.span)
    if node.kind == "scalar":
        word = node.text.lower()
        if word in ("null", "~") and not node.quoted:
            raise error("this value is empty", node.span, "give a number, or write unknown")
        if word == "unknown":
            return RawValue(None, node.span)
        if re.fullmatch(r"[-+.0-9e]+(?:\s+[-+.0-9e]+)+", word):
            hint = f"put commas between the items: [{', '.join(word.split()[:20])}]"
            raise error("these numbers have only spaces between them", node.span, hint)
        return cast(RawValue, _parsed(node, "value"))
    row = f"[{','.join(item.text or '!' for item in node.items)}]"
    if row.count(",") == len(node.items) - 1 and re.fullmatch(r"\[[-+0-9.eE,]+\]", row):
        with suppress(NetlangError):  # the slow way below finds the fault's place
            return cast(RawValue, parse(row, "value", node.span))
    return listed([_written(item) for item in node.items], node.span)
