"""The builder: statements in, a checked `Network` out. Every file is read this way."""

import string
from collections.abc import Collection, Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from netlang import limits
from netlang.document.markup import subscripted
from netlang.errors import Diagnostic, NetlangError, Span, closest, did_you_mean, error, listing
from netlang.ir.network import (
    Delay,
    Layer,
    Look,
    Network,
    Neuron,
    Symbol,
    Value,
    delayed_name,
    negate,
)
from netlang.ir.words import in_source
from netlang.language import parts
from netlang.language import statements as st
from netlang.language.attributes import (
    Given,
    NodeAttributes,
    defaults,
    is_no_bias,
    look_of,
    of_edges,
    one_value,
    text_of,
    weight_rows,
)
from netlang.language.equations import EquationReader
from netlang.language.formulas import Functions, expectations, functions_of
from netlang.language.parts import FindPart
from netlang.language.sets import ENDS, Names, Sets, check_text, span_of, spell_out
from netlang.language.shapes import with_shapes
from netlang.language.statements import Findings
from netlang.maths.formula import Tensor
from netlang.maths.numbers import Number

# What must hold of a net's name, title, params, inputs and outputs before a pass can run.


def with_params_listed(definition: st.Definition) -> st.Definition:
    params: list[st.Param] = []
    for (members,) in definition.every(st.Params):
        params += (st.Param(st.Name(name, members.span), None) for name in spell_out(members))
        limits.PARAMS.check(len(params), members.span)
    return definition._replace(statements=(*definition.statements, *params))


def check_declarations(definition: st.Definition, sets: Sets, findings: Findings) -> None:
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


def check_targets(names: Names, written: st.Set, sets: Sets, findings: Findings) -> None:
    if fed := sets.first_input(names):
        hint = "inputs only send values, so arrows lead from them: x1 -> y"
        findings.error(f"an edge leads into the input '{fed}'", span_of(written), hint)


# The first pass: every range, layer, part, equation and default is spelt out.


class Connection(NamedTuple):
    """One `->`, which stands for an edge from each source to each target."""

    sources: Names
    targets: Names
    given: Given
    span: Span | None


class Draft(NamedTuple):
    definition: st.Definition  # with each part and equation as the statements that it stands for
    sets: Sets
    params: dict[str, Number]
    arrows: list[Connection]
    nodes: NodeAttributes
    layers: tuple[Layer, ...]
    equations: EquationReader


def expand(
    definition: st.Definition,
    find_part: parts.FindPart | None,
    nets: Collection[str],
    findings: Findings,
) -> Draft:
    definition = with_params_listed(definition)
    sets = Sets(definition, findings)
    check_declarations(definition, sets, findings)
    functions = functions_of(definition, nets, findings)
    if find_part and definition.every(st.Call):
        definition = parts.Parts(find_part, sets, functions, findings).spelt_out(definition)
        sets = Sets(definition, findings, sets.places)
    equations = EquationReader(definition, sets, functions, findings)
    if definition.every(st.Equation):
        definition = equations.spelt_out()
        sets = Sets(definition, findings, sets.places)
    params = {
        p.name.text: p.value for p in definition.every(st.Param) if isinstance(p.value, Number)
    }
    arrows = _arrows(definition, sets, functions, findings)
    arrays = equations.formulas if equations.has_arrays else {}
    nodes = NodeAttributes(definition, sets, functions, findings, arrays)
    return Draft(definition, sets, params, arrows, nodes, nodes.layers(), equations)


def _arrows(
    definition: st.Definition, sets: Sets, functions: Functions, findings: Findings
) -> list[Connection]:
    usual = defaults(definition, "edge", functions, findings)
    arrows, count = [], 0
    for edges in definition.every(st.Edges):
        given = of_edges(edges, usual, functions, findings)
        chain = [sets.expand(members) for members in edges.chain]
        for (sources, targets), written in zip(pairwise(chain), edges.chain[1:], strict=True):
            count += len(sources) * len(targets)
            limits.WEIGHTS.check(count, edges.span)
            check_targets(targets, written, sets, findings)
            arrows.append(Connection(sources, targets, given, edges.span))
    return arrows


# The second pass: from arrows between sets to each neuron's own sources and weights.


class Bundle(NamedTuple):
    """The edges that one arrow leads into one neuron."""

    sources: Names
    weights: tuple[Value, ...]
    look: Look
    span: Span | None


class Feed(NamedTuple):
    """All the edges into one neuron."""

    sources: Names
    weights: tuple[Value, ...]
    edge_looks: tuple[Look, ...]


Bundles = dict[str, list[Bundle]]  # by the neuron that they lead into


def wire(arrows: list[Connection], findings: Findings) -> Bundles:
    bundles: Bundles = {}
    for sources, targets, given, span in arrows:
        look, rows = look_of(given), weight_rows(given, len(sources), len(targets), findings)
        for target, row in zip(targets, rows, strict=True):
            bundles.setdefault(target, []).append(Bundle(sources, row, look, span))
    return bundles


def feeds(inputs: Names, neurons: Names, bundles: Bundles, findings: Findings) -> dict[str, Feed]:
    """Each neuron's edges in the order of their sources, whatever order they were written in."""
    position = {name: i for i, name in enumerate(inputs + neurons)}
    sortings: dict[tuple[int, ...], tuple[Names, list[int]]] = {}
    found = {}
    for neuron in neurons:
        own = bundles.get(neuron, [])
        key = tuple(id(bundle.sources) for bundle in own)  # one for a whole dense layer
        if key not in sortings:
            written = [source for bundle in own for source in bundle.sources]
            if len(set(written)) < len(written):
                _report_repeats(neuron, own, findings)
            order = sorted(range(len(written)), key=lambda i: position[written[i]])
            sources = tuple(written[i] for i in order)
            is_as_written = len(own) == 1 and sources == own[0].sources
            sortings[key] = own[0].sources if is_as_written else sources, order
        found[neuron] = _feed(own, *sortings[key])
    return found


def _feed(bundles: list[Bundle], sources: Names, order: list[int]) -> Feed:
    edge_looks: tuple[Look, ...] = ()
    if any(bundle.look != Look() for bundle in bundles):
        written = [bundle.look for bundle in bundles for _ in bundle.sources]
        edge_looks = tuple(written[i] for i in order)
    if len(bundles) == 1 and bundles[0].sources is sources:  # as written, so nothing is copied
        return Feed(sources, bundles[0].weights, edge_looks)
    weights = [weight for bundle in bundles for weight in bundle.weights]
    return Feed(sources, tuple(weights[i] for i in order), edge_looks)


def _report_repeats(target: str, bundles: list[Bundle], findings: Findings) -> None:
    seen: dict[str, Span | None] = {}
    for bundle in bundles:
        if repeated := next((source for source in bundle.sources if source in seen), None):
            findings.twice(f"the edge {repeated} -> {target}", bundle.span, seen[repeated])
        seen.update(dict.fromkeys(bundle.sources, bundle.span))


# The third pass: the neurons go into columns, so that each comes after all of its sources.

# A neuron, or by its id a set of them. So a dense layer costs its neurons, and not its edges.
Vertex = str | int


def order(draft: Draft, bundles: Bundles, findings: Findings) -> dict[str, int]:
    """Each neuron with its column, from the first column to the last."""
    neurons = _as_written(draft)
    limits.NEURONS.check(len(neurons), draft.definition.name.span)
    column = dict.fromkeys(neurons, 1)  # in spite of a cycle, the other faults can be found
    with findings.carrying_on():
        column = _columns(neurons, bundles, draft.nodes.softmax)
    return {name: column[name] for name in sorted(neurons, key=lambda name: column[name])}


def _as_written(draft: Draft) -> Names:
    """Layers as listed, then the other hidden neurons, then the outputs."""
    inputs, *hidden, outputs = (layer.members for layer in draft.layers)
    ends, own = {*inputs, *outputs}, draft.nodes.own
    listed = {name: None for layer in hidden for name in layer if name not in ends}
    loose = [name for name in draft.sets.places if name not in listed and name not in ends]
    # Neurons that have a statement of their own keep the order of those statements.
    declared = (name for name in own if name not in listed and name not in ends)
    return (*listed, *(next(declared) if name in own else name for name in loose), *outputs)


def _columns(neurons: Names, bundles: Bundles, softmax: Mapping[str, Names]) -> dict[str, int]:
    needs: dict[Vertex, list[Vertex]] = {name: [] for name in neurons}
    for name in neurons:
        waiting: Vertex = name
        if name in softmax:  # its group shares a column, since none of it is known before all
            waiting = -id(softmax[name])  # not the vertex for the same layer as a source
            needs[name].append(waiting)
            needs.setdefault(waiting, [])
        for bundle in bundles.get(name, ()):
            needs[waiting].append(id(bundle.sources))
            if id(bundle.sources) not in needs:
                needs[id(bundle.sources)] = [source for source in bundle.sources if source in needs]
    column: dict[Vertex, int] = {}
    try:
        for vertex in TopologicalSorter(needs).static_order():
            last = max((column[need] for need in needs[vertex]), default=0)
            column[vertex] = last + 1 if isinstance(vertex, str) else last
    except CycleError as fault:
        cycle = [vertex for vertex in fault.args[1][:-1] if isinstance(vertex, str)]
        raise cycle_error(cycle, bundles, softmax) from None
    return {name: column[name] for name in neurons}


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


# Delayed edges: each leads from an earlier value of its source, and so closes no cycle.


def delayed(arrows: list[Connection]) -> list[Connection]:
    """With `s.delay1` in place of the source `s`, on each arrow that has `delay=1`."""
    return [
        arrow._replace(sources=tuple(delayed_name(name, _steps(arrow)) for name in arrow.sources))
        if _steps(arrow)
        else arrow
        for arrow in arrows
    ]


def delays(draft: Draft, nodes: tuple[str, ...], findings: Findings) -> tuple[Delay, ...]:
    """The earlier values that edges carry: the latest first, and then in the order of `nodes`."""
    position = {name: i for i, name in enumerate(nodes)}
    found: dict[str, Delay] = {}
    for arrow in filter(_steps, draft.arrows):
        for node in arrow.sources:
            span = arrow.given["delay"].span
            delay = _delay(node, _steps(arrow), draft)
            if taken := position.keys() & {delay.name, delay.shown}:
                message = f"'{min(taken)}' is the name for an earlier value of '{node}'"
                findings.error(message, span, "rename the node that has it")
            found.setdefault(delay.name, delay)
    _unused_starts(draft, {delay.node for delay in found.values()}, findings)
    return tuple(sorted(found.values(), key=lambda delay: (delay.steps, position[delay.node])))


def places(arrows: list[Connection]) -> dict[str, Span | None]:
    """The first arrow that carries each earlier value."""
    return {x: a.span for a in reversed(delayed(arrows)) if _steps(a) for x in a.sources}


def _steps(arrow: Connection) -> int:
    steps = arrow.given["delay"].value if "delay" in arrow.given else 0
    return steps if isinstance(steps, int) else 0


def _delay(node: str, steps: int, draft: Draft) -> Delay:
    given = draft.nodes.given(node).get("start")
    start = given.value if given else 0
    if isinstance(start, list):
        return Delay(node, steps, entries=tuple(x for x in start if isinstance(x, Number)))
    return Delay(node, steps, start if isinstance(start, Number) else 0)


def _unused_starts(draft: Draft, remembered: set[str], findings: Findings) -> None:
    """One that is given to a whole set is used if any of the set has a use for it."""
    starts = {name: own["start"] for name, own in draft.nodes.own.items() if "start" in own}
    settled = {start.span for name, start in starts.items() if name in remembered}
    for name, start in starts.items():
        if start.span not in settled:
            settled.add(start.span)
            hint = f"only a delayed edge reads it, as in: {in_source(name)} -> … [delay=1]"
            findings.warn(f"the start of '{name}' is never used", start.span, hint)


# The last pass: loose ends and forgotten numbers.

MOST_WARNINGS = 10  # of one kind


def check_loose_ends(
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
    _look_alikes(network, findings)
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


def _look_alikes(network: Network, findings: Findings) -> None:
    for name in network.index:
        twin = name[:1] + name[2:]
        if name[1:2] == "_" and twin in network.index and subscripted(name):
            message = f"'{name}' and '{twin}' look the same in figures and in the working"
            findings.warn(message, network.places[name], "rename one of them")
            return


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


# The passes, in their order.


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
        check_loose_ends(network, draft.definition, draft.nodes, findings)
    findings.raise_errors()
    return Built(network, (*definition.notes, *findings.warnings))


def assemble(
    draft: Draft, bundles: Bundles, columns: dict[str, int], findings: Findings
) -> Network:
    inputs, titles = draft.sets.layers["input"], draft.definition.every(st.Title)
    params = draft.definition.every(st.Param)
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
        arrays=tuple((x.text, v) for x, v in params if isinstance(v, Tensor)),
        places=draft.sets.places | draft.equations.places | places(draft.arrows),
        equations=frozenset(draft.equations.places),
    )
    network = with_shapes(network, draft.nodes, findings)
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
