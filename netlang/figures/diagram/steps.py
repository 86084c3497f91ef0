"""An unrolled net with a column for each step. Edges inside a step are rungs of its column."""

import math
from collections.abc import Iterator
from dataclasses import fields, replace
from functools import cached_property
from itertools import pairwise

from netlang.figures import text
from netlang.figures.diagram.diagram import CAPTION, Diagram, Link, Phrase
from netlang.figures.diagram.geometry import Box, Vertex
from netlang.figures.scene import Key, Point, blossom
from netlang.ir.network import Network, Neuron
from netlang.ir.unrolling import step_of

RUNG = 26  # more room above a node, for the weight on its way up
MOST_ARCS = 3
BULGE = 12  # of an arc, for each node that it passes


class InSteps(Network):
    """For drawing only. Its columns are its steps, with outputs on top and inputs below."""

    @cached_property
    def columns(self) -> tuple[tuple[str, ...], ...]:
        found: dict[int, list[str]] = {}
        neurons = [neuron.name for neuron in sorted(self.neurons, key=self._depth, reverse=True)]
        for name in (*neurons, *self.input_names):
            found.setdefault(max(0, step_of(name)), []).append(name)
        return tuple(tuple(found[step]) for step in sorted(found))

    def _depth(self, neuron: Neuron) -> int:
        assert self.unrolled_from is not None
        name = neuron.name.rpartition("_")[0]
        return self.unrolled_from.column_of(name)


def in_steps(network: Network) -> InSteps:
    steps = sorted({max(0, step_of(name)) for name in network.index})
    neurons = (n._replace(column=steps.index(max(0, step_of(n.name)))) for n in network.neurons)
    own = {field.name: getattr(network, field.name) for field in fields(network)}
    return replace(InSteps(**own), neurons=tuple(neurons))


def has_room(network: InSteps) -> bool:
    """Whether few edges of a step must pass other nodes, each in an arc of its own."""
    for names in network.columns:
        places = {name: place for place, name in enumerate(names)}
        neurons = map(network.neuron, filter(network.is_neuron, names))
        spans = (places[x] - places[n.name] for n in neurons for x in n.sources if x in places)
        if sum(abs(span) > 1 for span in spans) > MOST_ARCS:
            return False
    return len(network.columns) > 1


def with_rungs(diagram: Diagram, network: InSteps) -> Diagram:
    column = diagram.column_numbers()
    rungs = [link for link in diagram.links if column[link.source] == column[link.target]]
    captions = []
    for i, (name, *_) in enumerate(network.columns):
        words = f"step {step_of(name)}" if step_of(name) > 0 else "start"
        captions.append([Phrase(Key("caption", column=i), text.plain(words, CAPTION))])
    links = [link for link in diagram.links if column[link.source] != column[link.target]]
    return diagram._replace(links=links, rungs=rungs, captions=captions)


def make_way(diagram: Diagram, columns: list[list[Vertex]]) -> None:
    """Where a rung goes straight from a node to the next, the notes between them step aside."""
    joined = {frozenset((link.source, link.target)) for link in diagram.rungs}
    for column in columns:
        for upper, lower in pairwise(column):
            if frozenset((upper.node, lower.node)) in joined:
                lower.loop.append(Box(0, -lower.inlet.across - RUNG / 2, 1, RUNG / 2))
                if upper.words:
                    upper.words = upper.words._replace(u=-upper.words.along - 7)
        for link in (link for link in diagram.rungs if any(x.node is link.source for x in column)):
            column[0].arcs = max(column[0].arcs, blossom(rung(link, column, 0), [0.5] * 3)[0] + 4)


def rung(link: Link, column: list[Vertex], u: float) -> list[Point]:
    """A Bézier curve: straight to a neighbour, and round the side to any other."""
    vertices = [vertex for vertex in column if vertex.node]
    first, last = ([x.node for x in vertices].index(end) for end in (link.source, link.target))
    source, target, way = vertices[first], vertices[last], 1 if first < last else -1
    if abs(first - last) == 1:
        start = source.v + way * source.inlet.across
        end = target.v - way * (target.inlet.across + 1)
        return [(u, start + (end - start) * i / 3) for i in range(4)]
    passed = vertices[min(first, last) : max(first, last)]
    widest = max(box.u + box.along for vertex in passed for box in vertex.boxes)
    (u0, v0), (u1, v1) = _corner(source, way), _corner(target, -way)
    far, rise = u + 1.35 * widest + BULGE * (len(passed) - 1), (v1 - v0) / 8
    return [(u + u0, v0), (far, v0 + rise), (far, v1 - rise), (u + u1, v1)]


def _corner(vertex: Vertex, way: float) -> Point:
    box = vertex.inlet
    inset = box.corner * (1 - math.sqrt(0.5)) - 0.6
    return box.along - inset, vertex.v + way * (box.across - inset)


def from_the_middle() -> Iterator[float]:
    """Places along a rung at which its weight is tried."""
    yield 0.5
    for distance in range(1, 9):
        yield from (0.5 - distance / 20, 0.5 + distance / 20)
