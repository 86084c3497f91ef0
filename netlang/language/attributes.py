"""Attributes: which exist, what they may be put on, and what each node and edge ends up with."""

import math
import re
from collections.abc import Container, Iterable
from dataclasses import replace

from netlang import colors, limits
from netlang.errors import NetlangError, Span, counted, error, one_of
from netlang.ir.network import Input, Layer, Look, Reals, Symbol, Value
from netlang.language import statements as st
from netlang.language.formulas import Functions
from netlang.language.reader import shape_of
from netlang.language.sets import ENDS, Names, Sets, check_text
from netlang.language.statements import Attribute, Declare, Definition, Findings, Nodes
from netlang.maths.activations import ACTIVATIONS, Activation
from netlang.maths.formula import Shape, Tensor
from netlang.maths.numbers import Number, spell

# Attributes: which exist, what they may be put on, and what values they take.

CAPTION = ("label", "color")
ON_NEURONS = ("bias", "threshold", "activation", "slope", "part")
ON_ARRAYS = ("shape", "rows", "headings")
ON_NODES = (*ON_NEURONS, "values", "start", "heading", "classes", *ON_ARRAYS, *CAPTION)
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
        settings["classes"] = as_values(look.classes)
    return settings


def activation_settings(activation: Activation | None) -> st.Settings:
    if activation is None:
        return {}
    if activation.slope is None or activation.slope == ACTIVATIONS[activation.name].slope:
        return {"activation": activation.name}
    return {"activation": activation.name, "slope": activation.slope}


def _classes(attribute: st.Attribute) -> tuple[str, ...]:
    names = _words(attribute, wrong_classes(attribute))
    if len(set(names)) < len(names):
        raise wrong_classes(attribute)
    return names


def wrong_classes(attribute: st.Attribute) -> NetlangError:
    hint = 'write classes=["no", "yes"]: the output is off for the first, and on for the second'
    return error("'classes' takes a list of one or two different names", attribute.value_span, hint)


def _words(attribute: st.Attribute, fault: NetlangError) -> tuple[str, ...]:
    if not isinstance(attribute.value, list) or not attribute.value:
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
    return tuple(names)


def as_values(words: Iterable[str]) -> list[Value]:
    return [int(x) if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", x) else Symbol(x) for x in words]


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
    if attribute.name == "start" and count == 1 and len(values) > 1:  # the entries of an array
        return [attribute]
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
    elif name == "shape":
        shape_of(attribute)
    elif name in ("rows", "headings"):
        hint = f"write {name}=[the, cat, sat]"
        _words(attribute, error(f"'{name}' takes a list of names", span, hint))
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


# The attribute `weight`: one number, a list or a matrix, dealt out over an arrow's edges.

Row = tuple[Value, ...]


def weight_rows(given: Given, sources: int, targets: int, findings: Findings) -> list[Row]:
    """One row for each target. Weights that are left out, or faulty, are unknown."""
    if "weight" in given:
        with findings.carrying_on():
            return _rows(given["weight"], sources, targets)
    return [(None,) * sources] * targets


def _rows(weight: st.Attribute, sources: int, targets: int) -> list[Row]:
    value, span = weight.value, weight.value_span
    if isinstance(value, st.Matrix):
        return _matrix_rows(value, span, sources, targets)
    if not isinstance(value, list):
        return [(one_value(weight, "here"),) * sources] * targets
    if sources > 1 and targets > 1:
        hint = f"write {targets} rows of {sources}, one row per target: [[…], […]]"
        raise error("a flat list does not say which weight goes on which edge", span, hint)
    if len(value) != sources * targets:
        hint = "give one weight for each edge"
        if len(value) == sources + 1 and targets == 1:
            hint = "if the first or the last number is a bias, move it to the neuron: y [bias=…]"
        message = f"{counted(len(value), 'weight')} for {counted(sources * targets, 'edge')}"
        raise error(message, span, hint)
    return [tuple(value)] if targets == 1 else [(weight,) for weight in value]


def _matrix_rows(matrix: st.Matrix, span: Span | None, sources: int, targets: int) -> list[Row]:
    rows = list(matrix.rows)
    for i, row in enumerate(rows):
        if len(row) != len(rows[0]):
            message = f"row {i + 1} has {counted(len(row), 'weight')}, but row 1 has {len(rows[0])}"
            place = matrix.spans[i] if matrix.spans else span
            raise error(message, place, "every row of a matrix has the same length")
    found = len(rows), len(rows[0])
    wanted = (sources, targets) if matrix.transposed else (targets, sources)
    if found == wanted:
        return list(zip(*rows, strict=True)) if matrix.transposed else rows
    hint = f"write one row per {'source' if matrix.transposed else 'target'}"
    if found == wanted[::-1]:
        remedy = "take transpose(…) away" if matrix.transposed else "wrap it in transpose(…)"
        hint = f"it looks transposed: {hint}, or {remedy}"
    elif found == ((sources + 1, targets) if matrix.transposed else (targets, sources + 1)):
        line = "row" if matrix.transposed else "column"
        hint = f"if the first or the last {line} holds biases, move it to the neurons: [bias=[…]]"
    edges = f"{counted(sources, 'source')} and {counted(targets, 'target')}"
    has, needs = (f"{counted(count, 'row')} of {length}" for count, length in (found, wanted))
    message = f"this matrix has {has}, but {edges} need {needs}"
    raise error(message, span, hint)


# Node attributes: from `SET [attrs]` statements to what each input, neuron and layer has.


class NodeAttributes:
    def __init__(
        self,
        definition: Definition,
        sets: Sets,
        functions: Functions,
        findings: Findings,
        arrays: Container[str] = (),
    ) -> None:
        """`arrays` are the nodes that may be arrays, and so have a softmax of their own."""
        self._arrays = arrays
        self.sets, self.functions, self.findings = sets, functions, findings
        self.defaults = defaults(definition, "node", functions, findings)
        self.own: dict[str, Given] = {}  # in the order in which the nodes were declared
        self.of_layers: dict[str, Given] = {}
        self.softmax: dict[str, Names] = {}
        self.onehot: dict[str, Names] = {}
        self.of_parts: set[str] = set()
        self.given_arrays: dict[str, Tensor] = {}
        self._layers = {frozenset(members): members for members in sets.layers.values()}
        if "values" in self.defaults and is_onehot(self.defaults["values"]):
            self.onehot = dict.fromkeys(sets.layers["input"], sets.layers["input"])
        for statement in definition.statements:
            if isinstance(statement, Declare | Nodes):
                self._add(statement)

    def _add(self, statement: Declare | Nodes) -> None:
        names = self.sets.expand(statement.members)
        layer = self._captioned(statement, names)
        for name in names:
            self.own.setdefault(name, {})
        if isinstance(statement, Declare) and statement.given:
            self.given_arrays[names[0]] = statement.given
        if isinstance(statement, Nodes) and not statement.inherits:
            self.of_parts.update(names)
        given = checked(statement.attributes, False, self.functions, self.findings)
        for attribute in given.values():
            with self.findings.carrying_on():
                if layer and attribute.name in CAPTION:
                    what = f"the {attribute.name} of '{layer}'"
                    give(self.of_layers.setdefault(layer, {}), attribute, what, self.findings)
                else:
                    self._give(attribute, names)

    def _captioned(self, statement: Declare | Nodes, names: Names) -> str | None:
        """The layer that a label here would caption. In `output y [label=…]` it is y's own."""
        if isinstance(statement, Nodes):
            return self.sets.layer_named(statement.members)
        layer = self.sets.layer_named((statement.layer,))
        whole = len(names) > 1 and names == self.sets.layers[statement.layer.text]
        return layer if layer not in ENDS or whole else None

    def _give(self, attribute: Attribute, names: Names) -> None:
        what, span = attribute.name, attribute.span
        if what in ON_NEURONS and (name := self.sets.first_input(names)):
            hint = "an input passes its value on unchanged; put this on a neuron"
            raise error(f"the input '{name}' cannot have '{what}'", span, hint)
        others = [name for name in names if name not in self.sets.inputs]
        if what in ("values", "rows") and others:
            raise error(f"'{others[0]}' is not an input, so it cannot have '{what}'", span)
        if what == "headings" and others:
            hint = "only an input has columns in the data; an output takes 'heading'"
            self.findings.warn(f"the headings of '{others[0]}' are not used", span, hint)
        if what == "classes" and not set(others) <= set(self.sets.layers["output"]):
            raise error("only an input or an output can have 'classes'", span)
        if what == "values" and is_onehot(attribute):
            ordered = tuple(filter(set(names).__contains__, self.sets.layers["input"]))
            self.onehot.update(dict.fromkeys(names, ordered))
        elif what == "values" and names[0] in self.onehot and "values" not in self.own[names[0]]:
            hint = "put values=onehot on just the inputs that it is meant for"
            raise error("the default has already made all the inputs one-hot", span, hint)
        is_an_array = len(names) == 1 and names[0] in self._arrays
        if (function := of_layer(attribute, self.functions)) and not is_an_array:
            group = self._layers.get(frozenset(names), ())
            if len(group) < 2:
                raise needs_layer(function, attribute.value_span)
            self.softmax.update(dict.fromkeys(names, group))
        errors = len(self.findings.errors)
        for name, share in zip(names, one_each(attribute, len(names)), strict=True):
            if len(self.findings.errors) == errors:  # one report is enough for a whole set
                give(self.own[name], share, f"the {what} of '{name}'", self.findings)

    def given(self, name: str) -> Given:
        own = self.own.get(name, {})
        return own if name in self.of_parts else self.defaults | own

    def layers(self) -> tuple[Layer, ...]:
        hidden = [name for name in self.sets.declared if name not in ENDS]
        return tuple(
            Layer(name, self.sets.layers[name], look_of(self.of_layers.get(name, {})))
            for name in ("input", *hidden, "output")
        )

    def input(self, name: str) -> Input:
        given = self.given(name)
        node = self._shaped(Input(name, onehot=self.onehot.get(name, ()), look=look_of(given)))
        if "values" in given and (reals := reals_of(given["values"])):
            return node._replace(values=(), reals=reals)
        if "values" in given and isinstance(values := given["values"].value, list):
            listed = tuple(v for v in values if isinstance(v, Number))
            return node._replace(values=listed, reals=None)
        return node

    def shape(self, name: str) -> Shape | None:
        """As it is declared."""
        return shape_of(given["shape"]) if "shape" in (given := self.given(name)) else None

    def _shaped(self, node: Input) -> Input:
        given, tensor = self.given(node.name), self.given_arrays.get(node.name)
        shape = self.shape(node.name) or (tensor.shape if tensor else ())
        if tensor and tensor.shape != shape:
            message = f"the value of '{node.name}' has the shape {list(tensor.shape)}"
            self.findings.error(message, given["shape"].value_span, "leave shape= out")
        if shape and node.onehot:
            hint = "leave values=onehot out; a row may still hold one 1 among zeros"
            self.findings.error("an array cannot be one-hot", self.sets.places[node.name], hint)
        rows = _words(given["rows"], NetlangError()) if "rows" in given else ()
        if rows and len(rows) != (count := shape[-2:][0] if shape else 0):
            message = f"{counted(len(rows), 'name')} for {counted(count, 'row')}"
            self.findings.error(message, given["rows"].value_span, "give each row of an array one")
        headings = _words(given["headings"], NetlangError()) if "headings" in given else ()
        if headings and len(headings) != (count := math.prod(shape) if shape else 0):
            message = f"{counted(len(headings), 'heading')} for {counted(count, 'entry')}"
            hint = "give each entry of an array one, row by row"
            self.findings.error(message, given["headings"].value_span, hint)
        if not shape:
            return node
        node = node._replace(values=(), reals=Reals(), shape=shape, given=tensor)
        return node._replace(rows=rows, headings=headings)

    def activation(self, name: str) -> Activation | None:
        given = self.given(name)
        found = None
        if "activation" in given:
            found = self.functions.activation(str(given["activation"].value))
        if (slope := given.get("slope")) and isinstance(slope.value, Number):
            if found and found.name == "leaky_relu":
                return replace(found, slope=slope.value)
            if slope is not self.defaults.get("slope"):
                hint = "add activation=leaky_relu, or remove the slope"
                self.findings.error("only a leaky_relu has a slope", slope.span, hint)
        return found
