"""What is written in and beside each node of a diagram."""

from collections.abc import Mapping

from netlang.diagram import captions, formulas, text
from netlang.diagram.diagram import CAPTION, NAME, NOTE, NUMBER, Node, Phrase
from netlang.diagram.keys import Key
from netlang.diagram.wording import Wording, activation
from netlang.diagram.working import Working
from netlang.document.numbers import fixed
from netlang.ir.network import Neuron
from netlang.maths.formula import Formula
from netlang.maths.numbers import Number


class Nodes:
    """If `is_layered`, a column's caption names the activation that its neurons share."""

    def __init__(
        self, wording: Wording, row: Working, formulas: Mapping[str, Formula], is_layered: bool
    ) -> None:
        network = self.network = wording.network
        self.options, self.wording, self.row = wording.options, wording, row
        self.formulas, self.is_layered = formulas, is_layered
        self.is_classroom = self.options.style == "perceptron"
        self.kind = captions.shared_activation(network, tuple(network.index))
        self.in_formulas = {s for name in self.formulas for s in network.neuron(name).sources}
        self.colors = {
            name: layer.look.color
            for layer in network.layers
            if layer.look.color
            for name in layer.members
        }

    def node(self, name: str) -> Node:
        network = self.network
        role = "output" if name in network.outputs else "hidden"
        node = Node(Key("node", name), role if network.is_neuron(name) else "input")
        node.color = network.node(name).look.color or self.colors.get(name)
        value = self._value(Key("value", name), self.row.values.get(name))
        if name in self.formulas:
            return self._with_formula(node, network.neuron(name), value)
        if node.role != "input" and self.is_classroom:
            return self._in_classroom_style(node, network.neuron(name), value)
        if not self._is_inner(name):
            node.lines.append(Phrase(node.key, self.wording.node(name, NAME)))
        if value:
            node.lines.append(value)
        if node.role != "input" and (kind := network.neuron(name).activation):
            column = network.columns[network.neuron(name).column]
            if not (self.kind or (self.is_layered and captions.shared_activation(network, column))):
                word = text.plain(activation(kind), NOTE)
                node.notes.append(Phrase(Key("activation", name), word))
        return node

    def _with_formula(self, node: Node, neuron: Neuron, value: Phrase | None) -> Node:
        """Its sign or its formula is inside. Beside it are its name, and what a sign leaves out."""
        formula = self.formulas[neuron.name]
        key, sign = Key("sum", neuron.name), formulas.sign(formula)
        notes = [self.wording.node(neuron.name, CAPTION)]
        if sign is None:
            inside = formulas.lines(formula, self.network, CAPTION)
        else:
            inside = [text.plain(sign, CAPTION if sign[0].isalpha() else NAME + 2)]
            if not formulas.sign_says_all(formula, neuron):
                first, *rest = formulas.lines(formula, self.network, CAPTION)
                notes = [text.joined(notes[0], " = ", first), *rest]
        node.lines = [Phrase(key, line) for line in inside]
        if value:
            node.lines.append(value)
        node.notes = [Phrase(node.key, line) for line in notes]
        if neuron.activation and neuron.activation.slope not in (None, 0, 1):
            word = text.plain(activation(neuron.activation), NOTE)  # which tells its slope
            node.notes.append(Phrase(Key("activation", neuron.name), word))
        named = self.wording.named(neuron)
        node.notes += [Phrase(Key("weight", neuron.name), line) for line in named]
        return node

    def _in_classroom_style(self, node: Node, neuron: Neuron, value: Phrase | None) -> Node:
        name, is_last = neuron.name, self._is_last(neuron.name)
        node.lines = [Phrase(node.key, text.plain("Σ", NAME + 2))]
        if total := self._value(Key("total", name), self.row.sums.get(name)):
            node.lines.append(total)
        word = activation(neuron.activation, in_a_box=True) if neuron.activation else "?"
        node.box = Phrase(Key("activation", name), text.plain(word, NAME - 1))
        called = Phrase(node.key, self.wording.node(name, NAME if is_last else CAPTION))
        if value and self.options.reveal:  # apart, since the name is there before the value
            if not self._is_inner(name):
                stated = text.joined(self.wording.node(name, NUMBER), " = ", value.text)
                value = value._replace(text=stated)
            node.notes.append(value)
            value = None
        elif value:
            called = Phrase(value.key, text.joined(called.text, " = ", value.text))
        if is_last:
            node.result = called
        elif not self._is_inner(name):
            node.notes.insert(0, called)
        elif value:
            node.notes.append(value)
        return node

    def _is_last(self, name: str) -> bool:
        return name in self.network.outputs and not any(
            name in neuron.sources for neuron in self.network.neurons
        )

    def _is_inner(self, name: str) -> bool:
        """A neuron inside a part, such as `sum.n`. Like a gate in a circuit, it goes unnamed."""
        node = self.network.node(name)
        is_in_part = isinstance(node, Neuron) and node.part is not None
        is_mentioned = name in self.network.outputs or name in self.in_formulas
        return is_in_part and node.look.label is None and not is_mentioned

    def _value(self, key: Key, value: Number | float | None) -> Phrase | None:
        if value is None:
            return None
        return Phrase(key, text.number(fixed(value, self.options.digits, is_crowded=True), NUMBER))
