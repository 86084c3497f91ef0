"""Rows, settings and expectations as they are given on a command line or from Python."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from netlang import files
from netlang.errors import Span, error, spelt
from netlang.ir.network import Value
from netlang.ir.words import QUOTED, unquoted
from netlang.language import statements as st
from netlang.language.formulas import Functions, Scope
from netlang.language.reader import RawValue, parse, tensor_of
from netlang.maths.formula import Formula, Function, Tensor, names_in
from netlang.maths.numbers import Number, exact

Given = Value | Tensor
Row = str | Iterable[Any] | Mapping[str, Any] | float
TRUTHS = {"true": "1", "false": "0", "yes": "1", "no": "0"}


def in_digits(cell: str) -> str:
    return TRUTHS.get(cell.strip().lower(), cell)


def option(text: str, rule: str, name: str) -> Any:
    source = files.source(name, text.strip())
    return parse(source.text, rule, Span(source, 0, len(source.text)))


def expectation(text: str) -> st.Expect:
    statement: st.Expect = option(
        text.strip().removeprefix("expect "), "expectation", spelt("expect")
    )
    return statement


def loss_formula(text: str, own: Iterable[Function] = ()) -> Formula:
    """A loss such as `(t - o)^2`, in the variables t and o. It may call a net's `own` functions."""

    def missing(name: str) -> tuple[str, str]:
        hint = (
            'write squared, cross-entropy, or a formula in t (target) and o (output): "(t - o)^2"'
        )
        return f"a loss knows nothing called '{name}'", hint

    text = re.sub(r"^\s*½", "(1/2)", text)  # as the working prints the squared loss
    term: st.Term = option(text, "formula", spelt("loss"))
    functions = Functions(own)
    formula = Scope(functions, ("t", "o"), missing).one(term.formula)
    functions.check_extent(formula, term.span)
    if "o" not in names_in(formula):
        raise error("this loss does not depend on the output o", term.span, missing("")[1])
    return formula


def names(given: object) -> list[str]:
    """`x1,x2`, or a list to the same effect."""
    if isinstance(given, str):
        given = _split(given)
    elif not isinstance(given, Iterable):
        given = [] if given is None else [given]
    return [st.plain_name(str(word).strip()) for word in given]


def _split(text: str) -> list[str]:
    """At the commas that are outside quotes. A word that is quoted whole loses its quotes."""
    words = [word.strip() for word in re.findall(f"(?:{QUOTED.pattern}|[^,])+", text)]
    return [unquoted(word) if QUOTED.fullmatch(word) else word for word in words]


def number(thing: object, name: str) -> Number:
    """A Python number, or a text such as `1/3`."""
    return _number(option(thing, "value", name)) if isinstance(thing, str) else exact(thing)


def _number(written: RawValue) -> Number:
    if not isinstance(written.value, Number):
        hint = "write a number such as 2, -0.5 or 1/3"
        raise error(f"'{written.span.text}' is not a number", written.span, hint)
    return written.value


def settings(values: str | Mapping[str, Any], name: str | None = None) -> dict[str, Given]:
    """`w0=-0.8,y.bias=?`, or a mapping to the same effect."""
    if not isinstance(values, str):
        return {str(key): _setting(value, str(key)) for key, value in values.items()}
    found: dict[str, Given] = {}
    for key, written in option(values, "entries", name or spelt("set")):
        if key is None:
            raise error(
                "this value has no name", written.span, "write name=value, and 0.5 for a half"
            )
        if key in found:
            raise error(f"'{key}' is given twice", written.span, "keep one of the two")
        found[key] = None if written.value is None else _number_or_array(written)
    return found


def _number_or_array(written: RawValue) -> Number | Tensor:
    return tensor_of(written) if written.span.text.startswith("[") else _number(written)


def _setting(value: Any, name: str) -> Given:
    if value is None or (isinstance(value, str) and value == "?"):
        return None
    is_array = isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0
    if is_array or (isinstance(value, str) and value.lstrip().startswith("[")):
        return array(value, name)
    return number(value, name)


def array(thing: Any, name: str) -> Tensor:
    """Lists in lists, NumPy's or PyTorch's array, or a text. A number has no axes."""
    if isinstance(thing, str):
        thing = _number_or_array(option(thing, "value", name))
    if isinstance(thing, Tensor):
        return thing
    if hasattr(thing, "detach"):
        thing = thing.detach().numpy()
    if getattr(getattr(thing, "dtype", None), "kind", None) == "f" and thing.size:
        exact(abs(thing).max())  # which refuses nan and ∞
        return Tensor(thing.shape, thing.__array__().flatten())
    if hasattr(thing, "tolist"):
        thing = thing.tolist()
    if not isinstance(thing, list | tuple | range):
        return Tensor((), [exact(thing)])
    parts = [array(part, name) for part in thing]
    if len({part.shape for part in parts}) != 1:
        hint = "all the rows of an array have the same length"
        raise error(f"the {name} is empty, or its rows differ in length", hint=hint)
    return Tensor((len(parts), *parts[0].shape), [x for part in parts for x in part.entries])


def arrays(text: str, name: str) -> list[Number | Tensor] | dict[str, Given]:
    """A row as `[[1, 2], [3, 4]]`, as `1,2,3,4`, or as `X=[[1, 2], [3, 4]], t=1`."""
    found = option(text, "entries", name)
    if any(key is not None for key, _ in found):
        return settings(text, name)
    return [_number_or_array(value) for _, value in found]


def entries(text: str, name: str | None = None) -> list[Number] | dict[str, Given]:
    """A row as `0,1` or `x2=1,x1=0`."""
    text, name = text.strip(), name or spelt("input")
    text = text[1:-1] if text[:1] + text[-1:] in ("()", "[]") else text
    # A label such as `petal length (cm)` needs no quotes here.
    if '"' not in text:
        text = re.sub(r"(^|,)\s*([^,=]*[^,=\s])\s*=", _quoted_key, text)
    found = option(text, "entries", name)
    if any(key is not None for key, _ in found):
        return settings(text, name)
    return [_number(value) for _, value in found]


def _quoted_key(entry: re.Match[str]) -> str:
    return entry[0] if entry[2].isidentifier() else f'{entry[1]}"{entry[2]}"='
