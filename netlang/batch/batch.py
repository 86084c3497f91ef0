"""Many rows at once: a program's neurons gathered into layers of matrices.

Every array has three axes: the nodes of a layer, and two for the rows. A truth table spreads its
rows over both, and broadcasting then spares the work on inputs that do not change along one.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from netlang.batch import rounding
from netlang.batch.arrays import Array, product_type, quotient, total, whole_type
from netlang.batch.calls import activate
from netlang.batch.program import Program, ScaledNeuron, is_curve
from netlang.ir.complete import CompleteNeuron
from netlang.ir.layers import DenseLayer, dense_layer, like_neurons
from netlang.maths.numbers import divide, to_float

SAFE = 1e300  # no float sum below this can have overflowed
SPARSE = 0.1  # with a smaller share of a matrix filled, its neurons go a few at a time
SPARSE_FLOATS = 4  # that few, where their sums are floats


class Product(NamedTuple):
    """The weights from some runs of nodes, each run in an earlier array."""

    runs: list[tuple[int, slice]]
    weights: Array


class ArrayLayer(NamedTuple):
    names: tuple[str, ...]
    first: CompleteNeuron  # the others have its activation and its softmax
    exact_products: list[Product]
    float_products: list[Product]
    bias: Array  # whole if there is an exact sum, else float
    divisors: Array | None  # turn an exact sum into a float one, where that is needed
    errors: Array  # how far a float sum may be off, per unit of size


@dataclass
class NodeValues:
    arrays: list[Array]  # the scaled values of the inputs, and then of each layer
    ties: dict[int, Array] = field(default_factory=dict)  # for a node, the rows where it ties
    doubts: list[Any] = field(default_factory=list)  # rows that the interpreter must work out


class Batch:
    def __init__(
        self, program: Program, inputs: Sequence[Sequence[str]], unit: int = 1, largest: int = 1
    ) -> None:
        """`inputs` names the nodes of each array of inputs, and `largest` bounds exact ones."""
        self.program, self.unit, self.largest = program, unit, max(unit, largest)
        self.where = places(inputs)
        self._bounds = rounding.Bounds(program.network.input_names)
        self.layers: list[ArrayLayer] = []
        with np.errstate(all="ignore"):
            for position, neurons in enumerate(self._groups(), len(inputs)):
                self.layers.append(self._layer([program.step(n.name) for n in neurons]))
                self.where.update({n.name: (position, i) for i, n in enumerate(neurons)})
        # Whether a rounding error could change a result by a jump.
        self.has_jumps = any(
            (step.rounds and step.is_threshold) or rounding.jumps(step.exact.activation)
            for step in program.steps
        )

    def evaluate(self, inputs: Sequence[Array], size: float) -> NodeValues:
        """`size` is at least 1 and at least as large as any input."""
        found, index = NodeValues(list(inputs)), self.program.network.index
        with np.errstate(all="ignore"):
            for layer in self.layers:
                z, activation = _sums(layer, found.arrays), layer.first.activation
                is_float = z.dtype.kind == "f"
                if is_float and not self._bounds.reach * size < SAFE:
                    _measure(z, found)
                if activation.is_threshold and is_float:
                    found.doubts.append(~(abs(z) > layer.errors * size).all(axis=0))
                elif activation.is_threshold and not z.all():
                    found.ties.update(zip(map(index.__getitem__, layer.names), z == 0, strict=True))
                if self.has_jumps and _is_probed(layer.first):
                    doubts, size = rounding.probe(activation, z, layer.errors, size)
                    found.doubts += doubts
                    output = z
                else:
                    output = activate(activation, z, bool(layer.first.softmax))
                if activation.is_threshold and self.unit != 1:
                    output = output.astype(whole_type(self.unit)) * self.unit
                if is_float and not rounding.is_bounded(activation):
                    size = max(size, _measure(output, found))
                found.arrays.append(output)
        return found

    def _groups(self) -> Iterator[list[CompleteNeuron]]:
        """Like neurons, as many at a time as are densely connected."""
        step = self.program.step
        for group in like_neurons(self.program.net.neurons, lambda n: step(n.name).rounds):
            steps, size = [step(neuron.name) for neuron in group], len(group)
            edges = [source for s in steps for source in s.exact.sources + s.rounded.sources]
            sources = set(edges)
            passes = size * len({self.where[source][0] for source in sources})
            if (
                len(edges) <= max(1.5 * passes, SPARSE * size * len(sources))
                and not group[0].softmax
            ):
                is_float = steps[0].rounds and not any(s.exact.sources for s in steps)
                size = SPARSE_FLOATS if is_float else 1
            yield from (group[start : start + size] for start in range(0, len(group), size))

    def _layer(self, steps: list[ScaledNeuron]) -> ArrayLayer:
        unit, rounds = self.unit, steps[0].rounds
        bound = self.largest * max(max(s.bound, self.program.bounds[s.exact.name]) for s in steps)
        exact = dense_layer([step.exact for step in steps], self.where)
        in_floats = rounds and bound >= 2**63 and all(map(self._rounds_well, steps))
        wholes, floats, divisors, errors = [], [], None, np.empty(0)
        if exact.sources and not in_floats:
            matrix = np.array(exact.weights, whole_type(bound))
            wholes = self._products(exact.sources, matrix, product_type(bound))
        if rounds:
            rounded = dense_layer([step.rounded for step in steps], self.where)
            matrix = _floats(rounded)
            errors = self._bounds.add(steps, rounded.sources, matrix)
            if in_floats and exact.sources:
                rounded = dense_layer([self._in_floats(step) for step in steps], self.where)
                matrix = _floats(rounded)
            floats = self._products(rounded.sources, matrix, float)
        if rounds and not wholes:
            bias = _column([divide(int(step.exact.bias), step.scale) for step in steps], float)
        else:
            bias = _column([bias * unit for bias in exact.biases], whole_type(bound))
            divisors = _column([s.scale * unit for s in steps], object) if rounds else None
        return ArrayLayer(exact.names, steps[0].exact, wholes, floats, bias, divisors, errors)

    def _rounds_well(self, step: ScaledNeuron) -> bool:
        """Trained weights have too many digits for 64 bits, but are small, so floats will do."""
        divisor = step.scale * self.unit
        return divisor < 2**900 and step.bound * self.largest < divisor << 20

    def _in_floats(self, step: ScaledNeuron) -> CompleteNeuron:
        exact, rounded, divisor = step.exact, step.rounded, step.scale * self.unit
        weights = (*rounded.weights, *(weight / divisor for weight in exact.weights))
        return rounded._replace(sources=rounded.sources + exact.sources, weights=weights)  # type: ignore[arg-type]

    def _products(self, sources: Sequence[str], matrix: Array, dtype: Any) -> list[Product]:
        """The matrix cut into a product for each array that its sources are in."""
        spots = [self.where[source] for source in sources]
        widths = [len(list(run)) for _, run in groupby(array for array, _ in spots)]
        if matrix.dtype.kind == "f" and len(widths) > 2:  # one product, of rows gathered from all
            widths = [len(spots)]
        products: list[Product] = []
        stop = 0
        for width in widths:
            start, stop = stop, stop + width
            if width == 1 or (width == 2 and len(matrix) == 1 and matrix.dtype.kind != "f"):
                # A gate adds its few small integers sooner than it converts them.
                products += (Product(_runs([spots[i]]), matrix[:, [i]]) for i in range(start, stop))
            else:
                weights = matrix[:, start:stop].astype(dtype)
                products.append(Product(_runs(spots[start:stop]), weights))
        return products


def places(arrays: Sequence[Sequence[str]]) -> dict[str, tuple[int, int]]:
    """For each node, its array and its index there."""
    return {name: (a, i) for a, names in enumerate(arrays) for i, name in enumerate(names)}


def _is_probed(neuron: CompleteNeuron) -> bool:
    return is_curve(neuron.activation) and not neuron.softmax


def _runs(spots: list[tuple[int, int]]) -> list[tuple[int, slice]]:
    runs: list[tuple[int, slice]] = []
    for array, row in spots:
        is_next = runs and (runs[-1][0], runs[-1][1].stop) == (array, row)
        runs.append((array, slice(runs.pop()[1].start if is_next else row, row + 1)))
    return runs


def _floats(layer: DenseLayer[CompleteNeuron]) -> Array:
    return np.array([list(map(to_float, row)) for row in layer.weights], float)


def _column(values: list[Any], dtype: Any) -> Array:
    return np.array(values, dtype).reshape(-1, 1, 1)


def _measure(values: Array, found: NodeValues) -> float:
    """A bound on them, in one quick pass. Rows that are not finite are put in doubt."""
    squares = np.vdot(values, values)
    if squares < SAFE:
        return math.sqrt(squares)
    found.doubts.append(~np.isfinite(values).all(axis=0))
    return math.inf


def _sums(layer: ArrayLayer, arrays: list[Array]) -> Array:
    """A new array, which the activation may overwrite."""
    bias = layer.bias
    if bias.dtype.kind != "f":
        products = (_product(each, arrays) for each in layer.exact_products)
        bias = total([bias.copy(), *(each.astype(bias.dtype, copy=False) for each in products)])
        if layer.divisors is None:
            return bias
        bias = quotient(bias, layer.divisors)
    if not layer.float_products:
        return bias.copy()
    first, *more = (_product(each, arrays) for each in layer.float_products)
    z = total([first, *more]) if more else first
    return np.add(z, bias, out=z if bias.size == len(bias) else None)


def _product(product: Product, arrays: list[Array]) -> Any:
    weights, pieces = product.weights, [arrays[array][rows] for array, rows in product.runs]
    shapes = {piece.shape[1:] for piece in pieces}
    if len(shapes) > 1:
        shape = np.broadcast_shapes(*shapes)
        pieces = [np.broadcast_to(piece, (len(piece), *shape)) for piece in pieces]
    sources = np.concatenate(pieces) if len(pieces) > 1 else pieces[0]
    sources = sources.astype(weights.dtype, copy=False)
    if len(sources) == 1:
        return weights[:, :, None] * sources
    return (weights @ sources.reshape(len(sources), -1)).reshape(-1, *sources.shape[1:])
