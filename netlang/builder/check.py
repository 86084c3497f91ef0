"""The last pass: loose ends and forgotten numbers. Also the message for a cycle."""

import string
from collections.abc import Mapping

from netlang.builder import statements as st
from netlang.builder.findings import Findings
from netlang.builder.nodes import NodeAttributes
from netlang.builder.sets import Names
from netlang.builder.wire import Bundles
from netlang.errors import NetlangError, Span, closest, did_you_mean, error, listing
from netlang.ir.network import Network
from netlang.ir.quoting import in_source

MOST_WARNINGS = 10  # of one kind


def check(
    network: Network, definition: st.Definition, nodes: NodeAttributes, findings: Findings
) -> None:
    unfed = [
        neuron.name
        for neuron in network.neurons
        if not neuron.sources
        and neuron.formula is None
        and not (neuron.has_bias and "bias" in nodes.own.get(neuron.name, {}))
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
    _unused_default(network, nodes, findings)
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


def _unused_default(network: Network, nodes: NodeAttributes, findings: Findings) -> None:
    """Whoever writes `node [activation=step]` above `y = x - 1` may think that it applies."""
    default = nodes.defaults.get("activation")
    if default is None or any(
        "activation" not in nodes.own.get(n.name, {}) for n in network.neurons
    ):
        return
    used = {neuron.activation for neuron in network.neurons}
    if network.equations and nodes.functions.activation(str(default.value)) not in used:
        hint = f"an equation says it all, so write it there: y = {default.value}(…)"
        findings.warn("this default applies to no neuron", default.span, hint)


def _unused_params(network: Network, params: list[st.Param], findings: Findings) -> None:
    used = set(network.symbols) if params else set()  # finding them takes a look at every weight
    unused = [param.name for param in params if param.name.text not in used]
    for name, span in unused[:MOST_WARNINGS]:
        hint = did_you_mean(name, used - network.named.keys())
        hint = hint or f"use it: [weight={in_source(name)}]"
        findings.warn(f"the param '{name}' is never used", span, hint)


def cycle_error(names: list[str], bundles: Bundles, softmax: Mapping[str, Names]) -> NetlangError:
    spans = []
    for source, target in zip(names, names[1:] + names[:1], strict=True):
        fed = (target, *softmax.get(target, ()))
        into, edge = next((n, b) for n in fed for b in bundles.get(n, ()) if source in b.sources)
        if into != target:
            hint = "a softmax needs all its sums at once, so none may depend on another's output"
            return error(f"'{target}' feeds its own softmax, through '{into}'", edge.span, hint)
        spans.append(edge.span)
    span = max(filter(None, spans), key=lambda span: span.start, default=None)
    shown = names if len(names) <= 12 else [*names[:6], "…", *names[-5:]]
    hint = (
        "remove one of these edges, or give it [delay=1] to carry the value of the step before;"
        f" in an equation, that value is {in_source(names[0])}(t - 1)"
    )
    return error(f"these edges form a cycle: {' -> '.join([*shown, names[0]])}", span, hint)
