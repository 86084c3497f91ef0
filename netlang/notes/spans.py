"""Finds the code spans, `{netlang} w`, that stand for values in Markdown's prose."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from netlang.errors import Source, Span, error
from netlang.notes import fences

MARK = re.compile(r"(?<!`)`\{netlang\}", re.IGNORECASE)
# Escapes and other code spans are matched too, so that what they hold is passed over.
_SPAN = re.compile(
    r"\\.|`\{netlang\}\s*+(?P<formula>[^`]++)`(?!`)|(?P<ticks>`++).+?(?<!`)(?P=ticks)(?!`)|`++",
    re.IGNORECASE | re.DOTALL,
)
_OPERATOR = re.compile(r"(?:[\w)}`][ \t]*[-+−·×]|\\cdot|\\times)[ \t]*\Z")
_POWERS = ("^", "²", "³")


class Citation(NamedTuple):
    formula: str
    place: Span


def values_in(text: str) -> list[re.Match[str]]:
    return [span for span in _SPAN.finditer(text) if span["formula"]]


def filled(text: Source, value: Callable[[str, Span], str]) -> str:
    """With `value(formula, place)` for each span."""

    def replacement(span: re.Match[str]) -> str:
        if not span["formula"]:
            return span[0]
        place = Span(text, *span.span())
        if re.search("[\r\n]", span[0]):
            raise error("this value runs over two lines", place, "keep it on one")
        return _bracketed(value(span["formula"], place), place)

    return _SPAN.sub(replacement, text.text)


def _bracketed(number: str, place: Span) -> str:
    """The author cannot know the sign of a drawn number, and -3^2 is not (-3)^2."""
    text, is_negative = place.source.text, number.startswith("-")
    is_base = text.startswith(_POWERS, place.end)
    is_operand = _OPERATOR.search(text, max(place.start - 20, 0), place.start)
    if (is_negative and (is_base or is_operand)) or (is_base and "/" in number):
        return f"({number})"
    return number


def citations(page: Source) -> Iterator[Citation]:
    """Those in the prose of a whole page."""
    if MARK.search(page.text):
        for _, text in _paragraphs(page):
            for span in values_in(text.text):
                yield Citation(span["formula"], Span(text, *span.span()))


def _paragraphs(page: Source) -> Iterator[tuple[range, Source]]:
    lines = fences.split_lines(page.text)
    for paragraph in fences.prose(page):
        text = "".join(lines[index] for index in paragraph)
        yield paragraph, Source(page.name, text, page.first_line + paragraph.start)


def page_filled(page: Source, value: Callable[[str, Span], str]) -> str:
    """As `filled`, in the prose of a whole page. Every line stays where it is."""
    if not MARK.search(page.text):
        return page.text

    def escaped(formula: str, place: Span) -> str:
        """A line that began with `1.` would begin a list."""
        text, number = place.source.text, value(formula, place)
        is_first = not text[place.start - place.column + 1 : place.start].strip("> \t")
        if is_first and number.isdigit() and text.startswith((".", ")"), place.end):
            return number + "\\"
        return number

    lines = fences.split_lines(page.text)
    for paragraph, source in _paragraphs(page):
        lines[paragraph.start : paragraph.stop] = fences.split_lines(filled(source, escaped))
    return "".join(lines)
