"""A net as dense layers, a = f(W·x + b): the one place where neurons become matrices."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from netlang.ir.complete import CompleteNeuron
from netlang.ir.network import Neuron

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


def dense_layer(neurons: Sequence[AnyNeuron], order: Mapping[str, Any]) -> DenseLayer[AnyNeuron]:
    """These neurons as one layer. `order` gives each source its rank, as `Network.index` does."""
    sources = {source for neuron in neurons for source in neuron.sources}
    return DenseLayer(neurons, tuple(sorted(sources, key=order.__getitem__)))


def like_neurons(
    neurons: Iterable[AnyNeuron], kind: Callable[[AnyNeuron], Hashable] = type
) -> Iterable[list[AnyNeuron]]:
    """Grouped by column, activation and softmax, and by any `kind` that the caller tells apart."""
    groups: dict[Hashable, list[AnyNeuron]] = {}
    for neuron in neurons:
        key = neuron.column, neuron.activation, neuron.softmax[:1], kind(neuron)
        groups.setdefault(key, []).append(neuron)
    return groups.values()


def dense_layers(
    neurons: Iterable[AnyNeuron], order: Mapping[str, int], most_sparse: int
) -> Iterator[DenseLayer[AnyNeuron]]:
    """Each after its sources. Like neurons with unlike sources go `most_sparse` at a time,
    since one wide matrix for them would be mostly zeros."""
    for group in like_neurons(neurons):
        is_dense = group[0].softmax or all(n.sources == group[0].sources for n in group)
        size = len(group) if is_dense else most_sparse
        for start in range(0, len(group), size):
            yield dense_layer(group[start : start + size], order)
