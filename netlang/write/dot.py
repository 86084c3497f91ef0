"""How DOT spells texts, labels and colours. `diagram/dot.py` writes them; `read/dot/` reads."""

import html
import re
import unicodedata
from collections.abc import Collection, Mapping

from netlang.builder.statements import plain_name
from netlang.colors import rgb
from netlang.ir import labels
from netlang.ir.quoting import LOWERED
from netlang.write.spelling import guarded_name

Attributes = dict[str, str]

GREEK = {unicodedata.name(c).split()[-1].lower(): c for c in "αβγδεηθμνρστφψω"}
GREEK |= {name.title(): letter.upper() for name, letter in GREEK.items()}
LEVEL, RAISED = "0123456789()inl", "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾ⁱⁿˡ"

_BARE = re.compile(r"[A-Za-z_][A-Za-z_0-9]*|-?[0-9]+(\.[0-9]+)?")
_KEYWORDS = ("node", "edge", "graph", "digraph", "subgraph", "strict")
_ENTITY = r"#?\w+;"  # what follows the & of one


def quoted(text: str) -> str:
    """An id or a value that Graphviz shows as typed."""
    if _BARE.fullmatch(text) and text.lower() not in _KEYWORDS:
        return text
    text = re.sub(f"&(?={_ENTITY})", "&amp;", text)
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def unescaped(text: str, node: str = "") -> str:
    """What Graphviz shows for the inside of a quoted text."""
    escapes = {"n": "\n", "l": "\n", "r": "\n", "N": node, "\\": "\\"}
    text = re.sub(r"\\(.)", lambda found: escapes.get(found[1], found[0]), text)
    return re.sub(f"&{_ENTITY}", lambda found: html.unescape(found[0]), text)


def statement(subject: str, attributes: Mapping[str, str]) -> str:
    pairs = ", ".join(f"{name}={quoted(value)}" for name, value in attributes.items())
    return f"{subject} [{pairs}]" if pairs else subject


def shown_name(name: str) -> str:
    """`x1` as x₁."""
    return name[0] + name[1:].translate(LOWERED) if re.fullmatch(r"[^\W\d][0-9]+", name) else name


def is_function_sign(word: str, sources: Collection[str]) -> bool:
    """Whether a word that stands alone in a formula node is a function of the node's edges.

    With no edges it is a named number. `x·2` is no word, though Python would take it for one.
    """
    is_word = word.isidentifier() and guarded_name(word) == word
    return is_word and bool(sources) and plain_name(word) not in sources


def shown_label(label: str, between: str = " ") -> str:
    """Graphviz sets no TeX, so each formula that Unicode can spell is spelt so."""
    return between.join(re.sub(labels.MATHS, _in_unicode, line) for line in labels.lines(label))


def _in_unicode(formula: re.Match[str]) -> str:
    text = re.sub(r"\\([A-Za-z]+)", lambda m: GREEK.get(m[1], m[0]), formula[0][1:-1])
    text = re.sub(r"\\hat ?\{?(\w)\}?", "\\1\u0302", text)
    text = re.sub(r"([_^])(?:\{([^{}]*)\}|(\w))", _script, text)
    return formula[0] if "\\" in text else unicodedata.normalize("NFC", text)


def _script(found: re.Match[str]) -> str:
    letters = found[2] or found[3] or ""
    table = LOWERED if found[1] == "_" else str.maketrans(LEVEL, RAISED)
    return letters.translate(table) if all(ord(c) in table for c in letters) else found[0]


def shown_color(color: str) -> str:
    """Graphviz lacks some of CSS's names, and gives others another colour."""
    return "#" + "".join(f"{part:02x}" for part in rgb(color) or ())
