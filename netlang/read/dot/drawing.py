"""A DOT drawing as a network. What it does not say is unknown, and what is unclear is refused."""

from collections.abc import Sequence

from netlang.builder import statements as st
from netlang.builder.findings import Findings
from netlang.errors import Diagnostic, Source, counted, error, listing
from netlang.options.hosts import spelt
from netlang.read.dot import (
    captions,
    checks,
    constants,
    joining,
    layers,
    literal,
    losses,
    neurons,
    pruning,
    spares,
    statements,
    text,
)
from netlang.read.dot.graph import Edge, Graph, graphs
from netlang.read.dot.units import Unit, Units, connect, unit_of
from netlang.read.dot.weights import edge_labels


def read(source: Source, named_constants: Sequence[str]) -> st.File:
    definitions = (_definition(graph, named_constants) for graph in graphs(source))
    return st.File(source.name, tuple(definitions))


def _definition(graph: Graph, named_constants: Sequence[str]) -> st.Definition:
    if "netlang" in graph.top.inherited("graph"):
        if named_constants:
            raise error("this graph names its own constants", hint=f"leave out {spelt('constant')}")
        return literal.definition(graph)
    visible = pruning.visible_edges(graph)
    by_id = _units(graph, visible, named_constants)
    units = list(dict.fromkeys(by_id.values()))
    spares.check_dead_ends(units)
    statements.name_apart(units)

    inputs = [unit for unit in units if not unit.feeds and unit.constant is None]
    if not inputs:
        hint = "the inputs are the nodes that no edge leads into"
        raise error("this drawing has no inputs", graph.name.span, hint)
    fed = [unit for unit in units if unit.feeds]
    # With no last node there is a cycle, which the builder prints.
    outputs = [unit for unit in fed if not unit.targets] or fed[-1:]

    body: list[st.Statement] = list(statements.params(units))
    body += layers.declarations(graph, by_id, inputs, outputs)
    for unit in units:
        if unit.constant is None:
            body += statements.edges_into(unit)
            body.append(statements.node(unit))
    if title := text.title(graph.top):
        body.append(st.Title(text.shown(title), graph.name.span))

    name = st.Name(text.words(graph.name) or "drawing", graph.name.span)
    note = _account(units, inputs, outputs, _left_out(graph, visible, by_id))
    return st.Definition(name, tuple(body), (note, *joining.notes(graph, by_id)))


def _units(graph: Graph, visible: list[Edge], named_constants: Sequence[str]) -> Units:
    """The inputs, constants and neurons that the drawing shows."""
    ignored = pruning.decorations(graph, visible)
    ignored |= losses.training_nodes(graph, pruning.without(ignored, visible))
    edges = pruning.without(ignored, visible)
    if not edges:
        hint = "draw the weights as edges: x1 -> y [label=0.5]"
        raise error("this drawing has no edges, so there is no net in it", graph.name.span, hint)
    has_labels = any(edge_labels(edge.settings) for edge in edges)

    units = {name: unit_of(node) for name, node in graph.nodes.items() if name not in ignored}
    connect(units, edges, has_labels)
    captions.absorb(graph, units, has_labels)
    remarks = spares.remarks(graph, units)
    units = {name: unit for name, unit in units.items() if unit not in remarks}
    constants.find(graph, units, named_constants, has_labels)
    findings = Findings()
    for unit in units.values():
        with findings.carrying_on():
            checks.check_is_one_unit(unit.node)
            if unit.feeds:
                checks.check_is_a_neuron(unit)
            neurons.read_settings(unit)
    findings.raise_errors()
    joining.join(units, has_labels)
    layers.spread_activations(graph, units)
    return units


def _left_out(graph: Graph, visible: list[Edge], units: Units) -> list[str]:
    found = []
    if len(visible) < len(graph.edges):
        found.append(counted(len(graph.edges) - len(visible), "invisible edge"))
    captioning = {unit.caption_id for unit in units.values()}
    if names := [name for name in graph.nodes if name not in units and name not in captioning]:
        found.append(_named("the node", names))
    return found


def _account(
    units: list[Unit], inputs: list[Unit], outputs: list[Unit], left_out: list[str]
) -> Diagnostic:
    """The one line that tells the user how the drawing was read."""
    parts = [_named("input", _names(inputs)), _named("output", _names(outputs))]
    constant = [unit for unit in units if unit.constant is not None]
    if constant:
        parts.append(_named("constant", _names(constant)))
    if kinds := [str(unit.activation.value) for unit in units if unit.activation]:
        parts.append(_named("activation", list(dict.fromkeys(kinds))))
    if left_out:
        parts.append(f"left out: {listing(left_out)}")
    doubtful = _names(constants.doubtful(inputs))
    if doubtful:
        option = spelt("constant", ",".join(doubtful))
        parts.append(f"if {listing(doubtful)} is always 1, give {option}")
    return Diagnostic(f"the drawing is read with {'; '.join(parts)}", severity="note")


def _names(units: list[Unit]) -> list[str]:
    return [unit.name for unit in units]


def _named(noun: str, names: list[str]) -> str:
    return f"{noun}s {listing(names)}" if len(names) > 1 else f"{noun} {names[0]}"
