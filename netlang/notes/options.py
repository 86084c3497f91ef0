"""A block's `//| name: value` lines, and which of the API's methods each one is for."""

import inspect
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from netlang.api.net import Net
from netlang.errors import Source, Span, error, one_of

METHODS: dict[str, Callable[..., Any]] = {
    "diagram": Net.draw,
    "plot": Net.plot,
    "table": Net.table,
    "trace": Net.trace,
    "run": Net.evaluate,
    "solve": Net.solve,
    "train": Net.train,
}
SHOWN = ("source", *METHODS)
_OWN: dict[str, Any] = {
    **dict.fromkeys(("show", "solution", "answer", "file", "caption", "net", "set", "expect"), str),
    **dict.fromkeys(("activation", "bias", "constant", "formula", "table"), str),
    **{"bipolar": bool, "no_bias": bool, "check": bool, "digits": int},
}
_TAKEN = {
    kind: {
        name: parameter.annotation
        for name, parameter in inspect.signature(method).parameters.items()
        if name not in ("self", "announce", "standalone")
    }
    for kind, method in METHODS.items()
}
_TYPES = {name: wanted for taken in _TAKEN.values() for name, wanted in taken.items()} | _OWN
_LINE = re.compile(r"^[ \t]*(?://|#) ?\|[ \t]*(.*?)[ \t]*$\n?", re.MULTILINE)


class Option(NamedTuple):
    value: Any
    span: Span


class Options:
    def __init__(self, block: Source) -> None:
        self.given: dict[str, Option] = {}
        for line in _LINE.finditer(block.text):
            self._add(line[1], Span(block, *line.span(1)))
        self.shown = _LINE.sub("", block.text).strip("\n")
        self.net = block._replace(
            text=_LINE.sub("\n", block.text)
        )  # with its lines where they were
        usual = "solve" if self["formula"] or self["table"] else "diagram"
        self.show, self.solution = self._kinds("show", usual), self._kinds("solution", "none")
        used = {name for kind in (*self.show, *self.solution) for name in _TAKEN.get(kind, ())}
        for name in self.given.keys() - used - _OWN.keys():
            kind = next(kind for kind, taken in _TAKEN.items() if name in taken)
            message = f"nothing that this block shows takes '{name.replace('_', '-')}'"
            raise error(
                message, self.given[name].span, f"add {kind} to 'show', or remove this line"
            )

    def __getitem__(self, name: str) -> Any:
        return self.given[name].value if name in self.given else None

    def taken_by(self, kind: str) -> dict[str, Any]:
        return {name: self[name] for name in _TAKEN[kind] if name in self.given}

    def _add(self, line: str, span: Span) -> None:
        word, colon, text = (part.strip() for part in line.partition(":"))
        name = word.lower().lstrip("-").replace("-", "_")
        if not colon or not text:
            raise error(
                "an option needs a name and a value", span, "write it as in: //| input: 0,1"
            )
        if name not in _TYPES:
            known = [other.replace("_", "-") for other in _TYPES]
            raise error(f"unknown option '{word}'", span, one_of(word, known, "options"))
        if re.fullmatch(r"\"[^\"]*\"|'[^']*'", text):
            text = text[1:-1]
        if name == "expect":
            self.given[name] = Option([*(self[name] or ()), text], span)
        elif name in self.given:
            raise error(f"'{word}' is given twice", span, "keep one of the two")
        else:
            self.given[name] = Option(_typed(text, _TYPES[name], span), span)

    def _kinds(self, name: str, usual: str) -> list[str]:
        words = re.findall(r"[^\s,\[\]]+", (self[name] or usual).lower())
        for word in set(words) - {"none", *SHOWN}:
            raise error(
                f"cannot show '{word}'", self.given[name].span, one_of(word, SHOWN, "choices")
            )
        return [word for word in words if word != "none"]


def _typed(text: str, wanted: Any, span: Span) -> Any:
    try:
        if wanted in (bool, bool | None):
            return {"true": True, "yes": True, "false": False, "no": False}[text.lower()]
        return next((kind for kind in (int, float) if wanted in (kind, kind | None)), str)(text)
    except KeyError:
        raise error(f"'{text}' is neither true nor false", span, "write true or false") from None
    except ValueError:
        kind = "a whole number" if wanted in (int, int | None) else "a number"
        raise error(f"'{text}' is not {kind}", span, f"this option takes {kind}") from None
