"""Backpropagation as a worked solution. Each line shows an equation that the reverse pass gives."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

from netlang.document.notation import Partial, Summation, Unicode, total
from netlang.document.numbers import rounded
from netlang.document.tree import Block, Equation, Equations, Inline, Paragraph
from netlang.engine.gradient import Answer, Question, on_paper, target_of
from netlang.engine.loss import CROSS_ENTROPY, FROM_ABOVE, LOSSES, at_output, term_of
from netlang.engine.reverse import local_name, slope_name
from netlang.errors import NetlangError
from netlang.explain.lines import Quantity, in_blocks, worked
from netlang.explain.working import MOST_TERMS, Working
from netlang.ir.complete import variable_for
from netlang.ir.lowering import is_weighted_sum, sum_name
from netlang.ir.network import Parameter, Slot
from netlang.maths import equations
from netlang.maths.activations import UNKNOWN
from netlang.maths.arrays import is_on_arrays, is_swap, summed, transposed
from netlang.maths.calculus import prime, simplified, slope_at
from netlang.maths.formula import (
    Formula,
    Function,
    Operation,
    Variable,
    apply,
    is_truth,
    minus,
    names_in,
    parts,
    substituted,
    without_minus,
)

LONGEST_INSIDE = 16  # parts of a formula; a longer one explains nothing if it is put into another
GLOSSARY = {
    "conv_transpose": "conv_transpose(G, K) lays a copy of K, times each entry of G, on the window"
    " that the entry came from, and adds them up.",
    "unpool": "unpool(G, X) hands each entry of G back to the first largest of its window of X.",
    "unaverage": "unaverage(G, X) shares each entry of G out over its window of X.",
    "repeat": "repeat(G, X) repeats G until it has the shape of X.",
}

Stage = Literal["sum", "value", "loss", "local", "node", "delta", "number", "update"]


class StagedLine(NamedTuple):
    stage: Stage
    about: Parameter  # a node's name, or a number; empty for the loss
    equation: Equation


class Slope(NamedTuple):
    """One that has a line of its own. All the other steps of the reverse pass go inside those."""

    stage: Stage
    about: Parameter
    formulas: list[Formula]  # each spells out the one before it


class ChainRule:
    """It reads the equations of the reverse pass, and gives their slopes symbols and values."""

    def __init__(self, working: Working, question: Question, answer: Answer | None) -> None:
        self.working, self._question, self._answer = working, question, answer
        symbols, network = working.symbols, working.network
        self.of = symbols.loss if question.loss else symbols.node(question.nodes[0])
        for name in question.nodes if question.loss else ():
            is_given = question.loss == FROM_ABOVE
            symbol = Partial(self.of, symbols.node(name)) if is_given else symbols.target(name)
            target = target_of(name).name
            working.define(target, symbol, self._shape(name), answer and answer.known[target])
        self._numbers = {variable_for(key, network): key for key in question.numbers}
        # Column by column from the last, and in each from the top. A softmax has its values first.
        self.back_to_front = sorted(
            equations.needed_for(question.seeds(), working.equations), key=self._place
        )

    def _place(self, equation: equations.Equation) -> tuple[int, int, bool]:
        network, node = self.working.network, self.working.node_of(equation)
        first = network.neuron(network.neuron(node).group[0])
        return -first.column, network.index[first.name], equation.name != node

    def _shape(self, name: str) -> tuple[int, ...]:
        return self.working.shapes.get(name, ())

    def slope(self, name: str) -> Quantity:
        """∂E/∂name, by a node, a sum or a number."""
        working, own = self.working, slope_name(name)
        if own not in working.meant:
            node = name.removeprefix(sum_name(""))
            symbol: Formula = Partial(self.of, working.symbol(name))
            if node != name and working.symbols.has_delta(node):
                symbol = working.symbols.delta(node)
            working.define(own, symbol, self._shape(name), self._value(name))
        return working.named(own)

    def _value(self, name: str) -> Any:
        if self._answer is None:
            return None
        value = self._answer.known.get(slope_name(name), 0)
        if name not in self._numbers:
            return value
        if self._numbers[name] not in self._answer.gradient.numbers:
            return None
        return value if self.working.symbols.sign(self._numbers[name]) > 0 else -value

    def on_the_way(self) -> Iterator[tuple[Stage, str, str]]:
        """Each node or sum whose slope has a line on the way back, after its stage and its node."""
        question, working = self._question, self.working
        ends = [*self._numbers, *working.network.input_names]
        varying = equations.depending_on(ends, reversed(self.back_to_front))
        for equation in self.back_to_front:
            name, node = equation.name, working.node_of(equation)
            if node in question.fixed or (self._shape(name) and name not in varying):
                continue
            if name != node:
                yield "delta", node, name
                continue
            is_in_delta = _activated(equation) is not None and not self._shape(name)
            starts_behind = question.loss is None or question.loss.is_at_sums
            if not (is_in_delta or (starts_behind and name in question.nodes)):
                yield "node", node, name

    @cached_property
    def slopes(self) -> dict[str, Slope]:
        """By their names in the equations, and in the order of the way back."""
        working = self.working
        wanted: dict[str, tuple[Stage, Parameter, str]] = {}
        ends = [("number", key, name) for name, key in self._numbers.items()]
        ends += [("node", name, name) for name in working.network.input_names]
        for stage, about, name in (*self.on_the_way(), *ends):
            wanted[slope_name(name)] = stage, about, name  # type: ignore[assignment]
        self._steps = {x.name: x for x in on_paper(self._question, self.back_to_front[::-1])}
        self._inside: dict[str, Formula] = {}
        self._spelt_out: dict[str, Formula] = {}  # f′(z) as its formula
        self._found: dict[str, Slope] = {}
        own = {equation.name for equation in working.equations}
        of_steps = {slope_name(name): name for name in self._steps if name not in own}
        uses = Counter(x for each in self._steps.values() for x in names_in(each.formula))
        of_locals = {
            local_name(step.name, by): (step, by)
            for step in self._steps.values()
            if slope_name(step.name) in self._steps
            for by in names_in(step.formula)
        }
        for name, equation in self._steps.items():
            if name in own:
                continue
            formula = self._tidied(self._with_dots(equation.formula))
            if name in wanted:
                stage, about, by = wanted[name]
                self.slope(by)
                rule = self._rule(equation, str(about)) if stage == "delta" else []
                self._found[name] = Slope(stage, about, [*rule, formula])
            elif name in of_locals:
                self._local(name, formula, *of_locals[name])
            elif name in of_steps and uses[name] > 1 and not _is_short(formula):
                step = self._inside[of_steps[name]]
                symbol = Partial(self.of, working.in_symbols(step))
                working.define(name, symbol, working.shape(step), working.value(formula))
                self._found[name] = Slope("local", equation.nodes[0], [formula])
            else:
                self._inside[name] = formula
        return self._found

    def _with_dots(self, slope: Formula) -> Formula:
        """It has a term for each equation that uses the name."""
        if not isinstance(slope, Operation) or slope.operator != "+":
            return slope
        users = [next(iter(names_in(term)), "") for term in slope.operands]
        if not users[-1].startswith(slope_name("")):  # it is the error that the way starts from
            return slope
        nodes = [x.removeprefix(slope_name("")).removeprefix(sum_name("")) for x in users]
        return total(self.working.with_dots(nodes, slope.operands))

    def _rule(self, delta: equations.Equation, node: str) -> list[Formula]:
        """The chain rule for a single δ, ∂E/∂a·∂a/∂z, before either factor is spelt out."""
        working, z = self.working, sum_name(node)
        value, local = slope_name(node), local_name(node, z)
        if delta.formula != Variable(value) * Variable(local) or value not in self._inside:
            return []
        if _activated(self._steps[node]) is None or self._shape(z):
            return []
        by_sum = Partial(working.symbol(node), working.symbol(z))
        if working.symbol(node) == self.of:
            return [by_sum]
        return [Partial(self.of, working.symbol(node)) * by_sum]

    def _local(self, name: str, formula: Formula, step: equations.Equation, by: str) -> None:
        """The derivative of one equation by one of its names."""
        working, result = self.working, self._inside.get(step.name, Variable(step.name))
        curve = _activated(step)
        if isinstance(curve, Function):
            self._prime(name, curve, self._inside.get(by, Variable(by)), result, step.nodes[0])
            return
        formula = self._untied(formula)
        is_plain = curve or step.slopes or is_weighted_sum(step.formula)
        if is_plain or working.shapes or self._inside.get(slope_name(step.name)) == 1:
            self._inside[name] = formula
            return
        value = None
        with suppress(NetlangError):  # by a number, it may have no value
            value = working.value(formula)
        working.define(name, Partial(working.symbol(step.name), working.symbol(by)), (), value)
        self._found[name] = Slope("local", step.nodes[0], [formula])

    def _prime(self, name: str, curve: Function, z: Formula, a: Formula, node: str) -> None:
        """f′(z): its formula, unless that has cases, as relu's does. An array's gets a line."""
        working, call = self.working, prime(curve)(z)
        formula = simplified(slope_at(curve, z, a, as_in_books=True))
        pieces = list(parts(formula))
        has_formula = len(pieces) <= LONGEST_INSIDE and not any(map(is_truth, pieces))
        has_formula = has_formula and curve is not UNKNOWN.function
        if has_formula and not (working.shape(z) and names_in(formula)):
            self._inside[name] = formula
            return
        working.define(name, working.in_symbols(call), working.shape(z), working.value(call))
        if has_formula:
            self._spelt_out[name] = formula
        if working.shape(z) and self._answer:
            self._found[name] = Slope("local", node, [formula if has_formula else call])

    def _untied(self, slope: Formula) -> Formula:
        """The slope of max(a, b) is (a > b) + (a = b)/2. Where a ≠ b, the second term goes."""
        match slope:
            case Operation("/", (Operation("==") as tie, 2)) if not self.working.shape(tie):
                with suppress(NetlangError):  # in a branch of `if` that is not taken
                    return 0 if self.working.value(tie) == 0 else slope
            case Operation(_, operands):
                return simplified(replace(slope, operands=tuple(map(self._untied, operands))))
        return slope

    def _tidied(self, formula: Formula) -> Formula:
        """The factors of single numbers keep their order, which is the chain rule's."""
        formula = substituted(formula, self._inside)
        if self.working.shapes:
            return simplified(self._by_hand(simplified(formula)))
        return self._by_hand(_in_one_product(formula))

    def _by_hand(self, formula: Formula) -> Formula:
        """(Aᵀ)ᵀ is A, (AB)ᵀ is BᵀAᵀ, g·(1/c) is g/c, δ·w is w·δ, and no factor is repeated."""
        shape = self.working.shape
        match formula:
            case Operation("transpose", (Operation("transpose", (inner,)) as first,)) if (
                is_swap(formula) and first.settings == formula.settings
            ):
                return self._by_hand(inner)
            case Operation(
                "transpose", (Operation("@", (Operation("transpose") as left, right)),)
            ) if is_swap(formula) and left.settings == formula.settings == (("axes", (1, 0)),):
                return self._by_hand(apply("@", transposed(right), left.operands[0]))
            case Operation("*", (top, Operation("/", (1, bottom)))):
                return self._by_hand(apply("/", top, bottom))
            case Operation("*", (slope, Variable(name) as weight)) if self._is_weight(name, slope):
                unsigned = without_minus(slope)
                return weight * slope if unsigned is None else -weight * unsigned
            case Operation("*", (Operation("repeat", (factor, _)), *rest)) if shape(
                formula
            ) == shape(apply("*", factor, *rest)):
                return self._by_hand(apply("*", factor, *rest))
            case Operation(_, operands):
                return replace(formula, operands=tuple(map(self._by_hand, operands)))
        return formula

    def _is_weight(self, name: str, factor: Formula) -> bool:
        slope = without_minus(factor) or factor
        is_of_slope = isinstance(slope, Variable) and slope.name in self._found
        return is_of_slope and name in self._weights

    @cached_property
    def _weights(self) -> set[str]:
        network = self.working.network
        return {variable_for(key, network) for key in network.parameters}

    def lines(self, name: str) -> list[StagedLine]:
        stage, about, formulas = self.slopes[name]
        if self._answer is None:
            formulas = [*formulas, *self._in_full.get(name, [])]
        found = self.working.lines(self.working.named(name), *formulas)
        return [StagedLine(stage, about, line) for line in found]

    @cached_property
    def _in_full(self) -> dict[str, list[Formula]]:
        """With no numbers to put in, the formulas of earlier lines go in, where they are short."""
        slopes, earlier, found = self.slopes, dict[str, Formula](), {}
        for name, (stage, about, (*_, formula)) in slopes.items():
            if self.working.shapes:  # δ = (Wᵀδ) ⊙ f′(z), as in books
                value = slope_name(str(about))
                earlier = dict(self._spelt_out)
                if stage == "delta" and value in slopes and _activated(self._steps[str(about)]):
                    earlier[value] = slopes[value].formulas[-1]
            whole = simplified(substituted(formula, earlier))
            if self.working.shapes:
                found[name] = [whole]
            elif len(list(parts(whole))) <= LONGEST_INSIDE:
                earlier[name], found[name] = whole, [] if stage == "delta" else [whole]
        return found


def _activated(equation: equations.Equation) -> Function | Variable | None:
    """For a = f(z) it is f, and for a = z it is z."""
    match equation.formula:
        case Operation(Function() as curve, (Variable(),)):
            return curve
        case Variable(name) as z if name == sum_name(equation.name):
            return z
    return None


def _in_one_product(formula: Formula) -> Formula:
    """Each term with its sign in front, no brackets around its factors, and none that is 1."""
    if not isinstance(formula, Operation) or formula.operator not in ("+", "*"):
        return formula
    operands = list(map(_in_one_product, formula.operands))
    if formula.operator == "+":
        return total(operands)
    factors: list[Formula] = []
    is_negative = False
    for factor in operands:
        if isinstance(factor, Operation) and (unsigned := without_minus(factor)) is not None:
            factor, is_negative = unsigned, not is_negative
        if isinstance(factor, Operation) and factor.operator == "*":
            factors += factor.operands
        elif factor != 1:
            factors.append(factor)
    product = apply("*", *factors) if factors[1:] else next(iter(factors), 1)
    return minus(product) if is_negative else product


def _is_short(formula: Formula) -> bool:
    pieces = list(parts(formula))
    return len(pieces) <= LONGEST_INSIDE and not any(map(is_on_arrays, pieces))


# The worked solution: its lines, and the sentences between them.


class Backpropagation:
    """With no answer it has symbols alone."""

    def __init__(self, question: Question, answer: Answer | None, digits: int) -> None:
        self._question, self._answer, self._digits = question, answer, digits
        self.working = self._working()
        self._network, self._symbols = question.network, self.working.symbols
        self.rule = ChainRule(self.working, question, answer)
        self.of = self.rule.of
        self._behind = [neuron.name for neuron in self._network.behind(question.nodes)]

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
        for name, (stage, about, _) in self.rule.slopes.items():
            if stage != "number" and self._network.is_neuron(str(about)):
                yield from self.rule.lines(name)

    def by_number(self, key: Parameter) -> list[StagedLine]:
        return self.rule.lines(slope_name(variable_for(key, self._network)))

    def by_numbers(self, keys: Iterable[Parameter]) -> Iterator[StagedLine]:
        return (line for key in keys for line in self.by_number(key))

    def by_inputs(self, most: int | None = None) -> Iterator[StagedLine]:
        return (x for name in self._inputs[:most] for x in self.rule.lines(slope_name(name)))

    @property
    def _inputs(self) -> list[str]:
        return [name for name in self._network.input_names if name not in self._question.fixed]

    def slope(self, key: Parameter) -> Quantity:
        """∂E/∂w."""
        return self.rule.slope(variable_for(key, self._network))

    def updates(self) -> Iterator[StagedLine]:
        working, rate = self.working, self._question.rate or 0
        eta = working.define(equations.made_up("rate"), self._symbols.rate, (), None)
        working.as_typed[eta.name] = rate
        for key in self._question.numbers:
            name = variable_for(key, self._network)
            old, slope = working.named(name), self.slope(key)
            new = working.value(Variable(name) - rate * Variable(slope_name(name)))
            result = working.quantity(old.symbol, new, old.shape)
            line = assignment(result, old - working.named(eta.name) * slope, self._digits)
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
            yield Equations([line for f in self._network.functions for line in _definition(f)])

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
        sums = (node for stage, node, _ in self.rule.on_the_way() if stage == "delta")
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
        pieces = (part for slope in self.rule.slopes.values() for part in parts(slope.formulas[-1]))
        used = {part.operator for part in pieces if isinstance(part, Operation)}
        return " ".join(words for operator, words in GLOSSARY.items() if operator in used)

    def results(self) -> list[Block]:
        """The value of each slope alone, and where each number sits. Of arrays, only the last."""
        question, rule = self._question, self.rule
        shown: list[tuple[Parameter, Quantity]] = []
        if question.loss != FROM_ABOVE or not self.working.shapes:
            shown += [("", self._value())]
        shown += [("", x) for *_, by in rule.on_the_way() if not (x := rule.slope(by)).shape]
        shown += [(key, self.slope(key)) for key in question.numbers]
        shown += [("", rule.slope(name)) for name in self._inputs]
        lines = [self._placed(worked(each, digits=self._digits), key) for key, each in shown]
        blocks: list[Block] = [Equations([line for line in lines if line.steps])]
        if question.rate is not None and question.numbers:
            new = (self._placed(line, key) for _, key, line in self.updates())
            blocks.append(Equations([x._replace(steps=[("←", x.steps[-1][1])]) for x in new]))
        return blocks

    def _placed(self, line: Equation, about: Parameter) -> Equation:
        return line._replace(remark=self.place_of(about)) if isinstance(about, Slot) else line

    def place_of(self, slot: Slot) -> str:
        ends = [Unicode().write(self._symbols.node(name)) for name in slot[::-1] if name]
        return " → ".join(ends) if slot.source else f"at {ends[0]}"


def section(heading: Inline, lines: Iterable[StagedLine], remark: str = "") -> list[Block]:
    blocks = list(in_blocks(line.equation for line in lines))
    if not blocks:
        return []
    return [Paragraph(heading, "strong"), *([Paragraph(remark)] if remark else []), *blocks]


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
