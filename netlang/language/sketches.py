"""Statements for nets that no file describes: dense layers, or one neuron for a formula."""

import re
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any, NamedTuple

from netlang import limits
from netlang.errors import counted, error
from netlang.ir.network import Value
from netlang.language import statements as st
from netlang.language.sets import numbered, spell_out
from netlang.maths.activations import activation_named
from netlang.maths.numbers import exact

# Statements for the commonest shape: layers in a row, each fully connected to the next.


class Dense(NamedTuple):
    """One layer. What is left out is unknown."""

    size: int
    activation: str
    weights: st.Matrix | None = None
    biases: list[Value] | Value = None


def hidden_names(count: int) -> list[tuple[str, str]]:
    """For each hidden layer, its name and the stem of its neurons' names."""
    if count == 1:
        return [("hidden", "h")]
    return [(f"hidden{i + 1}", f"h{i + 1}_") for i in range(count)]


def dense(name: str, inputs: int, layers: Sequence[Dense]) -> st.Definition:
    sizes = [inputs, *(layer.size for layer in layers)]
    if min(sizes) < 1:
        raise error("a layer cannot be empty")
    names, stems = zip(("input", "x"), *hidden_names(len(layers) - 1), ("output", "y"), strict=True)
    statements: list[st.Statement] = []
    for layer_name, stem, size in zip(names, stems, sizes, strict=True):
        alone = size == 1 and not stem.endswith("_")
        member = st.Name(stem) if alone else st.Range(f"{stem}1", f"{stem}{size}")
        statements.append(st.Declare(st.Name(layer_name), (member,)))
    for before, layer_name, layer in zip(names, names[1:], layers, strict=False):
        sources, targets = (st.Name(before),), (st.Name(layer_name),)
        settings = st.attributes({"activation": layer.activation, "bias": layer.biases})
        statements.append(st.Nodes(targets, settings))
        statements.append(st.Edges((sources, targets), (st.Attribute("weight", layer.weights),)))
    return st.Definition(st.Name(name), tuple(statements))


def sketch(shape: str, activation: str, output_activation: str) -> st.Definition:
    """A net such as `2-2-1`, with all its numbers unknown."""
    if not re.fullmatch(r"[0-9]{1,9}([-–x×,][0-9]{1,9})+", shape):
        hint = "give the layer sizes from the inputs to the outputs, as in 2-2-1"
        raise error(f"'{shape}' is not a shape", hint=hint)
    inputs, *hidden, outputs = map(int, re.findall("[0-9]+", shape))
    limits.INPUTS.check(inputs)
    layers = [*(Dense(size, activation) for size in hidden), Dense(outputs, output_activation)]
    return dense("sketch", inputs, layers)


def from_arrays(
    weights: Sequence[Any],
    biases: Sequence[Any] | None,
    activations: str | Sequence[str],
    transpose: bool,
    name: str,
) -> st.Definition:
    count = len(weights)
    kinds = [activations] * count if isinstance(activations, str) else activations
    if not count or len(kinds) != count or (biases is not None and len(biases) != count):
        hint = "give a weight matrix, a list of biases and an activation for each layer"
        given = f"{counted(len(kinds), 'activation')} and {counted(len(biases or ()), 'bias list')}"
        raise error(f"{given} do not match {count} weight matrices", hint=hint)
    layers, shapes = [], []
    for i, matrix in enumerate(weights):
        rows = tuple(tuple(map(exact, _items(row, i))) for row in _items(matrix, i))
        shape = len(rows), len(rows[0]) if rows else 0
        shapes.append(shape[::-1] if transpose else shape)
        values: list[Value] | Value
        if biases is None:
            values = []
        elif biases[i] is None:  # beside layers that have biases, it gets 0s
            values = 0
        else:
            values = list(map(exact, _items(biases[i], i)))
        fits_biases = biases is None or not isinstance(values, list) or len(values) == shapes[i][0]
        if not fits_biases or (i and shapes[i][1] != shapes[i - 1][0]):
            hint = (
                "PyTorch keeps one row per neuron, which is the default; scikit-learn and Keras"
                " keep one row per source, which needs transpose=True"
            )
            other = "the layer before it" if fits_biases else "its biases"
            message = f"weights[{i}] is {shape[0]}×{shape[1]} and does not fit {other}"
            raise error(message, hint=hint)
        layers.append(Dense(shapes[i][0], kinds[i], st.Matrix(rows, transpose), values))
    return dense(name, shapes[0][1], layers)


def _items(array: Any, layer: int) -> Iterable[Any]:
    if hasattr(array, "detach"):  # a PyTorch tensor
        array = array.detach().cpu().numpy()
    try:
        return list(array)
    except TypeError:
        hint = "weights is a list of matrices and biases a list of lists, one for each layer"
        raise error(f"layer {layer} has a single number in place of a list", hint=hint) from None


# A formula or a truth table as the sketch of one threshold neuron.

MOST_WRITTEN = 256  # rows of a table that are kept as expectations


def of_formula(term: st.Term, activation: str, bipolar: bool, no_bias: bool) -> st.Definition:
    names: set[str] = set()
    for piece in st.pieces(term.formula):
        if isinstance(piece, st.Mention):
            member = piece.member
            names.update([member.text] if isinstance(member, st.Name) else spell_out(member))
    if not names:
        raise error("this formula has no inputs", term.span, 'name some, as in "x1 and not x2"')
    choices = ("y", "out", *(f"y{i}" for i in range(len(names))))
    output = next(name for name in choices if name not in names)
    sketch = _sketch(sorted(names, key=_by_number), output, activation, bipolar, no_bias)
    expect = st.Expect((st.Term(st.Mention(st.Name(output))),), (term,), span=term.span)
    return st.Definition(st.Name("solution"), (*sketch, expect))


def _by_number(name: str) -> tuple[str, int]:
    """So that x2 comes before x10."""
    stem, digits = numbered(name) or (name, "0")
    return stem, int(digits)


def bits(table: str) -> list[int | None]:
    """`0110`, with `?` for a row that may be either."""
    has_minus_ones = re.search(r"[-−]1\b[ ,;]|[ ,;][-−]1\b", table)
    cells = re.findall(r"[-−]1|\+?1|[^\s,;_]" if has_minus_ones else r"[^\s,;_]", table)
    meanings = {"0": 0, "-1": 0, "−1": 0, "1": 1, "+1": 1, **dict.fromkeys("?xX*-")}
    hint = "give the outputs from the row 00…0 to 11…1, as in 0110; ? leaves a row open"
    if odd := [cell for cell in cells if cell not in meanings]:
        raise error(f"'{odd[0]}' cannot stand in a table", hint=hint)
    if len(cells) < 2 or len(cells).bit_count() != 1:
        message = f"a table has 2, 4, 8 … rows, but this has {counted(len(cells), 'row')}"
        raise error(message, hint=hint)
    limits.SOLVED_ROWS.check(len(cells))
    found = [meanings[cell] for cell in cells]
    if set(found) == {None}:
        raise error("this table leaves every row open", hint=hint)
    return found


def of_table(
    table: Sequence[int | None], activation: str, bipolar: bool, no_bias: bool
) -> st.Definition:
    width, off = len(table).bit_length() - 1, activation_named(activation).off
    sketch = _sketch([f"x{i + 1}" for i in range(width)], "y", activation, bipolar, no_bias)
    if len(table) <= MOST_WRITTEN:
        rows = product((-1, 1) if bipolar else (0, 1), repeat=width)
        for row, bit in zip(rows, table, strict=True):
            if bit is not None:
                output = st.Term(1 if bit else off)
                sketch.append(st.Expect(tuple(map(st.Term, row)), (output,), is_example=True))
    return st.Definition(st.Name("solution"), tuple(sketch))


def _sketch(
    inputs: list[str], output: str, activation: str, bipolar: bool, no_bias: bool
) -> list[st.Statement]:
    sources, target = st.names(inputs), st.names([output])
    neuron = st.attributes({"activation": activation, "bias": [] if no_bias else None})
    return [
        st.Declare(
            st.Name("input"), sources, st.attributes({"values": [-1, 1]} if bipolar else {})
        ),
        st.Declare(st.Name("output"), target, neuron),
        st.Edges((sources, target)),
    ]
