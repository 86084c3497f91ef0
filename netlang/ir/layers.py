"""A net as dense layers, a = f(W·x + b), and their equations."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, Generic, NamedTuple, TypeVar

from netlang.errors import error
from netlang.ir.complete import CompleteNeuron, complete
from netlang.ir.lowering import activated, sum_name, sum_of
from netlang.ir.network import Delay, Network, Neuron, by_node
from netlang.ir.recurrent import one_step
from netlang.ir.unrolling import at, shared_numbers
from netlang.ir.words import entry_names, in_source
from netlang.maths.activations import ACTIVATIONS, Activation
from netlang.maths.arrays import Operand, array
from netlang.maths.equations import Equation, made_up
from netlang.maths.formula import Formula, Shape, Variable, apply, names_in, written_out
from netlang.maths.numbers import Number, Real, exact, is_finite, real, to_float
from netlang.maths.shapes import ROWS
from netlang.maths.shaping import batched

# A net as dense layers, a = f(W·x + b): the one place where neurons become matrices.

AnyNeuron = TypeVar("AnyNeuron", Neuron, CompleteNeuron)


@dataclass(frozen=True)
class DenseLayer(Generic[AnyNeuron]):
    """Its matrix has a row for each neuron and a column for each source.

    The entries are numbers in a complete net. In a sketch they may be names, or unknown.
    """

    neurons: Sequence[AnyNeuron]
    sources: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(neuron.name for neuron in self.neurons)

    @property
    def biases(self) -> tuple[Any, ...]:
        return tuple(neuron.bias for neuron in self.neurons)

    @cached_property
    def weights(self) -> tuple[tuple[Any, ...], ...]:
        """With 0 where there is no edge."""
        return tuple(self.row(neuron.sources, neuron.weights) for neuron in self.neurons)

    def row(self, sources: tuple[str, ...], entries: Sequence[Any], gap: Any = 0) -> Any:
        """Something about each of a neuron's edges, laid out as its row of the matrix."""
        if sources == self.sources:
            return tuple(entries)
        by_source = dict(zip(sources, entries, strict=True))
        return tuple(by_source.get(source, gap) for source in self.sources)


def dense_layers(
    neurons: Iterable[CompleteNeuron], order: Mapping[str, int], most_sparse: int
) -> Iterator[DenseLayer[CompleteNeuron]]:
    """Like neurons of a column, with their sources in this `order`. Where those are unlike, the
    neurons go `most_sparse` at a time, since one wide matrix for them would be mostly zeros."""
    groups: dict[Hashable, list[CompleteNeuron]] = {}
    for neuron in neurons:
        kind = neuron.softmax[:1] or neuron.formula is None
        groups.setdefault((neuron.column, neuron.activation, kind), []).append(neuron)
    for group in groups.values():
        is_dense = group[0].softmax or all(n.sources == group[0].sources for n in group)
        size = len(group) if is_dense else most_sparse
        for start in range(0, len(group), size):
            some = group[start : start + size]
            sources = {source for neuron in some for source in neuron.sources}
            yield DenseLayer(some, tuple(sorted(sources, key=order.__getitem__)))


@dataclass(frozen=True)
class StackedLayer:
    """A column of the net as textbooks have it. The inputs are layer 0."""

    number: int
    neurons: tuple[Neuron, ...]
    # A matrix for each layer that feeds it, nearest first. Only skipping edges make a second.
    links: Mapping[int, DenseLayer[Neuron]]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(neuron.name for neuron in self.neurons)

    @property
    def activation(self) -> Activation | None:
        return self.neurons[0].activation

    @property
    def has_biases(self) -> bool:
        return any(neuron.has_bias for neuron in self.neurons)


def stack(network: Network, hint: str) -> list[StackedLayer]:
    """The net's columns as layers. A net that has no such form is refused, with the `hint`."""
    columns = list(network.columns)
    if set(columns[-1]) == set(network.outputs):
        columns[-1] = network.outputs
    column_of = {name: number for number, column in enumerate(columns) for name in column}
    layers = []
    for number, column in enumerate(columns[1:], 1):
        neurons = tuple(map(network.neuron, column))
        for neuron in neurons:
            reason = _misfit(neuron, neurons[0], len(neurons))
            if reason:
                if neuron.formula is not None:
                    hint = f"write a plain sum as {in_source(neuron.name)} = linear(…), or {hint}"
                raise error(reason, network.places.get(neuron.name), hint)
        starts = {column_of[source] for neuron in neurons for source in neuron.sources}
        links = {i: DenseLayer(neurons, columns[i]) for i in sorted(starts, reverse=True)}
        layers.append(StackedLayer(number, neurons, links))
    return layers


def _misfit(neuron: Neuron, first: Neuron, size: int) -> str | None:
    if neuron.formula is not None:
        return f"'{neuron.name}' is a formula and no neuron, so it has no row in a matrix"
    if neuron.activation != first.activation:
        return f"'{neuron.name}' and '{first.name}' are in one layer, but differ in activation"
    if neuron.softmax and len(neuron.softmax) != size:
        return f"the softmax at '{neuron.name}' covers only a part of its layer"
    return None


class Vector(NamedTuple):
    """The values of a column, at one step if the net is unrolled."""

    nodes: tuple[str, ...]
    column: int
    step: int | None = None


def stack_in_time(network: Network, hint: str) -> tuple[list[StackedLayer], list[Vector]]:
    """An unrolled net as the layers that were written, once for each step.

    Here a layer's number and those of its links are places in the list of vectors.
    """
    written = network.unrolled_from or network
    base = written.bind(dict(shared_numbers(written).items()))
    columns = [base.input_names, *(layer.names for layer in stack(one_step(base), hint))]
    column_of = {name: number for number, column in enumerate(columns) for name in column}
    layers, places = [], dict[Vector, int]()

    def place(column: int, step: int) -> int:
        vector = Vector(tuple(at(name, step) for name in columns[column]), column, step)
        return places.setdefault(vector, len(places))

    for step in range(1, len(network.inputs) // len(base.inputs) + 1):
        place(0, step)
        for number, column in enumerate(columns[1:], 1):
            missing = [name for name in column if at(name, step) not in network.index]
            if len(missing) == len(column):
                continue
            if missing:
                raise error(f"'{missing[0]}' reaches no output from step {step}", hint=hint)
            neurons, links = tuple(map(base.neuron, column)), {}
            sources = {base.delayed.get(x, Delay(x, 0)) for n in neurons for x in n.sources}
            # A start of 0 adds nothing.
            felt = {(x.steps, -column_of[x.node]) for x in sources if x.steps < step or x.start}
            for back, start in sorted(felt):
                names = tuple(Delay(x, back).name if back else x for x in columns[-start])
                links[place(-start, step - back)] = DenseLayer(neurons, names)
            layers.append(StackedLayer(place(number, step), neurons, links))
    return layers, list(places)


class Arrays(NamedTuple):
    """What `from_layers` takes."""

    weights: list[list[list[Real]]]
    biases: list[list[Real]] | None
    activations: list[str]


def arrays(network: Network) -> Arrays:
    known = {neuron.name: neuron for neuron in complete(network)}
    hint = "arrays hold plain layers in a row; save the net to keep all of it"
    layers = stack(network, hint)
    weights, biases, activations = [], [], []
    for layer in layers:
        neurons = [known[name] for name in layer.names]
        activation, before = neurons[0].activation, network.columns[layer.number - 1]
        allowed = set(before)
        for neuron in neurons:
            place = network.places.get(neuron.name)
            if not allowed.issuperset(neuron.sources):
                raise error(f"an edge into '{neuron.name}' skips a layer", place, hint)
            if (neuron.name in network.outputs) != (layer is layers[-1]):
                message = f"the outputs and the last layer differ in '{neuron.name}'"
                raise error(message, place, hint)
            if ACTIVATIONS.get(activation.name) != activation:
                raise error(f"'{neuron.name}' has an activation of this net's own", place, hint)
        weights.append([list(map(_plain, row)) for row in DenseLayer(neurons, before).weights])
        biases.append([_plain(neuron.bias) for neuron in neurons])
        activations.append(activation.name)
    return Arrays(weights, biases if any(x.has_biases for x in layers) else None, activations)


def _plain(number: Number) -> Real:
    """A float, which NumPy and PyTorch take, wherever that reads back as the same number."""
    nearest = to_float(number)
    if isinstance(number, int) or not is_finite(nearest) or exact(nearest) != number:
        return real(number)
    return nearest


# A net as equations, layer by layer: Z = X·Wᵀ + b, and then A = f(Z).
#
# Every value is a matrix, with a row for each example and a column for each node.

X = made_up("X")  # the inputs
MOST_SPARSE = 64  # neurons with unlike sources in one matrix


class LayerNames(NamedTuple):
    """Nodes that are worked out together, and the names of their two matrices."""

    nodes: tuple[str, ...]
    sums: str
    values: str


class LayerEquations:
    def __init__(self, inputs: Sequence[str], neurons: Sequence[CompleteNeuron]) -> None:
        self.equations: list[Equation] = []
        self.blocks: list[LayerNames] = []
        self.arrays: dict[str, Any] = {}  # the entries of each W and b
        self.layers: dict[str, DenseLayer[CompleteNeuron]] = {}  # by the name of its W
        self._inputs = tuple(inputs)
        self._columns = {X: self._inputs}  # the nodes of each matrix
        self._places = {name: (X, column) for column, name in enumerate(inputs)}
        self._taken_out: set[str] = set()
        self._count = 0
        order = {name: i for i, name in enumerate([*inputs, *(n.name for n in neurons)])}
        for layer in dense_layers(neurons, order, MOST_SPARSE):
            if layer.neurons[0].formula is None or layer.neurons[0].softmax:
                self._layer(layer)
            else:
                for neuron in layer.neurons:
                    self._formula_node(neuron)

    def gathered(self, nodes: Sequence[str]) -> Formula:
        """A matrix with a column for each of these."""
        pieces = list(self._pieces(nodes))
        return array("concat", *pieces, axis=1) if pieces[1:] else pieces[0]

    def extend(self, equations: Iterable[Equation]) -> None:
        """With equations about single nodes and their sums, such as those of a claim."""
        for equation in equations:
            named = [name for name in names_in(equation.formula) if name in self._places]
            formula = _on_each_row(equation.formula, self._take_out(named or self._inputs[:1]))
            self.equations.append(equation._replace(formula=formula))
            self._taken_out.add(equation.name)
            self._columns[equation.name] = (equation.name,)
            self._places[equation.name] = equation.name, 0

    def _take_out(self, names: Iterable[str]) -> list[str]:
        """Each gets an equation of its own, for its one column."""
        names = list(names)
        for name in names:
            if name not in self._taken_out:
                self._taken_out.add(name)
                self.equations.append(Equation(name, self.gathered([name]), (name,)))
        return names

    def _pieces(self, nodes: Sequence[str]) -> Iterator[Formula]:
        for matrix, group in groupby(nodes, lambda node: self._places[node][0]):
            run = tuple(group)
            if run == self._columns[matrix]:
                yield Variable(matrix)
            else:
                places = tuple(self._places[node][1] for node in run)
                yield array("take", Variable(matrix), places=places, axis=1)

    def _layer(self, layer: DenseLayer[CompleteNeuron]) -> None:
        self._count += 1
        number, activation = self._count, layer.neurons[0].activation
        block = LayerNames(layer.names, made_up(f"Z{number}"), made_up(f"A{number}"))
        if all(neuron.formula is None for neuron in layer.neurons):
            # Where no edge leads in, weights of 0 still give it a row for each example.
            layer = DenseLayer(layer.neurons, layer.sources or self._inputs[:1])
            weights = made_up(f"W{number}")
            biases = biases_beside(weights)
            self.arrays |= {weights: layer.weights, biases: layer.biases}
            self.layers[weights] = layer
            sources = self.gathered(layer.sources)
            total = apply("dense", sources, Variable(weights), Variable(biases))
        else:
            total = array("concat", *map(self._column, layer.neurons), axis=1)
        self._add(block, total, activated(activation, Variable(block.sums)))

    def _formula_node(self, neuron: CompleteNeuron) -> None:
        block = LayerNames((neuron.name,), sum_name(neuron.name), neuron.name)
        self._add(block, self._column(neuron), activated(neuron.activation, Variable(block.sums)))
        self._taken_out.update((neuron.name, block.sums))

    def _column(self, neuron: CompleteNeuron) -> Formula:
        """Its total, in sources that each have an equation of their own."""
        return _on_each_row(sum_of(neuron), self._take_out(neuron.sources or self._inputs[:1]))

    def _add(self, block: LayerNames, total: Formula, value: Formula) -> None:
        self.equations.append(Equation(block.sums, total, block.nodes))
        self.equations.append(
            Equation(block.values, _on_each_row(value, [block.sums]), block.nodes)
        )
        self.blocks.append(block)
        for matrix, names in (block.values, block.nodes), (block.sums, map(sum_name, block.nodes)):
            self._columns[matrix] = tuple(names)
            self._places |= {name: (matrix, i) for i, name in enumerate(self._columns[matrix])}


def biases_beside(weights: str) -> str:
    return weights.replace("W", "b")


def matrix_of(name: str) -> str:
    return made_up("matrix", name)


def for_a_batch(
    network: Network, equations: Sequence[Equation], singles: Mapping[str, Shape]
) -> tuple[list[Equation], dict[str, Operand]]:
    """A net of arrays, with a first axis on each input that counts the examples."""
    inputs = {node.name: node.shape for node in network.inputs}
    return batched(equations, inputs, {**singles, **{x: each.shape for x, each in network.arrays}})


def in_a_matrix(
    network: Network, equations: Sequence[Equation], singles: Mapping[str, Shape]
) -> tuple[list[Equation], list[LayerNames]]:
    """A net of arrays in the same form: from the rows of X to a matrix for each node's entries."""
    inputs = {node.name: node.shape for node in network.inputs}
    columns = by_node(range(sum(map(math.prod, inputs.values()))), network.inputs)
    found = []
    for (name, shape), places in zip(inputs.items(), columns, strict=True):
        own = array("take", Variable(X), places=tuple(places), axis=1)
        found.append(Equation(name, array("reshape", own, shape=(ROWS, *shape)), (name,)))
    middle, known = for_a_batch(network, equations, singles)
    found += middle
    blocks = []
    asked = {*network.outputs, *(name for claim in network.expectations for name in claim.neurons)}
    for neuron in (neuron for neuron in network.neurons if neuron.name in asked):
        count = math.prod(neuron.shape)
        names = [matrix_of(name) for name in (sum_name(neuron.name), neuron.name)]
        for name, operand in zip(
            names, (known[sum_name(neuron.name)], known[neuron.name]), strict=True
        ):
            rows: Formula = array(
                "reshape", operand, shape=(ROWS if operand.has_rows else 1, count)
            )
            if not operand.has_rows:
                rows = apply("+", rows, 0 * array("take", Variable(X), places=(0,), axis=1))
            found.append(Equation(name, rows, (neuron.name,)))
        blocks.append(LayerNames(tuple(entry_names(neuron.name, neuron.shape)), *names))
    return found, blocks


def _on_each_row(formula: Formula, matrices: Sequence[str]) -> Formula:
    """A formula that names none of them is a constant, which must still have its rows."""
    if set(matrices).isdisjoint(names_in(written_out(formula))):
        return apply("+", formula, 0 * Variable(matrices[0]))
    return formula
