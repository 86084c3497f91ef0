"""Node attributes: from `SET [attrs]` statements to what each input, neuron and layer has."""

from dataclasses import replace

from netlang.builder import attributes
from netlang.builder.attributes import Given, give, is_onehot, look_of
from netlang.builder.findings import Findings
from netlang.builder.functions import Functions
from netlang.builder.sets import ENDS, Names, Sets
from netlang.builder.statements import Attribute, Declare, Definition, Nodes
from netlang.errors import error
from netlang.ir.network import Input, Layer
from netlang.maths.activations import Activation
from netlang.maths.numbers import Number


class NodeAttributes:
    def __init__(
        self, definition: Definition, sets: Sets, functions: Functions, findings: Findings
    ) -> None:
        self.sets, self.functions, self.findings = sets, functions, findings
        self.defaults = attributes.defaults(definition, "node", functions, findings)
        self.own: dict[str, Given] = {}  # in the order in which the nodes were declared
        self.of_layers: dict[str, Given] = {}
        self.softmax: dict[str, Names] = {}
        self.onehot: dict[str, Names] = {}
        self.of_parts: set[str] = set()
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
        if isinstance(statement, Nodes) and not statement.inherits:
            self.of_parts.update(names)
        given = attributes.checked(statement.attributes, False, self.functions, self.findings)
        for attribute in given.values():
            with self.findings.carrying_on():
                if layer and attribute.name in attributes.CAPTION:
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
        if what in attributes.ON_NEURONS and (name := self.sets.first_input(names)):
            hint = "an input passes its value on unchanged; put this on a neuron"
            raise error(f"the input '{name}' cannot have '{what}'", span, hint)
        if what == "values" and (others := [n for n in names if n not in self.sets.inputs]):
            raise error(f"'{others[0]}' is not an input, so it cannot have 'values'", span)
        if what == "classes" and not set(names) <= set(self.sets.layers["output"]):
            raise error("only an output can have 'classes'", span)
        if what == "values" and is_onehot(attribute):
            ordered = tuple(filter(set(names).__contains__, self.sets.layers["input"]))
            self.onehot.update(dict.fromkeys(names, ordered))
        elif what == "values" and names[0] in self.onehot and "values" not in self.own[names[0]]:
            hint = "put values=onehot on just the inputs that it is meant for"
            raise error("the default has already made all the inputs one-hot", span, hint)
        if function := attributes.of_layer(attribute, self.functions):
            group = self._layers.get(frozenset(names), ())
            if len(group) < 2:
                raise attributes.needs_layer(function, attribute.value_span)
            self.softmax.update(dict.fromkeys(names, group))
        errors = len(self.findings.errors)
        for name, share in zip(names, attributes.one_each(attribute, len(names)), strict=True):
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
        node = Input(name, onehot=self.onehot.get(name, ()), look=look_of(given))
        if "values" in given and (reals := attributes.reals_of(given["values"])):
            return node._replace(values=(), reals=reals)
        if "values" in given and isinstance(values := given["values"].value, list):
            return node._replace(values=tuple(v for v in values if isinstance(v, Number)))
        return node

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
