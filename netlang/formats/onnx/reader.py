"""A model's file into statements: from its metadata if netlang wrote it, else from its graph."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import onnx
from onnx import TensorProto, external_data_helper, numpy_helper

from netlang import files, limits
from netlang.errors import Diagnostic, NetlangError, error, listing
from netlang.formats.onnx import metadata
from netlang.formats.onnx.graph import SCOPE
from netlang.formats.onnx.neurons import Neurons, decimals
from netlang.formats.onnx.operators import FLOATS, INTEGERS, SOME_ROWS, ModelInput, Operators
from netlang.formats.onnx.sums import NotDense
from netlang.language import reader
from netlang.language import statements as st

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


def _stored(model: onnx.ModelProto) -> int:
    return sum(math.prod(tensor.dims) for tensor in model.graph.initializer)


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
    unknown = {
        node.op_type: None
        for node in model.graph.node
        if node.domain not in ("", "ai.onnx", "ai.onnx.ml") or not Operators.knows(node.op_type)
    }
    if unknown:
        noun = "operator" if len(unknown) == 1 else "operators"
        raise error(f"'{path}' uses the {noun} {listing(list(unknown), 12)}", hint=SCOPE)
    constants = {tensor.name for tensor in model.graph.initializer}
    ends = [value for value in model.graph.input if value.name not in constants]
    if not ends:
        raise error(f"'{path}' has no input", hint=SCOPE)
    statements, notes = _statements(model, ends)
    said = [Diagnostic(note, severity="note") for note in notes]
    if metadata.has_source(model):
        said.insert(0, Diagnostic(_EDITED, severity="warning"))
    name = str(model.graph.name) if model.producer_name == "netlang" else Path(path).stem
    return st.Definition(st.Name(name), statements, tuple(said))


def _statements(
    model: onnx.ModelProto, ends: list[onnx.ValueInfoProto]
) -> tuple[tuple[st.Statement, ...], list[str]]:
    """With some notes. A multilayer perceptron becomes neurons, and any other model arrays."""

    def as_neurons(graph: Operators) -> tuple[tuple[st.Statement, ...], list[str]]:
        limits.WEIGHTS.check(_stored(model) // 2)
        neurons = Neurons(graph, ends[0].type.tensor_type.elem_type != TensorProto.DOUBLE)
        outputs = metadata.names(model, "outputs") or neurons.classes
        neurons.rename(metadata.names(model, "inputs"), outputs)
        return tuple(neurons.statements()), neurons.notes

    inputs = [_input(value, model.graph) for value in ends]
    rows = max(inputs[0].shape[:1], default=1)
    if rows > 1 and all(x.batch is None and x.shape[1:] and x.shape[0] == rows for x in inputs):
        # If this fails, the first axis is no batch, but a column of inputs, as in W·x.
        with suppress(NetlangError, NotDense):
            one_row = [x._replace(shape=(1, *x.shape[1:]), batch=-len(x.shape)) for x in inputs]
            statements, notes = as_neurons(Operators(model, one_row, rows))
            batch = f"the input is read as a batch of {rows} rows, and the net takes one"
            return statements, [*notes, batch]
    graph = Operators(model, inputs, SOME_ROWS)
    with suppress(NetlangError, NotDense):
        return as_neurons(graph)
    return tuple(graph.statements()), []


def _input(value: onnx.ValueInfoProto, graph: onnx.GraphProto) -> ModelInput:
    tensor = value.type.tensor_type
    users = {node.op_type for node in graph.node if value.name in node.input}
    if tensor.elem_type not in FLOATS + INTEGERS and users - {"Cast"}:
        message = f"the input '{value.name}' is of a type whose sums round or overflow"
        raise error(message, hint="export the model in float32 or float64")
    shape = [axis.dim_value for axis in tensor.shape.dim]
    open_axes = [axis - len(shape) for axis, size in enumerate(shape) if size < 1]
    if len(open_axes) > 1 or not tensor.HasField("shape"):
        message = f"the size of the input '{value.name}' is left open"
        raise error(message, hint="export the model with a fixed size for all axes but the batch")
    one_row, batch = tuple(max(1, size) for size in shape), open_axes[0] if open_axes else None
    return ModelInput(value.name, one_row, batch, tensor.elem_type in INTEGERS)
