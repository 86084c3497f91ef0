"""Running Lark on the grammars beside this file, so that every token knows its place."""

import io
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any

from lark import Lark, Token, UnexpectedInput
from lark.lark import PostLex

from netlang import limits
from netlang.errors import NetlangError, Source, Span

Locate = Callable[[int, int], Span]
SAVED = ".saved"  # ends the name of a parser that comes ready-made, as in the browser

# Where the text being parsed stands. Lark calls the transformer, and hands it only tokens.
_locate: ContextVar[Locate] = ContextVar("locate")


def parser(grammar: str, **options: Any) -> Lark:
    path = Path(__file__).with_name(grammar)
    if (ready := path.with_name(grammar + SAVED)).exists():
        return Lark.load(io.BytesIO(ready.read_bytes()))
    text = path.read_text(encoding="utf-8")
    options = {"parser": "lalr", "lexer": "basic", "maybe_placeholders": False, **options}
    return Lark(text, cache=_cache(grammar), **options)


def saved(parser: Lark) -> bytes:
    file = io.BytesIO()
    parser.save(file, exclude_options=["cache"])  # a path on this machine
    return file.getvalue()


def _cache(grammar: str) -> str | bool:
    """Lark's tables take longer to make than a whole run. They are a pickle, so kept private."""
    if sys.platform == "emscripten":  # a browser keeps no files
        return False
    import logging

    from platformdirs import user_cache_path

    logging.getLogger("lark").disabled = True  # it rebuilds a spoilt cache, and needs no audience
    with suppress(OSError, RuntimeError):  # the second if there is no home folder
        folder = user_cache_path("netlang")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return str(folder / f"{grammar}.{sys.implementation.cache_tag}")
    return False


def parse(parser: Lark, text: str, rule: str, span: Span) -> Any:
    offset = span.source.text.find(text, span.start, span.end)

    def locate(first: int, last: int) -> Span:
        # YAML may have folded or unescaped the text, and then only the whole has a place.
        return Span(span.source, offset + first, offset + last) if offset >= 0 else span

    try:
        return _located(parser, text, rule, locate)
    except UnexpectedInput as fault:
        from netlang.language.syntax_errors import explain

        raise explain(fault, text, rule, locate, partial(_is_statement, parser)) from None


def _located(parser: Lark, text: str, rule: str, locate: Locate) -> Any:
    outer = _locate.set(locate)
    try:
        return parser.parse(text, start=rule)
    finally:
        _locate.reset(outer)


def _is_statement(parser: Lark, line: str) -> bool:
    source = Source("", f"net {{ {line} }}")
    with suppress(UnexpectedInput, NetlangError):
        _located(parser, source.text, "file", partial(Span, source))
        return True
    return False


def span_of(*pieces: Any) -> Span:
    """From the start of the first token, or piece of a statement, to the end of the last."""
    first = _span(pieces[0])
    return first if len(pieces) == 1 else first.to(_span(pieces[-1]))


def _span(piece: Any) -> Span:
    if isinstance(piece, Token):
        return _locate.get()(piece.start_pos or 0, piece.end_pos or 0)
    span: Span = piece.span
    return span


def flattened(items: Iterable[Any]) -> tuple[Any, ...]:
    """With each list among them opened, such as the members between { and }."""
    found = []
    for item in items:
        found += item if isinstance(item, list) else [item]
    return tuple(found)


class Brackets(PostLex):
    """Lets a statement run on over several lines while a bracket is open."""

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        opened: list[str] = []
        previous = ""
        for token in stream:
            if token.type in ("LPAREN", "LSQUARE"):
                opened.append(token.type)
                limits.NESTING.check(len(opened), span_of(token))
                if token.type == "LPAREN" and previous in ("NUMBER", "RAISED", "RPAREN"):
                    token.type = "FACTOR_PAREN"
            elif token.type in ("RPAREN", "RSQUARE"):
                del opened[-1:]
            elif token.type == "EQUALS" and opened[-1:] == ["LPAREN"]:
                token.type = "COMPARE"  # as in if(x = 0, …), where it can mean nothing else
            if not (opened and token.type == "_NL"):
                previous = token.type
                yield token
