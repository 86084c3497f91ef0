"""Finds the code spans, `{netlang} w`, that stand for values in Markdown's prose."""

import re
from collections.abc import Callable, Iterator

from netlang.errors import Source, Span, error
from netlang.notes import brackets, fences

MARK = re.compile(r"(?<!`)`\{netlang\}", re.IGNORECASE)
# Escapes and other code spans are matched too, so that what they hold is passed over.
_SPAN = re.compile(
    r"\\.|`\{netlang\}\s*+(?P<formula>[^`]++)`(?:(?!`)|(?=`\{netlang\}))"
    r"|(?P<ticks>`++).+?(?<!`)(?P=ticks)(?!`)|`++",
    re.IGNORECASE | re.DOTALL,
)
# As in pandoc, dollars with a space inside them or a digit after them are those of prices.
_MATHS = re.compile(
    r"\$\$.+?\$\$|\$(?!\s)[^$]++(?<!\s)\$(?!\d)|\\\(.+?\\\)|\\\[.+?\\\]|\\.", re.DOTALL
)


def values_in(text: str) -> list[re.Match[str]]:
    return [span for span in _SPAN.finditer(text) if span["formula"]]


def filled(text: Source, value: Callable[[str, Span], str], is_markdown: bool = False) -> str:
    """With `value(formula, place)` for each span."""
    masked = _SPAN.sub(_mask, text.text)
    formulas = [found.span() for found in _MATHS.finditer(masked)]

    def replacement(span: re.Match[str]) -> str:
        if not span["formula"]:
            return span[0]
        start, end = span.span()
        place = Span(text, start, end)
        if re.search("[\r\n]", span[0]):
            raise error("this value runs over two lines", place, "keep it on one")
        number = value(span["formula"], place)
        # A line that began with `1.` would begin a list.
        is_first = is_markdown and not masked[start - place.column + 1 : start].strip("> \t")
        is_marker = is_first and number.isdigit() and masked.startswith((".", ")"), end)
        for opening, closing in formulas:
            if opening < start < closing:
                if is_marker:
                    return f"{{{number}}}"
                return brackets.in_maths(number, masked[opening:start], text.text[end:closing])
        if is_marker:
            return number + "\\"
        return brackets.in_words(number, masked[:start], text.text[end:])

    return _SPAN.sub(replacement, text.text)


def _mask(span: re.Match[str]) -> str:
    """Of the same length. A value counts as digits, and no other span holds a dollar sign."""
    return "0" * len(span[0]) if span["formula"] else span[0].replace("$", "#")


def _paragraphs(page: Source) -> Iterator[tuple[range, Source]]:
    lines = fences.split_lines(page.text)
    for paragraph in fences.prose(page):
        text = "".join(lines[index] for index in paragraph)
        yield paragraph, Source(page.name, text, page.first_line + paragraph.start)


def page_filled(page: Source, value: Callable[[str, Span], str]) -> str:
    """As `filled`, in the prose of a whole page. Every line stays where it is."""
    if not MARK.search(page.text):
        return page.text

    lines = fences.split_lines(page.text)
    for paragraph, source in _paragraphs(page):
        lines[paragraph.start : paragraph.stop] = fences.split_lines(
            filled(source, value, is_markdown=True)
        )
    return "".join(lines)
