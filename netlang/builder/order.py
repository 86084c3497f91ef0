"""The shape of the graph: its columns, its cycles and its dead ends."""

from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

from netlang.builder.sets import Names
from netlang.builder.wiring import Bundle
from netlang.errors import NetlangError, error

Bundles = Mapping[str, list[Bundle]]


def columns(neurons: Names, bundles: Bundles, softmax: Mapping[str, Names]) -> dict[str, int]:
    """Each neuron's column. A softmax group shares one, since none of it is known before all."""
    # A set of sources is one vertex, so a dense layer costs its neurons and not its edges.
    needs: dict[str | int, list[str | int]] = {}
    known = set(neurons)
    for name in neurons:
        waits = needs.setdefault(name, [])
        if group := softmax.get(name):
            waits.append(id(group))
            waits = needs.setdefault(id(group), [])
        for bundle in bundles.get(name, ()):
            waits.append(key := -id(bundle.sources))
            if key not in needs:
                needs[key] = [source for source in bundle.sources if source in known]
    column: dict[str | int, int] = {}
    try:
        for vertex in TopologicalSorter(needs).static_order():
            before = max((column[need] for need in needs[vertex]), default=0)
            column[vertex] = before + isinstance(vertex, str)
    except CycleError as fault:
        raise _cycle(fault.args[1][:-1], bundles, softmax) from None
    return {name: column[name] for name in neurons}


def _cycle(
    vertices: list[str | int], bundles: Bundles, softmax: Mapping[str, Names]
) -> NetlangError:
    names = [vertex for vertex in vertices if isinstance(vertex, str)]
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
    hint = "values flow one way, from the inputs to the outputs; remove one of these edges"
    return error(f"these edges form a cycle: {' -> '.join([*shown, names[0]])}", span, hint)


def reaching(outputs: Iterable[str], bundles: Bundles, softmax: Mapping[str, Names]) -> set[str]:
    """The nodes that have an effect on some output."""
    found, waiting, seen = set(outputs), list(outputs), set()
    while waiting:
        name = waiting.pop()
        for names in (softmax.get(name, ()), *(b.sources for b in bundles.get(name, ()))):
            if id(names) not in seen:
                seen.add(id(names))
                waiting += (new := set(names) - found)
                found |= new
    return found
