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
_LINE = re.compile(r"^(?:[^\S\n]|[\u200b\ufeff])*+(?://|#)[^\S\n]?\|(.*)\n?", re.MULTILINE)
# Wherever it stands. Quarto's own cells say "solution: true".
SOLUTION_LINE = re.compile(
    r"(?://|#)\s*\|[\s-]*(?:answer\s*:|solution\s*:(?!\s*(?:true|false)))", re.IGNORECASE
)


def without_options(text: str) -> str:
    return _LINE.sub("", text).strip("\n")


class Option(NamedTuple):
    value: Any
    span: Span


class Options:
    def __init__(self, block: Source) -> None:
        self.given: dict[str, Option] = {}
        for line in _LINE.finditer(block.text):
            start = line.end(1) - len(line[1].lstrip())
            self._add(line[1], Span(block, start, start + len(line[1].strip())))
        self.shown = without_options(block.text)
        self.net = block._replace(text=_LINE.sub("\n", block.text))  # its lines stay in place
        if stray := SOLUTION_LINE.search(self.net.text):
            hint = "give it a line of its own, which begins with //|"
            raise error(
                "this option would be read as a comment", Span(self.net, *stray.span()), hint
            )
        usual = "solve" if self["formula"] or self["table"] else "diagram"
        self.show, self.solution = self._kinds("show", usual), self._kinds("solution", "none")
        used = {name for kind in (*self.show, *self.solution) for name in _TAKEN.get(kind, ())}
        if unused := [name for name in self.given if name not in used and name not in _OWN]:
            name = unused[0]
            kind = next(kind for kind, taken in _TAKEN.items() if name in taken)
            message = f"nothing that this block shows takes '{name.replace('_', '-')}'"
            raise error(
                message, self.given[name].span, f"add {kind} to 'show', or remove this line"
            )

    def __getitem__(self, name: str) -> Any:
        return self.given[name].value if name in self.given else None

    @property
    def has_solution(self) -> bool:
        return bool(self.solution or self["answer"])

    @property
    def asks_for_values(self) -> bool:
        """Whether the reader is to work out the row of `input`, so the question must not."""
        if "trace" in self.solution or "run" in self.solution:
            return True
        if self["show_weights"] == "none":  # then the values are the clue, and the weights asked
            return False
        return bool("diagram" in self.solution or "table" in self.solution or self["answer"])

    def refuse(self, names: tuple[str, ...], why: str, hint: str) -> None:
        for name in names:
            if name in self.given and self[name] is not False:
                raise error(f"'{name.replace('_', '-')}' {why}", self.given[name].span, hint)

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
        for word in words:
            if word not in ("none", *SHOWN):
                hint = one_of(word, SHOWN, "choices")
                raise error(f"cannot show '{word}'", self.given[name].span, hint)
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
