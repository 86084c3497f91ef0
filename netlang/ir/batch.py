"""A net's equations for a batch of examples, each of which is a row of the matrix X.

Neurons go layer by layer: Z = X·Wᵀ + b, and then A = f(Z). Arrays get a first axis that counts
the examples. Either way, all that takes many rows at once reads the same `Batch`.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, groupby
from typing import NamedTuple

from netlang.ir.complete import CompleteNeuron
from netlang.ir.layers import DenseLayer, dense_layers
from netlang.ir.lowering import activated, lowered, sum_name, sum_of
from netlang.ir.network import Network, by_node
from netlang.maths.arrays import Operand, array
from netlang.maths.equations import Equation, made_up
from netlang.maths.formula import Formula, Shape, Tensor, Variable, apply, names_in, written_out
from netlang.maths.shapes import ROWS
from netlang.maths.shaping import batched

X = made_up("X")  # the inputs
Y = made_up("Y")  # the outputs
MOST_SPARSE = 64  # neurons with unlike sources in one matrix


class LayerNames(NamedTuple):
    """Nodes that are worked out together, and the names of their two matrices."""

    nodes: tuple[str, ...]
    sums: str
    values: str


class Batch:
    """Whatever is asked of it comes as a matrix, with a column for each node or entry."""

    def __init__(self, network: Network, columns: Sequence[str]) -> None:
        self.network = network
        self.equations: list[Equation] = []
        self.blocks: list[LayerNames] = []
        self.layers: dict[str, DenseLayer[CompleteNeuron]] = {}  # by the name of its W
        # What exported code takes and gives: one matrix each way, or else the net's own arrays.
        self.inputs: dict[str, Operand] = {}
        self.outputs: dict[str, Operand] = {}
        self._columns: dict[str, tuple[str, ...]] = {}  # the nodes of each matrix
        self._places: dict[str, tuple[str, int]] = {}  # the matrix and the column of each node
        self._taken_out: set[str] = set()
        self._hold(X, columns)

    @cached_property
    def arrays(self) -> dict[str, Tensor]:
        """The weights and biases, by their names in the equations."""
        found = {name: tensor for name, tensor in self.network.arrays if tensor.is_known}
        for name, layer in self.layers.items():
            rows, columns = len(layer.neurons), len(layer.sources)
            found[name] = Tensor((rows, columns), tuple(chain(*layer.weights)))
            found[biases_beside(name)] = Tensor((rows,), layer.biases)
        return found

    def gathered(self, nodes: Sequence[str]) -> Formula:
        """A matrix with a column for each of these."""
        pieces = list(self._pieces(nodes))
        return array("concat", *pieces, axis=1) if pieces[1:] else pieces[0]

    def between_its_ends(self) -> list[Equation]:
        """The equations from `inputs` to `outputs`."""
        return self.equations

    def extend(self, equations: Iterable[Equation]) -> None:
        """With equations about single nodes and their sums, such as those of a claim."""
        for equation in equations:
            named = [name for name in names_in(equation.formula) if name in self._places]
            formula = self._about(equation.formula, named)
            self.equations.append(equation._replace(formula=formula))
            self._taken_out.add(equation.name)
            self._hold(equation.name, [equation.name])

    def _about(self, formula: Formula, nodes: Sequence[str]) -> Formula:
        """Each of its nodes gets an equation of its own, for its one column."""
        nodes = nodes or self._columns[X][:1]
        for name in nodes:
            if name not in self._taken_out:
                self._taken_out.add(name)
                self.equations.append(Equation(name, self.gathered([name]), (name,)))
        return _on_each_row(formula, nodes)

    def _pieces(self, nodes: Sequence[str]) -> Iterator[Formula]:
        for matrix, group in groupby(nodes, lambda node: self._places[node][0]):
            run = tuple(group)
            if run == self._columns[matrix]:
                yield Variable(matrix)
            else:
                places = tuple(self._places[node][1] for node in run)
                yield array("take", Variable(matrix), places=places, axis=1)

    def _hold(self, matrix: str, nodes: Iterable[str]) -> None:
        self._columns[matrix] = tuple(nodes)
        self._places |= {name: (matrix, i) for i, name in enumerate(self._columns[matrix])}

    def _add(self, block: LayerNames, sums: Formula, values: Formula, *about: str) -> None:
        self.equations += [Equation(block.sums, sums, about), Equation(block.values, values, about)]
        self.blocks.append(block)
        self._hold(block.values, block.nodes)
        self._hold(block.sums, map(sum_name, block.nodes))


def batch_of(
    network: Network, neurons: Sequence[CompleteNeuron], given: Sequence[str] = ()
) -> Batch:
    """The neurons that are `given` count as further inputs, and have the last columns of X."""
    if network.has_arrays:
        return _OfArrays(network, neurons)
    return _InLayers(network, neurons, given)


class _InLayers(Batch):
    def __init__(
        self, network: Network, neurons: Sequence[CompleteNeuron], given: Sequence[str]
    ) -> None:
        inputs = [*network.input_names, *given]
        super().__init__(network, inputs)
        self._count = 0
        order = {name: i for i, name in enumerate([*inputs, *(n.name for n in neurons)])}
        for layer in dense_layers(neurons, order, MOST_SPARSE):
            if layer.neurons[0].formula is None or layer.neurons[0].softmax:
                self._layer(layer)
            else:
                for neuron in layer.neurons:
                    self._formula_node(neuron)
        outputs = [name for name in network.outputs if name in order]
        self.inputs[X] = Operand(Variable(X), (len(inputs),), has_rows=True)
        if outputs:
            self.outputs[Y] = Operand(self.gathered(outputs), (len(outputs),), has_rows=True)

    def _layer(self, layer: DenseLayer[CompleteNeuron]) -> None:
        self._count += 1
        block = LayerNames(layer.names, made_up(f"Z{self._count}"), made_up(f"A{self._count}"))
        if all(neuron.formula is None for neuron in layer.neurons):
            # Where no edge leads in, weights of 0 still give it a row for each example.
            layer = DenseLayer(layer.neurons, layer.sources or self._columns[X][:1])
            weights = made_up(f"W{self._count}")
            self.layers[weights] = layer
            sources = self.gathered(layer.sources)
            total = apply("dense", sources, Variable(weights), Variable(biases_beside(weights)))
        else:
            total = array("concat", *map(self._column, layer.neurons), axis=1)
        self._activate(block, total, layer.neurons[0])

    def _formula_node(self, neuron: CompleteNeuron) -> None:
        block = LayerNames((neuron.name,), sum_name(neuron.name), neuron.name)
        self._activate(block, self._column(neuron), neuron)
        self._taken_out.update((neuron.name, block.sums))

    def _column(self, neuron: CompleteNeuron) -> Formula:
        return self._about(sum_of(neuron), neuron.sources)

    def _activate(self, block: LayerNames, total: Formula, first: CompleteNeuron) -> None:
        value = activated(first.activation, Variable(block.sums))
        self._add(block, total, _on_each_row(value, [block.sums]), *block.nodes)


class _OfArrays(Batch):
    def __init__(self, network: Network, neurons: Sequence[CompleteNeuron]) -> None:
        super().__init__(network, network.entries_of(network.input_names))
        inputs = {node.name: node.shape for node in network.inputs}
        columns = by_node(self._columns[X], network.inputs)
        for (name, shape), entries in zip(inputs.items(), columns, strict=True):
            own = array("reshape", self.gathered(entries), shape=(ROWS, *shape))
            self.equations.append(Equation(name, own, (name,)))
        shapes = {name: tensor.shape for name, tensor in network.arrays}
        self._own, known = batched(lowered(neurons), inputs, shapes)
        self.equations += self._own
        self.inputs = {name: known[name] for name in inputs}
        self.outputs = {name: known[name] for name in network.outputs}
        claimed = (name for claim in network.expectations for name in claim.neurons)
        asked = {*network.outputs, *claimed}
        for name in (neuron.name for neuron in neurons if neuron.name in asked):
            names = made_up("matrix", sum_name(name)), made_up("matrix", name)
            block = LayerNames(network.entries_of([name]), *names)
            self._add(block, _as_matrix(known[sum_name(name)]), _as_matrix(known[name]), name)

    def between_its_ends(self) -> list[Equation]:
        return self._own


def _as_matrix(node: Operand) -> Formula:
    shape: Shape = (ROWS if node.has_rows else 1, math.prod(node.shape))
    matrix = array("reshape", node, shape=shape)
    if node.has_rows:
        return matrix
    # It is the same for all examples, and a column of zeros repeats it for each.
    return matrix + 0 * array("take", Variable(X), places=(0,), axis=1)


def biases_beside(weights: str) -> str:
    return weights.replace("W", "b")


def _on_each_row(formula: Formula, matrices: Sequence[str]) -> Formula:
    """A formula that names none of them is a constant, which must still have its rows."""
    if set(matrices).isdisjoint(names_in(written_out(formula))):
        return apply("+", formula, 0 * Variable(matrices[0]))
    return formula
