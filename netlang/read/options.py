"""Rows, settings and expectations as they are given on a command line or from Python."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from netlang import files
from netlang.build import statements as st
from netlang.errors import NetlangError, Span, counted, did_you_mean, error, listing
from netlang.ir.numbers import Number, Value, exact
from netlang.read.net import Written, parse

Row = str | Iterable[Any] | Mapping[str, Any] | float


def option(text: str, rule: str, name: str) -> Any:
    source = files.source(name, text.strip())
    return parse(source.text, rule, Span(source, 0, len(source.text)))


def expectation(text: str) -> st.Expect:
    statement: st.Expect = option(text.strip().removeprefix("expect "), "expectation", "--expect")
    return statement


def names(given: str | Sequence[str]) -> list[str]:
    """`x1,x2`, or a list to the same effect."""
    words = given.split(",") if isinstance(given, str) and given else given
    return [st.plain_name(str(word).strip()) for word in words]


def number(thing: object, name: str) -> Number:
    """A Python number, or a text such as `1/3`."""
    return _number(option(thing, "value", name)) if isinstance(thing, str) else exact(thing)


def _number(written: Written) -> Number:
    if not isinstance(written.value, Number):
        hint = "write a number such as 2, -0.5 or 1/3"
        raise error(f"'{written.span.text}' is not a number", written.span, hint)
    return written.value


def settings(values: str | Mapping[str, Any], name: str = "--set") -> dict[str, Value]:
    """`w0=-0.8,y.bias=?`, or a mapping to the same effect."""
    if not isinstance(values, str):
        return {k: None if v is None or v == "?" else number(v, k) for k, v in values.items()}
    found: dict[str, Value] = {}
    for key, written in option(values, "entries", name):
        if key is None:
            raise error(
                "this value has no name", written.span, "write name=value, and 0.5 for a half"
            )
        if key in found:
            raise error(f"'{key}' is given twice", written.span, "keep one of the two")
        found[key] = None if written.value is None else _number(written)
    return found


def row(given: Row, inputs: Sequence[str]) -> list[Number]:
    """One value for each input, given in their order or by their names."""
    try:
        return _row(given, inputs)
    except NetlangError as fault:
        found = fault.diagnostics[0]
        example = ",".join(["0", "1", "0", "…"][: len(inputs)])
        hint = f"give one number for {listing(inputs)}, as in --input {example}"
        is_guess = (found.hint or "").startswith("did you mean")
        raise NetlangError(found if is_guess else found._replace(hint=hint)) from None


def _row(given: Row, inputs: Sequence[str]) -> list[Number]:
    if isinstance(given, str):
        text = given.strip()
        text = text[1:-1] if text[:1] + text[-1:] in ("()", "[]") else text
        entries = option(text, "entries", "--input")
        named = any(key is not None for key, _ in entries)
        given = settings(text, "--input") if named else [_number(value) for _, value in entries]
    if isinstance(given, Mapping):
        by_name = {st.plain_name(str(name)): value for name, value in given.items()}
        for name in by_name.keys() - set(inputs):
            raise error(f"there is no input '{name}'", hint=did_you_mean(name, inputs))
        if missing := [name for name in inputs if by_name.get(name) is None]:
            raise error(f"no value is given for {listing(missing)}")
        given = [by_name[name] for name in inputs]
    values = [number(v, "input") for v in (given if isinstance(given, Iterable) else [given])]
    if len(values) != len(inputs):
        raise error(f"{counted(len(values), 'value')} for {counted(len(inputs), 'input')}")
    return values
