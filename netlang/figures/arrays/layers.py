"""The layers that an architecture shows, in their order, and the runs of them that repeat."""

from collections import Counter
from dataclasses import dataclass, field
from textwrap import shorten

from netlang.document.notation import Unicode
from netlang.errors import error
from netlang.figures.arrays.wording import kind_of, of_node, operations
from netlang.ir.network import Network, Neuron
from netlang.maths.arrays import is_on_arrays
from netlang.maths.formula import Shape

LONGEST_RUN = 12  # layers in a block that is repeated


@dataclass(eq=False)
class DrawnLayer:
    name: str
    shape: Shape
    does: list[str]
    sources: list["DrawnLayer"] = field(default_factory=list)
    joins: str = ""  # the sign of an operation that only puts its sources together
    on_the_way: dict["DrawnLayer", list[str]] = field(default_factory=dict)  # what a skip does


@dataclass
class Repeat:
    """Layers that are drawn once, and stand for so many of their like in a row."""

    layers: list[DrawnLayer]
    times: int = 1


def layers_of(network: Network) -> list[DrawnLayer]:
    """In the order of the flow. What only changes a layer's entries is a part of that layer."""
    readers = Counter(source for neuron in network.neurons for source in neuron.sources)
    readers.update(network.outputs)
    found = {node.name: DrawnLayer(node.name, node.shape, ["input"]) for node in network.inputs}
    for neuron in network.neurons:
        sources = list(dict.fromkeys(found[x] for x in neuron.sources if x in found))
        does = of_node(neuron, network)
        is_own = len(sources) == 1 and sources[0].sources and readers[neuron.sources[0]] == 1
        if is_own and neuron.shape == sources[0].shape and _keeps_entries(neuron, network):
            found[neuron.name] = sources[0]
            sources[0].does += does
            if neuron.name in network.outputs:
                sources[0].name = neuron.name
        elif sources:  # or else it is a constant
            sign = _sign(neuron, sources)
            if not does and not sign:  # such as a − b, which has no shorter name
                does = [shorten(Unicode().write(neuron.formula or 0), 24, placeholder=" …")]
            found[neuron.name] = DrawnLayer(neuron.name, neuron.shape, does, sources, sign)
    outputs = [found[name] for name in network.outputs if name in found]
    if not outputs:
        raise error("no output of this net depends on an input", hint="so it has no architecture")
    return _in_order(outputs)


def _keeps_entries(neuron: Neuron, network: Network) -> bool:
    is_norm = "norm" in (kind_of(neuron, network) or "")
    return is_norm or not any(map(is_on_arrays, operations(neuron.formula or 0)))


def _sign(neuron: Neuron, sources: list[DrawnLayer]) -> str:
    used = {operation.operator for operation in operations(neuron.formula or 0)}
    if len(sources) < 2:
        return ""
    return "+" if used == {"+"} else "⊙" if used == {"*"} else ""


def _in_order(outputs: list[DrawnLayer]) -> list[DrawnLayer]:
    """Each after its sources, and a branch all in one go. A lone layer on a skip rides on it."""
    readers, waiting, depths = Counter[DrawnLayer](outputs), list(outputs), dict[DrawnLayer, int]()
    for layer in waiting:
        waiting += (source for source in layer.sources if not readers[source])
        readers.update(layer.sources)
    order: dict[DrawnLayer, None] = {}
    stack = [(layer, False) for layer in reversed(outputs)]
    while stack:
        layer, is_ready = stack.pop()
        if is_ready:
            depths[layer] = 1 + max((depths[source] for source in layer.sources), default=0)
            order[layer] = None
        elif layer not in order:
            stack += [(layer, True), *((source, False) for source in reversed(layer.sources))]
    for layer in [layer for layer in order if layer.joins and len(layer.sources) == 2]:
        short, long = sorted(layer.sources, key=depths.__getitem__)
        is_lone = readers[short] == 1 and len(short.sources) == 1 and readers[short.sources[0]] > 1
        if is_lone and depths[long] > depths[short]:
            layer.sources, layer.on_the_way = [long, *short.sources], {short.sources[0]: short.does}
            del order[short]
    return list(order)


def runs_of(layers: list[DrawnLayer]) -> list[Repeat]:
    """Layers are alike if they do the same, give the same shape, and read as far back."""
    places = {layer: place for place, layer in enumerate(layers)}
    kinds = [
        (
            x.does,
            x.shape,
            x.joins,
            [*x.on_the_way.values()],
            sorted(places[x] - places[y] for y in x.sources),
        )
        for x in layers
    ]
    last_read = {source: places[layer] for layer in layers for source in layer.sources}
    found, start = [], 0
    while start < len(layers):
        best = Repeat(layers[start : start + 1])
        for length in range(1, LONGEST_RUN + 1):
            times = 1
            while kinds[start : start + length] == kinds[start + times * length :][:length]:
                times += 1
            end = start + times * length
            is_closed = all(last_read.get(x, end) < end for x in layers[start : end - 1])
            is_closed &= all(places[y] >= start - 1 for x in layers[start:end] for y in x.sources)
            if times > 1 and is_closed and length * times > len(best.layers) * best.times:
                best = Repeat(layers[start : start + length], times)
        found.append(best)
        # Whatever reads the last of the run reads, in the figure, the last that is drawn.
        end = start + len(best.layers) * best.times
        for layer in layers[end:]:
            drawn = {layers[end - 1]: best.layers[-1]}
            layer.sources = [drawn.get(source, source) for source in layer.sources]
            layer.on_the_way = {drawn.get(x, x): does for x, does in layer.on_the_way.items()}
        start = end
    return found
