"""A model's file into statements: from its metadata if netlang wrote it, else from its graph."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, external_data_helper, numpy_helper

from netlang import files, limits
from netlang.errors import Diagnostic, NetlangError, error, listing
from netlang.formats.onnx import metadata, operators
from netlang.formats.onnx.arrays import Graph, Unreadable, attributes_of, opset_of
from netlang.formats.onnx.operators import (
    ACROSS_ROWS,
    FLOATS,
    INTEGERS,
    ON_SIZES,
    SOME_ROWS,
    Array,
    Decision,
    LayersSoFar,
    ModelLayer,
    Operators,
    Sums,
    Thresholded,
    Unsupported,
)
from netlang.ir.network import Value
from netlang.language import reader
from netlang.language import statements as st
from netlang.language.sketches import hidden_names
from netlang.maths.numbers import exact

# A model's graph, run on one symbolic row to find its layers and outputs.

_SCOPE = "netlang reads dense layers, convolution, pooling, normalisation and attention"
_FAULTS = ValueError, TypeError, IndexError, KeyError, AttributeError, OverflowError


class DenseModel(NamedTuple):
    layers: list[ModelLayer]
    outputs: list[int]  # their nodes
    classes: list[str]  # names for the outputs, or none
    is_single: bool
    has_biases: bool
    notes: list[str]


class _Input(NamedTuple):
    name: str
    shape: tuple[int, ...]
    batch: int | None = None  # the axis that counts rows


def layers_in(model: onnx.ModelProto, path: files.PathLike) -> DenseModel:
    limits.WEIGHTS.check(_stored(model) // 2)
    ends = _inputs_of(model, path)
    is_single = ends[0].type.tensor_type.elem_type != TensorProto.DOUBLE
    inputs = [_input(value, model.graph) for value in ends]
    rows = max(inputs[0].shape[:1], default=1)
    has_rows = all(i.batch is None and len(i.shape) > 1 and i.shape[0] == rows for i in inputs)
    if rows == 1 or not has_rows:
        return _run(model, inputs, SOME_ROWS, is_single)
    try:
        found = _run(model, [each._replace(batch=0) for each in inputs], rows, is_single)
    except NetlangError:  # the first axis is no batch, but a column of inputs, as in W·x
        return _run(model, inputs, 1, is_single)
    found.notes.append(f"the input is read as a batch of {rows} rows, and the net takes one")
    return found


def _stored(model: onnx.ModelProto) -> int:
    return sum(math.prod(tensor.dims) for tensor in model.graph.initializer)


def _inputs_of(model: onnx.ModelProto, path: files.PathLike) -> list[onnx.ValueInfoProto]:
    constants = {tensor.name for tensor in model.graph.initializer}
    ends = [value for value in model.graph.input if value.name not in constants]
    if not ends:
        raise error(f"'{path}' has no input", hint=_SCOPE)
    return ends


def _unknown(model: onnx.ModelProto, knows: Callable[[str], bool]) -> list[str]:
    nodes = model.graph.node
    is_own = (
        node.domain in ("", "ai.onnx", "ai.onnx.ml") and knows(node.op_type) for node in nodes
    )
    return list({node.op_type: None for node, own in zip(nodes, is_own, strict=True) if not own})


def _refusal(where: str, fault: Exception) -> NetlangError:
    if isinstance(fault, Unsupported):
        return error(f"cannot read {where}, which is used {fault}", hint=_SCOPE)
    if isinstance(fault, NetlangError):
        return error(f"cannot read {where}: {fault.diagnostics[0].message}", hint=_SCOPE)
    return error(f"cannot read {where}: {fault}", hint=_SCOPE)


def _input(value: onnx.ValueInfoProto, graph: onnx.GraphProto) -> _Input:
    tensor = value.type.tensor_type
    users = {node.op_type for node in graph.node if value.name in node.input}
    if tensor.elem_type not in FLOATS + INTEGERS and users - {"Cast"}:
        message = f"the input '{value.name}' is of a type whose sums round or overflow"
        raise error(message, hint="export the model in float32 or float64")
    shape = tuple(axis.dim_value for axis in tensor.shape.dim)
    open_axes = [axis for axis, size in enumerate(shape) if size < 1]
    if len(open_axes) > 1 or not tensor.HasField("shape"):
        message = f"the size of the input '{value.name}' is left open"
        raise error(message, hint="export the model with a fixed size for all axes but the batch")
    return _Input(value.name, shape, open_axes[0] if open_axes else None)


def _run(model: onnx.ModelProto, inputs: list[_Input], rows: int, is_single: bool) -> DenseModel:
    values: dict[str, Any] = {"": None}
    count = 0
    for name, shape, batch in inputs:
        one_row = tuple(1 if axis == batch else size for axis, size in enumerate(shape))
        first, count = count, count + math.prod(one_row)
        limits.INPUTS.check(count)
        from_end = None if batch is None else batch - len(shape)
        values[name] = operators.of_nodes(np.arange(first, count), one_row, from_end)
    machine, where = Operators(count, opset_of(model), rows), "the weights"
    sizes: set[str] = set()  # what comes from Shape, and so may depend on the number of rows
    try:
        values |= {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
        for node in model.graph.node:
            where = f"{node.op_type} '{node.name or node.output[0]}'"
            if node.op_type == "BatchNormalization" and any(node.output[1:]):
                raise Unsupported("in training mode")
            attributes = attributes_of(node)
            with np.errstate(all="ignore"):
                result = machine.apply(node.op_type, [values[i] for i in node.input], attributes)
            if node.op_type == "Shape" or sizes.intersection(node.input):
                if isinstance(result, np.ndarray | np.generic):
                    sizes.add(node.output[0])
                elif node.op_type != "Reshape":
                    raise Unsupported(ON_SIZES)
            values[node.output[0]] = result
        where = "the outputs"
        return _found(
            machine, {end.name: values[end.name] for end in model.graph.output}, is_single
        )
    except (Unsupported, *_FAULTS) as fault:
        raise _refusal(where, fault) from None


def _found(machine: LayersSoFar, outputs: dict[str, Any], is_single: bool) -> DenseModel:
    scores = [value.flat() for value in outputs.values() if isinstance(value, Sums)]
    scores += [half for score in scores if (half := _without_complements(score))]
    parts, notes = [], []
    classes: list[str] = []
    for name, value in outputs.items():
        if isinstance(value, Decision) and any(map(value.scores.flat().is_same, scores)):
            notes.append(
                f"the output '{name}' is left out; the net gives the scores that decide it"
            )
            classes = list(value.classes)
        else:
            parts.append(_numbers(machine, name, value).flat())
    result = operators.joined(parts, np.concatenate)
    is_classifier = len(result.bias) == 2 or len(parts) < len(outputs)
    if is_classifier and (probabilities := _without_complements(result)):
        result, classes = probabilities, classes[1:]
        notes.append("of the two probabilities [1 − p, p], the net gives p")
    is_repeated = len(np.unique(result.nodes)) < len(result.nodes)
    if not result.is_plain or is_repeated or result.nodes.min() < machine.inputs:
        result = machine.layer(result, "linear")
    has_biases = machine.adds_biases or any(layer.sums.bias.any() for layer in machine.layers)
    return DenseModel(machine.layers, result.nodes.tolist(), classes, is_single, has_biases, notes)


def _numbers(machine: LayersSoFar, name: str, output: Any) -> Sums:
    if isinstance(output, Sums):
        return output
    if isinstance(output, Thresholded):
        return machine.step(output)
    if not isinstance(output, Decision):
        raise error(f"the output '{name}' does not depend on the input", hint=_SCOPE)
    if output.bits is None:
        hint = "export the scores that go into ArgMax as an output"
        raise error(f"the output '{name}' comes from ArgMax, which no neuron computes", hint=hint)
    return output.bits


def _without_complements(scores: Sums) -> Sums | None:
    """Of `[1 − p, p]`, the `p`. For two labels, scikit-learn exports it with two columns."""
    if len(scores.bias) % 2:
        return None
    complements, probabilities = map(scores.picked, np.split(scores.positions(), 2))
    is_pair = probabilities.is_plain and complements.is_same(probabilities.scaled(-1, 1))
    return probabilities if is_pair else None


# Layers of floats, as the ONNX reader finds them, into statements.


class Spelling:
    def __init__(self, layers: list[ModelLayer], outputs: list[int], is_single: bool) -> None:
        """`is_single` says that the model is in float32, whose numbers have shorter spellings."""
        self.outputs, self.is_single = outputs, is_single
        self.inputs = range(layers[0].nodes.start)
        self.starts = [0, *(layer.nodes.start for layer in layers)]
        self.layers: list[tuple[ModelLayer, list[int], list[Any]]] = []
        needed = set(outputs)
        for layer in reversed(layers):
            kept = [i for i, node in enumerate(layer.nodes) if node in needed]
            kept = list(range(len(layer.nodes))) if kept and layer.activation == "softmax" else kept
            columns = [self._columns(layer, i) for i in kept]
            for each in {id(each): each for each in columns}.values():
                needed.update(layer.sums.nodes[each].tolist())
            if kept:
                self.layers.insert(0, (layer, kept, columns))
        self.names = {**_numbered("x", self.inputs), **_numbered("y", outputs)}
        members = ([layer.nodes[i] for i in kept] for layer, kept, _ in self.layers)
        hidden = [
            found for nodes in members if (found := [n for n in nodes if n not in self.names])
        ]
        self.groups = {"input": list(self.inputs), "output": outputs}
        for (name, stem), nodes in zip(hidden_names(len(hidden)), hidden, strict=True):
            self.groups[name] = nodes
            self.names |= _numbered(stem, nodes)

    def _columns(self, layer: ModelLayer, row: int) -> Any:
        """Where a layer draws on several others, a zero only pads the matrix, and is no edge."""
        sums = layer.sums
        if not sums.is_mixed:
            return slice(row, row + 1)
        first, last = np.searchsorted(self.starts, sums.nodes[[0, -1]], "right")
        return (
            _ALL
            if first == last or not sums.weights[row].any()
            else np.flatnonzero(sums.weights[row])
        )

    def rename(self, inputs: Sequence[str], outputs: Sequence[str]) -> None:
        names = dict(self.names)
        for nodes, given in ((self.inputs, inputs), (self.outputs, outputs)):
            if len(nodes) == len(given) and all(
                word.strip() and word.isprintable() for word in given
            ):
                names.update(zip(nodes, map(st.plain_name, given), strict=True))
        if len({*names.values(), *self.groups}) == len(names) + len(self.groups):
            self.names = names

    def statements(self, has_biases: bool) -> Iterator[st.Statement]:
        for name, nodes in self.groups.items():
            yield st.Declare(st.Name(name), self._set(nodes))
        for layer, kept, columns in self.layers:
            sums, targets = layer.sums, self._set([layer.nodes[i] for i in kept])
            settings: dict[str, st.Setting] = {"activation": layer.activation}
            if has_biases:
                settings["bias"] = self._numbers(sums.bias[kept])
            if layer.slope is not None:
                settings["slope"] = exact(layer.slope)
            yield st.Nodes(targets, tuple(st.Attribute(k, v) for k, v in settings.items()))
            if all(each is _ALL for each in columns):
                matrix = st.Matrix(tuple(tuple(self._numbers(sums.weights[i])) for i in kept))
                yield st.Edges((self._set(sums.nodes), targets), (st.Attribute("weight", matrix),))
                continue
            for i, each, target in zip(kept, columns, targets, strict=True):
                row = self._numbers(sums.weights[i][each] if sums.is_mixed else sums.weights[each])
                yield st.Edges(
                    (self._set(sums.nodes[each]), (target,)), (st.Attribute("weight", row),)
                )

    def _set(self, nodes: Any) -> st.Set:
        return tuple(st.Name(self.names[node]) for node in nodes)

    def _numbers(self, floats: Array) -> list[Value]:
        if not np.isfinite(floats).all():
            raise error("this model has weights that are nan or infinite", hint="train it again")
        with np.errstate(over="ignore"):
            singles = floats.astype(np.float32)
        return decimals(singles if self.is_single and (singles == floats).all() else floats)


def decimals(floats: Array) -> list[Value]:
    """Each in the shortest spelling that tells it from its neighbours in its own precision."""
    if floats.dtype == np.float32:
        spellings = floats.astype(str).tolist()
    else:
        spellings = map(repr, floats.tolist())
    return [Decimal(text.removesuffix(".0")) for text in spellings]


_ALL = slice(None)


def _numbered(stem: str, nodes: Sequence[int]) -> dict[int, str]:
    is_alone = len(nodes) == 1 and not stem.endswith("_")
    return {node: stem if is_alone else f"{stem}{i}" for i, node in enumerate(nodes, 1)}


# Reading the file.

_EDITED = (
    "the model was changed after netlang wrote it, so it is read from its graph,"
    " without its labels, values and expectations"
)


def read(path: files.PathLike) -> st.File:
    model = _model(path)
    if original := metadata.original(model):
        source = files.source(f"{path} (metadata)", original.source)
        definition = reader.read(source).definitions[-1]
        edges = _stored_edges(model, original.matrices)
        definition = definition._replace(statements=(*definition.statements, *edges))
    else:
        definition = _from_graph(model, path)
    return st.File(str(path), (definition,))


def _model(path: files.PathLike) -> onnx.ModelProto:
    data = files.read_bytes(path, limits.MODEL)
    try:
        model = onnx.load_model_from_string(data)
    except Exception:  # protobuf's errors differ from one of its back ends to the next
        model = onnx.ModelProto()
    if not model.graph.node:
        raise error(
            f"'{path}' is not an ONNX model", hint="export it again; the file may be cut short"
        )
    limits.HELD.check(_stored(model))
    try:
        external_data_helper.load_external_data_for_model(model, str(Path(path).parent))
    except (OSError, ValueError, onnx.checker.ValidationError) as fault:
        hint = "keep the file of weights beside the model, under the name that it was saved with"
        raise error(f"cannot read the weights of '{path}': {fault}", hint=hint) from None
    return model


def _stored_edges(
    model: onnx.ModelProto, matrices: list[metadata.StoredMatrix]
) -> Iterator[st.Edges]:
    tensors = {tensor.name: tensor for tensor in model.graph.initializer}
    for matrix in matrices:
        weights = numpy_helper.to_array(tensors[matrix.tensor])
        rows = tuple(tuple(decimals(row)) for row in weights)
        chain = tuple(map(st.Name, matrix.sources)), tuple(map(st.Name, matrix.neurons))
        yield st.Edges(chain, (st.Attribute("weight", st.Matrix(rows)),))


def _from_graph(model: onnx.ModelProto, path: files.PathLike) -> st.Definition:
    """A multilayer perceptron becomes neurons, and any other model arrays."""
    for_neurons, for_arrays = _unknown(model, Operators.knows), _unknown(model, Graph.knows)
    if for_neurons and for_arrays:
        unknown = [name for name in for_arrays if name in for_neurons] or for_arrays
        noun = "operator" if len(unknown) == 1 else "operators"
        raise error(f"'{path}' uses the {noun} {listing(unknown, 12)}", hint=_SCOPE)
    if for_neurons:
        return _of_arrays(model, path)
    try:
        return _of_neurons(model, path)
    except NetlangError as fault:
        mixes_rows = any(how in fault.diagnostics[0].message for how in (ACROSS_ROWS, ON_SIZES))
        if not (for_arrays or mixes_rows):
            with suppress(NetlangError):
                return _of_arrays(model, path)
        raise


def _of_arrays(model: onnx.ModelProto, path: files.PathLike) -> st.Definition:
    inputs = [_input(value, model.graph) for value in _inputs_of(model, path)]
    shapes = {name: tuple(max(1, length) for length in shape) for name, shape, _ in inputs}
    if any(each.batch not in (None, 0) for each in inputs):
        hint = "export the model with a fixed size for all axes but the batch"
        raise error("the size of an input is left open", hint=hint)
    try:
        statements = tuple(Graph(model, inputs[0].batch == 0).statements(shapes))
    except Unreadable as fault:
        raise _refusal(*fault.args) from None
    notes = [Diagnostic(_EDITED, severity="warning")] if metadata.has_source(model) else []
    return st.Definition(st.Name(_name_of(model, path)), statements, tuple(notes))


def _name_of(model: onnx.ModelProto, path: files.PathLike) -> str:
    return str(model.graph.name) if model.producer_name == "netlang" else Path(path).stem


def _of_neurons(model: onnx.ModelProto, path: files.PathLike) -> st.Definition:
    found = layers_in(model, path)
    spelling = Spelling(found.layers, found.outputs, found.is_single)
    spelling.rename(
        metadata.names(model, "inputs"), metadata.names(model, "outputs") or found.classes
    )
    notes = [Diagnostic(note, severity="note") for note in found.notes]
    if metadata.has_source(model):
        notes.insert(0, Diagnostic(_EDITED, severity="warning"))
    statements = tuple(spelling.statements(found.has_biases))
    return st.Definition(st.Name(_name_of(model, path)), statements, tuple(notes))
