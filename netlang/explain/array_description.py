"""What a net of arrays is: each node's shape, its count of numbers, and its receptive field."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from netlang.document.notation import Name
from netlang.document.tree import Document, Inline, Maths, Paragraph, Table
from netlang.errors import counted
from netlang.explain.description import Facts
from netlang.ir.network import Network, Neuron
from netlang.ir.recurrent import one_step
from netlang.language import writer
from netlang.language.formulas import Functions
from netlang.maths.arrays import ARRAY_OPERATIONS, makes_weights
from netlang.maths.evaluation import Kind, evaluate
from netlang.maths.formula import (
    Expression,
    Formula,
    Function,
    Operation,
    Shape,
    Tensor,
    Variable,
    apply,
    parts,
    total,
)
from netlang.maths.notation import Written
from netlang.maths.numbers import Number
from netlang.maths.shapes import broadcast
from netlang.maths.shaping import settled

LONGEST_EQUATION = 56  # letters, in a cell of the table


class Summary(NamedTuple):
    name: str
    shape: list[int]
    numbers: int  # that no earlier node has used
    field: int | list[int] | None  # how much of the image one entry sees, if it sees only a window


class ArrayDescription(Facts):
    """`layers` has an entry for each node, and `numbers` is how many there are to learn."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._counts = dict(counts(network))
        fields = _fields(one_step(network))
        self.layers = [
            Summary(n.name, list(n.shape), _value(self._counts[n.name]), fields[n.name])
            for n in network.neurons
        ]
        self.numbers = sum(layer.numbers for layer in self.layers)

    def _document(self, digits: int) -> Document:
        network, functions = self._network, Functions(self._network.functions)
        rows: list[list[Inline]] = [
            [Name(node.name), "input", in_figures(node.shape), "", ""] for node in network.inputs
        ]
        for neuron, layer in zip(network.neurons, self.layers, strict=True):
            count: Inline = ""
            if layer.numbers:
                working = total(self._counts[neuron.name])
                count = f"{layer.numbers:,}"
                count = count if isinstance(working, int) else [Maths(working), f" = {count}"]
            field = [layer.field] if isinstance(layer.field, int) else layer.field or []
            equation = _equation(neuron, network, functions)
            rows.append(
                [
                    Name(neuron.name),
                    equation,
                    in_figures(neuron.shape),
                    count,
                    in_figures(field) if field else "",
                ]
            )
        headings = ["node", "is", "shape", "numbers", "field"]
        used = [i for i in range(len(headings)) if any(row[i] for row in rows)]
        kind = "sketch" if network.is_sketch else "net"
        nodes, numbers = counted(len(network.neurons), "node"), counted(self.numbers, "number")
        return [
            Paragraph(f"A {kind} of {nodes}, with {numbers} to learn."),
            Table(
                [headings[i] for i in used],
                [[row[i] for i in used] for row in rows],
                words=(0, 1, 2),
            ),
        ]

    def _data(self) -> dict[str, object]:
        network = self._network
        shape = [sum(math.prod(network.shapes[x]) for x in column) for column in network.columns]
        layers = [layer._asdict() for layer in self.layers]
        return {"shape": shape, "layers": layers, "numbers": self.numbers}


def in_figures(shape: Sequence[int]) -> str:
    return "×".join(map(str, shape)) or "1"


def _equation(neuron: Neuron, network: Network, functions: Functions) -> str:
    if not writer.is_equation(neuron, network):
        return f"a {neuron.activation.name} neuron" if neuron.activation else "a neuron"
    formula = writer.as_equation(neuron, network, functions).right.formula
    text = _Brief().write(formula)
    return text if len(text) <= LONGEST_EQUATION else f"{text[: LONGEST_EQUATION - 1]}…"


class _Brief(writer.SourceNotation):
    """For a cell of the table, which nobody reads back."""

    def name(self, name: str) -> str:
        return name

    def symbol(self, symbol: Expression) -> Written:
        is_long = isinstance(symbol, Tensor) and math.prod(symbol.shape) > 6
        return Written("[…]") if is_long else super().symbol(symbol)


def counts(network: Network) -> Iterator[tuple[str, list[Formula]]]:
    """For each node, the terms of its count, such as (5·5·3 + 1)·16. No number counts twice."""
    left = {*network.tensors, *network.parameters}
    for neuron in network.neurons:
        terms: list[Formula] = []
        for part in parts(neuron.formula or 0):
            if isinstance(part, Operation) and makes_weights(part):
                names = [x.name for x in part.operands[1:] if isinstance(x, Variable)]
                if len(names) == len(part.operands) - 1 and left.issuperset(names):
                    left.difference_update(names)
                    terms.append(_of_layer(network.shapes[names[0]], has_bias=len(names) > 1))
        for key in dict.fromkeys(neuron.parameters()):
            if key in left:
                left.remove(key)
                lengths = network.shapes.get(str(key), ())
                terms.append(_product(tuple(length for length in lengths if length > 1)))
        yield neuron.name, terms if len(terms) <= 6 else [_value(terms)]


def _of_layer(weights: Shape, has_bias: bool) -> Formula:
    each = _product(weights[:0:-1])
    return apply("*", apply("+", each, 1), weights[0]) if has_bias else _product(weights[::-1])


def _product(lengths: Shape) -> Formula:
    return apply("*", *lengths) if lengths[1:] else math.prod(lengths)


def _value(terms: list[Formula]) -> int:
    return int(evaluate(total(terms), {}))


class Sight(NamedTuple):
    """What one entry of an array sees of the input. With no `size`, it is not just a window."""

    shape: Shape
    size: Shape | None = ()  # along the last axes; empty before any window
    jump: Shape = ()  # from one entry's window to its neighbour's


def _fields(network: Network) -> dict[str, int | list[int] | None]:
    sights = {name: Sight(shape) for name, shape in network.shapes.items()}
    found: dict[str, int | list[int] | None] = {}
    for neuron in network.neurons:
        formula = settled(neuron.formula or 0, network.shapes).formula
        size = sights[neuron.name] = evaluate(formula, sights, _Sights())
        found[neuron.name] = None
        if size.size:
            found[neuron.name] = size.size[0] if len(set(size.size)) == 1 else list(size.size)
    return found


class _Sights(Kind[Sight]):
    def number(self, number: Number) -> Sight:
        return Sight(())

    def tensor(self, tensor: Tensor) -> Sight:
        return Sight(tensor.shape)

    def call(self, function: Function, operands: Sequence[Sight]) -> Sight:
        return self.apply("", operands)

    def apply(self, operator: str, operands: Sequence[Sight]) -> Sight:
        return _widest(operands, broadcast(*(operand.shape for operand in operands)))

    def on_arrays(self, operator: str, arrays: Sequence[Sight], settings: dict[str, Any]) -> Sight:
        shape = ARRAY_OPERATIONS[operator].shape(*(each.shape for each in arrays), **settings)
        before = arrays[0] if arrays else Sight(())
        if "stride" not in settings or before.size is None:
            joins_channels = operator == "concat" and settings["axis"] < -2
            is_local = joins_channels or (
                not any(each.size for each in arrays) and operator == "reshape"
            )
            return _widest(arrays, shape) if is_local else Sight(shape, None)
        stride = settings["stride"]
        window = settings.get("size") or arrays[1].shape[-len(stride) :]
        size, jump = (((1,) * len(stride) + x)[-len(stride) :] for x in (before.size, before.jump))
        grown = (s + (k - 1) * j for s, k, j in zip(size, window, jump, strict=True))
        return Sight(shape, tuple(grown), tuple(j * s for j, s in zip(jump, stride, strict=True)))


def _widest(sights: Sequence[Sight], shape: Shape) -> Sight:
    if any(sight.size is None for sight in sights):
        return Sight(shape, None)
    return max(sights, key=lambda sight: sight.size or ())._replace(shape=shape)
