"""What the labels of a DOT drawing say: a number, a constant, a sum, an activation."""

import html
import re
from contextlib import suppress
from typing import NamedTuple

from netlang.document import markup
from netlang.errors import NetlangError, Span, error
from netlang.formats.dot.graph import DotNode, Id, Settings, Subgraph
from netlang.formats.dot.spelling import unescaped
from netlang.ir.network import Symbol, Value
from netlang.ir.words import LOWERED, SUPERSCRIPTS
from netlang.language.reader import parse
from netlang.language.statements import plain_name
from netlang.maths.activations import ACTIVATIONS, ALIASES
from netlang.maths.numbers import Number

# A label in three spellings: as words to be read, as a name, and as a figure is to show it.

RECORDS = ("record", "mrecord")

_GREEK = {markup.MATHS[letter]: letter for letter in markup.GREEK}
_LEVEL = {SUPERSCRIPTS[letter]: letter for letter in "0123456789()inl"}
_RAISED, _LEVELLED = "".join(_LEVEL), str.maketrans(_LEVEL)
_SCRIPT = r"[_^]\{[^{}]*+\}|\^\(\w++\)|\^\[\w++\]|\^[^\W_]++"
_INDEX = r"[₀-₉]++|_[^\W_]++"
# A lone letter is set in italics with its scripts. A longer word stays upright, before them.
_SCRIPTED = re.compile(
    rf"(?P<letter>(?<!\w)[A-Za-zΑ-ωŷ])?(?P<scripts>(?:{_INDEX})?(?:{_SCRIPT})++(?:{_INDEX})?)"
    rf"|{_INDEX}"
)


def words(label: Id, name: str = "") -> str:
    """As a reader sees it, on one line. Scripts are `₁` for digits, or else `_{i}` and `^{2}`."""
    text = label.text
    if label.is_html:
        text = re.sub(r"(?i)<(br|/td)\b[^>]*>", " ", text)
        text = re.sub(r"(?i)<(?!/?su[bp]>)[^>]*>", "", text)
        text = re.sub(r"(?i)<sub>([^<]*+)</sub>", lambda m: f"_{{{m[1].strip()}}}", text)
        text = re.sub(r"(?i)<sup>([^<]*+)</sup>", lambda m: f"^{{{m[1].strip()}}}", text)
        text = html.unescape(re.sub(r"<[^>]*>|[_^]\{\}", "", text))
    elif "$" not in text:
        text = unescaped(text, name)
    if "$" not in text:
        text = re.sub(r"_\{([0-9]+)\}", lambda m: m[1].translate(LOWERED), text)
    return " ".join(text.split()).rstrip("\\")


def caption(node: DotNode) -> str:
    """The words that Graphviz writes in a node."""
    if node.shape in RECORDS:
        return " ".join(filter(None, fields(node)))
    return words(node.label, node.id.text)


def title(scope: Subgraph) -> str:
    """The words of a graph's or a subgraph's label."""
    return words(scope.label) if scope.label else ""


def fields(node: DotNode) -> list[str]:
    """The words in each box of a record or a table. An empty box counts if it has a port."""
    label = node.label
    if label.is_html:
        boxes = re.findall(r"(?is)<td\b(?:(?!<td\b).)*+", label.text) or [label.text]
        found = [(words(label._replace(text=box)), "port=" in box.lower()) for box in boxes]
    elif node.shape in RECORDS:
        found = []
        for box in re.split(r"(?<!\\)\|", label.text):
            text = re.sub(r"(?<!\\)(<[^<>]*>|[{}])|\\(?=[{}<>| ])", "", box)
            found.append((words(label._replace(text=text), node.id.text), "<" in box))
    else:
        return [caption(node)]
    return [text for text, has_port in found if text or has_port]


def bare(text: str) -> str:
    """`w₁`, `w_1` and `$w_{1}$` are all `w1`. A superscript comes last: `w₁^{(2)}` is `w1_2`."""
    text = re.sub(r"\\[A-Za-z]+", lambda m: _GREEK.get(m[0], m[0]), text.strip("$"))
    text = plain_name(_with_carets(text))
    text = re.sub(r"_\{([\w, ]+)\}", lambda m: "_" + re.sub(r" *, *", "_", m[1]), text)
    raised = r"(?<=\w)\^\{?[(\[]?([^\W_]+)[)\]]?\}?(\w*)"
    text = re.sub(raised, r"\2_\1", text)
    return re.sub(r"(?<=[^\W\d])_(?=[0-9])", "", text)


def has_superscript(text: str) -> bool:
    return "^" in _with_carets(text)


def _with_carets(text: str) -> str:
    return re.sub(f"[{_RAISED}]+", lambda m: f"^{{{m[0].translate(_LEVELLED)}}}", text)


def shown(text: str) -> str:
    """With its scripts between `$` signs, where a figure sets them."""
    return text if "$" in text else _SCRIPTED.sub(_as_maths, text).replace("$$", "")


def _as_maths(found: re.Match[str]) -> str:
    if not found["scripts"]:
        return found[0]
    scripts = {"_": "", "^": ""}
    for script in re.findall(f"{_SCRIPT}|{_INDEX}", found["scripts"]):
        sign = "^" if script[0] == "^" else "_"
        scripts[sign] += plain_name(script).lstrip("_^").strip("{}").replace(" ", r"\,")
    spelt = "".join(f"{sign}{{{script}}}" for sign, script in scripts.items() if script)
    return f"${found['letter'] or ''}{spelt}$"


# What the words mean.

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


# An edge's label as its weight.


class Weight(NamedTuple):
    value: Value
    span: Span
    known: Number | None = None  # of a name, as in w1=6
    label: str | None = None  # where the name cannot show how it was written


def may_be_a_matrix(weight: Weight) -> bool:
    """Such as W or w⁽¹⁾, which has no index to tell one edge from another."""
    if not isinstance(weight.value, Symbol) or weight.known is not None:
        return False
    has_only_a_layer = weight.label is not None and not re.search("[_₀-₉]", weight.label)
    return has_only_a_layer or bool(re.fullmatch("[A-ZΘ][0-9]?", weight.value.name))


def edge_labels(settings: Settings) -> list[Id]:
    keys = ("label", "xlabel", "headlabel", "taillabel")
    return [settings[key] for key in keys if key in settings and words(settings[key])]


def edge_label(settings: Settings) -> Id | None:
    given = edge_labels(settings)
    if len(given) > 1:
        raise error("this edge has two labels", given[1].span, "keep the one that is its weight")
    return given[0] if given else None


def weight_in(label: Id) -> Weight:
    typed, span = words(label), label.span
    left, equals, right = (part.strip(" $") for part in typed.partition("="))
    name = bare(left)
    found, known = value(name, span), number(right, span)
    is_name = isinstance(found, Symbol) and not activations(found.name)
    if equals:
        is_weight = is_name and name[0].isalpha() and known is not None
    else:
        is_weight = is_name or name == "?" or isinstance(found, Number)
    if not is_weight:
        hint = "an edge's label is its weight: a number such as -0.5, a name such as w1, or w1=6"
        raise error(f"the label '{typed[:40]}' is not a weight", span, hint)
    if not has_superscript(left):
        return Weight(found, span, known)
    return Weight(found, span, known, f"${left}$" if "$" in typed else shown(left))
