"""An edge's label as its weight."""

import re
from typing import NamedTuple

from netlang.errors import Span, error
from netlang.ir.network import Symbol, Value
from netlang.maths.numbers import Number
from netlang.read.dot import labels, text
from netlang.read.dot.graph import Id, Settings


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
    return [settings[key] for key in keys if key in settings and text.words(settings[key])]


def edge_label(settings: Settings) -> Id | None:
    given = edge_labels(settings)
    if len(given) > 1:
        raise error("this edge has two labels", given[1].span, "keep the one that is its weight")
    return given[0] if given else None


def weight(label: Id) -> Weight:
    words, span = text.words(label), label.span
    left, equals, right = (part.strip(" $") for part in words.partition("="))
    name = text.bare(left)
    value, known = labels.value(name, span), labels.number(right, span)
    is_name = isinstance(value, Symbol) and not labels.activations(value.name)
    if equals:
        is_weight = is_name and name[0].isalpha() and known is not None
    else:
        is_weight = is_name or name == "?" or isinstance(value, Number)
    if not is_weight:
        hint = "an edge's label is its weight: a number such as -0.5, a name such as w1, or w1=6"
        raise error(f"the label '{words[:40]}' is not a weight", span, hint)
    if not text.has_superscript(left):
        return Weight(value, span, known)
    return Weight(value, span, known, f"${left}$" if "$" in words else text.shown(left))
