"""What each weight and bias is called, in figures, proofs, traces and sliders alike."""

import re
import unicodedata
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from netlang.ir.network import Network, Parameter, Slot
from netlang.ir.recurrent import one_step
from netlang.ir.words import LOWERED, RAISED, in_option


class ParameterName(NamedTuple):
    """w₃ is the stem `w` with the subscript `3`. A name that the author chose is all stem."""

    stem: str
    subscript: str = ""
    superscript: str = ""  # the layer, as "(2)"
    sign: int = 1  # −1 for a threshold, which is the bias negated
    place: str = ""  # as `--set` spells it: y.x3, y.bias, y.threshold, or the author's name

    @property
    def word(self) -> str:
        if self.superscript:
            low, high = self.subscript.translate(LOWERED), self.superscript.translate(RAISED)
            return self.stem + low + high
        return self.stem + self.subscript.replace(",", "_")

    @property
    def caption(self) -> str:
        """For a list of numbers with no figure beside it: `w3 (y.x3)`."""
        return self.word if self.word == self.place else f"{self.word} ({self.place})"


class Names:
    """A lone neuron has w₀ for its bias and wᵢ for the i-th input, as in the textbooks.

    In a larger net, w₂₁⁽³⁾ leads into neuron 2 of layer 3 from node 1, as in that layer's matrix,
    and the neuron has b₂⁽³⁾ or θ₂⁽³⁾. An edge whose label is a name goes by that. No two numbers
    get the same name, nor one a node's.
    """

    def __init__(self, network: Network) -> None:
        self._earlier = {delay.name: delay.shown for delay in network.delays}
        self._network = one_step(network) if network.delays else network

    def of(self, key: Parameter) -> ParameterName:
        if not isinstance(key, Slot):
            return self._shared.get(key, ParameterName(key))._replace(place=in_option(key))
        if key.source in self._earlier:
            return self.of(Slot(key.neuron, self._earlier[key.source]))._replace(place=str(key))
        if key in self._labels and self._in_use[_as_read(self._labels[key])] == 1:
            return ParameterName(self._labels[key], place=str(key))
        name = self._of_bias(key.neuron) if key.source is None else self._of_edge(key, key.source)
        if name.stem == "θ":
            return name._replace(sign=-1, place=f"{in_option(key.neuron)}.threshold")
        return name._replace(place=str(key))

    def _of_bias(self, neuron: str) -> ParameterName:
        network = self._network
        stem = "θ" if network.neuron(neuron).shows_threshold else "b"
        if len(network.neurons) == 1:
            return self._free("θ" if stem == "θ" else "w", 0)
        return self._layered(stem, self._indices[neuron], f"({network.column_of(neuron)})")

    def _of_edge(self, slot: Slot, source: str) -> ParameterName:
        network = self._network
        if len(network.neurons) == 1:
            if source in self._network.generic_ends:
                return ParameterName("w", self._indices[source])
            return self._free("w", network.index[source] + 1)
        ends = [self._indices[node] for node in (slot.neuron, source) if self._indices[node]]
        comma = "," if any(len(index) > 1 for index in ends) else ""
        start, end = network.column_of(source), network.column_of(slot.neuron)
        layer = f"({end})" if start + 1 == end else f"({end},{start})"
        return self._layered("w", comma.join(ends), layer)

    def _layered(self, stem: str, index: str, layer: str) -> ParameterName:
        """The only layer needs no number, unless the name would then be in use."""
        name = ParameterName(stem, index)
        if len(self._network.columns) == 2 and _as_read(name.word) not in self._in_use:
            return name
        return ParameterName(stem, index, layer)

    def _free(self, stem: str, number: int) -> ParameterName:
        """A number that is in use moves on by more than there are, and so meets no other."""
        name = (
            ParameterName(stem) if (stem, number) == ("θ", 0) else ParameterName(stem, str(number))
        )
        network = self._network
        while name.word in self._in_use:
            number += 1 + len(network.inputs)
            name = ParameterName(stem, str(number))
        return name

    @cached_property
    def _shared(self) -> dict[str, ParameterName]:
        """The numbers that an unrolled net's steps share are called as in one step."""
        recurrent = self._network.unrolled_from
        if recurrent is None:
            return {}
        from netlang.ir.unrolling import shared_numbers

        names, found = Names(recurrent), {}
        taken = self._in_use.keys() - map(_as_read, self._labels.values())
        for slot, symbol in shared_numbers(recurrent).items():
            name = names.of(slot)
            if _as_read(name.word) not in taken:
                found[symbol.name] = name._replace(sign=1)  # the symbol is θ itself
        return found

    @cached_property
    def _indices(self) -> dict[str, str]:
        """The 2 of h2 or the n of xn. Where those do not tell a column's nodes apart, its place."""
        found: dict[str, str] = {}
        ends = self._network.generic_ends
        for column in self._network.columns:
            own = [node[-1] if node in ends else re.sub(r".*\D", "", node) for node in column]
            if len(set(own)) < len(own) or (len(own) > 1 and not all(own)):
                own = [node if node in ends else str(i) for i, node in enumerate(column, 1)]
            found.update(zip(column, own, strict=True))
        return found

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
