"""The rules of net.lark for values: numbers, lists, matrices, and sequences of rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from lark import Token, v_args

from netlang.builder import statements as st
from netlang.errors import Span, counted, error
from netlang.ir.network import Reals, Symbol, Value, negate
from netlang.maths.numbers import Number
from netlang.read.equations import Equations
from netlang.read.grammar import span_of
from netlang.read.numbers import numbers, quotient


class Written(NamedTuple):
    """An attribute's value before it is known whether a number or a text is wanted."""

    value: Value | list[Value] | st.Matrix | Reals
    span: Span
    text: str | None = None
    items: "Sequence[Written]" = ()  # of a flat list


@v_args(inline=True)
class Values(Equations):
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
        return Written(value, span, unquoted(span.text))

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


def unquoted(text: str) -> str:
    return text[1:-1].replace('\\"', '"') if text.startswith('"') else str(text)


def single(written: Written) -> Value:
    if isinstance(written.value, Reals):
        raise error("a range takes no brackets", written.span, f"write values={written.value}")
    if isinstance(written.value, list | st.Matrix):
        hint = "a matrix is a list of rows, and a row is a list of numbers: [[1, 2], [3, 4]]"
        raise error("these brackets make neither a list nor a matrix", written.span, hint)
    return written.value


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


def _terms(step: Written) -> tuple[st.Term, ...]:
    values = step.value if isinstance(step.value, list) else []
    numbers = [value for value in values if isinstance(value, Number)]
    if not numbers or len(numbers) < len(values):
        raise error("a step is a list of numbers", step.span, "write it as in [1] or [0, 1]")
    return tuple(st.Term(number, step.span) for number in numbers)
