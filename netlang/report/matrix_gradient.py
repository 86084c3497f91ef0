"""Backpropagation by layers: δ = (Wᵀδ) ⊙ f′(z), and ∂E/∂W = δaᵀ."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from netlang.document.notation import (
    ONE_HALF,
    Partial,
    Scripted,
    Summation,
    elementwise,
    primed,
    total,
)
from netlang.document.tree import Block, Document, Equation, Equations, Inline, Maths, Paragraph
from netlang.errors import error
from netlang.interpreter.loss import CROSS_ENTROPY, SQUARED, Loss, o, t, term_of
from netlang.interpreter.question import Answer, Question
from netlang.ir.layers import StackedLayer
from netlang.ir.network import Symbol, parameter_in
from netlang.maths.arithmetic import Real, add, multiply, real
from netlang.maths.calculus import derivative
from netlang.maths.formula import (
    COMPARISONS,
    Formula,
    Operation,
    Variable,
    names_in,
    parts,
    substituted,
    without_minus,
)
from netlang.maths.primitives import evaluate
from netlang.report.matrices import UNKNOWN, Layers, Parameters, by_neuron, layers_of, numbered
from netlang.report.matrix_lines import NamedMatrix, in_numbers, worked

MOST_TERMS = 10  # of a loss that is written out
MOST_PARTS = 20  # of a slope's formula; a longer one explains nothing


def check(question: Question) -> list[StackedLayer]:
    """The layers up to the one that is asked about. A net that does not fit them is refused."""
    network = question.network
    first = question.nodes[0]
    if not network.is_neuron(first):
        raise error(f"'{first}' is an input, and no layer leads to it", hint="name a neuron")
    layers = layers_of(network)[: network.neuron(first).column]
    strays = set(question.nodes) ^ set(layers[-1].names)
    if question.loss is not None and strays:
        stray = min(strays, key=network.index.__getitem__)
        message = f"the loss is not that of one whole layer, because of '{stray}'"
        raise error(message, network.places.get(stray), by_neuron())
    used = set()
    for slot, value in network.slots():
        if isinstance(value, Symbol):
            if value.name in used:
                message = f"'{value.name}' is shared, so its gradient is no one entry of a matrix"
                raise error(message, network.places.get(slot.neuron), by_neuron())
            used.add(value.name)
    return layers


def in_matrices(question: Question, answer: Answer | None, digits: int) -> Document:
    """The whole worked solution. With no answer, its formulas alone."""
    return list(_Backpropagation(question, answer, digits).blocks())


class _Backpropagation:
    def __init__(self, question: Question, answer: Answer | None, digits: int) -> None:
        self._question, self._answer, self._digits = question, answer, digits
        self._layers = check(question)
        self._net = Layers(question.network, [answer.evaluation] if answer else [], digits)
        symbols, self._last = self._net.symbols, self._layers[-1]
        self._of = symbols.loss if question.loss else symbols.node(question.nodes[0])
        self._output = self._net.values(self._last.number)
        targets = answer.targets if answer and question.loss else None
        self._target = self._vector(symbols.letter("t", "d", "target"), self._last, targets)

    def blocks(self) -> Iterator[Block]:
        yield self._net.legend(self._layers)
        yield Paragraph("Forward", "strong")
        yield self._net.forward(self._layers)
        if self._question.loss is not None:
            yield Paragraph("Loss", "strong")
            yield Equations([self._loss(self._question.loss)])
        yield Paragraph("Backward", "strong")
        yield self._meaning()
        for layer in reversed(self._layers):
            yield Equations([*self._delta_lines(layer), *self._gradient_lines(layer)])
        if self._question.loss is None:
            yield Equations([self._by_inputs()])
        if self._question.rate is not None:
            rate = self._net.symbols.rate
            yield Paragraph(["Update, with ", rate, " = ", Maths(self._question.rate)], "strong")
            yield Equations(list(self._updates(NamedMatrix(rate, [[real(self._question.rate)]]))))

    def _meaning(self) -> Paragraph:
        delta, by_sums = numbered("δ", "l"), Partial(self._of, numbered("z", "l"))
        words: list[Inline] = [delta, " stands for ", by_sums, ", and ⊙ multiplies entry by entry."]
        if self._question.loss == CROSS_ENTROPY:
            words.append(" At the output, the logarithm cancels the activation's slope.")
        return Paragraph(words)

    def _line(self, result: NamedMatrix, *formulas: Formula) -> Equation:
        """The first formula in symbols, and then each with its numbers put in."""
        return worked(result, formulas[:1], formulas, self._digits)

    def _vector(
        self, symbol: Formula, layer: StackedLayer, values: Mapping[str, Real] | None
    ) -> NamedMatrix:
        return self._net.vector(symbol, layer.number, [values] if values else [])

    def _loss(self, loss: Loss) -> Equation:
        output, target, term = self._output, self._target, term_of(loss, self._last.neurons[0])
        if loss == SQUARED:
            term = ONE_HALF * (t - o) ** 2
        symbols = substituted(term, {"t": target, "o": output})
        if len(self._last.neurons) > 1:
            counts = {last[-1] for _, _, last in self._question.network.generic}
            k = next((letter for letter in "kij" if letter not in counts), "r")
            entries = {"t": Scripted(target.symbol, k), "o": Scripted(output.symbol, k)}
            unsigned = without_minus(term)
            symbols = Summation(substituted(term if unsigned is None else unsigned, entries), k)
            if unsigned is not None:
                symbols = -symbols
        terms = [
            substituted(term, {"t": NamedMatrix(0, [aim]), "o": NamedMatrix(0, [value])})
            for aim, value in zip(target.rows, output.rows, strict=True)
        ]
        result = NamedMatrix(self._of, [[self._answer.value]] if self._answer else [])
        numbers = [total(terms)] if len(terms) <= MOST_TERMS else []
        return worked(result, [symbols], numbers, self._digits)

    def _delta(self, layer: StackedLayer) -> NamedMatrix:
        sums = self._answer.gradient.sums if self._answer else None
        return self._vector(numbered("δ", layer.number), layer, sums)

    def _by_values(self, number: int) -> NamedMatrix:
        """∂E/∂a."""
        symbol = Partial(self._of, self._net.values(number).symbol)
        return self._net.vector(
            symbol, number, [self._answer.gradient.nodes] if self._answer else []
        )

    def _passed_back(self, number: int) -> Formula:
        """Wᵀδ, from each layer that this one feeds."""
        fed = [layer for layer in self._layers if number in layer.links]
        return total([self._net.weights(x, number).transpose * self._delta(x) for x in fed])

    def _by_inputs(self) -> Equation:
        return self._line(self._by_values(0), self._passed_back(0))

    def _delta_lines(self, layer: StackedLayer) -> Iterator[Equation]:
        loss, delta, a = self._question.loss, self._delta(layer), self._net.values(layer.number)
        by_values = self._by_values(layer.number)
        incoming: Formula = by_values
        if layer is not self._last:
            incoming = self._passed_back(layer.number)
        elif loss == CROSS_ENTROPY:
            yield self._line(delta, a - self._target)
            return
        elif loss is not None:
            slope = _entry_by_entry(derivative(loss.formula, "o"), {"t": self._target, "o": a})
            yield self._line(by_values, a - self._target if loss == SQUARED else slope)
        elif len(layer.names) == 1:
            incoming = 1
        else:
            picked = [[int(name in self._question.nodes)] for name in layer.names]
            yield self._line(NamedMatrix(by_values.symbol, picked))

        if layer.neurons[0].softmax:  # every sum moves every output
            if incoming is not by_values:
                yield self._line(by_values, incoming)
            yield self._line(delta, elementwise(a, by_values - a.transpose * by_values))
        elif layer.activation is not None and layer.activation.slope == 1:
            yield self._line(delta, incoming)
        else:
            yield from self._through_activation(layer, incoming)

    def _through_activation(self, layer: StackedLayer, incoming: Formula) -> Iterator[Equation]:
        z, a = self._net.sums(layer.number), self._net.values(layer.number)
        name = layer.activation.name if layer.activation else UNKNOWN
        slope, formula = NamedMatrix(primed(name, z.symbol)), None
        if layer.activation is not None:
            prime, usual = layer.activation.prime, layer.activation.usual_prime
            pairs = zip(z.rows, a.rows, strict=True)
            slope = replace(
                slope, rows=[[evaluate(prime, {"z": x, "a": y})] for (x,), (y,) in pairs]
            )
            pieces = list(parts(usual))
            if len(pieces) <= MOST_PARTS and not any(map(_is_choice, pieces)):
                formula = _entry_by_entry(usual, {"z": z, "a": a})

        delta, product = self._delta(layer), _times(incoming, slope)
        if self._answer is None:
            spelt_out = [] if formula is None else [_times(incoming, formula)]
            yield worked(delta, [product, *spelt_out], [], self._digits)
            return
        if formula is None:
            line = self._line(slope)
            put_in = in_numbers(primed(name, z), self._digits)
            yield line._replace(steps=[("=", put_in), *line.steps])
        else:
            yield self._line(slope, formula)
        if isinstance(incoming, Operation):
            yield self._line(delta, product, _times(self._by_values(layer.number), slope))
        else:
            yield self._line(delta, product)

    def _parameters(self, layer: StackedLayer) -> Iterator[tuple[Parameters, Formula]]:
        """Its W and b, each with the formula of its gradient."""
        delta = self._delta(layer)
        for start in layer.links:
            signal = self._net.values(start)
            is_number = len(self._net.names(start)) == 1
            yield (
                self._net.weights(layer, start),
                delta * (signal if is_number else signal.transpose),
            )
        if layer.has_biases:
            yield self._net.biases(layer), delta

    def _gradient(self, parameters: Parameters) -> NamedMatrix:
        symbol = Partial(self._of, parameters.symbol)
        if self._answer is None:
            return NamedMatrix(symbol)
        rows: list[list[Real]] = []
        for entries in parameters.entries:
            rows.append([0] * len(entries))
            for j, entry in enumerate(entries):
                if entry is not None:
                    key, sign = parameter_in(*entry)
                    rows[-1][j] = multiply(sign, self._answer.gradient.numbers[key])
        return NamedMatrix(symbol, rows)

    def _gradient_lines(self, layer: StackedLayer) -> Iterator[Equation]:
        for parameters, formula in self._parameters(layer):
            present = [[int(entry is not None) for entry in row] for row in parameters.entries]
            if all(map(all, present)):
                yield self._line(self._gradient(parameters), formula)
                continue
            is_weights = parameters.symbol.base == Variable("W")
            mask = replace(parameters.symbol, base=Variable("M" if is_weights else "m"))
            remark = f"1 where there is {'an edge' if is_weights else 'a bias'}"
            yield self._line(NamedMatrix(mask, present))._replace(remark=remark)
            yield self._line(
                self._gradient(parameters), _times(formula, NamedMatrix(mask, present))
            )

    def _updates(self, rate: NamedMatrix) -> Iterator[Equation]:
        for layer in self._layers:
            for old, _ in self._parameters(layer):
                gradient = self._gradient(old)
                rows = [
                    [add(w, -multiply(rate.rows[0][0], g or 0)) for w, g in zip(*pair, strict=True)]
                    for pair in zip(old.rows, gradient.rows, strict=True)
                ]
                new = NamedMatrix(replace(old.symbol, low="new"), rows)
                yield self._line(new, old - rate * gradient)


def _times(left: Formula, right: Formula) -> Formula:
    """Entry by entry."""
    if left == 1:
        return right
    if isinstance(right, Operation) and right.operator == "⊙":
        return elementwise(left, *right.operands)
    return elementwise(left, right)


def _is_choice(formula: Formula) -> bool:
    return isinstance(formula, Operation) and formula.operator in ("if", *COMPARISONS)


def _entry_by_entry(formula: Formula, vectors: Mapping[str, NamedMatrix]) -> Formula:
    """A formula of numbers as one of vectors, in which no product reads as one of matrices."""
    if not isinstance(formula, Operation):
        return substituted(formula, vectors)
    operands = [_entry_by_entry(operand, vectors) for operand in formula.operands]
    if formula.operator == "^" and isinstance(operands[0], NamedMatrix) and operands[1] == 2:
        return elementwise(operands[0], operands[0])
    if formula.operator == "*" and sum(bool(names_in(x)) for x in formula.operands) > 1:
        return elementwise(*operands)
    return replace(formula, operands=tuple(operands))
