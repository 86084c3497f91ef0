"""Turns a record of options into a function's keywords, for callers, `help` and type checkers."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, cleandoc
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, cast, overload

from netlang.options.record import Options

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
            own = {name: value for name, value in given.items() if name in declared}
            others = {name: value for name, value in given.items() if name not in declared}
            return function(*arguments, **others, options=self._record(**own))

        lines = [cleandoc(function.__doc__ or ""), ""]
        parameters = [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in leading]
        for name, option in declared.items():
            parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=option.default))
            lines.append(f"{name}: {option.help} It takes {option.kind.wanted}.")
        vars(checking)["__signature__"] = Signature(parameters)
        checking.__doc__ = "\n".join(lines)
        return checking
