"""A net as equations: for a page in the figure's symbols, and as text that netlang reads back."""

import re

from netlang.document.notation import DOTS, Unicode
from netlang.document.tree import Code, EquationBlock, EquationLine
from netlang.explain.lines import Rounder
from netlang.explain.symbols import Symbols
from netlang.ir.names import Names
from netlang.ir.network import Network, Neuron, Parameter, Slot, Symbol, Value
from netlang.ir.words import in_source
from netlang.language import writer
from netlang.language.writer import as_call
from netlang.maths import notation
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.formula import (
    Formula,
    Function,
    Operation,
    Variable,
    minus,
    names_in,
    substituted,
    total,
    weighted,
)
from netlang.maths.numbers import Number, spell


class Legible(Unicode):
    """As in print, but for whatever would not be read back as the same formula."""

    signs = {**Unicode.signs, "==": "=="}  # noqa: RUF012

    def name(self, name: str) -> str:
        return super().name(name) if re.fullmatch(r"[A-Za-z][0-9]+", name) else in_source(name)

    def function(self, name: str) -> str:
        return writer.guarded_name(name)

    def power(self, base: Formula, exponent: Formula) -> notation.Written:
        """A raised digit could be a part of the name before it."""
        return notation.Notation.power(self, base, exponent)

    def times(self, left: Formula, right: Formula) -> str:
        """wx would be one name, and 2e1 a number."""
        is_plain = isinstance(right, Variable) and re.fullmatch(r"[A-DF-Za-df-z][0-9]*", right.name)
        return super().times(left, right) if isinstance(left, Number) and is_plain else "·"


class AsWritten:
    """With the net's own names, and its numbers in full."""

    def __init__(self, network: Network) -> None:
        self.network, self.names = network, Names(network)

    def code(self) -> Code:
        network, write = self.network, Legible().write
        lines = [f"function {write(call)} = {write(body)}" for call, body in self.functions()]
        unknown = [self.unknown(name) for name in network.symbols if name not in network.named]
        unknown += [self.unknown(slot) for slot, value in network.slots() if value is None]
        if unknown:
            lines.append(f"param {', '.join(map(write, unknown))}")
        if network.params:
            known = (f"{write(Variable(name))} = {write(value)}" for name, value in network.params)
            lines.append(f"param {', '.join(known)}")
        earlier = {delay.name: as_call(delay) for delay in network.delays}
        for neuron in network.neurons:
            right = substituted(self.right_side(neuron), earlier)
            lines.append(f"{write(self.node(neuron.name))} = {write(right)}")
            if slope := _own_slope(neuron):
                lines[-1] += f" [slope={slope}]"
        return Code("\n".join(lines))

    def functions(self) -> list[tuple[Formula, Formula]]:
        return [(f(*map(Variable, f.parameters)), f.body) for f in self.network.functions]

    def right_side(self, neuron: Neuron) -> Formula:
        if neuron.formula is None:
            return Operation(self._activation(neuron), (self._sum(neuron),))
        symbols = {name: self.node(name) for name in names_in(neuron.formula)}
        formula = substituted(neuron.formula, symbols)
        if neuron.activation in (None, ACTIVATIONS["linear"]) and not _is_like_a_neuron(formula):
            return formula
        return Operation(self._activation(neuron), (formula,))

    def node(self, name: str) -> Formula:
        return Variable(name)

    def unknown(self, key: Parameter) -> Formula:
        """No plain name has a raised layer, so w₂₁⁽¹⁾ is w21_1, unless the net has that name."""
        name, network = self.names.of(key), self.network
        if not name.superscript:
            return Variable(name.word)
        word = "_".join(re.findall(r"\w+", f"{name.stem}{name.subscript} {name.superscript}"))
        is_taken = word in network.index or word in network.named or word in network.symbols
        return Variable(name.word if is_taken else word)

    def number(self, number: Number) -> Formula:
        return number

    def _activation(self, neuron: Neuron) -> str | Function:
        if neuron.activation is not None:
            # By its name alone, a function of the net's own called `mod` would be the operator.
            own = {function.name: function for function in self.network.functions}
            return own.get(neuron.activation.name, neuron.activation.name)
        taken = {*self.network.index, *(function.name for function in self.network.functions)}
        return next((letter for letter in "fgφ" if letter not in taken), "activation")

    def _sum(self, neuron: Neuron) -> Formula:
        terms: list[Formula] = []
        for source, weight in zip(neuron.sources, neuron.weights, strict=True):
            if source in self.network.generic_ends:
                terms.append(DOTS)
            factor = self._value(Slot(neuron.name, source), weight)
            terms.append(weighted(factor, self.node(source)))
        if neuron.has_bias:
            terms.append(self._value(Slot(neuron.name), neuron.bias))
        return total(terms)

    def _value(self, slot: Slot, value: Value) -> Formula:
        if isinstance(value, Symbol):
            return minus(self.unknown(value.name)) if value.negated else self.unknown(value.name)
        if value is None:
            return minus(self.unknown(slot)) if self.names.of(slot).sign < 0 else self.unknown(slot)
        return self.number(value)


class Typeset(AsWritten):
    """With the figure's symbols, and long numbers rounded."""

    def __init__(self, network: Network, digits: int) -> None:
        super().__init__(network)
        self.symbols, self.digits = Symbols(network), digits
        self._shown = Rounder(digits)  # of the line that is being written

    def equations(self) -> EquationBlock:
        lines = [EquationLine(call, [("=", body)]) for call, body in self.functions()]
        for neuron in self.network.neurons:
            slope = _own_slope(neuron)
            line = self._line(self.node(neuron.name), self.right_side(neuron))
            lines.append(line._replace(remark=f"slope {slope}" if slope else ""))
        for name, number in self.network.params:
            lines.append(self._line(self.unknown(name), self.number(number)))
        return EquationBlock(lines)

    def _line(self, left: Formula, right: Formula) -> EquationLine:
        shown, self._shown = self._shown, Rounder(self.digits)
        return EquationLine(left, [(shown.relation, right)])

    def node(self, name: str) -> Formula:
        return self.symbols.node(name)

    def unknown(self, key: Parameter) -> Formula:
        return self.symbols.number(key)

    def number(self, number: Number) -> Formula:
        return number if isinstance(number, int) else self._shown(number)


def _is_like_a_neuron(formula: Formula) -> bool:
    """Whether its outermost call would be taken for the node's activation."""
    if not isinstance(formula, Operation) or len(formula.operands) > 1:
        return False
    return formula.operator not in ("-", "not", "count")


def _own_slope(neuron: Neuron) -> str | None:
    kind = neuron.activation
    if kind is None or kind.slope is None or kind == ACTIVATIONS.get(kind.name):
        return None
    return spell(kind.slope)
