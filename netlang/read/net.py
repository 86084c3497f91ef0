"""The `.net` reader: each rule of net.lark becomes a statement or a piece of one."""

import re
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedInput, v_args
from lark.lark import PostLex

from netlang import limits
from netlang.builder import statements as st
from netlang.errors import NetlangError, Source, Span, error
from netlang.ir.network import Symbol, Value, negate
from netlang.maths.numbers import Number, negative
from netlang.read import grammar
from netlang.read.numbers import numbers, quotient
from netlang.read.syntax_errors import explain

STARTS = ["file", "value", "entries", "expectation", "formula", "member", "parts", "call"]

# Where the text being parsed stands. Lark calls the transformer, and hands it only tokens.
_locate: ContextVar[Callable[[int, int], Span]] = ContextVar("locate")


class Written(NamedTuple):
    """An attribute's value before it is known whether a number or a text is wanted."""

    value: Value | list[Value] | st.Matrix
    span: Span
    text: str | None = None


def read(source: Source) -> st.File:
    found = parse(source.text, "file", Span(source, 0, len(source.text)))
    nets = tuple(item for item in found if isinstance(item, st.Definition))
    return st.File(source.name, nets, tuple(item for item in found if isinstance(item, st.Use)))


def parse(text: str, start: str, span: Span) -> Any:
    """Read `text`, which stands at `span`, as the grammar's rule `start`."""
    offset = span.source.text.find(text, span.start, span.end)

    def locate(first: int, last: int) -> Span:
        # YAML may have folded or unescaped the text, and then only the whole has a place.
        return Span(span.source, offset + first, offset + last) if offset >= 0 else span

    outer = _locate.set(locate)
    try:
        return _parser().parse(text, start=start)
    except UnexpectedInput as fault:
        raise explain(fault, text, start, locate, _is_statement) from None
    finally:
        _locate.reset(outer)


def _is_statement(line: str) -> bool:
    source = Source("", f"net {{ {line} }}")
    outer = _locate.set(lambda first, last: Span(source, first, last))
    try:
        _parser().parse(source.text, start="file")
    except (UnexpectedInput, NetlangError):
        return False
    finally:
        _locate.reset(outer)
    return True


@cache
def _parser() -> Lark:
    return grammar.parser("net.lark", start=STARTS, postlex=_Brackets(), transformer=_Statements())


class _Brackets(PostLex):
    """Lets a statement run on over several lines while a bracket is open."""

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        depth = 0
        for token in stream:
            if token.type in ("LPAREN", "LSQUARE"):
                depth += 1
                limits.NESTING.check(depth, _span(token))
            elif token.type in ("RPAREN", "RSQUARE"):
                depth -= 1
            if not (depth and token.type == "_NL"):
                yield token


def _span(first: Any, last: Any = None) -> Span:
    """From the start of one token or statement piece to the end of another."""
    if isinstance(first, Token):
        span = _locate.get()(first.start_pos or 0, first.end_pos or 0)
    else:
        span = first.span
    return span if last is None else span.to(_span(last))


def _unquoted(text: str) -> str:
    return text[1:-1].replace('\\"', '"') if text.startswith('"') else str(text)


def _members(items: tuple[Any, ...]) -> st.Set:
    """A set's items with its braces opened."""
    return tuple(m for item in items for m in (item if isinstance(item, list) else [item]))


def _apply(operator: str, operands: tuple[st.Term, ...], span: Span) -> st.Apply:
    depth = 1 + max(term.depth if isinstance(term, st.Apply) else 0 for term in operands)
    limits.NESTING.check(depth, span)
    return st.Apply(operator, operands, span, depth)


def _minus(term: st.Term, span: Span) -> st.Term:
    if isinstance(term, st.Literal):
        return st.Literal(negative(term.number), span)
    return _apply("-", (term,), span)


_UNCLEAR_MOD = "it is unclear what 'mod' applies to here", "add brackets, as in (a + b) mod 2"


@v_args(inline=True)
class _Statements(Transformer[Token, Any]):
    def file(self, *items: st.Definition | st.Use) -> tuple[st.Definition | st.Use, ...]:
        return items

    def use(self, _: Token, path: Token) -> st.Use:
        return st.Use(_unquoted(path), _span(path))

    def net(self, keyword: Token, *parts: Any) -> st.Definition:
        named = isinstance(parts[0], st.Name)
        name = parts[0] if named else st.Name("net", _span(keyword))
        return st.Definition(name, _members(parts[1 + named :]))  # type: ignore[arg-type]

    def ends(self, keyword: Token, *rest: Any) -> st.Declare:
        return st.Declare(st.Name(keyword.lower(), _span(keyword)), _members(rest[:-1]), rest[-1])

    def layer(self, _: Token, name: st.Name, *rest: Any) -> st.Declare:
        if name.text.lower() in ("input", "output"):
            raise error(f"there is a layer '{name.text}' already", name.span, "pick another name")
        return st.Declare(name, _members(rest[:-1]), rest[-1])

    def nodes(self, items: tuple[Any, ...], attributes: st.Attributes) -> st.Nodes:
        return st.Nodes(_members(items), attributes)

    def edges(self, *parts: Any) -> st.Edges:
        sets, attributes = parts[:-1:2], parts[-1]
        chain = tuple(map(_members, sets))
        for items, members in zip(sets[1:-1], chain[1:-1], strict=True):
            if len(items) > 1:
                hint = "part two edges with ';', or put braces round a set: a -> {b c} -> d"
                raise error(
                    "a comma between two arrows is unclear", _span(members[0], members[-1]), hint
                )
        return st.Edges(chain, attributes, _span(chain[0][0], chain[-1][-1]))

    def defaults(self, keyword: Token, attributes: st.Attributes) -> st.Defaults:
        return st.Defaults(keyword.lower(), attributes)

    def params(self, _: Token, *params: st.Param) -> list[st.Param]:
        return list(params)

    def param(self, name: st.Name, written: Any) -> st.Param:
        return st.Param(name, written.value)

    def title(self, keyword: Token, text: Token) -> st.Title:
        return st.Title(_unquoted(text), _span(keyword, text))

    def expect(self, _: Token, expectation: st.Expect) -> st.Expect:
        return expectation

    def parts(self, items: tuple[Any, ...], _: Token, call: st.Call) -> st.Call:
        results = _members(items)
        return call._replace(results=results, span=_span(results[0], call))

    def call(self, part: st.Name, *rest: Any) -> st.Call:
        return st.Call((), part, rest[1:-1], _span(part, rest[-1]))

    def constant(self, *parts: Any) -> st.Term:
        return self.signed(*parts) if len(parts) > 1 else parts[0]

    def set(self, *items: Any) -> tuple[Any, ...]:
        return items

    def braces(self, *parts: Any) -> list[st.Name | st.Range]:
        return list(parts[1:-1])

    def name(self, token: Token) -> st.Name:
        return st.Name(st.plain_name(_unquoted(token)), _span(token))

    def range(self, first: st.Name, _: Token, last: st.Name) -> st.Range:
        return st.Range(first.text, last.text, _span(first, last))

    def attributes(self, *parts: Any) -> st.Attributes:
        return parts[1:]

    def attribute(self, name: st.Name, written: Written) -> st.Attribute:
        key = name.text.lower()
        if key in st.TEXT_ATTRIBUTES and written.text is not None:
            return st.Attribute(key, written.text, name.span, written.span)
        if written.text and re.match(r'"\s*[-+−.0-9?]', written.span.text):
            written = parse(written.text, "value", written.span)  # weight="-0.5", as DOT has it
        return st.Attribute(key, written.value, name.span, written.span)

    def scalar(self, *parts: Any) -> Written:
        span, last = _span(parts[0], parts[-1]), parts[-1]
        text = _unquoted(span.text)
        value: Value = None
        if isinstance(last, st.Literal):
            value = last.number
        elif isinstance(last, st.Name):
            value = Symbol(last.text)
        return Written(negate(value) if len(parts) > 1 and parts[0] != "+" else value, span, text)

    def number(self, *tokens: Token) -> st.Literal:
        span = _span(tokens[0], tokens[-1])
        top, *bottom = numbers(",".join(tokens), span)
        return st.Literal(quotient(top, bottom[0], span) if bottom else top, span)

    def row(self, token: Token) -> Written:
        return Written(list(numbers(token[1:-1], _span(token))), _span(token))

    def items(self, *parts: Any) -> Written:
        return listed(parts[1:-1], _span(parts[0], parts[-1]))

    def transposed(self, name: st.Name, _: Token, inner: Written, close: Token) -> Written:
        if name.text.lower() != "transpose":
            raise error(f"unknown function '{name.text}'", name.span, "the only one is transpose")
        return transposed(inner, _span(name, close))

    def entries(self, *entries: tuple[str | None, Written]) -> list[tuple[str | None, Written]]:
        return list(entries)

    def entry(self, *parts: Any) -> tuple[str | None, Written]:
        return (parts[0] if len(parts) > 1 else None), parts[-1]

    def path(self, *names: st.Name) -> str:
        return ".".join(name.text for name in names)

    def expectation(self, left: Any, sign: Token, right: Any, *within: Any) -> st.Expect:
        tolerance: Number | None = within[1].number if within else None
        span = _span(left[0], (right + within)[-1])
        return st.Expect(left, right, sign.type == "ARROW", tolerance, span)

    def side(self, *items: Any) -> tuple[st.Term, ...]:
        return _members(items)

    def logic(self, *parts: Any) -> st.Term:
        words = parts[1::2]
        for first, second in pairwise(words):
            if first.type != second.type or first.type in ("NAND", "NOR", "XNOR"):
                hint = f"add brackets: (a {first} b) {second} c, or a {first} (b {second} c)"
                message = f"it is unclear whether '{first}' or this '{second}' comes first"
                raise error(message, _span(second), hint)
        return _apply(words[0].lower(), parts[::2], _span(parts[0], parts[-1]))

    def negation(self, word: Token, operand: st.Term) -> st.Term:
        return _apply("not", (operand,), _span(word, operand))

    def comparison(self, left: st.Term, sign: Token, right: st.Term) -> st.Term:
        operator = {"≤": "<=", "≥": ">=", "≠": "!="}.get(sign, str(sign))
        return _apply(operator, (left, right), _span(left, right))

    def sum(self, *parts: Any) -> st.Term:
        for term in parts[::2]:
            if isinstance(term, st.Apply) and term.operator == "mod" and not term.bracketed:
                raise error(_UNCLEAR_MOD[0], term.span, _UNCLEAR_MOD[1])
        rest = map(self.signed, parts[1::2], parts[2::2])
        return _apply("+", (parts[0], *rest), _span(parts[0], parts[-1]))

    def product(self, *parts: Any) -> st.Term:
        span = _span(parts[0], parts[-1])
        is_mod = any(sign.type == "MOD" for sign in parts[1::2])
        if is_mod and len(parts) > 3:
            raise error(_UNCLEAR_MOD[0], span, _UNCLEAR_MOD[1])
        return _apply("mod" if is_mod else "*", parts[::2], span)

    def signed(self, sign: Token, operand: st.Term) -> st.Term:
        return operand if sign == "+" else _minus(operand, _span(sign, operand))

    def bracketed(self, opening: Token, inner: st.Term, closing: Token) -> st.Term:
        if isinstance(inner, st.Apply):
            inner = inner._replace(bracketed=True)
        return inner._replace(span=_span(opening, closing))

    def count(self, word: Token, *parts: Any) -> st.Term:
        return _apply("count", _members(parts[1:-1]), _span(word, parts[-1]))


def listed(items: Any, span: Span) -> Written:
    """A list of values is a flat list, and a list of flat lists is a matrix."""
    values = [item.value for item in items]
    if values and all(isinstance(value, list) for value in values):
        spans = tuple(item.span for item in items)
        return Written(st.Matrix(tuple(map(tuple, values)), False, spans), span)
    for item in items:
        if isinstance(item.value, list | st.Matrix):
            hint = "a matrix is a list of rows, and a row is a list of numbers: [[1, 2], [3, 4]]"
            raise error("these brackets make neither a list nor a matrix", item.span, hint)
    return Written(values, span)


def transposed(inner: Written, span: Span) -> Written:
    if not isinstance(inner.value, st.Matrix):
        raise error("only a matrix can be transposed", inner.span, "a flat list needs no transpose")
    return Written(inner.value._replace(transposed=True), span)
