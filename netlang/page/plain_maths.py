"""A label's maths in plain letters, since the page paints a plot's words as they are."""

import re

from netlang.builder.statements import SUBSCRIPTS
from netlang.diagram import simple_maths
from netlang.diagram.measured import BASELINE, Run

SUPERSCRIPTS = dict(zip("0123456789+−()in", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁱⁿ", strict=True))


def plain_maths(words: str) -> str:
    r"""`$\alpha_1$ costs \$2` as `α₁ costs $2`. What is too much for that stays as it was typed."""
    return re.sub(r"\\\$|\$([^$]+)\$", _formula, words)


def _formula(found: re.Match[str]) -> str:
    if found[1] is None:
        return "$"
    text = simple_maths.typeset(found[1], size=1)
    return found[1] if text is None else "".join(map(_letters, text.runs))


def _letters(run: Run) -> str:
    if run.y == BASELINE:
        return run.letters
    mark, small = ("_", SUBSCRIPTS) if run.y > BASELINE else ("^", SUPERSCRIPTS)
    if all(letter in small for letter in run.letters):
        return "".join(small[letter] for letter in run.letters)
    return mark + (run.letters if run.letters.isalnum() else f"({run.letters})")
