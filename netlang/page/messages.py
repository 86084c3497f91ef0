"""Errors, warnings and notes, as the page shows them."""

from collections.abc import Iterable

from netlang.errors import Diagnostic, NetlangError, Span
from netlang.options.hosts import NOT_OFFERED
from netlang.page.protocol import Message


def message(found: Diagnostic, name: str) -> Message:
    """A fault in another file is marked where the file called `name` uses it."""
    spans = [found.span, *(span for _, span in found.also)]
    own: list[Span] = [span for span in spans if span and span.source.name == name]
    words, hint = (x.replace(NOT_OFFERED, "") for x in (found.message, found.hint or ""))
    return {
        "severity": found.severity,
        "message": words,
        "hint": hint,
        "text": str(found._replace(message=words, hint=hint)),
        "line": own[0].line if own else 0,
        "column": own[0].column if own else 0,
        "length": len(own[0].text) if own else 0,
    }


def sentence(words: str) -> str:
    """The first word keeps its case unless it is plain English, since it may be a name."""
    words = words.replace(NOT_OFFERED, "")
    first = words.partition(" ")[0]
    if first.isalpha() and (len(first) > 1 or first == "a"):
        words = words[0].upper() + words[1:]
    return words if words.endswith((".", "?")) else f"{words}."


def reason(fault: NetlangError) -> str:
    """Without the advice that only a command line can follow."""
    first = fault.diagnostics[0]
    advice = "" if NOT_OFFERED in (first.hint or "") else first.hint
    return " ".join(sentence(part) for part in (first.message, advice) if part)


def notes(found: Iterable[Diagnostic]) -> list[str]:
    """Without their hints, which name options that the page does not have."""
    return list(dict.fromkeys(sentence(each.message) for each in found))
