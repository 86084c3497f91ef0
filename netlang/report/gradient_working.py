"""The worked solution of a gradient: its lines, and the sentences between them."""

from collections.abc import Iterable, Iterator

from netlang.document.notation import Partial, Summation, Unicode
from netlang.document.numbers import rounded
from netlang.document.tree import Block, Equation, Equations, Inline, Paragraph
from netlang.engine.gradient import Answer, Question, updated
from netlang.engine.loss import CROSS_ENTROPY, LOSSES
from netlang.ir.network import Parameter, Slot
from netlang.maths.calculus import prime
from netlang.maths.formula import Formula, Function, Variable, apply, substituted
from netlang.report.chain_rule import ChainRule, Line, loss_term
from netlang.report.lines import Quantity, in_symbols, worked
from netlang.report.working import MOST_TERMS, has_sum


class GradientWorking:
    def __init__(
        self, question: Question, answer: Answer | None, digits: int, is_brief: bool = False
    ) -> None:
        self._question, self._answer, self._digits = question, answer, digits
        self._network = question.network
        self.rule = ChainRule(question, answer, digits, is_brief)
        self._symbols = self.rule.working.symbols
        self._numbers = self._network.parameters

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

    def updates(self) -> Iterator[Line]:
        rate = Quantity(self._symbols.rate, self._question.rate)
        new = updated(self._question, self._answer) if self._answer else {}
        for key, written in self._numbers.items():
            old = self.rule.working.number(key, written)
            value = self._symbols.sign(key) * new[key] if new else None
            formula = old - rate * self.rule.slope(key)
            yield Line(
                "update", key, assignment(Quantity(old.symbol, value), formula, self._digits)
            )

    def results(self) -> list[Block]:
        """The last step of each line, and where each number sits."""
        rule, nodes = self.rule, self._question.nodes
        lines = list(rule.loss()) or [
            Line("value", nodes[0], self._result(rule.working.node(nodes[0])))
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

    def _in_brief(self, line: Line) -> Equation:
        sign, result = line.equation.steps[-1]
        remark = ""
        if isinstance(line.about, Slot):
            neuron, source = line.about
            ends = [Unicode().write(self._symbols.node(name)) for name in (source, neuron) if name]
            remark = " → ".join(ends) if source else f"at {ends[0]}"
        return Equation(
            line.equation.left, [("←" if line.stage == "update" else sign, result)], remark
        )


def section(heading: Inline, lines: Iterable[Line]) -> list[Block]:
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
