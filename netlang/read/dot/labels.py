"""What the labels of a DOT drawing say: a number, a constant, a sum, an activation."""

import re
from contextlib import suppress

from netlang.errors import NetlangError, Span
from netlang.ir.network import Value
from netlang.maths.activation_names import ALIASES
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.numbers import Number
from netlang.read.dot.text import bare
from netlang.read.net import parse

_PHRASES = {r"leaky[ _-]?relu": "leaky_relu", r"±\s?1|\+/-\s?1": " sign "}
_STATED_BIAS = re.compile(
    r"(?i)(?<!\w)(θ|theta|threshold|b|bias)(?:[0-9₀-₉_]|[_^]\{[^{}]*\})* ?[=:] ?"
    r"([-+−]? ?[0-9.][^\s)|;$]*?),?(?=[\s)|;$]|$)"
)


def activations(text: str) -> set[str]:
    lowered = text.replace("Σ", " ").lower()
    for phrase, word in _PHRASES.items():
        lowered = re.sub(phrase, word, lowered)
    found = re.findall(r"leaky_relu|(?:step|sign)_ge|[^\W\d_]+", lowered)
    named = (ALIASES.get(word, word) for word in found)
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
    found = _STATED_BIAS.search(bare(text))
    if not found:
        return None
    return "bias" if found[1][0] in "bB" else "threshold", found[2]


def without_bias(text: str) -> str:
    """What else such a label says: `AND` of `AND (θ = 1.5)`."""
    rest = re.sub(r"\( ?\)|\$ ?\$", "", _STATED_BIAS.sub("", text))
    return " ".join(rest.split()).strip(" ,;:|")


def is_sum(text: str) -> bool:
    return bool(re.search(r"[Σ∑]|\\(sum|Sigma)\b|^(\+|(?i:(weighted )?sum(mation)?))$", text))


def is_only_a_sign(text: str) -> bool:
    """Such as `Σ | σ` or `step function`, which a figure shows in its own way."""
    pieces = re.sub(r"(?i)\b(leaky|weighted|activation|function)\b|[|/]", " ", text).split()
    return bool(pieces) and all(is_sum(piece) or activations(piece) for piece in pieces)


def is_unnamed_function(text: str) -> bool:
    return bool(re.fullmatch(r"(?i)[fgφϕ](\(.{1,3}\))?|activation( function)?", bare(text)))


def is_ellipsis(text: str) -> bool:
    return bool(re.fullmatch(r"(?:[.·•] ?){2,}|[…⋮⋯⁝︙:]+|\$?\\[vcl]?dots\$?", text))


def is_bias(text: str) -> bool:
    return bool(re.search(r"(?i)(?<![^\W\d_])bias(?![^\W\d_])", text))


def constant(text: str) -> int | None:
    """1, +1 or −1, alone or as in `x0 = 1` and `bias (−1)`."""
    named = r"(?:(?i:[a-z]0(?:_\w+)?|b[0-9_]*) ?= ?|(?i:bias)[ 0-9_]*[ =:(]+)?"
    found = re.fullmatch(named + r"([-−–+]?)1(?:\.0)?\)?", bare(text))
    if not found:
        return None
    return 1 if found[1] in ("", "+") else -1


def states_a_number(text: str) -> bool:
    """Such as `0.5` or `bias = 3`, but not `bias 3`, which only counts the biases."""
    return bool(re.search(r"(^|[=:(] ?| (?=[-+−]|[0-9]*\.))[-+−]?[0-9.]+\)?$", bare(text)))


def number(text: str, span: Span) -> Number | None:
    found = value(text, span)
    return found if isinstance(found, Number) else None


def value(text: str, span: Span) -> Value:
    """A number or a name, as a .net file spells them, or else None."""
    if re.fullmatch(r"[-+−–]? ?(?:[^\W\d]\w*|[-+−0-9./eE]+)", text) and "//" not in text:
        with suppress(NetlangError):
            found: Value = parse(text, "value", span).value
            return found
    return None


def is_like_input(text: str) -> bool:
    return bool(re.fullmatch(r"(?i)(x|in|inp|input|feature)[ _#]*[0-9_]*|i_?[0-9]+", bare(text)))


def is_like_hidden(text: str) -> bool:
    return bool(re.fullmatch(r"(?i)(h|hid|hidden|neuron)[ _#]*[0-9_]*", bare(text)))


def is_like_output(text: str) -> bool:
    return bool(re.fullmatch(r"(?i)([yŷo]|y_?hat|out|output|pred\w*)[ _#]*[0-9_]*", bare(text)))


def series(text: str) -> str | None:
    """What `Input 1` and `Input 2` have in common, or None for a text without a number."""
    pattern, count = re.subn(r"[0-9]+", "#", bare(text))
    return pattern if count else None
