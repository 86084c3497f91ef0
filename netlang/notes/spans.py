"""Finds the code spans, `{netlang} w`, that stand for values in prose, and its mathematics."""

import re
from collections.abc import Callable, Iterator

from netlang.document.notation import Typed
from netlang.document.numbers import tex_number
from netlang.document.tree import Inline
from netlang.errors import Diagnostic, Source, Span, error, note
from netlang.notes import fences

# Keeps a cited number's meaning beside its neighbours: -3^2 is not (-3)^2.
#
# The author cannot do so, since a drawn number may be negative, a fraction or a power of ten.

_POWERS = ("^", "²", "³")
_DIVISIONS = ("/", "÷", r"\div")
_OPERATOR = re.compile(r"(?:[\w)}`][ \t]*[-+−·×/÷^][ \t]*|(?:\\cdot|\\times)[ \t]*|[-+−])\Z")

_TEXT = r"\\(?:text[a-z]*|mbox)\s*\{[^{}]*"
_IN_TEXT = re.compile(rf"{_TEXT}\Z")
# TeX takes one character for an argument that has no braces.
_ARGUMENT = re.compile(r"(?:[_^]|\\sqrt|\\[dt]?frac(?:\s*\{[^{}]*\}|\s*0+)?)\s*\Z")
_TOKEN = re.compile(rf"{_TEXT}\}}|\\begin(?:\{{[^{{}}]*\}})+|\\[a-zA-Z]+|\\.|\S", re.DOTALL)
_SPACES = {r"\,", r"\:", r"\;", r"\!", "\\ ", "~"}
# After anything but these, a minus sign would be read as a subtraction or as a second sign.
_OPENING = re.compile(
    r"[$=<>≈≠≤≥→(\[{,;:&]|\\[\\(\[{]|\\(?:text|mbox|begin).*"
    r"|\\(?:approx|equiv|sim|simeq|[lgn]eq?|[lg]t|in|to|gets|mapsto|mid|iff|implies|q?quad"
    r"|[a-zA-Z]*arrow|l(?:vert|Vert|angle|floor|ceil|brace)|displaystyle)",
    re.DOTALL,
)
_SIGN = re.compile(r"[-+−·×*]|\\(?:cdot|times|pm|mp)")


def in_words(number: str, before: str, after: str) -> str:
    before = before[-20:]
    is_negative, is_compound = number.startswith("-"), "/" in number or "e" in number
    is_base = after.startswith(_POWERS)
    is_bound = "/" in number and before.rstrip(" \t").endswith((*_DIVISIONS, "^"))
    is_operand = is_negative and _OPERATOR.search(before)
    if (
        is_operand
        or is_bound
        or (is_base and (is_negative or is_compound))
        or before[-1:].isdigit()
    ):
        return f"({number})"
    return number


def in_maths(number: str, before: str, after: str) -> str:
    """`before` begins with the sign that opens the mathematics, and `after` ends with the other."""
    if _IN_TEXT.search(before):
        return in_words(number, before, after)
    if number.startswith("[") and not number.startswith("[[["):
        rows = (map(tex_number, row.split(", ")) for row in number.strip("[]").split("], ["))
        inside = r" \\ ".join(map(" & ".join, rows))
        return f"\\begin{{bmatrix}} {inside} \\end{{bmatrix}}"
    tex = tex_number(number)
    if _ARGUMENT.search(before):
        return tex if len(tex) == 1 else f"{{{tex}}}"
    earlier, following = _tokens(before), _tokens(after)[0]
    last = earlier[-1]
    is_first = _OPENING.fullmatch(last) or (last == "|" and earlier.count("|") % 2 == 1)
    is_base = following in (*_POWERS, "!")
    # Spaces do not part digits, so 3 2 would be set as 32.
    needs_brackets = last.isdigit() or last == "}" or following.isdigit()
    if number.startswith("-"):
        needs_brackets |= is_base or not is_first
    if "/" in number or tex != number:
        is_term = is_first or _SIGN.fullmatch(last)
        needs_brackets |= is_base or not is_term or _is_factor(following)
    return f"({tex})" if needs_brackets else tex


def _tokens(tex: str) -> list[str]:
    return [token for token in _TOKEN.findall(tex) if token not in _SPACES]


def _is_factor(token: str) -> bool:
    """Whether a number before it multiplies it, as in (1/3)x. A backtick begins another value."""
    if token in ("(", "[", "{", "`") or token.isalpha():
        return True
    is_command = token[1:].isalpha() and token not in (r"\end", r"\right")
    return is_command and not _OPENING.fullmatch(token) and not _SIGN.fullmatch(token)


# Finding the spans.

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
                return in_maths(number, masked[opening:start], text.text[end:closing])
        if is_marker:
            return number + "\\"
        return in_words(number, masked[:start], text.text[end:])

    return _SPAN.sub(replacement, text.text)


def with_maths(words: str, place: Span, notes: list[Diagnostic]) -> Inline:
    """What stands between dollar signs is mathematics, if it would be so in a figure's label."""
    parts: list[Inline] = []
    done = 0
    for found in _MATHS.finditer(words):
        if not found[0].startswith("$"):
            continue
        if tex := _safe_tex(found[0].strip("$ ")):
            parts += [words[done : found.start()].replace(r"\$", "$"), Typed(tex)]
            done = found.end()
        else:
            message = f"{found[0]} is shown as it was typed, since netlang cannot set it"
            notes.append(note(message, place))
    rest = words[done:].replace(r"\$", "$")
    return [*parts, rest] if parts else rest


def _safe_tex(formula: str) -> str | None:
    from netlang.figures.text import label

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
