"""What each weight and bias is called, in figures, proofs, traces and sliders alike."""

import re
import unicodedata
from collections import Counter
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from netlang.ir.network import Network, Parameter, Slot
from netlang.ir.quoting import in_option


class Name(NamedTuple):
    """w₃ is the stem `w` with the subscript `3`. A name that the author chose is all stem."""

    stem: str
    subscript: str = ""
    superscript: str = ""  # only in a generic net, which can be drawn but not run
    sign: int = 1  # −1 for a threshold, which is the bias negated
    place: str = ""  # as `--set` spells it: y.x3, y.bias, y.threshold, or the author's name

    @property
    def word(self) -> str:
        return self.stem + self.subscript

    @property
    def caption(self) -> str:
        """For a list of numbers with no figure beside it: `w3 (y.x3)`."""
        return self.word if self.word == self.place else f"{self.word} ({self.place})"


class Names:
    """A lone neuron has w₀ for its bias and wᵢ for the i-th input, as in the textbooks.

    In a larger net the edges are numbered through, and the i-th neuron has bᵢ or θᵢ. An edge
    whose label is a name goes by that. No two numbers get the same name, nor one a node's.
    """

    def __init__(self, network: Network) -> None:
        self._network = network
        self._generic_ends = {last for _, _, last in network.generic}
        self._edges_before = [0, *accumulate(len(n.sources) for n in network.neurons)]
        self._edge_numbers: dict[str, dict[str, int]] = {}

    def of(self, key: Parameter) -> Name:
        if not isinstance(key, Slot):
            return Name(key, place=in_option(key))
        if key in self._labels and self._in_use[_as_read(self._labels[key])] == 1:
            return Name(self._labels[key], place=str(key))
        name = self._of_bias(key.neuron) if key.source is None else self._of_edge(key, key.source)
        if name.stem == "θ":
            return name._replace(sign=-1, place=f"{in_option(key.neuron)}.threshold")
        return name._replace(place=str(key))

    def _of_bias(self, neuron: str) -> Name:
        network = self._network
        stem = "θ" if network.neuron(neuron).shows_threshold else "b"
        if len(network.neurons) == 1:
            return self._free("θ" if stem == "θ" else "w", 0)
        if network.generic:
            return Name(stem, self._in_column(neuron), f"({self._column(neuron)})")
        return self._free(stem, network.index[neuron] - len(network.inputs) + 1)

    def _of_edge(self, slot: Slot, source: str) -> Name:
        network = self._network
        if len(network.neurons) == 1:
            if source in self._generic_ends:
                return Name("w", self._in_column(source))
            return self._free("w", network.index[source] + 1)
        if network.generic:  # counting would pass over the nodes that ⋮ stands for
            ends = [index for index in map(self._in_column, (slot.neuron, source)) if index]
            comma = "," if any(len(index) > 1 for index in ends) else ""
            start, end = self._column(source), self._column(slot.neuron)
            layer = f"({end})" if start + 1 == end else f"({end},{start})"
            return Name("w", comma.join(ends), layer)
        if slot.neuron not in self._edge_numbers:
            first = self._edges_before[network.index[slot.neuron] - len(network.inputs)] + 1
            sources = network.neuron(slot.neuron).sources
            self._edge_numbers[slot.neuron] = {name: i for i, name in enumerate(sources, first)}
        return self._free("w", self._edge_numbers[slot.neuron][source])

    def _free(self, stem: str, number: int) -> Name:
        """A number that is in use moves on by more than there are, and so meets no other."""
        name = Name(stem) if (stem, number) == ("θ", 0) else Name(stem, str(number))
        network = self._network
        while name.word in self._in_use:
            number += 1 + max(self._edges_before[-1], len(network.inputs), len(network.neurons))
            name = Name(stem, str(number))
        return name

    def _column(self, node: str) -> int:
        return self._network.neuron(node).column if self._network.is_neuron(node) else 0

    def _in_column(self, node: str) -> str:
        """The 2 of h2 or the n of xn. Where those do not tell a column's nodes apart, its place."""
        column = self._network.columns[self._column(node)]
        own = [n[-1] if n in self._generic_ends else re.sub(r".*\D", "", n) for n in column]
        position = column.index(node)
        if len(set(own)) == len(own) and (all(own) or len(own) == 1):
            return own[position]
        return node if node in self._generic_ends else str(position + 1)

    @cached_property
    def _labels(self) -> dict[Slot, str]:
        """The edges' labels that are names, such as `α`, `w₁₂` or `$v_1$`."""
        found = {}
        for neuron in self._network.neurons:
            for source, look in zip(neuron.sources, neuron.edge_looks, strict=False):
                word = re.sub("[${}]", "", unicodedata.normalize("NFKC", look.label or ""))
                if word.isidentifier():
                    found[Slot(neuron.name, source)] = word
        return found

    @cached_property
    def _in_use(self) -> Counter[str]:
        network = self._network
        words = [*network.index, *{*network.named, *network.symbols}, *self._labels.values()]
        return Counter(map(_as_read, words))


def _as_read(word: str) -> str:
    """`w_1` and `w1` are both set as w₁."""
    return word.replace("_", "")
