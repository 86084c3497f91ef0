"""One label for all the edges from one layer to another, in place of one on each of them."""

from collections.abc import Iterator

from netlang.diagram import delays, text
from netlang.diagram.diagram import NAME, NOTE, Phrase
from netlang.diagram.keys import Key
from netlang.diagram.measured import Text
from netlang.diagram.wording import Wording
from netlang.document.notation import Tex, Unicode
from netlang.ir.layers import stack
from netlang.ir.network import Look, Network, Neuron, Value
from netlang.maths.formula import Formula
from netlang.options.hosts import spelt


def symbol(formula: Formula, size: float) -> Text:
    return text.plain(Unicode().write(formula), size, f"${Tex().write(formula)}$", italic=True)


def matrix_name(wording: Wording, start: int, end: int, size: float) -> Text:
    """The author's label for the edges from one column to another, or else W⁽¹⁾ and so on."""
    from netlang.report.matrices import weights_symbol

    label = shared_label(wording.network, start, end)
    return wording.label(label, size) if label else symbol(weights_symbol(start, end), size)


def shared_label(network: Network, start: int, end: int) -> str | None:
    """Where each node of one column feeds each of another, and all under the same label."""
    sources = set(network.columns[start])
    for neuron in map(network.neuron, network.columns[end]):
        if not neuron.edge_looks or neuron.formula is not None or sources - set(neuron.sources):
            return None
    labels = {look.label for look in _looks(network, start, end)}
    return labels.pop() if len(labels) == 1 else None


def shared_color(network: Network, start: int, end: int) -> str | None:
    colors = {look.color for look in _looks(network, start, end)}
    return colors.pop() if len(colors) == 1 else None


def _looks(network: Network, start: int, end: int) -> Iterator[Look]:
    sources = set(network.columns[start])
    for neuron in map(network.neuron, network.columns[end]):
        if not neuron.edge_looks and not sources.isdisjoint(neuron.sources):
            yield Look()
        for source, look in zip(neuron.sources, neuron.edge_looks, strict=False):
            if source in sources:
                yield look


class Bundles:
    """`pairs` are the columns, first and last, whose edges have one label between them."""

    def __init__(self, wording: Wording) -> None:
        self.wording, self.network = wording, wording.network
        mode = wording.options.show_weights
        self.pairs: list[tuple[int, int]] = []
        if mode == "matrix":
            hint = f"leave out {spelt('show_weights', 'matrix')}"
            layers = stack(delays.left_out(self.network), hint)
            self.pairs = [(start, layer.number) for layer in layers for start in layer.links]
        elif mode != "none":
            self.pairs = list(self._labelled())

    def has(self, source: str, neuron: Neuron) -> bool:
        is_delayed = source in self.network.delayed
        return not is_delayed and (self._column(source), neuron.column) in self.pairs

    def says_all(self, weight: Value) -> bool:
        """Whether an edge that is in a bundle has nothing to add to the bundle's label."""
        mode = self.wording.options.show_weights
        return mode == "matrix" or (weight is None and mode != "name")

    def gaps(self) -> list[list[Phrase]]:
        """Edges that skip a column are named in the last gap that they cross."""
        gaps: list[list[Phrase]] = [[] for _ in self.network.columns[1:]]
        for start, end in self.pairs:
            if start == end - 1:
                line = matrix_name(self.wording, start, end, NAME)
            else:
                origin = text.plain(f"layer {start}" if start else "the inputs", NOTE)
                line = text.joined(matrix_name(self.wording, start, end, NOTE), " from ", origin)
            gaps[end - 1].append(Phrase(Key("matrix", column=end), line))
        return gaps

    def _labelled(self) -> Iterator[tuple[int, int]]:
        """A single edge keeps its label to itself."""
        columns = self.network.columns
        for end, names in enumerate(columns[1:], 1):
            starts = set(map(self._column, self.network.neuron(names[0]).sources))
            for start in sorted(starts, reverse=True):
                has_several = len(columns[start]) * len(names) > 1
                if has_several and shared_label(self.network, start, end):
                    yield start, end

    def _column(self, name: str) -> int:
        return self.network.neuron(name).column if self.network.is_neuron(name) else 0
