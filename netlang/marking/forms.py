"""A net in the forms in which it is compared: reordered, with gates, and beside another.

The names that are made up here hold a line break, so that they are no names of the net.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace

from netlang.ir.network import Layer, Network, Neuron
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.formula import Formula, Variable, apply, substituted


def ordered(network: Network, inputs: Sequence[str], outputs: Sequence[str]) -> Network:
    """With its inputs and outputs in this order, and no claims."""
    nodes = {node.name: node for node in network.inputs}
    return replace(
        network,
        inputs=tuple(nodes[name] for name in inputs),
        layers=(Layer("input", tuple(inputs)), Layer("output", tuple(outputs))),
        expectations=(),
    )


def gated(network: Network, gates: Sequence[bool]) -> Network:
    """A sigmoid is on where its sum is above 0, so a step can stand for it, even in a proof."""
    column = len(network.columns)
    sums: dict[str, Neuron] = {}
    switches, outputs = [], []
    for name, is_gate in zip(network.outputs, gates, strict=True):
        neuron = network.neuron(name)
        if not (is_gate and neuron.activation and neuron.activation.squashes):
            outputs.append(name)
            continue
        step = ACTIVATIONS["sign" if neuron.off else "step"]
        switch = neuron._replace(name=f"{name}\non", activation=step, column=column + 1, softmax=())
        if neuron.softmax:
            for member in neuron.softmax:
                sums[member] = network.neuron(member)._replace(
                    name=f"{member}\nsum",
                    activation=ACTIVATIONS["linear"],
                    column=column,
                    softmax=(),
                )
            switch = _largest(switch, sums[name].name, [sums[x].name for x in neuron.softmax])
        switches.append(switch)
        outputs.append(switch.name)
    whole = replace(network, neurons=(*network.neurons, *sums.values(), *switches))
    return ordered(whole, network.input_names, outputs)


def _largest(switch: Neuron, own: str, group: list[str]) -> Neuron:
    wins = [Variable(own) > Variable(other) for other in group if other != own]
    formula = apply("and", 1, *wins) if wins else 1
    return switch._replace(sources=tuple(group), weights=(), bias=0, formula=formula)


def joined(first: Network, second: Network) -> Network:
    """One net with the inputs of the first, and the outputs of the first and then of the second."""
    names = dict(zip(second.input_names, first.input_names, strict=True))
    for neuron in second.neurons:
        names[neuron.name] = f"{neuron.name}′"
        while names[neuron.name] in first.index or names[neuron.name] in first.named:
            names[neuron.name] += "\n"
    added = [_renamed(neuron, second, names) for neuron in second.neurons]
    outputs = (*first.outputs, *(names[name] for name in second.outputs))
    neurons = sorted([*first.neurons, *added], key=lambda neuron: neuron.column)
    return ordered(replace(first, neurons=tuple(neurons), places={}), first.input_names, outputs)


def _renamed(neuron: Neuron, network: Network, names: Mapping[str, str]) -> Neuron:
    """With numbers for its named numbers, which may mean others in the net that it joins."""
    return neuron._replace(
        name=names[neuron.name],
        sources=tuple(names[source] for source in neuron.sources),
        weights=tuple(map(network.resolve, neuron.weights)),
        bias=network.resolve(neuron.bias),
        softmax=tuple(names[member] for member in neuron.softmax),
        formula=_formula(neuron, network, names),
    )


def _formula(neuron: Neuron, network: Network, names: Mapping[str, object]) -> Formula | None:
    if neuron.formula is None:
        return None
    meanings: dict[str, Formula] = {x: network.named[x] for x in neuron.named_in_formula()}
    meanings |= {source: Variable(str(names[source])) for source in neuron.sources}
    return substituted(neuron.formula, meanings)


def is_copy(first: Network, second: Network) -> bool:
    """Whether both do the same sums, whatever the order and the names of their hidden neurons."""
    codes: dict[Hashable, int] = {}
    return _coded(first, codes) == _coded(second, codes)


def _coded(network: Network, codes: dict[Hashable, int]) -> object:
    """Values that are worked out alike get one code. What is remembered goes by its name."""

    def code(*parts: Hashable) -> int:
        return codes.setdefault(parts, len(codes))

    def codes_of(names: Iterable[str], among: Mapping[str, int]) -> tuple[int, ...]:
        return tuple(among[name] for name in names)

    values = {name: code("input", i) for i, name in enumerate(network.input_names)}
    for delay in network.delays:
        values[delay.name] = code(
            "delay", values.get(delay.node, delay.node), delay.steps, delay.start
        )
    for column in network.columns[1:]:
        neurons, sums = list(map(network.neuron, column)), {}
        for neuron in neurons:
            if neuron.formula is None:
                weights = map(network.resolve, neuron.weights)
                terms = Counter(zip(codes_of(neuron.sources, values), weights, strict=True))
                bias = network.resolve(neuron.bias)
                sums[neuron.name] = code("sum", bias, frozenset(terms.items()))
            else:
                sums[neuron.name] = code("formula", _formula(neuron, network, values))
        for neuron in neurons:
            place = neuron.softmax.index(neuron.name) if neuron.softmax else 0
            group = codes_of(neuron.softmax or [neuron.name], sums)
            values[neuron.name] = code("value", neuron.activation, group, place)
    remembered = {x.node: values[x.node] for x in network.delays if network.is_neuron(x.node)}
    return codes_of(network.outputs, values), frozenset(remembered.items()), set(values.values())
