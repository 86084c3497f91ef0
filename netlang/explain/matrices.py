"""A net by layers, as textbooks write it: z = Wx + b and a = f(z), with a row for each neuron."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from netlang.document.notation import DOTS, Scripted, Unicode, total
from netlang.document.numbers import rounded
from netlang.document.tree import Block, Document, Equation, Equations, Inline, Paragraph
from netlang.engine.forward import Evaluation
from netlang.errors import listing, spelt
from netlang.explain import ties
from netlang.explain.lines import MOST_SHOWN, NamedMatrix, matrix, shown_places, worked
from netlang.explain.working import Symbols
from netlang.ir.complete import known_number
from netlang.ir.layers import StackedLayer, Vector, stack, stack_in_time
from netlang.ir.lowering import activated
from netlang.ir.network import Network, Slot, Value, parameter_in
from netlang.ir.unrolling import at
from netlang.maths.arrays import array
from netlang.maths.formula import Expression, Formula, Variable, apply, minus
from netlang.maths.numbers import Real

UNKNOWN = "f"  # the activation that a sketch leaves open

# For each entry of a W or a b, its slot and what is written there; None where there is no number.
Entries = list[list[tuple[Slot, Value] | None]]


def by_neuron() -> str:
    return f"leave out {spelt('matrix', True)}, to go neuron by neuron"


def layers_of(network: Network) -> list[StackedLayer]:
    return Layers(network, [], 0).layers


def numbered(letter: str, number: int | str) -> Scripted:
    return Scripted(Variable(letter), high=f"({number})")


def weights_symbol(start: int, end: int) -> Scripted:
    """W⁽²⁾ comes from layer 1, and W⁽²,⁰⁾ holds the edges that skip it."""
    return numbered("W", end if start == end - 1 else f"{end},{start}")


@dataclass(frozen=True, eq=False)
class Parameters(NamedMatrix):
    """A layer's W or b."""

    symbol: Scripted
    slots: Entries = field(default_factory=list)


class Layers:
    """The forward pass of some rows, which are the columns of X. With no rows, its formulas."""

    def __init__(
        self, network: Network, rows: Sequence[Evaluation], digits: int, in_time: bool = True
    ) -> None:
        """With `in_time`, an unrolled recurrent net has the layers that were written."""
        self.network, self.rows, self.digits = network, rows, digits
        self.symbols, self.written = Symbols(network), network
        if in_time and network.unrolled_from and network.unrolled_from.delays:
            self.written = network.unrolled_from
            self.layers, self.vectors = stack_in_time(network, by_neuron())
        else:
            self.layers = stack(network, by_neuron())
            columns = [network.input_names, *(layer.names for layer in self.layers)]
            self.vectors = [Vector(nodes, column) for column, nodes in enumerate(columns)]

    def names(self, number: int) -> tuple[str, ...]:
        return self.vectors[number].nodes

    def symbol(self, letter: str, number: int) -> Expression:
        return self.at_its_step(numbered(letter, self.vectors[number].column), number)

    def at_its_step(self, symbol: Expression, number: int) -> Expression:
        step = self.vectors[number].step
        if step is None:
            return symbol
        scripted = symbol if isinstance(symbol, Scripted) else Scripted(symbol)
        return replace(scripted, low=str(step))

    def values(self, number: int) -> NamedMatrix:
        nodes, column, step = self.vectors[number]
        outputs = self.written.outputs
        symbol = self.symbol(self._letter("a"), number)
        if column == 0:
            symbol = self.at_its_step(Variable(self._letter("x")), number)
        elif nodes == (outputs if step is None else tuple(at(name, step) for name in outputs)):
            symbol = self.at_its_step(self._output_symbol(), number)
        return self.vector(symbol, number, [row.values for row in self.rows])

    def sums(self, number: int) -> NamedMatrix:
        symbol = self.symbol(self._letter("z"), number)
        return self.vector(symbol, number, [row.sums for row in self.rows])

    def vector(
        self, symbol: Formula, number: int, columns: Sequence[Mapping[str, Real]]
    ) -> NamedMatrix:
        """A start of 0 is no node, and so has no value."""
        if not columns:
            return NamedMatrix(symbol)
        return NamedMatrix(
            symbol, rows=[[each.get(x, 0) for each in columns] for x in self.names(number)]
        )

    def weights(self, layer: StackedLayer, start: int) -> Parameters:
        entries = [
            list(layer.links[start].row(neuron.sources, list(neuron.slots())[1:], gap=None))
            for neuron in layer.neurons
        ]
        source, own = self.vectors[start], self.vectors[layer.number]
        symbol = weights_symbol(source.column, own.column)
        if back := (own.step or 0) - (source.step or 0):
            ends = own.column if source.column == own.column else f"{own.column},{source.column}"
            symbol = numbered("U" if back == 1 else f"U{back}", ends)
        return self._parameters(symbol, entries)

    def biases(self, layer: StackedLayer) -> Parameters:
        entries: Entries = [[(Slot(n.name), n.bias) if n.has_bias else None] for n in layer.neurons]
        return self._parameters(numbered("b", self.vectors[layer.number].column), entries)

    def _parameters(self, symbol: Scripted, entries: Entries) -> Parameters:
        if not self.rows:
            return Parameters(symbol, slots=entries)
        rows = [[known_number(x[1], self.network) if x else 0 for x in row] for row in entries]
        return Parameters(symbol, rows=rows, slots=entries)

    def _letter(self, letter: str) -> str:
        return letter.upper() if len(self.rows) > 1 else letter

    def _output_symbol(self) -> Expression:
        """A lone output keeps its own symbol, unless the working needs that for another thing."""
        own = self.symbols.node(self.network.outputs[0])
        is_free = Unicode().write(own) not in ("x", "t", UNKNOWN)
        is_plain = len(self.rows) < 2 and self.written is self.network
        if len(self.network.outputs) == 1 and is_plain and is_free:
            return own
        return Variable(self._letter("y"))

    def weighted_sum(self, layer: StackedLayer) -> Formula:
        terms: list[Formula] = [self.weights(layer, i) @ self.values(i) for i in layer.links]
        if layer.has_biases or not terms:
            terms.append(self.biases(layer))
        return total(terms)

    def activated(self, layer: StackedLayer, z: Formula) -> Formula:
        if layer.activation is None:
            return apply(UNKNOWN, z)
        if layer.activation.of_layer:  # here an example is a column
            return array(layer.activation.name, z, axis=-2)
        return activated(layer.activation, z)

    def forward(self, layers: Sequence[StackedLayer]) -> Equations:
        lines = []
        for layer in layers:
            z, a = self.sums(layer.number), self.values(layer.number)
            weighted, value = self.weighted_sum(layer), self.activated(layer, z)
            lines.append(worked(z, weighted, digits=self.digits))
            line = worked(a, value, digits=self.digits)
            lines.append(line._replace(remark=self._ties(layer)))
        return Equations(lines)

    def _ties(self, layer: StackedLayer) -> str:
        tied = {tie.neuron: tie.near for row in self.rows for tie in row.ties}
        names = [name for name in self.names(layer.number) if name in tied]
        if not names:
            return ""
        word = ties.word(all(tied[name] for name in names))
        return f"a {word} at {listing([self.network.called(name) for name in names])}"

    def legend(self, layers: Sequence[StackedLayer]) -> Paragraph:
        """What the vectors hold, and how to read the matrices."""
        words: list[Inline] = []
        write = Unicode().write
        shown = [n for n in range(layers[-1].number + 1) if self.vectors[n].step in (None, 1)]
        for number in shown:
            symbol, names = self.values(number).symbol, self.names(number)
            nodes = [DOTS if i is None else self.symbols.node(names[i]) for i in self.kept(names)]
            if [*map(write, nodes)] != [write(symbol)] and isinstance(symbol, Expression):
                listed: list[Inline] = [piece for node in nodes for piece in (", ", node)]
                words += ["; ", symbol, " holds ", *listed[1:]]
        words = ["A matrix has a row for each neuron", *words, "."]
        if len(self.rows) > 1:
            words.append(f" Each of the {len(self.rows):,} rows of data is a column")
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
            words += [" Each layer's activation is written ", Variable(UNKNOWN), "."]
        sizes = [len(self.rows), *(len(self.names(i)) for i in shown)]
        if max(sizes) > MOST_SHOWN:
            words.append(" Dots stand for the rows and columns that are left out.")
        return Paragraph(words)

    def kept(self, names: Sequence[str]) -> list[int | None]:
        """A range such as x1..xn has dots before its last node."""
        ends = {last for _, _, last in self.network.generic}
        positions: list[int | None] = []
        for i in shown_places(len(names)):
            if i is not None and names[i] in ends and None not in positions[-1:]:
                positions.append(None)
            positions.append(i)
        return positions

    def written_out(
        self, parameters: Parameters, rows: Sequence[str], columns: Sequence[str]
    ) -> Equation:
        """Its numbers, and the symbol of each that has no value."""

        def entry(i: int, j: int) -> Formula:
            found = parameters.slots[i][j]
            if found is None:
                return 0
            number = self.network.resolve(found[1])
            if number is not None:
                shown = rounded(number, self.digits, is_crowded=True)
                are_exact.append(shown == number)
                return shown
            key, sign = parameter_in(*found)
            symbol = self.symbols.number(key)
            return symbol if sign * self.symbols.sign(key) > 0 else minus(symbol)

        are_exact: list[bool] = []
        side = matrix(self.kept(rows), self.kept(columns), entry)
        return Equation(parameters.symbol, [("=" if all(are_exact) else "≈", side)])


def layer_matrices(network: Network, digits: int) -> Document:
    """Each layer's equation, with its W and b. The net may be a sketch."""
    net = Layers(network, [], digits, in_time=False)
    document: list[Block] = [net.legend(net.layers)]
    for layer in net.layers:
        formula = net.activated(layer, net.weighted_sum(layer))
        lines = [worked(net.values(layer.number), formula, digits=digits)]
        for start in layer.links:
            lines.append(net.written_out(net.weights(layer, start), layer.names, net.names(start)))
        if layer.has_biases:
            lines.append(net.written_out(net.biases(layer), layer.names, [""]))
        # A lone unknown may have the very symbol of its matrix.
        document.append(Equations([line for line in lines if line.left != line.steps[0][1]]))
    return document
