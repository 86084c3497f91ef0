"""The one reader of the mathematics in a label: its signs, accents and scripts."""

import re
import unicodedata
from itertools import groupby
from typing import NamedTuple

from netlang.document import markup
from netlang.document.notation import Name, Scripted
from netlang.ir.words import SUBSCRIPTS, SUPERSCRIPTS
from netlang.maths.formula import Expression, Variable

_MARKS = "".join(markup.MATHS_ACCENTS)
_SIGNS = {command: sign for sign, command in markup.MATHS.items()}
_SIGNS |= {r"\sum": "∑", r"\leq": "≤", r"\geq": "≥", r"\neq": "≠", r"\,": " ", r"\;": " "}
_SIGNS |= {"-": "−", "'": "′", "{": "", "}": ""}
_SIGNS |= {f"\\{name}": name for name in ("exp", "log", "ln", "max", "min", "tanh", "sin", "cos")}
_SYNONYMS = {"le": "leq", "ge": "geq", "ne": "neq", "land": "wedge", "lor": "vee", "lnot": "neg"}
_SYNONYMS |= {"text": "mathrm", "operatorname": "mathrm", "boldsymbol": "mathbf", "dots": "ldots"}
_ACCENTS = {name: accent for accent, name in markup.MATHS_ACCENTS.items()}
_ACCENTED = re.compile(rf"\\({'|'.join(_ACCENTS)})\b *(?:\{{(\\?\w+)\}}|(\w))")
_IN_A_FONT = re.compile(r"\\(?:mathrm|mathit|mathbf)\{(\w+)\}")
_SIGN = rf"(?:\\[A-Za-z]+|\\?[^_^])[{_MARKS}]?"
_PIECE = re.compile(rf"(?P<mark>[_^])(?P<script>\{{[^{{}}_^]*\}}|{_SIGN})|{_SIGN}")
# A letter by itself with scripts, as in u₀^(2), u₀⁽²⁾, x^2 and w_{ij}. But a^b may mean "a xor b".
_SCRIPTED = re.compile(
    rf"""(?<![\w\\^]) (?P<letter> [^\W\d_] ) (?P<accent> [{_MARKS}] )?
    (?P<low> [{markup.LOW}]+ | _\{{[^{{}}]+\}} | _[A-Za-z0-9]+ )?
    (?P<high> [{markup.HIGH}]+ | \^ (?: \{{[^{{}}]+\}} | \([\w+-]+\) | \[\w+\] | -?[0-9]+ ) )?
    (?![\w^])""",
    re.VERBOSE,
)
_SMALL = {"_": SUBSCRIPTS, "^": SUPERSCRIPTS}


class LabelPiece(NamedTuple):
    letters: str
    mark: str  # `_` for a subscript, `^` for a superscript, and else none


def with_dollars(words: str) -> str:
    """Round each letter that plain text cannot show: `x₁` and `m²` stay, and so does `x_a`."""

    def as_maths(found: re.Match[str]) -> str:
        letter, low, high = found["letter"], found["low"] or "", found["high"] or ""
        has_scripts = (low and high) or high.startswith("^") or low.startswith("_{")
        if not has_scripts and not found["accent"]:
            return found[0]
        low, high = (re.sub(r"^([_^])([^{].*)", r"\1{\2}", script) for script in (low, high))
        return f"${letter}{found['accent'] or ''}{low}{high}$"

    return words if "$" in words else _SCRIPTED.sub(as_maths, words)


def in_usual_commands(maths: str) -> str:
    r"""Of two names for one sign, such as \le and \leq, the one that Matplotlib knows."""
    return re.sub(
        r"\\([A-Za-z]+|.?)", lambda found: "\\" + _SYNONYMS.get(found[1], found[1]), maths
    )


def pieces(maths: str) -> list[LabelPiece] | None:
    """Of what stands between `$` signs. None for more than signs and scripts, as a fraction is."""
    text = _IN_A_FONT.sub(r"\1", in_usual_commands(markup.tex_scripts(maths)))
    text = _ACCENTED.sub(lambda found: (found[2] or found[3]) + _ACCENTS[found[1]], text)
    if re.search(r"[_^]", _PIECE.sub("", text)) or re.search(r"[_^]\{[^}]*[{_^]", text):
        return None
    found = []
    for piece in _PIECE.finditer(text):
        spelt = piece["script"] or piece[0]
        letters = re.sub(r"\\[A-Za-z]+|\\?.", lambda sign: _SIGNS.get(sign[0], sign[0]), spelt)
        if "\\" in letters:
            return None
        found.append(LabelPiece(letters, piece["mark"] or ""))
    return found


def as_symbol(label: str) -> Expression | None:
    """Words, or a letter with an accent and scripts. No TeX of the user's is passed on as it is."""
    if re.fullmatch(r"[^\W\d_]\w*( \w+)*", label) and not re.search(r"[²³¹ʰ-˿ᴬ-ᶿ⁰-ₜⱼ]", label):
        return Variable(label) if markup.subscripted(label) else Name(label)
    found = pieces(with_dollars(label).strip("$").replace(" ", "")) or []
    runs = [(mark, "".join(x.letters for x in run)) for mark, run in groupby(found, lambda x: x[1])]
    parts = dict(runs)
    low, high = (parts.get(mark, "").replace("−", "-") for mark in "_^")
    is_one_symbol = runs and len(parts) == len(runs) and not runs[0][0]
    if not is_one_symbol or not re.fullmatch(rf"[^\W\d_]+[{_MARKS}]?", parts[""]):
        return None
    if not re.fullmatch(r"[\w,()+-]*", low + high):
        return None
    stem = Variable(unicodedata.normalize("NFC", parts[""]))
    return Scripted(stem, low, high) if low or high else stem


def in_plain_letters(words: str) -> str:
    r"""`$\alpha_1$ costs \$2` as `α₁ costs $2`. What is too much for that stays as it was typed."""

    def formula(found: re.Match[str]) -> str:
        if found[1] is None:
            return "$"
        return in_one_line(found[1]) or found[1]

    return re.sub(r"\\\$|\$([^$]+)\$", formula, words)


def in_one_line(maths: str) -> str | None:
    """What stands between `$` signs in Unicode's letters, if that is no more than `pieces`."""
    read = pieces(maths)
    return None if read is None else "".join(map(_in_line, read)).replace(" ", "")


def _in_line(piece: LabelPiece) -> str:
    letters, mark = piece
    if not mark:
        return letters
    small = [_SMALL[mark].get(letter, "") for letter in letters.replace("−", "-")]
    if all(small):
        return "".join(small)
    return mark + (letters if letters.isalnum() else f"({letters})")
