"""A net as dense layers, a = f(W·x + b): the one place where neurons become matrices."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from netlang.errors import error
from netlang.ir.complete import CompleteNeuron, complete
from netlang.ir.network import Delay, Network, Neuron
from netlang.ir.recurrent import one_step
from netlang.ir.unrolling import at, shared_numbers
from netlang.ir.words import in_source
from netlang.maths.activations import ACTIVATIONS, Activation
from netlang.maths.numbers import Number, Real, exact, is_finite, real, to_float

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
        if members := group[0].softmax:  # in their own order, since the first of equals wins
            place = {name: i for i, name in enumerate(members)}
            group.sort(key=lambda neuron: place[neuron.name])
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
