"""A model's file into statements: from its metadata if netlang wrote it, else from its graph."""

import math
from collections.abc import Iterator
from pathlib import Path

import onnx
from onnx import external_data_helper, numpy_helper

from netlang import files, limits, onnx_metadata
from netlang.builder import statements as st
from netlang.errors import Diagnostic, error
from netlang.read import net
from netlang.read.onnx import graph
from netlang.read.onnx.spelling import Spelling, decimals

_EDITED = (
    "the model was changed after netlang wrote it, so it is read from its graph,"
    " without its labels, values and expectations"
)


def read(path: files.PathLike) -> st.File:
    model = _model(path)
    if original := onnx_metadata.original(model):
        source = files.source(f"{path} (metadata)", original.source)
        definition = net.read(source).definitions[-1]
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
    limits.WEIGHTS.check(sum(math.prod(tensor.dims) for tensor in model.graph.initializer) // 2)
    try:
        external_data_helper.load_external_data_for_model(model, str(Path(path).parent))
    except (OSError, ValueError, onnx.checker.ValidationError) as fault:
        hint = "keep the file of weights beside the model, under the name that it was saved with"
        raise error(f"cannot read the weights of '{path}': {fault}", hint=hint) from None
    return model


def _stored_edges(
    model: onnx.ModelProto, matrices: list[onnx_metadata.StoredMatrix]
) -> Iterator[st.Edges]:
    tensors = {tensor.name: tensor for tensor in model.graph.initializer}
    for matrix in matrices:
        weights = numpy_helper.to_array(tensors[matrix.tensor])
        rows = tuple(tuple(decimals(row)) for row in weights)
        chain = tuple(map(st.Name, matrix.sources)), tuple(map(st.Name, matrix.neurons))
        yield st.Edges(chain, (st.Attribute("weight", st.Matrix(rows)),))


def _from_graph(model: onnx.ModelProto, path: files.PathLike) -> st.Definition:
    found = graph.read(model, path)
    spelling = Spelling(found.layers, found.outputs, found.is_single)
    spelling.rename(
        onnx_metadata.names(model, "inputs"), onnx_metadata.names(model, "outputs") or found.classes
    )
    notes = [Diagnostic(note, severity="note") for note in found.notes]
    if onnx_metadata.has_source(model):
        notes.insert(0, Diagnostic(_EDITED, severity="warning"))
    name = model.graph.name if model.producer_name == "netlang" else Path(path).stem
    return st.Definition(st.Name(name), tuple(spelling.statements(found.has_biases)), tuple(notes))
