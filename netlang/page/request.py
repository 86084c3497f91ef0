"""Reading a request, which may be anything at all."""

import json
from functools import cache
from typing import Any, Literal, cast, get_args, get_origin, get_type_hints, is_typeddict

from netlang.errors import did_you_mean, error
from netlang.page.protocol import Request

LARGEST = 2**32 - 1  # of a count or a seed
_fields = cache(get_type_hints)


def read_request(text: str) -> Request:
    try:
        request = json.loads(text)
    except (ValueError, RecursionError):
        raise error("the request is not JSON") from None
    _require(request, Request, "the request")
    return cast(Request, request)


def _require(value: Any, kind: Any, name: str) -> None:
    """That the value has the type which the protocol gives it."""
    if not _is_a(value, kind):
        raise error(f"{name} cannot be {json.dumps(value)[:40]}")
    if is_typeddict(kind):
        for key, item in value.items():
            if key not in _fields(kind):
                raise error(f"{name} has no '{key}'", hint=did_you_mean(key, _fields(kind)))
            _require(item, _fields(kind)[key], f"'{key}'")
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            _require(item, get_args(kind)[-1], f"an entry of {name}")


def _is_a(value: Any, kind: Any) -> bool:
    if get_origin(kind) is Literal:
        return value in get_args(kind)
    if kind is int:
        return type(value) is int and 0 <= value <= LARGEST
    return isinstance(value, dict if is_typeddict(kind) else get_origin(kind) or kind)
