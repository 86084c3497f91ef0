"""Keeps a cited number's meaning beside its neighbours: -3^2 is not (-3)^2.

The author cannot do so, since a drawn number may be negative, a fraction or a power of ten.
"""

import re

from netlang.document.numbers import tex_number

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
