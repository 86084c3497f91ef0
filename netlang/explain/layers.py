"""A net by layers, as textbooks write it: z = Wx + b and a = f(z), with a row for each neuron.

The layers are a net of arrays, so their working is that of any other.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from netlang.document.notation import DOTS, Partial, Scripted, Unicode
from netlang.document.tree import Block, Document, EquationBlock, EquationLine, Inline, Paragraph
from netlang.engine.forward import Evaluation, Program
from netlang.engine.gradient import Answer, Question, target_of
from netlang.engine.loss import FROM_ABOVE
from netlang.engine.reverse import slope_name
from netlang.errors import error, listing, spelt
from netlang.explain import ties
from netlang.explain.backpropagation import Backpropagation
from netlang.explain.lines import MOST_SHOWN, Rounder, matrix, shown_places, worked
from netlang.explain.symbols import Symbols
from netlang.explain.working import StagedLine, Working
from netlang.ir.complete import known_number
from netlang.ir.layers import StackedLayer, Vector, stack, stack_in_time
from netlang.ir.lowering import sum_name
from netlang.ir.network import (
    Input,
    Layer,
    Network,
    Neuron,
    Parameter,
    Slot,
    Symbol,
    Value,
    parameter_in,
)
from netlang.ir.unrolling import at
from netlang.maths import equations
from netlang.maths.activations import UNKNOWN, Activation
from netlang.maths.arrays import array, is_on_arrays
from netlang.maths.formula import (
    Expression,
    Formula,
    Operation,
    Shape,
    Tensor,
    Variable,
    minus,
    substituted,
    total,
)
from netlang.maths.numbers import real

# For each entry of a W or a b, its slot and what is written there; None where there is no number.
Entries = list[list[tuple[Slot, Value] | None]]
IDENTITY = Activation("linear")  # with no slope of its own, so that the layer keeps its z and δ


def by_neuron() -> str:
    return f"leave out {spelt('matrix', True)}, to go neuron by neuron"


def numbered(letter: str, number: int | str) -> Scripted:
    return Scripted(Variable(letter), high=f"({number})")


def weights_symbol(start: int, end: int) -> Scripted:
    """W⁽²⁾ comes from layer 1, and W⁽²,⁰⁾ holds the edges that skip it."""
    return numbered("W", end if start == end - 1 else f"{end},{start}")


def delayed_symbol(start: int, end: int, steps: int) -> Scripted:
    """U⁽¹⁾ weighs the layer's own last values, U⁽¹,²⁾ those of layer 2, and U2⁽¹⁾ older ones."""
    return numbered("U" if steps == 1 else f"U{steps}", end if start == end else f"{end},{start}")


class Layers(Symbols):
    """The vectors and matrices of a net, and their symbols. Several rows are the columns of X.

    As a node of the net of arrays, a vector goes by its number.
    """

    def __init__(self, network: Network, rows: int = 1, in_time: bool = True) -> None:
        """With `in_time`, an unrolled recurrent net has the layers that were written."""
        super().__init__(network)
        self.network, self.written, self.rows = network, network, rows
        self.neurons = Symbols(network)
        if in_time and network.unrolled_from and network.unrolled_from.delays:
            self.written = network.unrolled_from
            self.layers, self.vectors = stack_in_time(network, by_neuron())
        else:
            self.layers = stack(network, by_neuron())
            columns = [network.input_names, *(layer.names for layer in self.layers)]
            self.vectors = [Vector(nodes, column) for column, nodes in enumerate(columns)]

    def names(self, number: int | str) -> tuple[str, ...]:
        return self.vectors[int(number)].nodes

    def node(self, name: int | str) -> Expression:
        nodes, column, step = self.vectors[int(name)]
        outputs = self.written.outputs
        if column == 0:
            return self._at_its_step(Variable(self._letter("x")), name)
        if nodes == (outputs if step is None else tuple(at(node, step) for node in outputs)):
            return self._at_its_step(self._output_symbol(), name)
        return self._of_layer(self._letter("a"), name)

    def sum(self, neuron: str) -> Expression:
        return self._of_layer(self._letter("z"), neuron)

    def has_delta(self, neuron: str) -> bool:
        return True

    def delta(self, neuron: str) -> Expression:
        return self._of_layer("δ", neuron)

    def target(self, neuron: str) -> Expression:
        return self._at_its_step(self.letter("t", "d", "target"), neuron)

    def number(self, key: Parameter) -> Scripted:
        return self.matrices[str(key)][0]

    def letter(self, *choices: str) -> Expression:
        return self.neurons.letter(*choices)

    def _of_layer(self, letter: str, number: int | str) -> Expression:
        return self._at_its_step(numbered(letter, self.vectors[int(number)].column), number)

    def _at_its_step(self, symbol: Expression, number: int | str) -> Expression:
        step = self.vectors[int(number)].step
        if step is None:
            return symbol
        return replace(symbol if isinstance(symbol, Scripted) else Scripted(symbol), low=str(step))

    def _letter(self, letter: str) -> str:
        return letter.upper() if self.rows > 1 else letter

    def _output_symbol(self) -> Expression:
        """A lone output keeps its own symbol, unless the working needs that for another thing."""
        own = self.neurons.node(self.network.outputs[0])
        is_free = Unicode().write(own) not in ("x", "t", UNKNOWN.name)
        is_plain = self.rows == 1 and self.written is self.network
        if len(self.network.outputs) == 1 and is_plain and is_free:
            return own
        return Variable(self._letter("y"))

    def matrices_of(self, layer: StackedLayer) -> Iterator[tuple[Scripted, Entries, int | None]]:
        """Each W with the vector that it weighs, and then b."""
        own = self.vectors[layer.number]
        for start, dense in layer.links.items():
            source = self.vectors[start]
            symbol = weights_symbol(source.column, own.column)
            if back := (own.step or 0) - (source.step or 0):
                symbol = delayed_symbol(source.column, own.column, back)
            rows = (dense.row(n.sources, list(n.slots())[1:], gap=None) for n in layer.neurons)
            yield symbol, list(map(list, rows)), start
        if layer.has_biases or not layer.links:
            biases: Entries = [
                [(Slot(n.name), n.bias) if n.has_bias else None] for n in layer.neurons
            ]
            yield numbered("b", own.column), biases, None

    @cached_property
    def matrices(self) -> dict[str, tuple[Scripted, Entries]]:
        """By their names in the net of arrays. Every step of a recurrent net has the same ones."""
        each = (matrix for layer in self.layers for matrix in self.matrices_of(layer))
        return {repr(symbol): (symbol, entries) for symbol, entries, _ in each}

    @cached_property
    def in_arrays(self) -> Network:
        columns = (self.rows,) if self.rows > 1 else ()
        shapes = {str(i): (len(x.nodes), *columns) for i, x in enumerate(self.vectors)}
        neurons, arrays = [], {}
        for column, layer in enumerate(self.layers, 1):
            terms: list[Formula] = []
            for symbol, entries, start in self.matrices_of(layer):
                shape: Shape = (len(entries), len(entries[0]))
                arrays[repr(symbol)] = Tensor(shape if start is not None or columns else shape[:1])
                own = Variable(repr(symbol))
                terms.append(own if start is None else own @ Variable(str(start)))
            name, kind = str(layer.number), layer.activation or UNKNOWN
            neuron = Neuron(
                name,
                tuple(map(str, layer.links)),
                (),
                0,
                IDENTITY if kind.slope == 1 else kind,
                column,
            )
            neurons.append(
                neuron._replace(formula=total(terms), shape=shapes.pop(name), has_bias=False)
            )
        inputs = tuple(Input(name, shape=shape) for name, shape in shapes.items())
        ends = Layer("input", tuple(shapes)), Layer("output", (neurons[-1].name,))
        return Network(
            self.network.name,
            inputs,
            tuple(neurons),
            ends,
            functions=self.network.functions,
            arrays=tuple(arrays.items()),
        )

    def gathered(self, name: str, columns: Sequence[Mapping[str, Any]], of: Any = str) -> Any:
        """What the rows have for each node of a vector. A start of 0 is no node, and has none."""
        entries = [column.get(of(node), 0) for node in self.names(name) for column in columns]
        return self.shaped(name, entries)

    def shaped(self, name: str, entries: Sequence[Any]) -> Any:
        from netlang.engine.arrays import objects

        return objects(entries, self.in_arrays.shapes[name])

    def legend(self, layers: Sequence[StackedLayer]) -> Paragraph:
        """What the vectors hold, and how to read the matrices."""
        words: list[Inline] = []
        write = Unicode().write
        shown = [n for n in range(layers[-1].number + 1) if self.vectors[n].step in (None, 1)]
        for number in shown:
            symbol, names = self.node(number), self.names(number)
            nodes = [DOTS if i is None else self.neurons.node(names[i]) for i in self.kept(names)]
            if [*map(write, nodes)] != [write(symbol)]:
                listed: list[Inline] = [piece for node in nodes for piece in (", ", node)]
                words += ["; ", symbol, " holds ", *listed[1:]]
        words = ["A matrix has a row for each neuron", *words, "."]
        if self.rows > 1:
            words.append(f" Each of the {self.rows:,} rows of data is a column")
            has_biases = any(layer.has_biases for layer in layers)
            words.append(", and the biases are added to every column." if has_biases else ".")
        ends = [
            (self.vectors[x], self.vectors[layer.number]) for layer in layers for x in layer.links
        ]
        if self.written is not self.network:
            words += [" An index counts the steps, and ", Variable("U"), " weighs an earlier one."]
        if any(start.step == end.step and start.column != end.column - 1 for start, end in ends):
            skipping, to, start = numbered("W", "l,k"), Variable("l"), Variable("k")
            words += [" The edges that skip to layer ", to, " from layer ", start, " are in "]
            words += [skipping, "; the inputs are layer 0."]
        if any(layer.activation is None for layer in layers):
            words += [" Each layer's activation is written ", Variable(UNKNOWN.name), "."]
        sizes = [self.rows, *(len(self.names(i)) for i in shown)]
        if max(sizes) > MOST_SHOWN:
            words.append(" Dots stand for the rows and columns that are left out.")
        return Paragraph(words)

    def kept(self, names: Sequence[str]) -> list[int | None]:
        """A range such as x1..xn has dots before its last node."""
        ends = self.network.generic_ends
        positions: list[int | None] = []
        for i in shown_places(len(names)):
            if i is not None and names[i] in ends and None not in positions[-1:]:
                positions.append(None)
            positions.append(i)
        return positions

    def written_out(
        self,
        symbol: Scripted,
        entries: Entries,
        rows: Sequence[str],
        columns: Sequence[str],
        digits: int,
    ) -> EquationLine:
        """Its numbers, and the symbol of each that has no value."""

        def entry(i: int, j: int) -> Formula:
            found = entries[i][j]
            if found is None:
                return 0
            number = self.network.resolve(found[1])
            if number is not None:
                return shown(number)
            key, sign = parameter_in(*found)
            own = self.neurons.number(key)
            return own if sign * self.neurons.sign(key) > 0 else minus(own)

        shown = Rounder(digits, is_crowded=True)
        side = matrix(self.kept(rows), self.kept(columns), entry)
        return EquationLine(symbol, [(shown.relation, side)])


class LayerWorking(Working):
    """Its values are those of the neurons, so that nothing is worked out twice."""

    def __init__(self, layers: Layers, rows: Sequence[Evaluation], digits: int) -> None:
        super().__init__(layers.in_arrays, None, digits)
        self.symbols = self.layers = layers
        self._tied = {tie.neuron: tie.near for row in rows for tie in row.ties}
        if layers.rows > 1:  # an example is a column
            self.equations = list(map(_down_each_column, self.equations))
        if not rows:
            return
        known = [row.known for row in rows]
        for name in self.network.index:
            self.known[name] = layers.gathered(name, known)
            self.known[sum_name(name)] = layers.gathered(name, known, of=sum_name)
        for name, (_, entries) in layers.matrices.items():
            numbers = [
                known_number(x[1], layers.network) if x else 0 for row in entries for x in row
            ]
            self.as_typed[name] = layers.shaped(name, numbers)
            self.known[name] = layers.shaped(name, list(map(real, numbers)))
        self.evaluation = Evaluation(Program(self.network, only=()), self.known, (), [])

    _is_upright = True

    def _is_a_step(self, operand: Formula, within: Operation) -> bool:
        return False  # books give z = Wx + b one line

    def _as_shown(self, formula: Operation, operands: list[Formula]) -> Formula:
        if formula.operator is IDENTITY.function:
            return operands[0]
        return super()._as_shown(formula, operands)

    def with_tie(self, line: EquationLine, name: str) -> EquationLine:
        own = self.layers.names(name) if name in self.network.index else ()
        if not (tied := [node for node in own if node in self._tied]):
            return line
        word = ties.word(all(self._tied[node] for node in tied))
        return line._replace(
            remark=f"a {word} at {listing(list(map(self.layers.network.called, tied)))}"
        )


def _down_each_column(equation: equations.Equation) -> equations.Equation:
    match equation.formula:
        case Operation(str(operator), (Variable() as z,)) if is_on_arrays(equation.formula):
            return equation._replace(formula=array(operator, z, axis=-2))
    return equation


def forward(rows: Sequence[Evaluation], digits: int) -> Document:
    layers = Layers(rows[0].network, len(rows))
    working = LayerWorking(layers, rows, digits)
    lines = [line for each in working.equations for line in working.of_equation(each)]
    return [layers.legend(layers.layers), EquationBlock(lines)]


def layer_matrices(network: Network, digits: int) -> Document:
    """Each layer's equation, with its W and b. The net may be a sketch."""
    layers = Layers(network, in_time=False)
    working = LayerWorking(layers, [], digits)
    document: list[Block] = [layers.legend(layers.layers)]
    for layer in layers.layers:
        z, a = working.equations_of([str(layer.number)])
        lines = working.lines(working.named(a.name), substituted(a.formula, {z.name: z.formula}))
        for symbol, entries, start in layers.matrices_of(layer):
            columns = [""] if start is None else layers.names(start)
            lines.append(layers.written_out(symbol, entries, layer.names, columns, digits))
        # A lone unknown may have the very symbol of its matrix.
        document.append(EquationBlock([line for line in lines if line.left != line.steps[0][1]]))
    return document


# Backpropagation by layers: δ = (Wᵀδ) ⊙ f′(z), and ∂E/∂W = δaᵀ.


def judged(layers: Layers, question: Question) -> list[StackedLayer]:
    """The layers that are asked about. A question that does not fit them is refused."""
    network, asked = question.network, set(question.nodes)
    found = [layer for layer in layers.layers if asked.intersection(layers.names(layer.number))]
    whole = {name for layer in found for name in layers.names(layer.number)}
    if len({layers.vectors[layer.number].column for layer in found}) > 1:
        whole = set(layers.names(found[0].number))
    if question.loss not in (None, FROM_ABOVE) and asked != whole:
        stray = min(asked ^ whole, key=network.index.__getitem__)
        message = f"the loss is not that of one whole layer, because of '{stray}'"
        raise error(message, network.places.get(stray), by_neuron())
    used = set()
    for slot, value in layers.written.slots():
        if isinstance(value, Symbol):
            if value.name in used:
                message = f"'{value.name}' is shared, so its gradient is no one entry of a matrix"
                raise error(message, layers.written.places.get(slot.neuron), by_neuron())
            used.add(value.name)
    return found


class InLayers(Backpropagation):
    """It puts the question to the net of arrays, and gathers the answer from the neurons."""

    def __init__(self, question: Question, answer: Answer | None, digits: int) -> None:
        self._asked = question
        self._layers = layers = Layers(question.network)
        working = LayerWorking(layers, [answer.evaluation] if answer else [], digits)
        network, nodes = layers.in_arrays, [str(x.number) for x in judged(layers, question)]
        loss, targets = question.loss, answer.targets if answer else {}
        if loss is None:
            layers.loss = layers.neurons.node(question.nodes[0])
            if layers.names(nodes[0])[1:]:  # the gradient from above picks that one out
                loss, targets = FROM_ABOVE, {question.nodes[0]: 1}
        behind = network.behind(nodes)
        used = {name for neuron in behind for name in (*neuron.sources, *neuron.named_in_formula())}
        inputs = {str(i) for i, x in enumerate(layers.vectors) if x.column == 0 and x.step != 0}
        fixed = frozenset(network.input_names) - (inputs & used)
        frozen = frozenset(x for x in layers.matrices if x not in used or not any(self._free(x)))
        asked = Question(network, tuple(nodes), loss, question.rate, fixed, frozen)
        super().__init__(asked, answer and self._gathered(answer, targets, asked), digits, working)
        if question.loss is None and loss and not answer:
            picked = layers.gathered(nodes[0], [targets])
            for name in (slope_name(nodes[0]), target_of(nodes[0]).name):
                working.as_typed[name] = picked

    def _free(self, matrix: str) -> list[tuple[Parameter, int] | None]:
        """The number in each entry and its sign there, if the entry has one that may change."""
        each = (x and parameter_in(*x) for row in self._layers.matrices[matrix][1] for x in row)
        return [None if x is None or x[0] in self._asked.frozen else x for x in each]

    def _gathered(self, answer: Answer, targets: Mapping[str, Any], asked: Question) -> Answer:
        layers, gradient, known = self._layers, answer.gradient, {}
        for name in asked.network.index:
            known[target_of(name).name] = layers.gathered(name, [targets])
            known[slope_name(name)] = layers.gathered(name, [answer.known], of=slope_name)
            known[slope_name(sum_name(name))] = layers.gathered(name, [gradient.sums])
        for name in map(str, asked.numbers):
            slopes = [x[1] * gradient.numbers[x[0]] if x else 0 for x in self._free(name)]
            known[slope_name(name)] = layers.shaped(name, slopes)
        return answer._replace(
            known=known, gradient=gradient._replace(numbers=dict.fromkeys(asked.numbers))
        )

    def statement(self) -> Iterator[Block]:
        yield self._layers.legend([x for x in self._layers.layers if str(x.number) in self._behind])
        yield from super().statement()

    def _aim(self) -> list[Inline]:
        return super()._aim() if self._asked.loss else ["The gradient of ", self.of, "."]

    def _meaning_of_delta(self) -> list[Inline]:
        delta, by_sums = numbered("δ", "l"), Partial(self.of, numbered("z", "l"))
        return [" ", delta, " stands for ", by_sums, ", and ⊙ multiplies entry by entry."]

    def by_number(self, key: Parameter) -> list[StagedLine]:
        """A mask keeps the gradient from the entries that are no free numbers."""
        free, layers, working = self._free(str(key)), self._layers, self.working
        if all(free):
            return super().by_number(key)
        symbol, name = layers.number(key), equations.made_up("mask", key)
        is_weights = symbol.base != Variable("b")
        symbol = replace(symbol, base=Variable("M" if is_weights else "m"))
        entries = layers.shaped(str(key), [int(entry is not None) for entry in free])
        mask = working.define(name, symbol, entries.shape, entries)
        remark = f"1 where there is {'an edge' if is_weights else 'a bias'}"
        stated = worked(working.named(name), digits=working.digits)._replace(
            remark=remark + (" that is not frozen" if self._asked.frozen else "")
        )
        formula = self.chain_rule.shown[slope_name(str(key))].formulas[-1] * mask
        return [
            StagedLine("number", key, x) for x in (stated, *working.lines(self.slope(key), formula))
        ]
