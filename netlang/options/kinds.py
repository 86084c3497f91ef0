"""The kinds of value that an option can take."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

from netlang.errors import error, listing, one_of
from netlang.maths.numbers import exact, to_float
from netlang.options.hosts import spelt


def _unchanged(value: Any) -> Any:
    return value


class Kind(NamedTuple):
    wanted: str  # completes "it takes …"
    accepts: Callable[[Any], bool]
    convert: Callable[[Any], Any] = _unchanged  # into what the command receives
    parse: Callable[[str], Any] = str  # for the hosts in which every value is a text
    placeholder: str = "TEXT"
    choices: tuple[str, ...] = ()
    may_be_bare: bool = False  # on a command line, the flag alone stands for "true"

    def checked(self, name: str, value: Any) -> Any:
        if self.accepts(value):
            return self.convert(value)
        if self.choices:
            hint = one_of(str(value), self.choices, "choices")
        else:
            hint = f"it takes {self.wanted}"
        shown = repr(value)
        if not isinstance(value, str) and (len(shown) > 60 or "\n" in shown):
            shown = f"this {type(value).__name__}"  # such as a frame, whose text is a whole table
        raise error(f"{spelt(name).rstrip('=:')} cannot be {shown:.60}", hint=hint)

    def read(self, name: str, text: str) -> Any:
        """The checked value that a text stands for."""
        value: Any = text
        with suppress(ValueError, KeyError):  # then the text itself is refused
            value = self.parse(text)
        return self.checked(name, value)

    def where(self, holds: Callable[[Any], bool], range: str) -> "Kind":
        """The same kind, within a range."""
        return self._replace(
            wanted=f"{self.wanted} {range}",
            accepts=lambda value: self.accepts(value) and holds(self.convert(value)),
        )


def is_number(value: Any) -> bool:
    if isinstance(value, bool) or not isinstance(value, Real | Decimal):
        return False
    if isinstance(value, float) and not math.isfinite(value):
        return False
    return math.isfinite(to_float(exact(value)))


def is_whole(value: Any) -> bool:
    return is_number(value) and value == int(value)


def is_flag(value: Any) -> bool:
    return type(value).__name__ in ("bool", "bool_", "int") and value in (0, 1)  # NumPy's too


def is_list(value: Any) -> bool:
    return isinstance(value, Sequence) or bool(getattr(value, "ndim", 0))


def _are_texts(value: Any) -> bool:
    return isinstance(value, str | list | tuple) and all(isinstance(text, str) for text in value)


def _truth(text: str) -> bool:
    return {"true": True, "yes": True, "false": False, "no": False}[text.lower()]


FLAG = Kind("True or False", is_flag, bool, _truth)
WHOLE = Kind("a whole number", is_whole, int, int, "N")
NUMBER = Kind("a number", is_number, float, float, "NUMBER")
TEXT = Kind("a text", lambda value: isinstance(value, str))
NAME = TEXT._replace(placeholder="NAME")
PATH = Kind("a path", lambda value: isinstance(value, str | os.PathLike), placeholder="PATH")
LIST = Kind("a text or a list", is_list)
TEXTS = Kind("a text or a list of texts", _are_texts)
SETTINGS = Kind(
    "a text or a dict", lambda value: isinstance(value, str | Mapping), placeholder="NAME=VALUE,…"
)


def read_later(placeholder: str) -> Kind:
    """For what can be read only beside a net or by its grammar, such as a row of inputs."""
    return Kind("anything", lambda value: True, placeholder=placeholder)


def whole(least: int, most: int | None = None) -> Kind:
    if most is None:
        return WHOLE.where(lambda number: number >= least, f"of {least:,} or more")
    return WHOLE.where(lambda number: least <= number <= most, f"from {least:,} to {most:,}")


def choice(*words: str, **aliases: str) -> Kind:
    """One of a few words, in any letter case. An alias stands for one of them."""
    meanings = {word: word for word in words} | aliases
    return Kind(
        listing(words, last="or"),
        accepts=lambda value: str(value).lower() in meanings,
        convert=lambda value: meanings[str(value).lower()],
        placeholder=f"[{'|'.join(words)}]",
        choices=words,
    )
