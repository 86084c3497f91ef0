"""The gradients on a diagram: at each node and each weight, with a key to their colour."""

import math
from collections import Counter
from collections.abc import Iterator

from netlang.document.notation import Partial
from netlang.document.numbers import as_number, brief
from netlang.engine.gradient import Gradient
from netlang.engine.loss import LOSSES
from netlang.errors import Diagnostic, note
from netlang.explain.gradient import Grad, asked, read_targets
from netlang.explain.symbols import Symbols
from netlang.figures.diagram.diagram import NOTE, NUMBER, Diagram, Link, Node, Phrase
from netlang.figures.scene import Key
from netlang.figures.text import Spelt, filled, phrase
from netlang.ir.lowering import has_sum
from netlang.ir.network import Network, Neuron, Parameter, Slot, Value, parameter_in
from netlang.maths.formula import Formula, Variable, apply
from netlang.maths.numbers import Real, is_finite
from netlang.options import DrawOptions, GradOptions

IN_A_LINE, MOST_LISTED = 3, 36  # gradients below an unrolled net


class Gradients:
    """With `symbolic` there is no answer, and they have their names alone."""

    def __init__(self, network: Network, options: DrawOptions) -> None:
        question, answer = asked(network, GradOptions.among(vars(options)))
        self.question, self.answer = question, answer
        self._network, self._options = network, options
        self._targets = answer.targets if answer else {}
        if options.target is not None:  # which are given, even where nothing is worked out
            self._targets = read_targets(options.target, network)
        self._symbols = Symbols(network)
        self._found = answer.gradient if answer else Gradient({}, {}, {})
        self._of = self._symbols.loss if question.loss else self._symbols.node(question.nodes[0])
        self._behind = {neuron.name for neuron in network.behind(question.nodes)}
        self._uses: Counter[Parameter] = Counter()
        for neuron in network.neurons:
            self._uses.update(parameter_in(*slot)[0] for slot in neuron.slots())
            self._uses.update(list(neuron.named_in_formula()))
        self.keys: dict[Parameter, set[Key]] = {}  # where each number's gradient is written

    def notes(self) -> list[Diagnostic]:
        """Of kinks, where a slope is a choice."""
        found = Grad(self.question, self.answer).notes()
        if self._network.unrolled_from and len(self._network.parameters) > MOST_LISTED:
            found.append(note("the gradients by the weights are too many to list on the figure"))
        return found

    def add_to(self, diagram: Diagram, crowded: set[int]) -> None:
        """The weights and biases of `crowded` columns go without."""
        is_unrolled = self._network.unrolled_from is not None
        for i, column in enumerate(diagram.columns):
            for node in column:
                if node.key.kind == "node":
                    self._at_node(node, has_room=i not in crowded and not is_unrolled)
        if is_unrolled:
            diagram.footer.extend([*self._of_all_steps(), *self._key(has_edges=False)])
            return
        for link in (link for link in diagram.links if link.key.kind != "dots"):
            neuron = self._network.neuron(str(link.key.node))
            if neuron.formula is None and neuron.column not in crowded:
                self._at_link(link, neuron)
        diagram.footer.extend(self._key(any(link.gradient for link in diagram.links)))

    def _at_node(self, node: Node, has_room: bool) -> None:
        name, symbols = str(node.key.node), self._symbols
        by_value = self._stated(Partial(self._of, symbols.node(name)), self._found.nodes.get(name))
        if not self._network.is_neuron(name):
            node.notes.append(_note(Key("node", name, is_gradient=True), by_value))
            return
        neuron = self._network.neuron(name)
        if name in self._targets:
            target = self._stated(symbols.target(name), self._targets[name])
            node.notes.append(_note(Key("target", name), target))
        if name in self._behind and has_sum(neuron):
            delta = self._stated(symbols.delta(name), self._found.sums.get(name))
            node.notes.append(_note(Key("sum", name, is_gradient=True), delta))
        elif name in self._behind and symbols.node(name) != self._of:
            node.notes.append(_note(Key("node", name, is_gradient=True), by_value))
        for number in () if self._network.unrolled_from else sorted(neuron.named_in_formula()):
            key = self._kept(number, Key("weight", name, number))
            node.notes.append(_note(key, self._stated(self._by(number), self._slope(number))))
        if has_room and neuron.formula is None and neuron.has_bias:
            self._at_bias(node, neuron)

    def _of_all_steps(self) -> Iterator[Phrase]:
        """Every step has the same numbers, so the gradient by each is stated once."""
        numbers = list(self._network.parameters)
        for start in range(0, len(numbers) if len(numbers) <= MOST_LISTED else 0, IN_A_LINE):
            own = numbers[start : start + IN_A_LINE]
            stated = [self._stated(self._by(number), self._slope(number)) for number in own]
            words = [part for each in stated for part in (",   ", each)][1:]
            yield _note(self._kept(own[-1], Key("footer", str(own[-1]))), *words)

    def _at_bias(self, node: Node, neuron: Neuron) -> None:
        """Below the bias, or by name if the bias has no number to write. Else it has an edge."""
        options, key, slot = self._options, Key("bias", neuron.name), Slot(neuron.name)
        number, _ = parameter_in(slot, neuron.bias)
        if node.notes and node.notes[0].key == key:
            sign = -1 if neuron.shows_threshold else 1
            words = self._in_brackets(slot, neuron.bias, sign).set(NOTE)
            node.notes.insert(1, Phrase(self._kept(number, key), words))
        elif (options.show_bias or options.style) in ("label", "layers"):
            stated = self._stated(self._by(number), self._slope(number))
            node.notes.append(_note(self._kept(number, key), stated))

    def _at_link(self, link: Link, neuron: Neuron) -> None:
        slot = Slot(neuron.name, link.key.source)
        if slot.source is not None or neuron.has_bias:
            written = dict(neuron.slots())[slot]
            link.gradient = self._in_brackets(slot, written, 1).set(NUMBER)
            self._kept(parameter_in(slot, written)[0], link.key)

    def _in_brackets(self, slot: Slot, written: Value, shown_sign: int) -> Spelt:
        """Brackets keep it apart from its weight in print, and for those who see no colour."""
        number, sign = parameter_in(slot, written)
        slope, words = self._slope(number), self._by(number)
        is_own = sign * self._symbols.sign(number) == shown_sign and self._uses[number] == 1
        if slope is not None:  # it needs its name unless it is by the very number that is shown
            words = self._number(slope) if is_own else self._stated(words, slope)
        return phrase("[", words, "]")

    def _key(self, has_edges: bool) -> list[Phrase]:
        lines, loss, symbols = [], self.question.loss, self._symbols
        if loss:
            kind = f"{loss.name} loss " if loss.name in LOSSES else "loss "
            value = self._stated(self._of, self.answer.value if self.answer else None)
            lines.append(_note(Key("loss"), kind, value))
        meanings = [phrase("gradients of ", self._of)]
        if has_edges:
            meanings.append(phrase("[", Partial(self._of, Variable("w")), "] at each weight"))
        if any(has_sum(self._network.neuron(name)) for name in self._behind):
            z, delta = symbols.letter("z", "s", "net"), symbols.letter("δ", "Δ", "delta")
            meanings.append(phrase(apply("==", delta, Partial(self._of, z)), " for a sum ", z))
        meanings[:-1] = [meaning.then(phrase(","), "") for meaning in meanings[:-1]]
        key, room = Key("footer", is_gradient=True), self._options.width or math.inf
        return lines + [Phrase(key, line) for line in filled(meanings, NOTE, room)]

    def _kept(self, number: Parameter, key: Key) -> Key:
        key = key._replace(is_gradient=True)
        self.keys.setdefault(number, set()).add(key)
        return key

    def _by(self, number: Parameter) -> Formula:
        return Partial(self._of, self._symbols.number(number))

    def _slope(self, number: Parameter) -> Real | None:
        slope = self._found.numbers.get(number)
        return None if slope is None else self._symbols.sign(number) * slope

    def _number(self, value: Real) -> Formula:
        return as_number(brief(value, self._options.digits))

    def _stated(self, symbol: Formula, value: Real | None) -> Formula:
        if value is None or not is_finite(value):
            return symbol
        return apply("==", symbol, self._number(value))


def _note(key: Key, *words: str | Formula) -> Phrase:
    return Phrase(key, phrase(*words).set(NOTE))
