"""The answer to "what is this net?"."""

from collections.abc import Iterator

from netlang.claims import logic, structure
from netlang.claims.pieces import LinearPiece, pieces
from netlang.claims.structure import size
from netlang.document.notation import Unicode, linear_sum
from netlang.document.numbers import in_full, rounded
from netlang.document.tree import (
    Block,
    Bullets,
    Data,
    Document,
    EquationBlock,
    EquationLine,
    Inline,
    Maths,
    Paragraph,
    Table,
)
from netlang.engine.forward import Program
from netlang.errors import Diagnostic, counted, listing, spelt_command
from netlang.explain.equations import AsWritten, Typeset
from netlang.explain.layers import Layers, layer_matrices
from netlang.explain.lines import Rounder
from netlang.explain.report import Report
from netlang.explain.symbols import Symbols
from netlang.ir.network import Network
from netlang.ir.recurrent import one_step
from netlang.ir.words import in_source
from netlang.language import writer
from netlang.maths.formula import Formula, apply, total
from netlang.maths.notation import Binding
from netlang.maths.numbers import Number

MOST_WRITTEN = 1_000  # weights and biases
MOST_IN_PIECES = 50_000
MOST_PRODUCTS = 2_000_000  # of a weight and a value, in one analysis: about a second's work


class Facts(Report):
    """A report whose JSON is a tree of values. A spreadsheet gets a row for each of them."""

    def _data(self) -> dict[str, object]:
        raise NotImplementedError

    def _for_program(self, digits: int) -> Document:
        return [Data(self._data())]

    def _for_spreadsheet(self, digits: int) -> Document:
        return [Table(["key", "value"], list(_flattened(self._data(), ())))]


class Description(Facts):
    """`logic`, `affine` and `linear_pieces` have an entry for each output that they apply to."""

    def __init__(self, network: Network, matrix: bool) -> None:
        self._written, self._network, self._as_matrices = network, one_step(network), matrix
        if matrix:
            Layers(self._network)  # to refuse now, and not when it is printed
        self._size, self._symbols = size(network), Symbols(self._network)
        self.shape = [count if isinstance(count, int) else None for count in self._size.shape]
        self.weights, self.biases = self._size.weights, self._size.biases
        self._numbers = sum(len(neuron.sources) + 1 for neuron in network.neurons)
        self._logic: dict[str, logic.Logic] = {}
        self.affine: dict[str, structure.Affine] = {}
        self.linear_pieces: dict[str, list[LinearPiece]] = {}
        if self._numbers > MOST_WRITTEN:
            self._leave_out("the equations", f"{spelt_command('convert')} writes every number")
        if not (network.is_sketch or network.delays):
            self._analyse()
        write = writer.SourceNotation().write
        self.logic = {name: write(found.formula) for name, found in self._logic.items()}

    def _analyse(self) -> None:
        network, program = self._network, Program(self._network)
        if len(network.inputs) == 1:
            if self._numbers <= MOST_IN_PIECES:
                self.linear_pieces = pieces(program)
            else:
                self._leave_out("any linear pieces", f"{spelt_command('plot')} draws its curve")
        if structure.is_linear(program):
            if self._numbers * len(network.outputs) <= MOST_PRODUCTS:
                self.affine = structure.collapsed(program)
            else:
                self._leave_out("its collapsed form", "it is linear all the same")
        if logic.has_truth_table(network):
            if self._numbers * 2 ** len(network.inputs) <= MOST_PRODUCTS:
                self._logic = logic.logic(program)
            else:
                self._leave_out("any Boolean function", f"{spelt_command('table')} has every row")

    def _leave_out(self, part: str, hint: str) -> None:
        message = f"this net is so large that the description leaves out {part}"
        self.noting([Diagnostic(message, hint=hint, severity="note")])

    def _document(self, digits: int) -> Document:
        return list(self._blocks(digits, as_source=False))

    def _for_terminal(self, digits: int) -> Document:
        network = self._network
        has_source = not network.generic and all(neuron.activation for neuron in network.neurons)
        return list(self._blocks(digits, as_source=has_source))

    def _blocks(self, digits: int, as_source: bool) -> Iterator[Block]:
        yield Paragraph(self._count())
        if self._numbers <= MOST_WRITTEN:
            if self._as_matrices:
                yield from layer_matrices(self._network, digits)
            elif as_source:
                yield AsWritten(self._written).code()
            else:
                yield Typeset(self._network, digits).equations()
        if self._logic:
            yield from self._boolean()
        if self.affine:
            yield Paragraph("It is linear, and collapses to:")
            yield EquationBlock([self._collapsed(name, digits) for name in self.affine])
        else:
            for name in self.linear_pieces:
                yield from self._in_pieces(name, digits)

    def _count(self) -> Inline:
        found = self._size
        shape = "-".join(Unicode().operand(count, Binding.ATOM) for count in found.shape)
        kind = "sketch" if self._network.is_sketch else "net"
        counts = []
        if found.weight_terms or not found.in_formulas:
            counts.append(_worked(found.weight_terms, found.weights, "weight", "weights"))
            counts.append(_worked(found.bias_terms, found.biases, "bias", "biases"))
        if found.in_formulas:
            counts.append(f"{counted(found.in_formulas, 'named number')} in formulas")
        words: list[Inline] = [f"A {kind} of shape {shape}, with "]
        words.append(counts[0])
        for position, count in enumerate(counts[1:], 2):
            words += [" and " if position == len(counts) else ", ", count]
        if found.weights is None or found.biases is None:
            return [*words, "."]
        numbers = found.weights + found.biases + found.in_formulas
        if numbers == 0:
            return f"A computation graph of shape {shape}, with no weights or biases."
        words.append(f": {counted(numbers, 'number')} in all." if len(counts) > 1 else ".")
        if found.distinct < numbers:
            words.append(f" Shared names leave {found.distinct} to choose.")
        return words

    def _boolean(self) -> Iterator[Block]:
        network = self._network
        values = sorted({value for node in network.inputs for value in node.values})
        words = f"On inputs of {listing([Unicode().write(value) for value in values])}"
        activations = (network.neuron(name).activation for name in self._logic)
        if any(activation and activation.squashes for activation in activations):
            words += ", with each output taken as on or off"
        yield Paragraph(f"{words}, it computes:")
        items = []
        for name, found in self._logic.items():
            claim = f"{in_source(name)} = {self.logic[name]}"
            items.append(f"{found.name}: {claim}" if found.name else claim)
        yield Bullets(items)

    def _collapsed(self, name: str, digits: int) -> EquationLine:
        weights, bias = self.affine[name]
        shown = Rounder(digits)
        terms = [(shown(weight), self._symbols.node(x)) for x, weight in weights.items()]
        side = linear_sum([*terms, (shown(bias), None)])
        return EquationLine(self._symbols.node(name), [(shown.relation, side)])

    def _in_pieces(self, name: str, digits: int) -> Iterator[Block]:
        found = self.linear_pieces[name]
        x, y = self._symbols.node(self._network.input_names[0]), self._symbols.node(name)
        words: list[Inline] = [y, f" has {counted(len(found), 'linear piece')}"]
        numbers = (n for piece in found for n in (piece.start or 0, *piece.line))
        is_exact = all(in_full(number, digits) for number in numbers)
        yield Paragraph([*words, ":" if is_exact else ", with long numbers rounded:"])
        rows = []
        for piece in found:
            slope, intercept = (rounded(number, digits) for number in piece.line)
            line = linear_sum([(slope, x), (intercept, None)])
            rows.append([_stretch(piece, x, digits), Maths(slope), Maths(line)])
        yield Table(["where", "slope", y], rows, words=(0, 2))

    def _data(self) -> dict[str, object]:
        data: dict[str, object] = {
            "shape": self.shape,
            "weights": self.weights,
            "biases": self.biases,
        }
        if self.logic:
            data["logic"] = self.logic
        if self.affine:
            data["affine"] = {name: found._asdict() for name, found in self.affine.items()}
        if self.linear_pieces:
            data["pieces"] = {
                name: list(map(_entry, found)) for name, found in self.linear_pieces.items()
            }
        return data


def _worked(terms: list[Formula], count: int | None, one: str, several: str) -> Inline:
    """3·4 + 4·2 = 20 weights."""
    noun = one if count == 1 else several
    if count is None:
        return [Maths(total(terms)), f" {noun}"]
    if terms in ([], [count]):
        return f"{count:,} {noun}"
    return [Maths(total(terms)), f" = {count:,} {noun}"]


def _stretch(piece: LinearPiece, x: Formula, digits: int) -> Inline:
    """Such as 0.3 ≤ x < 0.5."""
    if piece.start is None and piece.end is None:
        return ["any ", Maths(x)]
    start, end = (rounded(number or 0, digits) for number in (piece.start, piece.end))
    if piece.start == piece.end:
        return Maths(apply("==", x, start))
    if piece.end is None:
        return Maths(apply(">=" if piece.has_start else ">", x, start))
    up_to_end = Maths(apply("<=" if piece.has_end else "<", x, end))
    if piece.start is None:
        return up_to_end
    return [Maths(start), " ≤ " if piece.has_start else " < ", up_to_end]


def _entry(piece: LinearPiece) -> dict[str, object]:
    """`owns` lists the ends that a piece has to itself, where the function jumps."""
    entry: dict[str, object] = {"from": piece.start, "to": piece.end, **piece.line._asdict()}
    ends = {"from": piece.has_start and piece.starts_with_jump, "to": piece.has_end}
    if any(ends.values()):
        entry["owns"] = [end for end, is_owned in ends.items() if is_owned]
    return entry


def _flattened(value: object, path: tuple[str, ...]) -> Iterator[list[Inline]]:
    """A row for each value of the JSON, under a key such as `pieces.y.0.slope`."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flattened(item, (*path, str(key)))
    else:
        yield [".".join(path), value if isinstance(value, str | Number | float) else ""]
