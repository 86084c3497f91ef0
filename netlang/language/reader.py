"""The `.net` reader: each rule of net.lark becomes a statement or a piece of one."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple, cast

from lark import Lark, Token, Transformer, v_args

from netlang import limits
from netlang.errors import NetlangError, Source, Span, counted, error
from netlang.ir.network import Reals, Symbol, Value, negate
from netlang.ir.words import unquoted
from netlang.language import grammar
from netlang.language import statements as st
from netlang.language.grammar import flattened, span_of
from netlang.maths.formula import Operation, Shape, Tensor, is_truth, minus
from netlang.maths.numbers import Number, spell
from netlang.maths.shapes import lengths

# From the digits that the grammar has matched to exact numbers.

_EXPONENT = re.compile(r"[eE][-+]?0*+([0-9]{3,9})")


def numbers(text: str, span: Span | None) -> Sequence[Number]:
    """The numbers of a text such as `1, -0.5, 2e-3`."""
    text = text.replace("−", "-")
    cells = text.split(",")
    limits.DIGITS.check(max(map(len, map(str.strip, cells))) - len("-."), span)
    if "e" in text or "E" in text:
        limits.EXPONENT.check(max(map(int, _EXPONENT.findall(text)), default=0), span)
    elif "." not in text:
        return list(map(int, map(str.strip, cells)))
    return list(map(Decimal, cells))


def quotient(top: Number, bottom: Number, span: Span | None) -> Fraction:
    if not bottom:
        raise error("this divides by zero", span, "the bottom of a fraction cannot be 0")
    return Fraction(top) / Fraction(bottom)


# The rules of net.lark with two sides: equations, expectations, and their formulas.

SIGNS = {"≤": "<=", "≥": ">=", "≠": "!=", "=": "=="}


@v_args(inline=True)
class EquationTransformer(Transformer[Token, Any]):
    def equation(
        self, left: tuple[Any, ...], _: Token, right: st.Term, attributes: st.Attributes
    ) -> st.Equation:
        members = flattened(left)
        if members[0].span.text.lower() == "activation" and isinstance(right.formula, st.Mention):
            hint = f"attributes go in square brackets: node [activation={span_of(right).text}]"
            raise error("this is an attribute, not an equation", span_of(members[0], right), hint)
        return st.Equation(members, right, attributes, span_of(members[0], right))

    def function(self, _: Token, define: st.Define) -> st.Define:
        return define

    def define(self, signature: list[st.Name], _: Token, body: st.Term) -> st.Define:
        return st.Define(signature[0], tuple(signature[1:]), body)

    def signature(self, *pieces: Any) -> list[st.Name]:
        return [piece for piece in pieces if isinstance(piece, st.Name)]

    def call(self, word: st.Name | Token, _: Token, *rest: Any) -> st.Term:
        return _call(word, self.side(*rest[:-1]), span_of(word, rest[-1]))

    def entries(self, *entries: Any) -> list[Any]:
        return list(entries)

    def entry(self, *pieces: Any) -> tuple[str | None, Any]:
        *path, value = pieces
        place = "".join(path.pop().split()) if path and isinstance(path[-1], Token) else ""
        return ".".join(name.text for name in path) + place if path else None, value

    def expectation(self, left: Any, sign: Token, right: Any, *within: Any) -> st.Expect:
        tolerance = within[-1].formula if within else None
        span = span_of(left[0], (right + within)[-1])
        if sign.type == "ARROW" and all(isinstance(x.formula, Tensor) for x in (*left, *right)):
            return _sequence(left, right, tolerance, span)
        return st.Expect(left, right, sign.type == "ARROW", tolerance, span)

    def side(self, *items: Any) -> tuple[st.Term, ...]:
        return tuple(map(self.mention, flattened(items)))

    def mention(self, item: st.Term | st.Name | st.Range) -> st.Term:
        return item if isinstance(item, st.Term) else st.Term(st.Mention(item), item.span)

    def logic(self, *pieces: Any) -> st.Term:
        operands, words = pieces[::2], pieces[1::2]
        for first, second in pairwise(words):
            if first.type != second.type or first.type in ("NAND", "NOR", "XNOR"):
                hint = f"add brackets: (a {first} b) {second} c, or a {first} (b {second} c)"
                message = f"it is unclear whether '{first}' or this '{second}' comes first"
                raise error(message, span_of(second), hint)
        return _operation(words[0].lower(), operands, span_of(*pieces))

    def negation(self, word: Token, operand: st.Term) -> st.Term:
        if operand.bracketed:  # it may be a net called `not`
            return _call(word, (operand,), span_of(word, operand))
        return _operation("not", (operand,), span_of(word, operand))

    def comparison(self, *pieces: Any) -> st.Term:
        """`a < b < c` is `a < b and b < c`."""
        operators = [SIGNS.get(sign, str(sign)) for sign in pieces[1::2]]
        links = tuple(
            _operation(operator, sides, span_of(*sides))
            for operator, sides in zip(operators, pairwise(pieces[::2]), strict=True)
        )
        if len(links) == 1:
            return links[0]
        span, hint = span_of(*pieces), "join the comparisons with 'and', as in: a < b and b > c"
        if not (set(operators) <= {"<", "<=", "=="} or set(operators) <= {">", ">=", "=="}):
            raise error("a chain of comparisons must run one way, as in a < b <= c", span, hint)
        for middle in pieces[2:-1:2]:  # each is used twice, so chains in chains would double
            if any(map(is_truth, st.pieces(middle.formula))):
                raise error("the middle of a chain cannot hold a comparison", middle.span, hint)
        return _operation("and", links, span)

    def sum(self, *pieces: Any) -> st.Term:
        terms, signs = pieces[::2], pieces[1::2]
        for term in terms:
            is_mod = isinstance(term.formula, Operation) and term.formula.operator == "mod"
            if is_mod and not term.bracketed:
                raise _unclear_mod(term.span)
        return _operation("+", (terms[0], *map(self.signed, signs, terms[1:])), span_of(*pieces))

    def product(self, *pieces: Any) -> st.Term:
        span = span_of(*pieces)
        (first, *rest), signs = _with_fractions(pieces)
        if "MOD" in signs:
            if len(rest) > 1 or first.adjacent or rest[0].adjacent:
                raise _unclear_mod(span)
            return _operation("mod", (first, *rest), span)
        factors, lacks_sign = _factors(first), _lacks_sign(first)
        for sign, term in zip(signs, rest, strict=True):
            if sign == "TIMES":
                factors += _factors(term)
                lacks_sign = lacks_sign or _lacks_sign(term)
            elif sign == "AT":
                factors = [_operation("@", (_product(factors, span, lacks_sign), term), span)]
            elif term.adjacent:
                hint = "add brackets, as in (1/2)x or 1/(2x)"
                raise error("it is unclear how much of this is below the '/'", term.span, hint)
            else:
                factors = [_operation("/", (_product(factors, span, lacks_sign), term), span)]
        return _product(factors, span, lacks_sign)

    def adjacent(self, *factors: st.Term) -> st.Term:
        span = span_of(*factors)
        for factor in factors[:-1]:
            if factor.open_power:
                hint = "add brackets or a '*', as in x^(2y) or x^2 * y"
                raise error("it is unclear where this exponent ends", span, hint)
        lacks_sign = sum(not isinstance(factor.formula, Number) for factor in factors) > 1
        return _product(list(factors), span, lacks_sign)._replace(adjacent=True)

    def power(self, base: st.Term, _: Token, exponent: st.Term) -> st.Term:
        return _operation("^", (base, exponent), span_of(base, exponent))._replace(open_power=True)

    def raised(self, base: st.Term, digits: Token) -> st.Term:
        (exponent,) = numbers(unicodedata.normalize("NFKC", digits), span_of(digits))
        return _operation("^", (base, st.Term(exponent)), span_of(base, digits))

    def signed(self, sign: Token, operand: st.Term) -> st.Term:
        if sign == "+":
            return operand
        span = span_of(sign, operand)
        depth = operand.depth if isinstance(operand.formula, Number) else operand.depth + 1
        limits.NESTING.check(depth, span)
        return st.Term(minus(operand.formula), span, depth, adjacent=operand.adjacent)

    def bracketed(self, opening: Token, inner: st.Term, closing: Token) -> st.Term:
        return st.Term(inner.formula, span_of(opening, closing), inner.depth, bracketed=True)


def _with_fractions(pieces: tuple[Any, ...]) -> tuple[list[st.Term], list[str]]:
    """The terms of a product and the signs between them. A leading 1/3 is one number."""
    terms, signs = [pieces[0]], list[str]()
    for sign, term in zip(pieces[1::2], pieces[2::2], strict=True):
        top, bottom = terms[-1].formula, term.formula
        is_fraction = sign.type == "OVER" and signs[-1:] in ([], ["MOD"])
        if is_fraction and isinstance(top, int | Decimal) and isinstance(bottom, Number):
            span = span_of(terms[-1], term)
            terms[-1] = st.Term(quotient(top, bottom, span), span)
        else:
            terms.append(term)
            signs.append(sign.type)
    return terms, signs


def _factors(term: st.Term) -> list[st.Term]:
    """2x·y is one product of three."""
    if term.adjacent and isinstance(term.formula, Operation):
        return [st.Term(factor, term.span, term.depth - 1) for factor in term.formula.operands]
    return [term]


def _lacks_sign(term: st.Term) -> bool:
    return term.adjacent and isinstance(term.formula, Operation) and term.formula.lacks_sign


def _product(factors: list[st.Term], span: Span, lacks_sign: bool) -> st.Term:
    if len(factors) == 1:
        return factors[0]
    found = _operation("*", tuple(factors), span)
    return found._replace(formula=replace(cast(Operation, found.formula), lacks_sign=lacks_sign))


def _sequence(
    left: Sequence[st.Term], right: Sequence[st.Term], within: Number | None, span: Span
) -> st.Expect:
    if len(left) != len(right):
        message = f"{counted(len(left), 'step')} of inputs, but {len(right):,} of outputs"
        raise error(message, span, "each [ ] is one step, as in: expect [1] [2] -> [1] [3]")
    steps = tuple(st.Expect((x,), (y,), True) for x, y in zip(left, right, strict=True))
    return st.Expect((), (), True, within, span, steps)


def _call(word: st.Name | Token, arguments: tuple[st.Term, ...], span: Span) -> st.Term:
    name = word if isinstance(word, st.Name) else st.Name(str(word), span_of(word))
    depth = 1 + max(term.depth for term in arguments)
    limits.NESTING.check(depth, span)
    return st.Term(st.Applied(name, arguments, span), span, depth)


def _operation(operator: str, operands: tuple[st.Term, ...], span: Span) -> st.Term:
    depth = 1 + max(term.depth for term in operands)
    limits.NESTING.check(depth, span)
    return st.Term(Operation(operator, tuple(term.formula for term in operands), span), span, depth)


def _unclear_mod(span: Span) -> NetlangError:
    hint = "add brackets, as in (a + b) mod 2"
    return error("it is unclear what 'mod' applies to here", span, hint)


# The rules of net.lark for values: numbers, lists, matrices, and sequences of rows.


class RawValue(NamedTuple):
    """An attribute's value before it is known whether a number or a text is wanted."""

    value: Value | list[Value] | st.Matrix | Reals | Tensor
    span: Span
    text: str | None = None
    items: "Sequence[RawValue]" = ()  # of a flat list


@v_args(inline=True)
class ValueTransformer(EquationTransformer):
    def scalar(self, *parts: Any) -> RawValue:
        *sign, last = parts
        value: Any = None
        if isinstance(last, st.Term):
            value = last.formula
        elif isinstance(last, st.Name):
            value = Symbol(last.text)
        if sign and sign != ["+"]:
            value = negate(value)
        span = span_of(*parts)
        return RawValue(value, span, unquoted(span.text))

    def number(self, *tokens: Token) -> st.Term:
        span = span_of(*tokens)
        top, *bottom = numbers(",".join(tokens[::2]), span)
        return st.Term(quotient(top, bottom[0], span) if bottom else top, span)

    def row(self, token: Token) -> RawValue:
        return RawValue(list(numbers(token[1:-1], span_of(token))), span_of(token))

    def items(self, *parts: Any) -> RawValue:
        return listed(parts[1:-1], span_of(*parts))

    def transposed(self, name: st.Name, _: Token, inner: RawValue, close: Token) -> RawValue:
        if name.text.lower() != "transpose":
            raise error(f"unknown function '{name.text}'", name.span, "the only one is transpose")
        return transposed(inner, span_of(name, close))

    def reals(
        self, name: st.Name, _: Token, low: RawValue, high: RawValue, close: Token
    ) -> RawValue:
        span, hint = span_of(name, close), "write it as in values=real(0, 4)"
        if name.text.lower() != "real":
            raise error(f"unknown function '{name.text}'", name.span, hint)
        if not isinstance(low.value, Number) or not isinstance(high.value, Number):
            raise error("both ends of a range must be numbers", span, hint)
        if low.value >= high.value:
            raise error("a range runs from a smaller number to a larger one", span, hint)
        return RawValue(Reals((low.value, high.value)), span)

    def array(self, written: RawValue) -> st.Term:
        return st.Term(tensor_of(written), written.span)


def single(written: RawValue) -> Value:
    if isinstance(written.value, Reals):
        raise error("a range takes no brackets", written.span, f"write values={written.value}")
    if isinstance(written.value, list | st.Matrix | Tensor):
        hint = "a matrix is a list of rows, and a row is a list of numbers: [[1, 2], [3, 4]]"
        raise error("these brackets make neither a list nor a matrix", written.span, hint)
    return written.value


def listed(items: Sequence[RawValue], span: Span) -> RawValue:
    """A list of values is a flat list, and a list of flat lists is a matrix."""
    rows = [tuple(item.value) for item in items if isinstance(item.value, list)]
    if rows and len(rows) == len(items):
        return RawValue(st.Matrix(tuple(rows), spans=tuple(item.span for item in items)), span)
    if items and all(isinstance(item.value, st.Matrix | Tensor) for item in items):
        return RawValue(_stacked(list(map(tensor_of, items)), [item.span for item in items]), span)
    return RawValue(list(map(single, items)), span, items=items)


def tensor_of(written: RawValue) -> Tensor:
    value = written.value
    if isinstance(value, Tensor):
        return value
    if isinstance(value, st.Matrix):
        each = (
            RawValue(list(row), span) for row, span in zip(value.rows, value.spans, strict=True)
        )
        typed = _stacked(list(map(tensor_of, each)), value.spans)
        if not value.transposed:
            return typed
        rows, columns = typed.shape
        entries = [entry for column in range(columns) for entry in typed.stored[column::columns]]
        return Tensor((columns, rows), entries)
    if not (isinstance(value, list) and value and all(isinstance(x, Number) for x in value)):
        hint = "write it as in [1, 0.5] or [[1, 2], [3, 4]]; an unknown one has only a shape"
        raise error("expected a list of numbers", written.span, hint)
    return Tensor((len(value),), value)


def _stacked(parts: list[Tensor], spans: Sequence[Span]) -> Tensor:
    first = parts[0].shape
    for number, (part, span) in enumerate(zip(parts, spans, strict=True), 1):
        if part.shape != first:
            message = (
                f"part {number} has the shape {list(part.shape)}, but part 1 has {list(first)}"
            )
            if len(part.shape) == len(first) == 1:
                message = (
                    f"row {number} has {counted(*part.shape, 'number')}, but row 1 has {first[0]}"
                )
            raise error(message, span, "all the rows of an array have the same length")
    limits.AXES.check(len(first) + 1, spans[0])
    return Tensor((len(parts), *first), [entry for part in parts for entry in part.stored])


def setting_of(written: RawValue) -> st.Setting:
    """No attribute takes an array of more than two axes."""
    return single(written) if isinstance(written.value, Tensor) else written.value


def param_of(name: st.Name, attributes: st.Attributes) -> st.Param:
    """One with no value, which is an array if it has a shape."""
    if not attributes:
        return st.Param(name, None)
    if [attribute.name for attribute in attributes] != ["shape"]:
        hint = f"write it as in: param {name.text} [shape=[2, 3]]"
        raise error("a param takes a shape, and no other attribute", attributes[-1].span, hint)
    return st.Param(name, Tensor(shape_of(attributes[0])))


def shape_of(attribute: st.Attribute) -> Shape:
    value = attribute.value
    try:
        return lengths(tuple(value) if isinstance(value, list) and value else value, "shape")
    except NetlangError as fault:
        raise NetlangError(fault.diagnostics[0]._replace(span=attribute.value_span)) from None


def transposed(inner: RawValue, span: Span) -> RawValue:
    if not isinstance(inner.value, st.Matrix):
        raise error("only a matrix can be transposed", inner.span, "a flat list needs no transpose")
    return RawValue(inner.value._replace(transposed=True), span)


# The statements, and the ways in.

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
class _Statements(ValueTransformer):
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

    def given_inputs(self, keyword: Token, *inputs: st.Declare) -> list[st.Declare]:
        return [each._replace(layer=st.Name("input", span_of(keyword))) for each in inputs]

    def given(self, name: st.Name, written: RawValue, attributes: st.Attributes) -> st.Declare:
        return st.Declare(name, (name,), attributes, tensor_of(written))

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

    def param(self, name: st.Name, rest: RawValue | st.Attributes) -> st.Param:
        if not isinstance(rest, RawValue):
            return param_of(name, rest)
        return st.Param(name, tensor_of(rest) if rest.text is None else single(rest))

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

    def attribute(self, name: st.Name, written: RawValue) -> st.Attribute:
        key = name.text.lower()
        if name.span == written.span:  # in a text with escapes, only the whole has a place
            written = written._replace(text=_spelt(written.value))
        if key in st.TEXT_ATTRIBUTES and written.text is not None:
            return st.Attribute(key, written.text, name.span, written.span)
        if key in st.LISTS_OF_NAMES and written.items:
            return st.Attribute(key, list(map(_class, written.items)), name.span, written.span)
        if written.text and re.match(r'"\s*[-+−.0-9?]', written.span.text):
            written = parse(written.text, "value", written.span)  # weight="-0.5", as DOT has it
        return st.Attribute(key, setting_of(written), name.span, written.span)


def _spelt(value: object) -> str | None:
    if isinstance(value, Symbol):
        return value.name
    return spell(value) if isinstance(value, Number) else None


def _class(item: RawValue) -> Value:
    """CO₂ keeps its subscript, which the name of a number would lose."""
    if item.text and item.value == Symbol(st.plain_name(item.text)):
        return Symbol(item.text)
    return single(item)


def layer_name(name: st.Name) -> st.Name:
    if name.text.lower() in ("input", "output"):
        raise error(f"there is a layer '{name.text}' already", name.span, "pick another name")
    return name
