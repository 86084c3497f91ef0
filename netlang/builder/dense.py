"""Statements for the commonest shape: layers in a row, each fully connected to the next."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from netlang import limits
from netlang.builder import statements as st
from netlang.errors import counted, error
from netlang.ir.network import Value
from netlang.maths.numbers import exact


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
