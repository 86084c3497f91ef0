"""The rules of net.lark with two sides: expectations, calls of parts, and entries such as w=2."""

from itertools import pairwise
from typing import Any

from lark import Token, Transformer, v_args

from netlang import limits
from netlang.builder import statements as st
from netlang.errors import NetlangError, Span, error
from netlang.maths.formula import Operation, minus
from netlang.maths.numbers import Number
from netlang.read.grammar import flattened, span_of


@v_args(inline=True)
class Equations(Transformer[Token, Any]):
    def parts(self, results: tuple[Any, ...], _: Token, call: st.Call) -> st.Call:
        members = flattened(results)
        return call._replace(results=members, span=span_of(members[0], call))

    def call(self, part: st.Name, _: Token, *rest: Any) -> st.Call:
        return st.Call((), part, rest[:-1], span_of(part, rest[-1]))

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
        return _operation("not", (operand,), span_of(word, operand))

    def comparison(self, left: st.Term, sign: Token, right: st.Term) -> st.Term:
        operator = {"≤": "<=", "≥": ">=", "≠": "!="}.get(sign, str(sign))
        return _operation(operator, (left, right), span_of(left, right))

    def sum(self, *pieces: Any) -> st.Term:
        terms, signs = pieces[::2], pieces[1::2]
        for term in terms:
            is_mod = isinstance(term.formula, Operation) and term.formula.operator == "mod"
            if is_mod and not term.bracketed:
                raise _unclear_mod(term.span)
        return _operation("+", (terms[0], *map(self.signed, signs, terms[1:])), span_of(*pieces))

    def product(self, *pieces: Any) -> st.Term:
        factors, signs = pieces[::2], pieces[1::2]
        is_mod = any(sign.type == "MOD" for sign in signs)
        if is_mod and len(factors) > 2:
            raise _unclear_mod(span_of(*pieces))
        return _operation("mod" if is_mod else "*", factors, span_of(*pieces))

    def signed(self, sign: Token, operand: st.Term) -> st.Term:
        if sign == "+":
            return operand
        span = span_of(sign, operand)
        depth = operand.depth if isinstance(operand.formula, Number) else operand.depth + 1
        limits.NESTING.check(depth, span)
        return st.Term(minus(operand.formula), span, depth)

    def bracketed(self, opening: Token, inner: st.Term, closing: Token) -> st.Term:
        return inner._replace(span=span_of(opening, closing), bracketed=True)

    def count(self, word: Token, _: Token, *rest: Any) -> st.Term:
        return _operation("count", self.side(*rest[:-1]), span_of(word, rest[-1]))


def _operation(operator: str, operands: tuple[st.Term, ...], span: Span) -> st.Term:
    depth = 1 + max(term.depth for term in operands)
    limits.NESTING.check(depth, span)
    return st.Term(Operation(operator, tuple(term.formula for term in operands), span), span, depth)


def _unclear_mod(span: Span) -> NetlangError:
    hint = "add brackets, as in (a + b) mod 2"
    return error("it is unclear what 'mod' applies to here", span, hint)
