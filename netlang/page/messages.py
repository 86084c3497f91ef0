"""Errors, warnings and notes, as the page shows them."""

import re
from collections.abc import Iterable

from netlang.errors import Diagnostic, NetlangError, Span
from netlang.page.protocol import Message

_FIELD = re.compile(r"--(rate|target|input)\b")  # the options that the page has a field for
_OPTION = re.compile(r"--[a-z]")


def message(found: Diagnostic, name: str) -> Message:
    """A fault in another file is marked where the file called `name` uses it."""
    spans = [found.span, *(span for _, span in found.also)]
    own: list[Span] = [span for span in spans if span and span.source.name == name]
    return {
        "severity": found.severity,
        "message": found.message,
        "hint": found.hint or "",
        "text": str(found),
        "line": own[0].line if own else 0,
        "column": own[0].column if own else 0,
        "length": len(own[0].text) if own else 0,
    }


def sentence(words: str) -> str:
    """The first word keeps its case unless it is plain English, since it may be a name."""
    first = words.partition(" ")[0]
    if first.isalpha() and (len(first) > 1 or first == "a"):
        words = words[0].upper() + words[1:]
    return words if words.endswith((".", "?")) else f"{words}."


def reason(fault: NetlangError) -> str:
    """Without the advice that only a command line can follow."""
    first = fault.diagnostics[0]
    words, hint = (_FIELD.sub(r"the \1", part) for part in (first.message, first.hint or ""))
    advice = ", or ".join(way for way in hint.split(", or ") if not _OPTION.search(way))
    return " ".join(sentence(part) for part in (words, advice) if part)


def notes(found: Iterable[Diagnostic]) -> list[str]:
    """Without their hints, which name options that the page does not have."""
    return list(dict.fromkeys(sentence(each.message) for each in found))
