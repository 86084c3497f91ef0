"""The types of the Python API's arguments. A name means the same wherever it is used."""

import inspect
import math
import os
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from functools import wraps
from numbers import Real
from typing import Any, NamedTuple, ParamSpec, TypeVar

from netlang.errors import error
from netlang.maths.numbers import exact, to_float

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


class Kind(NamedTuple):
    description: str
    accepts: Callable[[Any], bool]
    convert: Callable[[Any], Any] = lambda value: value


def _is_number(value: Any) -> bool:
    if isinstance(value, bool) or not isinstance(value, Real | Decimal):
        return False
    return math.isfinite(to_float(exact(value)))


def _is_whole(value: Any) -> bool:
    return _is_number(value) and value == int(value)


def _is_flag(value: Any) -> bool:
    return type(value).__name__ in ("bool", "bool_", "int") and value in (0, 1)  # NumPy's too


def _is_list(value: Any) -> bool:
    return isinstance(value, Sequence) or bool(getattr(value, "ndim", 0))


def _is_table(value: Any) -> bool:
    if isinstance(value, str):
        return True
    return _is_list(value) and all(bit is None or _is_flag(bit) or _is_number(bit) for bit in value)


def _are_texts(value: Any) -> bool:
    return isinstance(value, str | list | tuple) and all(isinstance(text, str) for text in value)


_FLAG = Kind("True or False", _is_flag, bool)
_KINDS = {
    "text net name format activation output_activation formula grid update loss": Kind(
        "a text", lambda value: isinstance(value, str)
    ),
    "path root": Kind("a path", lambda value: isinstance(value, str | os.PathLike)),
    "all float32 scale trace shuffle transpose bipolar no_bias": _FLAG,
    "skip_incomplete allow_sketches": _FLAG,
    "momentum test time_limit": Kind("a number", _is_number, float),
    "max_weight digits": Kind("a whole number", _is_whole, int),
    "values set": Kind("a text or a dict", lambda value: isinstance(value, str | Mapping)),
    "expect": Kind("a text or a list of texts", _are_texts),
    "shape activations": Kind("a text or a list", _is_list),
    "weights": Kind("a list with an entry for each layer", _is_list, list),
    "biases": Kind(
        "a list with an entry for each layer, or None",
        lambda value: value is None or _is_list(value),
        lambda value: None if value is None else list(value),
    ),
    "table": Kind("a text or a list of bits", _is_table),
    "announce": Kind("a function", callable),
}
KINDS = {name: kind for names, kind in _KINDS.items() for name in names.split()}


def checked(name: str, value: Any) -> Any:
    kind = KINDS[name]
    if not kind.accepts(value):
        raise error(f"'{name}' cannot be {value!r:.60}", hint=f"it takes {kind.description}")
    return kind.convert(value)


def typed(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Refuses arguments of the wrong type. None stands for an argument's default."""
    signature = inspect.signature(function)

    @wraps(function)
    def checking(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        bound = signature.bind(*args, **kwargs)
        for name, value in bound.arguments.items():
            default = signature.parameters[name].default
            if value is None and default is not inspect.Parameter.empty:
                bound.arguments[name] = default
            elif name in KINDS:
                bound.arguments[name] = checked(name, value)
        return function(*bound.args, **bound.kwargs)

    return checking
