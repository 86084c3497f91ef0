"""Backpropagation as lines of working. Each is tied to the node or the number that it is about."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Literal, NamedTuple

from netlang.document.notation import ONE_HALF, Partial, Summation, Unicode, primed, total
from netlang.document.numbers import rounded
from netlang.document.tree import Block, Equation, Equations, Inline, Paragraph
from netlang.engine.forward import plain
from netlang.engine.gradient import Answer, Gradient, Question, updated
from netlang.engine.loss import CROSS_ENTROPY, FROM_ABOVE, LOSSES, SQUARED, Loss, o, t, term_of
from netlang.errors import NetlangError
from netlang.explain.lines import Quantity, in_symbols, worked
from netlang.explain.working import MOST_TERMS, Working, has_sum
from netlang.ir.network import Neuron, Parameter, Slot, parameter_in
from netlang.maths.calculus import RESULT, derivative, prime, simplified, slopes
from netlang.maths.evaluation import evaluate
from netlang.maths.formula import (
    Formula,
    Function,
    Operation,
    Variable,
    apply,
    is_truth,
    minus,
    parts,
    replaced,
    substituted,
)
from netlang.maths.numbers import exact
from netlang.maths.primitives import HALF

LONGEST_EXPANSION = 16  # parts of a formula; past that, putting δ's formula in explains nothing

Stage = Literal["sum", "value", "loss", "local", "node", "delta", "number", "update"]


class StagedLine(NamedTuple):
    stage: Stage
    about: Parameter  # a node's name, or a number; empty for the loss
    equation: Equation


class ChainRule:
    """With no answer it has symbols alone."""

    def __init__(
        self, question: Question, answer: Answer | None, digits: int, is_brief: bool = False
    ) -> None:
        """A brief line has only its result."""
        self._is_brief = is_brief
        self._question, self._answer, self._network = question, answer, question.network
        self.working = Working(question.network, answer.evaluation if answer else None, digits)
        self._symbols, self._digits = self.working.symbols, digits
        self._gradient = answer.gradient if answer else Gradient({}, {}, {})
        self._neurons = question.network.behind(question.nodes)
        self._expansions: dict[Formula, Formula] = {}
        self.of = self._symbols.loss if question.loss else self._symbols.node(question.nodes[0])
        # The neurons whose sums have each node and each number in them.
        self._node_uses: dict[str, list[Neuron]] = defaultdict(list)
        self._number_uses: dict[Parameter, list[Neuron]] = defaultdict(list)
        for neuron in self._neurons:
            for source in neuron.sources:
                self._node_uses[source].append(neuron)
            for key in dict.fromkeys(neuron.parameters()):
                self._number_uses[key].append(neuron)
        self._in_sum = cache(self._slopes_in_sum)

    def _local(self, neuron: Neuron, name: str) -> Formula:
        assert neuron.formula is not None
        return _untied(self.working.over_quantities(derivative(neuron.formula, name)))

    # The lines

    def forward(self) -> Iterator[StagedLine]:
        for neuron in self._neurons:
            if neuron.name not in neuron.softmax[1:] and has_sum(neuron):
                for name in neuron.group:  # a softmax needs all its sums first
                    yield StagedLine("sum", name, self.working.sum_line(self._network.neuron(name)))
            yield StagedLine("value", neuron.name, self.working.value_line(neuron))

    def loss(self) -> Iterator[StagedLine]:
        loss = self._question.loss
        if loss is not None and loss != FROM_ABOVE:

            def term(name: str) -> Formula:
                return self._at_output(loss_term(loss, self._network.neuron(name)), name)

            left = Quantity(self.of, self._answer.value if self._answer else None)
            formula = total(self.working.terms(self._question.nodes, term))
            yield StagedLine("loss", "", worked(left, formula, digits=self._digits))

    def backward(self) -> Iterator[StagedLine]:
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
            if neuron.formula is not None and self._upstream(neuron) != 1 and not self._is_brief:
                yield from self._locals(neuron)

    def by_node(self, name: str) -> StagedLine:
        terms = self._direct(name) + self._through(self._node_uses[name], name, is_number=False)
        return self._line("node", name, self._by(name), total(terms))

    def by_number(self, key: Parameter) -> StagedLine:
        terms = self._through(self._number_uses[key], key, is_number=True)
        return self._line("number", key, self.slope(key), total(terms))

    def _locals(self, neuron: Neuron) -> Iterator[StagedLine]:
        for name in (*neuron.sources, *neuron.named_in_formula()):
            if name not in self._question.fixed:
                local = self._local(neuron, name)
                yield self._line("local", neuron.name, self._partial(neuron, name), local)

    def _delta(self, neuron: Neuron) -> StagedLine:
        name, left = neuron.name, self._by_sum(neuron.name)
        value, z = self.working.node(name), self.working.sum(name)
        terms = self._through(self._node_uses[name], name, is_number=False)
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

    def _softmax(self, neuron: Neuron) -> Iterator[StagedLine]:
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

        yield self._line(
            "delta", name, left, total(self.working.terms([] if self._is_brief else moved, term))
        )

    def _line(self, stage: Stage, about: Parameter, left: Quantity, *forms: Formula) -> StagedLine:
        if self._is_brief:
            forms = ()
        elif self._answer is None:  # with no numbers to put in, the formulas of earlier lines go in
            expanded = replaced(forms[-1], Quantity, lambda q: self._expansions.get(q.symbol, q))
            whole = simplified(expanded)
            is_short = len(list(parts(whole))) <= LONGEST_EXPANSION
            if is_short and stage != "delta":
                forms = (*forms, whole)
            if is_short:
                self._expansions[left.symbol] = whole
            left = Quantity(left.symbol)
        return StagedLine(stage, about, worked(left, *forms, digits=self._digits))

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
        slope = derivative(neuron.formula or 0, name)
        with suppress(NetlangError):  # by a number, it may have no value
            return Quantity(symbol, plain(evaluate(slope, self._answer.evaluation.known)))
        return Quantity(symbol)

    def _through(self, users: list[Neuron], name: Parameter, is_number: bool) -> list[Formula]:
        """A term of the chain rule for each neuron that uses a node or a number."""

        def term(user: str) -> Formula:
            neuron = self._network.neuron(user)
            upstream = self._upstream(neuron)
            if neuron.formula is None:
                slope = total(self._in_sum(user)[name, is_number])
            elif upstream != 1:
                return _times(upstream, self._partial(neuron, str(name)))
            else:
                slope = self._local(neuron, str(name))
            return _times(upstream, slope) if is_number else _times(slope, upstream)

        return [] if self._is_brief else self.working.terms([user.name for user in users], term)

    def _slopes_in_sum(self, name: str) -> dict[tuple[Parameter, bool], list[Formula]]:
        """By each source and each number, from the sum as the working writes it."""
        slots = list(self._network.neuron(name).slots())
        weights = [self.working.in_slot(*slot) for slot in slots]
        signals = [self.working.node(x) if x else 1 for (_, x), _ in slots]
        found, by_each = defaultdict(list), slopes(apply("dot", *weights, *signals))
        for i, (slot, written) in enumerate(slots):
            key, sign = parameter_in(slot, written)
            is_turned = sign != self._symbols.sign(key)
            found[key, True].append(minus(by_each[i]) if is_turned else by_each[i])
            found[slot.source or "", False].append(by_each[len(slots) + i])
        return found

    def _direct(self, name: str) -> list[Formula]:
        """How what is differentiated depends on a node by itself, if it does."""
        loss = self._question.loss
        if name not in self._question.nodes:
            return []
        return [1 if loss is None else _untied(self._at_output(loss.error, name))]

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
        if self._question.loss == FROM_ABOVE:
            return Quantity(Partial(self.of, self._symbols.node(name)), value)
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


# The worked solution of a gradient: its lines, and the sentences between them.


class GradientWorking:
    def __init__(
        self, question: Question, answer: Answer | None, digits: int, is_brief: bool = False
    ) -> None:
        self._question, self._answer, self._digits = question, answer, digits
        self._network = question.network
        self.rule = ChainRule(question, answer, digits, is_brief)
        self._symbols = self.rule.working.symbols
        self._numbers = {key: self._network.parameters[key] for key in question.numbers}

    def document(self) -> list[Block]:
        question, rule = self._question, self.rule
        blocks = [*self.statement(), *self.passes(self._numbers)]
        inputs = map(rule.by_node, self._network.input_names[:MOST_TERMS])
        blocks += section("Gradient by the inputs", inputs)
        if question.rate is not None:
            rate = apply("==", self._symbols.rate, question.rate)
            blocks += section(["Update, with ", rate], self.updates())
        return blocks

    def statement(self) -> Iterator[Block]:
        """What is differentiated, what δ means, and the net's own functions."""
        words: list[Inline] = self._aim()
        neurons = self._network.behind(self._question.nodes)
        if any(map(has_sum, neurons)):
            z, delta = (
                self._symbols.letter("z", "s", "net"),
                self._symbols.letter("δ", "Δ", "delta"),
            )
            meaning = apply("==", delta, Partial(self.rule.of, z))
            words += [" Each neuron has a sum ", z, ", and ", meaning, "."]
        if self._question.loss == CROSS_ENTROPY:
            words.append(" At an output the logarithm cancels the activation's slope,")
            words.append(" which leaves the output minus its target.")
        yield Paragraph(words)
        if self._network.functions:
            yield Equations([line for f in self._network.functions for line in _definition(f)])

    def _aim(self) -> list[Inline]:
        loss, nodes, symbols = self._question.loss, self._question.nodes, self._symbols
        if loss is None:
            return ["The gradient of ", self.rule.of, "."]
        if loss == FROM_ABOVE:
            return ["The gradient from above, ", self.rule.target(nodes[0]).symbol, ", is given."]
        term = in_symbols(loss_term(loss, self._network.neuron(nodes[0])))
        kind = f"{loss.name} loss" if loss.name in LOSSES else "loss"
        if len(nodes) == 1:
            output, target = symbols.node(nodes[0]), symbols.target(nodes[0])
            stated = apply("==", self.rule.of, substituted(term, {"o": output, "t": target}))
            return [f"The {kind} is ", stated, ", where ", target, " is the target."]
        output, target = Variable("o"), symbols.letter("t", "d", "target")
        stated = apply("==", self.rule.of, Summation(substituted(term, {"t": target})))
        return [
            f"The {kind} is ",
            stated,
            ", over each output ",
            output,
            " and its target ",
            target,
            ".",
        ]

    def passes(self, numbers: Iterable[Parameter]) -> Iterator[Block]:
        rule = self.rule
        if self._answer is not None:
            yield Paragraph(self._given(self._answer))
        yield from section("Forward", [*rule.forward(), *rule.loss()])
        yield from section("Backward", rule.backward())
        yield from section("Gradient by the weights", map(rule.by_number, numbers))

    def _given(self, answer: Answer) -> list[Inline]:
        inputs = list(map(self.rule.working.node, self._network.input_names))
        given = inputs[:MOST_TERMS] + list(map(self.rule.target, answer.targets))
        words: list[Inline] = []
        for quantity in given:
            words += [", ", apply("==", quantity.symbol, rounded(quantity.value, self._digits))]
        return ["Given: ", *words[1:], ", …" if len(inputs) > MOST_TERMS else "."]

    def updates(self) -> Iterator[StagedLine]:
        rate = Quantity(self._symbols.rate, self._question.rate)
        new = updated(self._question, self._answer) if self._answer else {}
        for key, written in self._numbers.items():
            old = self.rule.working.number(key, written)
            value = self._symbols.sign(key) * new[key] if new else None
            formula = old - rate * self.rule.slope(key)
            yield StagedLine(
                "update", key, assignment(Quantity(old.symbol, value), formula, self._digits)
            )

    def results(self) -> list[Block]:
        """The last step of each line, and where each number sits."""
        rule, nodes = self.rule, self._question.nodes
        lines = list(rule.loss()) or [
            StagedLine("value", nodes[0], self._result(rule.working.node(nodes[0])))
        ]
        lines += rule.backward()
        lines += map(rule.by_number, self._numbers)
        lines += map(rule.by_node, self._network.input_names)
        blocks: list[Block] = [Equations([self._in_brief(x) for x in lines if x.equation.steps])]
        if self._question.rate is not None and self._numbers:
            blocks.append(Equations(list(map(self._in_brief, self.updates()))))
        return blocks

    def _result(self, quantity: Quantity) -> Equation:
        return worked(quantity, digits=self._digits)

    def _in_brief(self, line: StagedLine) -> Equation:
        sign, result = line.equation.steps[-1]
        remark = ""
        if isinstance(line.about, Slot):
            neuron, source = line.about
            ends = [Unicode().write(self._symbols.node(name)) for name in (source, neuron) if name]
            remark = " → ".join(ends) if source else f"at {ends[0]}"
        return Equation(
            line.equation.left, [("←" if line.stage == "update" else sign, result)], remark
        )


def section(heading: Inline, lines: Iterable[StagedLine]) -> list[Block]:
    equations = [line.equation for line in lines]
    return [Paragraph(heading, "strong"), Equations(equations)] if equations else []


def assignment(left: Quantity, formula: Formula, digits: int) -> Equation:
    """w ← w − η·∂E/∂w, and its numbers."""
    line = worked(left, formula, digits=digits)
    (_, first), *rest = line.steps
    return line._replace(steps=[("←", first), *rest])


def _definition(function: Function) -> Iterator[Equation]:
    parameters = list(map(Variable, function.parameters))
    yield Equation(function(*parameters), [("=", function.body)])
    if len(parameters) == 1:
        yield Equation(prime(function)(*parameters), [("=", prime(function).body)])
