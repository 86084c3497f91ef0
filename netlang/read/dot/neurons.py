"""What a node's attributes and label say of its bias and its activation."""

import re

from netlang.builder import statements as st
from netlang.errors import error, listing
from netlang.maths.activation_names import activation_named
from netlang.read.dot import labels, text
from netlang.read.dot.graph import Id
from netlang.read.dot.units import Unit, attribute
from netlang.read.net import parse


def read_settings(unit: Unit) -> None:
    """Defaults for neurons pass the inputs by, as they do in a net."""
    node = unit.node
    applicable = ("bias", "threshold", "slope") if unit.feeds else ("values",)
    for key in ("bias", "threshold", "slope", "values"):
        settings = node.settings if key in applicable else node.own
        if given := settings.get(key):
            value = parse(given.text, "value", given.span).value
            unit.attributes.append(attribute(key, value, given.span))
    if unit.feeds:
        _read_labels(unit)
    if given := node.own.get("activation"):
        name = activation_named(given.text, given.span).name
        if unit.activation and not name.startswith(str(unit.activation.value)):
            message = f"the label says {unit.activation.value}, but this says {name}"
            raise error(message, given.span, "keep one of the two")
        unit.activation = attribute("activation", name, given.span)


def _read_labels(unit: Unit) -> None:
    node = unit.node
    label, words = node.label, text.caption(node)
    _read_bias(unit, label, words)
    if beside := node.settings.get("xlabel"):
        _read_bias(unit, beside, text.words(beside))
        words = f"{words} {text.words(beside)}"
    if not ("activation" in node.own and labels.is_variant(words)):
        unit.activation = activation_in(label, words)


def _read_bias(unit: Unit, label: Id, words: str) -> None:
    if stated := labels.stated_bias(words):
        key, digits = stated
        number = labels.number(digits, label.span)
        if number is None:
            raise error(f"'{digits}' is not a number", label.span, "write it as in -0.5")
        if not any(given.name == key and given.value == number for given in unit.attributes):
            unit.attributes.append(attribute(key, number, label.span))
        if unit.label == words:  # the figure will show the bias itself
            unit.label = labels.without_bias(words) or None
    elif re.search(r"[<>≤≥]=? ?[-+−]?[0-9.]*[1-9]", words) and not unit.has_bias:
        hint = "add attributes too: threshold=2, and activation=step for > or step_ge for ≥"
        raise error("this label seems to hold a threshold", label.span, hint)


def activation_in(label: Id, words: str) -> st.Attribute | None:
    found = sorted(labels.activations(words))
    if not found:
        return None
    if labels.is_variant(words):
        hint = (
            "if netlang has it, name it in an attribute too, as in activation=leaky_relu, slope=0.2"
        )
        raise error(f"'{words[:40]}' may not be netlang's {found[0]}", label.span, hint)
    if len(found) > 1:
        raise error(f"this label names {listing(found)}", label.span, "a neuron has one activation")
    return attribute("activation", found[0], label.span)
