"""Attributes: which exist, what they may be put on, and what values they take."""

import re

from netlang import colors, limits
from netlang.builder import statements as st
from netlang.builder.findings import Findings
from netlang.builder.functions import Functions
from netlang.builder.sets import check_text
from netlang.errors import NetlangError, Span, counted, error, one_of
from netlang.ir.network import Look, Reals, Symbol, Value
from netlang.maths.activations import ACTIVATIONS, Activation
from netlang.maths.numbers import Number, spell

CAPTION = ("label", "color")
ON_NEURONS = ("bias", "threshold", "activation", "slope", "part")
ON_NODES = (*ON_NEURONS, "values", "start", "heading", "classes", *CAPTION)
ON_EDGES = ("weight", "delay", *CAPTION)
DEALT_OUT = ("bias", "threshold", "start")  # a list of these has one for each node

Given = dict[str, st.Attribute]


def checked(
    attributes: st.Attributes, on_edge: bool, functions: Functions, findings: Findings
) -> Given:
    """The sound attributes of one statement, by name."""
    given: Given = {}
    for attribute in attributes:
        with findings.carrying_on():
            _check_name(attribute, ON_EDGES if on_edge else ON_NODES)
            _check_value(attribute, functions)
            give(given, attribute, f"'{attribute.name}'", findings)
    return given


def defaults(
    definition: st.Definition, kind: str, functions: Functions, findings: Findings
) -> Given:
    """What the statements `node […]` or `edge […]` give."""
    given: Given = {}
    for statement in definition.every(st.Defaults):
        if statement.kind != kind:
            continue
        for attribute in checked(
            statement.attributes, kind == "edge", functions, findings
        ).values():
            with findings.carrying_on():
                if attribute.name in (*DEALT_OUT, "weight") and not is_no_bias(attribute):
                    one_value(attribute, "as a default")
                if name := of_layer(attribute, functions):
                    raise needs_layer(name, attribute.value_span)
                give(given, attribute, f"the default {attribute.name}", findings)
    return given


def of_edges(edges: st.Edges, usual: Given, functions: Functions, findings: Findings) -> Given:
    given = checked(edges.attributes, True, functions, findings)
    if "weight" in given and len(edges.chain) > 2:
        weight = given.pop("weight")
        with findings.carrying_on():
            one_value(weight, "on a chain of several arrows")
            given["weight"] = weight
    return usual | given if edges.inherits else given


def give(given: Given, attribute: st.Attribute, what: str, findings: Findings) -> None:
    """Add an attribute. A threshold is a bias by another name, so it takes that place."""
    key = "bias" if attribute.name == "threshold" else attribute.name
    if key not in given:
        given[key] = attribute
        return
    if given[key].name != attribute.name:
        what = "a threshold is a bias with its sign changed, so the bias"
    findings.twice(what, attribute.span, given[key].span)


def text_of(given: Given, name: str) -> str | None:
    return str(given[name].value) if name in given else None


def look_of(given: Given) -> Look:
    if given.keys().isdisjoint(Look._fields):  # as for most nodes and edges
        return Look()
    classes = _classes(given["classes"]) if "classes" in given else None
    return Look(
        text_of(given, "label"), text_of(given, "color"), text_of(given, "heading"), classes
    )


def look_settings(look: Look) -> st.Settings:
    """The attributes from which `look_of` would make this."""
    texts = {"label": look.label, "color": look.color, "heading": look.heading}
    settings: st.Settings = {name: text for name, text in texts.items() if text is not None}
    if look.classes:
        settings["classes"] = [
            int(name) if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) else Symbol(name)
            for name in look.classes
        ]
    return settings


def activation_settings(activation: Activation | None) -> st.Settings:
    if activation is None:
        return {}
    if activation.slope is None or activation.slope == ACTIVATIONS[activation.name].slope:
        return {"activation": activation.name}
    return {"activation": activation.name, "slope": activation.slope}


def _classes(attribute: st.Attribute) -> tuple[str, ...]:
    hint = 'write classes=["no", "yes"]: the output is off for the first, and on for the second'
    fault = error(
        "'classes' takes a list of one or two different names", attribute.value_span, hint
    )
    if not isinstance(attribute.value, list):
        raise fault
    names = []
    for value in attribute.value:
        if isinstance(value, Number):
            names.append(spell(value))
        elif value is None or value.negated:
            raise fault
        else:
            check_text(value.name, attribute.value_span)
            names.append(value.name)
    if len(names) not in (1, 2) or len(set(names)) < len(names):
        raise fault
    return tuple(names)


def is_onehot(attribute: st.Attribute) -> bool:
    return isinstance(attribute.value, Symbol) and attribute.value.name.lower() == "onehot"


def reals_of(attribute: st.Attribute) -> Reals | None:
    if isinstance(attribute.value, Symbol) and attribute.value.name.lower() == "real":
        return None if attribute.value.negated else Reals()
    return attribute.value if isinstance(attribute.value, Reals) else None


def of_layer(attribute: st.Attribute, functions: Functions) -> str | None:
    """`softmax` or `argmax`, if the attribute gives that activation."""
    return functions.of_layer(str(attribute.value)) if attribute.name == "activation" else None


def needs_layer(
    name: str, span: Span | None, remedy: str = "write: output y1, y2 [activation={}]"
) -> NetlangError:
    does, lone = ("shares 1 among", "sigmoid") if name == "softmax" else ("picks one of", "step")
    message = f"{name} {does} the neurons of a layer, so it needs a layer of two or more"
    return error(message, span, f"{remedy.format(name)}; for a single neuron, use {lone}")


def is_no_bias(attribute: st.Attribute) -> bool:
    """It is spelt `bias=[]`, since any word, such as `none`, could be the name of a number."""
    return attribute.name in ("bias", "threshold") and attribute.value == []


def one_value(attribute: st.Attribute, where: str) -> Value:
    if isinstance(attribute.value, list | st.Matrix | str | Reals):
        message = f"{where}, '{attribute.name}' takes a single number"
        raise error(message, attribute.value_span, f"write it as in {attribute.name}=0.5")
    return attribute.value


def one_each(attribute: st.Attribute, count: int) -> list[st.Attribute]:
    """The attribute as each node of a set gets it: a list of biases is dealt out."""
    values = attribute.value
    if attribute.name not in DEALT_OUT or not isinstance(values, list) or not values:
        return [attribute] * count
    if len(values) != count:
        message = f"{counted(len(values), attribute.name)} for {counted(count, 'neuron')}"
        raise error(message, attribute.value_span, "give one for each, or a single one for all")
    return [attribute._replace(value=value) for value in values]


def _check_name(attribute: st.Attribute, allowed: tuple[str, ...]) -> None:
    name, span = attribute.name, attribute.span
    if name in allowed:
        return
    if name == "weight":
        hint = "put it on the arrow, as in: x1 -> y [weight=0.5]"
        raise error("a weight belongs to an edge, not to a node", span, hint)
    if name == "delay":
        hint = "put it on the arrow, as in: h -> h [delay=1]"
        raise error("a delay belongs to an edge, not to a node", span, hint)
    if name in ON_NODES:
        hint = f"give it a line of its own, as in: {'x1' if name == 'values' else 'y'} [{name}=…]"
        raise error(f"'{name}' belongs to a node, not to an edge", span, hint)
    raise error(f"unknown attribute '{name}'", span, one_of(name, allowed, "attributes here"))


def _check_value(attribute: st.Attribute, functions: Functions) -> None:
    name, value, _, span = attribute
    if isinstance(value, Reals) and name != "values":
        raise error(f"'{name}' cannot be a range", span, f"on an input, write values={value}")
    if name in st.TEXT_ATTRIBUTES:
        if not isinstance(value, str):
            raise error(f"'{name}' takes a word or a quoted text, not a list", span)
        check_text(value, span)
    if name == "activation":
        functions.activation(str(value), span)
    elif name == "color" and colors.rgb(str(value)) is None:
        hint = 'use a CSS colour name such as teal, or a code in quotes such as "#0072b2"'
        raise error(f"unknown colour '{value}'", span, hint)
    elif name == "classes":
        _classes(attribute)
    elif name == "delay":
        if not isinstance(value, int) or value < 0:
            raise error("a delay is a whole number of steps", span, "write it as in delay=1")
        limits.DELAY.check(value, span)
    elif name == "start":
        if not all(
            isinstance(v, Number) for v in (value if value and isinstance(value, list) else [value])
        ):
            raise error("'start' takes a number, or one for each node", span, "write start=1")
    elif name == "slope" and not isinstance(value, Number):
        raise error("a slope must be a number", span, "write it as in slope=0.01")
    elif name in ("bias", "threshold") and isinstance(value, st.Matrix):
        raise error(f"'{name}' takes a number or a flat list", span, "write it as in [0.5, -1]")
    elif name == "values" and not is_onehot(attribute) and not reals_of(attribute):
        if not (value and isinstance(value, list) and all(isinstance(v, Number) for v in value)):
            hint = "write values=[-1, 1], values=onehot, values=real or values=real(0, 4)"
            raise error("'values' takes a list of numbers", span, hint)
        if len(set(value)) < len(value):
            raise error("a value is listed twice", span, "keep one of the two")
