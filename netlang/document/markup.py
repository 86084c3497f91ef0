"""Putting a user's words into Markdown, TeX and CSV, so that they stay words."""

import re
import unicodedata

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
_MATHS = {
    "−": "-",
    "±": r"\pm",
    "·": r"\cdot",
    "×": r"\times",
    "≈": r"\approx",
    "≤": r"\le",
    "≥": r"\ge",
    "≠": r"\ne",
    "→": r"\to",
    "∑": r"\Sigma",
    "∂": r"\partial",
    "∞": r"\infty",
    "∧": r"\wedge",
    "∨": r"\vee",
    "⊕": r"\oplus",
    "⊙": r"\odot",
    "←": r"\leftarrow",
    "′": r"{}'",
    "⋮": r"\vdots",
    "⋯": r"\cdots",
    "…": r"\ldots",
    "ŷ": r"\hat{y}",
}
LOW = "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"
HIGH = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴸᵀ"
ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0307": "dot"}
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"


def markdown(text: str) -> str:
    return re.sub(r"[\\`*{}\[\]<>|&$~#!^@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)", r"\\\g<0>", text)


def markdown_start(escaped: str) -> str:
    """For the start of a line, where "1. a" or "- a" would open a list."""
    return re.sub(r"^\s*(\d*)([-+.)=])", r"\1\\\2", escaped)


def csv(text: str) -> str:
    """One cell. A spreadsheet runs a cell that starts like a formula, unless a ' comes first."""
    text = f"'{text}" if text.lstrip()[:1] in ("=", "+", "-", "@") else text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\n]', text) else text


def maths_command(character: str) -> str | None:
    """How TeX's maths mode spells a sign that pdflatex cannot take as it is."""
    if character in _GREEK:
        name = unicodedata.name(character).split()[-1].replace("LAMDA", "LAMBDA")
        return "\\" + (name.title() if character.isupper() else name.lower())
    return _MATHS.get(character)


def tex_scripts(text: str) -> str:
    """Lowered and raised letters as TeX's maths has them: `u₀⁽²⁾` is `u_{0}^{(2)}`."""

    def script(run: re.Match[str]) -> str:
        letters = unicodedata.normalize("NFKC", run[0]).replace("−", "-")
        return ("_" if run[0][0] in LOW else "^") + f"{{{letters}}}"

    return re.sub(f"[{LOW}]+|[{HIGH}]+", script, text)


def tex(text: str) -> str:
    """For TeX's text mode."""
    return re.sub(f"(?s)[{LOW}]+[{HIGH}]*|[{HIGH}]+[{LOW}]*|.", _tex_piece, text)


def _tex_piece(found: re.Match[str]) -> str:
    piece = found[0]
    if piece[0] in LOW + HIGH:
        return f"\\ensuremath{{{{}}{tex_scripts(piece)}}}"
    command = maths_command(piece)
    return f"\\ensuremath{{{command}}}" if command else _TEX.get(piece, piece)


def subscripted(name: str) -> tuple[str, str] | None:
    """`x1` as (x, 1), `h2_3` as (h, 2,3) and `y` as (y, nothing). Longer names are words."""
    match = re.fullmatch(r"([^\W\d_])_?([0-9]+(?:_[0-9]+)*)?", name)
    if match and not name.endswith("_") and (match[1].isascii() or match[1] in _GREEK + "ŷ"):
        return match[1], (match[2] or "").replace("_", ",")
    return None


def tex_name(name: str) -> str:
    """For TeX's maths mode."""
    parts = subscripted(name)
    if parts:
        letter, index = parts
        return (maths_command(letter) or letter) + (f"_{{{index}}}" if index else "")
    apart = unicodedata.normalize("NFD", name)
    letter, mark = apart[:1], apart[1:]
    if subscripted(letter) and mark in ACCENTS:
        return f"\\{ACCENTS[mark]}{{{tex_name(letter)}}}"
    return f"\\mbox{{{tex(name)}}}"


def tex_index(index: str) -> str:
    """A script such as `21`, `(1)` or `out`, for TeX's maths mode."""
    if re.fullmatch(r"[A-Za-z0-9,()+-]*", index):
        return f"\\mathrm{{{index}}}" if re.search("[A-Za-z]{3}", index) else index
    return tex_name(index)


def greek(command: str) -> str | None:
    """The letter that a TeX command such as `\\alpha` stands for."""
    return next((letter for letter in _GREEK if maths_command(letter) == command), None)
