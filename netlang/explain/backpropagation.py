"""Backpropagation as a worked solution: its lines, and the sentences between them."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from netlang.document.notation import Partial, Summation, Unicode
from netlang.document.numbers import rounded
from netlang.document.tree import Block, EquationBlock, EquationLine, Inline, Paragraph
from netlang.engine.gradient import Answer, Question, target_of
from netlang.engine.loss import CROSS_ENTROPY, FROM_ABOVE, LOSSES, at_output, term_of
from netlang.engine.reverse import slope_name
from netlang.engine.updates import descended
from netlang.errors import NetlangError
from netlang.explain.chain_rule import ChainRule
from netlang.explain.lines import Quantity, in_blocks, worked
from netlang.explain.slopes import Slopes
from netlang.explain.working import MOST_TERMS, StagedLine, Working
from netlang.ir.complete import variable_for
from netlang.ir.network import Parameter, Slot
from netlang.maths import equations
from netlang.maths.arrays import summed
from netlang.maths.calculus import prime
from netlang.maths.formula import (
    Formula,
    Function,
    Operation,
    Variable,
    apply,
    parts,
    total,
)

GLOSSARY = {
    "conv_transpose": "conv_transpose(G, K) lays a copy of K, times each entry of G, on the window"
    " that the entry came from, and adds them up.",
    "unpool": "unpool(G, X) hands each entry of G back to the first largest of its window of X.",
    "unaverage": "unaverage(G, X) shares each entry of G out over its window of X.",
    "repeat": "repeat(G, X) repeats G until it has the shape of X.",
}


class Backpropagation:
    """With no answer it has symbols alone."""

    def __init__(
        self, question: Question, answer: Answer | None, digits: int, working: Working | None = None
    ) -> None:
        self._question, self._answer, self._digits = question, answer, digits
        self.working = working or self._working()
        self._network, self._symbols = question.network, self.working.symbols
        self.slopes = Slopes(self.working, question, answer)
        self.of = self.slopes.of
        self._behind = [neuron.name for neuron in self._network.behind(question.nodes)]

    @cached_property
    def chain_rule(self) -> ChainRule:
        """The results alone do without it."""
        return ChainRule(self.slopes)

    def _working(self) -> Working:
        network, evaluation = self._question.network, self._answer and self._answer.evaluation
        if not network.has_arrays:
            return Working(network, evaluation, self._digits)
        from netlang.explain.array_working import ArrayWorking

        return ArrayWorking(network, evaluation, self._digits)

    # The lines

    def forward(self) -> Iterator[StagedLine]:
        for equation in self.working.equations_of(self._behind):
            node = self.working.node_of(equation)
            for line in self.working.of_equation(equation):
                yield StagedLine("value" if node == equation.name else "sum", node, line)

    def loss(self) -> list[StagedLine]:
        nodes = self._question.nodes
        if self._question.loss in (None, FROM_ABOVE):
            return []
        formula = total(self.working.with_dots(nodes, list(map(self._loss_at, nodes))))
        try:
            lines = self.working.lines(self._value(), formula)
        except NetlangError:  # an output that has been rounded to 0 has no logarithm
            lines = [worked(self._value(), digits=self._digits)]
        return [StagedLine("loss", "", line) for line in lines]

    def _value(self) -> Quantity:
        return Quantity(self.of, self._answer and self._answer.value)

    def _loss_at(self, node: str) -> Formula:
        assert self._question.loss is not None
        neuron = self._network.neuron(node)
        term = at_output(term_of(self._question.loss, neuron), node, target_of(node))
        return term if neuron.shape == (1,) else summed(term, neuron.shape)

    def backward(self) -> Iterator[StagedLine]:
        for name, (stage, about, _) in self.chain_rule.shown.items():
            if stage != "number" and self._network.is_neuron(str(about)):
                yield from self.chain_rule.lines(name)

    def by_number(self, key: Parameter) -> list[StagedLine]:
        return self.chain_rule.lines(slope_name(variable_for(key, self._network)))

    def by_numbers(self, keys: Iterable[Parameter]) -> Iterator[StagedLine]:
        return (line for key in keys for line in self.by_number(key))

    def by_inputs(self, most: int | None = None) -> Iterator[StagedLine]:
        return (x for name in self._inputs[:most] for x in self.chain_rule.lines(slope_name(name)))

    @property
    def _inputs(self) -> list[str]:
        return [name for name in self._network.input_names if name not in self._question.fixed]

    def slope(self, key: Parameter) -> Quantity:
        """∂E/∂w."""
        return self.slopes.by(variable_for(key, self._network))

    def updates(self) -> Iterator[StagedLine]:
        working, rate = self.working, self._question.rate or 0
        eta = working.define(equations.made_up("rate"), self._symbols.rate, (), None)
        working.as_typed[eta.name] = rate
        for key in self._question.numbers:
            name = variable_for(key, self._network)
            old, slope = working.named(name), self.slope(key)
            new = working.value(descended(Variable(name), rate, Variable(slope_name(name))))
            result = working.quantity(old.symbol, new, old.shape)
            line = assignment(result, descended(old, working.named(eta.name), slope), self._digits)
            yield StagedLine("update", key, line)

    # The whole

    def document(self) -> list[Block]:
        blocks = [*self.statement(), *self.passes(self._question.numbers)]
        blocks += section("Gradient by the inputs", self.by_inputs(MOST_TERMS))
        if self._question.rate is not None:
            rate = apply("==", self._symbols.rate, self._question.rate)
            blocks += section(["Update, with ", rate], self.updates())
        return blocks

    def statement(self) -> Iterator[Block]:
        """What is differentiated, what δ means, and the net's own functions."""
        words: list[Inline] = [*self._aim(), *self._meaning_of_delta()]
        if self._question.loss == CROSS_ENTROPY:
            words.append(" At an output the logarithm cancels the activation's slope,")
            words.append(" which leaves the output minus its target.")
        yield Paragraph(words)
        if self._network.functions:
            yield EquationBlock([line for f in self._network.functions for line in _definition(f)])

    def _aim(self) -> list[Inline]:
        loss, (first, *others), working = self._question.loss, self._question.nodes, self.working
        if loss is None:
            return ["The gradient of ", self.of, "."]
        target = working.symbol(target_of(first).name)
        if loss == FROM_ABOVE:
            return ["The gradient from above, ", target, ", is given."]
        kind = f"The {loss.name} loss is " if loss.name in LOSSES else "The loss is "
        if not others:
            stated = apply("==", self.of, working.in_symbols(self._loss_at(first)))
            return [kind, stated, ", where ", target, " is the target."]
        output, target = Variable("o"), self._symbols.letter("t", "d", "target")
        o, t = (working.define(equations.made_up("any", x), x, (), None) for x in (output, target))
        term = at_output(term_of(loss, self._network.neuron(first)), o.name, t)
        stated = apply("==", self.of, Summation(working.in_symbols(term)))
        return [kind, stated, ", over each output ", output, " and its target ", target, "."]

    def _meaning_of_delta(self) -> list[Inline]:
        sums = (str(each.about) for each in self.slopes.on_the_way() if each.stage == "delta")
        if not any(map(self._symbols.has_delta, sums)):
            return []
        z, delta = self._symbols.letter("z", "s", "net"), self._symbols.letter("δ", "Δ", "delta")
        meaning = apply("==", delta, Partial(self.of, z))
        return [" Each neuron has a sum ", z, ", and ", meaning, "."]

    def passes(self, numbers: Iterable[Parameter]) -> Iterator[Block]:
        if self._answer is not None and not self.working.shapes:
            yield Paragraph(self._given(self._answer))
        yield from section("Forward", [*self.forward(), *self.loss()])
        yield from section("Backward", self.backward(), self._glossary())
        yield from section("Gradient by the weights", self.by_numbers(numbers))

    def _given(self, answer: Answer) -> list[Inline]:
        inputs = self._network.input_names
        given = [*inputs[:MOST_TERMS], *(target_of(name).name for name in answer.targets)]
        words: list[Inline] = []
        for quantity in map(self.working.named, given):
            words += [", ", apply("==", quantity.symbol, rounded(quantity.value, self._digits))]
        return ["Given: ", *words[1:], ", …" if len(inputs) > MOST_TERMS else "."]

    def _glossary(self) -> str:
        pieces = (
            part for slope in self.chain_rule.shown.values() for part in parts(slope.formulas[-1])
        )
        used = {part.operator for part in pieces if isinstance(part, Operation)}
        return " ".join(words for operator, words in GLOSSARY.items() if operator in used)

    def results(self) -> list[Block]:
        """The value of each slope alone, and where each number sits. Of arrays, only the last."""
        question, slopes = self._question, self.slopes
        shown: list[tuple[Parameter, Quantity]] = []
        if question.loss != FROM_ABOVE or not self.working.shapes:
            shown += [("", self._value())]
        on_the_way = (slopes.by(each.by) for each in slopes.on_the_way())
        shown += [("", slope) for slope in on_the_way if not slope.shape]
        shown += [(key, self.slope(key)) for key in question.numbers]
        shown += [("", slopes.by(name)) for name in self._inputs]
        lines = [self._placed(worked(each, digits=self._digits), key) for key, each in shown]
        blocks: list[Block] = [EquationBlock([line for line in lines if line.steps])]
        if question.rate is not None and question.numbers:
            new = (self._placed(line, key) for _, key, line in self.updates())
            blocks.append(EquationBlock([x._replace(steps=[("←", x.steps[-1][1])]) for x in new]))
        return blocks

    def _placed(self, line: EquationLine, about: Parameter) -> EquationLine:
        return line._replace(remark=self.place_of(about)) if isinstance(about, Slot) else line

    def place_of(self, slot: Slot) -> str:
        ends = [Unicode().write(self._symbols.node(name)) for name in slot[::-1] if name]
        return " → ".join(ends) if slot.source else f"at {ends[0]}"


def section(heading: Inline, lines: Iterable[StagedLine], remark: str = "") -> list[Block]:
    blocks = list(in_blocks(line.equation for line in lines))
    if not blocks:
        return []
    return [Paragraph(heading, "strong"), *([Paragraph(remark)] if remark else []), *blocks]


def assignment(left: Quantity, formula: Formula, digits: int) -> EquationLine:
    """w ← w − η·∂E/∂w, and its numbers."""
    line = worked(left, formula, digits=digits)
    (_, first), *rest = line.steps
    return line._replace(steps=[("←", first), *rest])


def _definition(function: Function) -> Iterator[EquationLine]:
    parameters = list(map(Variable, function.parameters))
    yield EquationLine(function(*parameters), [("=", function.body)])
    if len(parameters) == 1:
        yield EquationLine(prime(function)(*parameters), [("=", prime(function).body)])
