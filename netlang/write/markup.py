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
    "⋮": r"\vdots",
    "⋯": r"\cdots",
    "…": r"\ldots",
    "ŷ": r"\hat{y}",
    **{c: f"{{}}_{i}" for i, c in enumerate("₀₁₂₃₄₅₆₇₈₉")},
}
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"


def markdown(text: str) -> str:
    return re.sub(r"[\\`*{}\[\]<>|&$~#!^@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)", r"\\\g<0>", text)


def markdown_line(text: str) -> str:
    """For the start of a line, where "1. a" or "- a" would open a list."""
    return re.sub(r"^\s*(\d*)([-+.)=])", r"\1\\\2", markdown(text))


def markdown_list(items: list[str]) -> str:
    return "".join(f"- {markdown_line(item)}\n" for item in items)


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


def tex(text: str) -> str:
    """For TeX's text mode."""
    return "".join(
        f"\\ensuremath{{{command}}}" if (command := maths_command(c)) else _TEX.get(c, c)
        for c in text
    )


def subscripted(name: str) -> tuple[str, str] | None:
    """`x1` as (x, 1), `h2_3` as (h, 2,3) and `y` as (y, nothing). Longer names are words."""
    match = re.fullmatch(r"([^\W\d_])_?([0-9]+(?:_[0-9]+)*)?", name)
    if match and not name.endswith("_") and (match[1].isascii() or match[1] in _GREEK):
        return match[1], (match[2] or "").replace("_", ",")
    return None


def tex_name(name: str) -> str:
    """For TeX's maths mode."""
    if parts := subscripted(name):
        letter, index = parts
        return (maths_command(letter) or letter) + (f"_{{{index}}}" if index else "")
    return f"\\mbox{{{tex(name)}}}"
