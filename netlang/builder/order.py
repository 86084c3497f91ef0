"""The third pass: the neurons go into columns, so that each comes after all of its sources."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

from netlang import limits
from netlang.builder.check import cycle_error
from netlang.builder.expand import Draft
from netlang.builder.findings import Findings
from netlang.builder.sets import Names
from netlang.builder.wire import Bundles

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
