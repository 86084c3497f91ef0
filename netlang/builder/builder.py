"""The builder: statements in, a checked `Network` out. No net is made any other way."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from netlang.builder import statements as st
from netlang.builder.attributes import is_no_bias, look_of, one_value, text_of
from netlang.builder.check import check
from netlang.builder.delays import delayed, delays, places
from netlang.builder.expand import Draft, expand
from netlang.builder.expectations import expectations
from netlang.builder.findings import Findings
from netlang.builder.order import order
from netlang.builder.parts import FindPart
from netlang.builder.wire import Bundles, Feed, feeds, wire
from netlang.errors import Diagnostic
from netlang.ir.network import Network, Neuron, Symbol, Value, negate


class Built(NamedTuple):
    network: Network
    warnings: tuple[Diagnostic, ...] = ()


def build(
    definition: st.Definition, find_part: FindPart | None = None, nets: Collection[str] = ()
) -> Built:
    """Raises a NetlangError that holds every error found."""
    findings = Findings()
    with findings.carrying_on():
        draft = expand(definition, find_part, nets, findings)
        bundles = wire(delayed(draft.arrows), findings)
        columns = order(draft, bundles, findings)
        network = assemble(draft, bundles, columns, findings)
        check(network, draft.definition, draft.nodes, findings)
    findings.raise_errors()
    return Built(network, (*definition.notes, *findings.warnings))


def assemble(
    draft: Draft, bundles: Bundles, columns: dict[str, int], findings: Findings
) -> Network:
    inputs, titles = draft.sets.layers["input"], draft.definition.every(st.Title)
    earlier = delays(draft, (*inputs, *columns), findings)
    fed = feeds(inputs, (*columns, *(delay.name for delay in earlier)), bundles, findings)
    network = Network(
        name=draft.definition.name.text,
        inputs=tuple(map(draft.nodes.input, inputs)),
        neurons=tuple(_neuron(name, fed[name], columns[name], draft) for name in columns),
        layers=draft.layers,
        params=tuple(draft.params.items()),
        title=titles[0].text if titles else None,
        generic=tuple(sorted(draft.sets.generic)),
        functions=tuple(draft.nodes.functions.own.values()),
        delays=earlier,
        places=draft.sets.places | draft.equations.places | places(draft.arrows),
        equations=frozenset(draft.equations.places),
    )
    return replace(network, expectations=expectations(draft.definition, network, findings))


def _neuron(name: str, feed: Feed, column: int, draft: Draft) -> Neuron:
    given = draft.nodes.given(name)
    formula = draft.equations.formulas.get(name)
    weights = feed.weights if formula is None else ()
    bias: Value = 0
    has_bias = shows_threshold = False
    if "bias" not in given:
        # A neuron whose weights are all there is complete as it stands, and so has no bias.
        if any(_is_unknown(weight, draft) for weight in weights):
            bias, has_bias = None, True
    elif not is_no_bias(given["bias"]):
        bias, has_bias = one_value(given["bias"], "here"), True
        shows_threshold = given["bias"].name == "threshold"
    return Neuron(
        name,
        feed.sources,
        weights,
        bias=negate(bias) if shows_threshold else bias,
        activation=draft.nodes.activation(name),
        column=column,
        shows_threshold=shows_threshold,
        softmax=draft.nodes.softmax.get(name, ()),
        look=look_of(given),
        edge_looks=feed.edge_looks,
        has_bias=has_bias,
        part=text_of(given, "part"),
        formula=formula,
    )


def _is_unknown(value: Value, draft: Draft) -> bool:
    return value is None or (isinstance(value, Symbol) and value.name not in draft.params)
