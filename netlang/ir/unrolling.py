"""A recurrent net over some steps, as an ordinary net whose steps share their numbers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from netlang import limits
from netlang.errors import error
from netlang.ir.complete import cannot_run
from netlang.ir.network import (
    Expectation,
    Input,
    Layer,
    Look,
    Network,
    Neuron,
    Parameter,
    Slot,
    Symbol,
    Value,
    negate,
)
from netlang.ir.words import in_option
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.formula import Formula, Tensor, Variable, names_in, parts, substituted
from netlang.maths.numbers import Number


def at(name: str, step: int) -> str:
    """`h_2` is h at step 2. Steps count from 1, so `h_0` is its start."""
    return f"{name}_{step}" if step >= 0 else f"{name}_minus{-step}"


def step_of(name: str) -> int:
    return int(name.rpartition("_")[2].replace("minus", "-"))


def unrolled(network: Network, steps: int) -> Network:
    """A claim about a longer sequence is cut short, and a shorter one asks for fewer outputs."""
    if network.generic:
        raise cannot_run(network)
    _check_size(network, steps)
    times, shared = range(1, steps + 1), _with_names(network)
    inputs = tuple(_input(node, step) for step in times for node in network.inputs)
    copies = [_neuron(neuron, step, shared) for step in times for neuron in shared.neurons]
    starts = _starts(network, steps)
    places = {at(x, step): network.places.get(x) for step in times for x in network.index}
    layers = tuple(_layers(network, times))
    found = Network(
        name=network.name,
        inputs=inputs,
        neurons=_in_columns(inputs, starts + copies, layers),
        layers=layers,
        expectations=tuple(_expectations(network, steps)),
        title=network.title,
        functions=network.functions,
        arrays=network.arrays,
        places=places | dict.fromkeys(start.name for start in starts),
        equations=frozenset(at(name, step) for step in times for name in network.equations),
        unrolled_from=network,
    )
    found = _without_dead_ends(found)
    if taken := next((name for name in found.symbols if name in found.index), None):
        message = f"'{taken}' would be both a number and a node at one step"
        raise error(message, found.places[taken], "rename the number")
    kept = {*found.symbols, *network.named}
    return replace(found, params=tuple(pair for pair in shared.params if pair[0] in kept))


def folded(network: Network, found: Network) -> Network:
    """The recurrent net, with the numbers that its unrolled form has been given."""
    own = (name for name in network.symbols if name in found.named)
    values: dict[Parameter, Value] = {name: found.named[name] for name in own}
    for slot, symbol in shared_numbers(network).items():
        if symbol.name in found.named:
            values[slot] = found.resolve(symbol)
    return network.bind(values).with_arrays(found.tensors)


def shared_numbers(network: Network) -> dict[Slot, Symbol]:
    """A name for each number that has none: the one that `--set` takes, such as `s.x`."""
    found = {}
    for slot, value in network.slots():
        neuron = network.neuron(slot.neuron)
        if isinstance(value, Symbol) or (slot.source is None and not neuron.has_bias):
            continue
        if slot.source is None and neuron.shows_threshold:
            found[slot] = Symbol(f"{in_option(neuron.name)}.threshold", negated=True)
        else:
            found[slot] = Symbol(str(slot))
    return found


def _with_names(network: Network) -> Network:
    symbols, written = shared_numbers(network), dict(network.slots())
    values: dict[Parameter, Value] = {}
    for slot, symbol in symbols.items():
        if symbol.name in network.symbols:
            message = f"'{symbol.name}' names both a param and a number of '{slot.neuron}'"
            raise error(message, network.places.get(slot.neuron), "rename the param")
        values[slot] = symbol
        values[symbol.name] = negate(written[slot]) if symbol.negated else written[slot]
    return network.bind(values)


def _check_size(network: Network, steps: int) -> None:
    formulas = [neuron.formula for neuron in network.neurons if neuron.formula is not None]
    formulas += (
        f for claim in network.expectations if claim.inputs is None for f in claim.formulas
    )
    for limit, count in (
        (limits.NEURONS, len(network.neurons)),
        (limits.INPUTS, len(network.inputs)),
        (limits.WEIGHTS, sum(len(neuron.sources) for neuron in network.neurons)),
        (limits.FORMULAS, sum(1 for formula in formulas for _ in parts(formula))),
    ):
        hint = f"unroll fewer steps; each adds {count:,}"
        replace(limit, hint=hint).check(count * steps)


def _without_dead_ends(network: Network) -> Network:
    """Such as a neuron of the last step that only a delayed edge would leave."""
    asked = [*network.outputs, *network.input_names]
    for claim in network.expectations:
        asked += [*claim.neurons, *(x for formula in claim.formulas for x in names_in(formula))]
    needed = network.needed_for(asked)
    layers = (
        x._replace(members=tuple(filter(needed.__contains__, x.members))) for x in network.layers
    )
    return replace(
        network,
        neurons=tuple(neuron for neuron in network.neurons if neuron.name in needed),
        layers=tuple(layer for layer in layers if layer.members),
    )


def _all_at(names: Iterable[str], step: int) -> tuple[str, ...]:
    return tuple(at(name, step) for name in names)


def _look(name: str, look: Look, step: int) -> Look:
    label = look.label and f"{look.label} ({step})"
    if label is None and (indexed := re.fullmatch(r"([^\W\d_])_?([0-9]+)", name)):
        label = f"${indexed[1]}_{{{indexed[2]},{step}}}$"
    return look._replace(label=label, heading=None)


def _input(node: Input, step: int) -> Input:
    look = _look(node.name, node.look, step)
    return node._replace(name=at(node.name, step), onehot=_all_at(node.onehot, step), look=look)


def _formula(formula: Formula, step: int, network: Network) -> Formula:
    nodes = (x for x in names_in(formula) if x in network.index or x in network.delayed)
    return substituted(formula, {x: Variable(_source(x, step, network)) for x in nodes})


def _source(name: str, step: int, network: Network) -> str:
    delay = network.delayed.get(name)
    return at(delay.node, step - delay.steps) if delay else at(name, step)


def _neuron(neuron: Neuron, step: int, network: Network) -> Neuron:
    copy = neuron.renamed(lambda name: _source(name, step, network))._replace(
        look=_look(neuron.name, neuron.look, step), part=neuron.part and at(neuron.part, step)
    )

    def is_silent(source: str) -> bool:
        delay = network.delayed.get(source)
        return bool(delay and step <= delay.steps and delay.start == 0 and neuron.formula is None)

    # An edge that carries a start of 0 adds nothing, so it stays only where nothing else feeds.
    kept = [i for i, source in enumerate(neuron.sources) if not is_silent(source)]
    return _with_edges(copy, kept) if kept or neuron.has_bias else copy


def _with_edges(neuron: Neuron, order: list[int]) -> Neuron:
    return neuron._replace(
        sources=tuple(neuron.sources[i] for i in order),
        weights=neuron.weights and tuple(neuron.weights[i] for i in order),
        edge_looks=neuron.edge_looks and tuple(neuron.edge_looks[i] for i in order),
    )


def _starts(network: Network, steps: int) -> list[Neuron]:
    """Each is a formula with nothing but a number, which training leaves alone."""
    found: dict[str, Neuron] = {}
    for delay in network.delays:
        limits.NEURONS.check(len(found))
        for step in range(1 - delay.steps, min(0, steps - delay.steps) + 1):
            name, look = (
                at(delay.node, step),
                _look(delay.node, network.node(delay.node).look, step),
            )
            plain = Neuron(name, (), (), 0, ACTIVATIONS["linear"], 1, has_bias=False)
            shape = network.node(delay.node).shape
            start = Tensor(shape, delay.starts(shape)) if shape else delay.start
            found[name] = plain._replace(
                formula=start, look=look._replace(classes=None), shape=shape
            )
    return list(found.values())


def _in_columns(
    inputs: tuple[Input, ...], neurons: list[Neuron], layers: tuple[Layer, ...]
) -> tuple[Neuron, ...]:
    """`neurons` has each after its sources. They get the order that the builder would give."""
    named = {neuron.name: neuron for neuron in neurons}
    column = {node.name: 0 for node in inputs}
    for neuron in neurons:
        if neuron.name not in column:  # the first of a softmax places all of it
            group = neuron.group
            last = max((column[x] for name in group for x in named[name].sources), default=0)
            column.update(dict.fromkeys(group, last + 1))
    *earlier, outputs = (layer.members for layer in layers)
    last_of_all = set(outputs)
    listed = dict.fromkeys([*chain.from_iterable(earlier), *column])
    written = [*(name for name in listed if name not in last_of_all), *outputs]
    position = {name: i for i, name in enumerate(sorted(written, key=column.__getitem__))}
    placed = []
    for neuron in sorted(neurons, key=lambda neuron: position[neuron.name]):
        places = [position[source] for source in neuron.sources]
        order = sorted(range(len(places)), key=places.__getitem__)
        placed.append(_with_edges(neuron, order)._replace(column=column[neuron.name]))
    return tuple(placed)


def _layers(network: Network, times: range) -> Iterator[Layer]:
    first, *hidden, last = network.layers
    if network.outputs in network.softmax_groups and len(times) > 1:
        hidden.append(Layer("output", last.members))  # a softmax needs a layer of its own
    yield first._replace(members=tuple(at(x, step) for step in times for x in first.members))
    for step in times:
        for layer in hidden:
            look = _look("", layer.look, step)
            yield Layer(at(layer.name, step), _all_at(layer.members, step), look)
    yield last._replace(members=tuple(at(x, step) for step in times for x in last.members))


def _expectations(network: Network, steps: int) -> Iterator[Expectation]:
    for claim in network.expectations:
        if claim.inputs is None:  # a rule holds at every step
            for step in range(1, steps + 1):
                formulas = tuple(_formula(formula, step, network) for formula in claim.formulas)
                yield replace(claim, neurons=_all_at(claim.neurons, step), formulas=formulas)
            continue
        rows = claim.each_step()[:steps]
        neurons = tuple(at(x, step) for step, row in enumerate(rows, 1) for x in row.neurons)
        formulas = tuple(formula for row in rows for formula in row.formulas)
        rows += [rows[-1]] * (steps - len(rows))  # later inputs change no earlier output
        inputs: tuple[Number, ...] = tuple(x for row in rows for x in row.inputs or ())
        yield replace(claim, neurons=neurons, formulas=formulas, inputs=inputs, steps=1)
