"""The builder: statements in, a checked `Network` out. No net is made any other way."""

from dataclasses import replace
from typing import NamedTuple, TypeVar

from netlang import limits
from netlang.builder import order
from netlang.builder import statements as st
from netlang.builder.attributes import Given, checked, give, look_of, one_value
from netlang.builder.connections import Connections
from netlang.builder.expectations import Expectations
from netlang.builder.findings import Findings
from netlang.builder.nodes import SOFTMAX_HINT, SOFTMAX_RULE, NodeAttributes
from netlang.builder.parts import FindPart, Parts
from netlang.builder.sets import ENDS, Names, Sets, check_text
from netlang.builder.wiring import Feed, Wiring
from netlang.errors import Diagnostic, did_you_mean, error, listing
from netlang.ir.network import Layer, Network, Neuron, Symbol, Value, negate
from netlang.ir.quoting import in_source
from netlang.maths.numbers import Number

Kind = TypeVar("Kind")


class Built(NamedTuple):
    network: Network
    warnings: tuple[Diagnostic, ...] = ()


def build(definition: st.Definition, find_part: FindPart | None = None) -> Built:
    """Raises a NetlangError that holds every error found."""
    builder = _Builder(definition)
    with builder.findings.carrying_on():
        network = builder.network(find_part)
    builder.findings.raise_errors()
    return Built(network, (*definition.notes, *builder.findings.warnings))


class _Builder:
    def __init__(self, definition: st.Definition) -> None:
        self.definition = definition
        self.findings = Findings()

    def network(self, find_part: FindPart | None) -> Network:
        self.params = self._params()
        self.sets = Sets(self._all(st.Declare), self.findings)
        self.inputs, self.outputs = self._ends()
        if find_part and self._all(st.Call):
            self._spell_out_parts(Parts(find_part, self.sets, self.findings))
        self.wiring = Wiring(self._all(st.Edges), self._defaults("edge"), self.sets, self.findings)
        self.nodes = NodeAttributes(self._defaults("node"), self.sets, self.findings)
        for statement in self.definition.statements:
            if isinstance(statement, st.Declare | st.Nodes):
                self.nodes.add(statement)
        layers = self._layers()
        network = Network(
            name=self.definition.name.text,
            inputs=tuple(map(self.nodes.input, self.inputs)),
            neurons=self._neurons(layers),
            layers=layers,
            params=tuple(self.params.items()),
            title=self._title(),
            generic=tuple(sorted((a, b, c) for a, b, c in self.sets.generic)),
            places=self.sets.places,
        )
        Connections(network, self.wiring, self.nodes, self.findings).check()
        self._check_numbers(network)
        return self._with_expectations(network)

    def _all(self, kind: type[Kind]) -> list[Kind]:
        return [found for found in self.definition.statements if isinstance(found, kind)]

    def _spell_out_parts(self, parts: Parts) -> None:
        statements: list[st.Statement] = []
        for statement in self.definition.statements:
            statements.append(statement)
            if isinstance(statement, st.Call):
                with self.findings.carrying_on():
                    statements += parts.spelt_out(statement)
        self.findings.raise_errors()  # without its parts, the net's other errors would mislead
        self.definition = self.definition._replace(statements=tuple(statements))
        self.sets = Sets(self._all(st.Declare), self.findings, self.sets.places)

    def _params(self) -> dict[str, Number]:
        first: dict[str, st.Param] = {}
        for param in self._all(st.Param):
            name = param.name
            check_text(name.text, name.span)
            if first.setdefault(name.text, param) is not param:
                self.findings.twice(f"'{name.text}'", name.span, first[name.text].name.span)
            if isinstance(param.value, Symbol):
                hint = "to share a number, use the same name in both places"
                self.findings.error(f"the value of '{name.text}' must be a number", name.span, hint)
        return {name: p.value for name, p in first.items() if isinstance(p.value, Number)}

    def _title(self) -> str | None:
        check_text(*self.definition.name)
        titles = self._all(st.Title)
        for title in titles:
            check_text(*title)
            if title is not titles[0]:
                self.findings.twice("the title", title.span, titles[0].span)
        return titles[0].text if titles else None

    def _ends(self) -> tuple[Names, Names]:
        inputs, outputs = (self.sets.layers.get(end, ()) for end in ENDS)
        name = self.definition.name
        if not inputs:
            self.findings.error("this net has no inputs", name.span, "list them: input x1, x2")
        if not outputs:
            self.findings.error("this net has no outputs", name.span, "list them: output y")
        if not (inputs and outputs):
            self.findings.raise_errors()
        limits.INPUTS.check(len(inputs), self.sets.places[inputs[-1]])
        both = next(filter(set(outputs).__contains__, inputs), None)
        if both is not None:
            hint = f"an output is a neuron, so feed one from it: {in_source(both)} -> y"
            span = next(d.layer.span for d in self._all(st.Declare) if d.layer.text == "output")
            raise error(f"'{both}' is both an input and an output", span, hint)
        return inputs, outputs

    def _defaults(self, kind: str) -> Given:
        defaults: Given = {}
        for statement in self._all(st.Defaults):
            if statement.kind != kind:
                continue
            for attribute in checked(statement.attributes, kind == "edge", self.findings).values():
                with self.findings.carrying_on():
                    if attribute.name in ("bias", "threshold", "weight"):
                        one_value(attribute, "as a default")
                    if attribute.name == "activation" and str(attribute.value).lower() == "softmax":
                        raise error(SOFTMAX_RULE, attribute.value_span, SOFTMAX_HINT)
                    give(defaults, attribute, f"the default {attribute.name}", self.findings)
        return defaults

    def _layers(self) -> tuple[Layer, ...]:
        named = {found.layer.text: None for found in self._all(st.Declare)}
        return tuple(
            Layer(name, self.sets.layers[name], look_of(self.nodes.of_layers.get(name, {})))
            for name in ("input", *(name for name in named if name not in ENDS), "output")
        )

    def _neurons(self, layers: tuple[Layer, ...]) -> tuple[Neuron, ...]:
        names = self._authors_order(layers)
        limits.NEURONS.check(len(names), self.definition.name.span)
        column = dict.fromkeys(names, 1)
        with self.findings.carrying_on():
            column = order.columns(names, self.wiring.bundles, self.nodes.softmax)
        ordered = sorted(names, key=column.__getitem__)
        position = {name: i for i, name in enumerate((*self.inputs, *ordered))}
        feeds = (self.wiring.feed(name, position) for name in ordered)
        return tuple(map(self._neuron, ordered, feeds, map(column.__getitem__, ordered)))

    def _authors_order(self, layers: tuple[Layer, ...]) -> Names:
        """Layers as listed, then the other hidden neurons, then the outputs."""
        places, own = self.sets.places, self.nodes.own
        listed = {name: None for layer in layers for name in layer.members}
        mentioned = [name for name in places if name not in listed]
        # Neurons that have a statement of their own keep the order of those statements.
        declared = (name for name in own if name not in listed)
        loose = [next(declared) if name in own else name for name in mentioned]
        ends = {*self.inputs, *self.outputs}
        return (*(name for name in listed if name not in ends), *loose, *self.outputs)

    def _neuron(self, name: str, feed: Feed, column: int) -> Neuron:
        given = self.nodes.given(name)
        bias: Value
        shows_threshold = "bias" in given and given["bias"].name == "threshold"
        if "bias" in given:
            bias = one_value(given["bias"], "here")
        elif name not in self.nodes.of_parts and any(map(self._is_unknown, feed.weights)):
            bias = None
        else:  # a neuron whose weights are all there is complete, and so has no bias
            bias = 0
        return Neuron(
            name,
            feed.sources,
            feed.weights,
            negate(bias) if shows_threshold else bias,
            self.nodes.activation(name),
            column,
            shows_threshold,
            self.nodes.softmax.get(name, ()),
            look_of(given),
            feed.looks,
            has_bias="bias" in given or bias is None,
            part=str(given["part"].value) if "part" in given else None,
        )

    def _is_unknown(self, value: Value) -> bool:
        return value is None or (isinstance(value, Symbol) and value.name not in self.params)

    def _check_numbers(self, network: Network) -> None:
        left_out = [n for n in network.neurons if "bias" not in self.nodes.given(n.name)]
        without = [n.name for n in left_out if not n.has_bias and n.name not in self.nodes.of_parts]
        if without and len(left_out) < len(network.neurons):
            message = (
                f"{listing(without)} {'have' if without[1:] else 'has'} no bias, unlike the rest"
            )
            hint = f"if that is meant, say so: {in_source(without[0])} [bias=0]"
            self.findings.warn(message, self.sets.places[without[0]], hint)
        if params := self._all(st.Param):
            used = set(network.symbols)
            for name, span in [p.name for p in params if p.name.text not in used][:10]:
                remedy = f"use it: [weight={in_source(name)}]"
                hint = did_you_mean(name, used - self.params.keys()) or remedy
                self.findings.warn(f"the param '{name}' is never used", span, hint)

    def _with_expectations(self, network: Network) -> Network:
        maker, made = Expectations(network), []
        for statement in self._all(st.Expect):
            with self.findings.carrying_on():
                made.append(maker.build(statement))
        return replace(network, expectations=tuple(made))
