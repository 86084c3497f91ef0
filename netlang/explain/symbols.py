"""The symbol of each node and number in a worked solution: the one that its figure shows."""

import re
from collections import Counter
from functools import cached_property

from netlang.document import markup
from netlang.document.labels import as_symbol
from netlang.document.notation import Scripted, Unicode
from netlang.ir.names import Names
from netlang.ir.network import Network, Parameter
from netlang.maths.formula import Expression, Variable


class Symbols:
    """The working's own letters, such as z and E, give way to any that the net uses."""

    def __init__(self, network: Network) -> None:
        self._network, self._names = network, Names(network)

    def node(self, name: str) -> Expression:
        """Its label, if that can stand in a formula and means no other node; else its name."""
        return self._labelled.get(name) or self._plain(name)

    def number(self, key: Parameter) -> Expression:
        """A weight, a bias, or a named number or array. See `sign` for a threshold."""
        if isinstance(key, str) and key in self._network.tensors and (own := _of_array(key)):
            return own
        name = self._names.of(key)
        if name.subscript or name.superscript:
            return Scripted(Variable(name.stem), name.subscript, name.superscript)
        return self._plain(name.stem)

    def sign(self, key: Parameter) -> int:
        """−1 where the symbol is θ, which is the bias negated."""
        return self._names.of(key).sign

    def sum(self, neuron: str) -> Expression:
        is_matrix = self._network.neuron(neuron).shape[1:]
        letter = self.letter(*"ZSN") if is_matrix else self.letter("z", "s", "net")
        return Scripted(letter, self.node(neuron))

    def has_delta(self, neuron: str) -> bool:
        """The slope by an array of sums has no letter of its own."""
        return not self._network.neuron(neuron).shape

    def delta(self, neuron: str) -> Expression:
        return Scripted(self.letter("δ", "Δ", "delta"), self.node(neuron))

    def target(self, neuron: str) -> Expression:
        """t for the only output, t₂ for y₂, and else t with the node below it."""
        letter, outputs = self.letter("t", "d", "target"), self._network.outputs
        if outputs == (neuron,):
            return letter
        index = (markup.subscripted(neuron) or ("", ""))[1]
        if index and all(name[0] == neuron[0] for name in outputs) and neuron in outputs:
            return Scripted(letter, index)
        return Scripted(letter, self.node(neuron))

    @cached_property
    def loss(self) -> Expression:
        return self.letter("E", "L", "loss")

    @property
    def rate(self) -> Expression:
        return self.letter("η", "α", "rate")

    def letter(self, *choices: str) -> Expression:
        """The first that the net does not use, with an index or without."""
        return Variable(next((c for c in choices if c not in self._stems), choices[-1]))

    def _plain(self, name: str) -> Expression:
        if len(name) == 2 and any(name[1] == last[1:] for last in self._network.generic_ends):
            return Scripted(Variable(name[0]), name[1])
        return Variable(name)

    @cached_property
    def _stems(self) -> set[str]:
        shown = map(Unicode().write, map(self.node, self._network.index))
        words = [*shown, *self._network.symbols]
        return {re.sub(rf"[\d_^{markup.LOW}{markup.HIGH}].*", "", word) for word in words}

    @cached_property
    def _labelled(self) -> dict[str, Expression]:
        network, write = self._network, Unicode().write
        labels = {node.name: node.look.words for node in network.inputs + network.neurons}
        found = {name: as_symbol(label) for name, label in labels.items() if label}
        uses = Counter(write(found.get(name) or Variable(name)) for name in labels)
        uses.update(write(Variable(name)) for name in network.symbols)
        return {
            name: symbol for name, symbol in found.items() if symbol and uses[write(symbol)] == 1
        }


def _of_array(name: str) -> Expression | None:
    """C1.W is W with C₁ below it, and Wq1 is W with q1 below it."""
    node, _, stem = name.rpartition(".")
    if node and stem.isalpha():
        return Scripted(Variable(stem), Variable(node))
    if re.fullmatch(r"[A-Zb][a-z][0-9]?", name):
        return Scripted(Variable(name[0]), name[1:])
    return None
