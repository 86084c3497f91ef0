"""The forward pass as a student would write it, and the quantities that it is made of."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from netlang.document import markup
from netlang.document.labels import as_symbol
from netlang.document.notation import DOTS, Scripted, Unicode, total
from netlang.document.numbers import rounded
from netlang.document.tree import Equation, Equations
from netlang.engine.forward import Evaluation
from netlang.explain import ties
from netlang.explain.lines import (
    MOST_GUARD_DIGITS,
    Quantity,
    enough_digits,
    in_numbers,
    in_symbols,
    is_exact,
    relation,
    worked,
)
from netlang.ir.names import Names
from netlang.ir.network import Network, Neuron, Parameter, Slot, Value, negate, parameter_in
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.evaluation import EXACT
from netlang.maths.formula import Expression, Formula, Variable, apply, minus, names_in, substituted
from netlang.maths.numbers import Number, real

# The symbol of each node and number in a worked solution: the one that its figure shows.


class Symbols:
    """The working's own letters, such as z and E, give way to any that the net uses."""

    def __init__(self, network: Network) -> None:
        self._network, self._names = network, Names(network)

    def node(self, name: str) -> Expression:
        """Its label, if that can stand in a formula and means no other node; else its name."""
        return self._labelled.get(name) or self._plain(name)

    def number(self, key: Parameter) -> Expression:
        """A weight, a bias or a named number. See `sign` for a threshold."""
        name = self._names.of(key)
        if name.subscript or name.superscript:
            return Scripted(Variable(name.stem), name.subscript, name.superscript)
        return self._plain(name.stem)

    def sign(self, key: Parameter) -> int:
        """−1 where the symbol is θ, which is the bias negated."""
        return self._names.of(key).sign

    def sum(self, neuron: str) -> Expression:
        return Scripted(self.letter("z", "s", "net"), self.node(neuron))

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

    @property
    def loss(self) -> Expression:
        return self.letter("E", "L", "loss")

    @property
    def rate(self) -> Expression:
        return self.letter("η", "α", "rate")

    def letter(self, *choices: str) -> Expression:
        """The first that the net does not use, with an index or without."""
        return Variable(next((c for c in choices if c not in self._stems), choices[-1]))

    def _plain(self, name: str) -> Expression:
        if len(name) == 2 and any(name[1] == last[1:] for _, _, last in self._network.generic):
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


# The lines of the forward pass.

MOST_TERMS = 32
MOST_POWERS = 10  # under a softmax


def has_sum(neuron: Neuron) -> bool:
    """Or else it is a formula and nothing more."""
    return neuron.formula is None or neuron.activation is None or neuron.activation.slope != 1


def _told_apart(sums: Sequence[Quantity], digits: int) -> list[Number]:
    """With enough digits to see which is the largest."""
    winners = EXACT.leaders([real(z.value or 0) for z in sums])
    for more in range(MOST_GUARD_DIGITS + 1):
        shown = [rounded(z.value, digits + more) for z in sums]
        if EXACT.leaders(list(map(real, shown))) == winners:
            break
    return shown


class Working:
    """With no evaluation it has symbols alone, and the net may be a sketch."""

    def __init__(self, network: Network, evaluation: Evaluation | None, digits: int) -> None:
        self.network, self.symbols, self.digits = network, Symbols(network), digits
        self.evaluation = evaluation
        self._values = evaluation.values if evaluation else {}
        self._sums = evaluation.sums if evaluation else {}
        self._ties = {tie.neuron: tie for tie in reversed(evaluation.ties)} if evaluation else {}
        self._digits_used: dict[str, int] = {}
        self._generic_ends = {last for _, _, last in network.generic}

    def node(self, name: str) -> Quantity:
        return Quantity(self.symbols.node(name), self._values.get(name))

    def sum(self, name: str) -> Quantity:
        return Quantity(self.symbols.sum(name), self._sums.get(name))

    def number(self, key: Parameter, written: Value = None) -> Quantity:
        """A named number, or what is `written` in a slot."""
        if isinstance(key, str):
            written = self.network.named.get(key)
        elif self.symbols.sign(key) < 0:
            written = negate(written)
        return Quantity(self.symbols.number(key), self.network.resolve(written))

    def in_slot(self, slot: Slot, written: Value) -> Formula:
        """A weight or a bias as a sum has it, such as w₁ or −θ."""
        key, sign = parameter_in(slot, written)
        number = self.number(key, written)
        return number if sign == self.symbols.sign(key) else minus(number)

    def over_quantities(self, formula: Formula) -> Formula:
        """A formula in the names of nodes and numbers."""
        nodes = self.network.index
        known = {n: self.node(n) if n in nodes else self.number(n) for n in names_in(formula)}
        return substituted(formula, known)

    def terms(
        self, names: Sequence[str], term: Callable[[str], Formula], most: int = MOST_TERMS
    ) -> list[Formula]:
        """One for each node, with dots for those that are too many or that a range leaves open."""
        found: list[Formula] = []
        for name in names[:most]:
            if name in self._generic_ends and len(names) > 1:
                found.append(DOTS)
            found.append(term(name))
        return [*found, DOTS] if len(names) > most else found

    def sum_line(self, neuron: Neuron) -> Equation:
        return worked(self.sum(neuron.name), self._sum(neuron), digits=self.digits)

    def value_line(self, neuron: Neuron) -> Equation:
        if not has_sum(neuron):
            value = self._sum(neuron)
        elif neuron.activation and neuron.activation.slope == 1:
            value = self.sum(neuron.name)
        else:
            value = self._activated(neuron)
        return worked(self.node(neuron.name), value, digits=self.digits)

    def of(self, names: Iterable[str]) -> Equations:
        """One line for each neuron, in which a weighted sum has numbers alone."""
        lines, groups = list[Equation](), set[tuple[str, ...]]()
        # From the last to the first, so that a value is given with the digits that later lines use.
        for neuron in reversed([self.network.neuron(name) for name in names]):
            if not neuron.softmax:
                line = self._in_brief(neuron) if has_sum(neuron) else self.value_line(neuron)
                lines.append(self._with_tie(line, neuron))
            elif neuron.softmax not in groups:
                groups.add(neuron.softmax)
                lines += reversed(self._of_layer(list(map(self.network.neuron, neuron.softmax))))
        return Equations(lines[::-1])

    def _of_layer(self, group: list[Neuron]) -> list[Equation]:
        """Each sum, and then the shares of a softmax, or the one choice of an argmax."""
        lines = []
        for neuron in group:
            z = self.sum(neuron.name)
            line = worked(z, self._sum(neuron, in_brief=True), digits=self.digits)
            is_weighted = neuron.formula is None and len(line.steps) > 1
            lines.append(line._replace(steps=line.steps[1:]) if is_weighted else line)
        values = [self._values[neuron.name] for neuron in group]
        sums = [self.sum(neuron.name) for neuron in group]
        left = apply(",", *(self.symbols.node(neuron.name) for neuron in group))
        if group[0].activation == ACTIVATIONS["softmax"]:
            vector = Equation(left, [("=", in_symbols(apply("softmax", *sums)))])
            shares = map(self.value_line, group)
            return [*lines, vector, *(line._replace(steps=line.steps[-2:]) for line in shares)]
        steps: list[tuple[str, Formula]] = [
            ("=", in_symbols(apply("argmax", *sums))),
            ("=", apply("argmax", *_told_apart(sums, self.digits))),
            ("=", apply(",", *map(int, values))),
        ]
        return [*lines, self._with_tie(Equation(left, steps), group[values.index(1)])]

    def _with_tie(self, line: Equation, neuron: Neuron) -> Equation:
        if tie := self._ties.get(neuron.name):
            reason = ties.remark(tie.at, tie.near)
            return line._replace(remark=f"a {ties.word(tie.near)}", reason=reason)
        return line

    def _in_brief(self, neuron: Neuron) -> Equation:
        """Worked from its end, since the digits that each step needs depend on the next."""
        assert neuron.activation is not None
        function, digits = neuron.activation.function, self.digits
        z, value = self.sum(neuron.name), self.node(neuron.name)
        of_value = self._digits_used.get(neuron.name, digits)
        of_sum = enough_digits(function(z), value, of_value, digits) or digits
        weighted = self._sum(neuron, in_brief=True)
        of_terms = enough_digits(weighted, z, of_sum, digits)
        steps: list[tuple[str, Formula]] = []
        was_exact = True
        if of_terms is not None:
            was_exact = is_exact(weighted, of_terms)
            steps.append((relation(was_exact), function(in_numbers(weighted, of_terms))))
            for source in neuron.sources[:MOST_TERMS]:
                self._digits_used[source] = max(of_terms, self._digits_used.get(source, digits))
        for side, shown in ((function(z), of_sum), (value, of_value)):
            steps.append((relation(was_exact and is_exact(side, shown)), in_numbers(side, shown)))
            was_exact = is_exact(side, shown)
        return Equation(value.symbol, steps)

    def _bare(self, slot: Slot, written: Value) -> Formula:
        """What a slot comes to, whatever it is called."""
        return Quantity(DOTS, self.network.resolve(written))

    def _sum(self, neuron: Neuron, in_brief: bool = False) -> Formula:
        if neuron.formula is not None:
            return self.over_quantities(neuron.formula)
        weights = dict(zip(neuron.sources, neuron.weights, strict=True))
        number = self._bare if in_brief else self.in_slot

        def term(source: str) -> Formula:
            weight = number(Slot(neuron.name, source), weights[source])
            return apply("*", weight, self.node(source))

        terms = self.terms(neuron.sources, term)
        is_zero = self.network.resolve(neuron.bias) == 0
        if neuron.has_bias and not (in_brief and is_zero):
            terms.append(number(Slot(neuron.name), neuron.bias))
        return total(terms)

    def _activated(self, neuron: Neuron) -> Formula:
        z = self.sum(neuron.name)
        if neuron.softmax:
            powers = self.terms(neuron.softmax, lambda n: apply("exp", self.sum(n)), MOST_POWERS)
            return apply("exp", z) / total(powers)
        if neuron.activation is None:
            return apply("f", z)
        return neuron.activation.function(z)
