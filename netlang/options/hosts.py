"""How a message names an option or a command: in the way that its reader would write it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

Host = Literal["shell", "python", "block", "page"]

PAGE_FIELDS = ("rate", "target", "input")  # the only options that the page has
NOT_OFFERED = "\ue000"  # stands before the name of any other, so that no one need parse a hint
_host: ContextVar[Host] = ContextVar("host", default="python")


@contextmanager
def hosted_by(host: Host) -> Iterator[None]:
    """Messages that are made inside it are worded for this host."""
    token = _host.set(host)
    try:
        yield
    finally:
        _host.reset(token)


def is_in_python() -> bool:
    """Whether the caller is a script or a notebook, which shows no notes unless asked."""
    return _host.get() == "python"


def dashed(name: str) -> str:
    return name.replace("_", "-")


def spelt(name: str, value: object = None) -> str:
    """`--max-weight 4`, `max_weight=4` or `max-weight: 4`. The value of a flag is True."""
    if _host.get() == "python":
        return f"{name}={_in_python(value)}"
    if _host.get() == "block":
        return f"{dashed(name)}:{_in_block(value)}"
    flag = f"--{dashed(name)}{_in_shell(value)}"
    if _host.get() == "page":
        return f"the {name}{_in_shell(value)}" if name in PAGE_FIELDS else NOT_OFFERED + flag
    return flag


def either(*ways: str) -> str:
    """A hint with several remedies, less those that its reader cannot follow."""
    return ", or ".join([way for way in ways if NOT_OFFERED not in way] or ways)


def spelt_command(name: str) -> str:
    """`'netlang solve'`, `.solve()` or `'show: solve'`."""
    if _host.get() == "python":
        return f".{name}()"
    if _host.get() == "block":
        return f"'show: {name}'"
    return f"'netlang {name}'"


def _in_python(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, str) and '"' not in value and "\\" not in value:
        return f'"{value}"'
    return repr(value)


def _in_block(value: object) -> str:
    if value is None:
        return ""
    return " true" if value is True else f" {value}"


def _in_shell(value: object) -> str:
    if value is None or value is True:
        return ""
    needs_quotes = " " in str(value) and '"' not in str(value)
    return f' "{value}"' if needs_quotes else f" {value}"
