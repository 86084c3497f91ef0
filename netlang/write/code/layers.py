"""NumPy and PyTorch: a line for each layer, on a matrix X with a row for each case."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from netlang.ir.complete import CompleteNet, CompleteNeuron
from netlang.ir.layers import DenseLayer, dense_layers
from netlang.maths.formula import names_in
from netlang.maths.numbers import Number
from netlang.write.code.notation import NumPy, Torch
from netlang.write.code.script import (
    WIDTH,
    activated,
    identifiers_for,
    named_numbers,
    script,
    sum_of,
    tie_proof,
)
from netlang.write.margin import check_margin

LARGEST = 2**53  # up to here, every whole number is a float
MOST_SPARSE = 64


class Place(NamedTuple):
    """Where a node's values are."""

    matrix: str
    column: int


class Layers:
    """The lines of `forward`. A subclass says how a layer's numbers are kept."""

    def __init__(self, net: CompleteNet, notation: NumPy) -> None:
        self.net, self.network, self.notation = net, net.network, notation
        self.whole = tie_proof(net, LARGEST)
        for neuron in self.whole.too_long:
            check_margin(self.network, neuron, np.float64)
        self.layers = list(dense_layers(self.whole.neurons, self.network.index, MOST_SPARSE))
        self.numbers: list[str] = []  # the lines that hold the weights and biases
        self.body: list[str] = []
        self._places: dict[str, Place] = {}  # a node with none has a variable of its own
        self._widths: dict[str, int] = {}
        self._taken_out: set[str] = set()
        self._count = 0

    def weighted(self, layer: DenseLayer[CompleteNeuron], inputs: str, number: int) -> str:
        raise NotImplementedError

    def array(self, numbers: Iterable[Number]) -> str:
        return self.vector(numbers)

    def forward(self) -> list[str]:
        self._place("X", self.network.input_names)
        for layer in self.layers:
            if layer.neurons[0].softmax or not any(map(_is_formula, layer.neurons)):
                self._layer(layer)
            else:
                for neuron in layer.neurons:
                    value = activated(self.notation, neuron, self._formula(neuron))
                    self.body.append(f"{self.notation.name(neuron.name)} = {value}")
        result = self._gathered(self.network.outputs)
        factors = [self.whole.factors.get(name, 1) for name in self.network.outputs]
        if set(factors) != {1}:
            result += f" / {self.array(factors)}"
        return [*self.body, f"return {result}"]

    def legend(self) -> list[str]:
        inputs = ", ".join(map(self.notation.name, self.network.input_names))
        outputs = ", ".join(map(self.notation.name, self.network.outputs))
        return [f"# Each row of X is {inputs}. Each row of the result is {outputs}."]

    def vector(self, numbers: Iterable[Number]) -> str:
        return f"[{', '.join(map(self.notation.write, numbers))}]"

    def matrix(self, rows: Iterable[Iterable[Number]]) -> str:
        """On one line if it is short, and else with a line for each row."""
        written = list(map(self.vector, rows))
        if sum(map(len, written)) < WIDTH // 2:
            return f"[{', '.join(written)}]"
        return "[\n" + "".join(f"    {row},\n" for row in written) + "]"

    def _layer(self, layer: DenseLayer[CompleteNeuron]) -> None:
        self._count += 1
        if any(map(_is_formula, layer.neurons)):
            total = self._stacked([self._formula(neuron) for neuron in layer.neurons])
        else:
            if not layer.sources:  # its weights are 0, but it needs as many rows as X has
                layer = DenseLayer(layer.neurons, self.network.input_names[:1])
            total = self.weighted(layer, self._gathered(layer.sources), self._count)
        if layer.neurons[0].softmax:
            value = f"{self.notation.helper(layer.neurons[0].activation.name)}({total})"
        else:
            value = activated(self.notation, layer.neurons[0], total)
        matrix = self.notation.identifiers.fresh(f"A{self._count}")
        self.body.append(f"{matrix} = {value}")
        self._place(matrix, layer.names)

    def _formula(self, neuron: CompleteNeuron) -> str:
        for source in neuron.sources:
            if source in self._places and source not in self._taken_out:
                self._taken_out.add(source)
                matrix, column = self._places[source]
                self.body.append(f"{self.notation.name(source)} = {matrix}[:, {column}]")
        total = sum_of(neuron)
        text = self.notation.write(total)
        if set(neuron.sources).isdisjoint(names_in(total)):  # a constant, wanted for each row
            return f"{text} + {self.notation.library}.zeros_like(X[:, 0])"
        return text

    def _place(self, matrix: str, names: Sequence[str]) -> None:
        self._widths[matrix] = len(names)
        self._places.update((name, Place(matrix, i)) for i, name in enumerate(names))

    def _gathered(self, names: Sequence[str]) -> str:
        """A matrix with a column for each of these nodes."""
        pieces = list(self._pieces(names))
        return pieces[0] if len(pieces) == 1 and names[0] in self._places else self._stacked(pieces)

    def _pieces(self, names: Sequence[str]) -> Iterator[str]:
        for matrix, group in groupby(names, self._matrix_of):
            if matrix is None:
                yield from map(self.notation.name, group)
                continue
            columns = [self._places[name].column for name in group]
            if columns == list(range(self._widths[matrix])):
                yield matrix
            elif columns == list(range(columns[0], columns[-1] + 1)):
                yield f"{matrix}[:, {columns[0]}:{columns[-1] + 1}]"
            else:
                yield f"{matrix}[:, {columns}]"

    def _matrix_of(self, name: str) -> str | None:
        return self._places[name].matrix if name in self._places else None

    def _stacked(self, pieces: list[str]) -> str:
        return f"{self.notation.library}.column_stack([{', '.join(pieces)}])"


class NumPyLayers(Layers):
    def weighted(self, layer: DenseLayer[CompleteNeuron], inputs: str, number: int) -> str:
        weights, biases = (self.notation.identifiers.fresh(f"{kind}{number}") for kind in "Wb")
        self.numbers.append(f"{weights} = np.array({self.matrix(layer.weights)}, dtype=float)")
        self.numbers.append(f"{biases} = np.array({self.vector(layer.biases)}, dtype=float)")
        return f"{inputs} @ {weights}.T + {biases}"


class TorchLayers(Layers):
    def weighted(self, layer: DenseLayer[CompleteNeuron], inputs: str, number: int) -> str:
        self.numbers.append(f"self.layer{number} = {self.dense(layer)}")
        return f"self.layer{number}({inputs})"

    def array(self, numbers: Iterable[Number]) -> str:
        return f"{self.notation.helper('tensor')}({self.vector(numbers)})"

    def dense(self, layer: DenseLayer[CompleteNeuron]) -> str:
        self.notation.helper("tensor")
        numbers = f"{self.matrix(layer.weights)}, {self.vector(layer.biases)}"
        return f"{self.notation.helper('dense')}({numbers})"


def write_numpy(net: CompleteNet) -> str:
    notation = NumPy(identifiers_for(net.network))
    layers = NumPyLayers(net, notation)
    for name, value in named_numbers(net.network).items():
        layers.numbers.append(f"{notation.name(name)} = {notation.argument(value)}")
    body = ["X = np.array(X, dtype=float, ndmin=2)", *layers.forward()]
    forward = [*layers.legend(), "def forward(X):", *_indented(body)]
    code = "".join([*notation.definitions.values(), *body])
    if "np.where(" in code and re.search(r"np\.log|np\.sqrt|/|\*\*", code):
        forward.insert(1, '@np.errstate(all="ignore")  # np.where works out both of its branches')
    elif "np.exp(" in code:
        forward.insert(1, '@np.errstate(over="ignore")  # exp may reach inf, and 1 / inf is 0')
    return script(net, layers.whole, notation, _lines(layers.numbers), forward)


def write_torch(net: CompleteNet) -> str:
    notation = Torch(identifiers_for(net.network))
    layers = TorchLayers(net, notation)
    if modules := _sequence(layers, notation):
        model = [*layers.legend(), "model = nn.Sequential(", *_indented(modules), ")"]
        return script(net, layers.whole, notation, model)
    for name, value in named_numbers(net.network).items():
        attribute = f"self.param_{notation.name(name)}"  # a Module has many names of its own
        layers.numbers.append(f"{attribute} = nn.Parameter({notation.argument(value)})")
        layers.body.append(f"{notation.name(name)} = {attribute}")
    forward = [*layers.legend(), "def forward(self, X):", *_indented(layers.forward())]
    start = ["def __init__(self):", *_indented(["super().__init__()", *layers.numbers])]
    model = ["class Model(nn.Module):", *_indented(start), "", *_indented(forward)]
    return script(net, layers.whole, notation, model, ["model = Model()"])


def _sequence(layers: TorchLayers, notation: Torch) -> list[str]:
    """The modules of a net of plain layers, each fed by the one before. Another net has none."""
    before, modules = layers.network.input_names, []
    for layer in layers.layers:
        activation = layer.neurons[0].activation
        module = None if activation.is_argmax else notation.module(activation.function)
        is_plain = layer.sources == before and not any(map(_is_formula, layer.neurons))
        if not is_plain or (module is None and activation.slope != 1):
            return []
        modules.append(f"{layers.dense(layer)},")
        if module:
            modules.append(f"{module},")
        before = layer.names
    return modules if before == layers.network.outputs else []


def _is_formula(neuron: CompleteNeuron) -> bool:
    return neuron.formula is not None


def _lines(texts: Iterable[str]) -> list[str]:
    return [line for text in texts for line in text.split("\n")]


def _indented(texts: Iterable[str]) -> list[str]:
    return [f"    {line}" for line in _lines(texts)]
