"""A net of arrays as an ordinary one, with a node for each entry, such as P[1,2].

So whatever takes nodes one by one can take arrays: data, claims, proofs and marking.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from netlang import limits
from netlang.engine.arrays import AsFormulas, Entries, objects
from netlang.engine.forward import Program
from netlang.ir.network import Delay, Expectation, Input, Layer, Look, Network, Neuron, by_node
from netlang.ir.recurrent import one_step
from netlang.ir.words import entry_names
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.equations import Equation
from netlang.maths.formula import Formula, Tensor, Variable, names_in
from netlang.maths.numbers import Number, places
from netlang.maths.shaping import settled, work_in

SPELT_OUT = limits.Limit(
    "working entry by entry",
    20_000,
    "operations",
    "proofs, marking and plain Python need small arrays; 'expect' can still test single rows",
)


def ends_of(network: Network) -> Network:
    """Only its inputs and outputs and what its claims name, with nothing between them."""
    if not network.has_arrays:
        return network
    named = dict.fromkeys(network.outputs)
    for claim in network.expectations:
        named |= dict.fromkeys(chain(claim.neurons, *map(names_in, claim.formulas)))
    limits.INPUTS.check(
        sum(math.prod(network.shapes[x]) for x in (*named, *network.input_names)) // 4
    )
    bias = None if network.is_sketch else 0
    neurons = [
        entry._replace(sources=(), weights=(), edge_looks=(), bias=bias, formula=None, column=1)
        for name in filter(network.is_neuron, named)
        for entry in _entries(network.neuron(name))
    ]
    return _of_entries(network, neurons, ())


def entry_by_entry(network: Network) -> Network:
    """The same function. A step inside an equation gets nodes of its own, such as A.3."""
    if not network.has_arrays:
        return network
    program = Program(one_step(network))
    SPELT_OUT.check(work_in(program.equations, program.network.shapes)[0])
    values = _variables(network) | {x: objects(a.entries, a.shape) for x, a in network.arrays}
    nodes = _Nodes(network)
    for neuron in network.neurons:
        if neuron.formula is None:
            nodes.add([neuron])
            continue
        total = Equation(neuron.name, settled(neuron.formula, network.shapes).formula)
        sums = Entries(nodes).work_out(total, values).flat
        pairs = zip(_entries(neuron), sums, strict=True)
        nodes.add([entry._replace(formula=formula) for entry, formula in pairs])
    delays = tuple(
        Delay(entry, delay.steps, start)
        for delay in network.delays
        for entry, start in zip(
            network.entries_of([delay.node]), delay.starts(network.shapes[delay.node]), strict=True
        )
    )
    return _of_entries(network, nodes.in_columns(), delays)


class _Nodes(AsFormulas):
    def __init__(self, network: Network) -> None:
        self._numbers = set(network.symbols)
        self._neurons: dict[str, Neuron] = {}

    def work_out(self, equation: Equation, values: Mapping[str, Formula]) -> Formula:
        formula = super().work_out(equation, values)
        if not equation.is_step or isinstance(formula, Variable | Number):
            return formula
        name = f"{equation.name}.{len(self._neurons) + 1}"
        self.add(
            [Neuron(name, (), (), 0, ACTIVATIONS["linear"], 0, has_bias=False, formula=formula)]
        )
        return Variable(name)

    def add(self, neurons: list[Neuron]) -> None:
        for neuron in neurons:
            if neuron.formula is not None:
                sources = (name for name in names_in(neuron.formula) if name not in self._numbers)
                neuron = neuron._replace(sources=tuple(sources))
            self._neurons[neuron.name] = neuron

    def in_columns(self) -> list[Neuron]:
        columns: dict[str, int] = {}
        for neuron in self._neurons.values():
            if neuron.name not in columns:  # the first of a softmax places all of it
                sources = (x for name in neuron.group for x in self._neurons[name].sources)
                last = max((columns.get(source, 0) for source in sources), default=0)
                columns |= dict.fromkeys(neuron.group, last + 1)
        placed = (neuron._replace(column=columns[name]) for name, neuron in self._neurons.items())
        return sorted(placed, key=lambda neuron: neuron.column)


def _variables(network: Network) -> dict[str, Any]:
    """For each node, each earlier value and each named number, the names of its entries."""
    found: dict[str, Any] = {name: Variable(name) for name in network.named}
    sources = [Delay(name, 0) for name in network.index] + list(network.delays)
    for source in sources:
        entries = network.entries_of([source.node])
        names = [Delay(x, source.steps).name if source.steps else x for x in entries]
        name = source.name if source.steps else source.node
        found[name] = objects(list(map(Variable, names)), network.shapes[source.node])
    return found


def _entries(neuron: Neuron) -> Iterator[Neuron]:
    if not neuron.shape:
        yield neuron
        return
    names, width = entry_names(neuron.name, neuron.shape), neuron.shape[-1]
    competes = bool(neuron.activation and neuron.activation.of_layer)
    rows = [tuple(names[start : start + width]) for start in range(0, len(names), width)]
    classes = neuron.look.classes
    for place, name in enumerate(names):
        own = classes if classes is None or width == 1 else (classes[place],)
        look = Look(heading=neuron.look.heading if own else None, classes=own)
        group = rows[place // width] if competes else ()
        yield neuron._replace(name=name, shape=(), softmax=group, look=look)


def _of_entries(network: Network, neurons: list[Neuron], delays: tuple[Delay, ...]) -> Network:
    inputs = [
        Input(name, (), look=Look(heading=heading), reals=node.reals) if node.shape else node
        for node in network.inputs
        for name, heading in zip_longest(entry_names(node.name, node.shape), node.headings)
    ]
    first, last = network.entries_of(network.input_names), network.entries_of(network.outputs)
    ends = (*network.input_names, *network.outputs)
    return Network(
        name=network.name,
        inputs=tuple(inputs),
        neurons=tuple(neurons),
        layers=(Layer("input", first), Layer("output", last)),
        params=network.params,
        expectations=tuple(_expectation(network, claim) for claim in network.expectations),
        functions=network.functions,
        delays=delays,
        places={entry: network.places.get(x) for x in ends for entry in network.entries_of([x])},
    )


def _expectation(network: Network, claim: Expectation) -> Expectation:
    """Where the net gives its inputs, an equation is about those."""
    named = {name for formula in claim.formulas for name in names_in(formula)}
    values = {
        name: objects(list(map(Variable, network.entries_of([name]))), network.shapes[name])
        for name in named
    }
    row = network.given_row if claim.inputs is None else claim.inputs
    if row is not None and claim.inputs is None:
        each = zip(network.inputs, by_node(row, network.inputs), strict=True)
        values |= {node.name: objects(entries, node.shape) for node, entries in each}
    goals: list[Formula] = []
    for name, goal in zip(claim.neurons, claim.formulas, strict=True):
        equation = Equation(name, settled(_to_like_places(goal), network.shapes).formula)
        if not isinstance(goal, Tensor):
            SPELT_OUT.check(work_in([equation], network.shapes)[0], claim.span)
        entries = Entries(AsFormulas()).work_out(equation, values)
        goals += np.broadcast_to(entries, network.shapes[name]).flat
    inputs = None if row is None else tuple(row)
    neurons = network.entries_of(claim.neurons)
    return replace(claim, neurons=neurons, formulas=tuple(goals), inputs=inputs)


def _to_like_places(goal: Formula) -> Formula:
    """In [0.7517, 1], the 1 has been rounded to four places too."""
    if not isinstance(goal, Tensor) or not (most := max(map(places, goal.entries))):
        return goal
    padded = (
        Decimal(f"{int(x)}.{'0' * most}") if x == int(x) and not places(x) else x
        for x in goal.entries
    )
    return Tensor(goal.shape, list(padded))
