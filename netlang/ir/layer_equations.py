"""A net as equations, layer by layer: Z = X·Wᵀ + b, and then A = f(Z).

Every value is a matrix, with a row for each example and a column for each node.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from netlang.ir.complete import CompleteNeuron
from netlang.ir.layers import DenseLayer, dense_layers
from netlang.ir.lowering import activated, sum_name, total_of
from netlang.maths.equations import Equation, made_up
from netlang.maths.formula import Formula, Variable, apply, names_in, written_out

X = made_up("X")  # the inputs
MOST_SPARSE = 64  # neurons with unlike sources in one matrix


class Block(NamedTuple):
    """Nodes that are worked out together, and the names of their two matrices."""

    nodes: tuple[str, ...]
    sums: str
    values: str


class LayerEquations:
    def __init__(self, inputs: Sequence[str], neurons: Sequence[CompleteNeuron]) -> None:
        self.equations: list[Equation] = []
        self.blocks: list[Block] = []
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
        return apply("concat", *pieces) if pieces[1:] else pieces[0]

    def _pieces(self, nodes: Sequence[str]) -> Iterator[Formula]:
        for matrix, group in groupby(nodes, lambda node: self._places[node][0]):
            run = tuple(group)
            if run == self._columns[matrix]:
                yield Variable(matrix)
            else:
                yield apply("take", Variable(matrix), *(self._places[node][1] for node in run))

    def _layer(self, layer: DenseLayer[CompleteNeuron]) -> None:
        self._count += 1
        number, activation = self._count, layer.neurons[0].activation
        block = Block(layer.names, made_up(f"Z{number}"), made_up(f"A{number}"))
        if all(neuron.formula is None for neuron in layer.neurons):
            # Where no edge leads in, weights of 0 still give it a row for each example.
            layer = DenseLayer(layer.neurons, layer.sources or self._inputs[:1])
            weights, biases = made_up(f"W{number}"), made_up(f"b{number}")
            self.arrays |= {weights: layer.weights, biases: layer.biases}
            self.layers[weights] = layer
            sources = self.gathered(layer.sources)
            total = apply("dense", sources, Variable(weights), Variable(biases))
        else:
            total = apply("concat", *map(self._column, layer.neurons))
        if activation.of_layer:
            self._add(block, total, apply(activation.name, Variable(block.sums)))
        else:
            self._add(block, total, activated(activation, Variable(block.sums)))

    def _formula_node(self, neuron: CompleteNeuron) -> None:
        block = Block((neuron.name,), sum_name(neuron.name), neuron.name)
        self._add(block, self._column(neuron), activated(neuron.activation, Variable(block.sums)))
        self._taken_out.add(neuron.name)

    def _column(self, neuron: CompleteNeuron) -> Formula:
        """Its total, in sources that each have an equation of their own."""
        sources = neuron.sources or self._inputs[:1]
        for source in sources:
            if source not in self._taken_out:
                self._taken_out.add(source)
                self.equations.append(Equation(source, self.gathered([source]), (source,)))
        return _on_each_row(total_of(neuron), sources)

    def _add(self, block: Block, total: Formula, value: Formula) -> None:
        self.equations.append(Equation(block.sums, total, block.nodes))
        self.equations.append(
            Equation(block.values, _on_each_row(value, [block.sums]), block.nodes)
        )
        self.blocks.append(block)
        self._columns[block.values] = block.nodes
        self._places |= {node: (block.values, column) for column, node in enumerate(block.nodes)}


def _on_each_row(formula: Formula, matrices: Sequence[str]) -> Formula:
    """A formula that names none of them is a constant, which must still have its rows."""
    if set(matrices).isdisjoint(names_in(written_out(formula))):
        return apply("+", formula, 0 * Variable(matrices[0]))
    return formula
