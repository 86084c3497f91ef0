"""A label's maths in plain letters, for where nothing can typeset it."""

import re
import unicodedata

from netlang.document import markup, signs

_SIGNS = {command.strip(): sign for sign, command in signs.MATHS.items()}
_ACCENTS = {command: accent for accent, command in signs.MATHS_ACCENTS.items()}
_STYLES = ("mathrm", "mathbf", "mathit", "mathcal", "text", "operatorname", "boldsymbol")
_SCRIPTS = {
    "_": dict(zip("0123456789+-()aehijklmnopstx,", "₀₁₂₃₄₅₆₇₈₉₊₋₍₎ₐₑₕᵢⱼₖₗₘₙₒₚₛₜₓ,", strict=True)),
    "^": dict(zip("0123456789+-()in", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁱⁿ", strict=True)),
}


def plain_maths(words: str) -> str:
    r"""`$\alpha_1$ costs \$2` as `α₁ costs $2`."""
    return re.sub(r"\\\$|\$([^$]+)\$", lambda found: _formula(found[1] or "$"), words)


def _formula(maths: str) -> str:
    maths = re.sub(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", _fraction, maths)
    maths = re.sub(r"\\([A-Za-z]+) *(\{[^{}]*\})?", _command, maths)
    maths = re.sub(r"([_^]) *(?:\{([^{}]*)\}|([^{}]))", _script, maths)
    return unicodedata.normalize("NFC", re.sub(r"\\[,;!]|[{}]", "", maths))


def _fraction(found: re.Match[str]) -> str:
    return "/".join(part if part.isalnum() else f"({part})" for part in found.groups())


def _command(found: re.Match[str]) -> str:
    name, argument = found[1], re.sub(r"\\([A-Za-z]+)()", _command, found[2] or "")
    if name in _STYLES:
        return argument
    if name in _ACCENTS and argument:
        return argument + _ACCENTS[name]
    if name == "sqrt":
        return f"√({argument})"
    return (markup.greek(name) or _SIGNS.get(f"\\{name}", name)) + argument


def _script(found: re.Match[str]) -> str:
    letters, small = found[2] or found[3] or "", _SCRIPTS[found[1]]
    if all(letter in small for letter in letters):
        return "".join(small[letter] for letter in letters)
    return found[1] + (letters if letters.isalnum() else f"({letters})")
