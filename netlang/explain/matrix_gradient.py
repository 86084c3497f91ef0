"""Backpropagation by layers: δ = (Wᵀδ) ⊙ f′(z), and ∂E/∂W = δaᵀ."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from netlang.document.notation import Partial, Scripted, Summation, elementwise, primed, total
from netlang.document.tree import Block, Document, Equation, Equations, Inline, Maths, Paragraph
from netlang.engine.gradient import Answer, Question
from netlang.engine.loss import CROSS_ENTROPY, FROM_ABOVE, Loss
from netlang.engine.reverse import reverse, slope_name
from netlang.errors import error, spelt
from netlang.explain.chain_rule import loss_term
from netlang.explain.lines import NamedMatrix, Quantity, in_numbers, in_symbols, worked
from netlang.explain.matrices import UNKNOWN, Layers, Parameters, by_neuron, numbered
from netlang.ir.layers import StackedLayer
from netlang.ir.lowering import activated
from netlang.ir.network import Symbol, parameter_in
from netlang.maths import equations
from netlang.maths.activations import Activation
from netlang.maths.evaluation import evaluate
from netlang.maths.formula import (
    COMPARISONS,
    Formula,
    Operation,
    Variable,
    apply,
    names_in,
    parts,
    substituted,
    without_minus,
)
from netlang.maths.numbers import Real, add, multiply, real

MOST_LOSS_TERMS = 10  # of a loss that is written out
MOST_PARTS = 20  # of a slope's formula; a longer one explains nothing


def check(question: Question) -> list[StackedLayer]:
    """The layers up to the last that is asked about. A net that does not fit them is refused."""
    network, net = question.network, Layers(question.network, [], 0)
    if question.frozen.intersection(network.parameters) or question.loss == FROM_ABOVE:
        option = spelt("upstream" if question.loss == FROM_ABOVE else "freeze")
        raise error(f"the working by layers does not take {option}", hint=by_neuron())
    asked = set(question.nodes)
    judged = [layer for layer in net.layers if asked.intersection(net.names(layer.number))]
    whole = {name for layer in judged for name in net.names(layer.number)}
    if len({net.vectors[layer.number].column for layer in judged}) > 1:
        whole = set(net.names(judged[0].number))
    if question.loss is not None and asked != whole:
        stray = min(asked ^ whole, key=network.index.__getitem__)
        message = f"the loss is not that of one whole layer, because of '{stray}'"
        raise error(message, network.places.get(stray), by_neuron())
    used = set()
    for slot, value in net.written.slots():
        if isinstance(value, Symbol):
            if value.name in used:
                message = f"'{value.name}' is shared, so its gradient is no one entry of a matrix"
                raise error(message, net.written.places.get(slot.neuron), by_neuron())
            used.add(value.name)
    layers = net.layers[: net.layers.index(judged[-1]) + 1]
    if net.written is network:
        return layers
    needed = network.needed_for(whole)  # which an earlier step's output may not be
    return [layer for layer in layers if needed.intersection(net.names(layer.number))]


def in_matrices(question: Question, answer: Answer | None, digits: int) -> Document:
    """The whole worked solution. With no answer, its formulas alone."""
    return list(_Backpropagation(question, answer, digits).blocks())


class _Backpropagation:
    """The layers' equations go through the reverse pass, and each line shows one that it gives."""

    def __init__(self, question: Question, answer: Answer | None, digits: int) -> None:
        self._question, self._answer, self._digits = question, answer, digits
        self._layers = check(question)
        self._net = net = Layers(question.network, [answer.evaluation] if answer else [], digits)
        self._of = net.symbols.loss if question.loss else net.symbols.node(question.nodes[0])
        asked = set(question.nodes)
        self._judged = [x.number for x in self._layers if asked.intersection(net.names(x.number))]
        self._matrices: dict[str, Formula] = {}  # what each name in the equations stands for
        self._parameters: dict[str, tuple[Parameters, int]] = {}  # with the first layer to use it
        forward = [equation for layer in self._layers for equation in self._lowered(layer)]
        start = "z" if question.loss and question.loss.is_at_sums else "a"
        seeds = {f"{start}{number}": Variable(f"error{number}") for number in self._judged}
        by = list(self._matrices.keys() - {slope_name(x.name) for x in forward})
        by += (equation.name for equation in forward)
        shapes = dict.fromkeys([*self._matrices, *by], (1, 1))
        self._formulas = {x.name: x.formula for x in reverse(forward, seeds, by, shapes)}

    def _lowered(self, layer: StackedLayer) -> list[equations.Equation]:
        """z = Wa + b and a = f(z), with names for the matrices and for f′(z)."""
        net, number = self._net, layer.number
        terms: list[Formula] = []
        for start in layer.links:
            self._matrices[f"a{start}"] = net.values(start)
            terms.append(
                apply("@", self._named(net.weights(layer, start), number), Variable(f"a{start}"))
            )
        if layer.has_biases or not terms:
            terms.append(self._named(net.biases(layer), number))
        z = Variable(f"z{number}")
        # Its slope has a line of its own, so the reverse pass needs only a name for that.
        curve = Activation(UNKNOWN, derivative=Variable(f"slope{number}"))
        kind = layer.activation
        value = activated(kind if kind and (kind.of_layer or kind.slope == 1) else curve, z)
        self._matrices |= {
            f"a{number}": net.values(number),
            slope_name(z.name): self._delta(number),
        }
        return [equations.Equation(z.name, total(terms)), equations.Equation(f"a{number}", value)]

    def _named(self, parameters: Parameters, number: int) -> Variable:
        name = repr(parameters.symbol)
        self._matrices[name] = self._parameters.setdefault(name, (parameters, number))[0]
        return Variable(name)

    def _shown(self, name: str, **meant: Formula) -> Formula:
        """The formula of ∂E/∂name, in matrices."""
        return self._in_matrices(self._formulas[slope_name(name)], self._matrices | meant)

    def _in_matrices(self, formula: Formula, known: Mapping[str, Formula]) -> Formula:
        if isinstance(formula, Variable):
            if formula.name in known:
                return known[formula.name]
            return self._in_matrices(self._formulas[formula.name], known)
        if not isinstance(formula, Operation):
            return formula
        operands = [self._in_matrices(operand, known) for operand in formula.operands]
        match formula.operator, operands:
            case "transpose", [NamedMatrix() as matrix]:
                is_number = matrix in self._lone
                return matrix if is_number else matrix.transpose
            case "sum", [Operation("⊙", (slopes, NamedMatrix() as shares))]:
                return shares.transpose @ slopes
            case "*", [left, right]:
                return _times(left, right)
        return replace(formula, operands=tuple(operands))

    @property
    def _lone(self) -> list[Formula | None]:
        """The vectors of one entry, which need no transpose."""
        numbers = (n for n, vector in enumerate(self._net.vectors) if len(vector.nodes) == 1)
        return [self._matrices.get(f"a{number}") for number in numbers]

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
            inputs = (n for n, x in enumerate(self._net.vectors) if x.column == 0 and x.step != 0)
            used = (n for n in inputs if f"a{n}" in self._matrices)
            yield Equations([self._line(self._by_values(n), self._shown(f"a{n}")) for n in used])
        if self._question.rate is not None:
            rate = self._net.symbols.rate
            yield Paragraph(["Update, with ", rate, " = ", Maths(self._question.rate)], "strong")
            yield Equations(list(self._updates(Quantity(rate, self._question.rate))))

    def _meaning(self) -> Paragraph:
        delta, by_sums = numbered("δ", "l"), Partial(self._of, numbered("z", "l"))
        words: list[Inline] = [delta, " stands for ", by_sums, ", and ⊙ multiplies entry by entry."]
        if self._question.loss == CROSS_ENTROPY:
            words.append(" At the output, the logarithm cancels the activation's slope.")
        return Paragraph(words)

    def _line(self, result: NamedMatrix, *formulas: Formula) -> Equation:
        """The first formula in symbols, and then each with its numbers put in."""
        return worked(result, *formulas[:1], digits=self._digits, numbers=formulas)

    def _target(self, number: int) -> NamedMatrix:
        symbol = self._net.at_its_step(self._net.symbols.letter("t", "d", "target"), number)
        return self._net.vector(symbol, number, [self._answer.targets] if self._answer else [])

    def _loss(self, loss: Loss) -> Equation:
        term = loss_term(loss, self._layers[-1].neurons[0])
        symbols, terms = [], list[Formula]()
        for number in self._judged:
            output, target = self._net.values(number), self._target(number)
            symbols.append(self._summed(term, output, target, len(self._net.names(number))))
            for aim, value in zip(target.rows, output.rows, strict=True):
                entries = {"t": Quantity(0, *aim), "o": Quantity(0, *value)}
                terms.append(substituted(term, entries))
        result = Quantity(self._of, self._answer.value if self._answer else None)
        numbers = [total(terms)] if len(terms) <= MOST_LOSS_TERMS else []
        return worked(result, total(symbols), digits=self._digits, numbers=numbers)

    def _summed(
        self, term: Formula, output: NamedMatrix, target: NamedMatrix, size: int
    ) -> Formula:
        if size == 1:
            return substituted(term, {"t": target, "o": output})
        counts = {last[-1] for _, _, last in self._question.network.generic}
        k = next((letter for letter in "kij" if letter not in counts), "r")
        entries = {"t": Scripted(target.symbol, k), "o": Scripted(output.symbol, k)}
        unsigned = without_minus(term)
        summed = Summation(in_symbols(substituted(unsigned or term, entries)), k)
        return summed if unsigned is None else -summed

    def _delta(self, number: int) -> NamedMatrix:
        sums = [self._answer.gradient.sums] if self._answer else []
        return self._net.vector(self._net.symbol("δ", number), number, sums)

    def _by_values(self, number: int) -> NamedMatrix:
        """∂E/∂a."""
        symbol = Partial(self._of, self._net.values(number).symbol)
        return self._net.vector(
            symbol, number, [self._answer.gradient.nodes] if self._answer else []
        )

    def _error(self, number: int) -> Formula:
        """Where backpropagation starts."""
        loss, nodes = self._question.loss, self._net.names(number)
        if loss is not None:
            vectors = {"t": self._target(number), "o": self._net.values(number)}
            return _entry_by_entry(loss.error, vectors)
        picked = [[int(name in self._question.nodes)] for name in nodes]
        return 1 if len(nodes) == 1 else NamedMatrix(self._by_values(number).symbol, rows=picked)

    def _delta_lines(self, layer: StackedLayer) -> Iterator[Equation]:
        number, is_judged = layer.number, layer.number in self._judged
        delta, by_values, of_values = self._delta(number), self._by_values(number), f"a{number}"
        meant = {f"error{number}": self._error(number)} if is_judged else {}
        incoming = self._shown(of_values, **meant)
        is_paired = is_judged and self._question.loss == CROSS_ENTROPY
        has_own_line = (is_judged or bool(layer.neurons[0].softmax)) and not is_paired
        if isinstance(incoming, NamedMatrix):
            yield self._line(incoming)
        elif isinstance(incoming, Operation) and has_own_line:
            yield self._line(by_values, incoming)
            incoming = by_values

        def product(incoming: Formula, slope: Formula = 0) -> Formula:
            factors = {slope_name(of_values): incoming, f"slope{number}": slope}
            return self._shown(f"z{number}", **meant, **factors)

        is_linear = layer.activation is not None and layer.activation.slope == 1
        if incoming == 0 or layer.neurons[0].softmax or is_linear:
            yield self._line(delta, product(incoming))
        else:
            yield from self._through_activation(layer, incoming, product)

    def _through_activation(
        self, layer: StackedLayer, incoming: Formula, times: Callable[[Formula, Formula], Formula]
    ) -> Iterator[Equation]:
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

        delta, product = self._delta(layer.number), times(incoming, slope)
        if self._answer is None:
            spelt_out = [] if formula is None else [times(incoming, formula)]
            yield worked(delta, product, *spelt_out, digits=self._digits)
            return
        if formula is None:
            line = self._line(slope)
            put_in = in_numbers(primed(name, z), self._digits)
            yield line._replace(steps=[("=", put_in), *line.steps])
        else:
            yield self._line(slope, formula)
        if isinstance(incoming, Operation) and layer.number not in self._judged:
            yield self._line(delta, product, times(self._by_values(layer.number), slope))
        else:
            yield self._line(delta, product)

    def _gradient(self, parameters: Parameters) -> NamedMatrix:
        symbol = Partial(self._of, parameters.symbol)
        if self._answer is None:
            return NamedMatrix(symbol)
        rows: list[list[Real]] = []
        for entries in parameters.slots:
            rows.append([0] * len(entries))
            for j, entry in enumerate(entries):
                if entry is not None:
                    key, sign = parameter_in(*entry)
                    rows[-1][j] = multiply(sign, self._answer.gradient.numbers[key])
        return NamedMatrix(symbol, rows=rows)

    def _gradient_lines(self, layer: StackedLayer) -> Iterator[Equation]:
        for name, (parameters, first) in self._parameters.items():
            if first != layer.number:  # a matrix that serves several steps waits for them all
                continue
            formula = self._shown(name)
            present = [[int(entry is not None) for entry in row] for row in parameters.slots]
            if all(map(all, present)):
                yield self._line(self._gradient(parameters), formula)
                continue
            is_weights = parameters.symbol.base != Variable("b")
            mask = replace(parameters.symbol, base=Variable("M" if is_weights else "m"))
            remark = f"1 where there is {'an edge' if is_weights else 'a bias'}"
            yield self._line(NamedMatrix(mask, rows=present))._replace(remark=remark)
            yield self._line(
                self._gradient(parameters), _times(formula, NamedMatrix(mask, rows=present))
            )

    def _updates(self, rate: Quantity) -> Iterator[Equation]:
        for old, _ in self._parameters.values():
            gradient = self._gradient(old)
            rows = [
                [
                    add(real(w), -multiply(real(rate.value or 0), g or 0))
                    for w, g in zip(*pair, strict=True)
                ]
                for pair in zip(old.rows, gradient.rows, strict=True)
            ]
            yield self._line(
                NamedMatrix(replace(old.symbol, low="new"), rows=rows), old - rate * gradient
            )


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
