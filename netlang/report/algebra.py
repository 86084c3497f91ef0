"""Sums such as 2w₀ + w₁ − 0.5, for text and for TeX."""

from collections.abc import Iterable
from fractions import Fraction

from netlang.builder.statements import LOWERED
from netlang.document import markup
from netlang.document.numbers import tex_number, typeset
from netlang.maths.numbers import Number, simplest, spell


def name(word: str, for_tex: bool) -> str:
    if for_tex:
        return markup.tex_name(word)
    parts = markup.subscripted(word)
    return parts[0] + parts[1].translate(LOWERED) if parts else word


def number(value: Number, for_tex: bool) -> str:
    digits = spell(simplest(value) if isinstance(value, Fraction) else value)
    return tex_number(digits) if for_tex else typeset(digits)


def total(terms: Iterable[tuple[Number, str | None]], for_tex: bool) -> str:
    """Each term is a factor and a name, or with no name, a constant."""
    minus, times = ("-", r"\cdot ") if for_tex else ("−", "·")
    pieces = []
    for factor, word in terms:
        digits = number(abs(Fraction(factor)), for_tex)
        if word is not None:
            is_tight = markup.subscripted(word) and not any(c in digits for c in "/e")
            digits = "" if digits == "1" else digits + ("" if is_tight else times)
            digits += name(word, for_tex)
        pieces += [f"{minus if factor < 0 else '+'} {digits}"] * bool(factor)
    text = " ".join(pieces) or "+ 0"
    return text[2:] if text[0] == "+" else minus + text[2:]
