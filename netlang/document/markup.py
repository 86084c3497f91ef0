"""Putting a user's words into Markdown, TeX and CSV, so that they stay words."""

import re
import unicodedata
from collections.abc import Callable

from netlang.ir.words import SUBSCRIPTS, SUPERSCRIPTS

# Unicode's signs as plain LaTeX spells them, and the letters that pdflatex takes as they are.

GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"
ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0307": "dot"}
MATHS_ACCENTS = ACCENTS | {
    "\u0300": "grave", "\u0301": "acute", "\u0305": "bar", "\u0306": "breve", "\u0308": "ddot",
    "\u030a": "mathring", "\u030c": "check", "\u20d7": "vec",
}  # fmt: skip
TEXT_ACCENTS = {
    "\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u",
    "\u0307": ".", "\u0308": '"', "\u030a": "r", "\u030c": "v", "\u0323": "d",
}  # fmt: skip

_COMMANDS = """
    ±pm ∓mp ·cdot ⋅cdot ∙bullet ×times ÷div ∗ast ⋆star ∘circ ⊕oplus ⊖ominus ⊗otimes ⊘oslash ⊙odot
    ≈approx ≤le ≥ge ⩽le ⩾ge ≠ne ≡equiv ∼sim ≃simeq ≅cong ∝propto ≪ll ≫gg ≺prec ≻succ ∣mid
    ∥parallel ⊥perp ⊤top ⊢vdash ⊨models ∈in ∉notin ∋ni ⊂subset ⊃supset ⊆subseteq ⊇supseteq ∪cup
    ∩cap ∖setminus ∅emptyset ∧wedge ∨vee ¬neg ∀forall ∃exists →to ←leftarrow ↔leftrightarrow
    ↑uparrow ↓downarrow ⇒Rightarrow ⇐Leftarrow ⇔Leftrightarrow ↦mapsto ⟶longrightarrow ∑Sigma ∏Pi
    ∫int ∮oint ∂partial ∇nabla ∆Delta √surd ∞infty ∠angle ℓell ℏhbar ℵaleph ℜRe ℑIm ⋮vdots ⋯cdots
    ⋱ddots …ldots ⟨langle ⟩rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ‖Vert
    ϕphi ϵepsilon ϑvartheta ϖvarpi ϱvarrho ςvarsigma ϰkappa µmu \u2126Omega
"""
MATHS = {entry[0]: f"\\{entry[1:]}" for entry in _COMMANDS.split()}
MATHS |= {"−": "-", "′": "{}'", "″": "{}''", "‴": "{}'''", "≔": ":=", "ŷ": r"\hat{y}", "ο": "o"}
MATHS |= {
    c: f"\\mathrm{{{like}}}" for c, like in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)
}
MATHS |= {c: f"\\mathcal{{{unicodedata.normalize('NFKC', c)}}}" for c in "ℬℰℱℋℐℒℳℛ𝒟𝒩𝒪"}
# Without amsfonts there are no double strokes, and bold is their older spelling.
MATHS |= {c: f"\\mathbf{{{unicodedata.normalize('NFKC', c)}}}" for c in "ℂℕℙℚℝℤ𝔼𝟙"}
for _letter in GREEK:
    _name = unicodedata.name(_letter).split()[-1].replace("LAMDA", "LAMBDA")
    MATHS[_letter] = "\\" + (_name.title() if _letter.isupper() else _name.lower())


def _scripts(kind: str) -> str:
    codes = *range(0xB2, 0xBA), *range(0x2B0, 0x2E4), *range(0x1D2C, 0x1DC0), *range(0x2070, 0x209D)
    letters = map(chr, (*codes, 0x2C7C, 0x2C7D))
    return "".join(c for c in letters if unicodedata.decomposition(c).startswith(kind))


ALL_LOW, ALL_HIGH = _scripts("<sub>"), _scripts("<super>")

# In a document that loads no package. The rest of Latin needs \usepackage[T1]{fontenc}.
_NEEDS_T1 = "«»ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ"
_LATIN = {chr(code) for code in range(0x180)} - set(_NEEDS_T1)
IN_PDFLATEX = frozenset(_LATIN | set("ƒȘșȚțˆˇ˘˙˜˝ẞ‐‑‒–—―‘’“”†‡•‰※⁄€₤₦₩₫₱℃№™◦◯♪ﬀﬁﬂﬃﬄ"))


# Escaping.

_TEX = {
    **{c: f"\\{c}" for c in "#$%&_{}"},
    **{c: f"{{{c}}}" for c in "[]*-`'"},  # kept from ligatures, and from the \\ before them
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
}
LOW = "".join(SUBSCRIPTS.values()) + "₊₋₌₍₎ᵣᵤᵥ"
HIGH = "".join(SUPERSCRIPTS.values())
_MARKS = "[\u0300-\u036f\u20d7]"
PIECE = f"(?s)[{ALL_LOW}]+[{ALL_HIGH}]*|[{ALL_HIGH}]+[{ALL_LOW}]*|.{_MARKS}{{0,3}}"


def markdown(text: str) -> str:
    return re.sub(r"[\\`*{}\[\]<>|&$~#!^@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)", r"\\\g<0>", text)


def markdown_start(escaped: str) -> str:
    """For the start of a line, where "1. a" or "- a" would open a list."""
    return re.sub(r"^\s*(\d*)([-+.)=])", r"\1\\\2", escaped)


def csv(text: str) -> str:
    """One cell. A spreadsheet runs a cell that starts like a formula, unless a ' comes first."""
    text = f"'{text}" if text.lstrip()[:1] in ("=", "+", "-", "@") else text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\n]', text) else text


def tex_scripts(text: str) -> str:
    """Lowered and raised letters as TeX's maths has them: `u₀⁽²⁾` is `u_{0}^{(2)}`."""

    def script(run: re.Match[str]) -> str:
        letters = tex_signs(unicodedata.normalize("NFKC", run[0])).strip()
        return ("_" if run[0][0] in ALL_LOW else "^") + f"{{{letters}}}"

    return re.sub(f"[{ALL_LOW}]+|[{ALL_HIGH}]+", script, text)


def tex_signs(maths: str) -> str:
    """With signs and accents as commands: `θ̂` is `\\hat{\\theta }`."""

    def sign(found: re.Match[str]) -> str:
        letter, *marks = list(found[0])
        if letter not in MATHS:
            letter, *marks = list(unicodedata.normalize("NFD", found[0]))
        if not MATHS_ACCENTS.keys() >= set(marks):
            return found[0]
        spelt = MATHS.get(letter, letter)
        if re.fullmatch(r"\\\w+", spelt):
            spelt += " "
        for mark in marks:
            spelt = f"\\{MATHS_ACCENTS[mark]}{{{spelt}}}"
        return spelt

    return re.sub(f".{_MARKS}{{0,3}}", sign, maths)


def tex(text: str) -> str:
    """For TeX's text mode."""
    return re.sub(PIECE, _tex_piece, unicodedata.normalize("NFC", text))


def _tex_piece(found: re.Match[str]) -> str:
    piece = found[0]
    if piece[0] in ALL_LOW + ALL_HIGH:
        return f"\\ensuremath{{{{}}{tex_scripts(piece)}}}"
    if command := MATHS.get(piece):
        return f"\\ensuremath{{{command}}}"
    if piece in IN_PDFLATEX:
        return _TEX.get(piece, piece)
    letter, *marks = list(unicodedata.normalize("NFD", piece))
    around = found.string[max(found.start() - 1, 0) : found.end() + 1].replace(piece, "")
    is_in_a_word = letter.isascii() and re.search("[A-Za-z]", around)
    if is_in_a_word and letter.isalpha() and len(marks) == 1 and marks[0] in TEXT_ACCENTS:
        return f"\\{TEXT_ACCENTS[marks[0]]}{{{letter}}}"
    if letter.isalnum() and tex_signs(piece).isascii():
        return f"\\ensuremath{{{tex_signs(piece)}}}"
    return _TEX.get(piece[0], piece[0]) + piece[1:]


def unset(source: str) -> list[str]:
    """The letters of some TeX that would stop pdflatex."""
    return sorted(set(source) - IN_PDFLATEX)


def subscripted(name: str) -> tuple[str, str] | None:
    """`x1` as (x, 1), `h2_3` as (h, 2,3) and `y` as (y, nothing). Longer names are words."""
    match = re.fullmatch(r"([^\W\d_])_?([0-9]+(?:_[0-9]+)*)?", name)
    if match and not name.endswith("_") and (match[1].isascii() or match[1] in GREEK + "ŷ"):
        return match[1], (match[2] or "").replace("_", ",")
    return None


def mbox(text: str) -> str:
    return f"\\mbox{{{tex(text)}}}"


def tex_name(name: str, words: Callable[[str], str] = mbox) -> str:
    """For TeX's maths mode. `words` spells one that is more than a letter and an index."""
    parts = subscripted(name)
    if parts:
        letter, index = parts
        return MATHS.get(letter, letter) + (f"_{{{index}}}" if index else "")
    apart = unicodedata.normalize("NFD", name)
    letter, mark = apart[:1], apart[1:]
    if subscripted(letter) and mark in ACCENTS:
        return f"\\{ACCENTS[mark]}{{{tex_name(letter)}}}"
    return words(name)


def tex_index(index: str, words: Callable[[str], str]) -> str:
    """A script such as `21`, `(1)` or `out`, for TeX's maths mode."""
    if re.fullmatch(r"[A-Za-z0-9,()+-]*", index):
        return f"\\mathrm{{{index}}}" if re.search("[A-Za-z]{3}", index) else index
    return tex_name(index, words)
