"""What the labels of a DOT drawing say: a weight, a constant, a sum, an activation."""

import html
import re
from contextlib import suppress
from typing import NamedTuple

from netlang.build.statements import LOWERED, plain_name
from netlang.errors import NetlangError, Span, error
from netlang.ir.activations import ACTIVATIONS, ALIASES
from netlang.ir.numbers import Number, Symbol, Value
from netlang.read.dot import Id, Settings
from netlang.read.net import parse

_PHRASES = {r"leaky[ _-]?relu": "leaky_relu", r"±\s?1|\+/-\s?1": " sign "}
_EDGE_LABELS = ("label", "xlabel", "headlabel", "taillabel")


class Weight(NamedTuple):
    value: Value
    span: Span
    known: Number | None = None  # of a name, as in w1=6


def words(label: Id, name: str = "") -> str:
    """As a reader sees it, on one line. A subscript that is not all digits comes after `_`."""
    text = label.text
    if label.is_html:
        text = re.sub(r"(?i)<sub>([^<]*+)</sub>", lambda m: f"_{{{m[1].strip()}}}", text)
        text = re.sub(r"(?i)<sup>([^<]*+)</sup>", r"^\1", text)
        text = re.sub(r"<[^>]*>", "", re.sub(r"(?i)<(br|/td)\b[^>]*>", " ", text))
    elif "$" not in text:
        escapes = {"n": " ", "l": " ", "r": " ", "N": name, "\\": "\\"}
        text = re.sub(r"\\(.)", lambda m: escapes.get(m[1], m[0]), text)
    if "$" not in text:
        text = re.sub(r"_\{([0-9]+)\}", lambda m: m[1].translate(LOWERED), html.unescape(text))
    return " ".join(text.split()).rstrip("\\")


def bare(text: str) -> str:
    """`w₁`, `w_1`, `$w_{1}$` and `w<sub>1</sub>` are all `w1`."""
    text = re.sub(r"_\{([\w, ]+)\}", lambda m: "_" + re.sub(r" *, *", "_", m[1]), text.strip("$"))
    return re.sub(r"(?<=[^\W\d])_(?=[0-9])", "", plain_name(text))


def activations(text: str) -> set[str]:
    lowered = text.replace("Σ", " ").lower()
    for phrase, word in _PHRASES.items():
        lowered = re.sub(phrase, word, lowered)
    found = re.findall(r"leaky_relu|(?:step|sign)_ge|[^\W\d_]+", lowered)
    named = ({"σ": "sigmoid", **ALIASES}.get(word, word) for word in found)
    return {word for word in named if word in ACTIVATIONS}


def is_variant(text: str) -> bool:
    """Whether an activation's name is qualified, as in `hard tanh`, `ReLU6` or `non-linear`."""
    before = r"\b(?:non|not|hard|soft|log|bipolar|symmetric|scaled|shifted|clipped|piecewise)"
    return bool(
        re.search(
            rf"(?i){before}\b|relu ?6\b|leaky.*[0-9]\.[0-9]|exponential linear|rectified", text
        )
    )


def stated_bias(text: str) -> tuple[str, str] | None:
    """`θ = 1.5` or `b: −2` in a neuron's label, as an attribute's name and its value."""
    found = re.search(
        r"(?i)(?<!\w)(θ|theta|threshold|b|bias)[0-9_]* ?[=:] ?"
        r"([-+−]? ?[0-9.][^\s)|;]*?),?(?=[\s)|;]|$)",
        bare(text),
    )
    return found and ("bias" if found[1][0] in "bB" else "threshold", found[2])


def is_sum(text: str) -> bool:
    return bool(re.search(r"[Σ∑]|\\(sum|Sigma)\b|^(\+|(?i:sum))$", text))


def is_unnamed_function(text: str) -> bool:
    return bool(re.fullmatch(r"(?i)[fgφϕ](\(.{1,3}\))?|activation( function)?", bare(text)))


def is_ellipsis(text: str) -> bool:
    return bool(re.fullmatch(r"(?:[.·•] ?){2,}|[…⋮⋯⁝︙:]+|\$?\\[vcl]?dots\$?", text))


def is_bias(text: str) -> bool:
    return bool(re.search(r"(?i)(?<![^\W\d_])bias(?![^\W\d_])", text))


def constant(text: str) -> int | None:
    """1, +1 or −1, alone or as in `x0 = 1` and `bias (−1)`."""
    named = r"(?:(?i:[a-z]0|b[0-9]*) ?= ?|(?i:bias)[ 0-9_]*[ =:(]+)?"
    found = re.fullmatch(named + r"([-−–+]?)1(?:\.0)?\)?", bare(text))
    return None if not found else 1 if found[1] in ("", "+") else -1


def states_a_number(text: str) -> bool:
    """Such as `0.5` or `bias = 3`, but not `bias 3`, which only counts the biases."""
    return bool(re.search(r"(^|[=:(] ?| (?=[-+−]|[0-9]*\.))[-+−]?[0-9.]+\)?$", text))


def number(text: str, span: Span) -> Number | None:
    value = _value(text, span)
    return value if isinstance(value, Number) else None


def weight(settings: Settings) -> Weight | None:
    """None if the edge has no label."""
    labels = [settings[key] for key in _EDGE_LABELS if key in settings and words(settings[key])]
    if not labels:
        return None
    if len(labels) > 1:
        raise error("this edge has two labels", labels[1].span, "keep the one that is its weight")
    text, span = words(labels[0]), labels[0].span
    name, equals, given = map(str.strip, bare(text).partition("="))
    value, known = _value(name, span), number(given, span) if equals else None
    is_name = isinstance(value, Symbol) and not activations(value.name)
    is_weight = name == "?" or is_name or isinstance(value, Number)
    if equals:
        is_weight = is_name and name[0].isalpha() and known is not None
    if is_weight:
        return Weight(value, span, known)
    hint = "an edge's label is its weight: a number such as -0.5, a name such as w1, or w1=6"
    raise error(f"the label '{text[:40]}' is not a weight", span, hint)


def _value(text: str, span: Span) -> Value:
    if re.fullmatch(r"[-+−–]? ?(?:[^\W\d]\w*|[-+−0-9./eE]+)", text) and "//" not in text:
        with suppress(NetlangError):
            value: Value = parse(text, "value", span).value
            return value
    return None
