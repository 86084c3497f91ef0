"""The inputs, the outputs and the clusters of a drawing as layers."""

import re
from dataclasses import dataclass, field

from netlang.builder import statements as st
from netlang.builder.sets import ENDS
from netlang.maths.activations import OF_LAYERS
from netlang.read.dot import text
from netlang.read.dot.graph import Graph, Scope
from netlang.read.dot.neurons import activation_in
from netlang.read.dot.units import Unit, Units, members


@dataclass
class Layer:
    name: str  # empty if the drawing has no word for it
    members: list[Unit]
    captions: list[str] = field(default_factory=list)


def spread_activations(graph: Graph, units: Units) -> None:
    """An activation in a cluster's label is that of its neurons. The innermost cluster decides."""
    for cluster in reversed(graph.clusters):
        for unit in members(cluster, units):
            if cluster.label and unit.feeds and not unit.activation:
                unit.activation = activation_in(cluster.label, text.title(cluster))


def declarations(
    graph: Graph, units: Units, inputs: list[Unit], outputs: list[Unit]
) -> list[st.Declare]:
    """A softmax moves from the neurons to their layer."""
    taken = {unit.name for unit in units.values()}
    found = []
    for layer in _layers(graph, units, inputs, outputs):
        attributes = _take_softmax(layer.members)
        if layer.captions:
            attributes.append(st.Attribute("label", text.shown(": ".join(layer.captions))))
        names = tuple(unit.member for unit in layer.members)
        if layer.name in ENDS and layer.captions and len(names) == 1:
            # On a lone input or output a label would be the node's, so the caption needs a layer.
            found.append(st.Declare(st.Name(layer.name), names))
            layer.name = ""
        if layer.name in ENDS:
            found.append(st.Declare(st.Name(layer.name), names, tuple(attributes)))
        elif layer.name or attributes:
            name = _unused(layer.name or "group", taken)
            taken.add(name)
            found.append(st.Declare(st.Name(name), names, tuple(attributes)))
    return found


def _layers(graph: Graph, units: Units, inputs: list[Unit], outputs: list[Unit]) -> list[Layer]:
    layers = {frozenset(inputs): Layer("input", inputs)}
    layers[frozenset(outputs)] = Layer("output", outputs)
    for cluster in graph.clusters:
        inside = [unit for unit in members(cluster, units) if unit.constant is None]
        if not inside:
            continue
        layer = layers.setdefault(frozenset(inside), Layer(_name(cluster), inside))
        if text.title(cluster):
            layer.captions.append(text.title(cluster))
    return list(layers.values())


def _name(cluster: Scope) -> str:
    name = re.sub(r"(?i)^cluster_?|[\0-\x1f\\]", "", cluster.name)
    if name.lower() in ENDS:
        return f"{name}_layer"
    if name[:1].isalpha():
        return name
    # A figure shows a layer's name where there is no caption, and that must be the author's word.
    return f"layer{name}" if text.title(cluster) else ""


def _unused(name: str, taken: set[str]) -> str:
    if name in taken:
        name += "_layer"
    candidate, count = name, 1
    while candidate in taken:
        count += 1
        candidate = f"{name}{count}"
    return candidate


def _take_softmax(units: list[Unit]) -> list[st.Attribute]:
    found = [unit.activation for unit in units if unit.activation]
    kinds = {str(activation.value) for activation in found}
    if len(found) < len(units) or len(kinds) != 1 or kinds.isdisjoint(OF_LAYERS):
        return []
    for unit in units:
        unit.activation = None
    return found[:1]
