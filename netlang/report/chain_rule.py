"""Backpropagation as lines of working. Each is tied to the node or the number that it is about."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Literal, NamedTuple

from netlang.document.notation import ONE_HALF, Partial, primed, total
from netlang.document.tree import Equation
from netlang.errors import NetlangError
from netlang.interpreter.backward import Gradient, slopes
from netlang.interpreter.loss import CROSS_ENTROPY, SQUARED, Loss, o, slope_of, t, term_of
from netlang.interpreter.question import Answer, Question
from netlang.ir.network import Neuron, Parameter, Slot, parameter_in
from netlang.maths.calculus import RESULT, derivative, prime
from netlang.maths.formula import (
    Formula,
    Operation,
    apply,
    is_truth,
    minus,
    parts,
    replaced,
    substituted,
)
from netlang.maths.numbers import exact
from netlang.maths.primitives import HALF, evaluate
from netlang.maths.simplify import simplified
from netlang.report.scalars import Quantity, in_symbols, worked
from netlang.report.working import Working, has_sum

LONGEST_EXPANSION = 16  # parts of a formula; past that, putting δ's formula in explains nothing

Stage = Literal["sum", "value", "loss", "local", "node", "delta", "number", "update"]


class Line(NamedTuple):
    stage: Stage
    about: Parameter  # a node's name, or a number; empty for the loss
    equation: Equation


class Use(NamedTuple):
    """A neuron that takes a node or a number, and ∂z/∂(that) there."""

    neuron: Neuron
    slope: Formula


class ChainRule:
    """With no answer it has symbols alone."""

    def __init__(self, question: Question, answer: Answer | None, digits: int) -> None:
        self._question, self._answer, self._network = question, answer, question.network
        self.working = Working(question.network, answer.evaluation if answer else None, digits)
        self._symbols, self._digits = self.working.symbols, digits
        self._gradient = answer.gradient if answer else Gradient({}, {}, {})
        self._neurons = question.network.behind(question.nodes)
        self._expansions: dict[Formula, Formula] = {}
        self.of = self._symbols.loss if question.loss else self._symbols.node(question.nodes[0])
        self._node_uses: dict[str, list[Use]] = defaultdict(list)
        self._number_uses: dict[Parameter, list[Use]] = defaultdict(list)
        for neuron in self._neurons:
            self._add_uses(neuron)

    def _add_uses(self, neuron: Neuron) -> None:
        if neuron.formula is not None:
            for name in neuron.sources:
                self._node_uses[name].append(Use(neuron, self._local(neuron, name)))
            for name in neuron.named_in_formula():
                self._number_uses[name].append(Use(neuron, self._local(neuron, name)))
        for slot, written in neuron.slots():
            key, sign = parameter_in(slot, written)
            signal: Formula = 1 if slot.source is None else self.working.node(slot.source)
            if sign != self._symbols.sign(key):
                signal = minus(signal)
            self._number_uses[key].append(Use(neuron, signal))
            if slot.source is not None:
                self._node_uses[slot.source].append(
                    Use(neuron, self.working.in_slot(slot, written))
                )

    def _local(self, neuron: Neuron, name: str) -> Formula:
        assert neuron.formula is not None
        return _untied(self.working.over_quantities(derivative(neuron.formula, name)))

    # The lines

    def forward(self) -> Iterator[Line]:
        for neuron in self._neurons:
            if neuron.name not in neuron.softmax[1:] and has_sum(neuron):
                for name in neuron.softmax or [neuron.name]:  # a softmax needs all its sums first
                    yield Line("sum", name, self.working.sum_line(self._network.neuron(name)))
            yield Line("value", neuron.name, self.working.value_line(neuron))

    def loss(self) -> Iterator[Line]:
        loss = self._question.loss
        if loss is not None:

            def term(name: str) -> Formula:
                return self._at_output(loss_term(loss, self._network.neuron(name)), name)

            left = Quantity(self.of, self._answer.value if self._answer else None)
            formula = total(self.working.terms(self._question.nodes, term))
            yield Line("loss", "", worked(left, formula, digits=self._digits))

    def backward(self) -> Iterator[Line]:
        """From the last column to the first."""
        for neuron in sorted(self._neurons, key=lambda neuron: -neuron.column):
            if neuron.name in self._question.fixed:
                continue
            if neuron.softmax:
                yield from self._softmax(neuron)
            elif has_sum(neuron):
                yield self._delta(neuron)
            elif not self._is_of(neuron.name):
                yield self.by_node(neuron.name)
            if neuron.formula is not None and self._upstream(neuron) != 1:
                yield from self._locals(neuron)

    def by_node(self, name: str) -> Line:
        terms = self._direct(name) + self._through(self._node_uses[name], name)
        return self._line("node", name, self._by(name), total(terms))

    def by_number(self, key: Parameter) -> Line:
        terms = self._through(self._number_uses[key], key)
        return self._line("number", key, self.slope(key), total(terms))

    def _locals(self, neuron: Neuron) -> Iterator[Line]:
        for name in (*neuron.sources, *neuron.named_in_formula()):
            if name not in self._question.fixed:
                local = self._local(neuron, name)
                yield self._line("local", neuron.name, self._partial(neuron, name), local)

    def _delta(self, neuron: Neuron) -> Line:
        name, left = neuron.name, self._by_sum(neuron.name)
        value, z = self.working.node(name), self.working.sum(name)
        terms = self._through(self._node_uses[name], name)
        if self._is_paired(name):
            formula: Formula = self._error(name)
            if terms:
                formula = self._error(name) + _times(total(terms), self._prime(neuron))
            return self._line("delta", name, left, formula)
        formula = _times(total(self._direct(name) + terms), self._prime(neuron))
        rule: Formula = Partial(value.symbol, z.symbol)
        if not self._is_of(name):
            rule = Partial(self.of, value.symbol) * rule
        return self._line("delta", name, left, rule, formula)

    def _softmax(self, neuron: Neuron) -> Iterator[Line]:
        """Every sum moves every output, so each δ has a term for each of them."""
        name, group, left = neuron.name, neuron.softmax, self._by_sum(neuron.name)
        moved = [other for other in group if self._direct(other) or self._node_uses[other]]
        if self._is_paired(name) and not any(self._node_uses[other] for other in group):
            yield self._line("delta", name, left, self._error(name))
            return
        if name == group[0]:
            yield from (self.by_node(other) for other in moved if not self._is_of(other))

        def term(other: str) -> Formula:
            own, value = self.working.node(name), self.working.node(other)
            factor = 1 if self._is_of(other) else self._by(other)
            if other == name:
                return _times(factor, own, 1 - own)
            return minus(_times(factor, value, own))

        yield self._line("delta", name, left, total(self.working.terms(moved, term)))

    def _line(self, stage: Stage, about: Parameter, left: Quantity, *forms: Formula) -> Line:
        if self._answer is None:  # with no numbers to put in, the formulas of earlier lines go in
            expanded = replaced(forms[-1], Quantity, lambda q: self._expansions.get(q.symbol, q))
            whole = simplified(expanded)
            is_short = len(list(parts(whole))) <= LONGEST_EXPANSION
            if is_short and stage != "delta":
                forms = (*forms, whole)
            if is_short:
                self._expansions[left.symbol] = whole
            left = Quantity(left.symbol)
        return Line(stage, about, worked(left, *forms, digits=self._digits))

    # Their parts

    def slope(self, key: Parameter) -> Quantity:
        """∂E/∂w."""
        value = self._gradient.numbers.get(key)
        symbol = Partial(self.of, self._symbols.number(key))
        return Quantity(symbol, None if value is None else self._symbols.sign(key) * value)

    def _by(self, name: str) -> Quantity:
        return Quantity(Partial(self.of, self._symbols.node(name)), self._gradient.nodes.get(name))

    def _by_sum(self, name: str) -> Quantity:
        return Quantity(self._symbols.delta(name), self._gradient.sums.get(name))

    def _upstream(self, neuron: Neuron) -> Formula:
        """What a neuron hands back to its sources: δ, or for a formula q, ∂E/∂q."""
        name = neuron.name
        if has_sum(neuron):
            return self._by_sum(name)
        return 1 if self._is_of(name) else self._by(name)

    def _partial(self, neuron: Neuron, name: str) -> Quantity:
        """The local derivative of a formula by one of its names."""
        own = self.working.sum if has_sum(neuron) else self.working.node
        by = self._symbols.node if name in self._network.index else self._symbols.number
        symbol = Partial(own(neuron.name).symbol, by(name))
        if self._answer is None:
            return Quantity(symbol)
        evaluation = self._answer.evaluation
        others = {*neuron.sources, *neuron.named_in_formula()} - {name}
        return Quantity(
            symbol, slopes(evaluation.net.neuron(neuron.name), evaluation, others)[name]
        )

    def _through(self, uses: list[Use], name: Parameter) -> list[Formula]:
        """A term of the chain rule for each neuron that uses a node or a number."""
        is_weight = isinstance(name, Slot) or name not in self._network.index
        found: dict[str, list[Formula]] = defaultdict(list)
        for use in uses:
            found[use.neuron.name].append(use.slope)

        def term(user: str) -> Formula:
            neuron = self._network.neuron(user)
            upstream, slope = self._upstream(neuron), total(found[user])
            if neuron.formula is not None and upstream != 1 and isinstance(name, str):
                return _times(upstream, self._partial(neuron, name))
            return _times(upstream, slope) if is_weight else _times(slope, upstream)

        return self.working.terms(list(found), term)

    def _direct(self, name: str) -> list[Formula]:
        """How what is differentiated depends on a node by itself, if it does."""
        loss = self._question.loss
        if name not in self._question.nodes:
            return []
        return [1 if loss is None else _untied(self._at_output(slope_of(loss), name))]

    def _prime(self, neuron: Neuron) -> Formula:
        """f′(z): its formula, unless that has cases, as relu's does."""
        z, value = self.working.sum(neuron.name), self.working.node(neuron.name)
        kind = neuron.activation
        if kind is None:
            return primed("f", z)
        pieces = list(parts(kind.usual_prime))
        if any(map(is_truth, pieces)) or len(pieces) > LONGEST_EXPANSION:
            symbol = in_symbols(prime(kind.function)(z))
            if self._answer is None:
                return Quantity(symbol)
            evaluation = self._answer.evaluation
            known = {"z": evaluation.sums[neuron.name], RESULT: evaluation.values[neuron.name]}
            return Quantity(symbol, evaluate(kind.prime, known))
        return substituted(kind.usual_prime, {"z": z, RESULT: value})

    def _at_output(self, formula: Formula, name: str) -> Formula:
        return substituted(formula, {"o": self.working.node(name), "t": self.target(name)})

    def target(self, name: str) -> Quantity:
        value = self._answer.targets[name] if self._answer else None
        return Quantity(self._symbols.target(name), value)

    def _error(self, name: str) -> Operation:
        return self.working.node(name) - self.target(name)

    def _is_paired(self, name: str) -> bool:
        """Whether the loss's logarithm cancels the slope of this neuron's activation."""
        return self._question.loss == CROSS_ENTROPY and name in self._question.nodes

    def _is_of(self, name: str) -> bool:
        return self._question.loss is None and name in self._question.nodes


def loss_term(loss: Loss, neuron: Neuron) -> Formula:
    return Quantity(ONE_HALF, HALF) * (t - o) ** 2 if loss == SQUARED else term_of(loss, neuron)


def _untied(slope: Formula) -> Formula:
    """The slope of max(a, b) is (a > b) + (a = b)/2. Where a ≠ b, the second term is left out."""
    if not isinstance(slope, Operation):
        return slope
    kept = [_untied(x) for x in slope.operands if slope.operator != "+" or not _is_idle_tie(x)]
    return total(kept) if slope.operator == "+" else replace(slope, operands=tuple(kept))


def _is_idle_tie(term: Formula) -> bool:
    match term:
        case Operation("/", (Operation("=="), 2)):
            if all(x.value is not None for x in parts(term) if isinstance(x, Quantity)):
                with suppress(NetlangError):  # in a branch of `if` that is not taken
                    return evaluate(replaced(term, Quantity, lambda x: exact(x.value)), {}) == 0
    return False


def _times(*factors: Formula) -> Formula:
    """Without the factors that are 1. The rest keep their order, which is the chain rule's."""
    kept: list[Formula] = []
    for factor in factors:
        if isinstance(factor, Operation) and factor.operator == "*":
            kept += factor.operands
        elif factor != 1:
            kept.append(factor)
    if len(kept) > 1:
        return apply("*", *kept)
    return kept[0] if kept else 1
