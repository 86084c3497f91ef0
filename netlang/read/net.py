"""The `.net` reader: each rule of net.lark becomes a statement or a piece of one."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from lark import Lark, Token, v_args

from netlang.builder import statements as st
from netlang.errors import Source, Span, counted, error
from netlang.ir.network import Reals, Symbol, Value, negate
from netlang.maths.numbers import Number, spell
from netlang.read import grammar
from netlang.read.equations import Equations
from netlang.read.grammar import flattened, span_of
from netlang.read.numbers import numbers, quotient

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


class Written(NamedTuple):
    """An attribute's value before it is known whether a number or a text is wanted."""

    value: Value | list[Value] | st.Matrix | Reals
    span: Span
    text: str | None = None
    items: "Sequence[Written]" = ()  # of a flat list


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
class _Statements(Equations):
    def file(self, *items: st.Definition | st.Use) -> tuple[st.Definition | st.Use, ...]:
        return items

    def use(self, _: Token, path: Token) -> st.Use:
        return st.Use(_unquoted(path), span_of(path))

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
        return st.Title(_unquoted(text), span_of(keyword, text))

    def expect(self, _: Token, expectation: st.Expect) -> st.Expect:
        return expectation

    def sequence(
        self, left: list[Written], _: Token, right: list[Written], *within: Any
    ) -> st.Expect:
        span = span_of(left[0], [*right, *within][-1])
        if len(left) != len(right):
            message = f"{counted(len(left), 'step')} of inputs, but {len(right):,} of outputs"
            raise error(message, span, "each [ ] is one step, as in: expect [1] [2] -> [1] [3]")
        steps = tuple(
            st.Expect(_terms(x), _terms(y), True) for x, y in zip(left, right, strict=True)
        )
        return st.Expect((), (), True, within[-1].formula if within else None, span, steps)

    def steps(self, *rows: Written) -> list[Written]:
        return list(rows)

    def set(self, *items: Any) -> tuple[Any, ...]:
        return items

    def braces(self, *parts: Any) -> list[st.Name | st.Range]:
        return list(parts[1:-1])

    def name(self, token: Token) -> st.Name:
        return st.Name(st.plain_name(_unquoted(token)), span_of(token))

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

    def scalar(self, *parts: Any) -> Written:
        *sign, last = parts
        value: Any = None
        if isinstance(last, st.Term):
            value = last.formula
        elif isinstance(last, st.Name):
            value = Symbol(last.text)
        if sign and sign != ["+"]:
            value = negate(value)
        span = span_of(*parts)
        return Written(value, span, _unquoted(span.text))

    def number(self, *tokens: Token) -> st.Term:
        span = span_of(*tokens)
        top, *bottom = numbers(",".join(tokens[::2]), span)
        return st.Term(quotient(top, bottom[0], span) if bottom else top, span)

    def row(self, token: Token) -> Written:
        return Written(list(numbers(token[1:-1], span_of(token))), span_of(token))

    def items(self, *parts: Any) -> Written:
        return listed(parts[1:-1], span_of(*parts))

    def transposed(self, name: st.Name, _: Token, inner: Written, close: Token) -> Written:
        if name.text.lower() != "transpose":
            raise error(f"unknown function '{name.text}'", name.span, "the only one is transpose")
        return transposed(inner, span_of(name, close))

    def reals(self, name: st.Name, _: Token, low: Written, high: Written, close: Token) -> Written:
        span, hint = span_of(name, close), "write it as in values=real(0, 4)"
        if name.text.lower() != "real":
            raise error(f"unknown function '{name.text}'", name.span, hint)
        if not isinstance(low.value, Number) or not isinstance(high.value, Number):
            raise error("both ends of a range must be numbers", span, hint)
        if low.value >= high.value:
            raise error("a range runs from a smaller number to a larger one", span, hint)
        return Written(Reals((low.value, high.value)), span)


def _terms(step: Written) -> tuple[st.Term, ...]:
    values = step.value if isinstance(step.value, list) else []
    numbers = [value for value in values if isinstance(value, Number)]
    if not numbers or len(numbers) < len(values):
        raise error("a step is a list of numbers", step.span, "write it as in [1] or [0, 1]")
    return tuple(st.Term(number, step.span) for number in numbers)


def _unquoted(text: str) -> str:
    return text[1:-1].replace('\\"', '"') if text.startswith('"') else str(text)


def _spelt(value: st.Setting) -> str | None:
    if isinstance(value, Symbol):
        return value.name
    return spell(value) if isinstance(value, Number) else None


def _class(item: Written) -> Value:
    """CO₂ keeps its subscript, which the name of a number would lose."""
    if item.text and item.value == Symbol(st.plain_name(item.text)):
        return Symbol(item.text)
    return single(item)


def single(written: Written) -> Value:
    if isinstance(written.value, Reals):
        raise error("a range takes no brackets", written.span, f"write values={written.value}")
    if isinstance(written.value, list | st.Matrix):
        hint = "a matrix is a list of rows, and a row is a list of numbers: [[1, 2], [3, 4]]"
        raise error("these brackets make neither a list nor a matrix", written.span, hint)
    return written.value


def layer_name(name: st.Name) -> st.Name:
    if name.text.lower() in ("input", "output"):
        raise error(f"there is a layer '{name.text}' already", name.span, "pick another name")
    return name


def listed(items: Sequence[Written], span: Span) -> Written:
    """A list of values is a flat list, and a list of flat lists is a matrix."""
    rows = [tuple(item.value) for item in items if isinstance(item.value, list)]
    if rows and len(rows) == len(items):
        return Written(st.Matrix(tuple(rows), spans=tuple(item.span for item in items)), span)
    return Written(list(map(single, items)), span, items=items)


def transposed(inner: Written, span: Span) -> Written:
    if not isinstance(inner.value, st.Matrix):
        raise error("only a matrix can be transposed", inner.span, "a flat list needs no transpose")
    return Written(inner.value._replace(transposed=True), span)
