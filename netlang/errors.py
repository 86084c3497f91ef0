"""Errors and warnings: their places in a text, and their wording for each host."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, NamedTuple

# Places in a source text, and the errors and warnings that point at them.

EXCERPT_WIDTH = 100
NEAR = 0.75  # how like a word must be to one of many, for a hint to take it for a slip


class Source(NamedTuple):
    """A text and the name that it goes by. It may be a piece of a larger file."""

    name: str
    text: str
    first_line: int = 1

    def __repr__(self) -> str:
        return f"Source({self.name!r})"


class Span(NamedTuple):
    """The characters `start` up to `end` of a source."""

    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.first_line + self.source.text.count("\n", 0, self.start)

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def to(self, other: "Span") -> "Span":
        return Span(self.source, self.start, other.end)

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"


class Diagnostic(NamedTuple):
    """The fault goes in the message, the remedy in the hint, related places in `also`."""

    message: str
    span: Span | None = None
    hint: str | None = None
    also: tuple[tuple[str, Span | None], ...] = ()
    severity: str = "error"

    def __str__(self) -> str:
        place = f"{self.span}: " if self.span else ""
        lines = [f"{place}{self.severity}: {self.message}", *_excerpt(self.span)]
        for remark, span in self.also:
            if span:
                lines += [f"{span}: note: {remark}", *_excerpt(span)]
        if self.hint:
            lines.append(f"  hint: {self.hint}")
        return "\n".join(map(printable, lines))


class NetlangError(Exception):
    """Bad input. `diagnostics` holds every fault that was found."""

    status = 2  # for a command that it ends

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


class Failure(NetlangError):
    """The input is sound, but a net in it does not do what it is expected to."""

    status = 1


class TieWarning(UserWarning):
    """A threshold neuron's sum was 0, where textbooks disagree about the output."""


def error(message: str, span: Span | None = None, hint: str | None = None) -> NetlangError:
    return NetlangError(Diagnostic(message, span, hint))


def warning(message: str, span: Span | None = None, hint: str | None = None) -> Diagnostic:
    return Diagnostic(message, span, hint, severity="warning")


def note(message: str, span: Span | None = None, hint: str | None = None) -> Diagnostic:
    return Diagnostic(message, span, hint, severity="note")


def closest(word: str, known: Iterable[str], nearness: float = 0.5) -> str | None:
    import difflib

    spellings = {name.casefold(): name for name in sorted(known) if name != word}
    typed = word.casefold()[:100]
    alike = str.maketrans("lio", "110")  # letters that are typed for the digits that they resemble
    close = [name for name in spellings if name.translate(alike) == typed.translate(alike)]
    close = difflib.get_close_matches(
        typed, close or spellings, n=1, cutoff=0 if close else nearness
    )
    return spellings[close[0]] if close else None


def did_you_mean(word: str, known: Iterable[str]) -> str | None:
    meant = closest(word, known)
    return None if meant is None else f"did you mean '{meant}'?"


def one_of(word: str, known: Sequence[str], what: str) -> str:
    """The hint for a word that should have been one of a few."""
    return did_you_mean(word, known) or f"the {what} are {listing(known, most=20)}"


def choose(word: str, known: Sequence[str], what: str) -> str:
    """An option's value, which must be one of `known` in any letter case."""
    for choice in known:
        if choice.lower() == str(word).lower():
            return choice
    raise error(f"unknown {what} '{word}'", hint=one_of(str(word), known, "choices"))


def listing(words: Sequence[str], most: int = 6, last: str = "and") -> str:
    """`a, b and c`, cut short where the list is long."""
    if len(words) > most:
        return f"{', '.join(words[: most - 1])} {last} {len(words) - most + 1:,} more"
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(count: int, noun: str) -> str:
    if count == 1:
        return f"1 {noun}"
    if noun.endswith("entry"):
        return f"{count:,} {noun[:-1]}ies"
    return f"{count:,} {noun}{'es' if noun.endswith('s') else 's'}"


def screen_width(text: str) -> int:
    """How many terminal cells a text takes."""
    if text.isascii():
        return len(text)
    letters = (c for c in text if not unicodedata.combining(c))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in letters)


def _excerpt(span: Span | None) -> Iterator[str]:
    """The source line with carets under the span. Of a long line, only the part around it."""
    if span is None:
        return
    text = span.source.text
    line_start = span.start - span.column + 1
    start = line_start if span.column < EXCERPT_WIDTH else span.start - EXCERPT_WIDTH // 2
    line = text[start : span.start + EXCERPT_WIDTH].partition("\n")[0]
    before = ("…" if start > line_start else "") + line[: span.start - start]
    marked = line[span.start - start : span.end - start]
    cut = "…" if start + len(line) == span.start + EXCERPT_WIDTH else ""
    number = str(span.line)
    yield f"  {number} | {before}{line[span.start - start :]}{cut}".rstrip()
    carets = " " * screen_width(before) + "^" * max(1, screen_width(marked))
    yield f"  {' ' * len(number)} | {carets}"


def printable(line: str) -> str:
    """Messages quote files, and a file must not be able to steer the terminal."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "�" for c in line)


# How a message names an option or a command: in the way that its reader would write it.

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


# What a block calls a command under `show`, if not by its own name. No block shows `check`.
VIEWS = {"draw": "diagram", "convert": "source", "check": None}


def spelt_command(name: str) -> str:
    """`'netlang solve'`, `.solve()` or `'show: solve'`."""
    if _host.get() == "python":
        return f".{name}()"
    if _host.get() == "block" and (view := VIEWS.get(name, name)):
        return f"'show: {view}'"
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
