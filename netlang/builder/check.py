"""The last pass: loose ends and forgotten numbers. Also what must hold before any pass can run."""

import string

from netlang import limits
from netlang.builder import statements as st
from netlang.builder.findings import Findings
from netlang.builder.nodes import NodeAttributes
from netlang.builder.sets import ENDS, Names, Sets, check_text, span_of
from netlang.errors import Span, closest, did_you_mean, error, listing
from netlang.ir.network import Network, Symbol
from netlang.ir.quoting import in_source

MOST_WARNINGS = 10  # of one kind


def declarations(definition: st.Definition, sets: Sets, findings: Findings) -> None:
    params, titles = definition.every(st.Param), definition.every(st.Title)
    for text, span in (definition.name, *titles, *(param.name for param in params)):
        check_text(text, span)
    for title in titles[1:]:
        findings.twice("the title", title.span, titles[0].span)
    findings.each_once("'{}'", [param.name for param in params])
    for name, value in params:
        if isinstance(value, Symbol):
            hint = "to share a number, use the same name in both places"
            findings.error(f"the value of '{name.text}' must be a number", name.span, hint)
    inputs, outputs = (sets.layers.get(end, ()) for end in ENDS)
    if not inputs:
        findings.error("this net has no inputs", definition.name.span, "list them: input x1, x2")
    if not outputs:
        findings.error("this net has no outputs", definition.name.span, "list them: output y")
    if not (inputs and outputs):
        findings.raise_errors()
    limits.INPUTS.check(len(inputs), sets.places[inputs[-1]])
    if both := sets.first_input(outputs):
        hint = f"an output is a neuron, so feed one from it: {in_source(both)} -> y"
        span = sets.declared["output"][0].layer.span
        raise error(f"'{both}' is both an input and an output", span, hint)


def targets(names: Names, written: st.Set, sets: Sets, findings: Findings) -> None:
    if fed := sets.first_input(names):
        hint = "inputs only send values, so arrows lead from them: x1 -> y"
        findings.error(f"an edge leads into the input '{fed}'", span_of(written), hint)


def check(
    network: Network, definition: st.Definition, nodes: NodeAttributes, findings: Findings
) -> None:
    unfed = [
        neuron.name
        for neuron in network.neurons
        if not neuron.sources and not (neuron.has_bias and "bias" in nodes.own.get(neuron.name, {}))
    ]
    for name in _one_for_each_place(unfed, network):
        _unfed(name, network, findings)
    useful = network.needed_for(network.outputs)
    accounted_for = useful.union(unfed)
    dead_ends = [neuron.name for neuron in network.neurons if neuron.name not in accounted_for]
    _dead_ends(_one_for_each_place(dead_ends, network), network, nodes, findings)
    if unused := [name for name in network.input_names if name not in useful]:
        noun = "inputs" if len(unused) > 1 else "input"
        hint = f"lead an edge from it: {in_source(unused[0])} -> {in_source(network.outputs[0])}"
        message = f"no output depends on the {noun} {listing(unused)}"
        findings.warn(message, network.places[unused[0]], hint)
    _forgotten_biases(network, nodes, findings)
    _unused_params(network, definition.every(st.Param), findings)


def _one_for_each_place(names: list[str], network: Network) -> list[str]:
    """One report is enough for a range."""
    firsts: dict[Span | str, str] = {}
    for name in names:
        firsts.setdefault(network.places[name] or name, name)
    return list(firsts.values())


def _similar(name: str, network: Network) -> str | None:
    return closest(name, [*network.index, *(layer.name for layer in network.layers)])


def _unfed(name: str, network: Network, findings: Findings) -> None:
    if name in network.outputs:
        hint = f"lead an edge into it: {in_source(network.input_names[0])} -> {in_source(name)}"
    elif meant := _similar(name, network):
        hint = f"did you mean '{meant}'?"
    else:
        hint = f"lead an edge into it, or if it is an input, list it: input {in_source(name)}"
    findings.error(f"nothing feeds '{name}', and it has no bias", network.places[name], hint)


def _dead_ends(
    names: list[str], network: Network, nodes: NodeAttributes, findings: Findings
) -> None:
    """They change no result, unless a name is a slip that took an edge from another neuron."""
    for name in names[:MOST_WARNINGS]:
        message, span = f"'{name}' reaches no output", network.places[name]
        is_only_in_edges, is_only_a_bias = name not in nodes.own, not network.neuron(name).sources
        meant = _similar(name, network) if is_only_in_edges or is_only_a_bias else None
        stem = name.rstrip(string.digits)  # h3 beside h1 is one more of a series; hl is a slip
        if meant and meant not in network.input_names and meant.rstrip(string.digits) != stem:
            findings.error(message, span, f"did you mean '{meant}'?")
        else:
            hint = f"lead an edge from it, or list it: output {in_source(name)}"
            findings.warn(message, span, hint)
    if rest := names[MOST_WARNINGS:]:
        findings.warn(f"nor does any output depend on {listing(rest)}", network.places[rest[0]])


def _forgotten_biases(network: Network, nodes: NodeAttributes, findings: Findings) -> None:
    left_out = [neuron for neuron in network.neurons if "bias" not in nodes.given(neuron.name)]
    without = [n.name for n in left_out if not n.has_bias and n.name not in nodes.of_parts]
    if without and any(n.has_bias and "bias" in nodes.given(n.name) for n in network.neurons):
        verb = "have" if len(without) > 1 else "has"
        hint = f"if that is meant, say so: {in_source(without[0])} [bias=0]"
        message = f"{listing(without)} {verb} no bias, unlike the rest"
        findings.warn(message, network.places[without[0]], hint)


def _unused_params(network: Network, params: list[st.Param], findings: Findings) -> None:
    used = set(network.symbols) if params else set()  # finding them takes a look at every weight
    unused = [param.name for param in params if param.name.text not in used]
    for name, span in unused[:MOST_WARNINGS]:
        hint = did_you_mean(name, used - network.named.keys())
        hint = hint or f"use it: [weight={in_source(name)}]"
        findings.warn(f"the param '{name}' is never used", span, hint)
