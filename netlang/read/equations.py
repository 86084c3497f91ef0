"""The rules of net.lark with two sides: equations, expectations, and their formulas."""

import unicodedata
from decimal import Decimal
from itertools import pairwise
from typing import Any

from lark import Token, Transformer, v_args

from netlang import limits
from netlang.builder import statements as st
from netlang.errors import NetlangError, Span, error
from netlang.maths.formula import Operation, is_truth, minus
from netlang.maths.numbers import Number
from netlang.read.grammar import flattened, span_of
from netlang.read.numbers import numbers, quotient

SIGNS = {"≤": "<=", "≥": ">=", "≠": "!=", "=": "=="}


@v_args(inline=True)
class Equations(Transformer[Token, Any]):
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
        return ".".join(name.text for name in path) if path else None, value

    def expectation(self, left: Any, sign: Token, right: Any, *within: Any) -> st.Expect:
        tolerance = within[-1].formula if within else None
        span = span_of(left[0], (right + within)[-1])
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
        factors = _factors(first)
        for sign, term in zip(signs, rest, strict=True):
            if sign == "TIMES":
                factors += _factors(term)
            elif term.adjacent:
                hint = "add brackets, as in (1/2)x or 1/(2x)"
                raise error("it is unclear how much of this is below the '/'", term.span, hint)
            else:
                factors = [_operation("/", (_product(factors, span), term), span)]
        return _product(factors, span)

    def adjacent(self, *factors: st.Term) -> st.Term:
        span = span_of(*factors)
        for factor in factors[:-1]:
            if factor.open_power:
                hint = "add brackets or a '*', as in x^(2y) or x^2 * y"
                raise error("it is unclear where this exponent ends", span, hint)
        return _operation("*", factors, span)._replace(adjacent=True)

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


def _product(factors: list[st.Term], span: Span) -> st.Term:
    return _operation("*", tuple(factors), span) if len(factors) > 1 else factors[0]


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
