"""Finds the code spans, `{netlang} w`, that stand for values in prose, and its mathematics."""

import re
from collections.abc import Callable, Iterator

from netlang.document.notation import Typed
from netlang.document.tree import Inline
from netlang.errors import Diagnostic, Source, Span, error, note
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


def with_maths(words: str, place: Span, notes: list[Diagnostic]) -> Inline:
    """What stands between dollar signs is mathematics, if it would be so in a figure's label."""
    parts: list[Inline] = []
    done = 0
    for found in _MATHS.finditer(words):
        if not found[0].startswith("$"):
            continue
        if tex := _safe_tex(found[0].strip("$ ")):
            parts += [words[done : found.start()], Typed(tex)]
            done = found.end()
        else:
            message = f"{found[0]} is shown as it was typed, since netlang cannot set it"
            notes.append(note(message, place))
    return [*parts, words[done:]] if parts else words


def _safe_tex(formula: str) -> str | None:
    from netlang.diagram.text import label

    # Quarto's options are YAML, where a backslash between double quotes is written twice.
    formula = re.sub(r"\\\\(?=[A-Za-z])", r"\\", formula)
    made = label(f"${formula}$", size=10)
    if not made.is_maths or "$" in formula or "\\\\" in formula:
        return None
    # TeX ignores these spaces, which keep a page from seeing a tag, a link or a shortcode.
    tex = re.sub(r" *< *", " < ", made.tex.strip("$")).replace("](", "] (")
    return tex.replace("*", r"\ast ").strip()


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
