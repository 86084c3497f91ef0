"""Records of options: how one is declared and checked, and how it becomes keywords."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import wraps
from inspect import Parameter, Signature, cleandoc
from numbers import Real
from typing import (
    Any,
    ClassVar,
    Concatenate,
    Generic,
    NamedTuple,
    ParamSpec,
    Self,
    TypeVar,
    cast,
    dataclass_transform,
    overload,
)

from netlang.errors import Host, error, listing, one_of, spelt
from netlang.maths.numbers import exact, to_float

# The kinds of value that an option can take.


def _unchanged(value: Any) -> Any:
    return value


class OptionKind(NamedTuple):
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

    def where(self, holds: Callable[[Any], bool], range: str) -> "OptionKind":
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


FLAG = OptionKind("True or False", is_flag, bool, _truth)
WHOLE = OptionKind("a whole number", is_whole, int, int, "N")
NUMBER = OptionKind("a number", is_number, float, float, "NUMBER")
TEXT = OptionKind("a text", lambda value: isinstance(value, str))
NAME = TEXT._replace(placeholder="NAME")
PATH = OptionKind("a path", lambda value: isinstance(value, str | os.PathLike), placeholder="PATH")
LIST = OptionKind("a text or a list", is_list)
TEXTS = OptionKind("a text or a list of texts", _are_texts)
SETTINGS = OptionKind(
    "a text or a dict", lambda value: isinstance(value, str | Mapping), placeholder="NAME=VALUE,…"
)


def read_later(placeholder: str) -> OptionKind:
    """For what can be read only beside a net or by its grammar, such as a row of inputs."""
    return OptionKind("anything", lambda value: True, placeholder=placeholder)


def whole(least: int, most: int | None = None) -> OptionKind:
    if most is None:
        return WHOLE.where(lambda number: number >= least, f"of {least:,} or more")
    return WHOLE.where(lambda number: least <= number <= most, f"from {least:,} to {most:,}")


def choice(*words: str, **aliases: str) -> OptionKind:
    """One of a few words, in any letter case. An alias stands for one of them."""
    meanings = {word: word for word in words} | aliases
    return OptionKind(
        listing(words, last="or"),
        accepts=lambda value: str(value).lower() in meanings,
        convert=lambda value: meanings[str(value).lower()],
        placeholder=f"[{'|'.join(words)}]",
        choices=words,
    )


# A command's options are a record, in which each field is declared with `option`.


class Option(NamedTuple):
    kind: OptionKind
    help: str
    default: Any
    repeats: bool
    hosts: tuple[Host, ...]


def option(
    kind: OptionKind,
    help: str,
    default: Any = None,
    *,
    repeats: bool = False,
    hosts: tuple[Host, ...] = ("shell", "python", "block"),
) -> Any:
    """One that `repeats` may be given several times on a command line, and its values add up."""
    return Option(kind, help, default, repeats, hosts)


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Options:
    """Checked values. To type checkers it is a dataclass; a real one takes too long to define."""

    declared: ClassVar[dict[str, Option]] = {}

    def __init_subclass__(cls) -> None:
        cls.declared = {
            name: getattr(cls, name)
            for ancestor in cls.__mro__
            for name, found in vars(ancestor).items()
            if isinstance(found, Option)
        }

    def __init__(self, **given: Any) -> None:
        """None stands for an option's default."""
        self._fill(self._checked(given))

    @classmethod
    def _checked(cls, given: dict[str, Any]) -> dict[str, Any]:
        for name in given:
            if name not in cls.declared:
                hint = one_of(name, list(cls.declared), "options")
                raise error(f"there is no option {spelt(name)}", hint=hint)
        return {
            name: None if value is None else cls.declared[name].kind.checked(name, value)
            for name, value in given.items()
        }

    def _fill(self, checked: dict[str, Any]) -> None:
        for name, declared in self.declared.items():
            vars(self)[name] = declared.default if checked.get(name) is None else checked[name]
        self.refuse_conflicts()

    def refuse_conflicts(self) -> None:
        """Refuses options that do not go together."""

    @classmethod
    def offered_in(cls, host: Host) -> dict[str, Option]:
        return {name: option for name, option in cls.declared.items() if host in option.hosts}

    @classmethod
    def among(cls, checked: dict[str, Any]) -> Self:
        """From values that have been checked already. Some may be meant for other records."""
        record = cls.__new__(cls)
        record._fill(checked)
        return record

    def replace(self, **changes: Any) -> Self:
        return self.among(vars(self) | self._checked(changes))

    def changed(self) -> list[str]:
        """The names of the options that are not at their defaults."""
        return [
            name
            for name, value in vars(self).items()
            if not _is_default(value, self.declared[name].default)
        ]

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"options cannot be changed; use replace({name}=…)")

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in self.changed())
        return f"{type(self).__name__}({fields})"


def _is_default(value: object, default: object) -> bool:
    return type(value) is type(default) and value == default  # == on an array gives an array


# Turns a record of options into a function's keywords, for callers, `help` and type checkers.

Keywords = ParamSpec("Keywords")
Record = TypeVar("Record", bound=Options)
A = TypeVar("A")
B = TypeVar("B")
Result = TypeVar("Result")


class keywords(Generic[Keywords, Record]):
    """Decorates a function whose last parameter is `options`, which it receives checked."""

    def __init__(self, record: Callable[Keywords, Record]) -> None:
        self._record = cast(type[Options], record)

    @overload
    def __call__(self, function: Callable[[Record], Result]) -> Callable[Keywords, Result]: ...
    @overload
    def __call__(
        self, function: Callable[[A, Record], Result]
    ) -> Callable[Concatenate[A, Keywords], Result]: ...
    @overload
    def __call__(
        self, function: Callable[[A, B, Record], Result]
    ) -> Callable[Concatenate[A, B, Keywords], Result]: ...
    def __call__(self, function: Any) -> Any:
        declared = self._record.offered_in("python")
        leading = function.__code__.co_varnames[: function.__code__.co_argcount - 1]

        @wraps(function)
        def checking(*arguments: Any, **given: Any) -> Any:
            if len(arguments) > len(leading) and "input" in declared and "input" not in given:
                arguments, given["input"] = arguments[:-1], arguments[-1]  # as `run` takes its row
            if len(arguments) > len(leading):
                raise TypeError(f"{function.__name__}() takes its options by name")
            named = {name: given.pop(name) for name in leading if name in given}
            for name in given.keys() - declared.keys():
                hint = one_of(name, list(declared), "options")
                raise TypeError(f"{function.__name__}() has no option '{name}'; {hint}")
            return function(*arguments, **named, options=self._record(**given))

        lines = [cleandoc(function.__doc__ or ""), ""]
        parameters = [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in leading]
        for name, option in declared.items():
            parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=option.default))
            lines.append(f"{name}: {option.help} It takes {option.kind.wanted}.")
        vars(checking)["__signature__"] = Signature(parameters)
        checking.__doc__ = "\n".join(lines)
        return checking
