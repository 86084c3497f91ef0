"""The `.net` reader: each rule of net.lark becomes a statement or a piece of one."""

import re
from functools import cache
from typing import Any

from lark import Lark, Token, v_args

from netlang.builder import statements as st
from netlang.errors import Source, Span, error
from netlang.ir.network import Symbol, Value
from netlang.maths.numbers import Number, spell
from netlang.read import grammar
from netlang.read.grammar import flattened, span_of
from netlang.read.values import Values, Written, single, unquoted

STARTS = [
    "file",
    "value",
    "entries",
    "expectation",
    "formula",
    "member",
    "equation",
    "define",
    "signature",
]


def read(source: Source) -> st.File:
    found = parse(source.text, "file", Span(source, 0, len(source.text)))
    nets = tuple(item for item in found if isinstance(item, st.Definition))
    return st.File(source.name, nets, tuple(item for item in found if isinstance(item, st.Use)))


def parse(text: str, start: str, span: Span) -> Any:
    """Read `text`, which stands at `span`, as the grammar's rule `start`."""
    return grammar.parse(parser(), text, start, span)


@cache
def parser() -> Lark:
    postlex, transformer = grammar.Brackets(), _Statements()
    return grammar.parser("net.lark", start=STARTS, postlex=postlex, transformer=transformer)


@v_args(inline=True)
class _Statements(Values):
    """The rules for values and for equations are inherited."""

    def file(self, *items: st.Definition | st.Use) -> tuple[st.Definition | st.Use, ...]:
        return items

    def use(self, _: Token, path: Token) -> st.Use:
        return st.Use(unquoted(path), span_of(path))

    def net(self, keyword: Token, first: st.Name | Token, *rest: Any) -> st.Definition:
        if isinstance(first, st.Name):
            return st.Definition(first, flattened(rest[1:]))
        return st.Definition(st.Name("net", span_of(keyword)), flattened(rest))

    def ends(self, keyword: Token, *rest: Any) -> st.Declare:
        *items, attributes = rest
        return st.Declare(st.Name(keyword.lower(), span_of(keyword)), flattened(items), attributes)

    def layer(self, _: Token, name: st.Name, *rest: Any) -> st.Declare:
        *items, attributes = rest
        return st.Declare(layer_name(name), flattened(items), attributes)

    def nodes(self, items: tuple[Any, ...], attributes: st.Attributes) -> st.Nodes:
        return st.Nodes(flattened(items), attributes)

    def edges(self, *parts: Any) -> st.Edges:
        sets, attributes = parts[:-1:2], parts[-1]
        chain = tuple(map(flattened, sets))
        for items, members in zip(sets[1:-1], chain[1:-1], strict=True):
            if len(items) > 1:
                hint = "part two edges with ';', or put braces round a set: a -> {b c} -> d"
                raise error("a comma between two arrows is unclear", span_of(*members), hint)
        return st.Edges(chain, attributes, span_of(chain[0][0], chain[-1][-1]))

    def defaults(self, keyword: Token, attributes: st.Attributes) -> st.Defaults:
        return st.Defaults(keyword.lower(), attributes)

    def params(self, _: Token, *params: st.Param | st.Params) -> list[st.Param | st.Params]:
        return list(params)

    def param(self, name: st.Name, written: Written | None = None) -> st.Param:
        return st.Param(name, single(written) if written else None)

    def param_range(self, first: st.Name, dots: Token, last: st.Name) -> st.Params:
        return st.Params(self.range(first, dots, last))

    def title(self, keyword: Token, text: Token) -> st.Title:
        return st.Title(unquoted(text), span_of(keyword, text))

    def expect(self, _: Token, expectation: st.Expect) -> st.Expect:
        return expectation

    def set(self, *items: Any) -> tuple[Any, ...]:
        return items

    def braces(self, *parts: Any) -> list[st.Name | st.Range]:
        return list(parts[1:-1])

    def name(self, token: Token) -> st.Name:
        return st.Name(st.plain_name(unquoted(token)), span_of(token))

    def range(self, first: st.Name, _: Token, last: st.Name) -> st.Range:
        return st.Range(first.text, last.text, span_of(first, last))

    def attributes(self, *parts: Any) -> st.Attributes:
        return parts[1:]

    def attribute(self, name: st.Name, written: Written) -> st.Attribute:
        key = name.text.lower()
        if name.span == written.span:  # in a text with escapes, only the whole has a place
            written = written._replace(text=_spelt(written.value))
        if key in st.TEXT_ATTRIBUTES and written.text is not None:
            return st.Attribute(key, written.text, name.span, written.span)
        if key == "classes" and written.items:
            return st.Attribute(key, list(map(_class, written.items)), name.span, written.span)
        if written.text and re.match(r'"\s*[-+−.0-9?]', written.span.text):
            written = parse(written.text, "value", written.span)  # weight="-0.5", as DOT has it
        return st.Attribute(key, written.value, name.span, written.span)


def _spelt(value: st.Setting) -> str | None:
    if isinstance(value, Symbol):
        return value.name
    return spell(value) if isinstance(value, Number) else None


def _class(item: Written) -> Value:
    """CO₂ keeps its subscript, which the name of a number would lose."""
    if item.text and item.value == Symbol(st.plain_name(item.text)):
        return Symbol(item.text)
    return single(item)


def layer_name(name: st.Name) -> st.Name:
    if name.text.lower() in ("input", "output"):
        raise error(f"there is a layer '{name.text}' already", name.span, "pick another name")
    return name
