"""Arrays as they are written: the options in a call, and the values that a claim gives them."""

from collections.abc import Sequence
from itertools import dropwhile
from typing import Any

from netlang.errors import Span, error, one_of
from netlang.ir.network import Network
from netlang.language import statements as st
from netlang.maths.arrays import Call
from netlang.maths.formula import Formula, Operation, Shape, Tensor, nested
from netlang.maths.numbers import Number
from netlang.maths.shapes import in_words
from netlang.maths.shaping import settled


def has_arrays(definition: st.Definition) -> bool:
    """Only such a net has operations on arrays, so their names are free in any other."""
    for statement in definition.statements:
        if any(attribute.name == "shape" for attribute in getattr(statement, "attributes", ())):
            return True
        match statement:
            case st.Declare(given=Tensor()) | st.Param(value=Tensor()):
                return True
            case st.Equation(right=right) if any(map(_needs_arrays, st.pieces(right.formula))):
                return True
    return False


def _needs_arrays(piece: Formula) -> bool:
    return isinstance(piece, Tensor) or (isinstance(piece, Operation) and piece.operator == "@")


def arguments_of(written: st.Applied, call: Call | None) -> tuple[list[Formula], dict[str, Any]]:
    """The arrays in a call, and its options as they were written."""
    assert call is not None
    operands: list[Formula] = []
    options: dict[str, Any] = {}
    known = [*call.options, *call.own_options, *(["bias"] if call.own_weights else [])]
    for place, term in enumerate(written.arguments):
        name, value = _option(term)
        if name is None and call.in_order and _is_in_order(call, place, value):
            name = call.in_order[0]
        if name is None:
            operands.append(value)
        elif name not in known:
            hint = one_of(name, known, "options") if known else f"write it as in {call.usage}"
            if name in ("axis", "dim") and "mask" in known:
                hint = "it goes along each row; for the columns, transpose first"
            raise error(f"'{written.name.text}' has no option '{name}'", term.span, hint)
        elif name in options:
            raise error(f"'{name}' is given twice", term.span, "keep one of the two")
        else:
            options[name] = _plain(value, term.span)
    return operands, options


def _option(term: st.Term) -> tuple[str | None, Formula]:
    match term.formula:
        case Operation("==", (st.Mention(st.Name(name)), value)) if not term.bracketed:
            is_comparison = term.span is not None and "==" in term.span.text
            if not is_comparison:
                return name.lower(), value
    return None, term.formula


def _is_in_order(call: Call, place: int, value: Formula) -> bool:
    """As the 2 of maxpool(X, 2) is, and the 10 of dense(x, 10), but not the W of dense(x, W)."""
    if call.own_weights:
        return place == 1 and isinstance(value, Number)
    return place == max(call.arrays)


def _plain(value: Formula, span: Span | None) -> Any:
    """A number, a word, or a list as a tuple."""
    if isinstance(value, Tensor):
        whole = [int(x) if x == int(x) else x for x in value.entries]
        return _tupled(nested(whole, value.shape))
    if isinstance(value, st.Mention) and isinstance(value.member, st.Name):
        return value.member.text.lower()
    if not isinstance(value, Number):
        hint = "write the number itself, since shapes are worked out when the net is read"
        raise error("an option takes a number, a list or a word", span, hint)
    return value


def _tupled(value: Any) -> Any:
    return tuple(map(_tupled, value)) if isinstance(value, list) else value


def as_goal(entries: Sequence[Number], shape: Shape) -> Formula:
    return Tensor(shape, entries) if shape else entries[0]


def require_shape(shape: Shape, allowed: Sequence[Shape], what: str, span: Span | None) -> None:
    """A flat list goes by its count, but one that is nested must have the shape itself."""
    if _without_ones(shape) not in map(_without_ones, allowed):
        hint = "give all the entries in one list, row by row"
        if shape[::-1] in allowed:
            hint = "transpose it"
        elif allowed:
            hint = f"nest it as {in_words(max(allowed, key=len))}, or {hint}"
        raise error(f"an array of shape {list(shape)} does not fit {what}", span, hint)


def _without_ones(shape: Shape) -> Shape:
    """An image of one channel may be given without that axis."""
    return tuple(dropwhile(lambda length: length == 1, shape))


def check_goals(
    network: Network, neurons: Sequence[str], goals: Sequence[Formula], span: Span | None
) -> None:
    for name, goal in zip(neurons, goals, strict=True):
        shape, own = settled(goal, network.shapes).shape, network.neuron(name).shape
        if shape not in ((), own):
            message = f"'{name}' is {in_words(own)}, so it cannot equal an array of {list(shape)}"
            raise error(message, span, "give each side the same shape")
