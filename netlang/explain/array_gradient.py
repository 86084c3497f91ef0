"""Backpropagation through arrays. Each line shows an equation that the reverse pass gives."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from netlang.document.notation import Partial, Unicode
from netlang.document.tree import Block, Equation, Equations, Inline, Paragraph
from netlang.engine.gradient import Answer, Question, backward, error_at, target_of, updated
from netlang.engine.loss import CROSS_ENTROPY, FROM_ABOVE, LOSSES, at_output, term_of
from netlang.engine.reverse import slope_name
from netlang.errors import NetlangError
from netlang.explain.array_working import ArrayWorking, in_blocks
from netlang.explain.chain_rule import assignment
from netlang.explain.lines import Quantity, worked
from netlang.ir.complete import variable_for
from netlang.ir.lowering import sum_name
from netlang.ir.names import Names
from netlang.ir.network import Parameter
from netlang.maths.arrays import is_on_arrays, is_swap, summed, transposed
from netlang.maths.calculus import simplified
from netlang.maths.equations import depending_on
from netlang.maths.evaluation import evaluate_all
from netlang.maths.formula import Formula, Operation, Variable, apply, names_in, parts, substituted
from netlang.maths.shaping import SHAPES

LONGEST_INSIDE = 12  # numbers, names and signs of a slope that is written out wherever it is used
GLOSSARY = {
    "conv_transpose": "conv_transpose(G, K) lays a copy of K, times each entry of G, on the window"
    " that the entry came from, and adds them up.",
    "unpool": "unpool(G, X) hands each entry of G back to the first largest of its window of X.",
    "unaverage": "unaverage(G, X) shares each entry of G out over its window of X.",
    "repeat": "repeat(G, X) repeats G until it has the shape of X.",
}


class ArrayGradient:
    """With no answer it has symbols alone."""

    def __init__(self, question: Question, answer: Answer | None, digits: int) -> None:
        self._question, self._answer, self._digits = question, answer, digits
        self._network = network = question.network
        self._working = working = ArrayWorking(network, answer and answer.evaluation, digits)
        symbols = working.symbols
        self.of = symbols.loss if question.loss else symbols.node(question.nodes[0])
        self._equations = backward(question)
        self._seeds: dict[str, Formula] = {}
        for name in question.nodes if question.loss else ():
            target = target_of(name).name
            working.shapes[target] = working.shapes[error_at(name).name] = network.shapes[name]
            is_given = question.loss == FROM_ABOVE
            own = Partial(self.of, symbols.node(name)) if is_given else symbols.target(name)
            working.meant[target] = own
            assert question.loss is not None
            self._seeds[error_at(name).name] = at_output(question.loss.error, name, target_of(name))
        working.shapes |= evaluate_all(self._equations, working.shapes, SHAPES)
        working.known |= answer.known if answer else {}
        self._formulas = self._in_order(dict(self._shown()))

    def _shown(self) -> Iterator[tuple[str, Formula]]:
        """Each name whose slope has a line, with its formula. All other steps go inside those."""
        network, working = self._network, self._working
        numbers = [variable_for(key, network) for key in self._question.numbers]
        varying = depending_on([*numbers, *network.input_names], self._equations)
        curved = (n.name for n in network.neurons if n.activation and n.activation.slope != 1)
        wanted = varying & {*numbers, *network.index, *map(sum_name, curved)}
        slopes = {slope_name(x.name): x.name for x in self._equations if x.name in varying}
        slopes |= {slope_name(name): name for name in wanted}
        pieces = (part for each in self._equations for part in parts(each.formula))
        uses = Counter(part.name for part in pieces if isinstance(part, Variable))
        inside = dict(self._seeds)
        for name, formula, *_ in self._equations:
            formula = substituted(formula, inside)
            if name not in slopes:
                if name not in working.meant and name not in network.index:
                    inside[name] = formula
                elif name.startswith(sum_name("")) and name not in wanted:
                    inside[name] = Variable(name.removeprefix(sum_name("")))
                continue
            about = inside.get(slopes[name], Variable(slopes[name]))
            formula = simplified(self._tidied(simplified(formula)))
            is_shared = uses[name] > 1 and not _is_short(formula)
            if slopes[name] in wanted or is_shared:
                working.meant[name] = Partial(self.of, working.in_symbols(about))
                if formula == 1:  # the slope of what is differentiated, by itself
                    inside[name] = 1
                yield slopes[name], formula
            else:
                inside[name] = formula

    def _tidied(self, formula: Formula) -> Formula:
        """As by hand: (Aᵀ)ᵀ is A, (AB)ᵀ is BᵀAᵀ, g·(1/c) is g/c, and no factor is repeated."""
        match formula:
            case Operation("transpose", (Operation("transpose", (inner,)) as first,)) if (
                is_swap(formula) and first.settings == formula.settings
            ):
                return self._tidied(inner)
            case Operation(
                "transpose", (Operation("@", (Operation("transpose") as left, right)),)
            ) if is_swap(formula) and left.settings == formula.settings == (("axes", (1, 0)),):
                return self._tidied(apply("@", transposed(right), left.operands[0]))
            case Operation("*", (top, Operation("/", (1, bottom)))):
                return self._tidied(apply("/", top, bottom))
            case Operation("*", (Operation("repeat", (factor, _)), *rest)) if self._working.shape(
                apply("*", factor, *rest)
            ) == self._working.shape(formula):
                return self._tidied(apply("*", factor, *rest))
            case Operation(_, operands):
                return replace(formula, operands=tuple(map(self._tidied, operands)))
        return formula

    def _in_order(self, formulas: dict[str, Formula]) -> dict[str, Formula]:
        """The gradient by a number comes as soon as it can, with that of its layer."""
        loss, nodes = self._question.loss, self._question.nodes
        if loss is None or loss.is_at_sums:  # the way back starts behind these
            formulas = {
                x: each for x, each in formulas.items() if each not in (0, 1) or x not in nodes
            }
        places = {slope_name(name): place for place, name in enumerate(formulas)}
        numbers = {variable_for(key, self._network) for key in self._question.numbers}

        def place(name: str) -> float:
            if name not in numbers:
                return places[slope_name(name)]
            return max((places.get(x, 0) for x in names_in(formulas[name])), default=0) + 0.5

        return {name: formulas[name] for name in sorted(formulas, key=place)}

    def _slope(self, name: str) -> Quantity:
        working = self._working
        symbol = working.meant.get(slope_name(name), Partial(self.of, working.symbol(name)))
        value = working.known.get(slope_name(name), 0 if self._answer else None)
        return working.quantity(symbol, value, working.shapes[name])

    def slopes(self) -> dict[Formula, Quantity]:
        """By the symbol of each node, sum and number that has one."""
        working = self._working
        named = (x for x in self._formulas if x in working.meant or x in self._network.shapes)
        return {working.symbol(name): self._slope(name) for name in named}

    def in_order(self) -> Iterator[tuple[Quantity, Formula]]:
        """Each slope, with its formula in symbols."""
        return ((self._slope(x), self._working.in_symbols(f)) for x, f in self._formulas.items())

    def formulas(self) -> dict[str, dict[str, str]]:
        """As text, for a program."""
        network, names = self._network, Names(self._network)
        parts_of = {
            "nodes": {name: name for name in network.index},
            "sums": {neuron.name: sum_name(neuron.name) for neuron in network.neurons},
            "numbers": {
                names.of(x).place: variable_for(x, network) for x in self._question.numbers
            },
        }
        written = {
            x: Unicode().write(self._working.in_symbols(f)) for x, f in self._formulas.items()
        }
        return {
            part: {name: written[own] for name, own in named.items() if own in written}
            for part, named in parts_of.items()
        }

    def document(self) -> Iterator[Block]:
        question, working = self._question, self._working
        yield Paragraph(self._statement())
        yield Paragraph("Forward", "strong")
        nodes = [neuron.name for neuron in self._network.behind(question.nodes)]
        yield from working.forward(nodes, with_entries=False)
        if question.loss not in (None, FROM_ABOVE):
            yield Equations(self._loss())
        yield Paragraph("Backward", "strong")
        operators = {
            x.operator
            for f in self._formulas.values()
            for x in parts(f)
            if isinstance(x, Operation) and is_on_arrays(x)
        }
        if said := [words for operator, words in GLOSSARY.items() if operator in operators]:
            yield Paragraph(" ".join(said))
        lines = []
        for name, formula in self._formulas.items():
            is_of_kernel = isinstance(formula, Operation) and formula.operator == "conv_by_kernel"
            lines += working.lines(self._slope(name), formula, with_entries=is_of_kernel)
        yield from in_blocks(lines)
        if question.rate is not None:
            rate = apply("==", working.symbols.rate, question.rate)
            yield Paragraph(["Update, with ", rate], "strong")
            yield Equations(list(self.updates()))

    def _statement(self) -> list[Inline]:
        loss, nodes = self._question.loss, self._question.nodes
        if loss is None:
            return ["The gradient of ", self.of, "."]
        if loss == FROM_ABOVE:
            return ["The gradient from above, ", self._slope(nodes[0]).symbol, ", is given."]
        kind = f"{loss.name} loss" if loss.name in LOSSES else "loss"
        target = self._working.symbol(target_of(nodes[0]).name)
        words: list[Inline] = [f"The {kind} is ", self.of, ", and ", target, " is the target."]
        if loss == CROSS_ENTROPY:
            words.append(" At an output the logarithm cancels the activation's slope,")
            words.append(" which leaves the output minus its target.")
        return words

    def _loss(self) -> list[Equation]:
        loss, terms = self._question.loss, []
        assert loss is not None
        for neuron in map(self._network.neuron, self._question.nodes):
            term = at_output(term_of(loss, neuron), neuron.name, target_of(neuron.name))
            terms.append(summed(term, neuron.shape))
        result = Quantity(self.of, self._answer.value if self._answer else None)
        try:
            return self._working.lines(result, apply("+", *terms) if terms[1:] else terms[0], False)
        except NetlangError:  # an output that has been rounded to 0 has no logarithm
            return [worked(result, digits=self._digits)]

    def updates(self) -> Iterator[Equation]:
        working = self._working
        rate = Quantity(working.symbols.rate, self._question.rate)
        new = updated(self._question, self._answer) if self._answer else {}
        for key in self._question.numbers:
            if key in new or self._answer is None:
                name = variable_for(key, self._network)
                old = working.named(name)
                result = working.quantity(old.symbol, _as_array(new.get(key)), old.shape)
                yield assignment(result, old - rate * self._slope(name), self._digits)

    def results(self) -> Iterator[Block]:
        """The value, and the gradient by each number and each input."""
        assert self._answer is not None
        network, question = self._network, self._question
        keys: list[Parameter] = list(self._answer.gradient.numbers)
        names = [*(variable_for(key, network) for key in keys), *network.input_names]
        shown = list(map(self._slope, names))
        if question.loss != FROM_ABOVE:
            shown.insert(0, Quantity(self.of, self._answer.value))
        yield Equations([worked(each, digits=self._digits) for each in shown])
        if question.rate is not None and keys:
            yield Equations([x._replace(steps=[("←", x.steps[-1][1])]) for x in self.updates()])


def _as_array(value: object) -> object:
    return np.array(value, object) if isinstance(value, list) else value


def _is_short(formula: Formula) -> bool:
    pieces = list(parts(formula))
    return len(pieces) <= LONGEST_INSIDE and not any(map(is_on_arrays, pieces))


def training_steps(steps: Iterable[tuple[Question, Answer]], digits: int) -> Iterator[Block]:
    for number, (question, answer) in enumerate(steps, 1):
        yield Paragraph(f"Step {number}", "strong")
        yield from ArrayGradient(question, answer, digits).document()
