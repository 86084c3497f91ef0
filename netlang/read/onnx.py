"""The ONNX reader: a multilayer perceptron, as PyTorch, Keras or scikit-learn exports it."""

import json
import math
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import external_data_helper, helper, numpy_helper

from netlang import files, limits
from netlang.build import statements as st
from netlang.errors import Diagnostic, NetlangError, error, listing
from netlang.read import affine
from netlang.read.affine import Affine
from netlang.read.layers import Spelling
from netlang.read.operators import Machine, Unsupported, Winner

_SCOPE = "netlang reads multilayer perceptrons: Gemm or MatMul, Add, and its own activations"
_FAULTS = ValueError, TypeError, IndexError, KeyError, AttributeError, OverflowError


def read(path: files.PathLike) -> st.File:
    model = _model(path)
    graph = model.graph
    foreign = (
        n
        for n in graph.node
        if n.domain not in ("", "ai.onnx", "ai.onnx.ml") or not Machine.knows(n.op_type)
    )
    if unknown := list(dict.fromkeys(node.op_type for node in foreign)):
        raise error(
            f"'{path}' uses the operator{'s' * (len(unknown) > 1)} {listing(unknown, 12)}",
            hint=_SCOPE,
        )
    held = {tensor.name for tensor in graph.initializer}
    inputs = [value for value in graph.input if value.name not in held]
    try:
        machine, result = _run(model, inputs, has_batch=True)
    except NetlangError as fault:
        try:  # the first axis may be a column of inputs, as in W·x, and not a batch
            machine, result = _run(model, inputs, has_batch=False)
        except NetlangError:
            raise fault from None
    notes = []
    if _is_complement(result):
        result, machine.classes = result.picked(np.array([1])), machine.classes[1:]
        message = "of the two probabilities [1 − p, p], the net gives p"
        notes.append(Diagnostic(message, severity="note"))
    count = len(np.unique(result.nodes))
    first_neuron = machine.layers[0].nodes.start if machine.layers else machine.count
    if not result.is_plain or count < len(result.nodes) or result.nodes.min() < first_neuron:
        result = machine.layer(result, "linear")
    is_single = inputs[0].type.tensor_type.elem_type != onnx.TensorProto.DOUBLE
    classes = [name if isinstance(name, str) else f"y{name}" for name in machine.classes]
    spelling = Spelling(machine.layers, result.nodes.tolist(), is_single)
    spelling.rename(_names(model, "inputs"), _names(model, "outputs") or classes)
    name = st.Name(graph.name if model.producer_name == "netlang" else Path(path).stem)
    return st.File(str(path), (st.Definition(name, tuple(spelling.statements()), tuple(notes)),))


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


def _run(model: onnx.ModelProto, inputs: list[Any], has_batch: bool) -> tuple[Machine, Affine]:
    values: dict[str, Any] = {"": None}
    count, batch = 0, 1
    for value in inputs:
        shape = [max(1, axis.dim_value) for axis in value.type.tensor_type.shape.dim]
        if has_batch and len(shape) > 1:
            batch, shape[0] = shape[0], 1
        limits.INPUTS.check(count := count + math.prod(shape))
        values[value.name] = affine.of_nodes(
            np.arange(count - math.prod(shape), count), tuple(shape)
        )
    opset = next(
        (entry.version for entry in model.opset_import if entry.domain in ("", "ai.onnx")), 13
    )
    machine, where = Machine(count, opset, batch), "the weights"
    try:
        values |= {tensor.name: _plain(tensor) for tensor in model.graph.initializer}
        for node in model.graph.node:
            where = f"{node.op_type} '{node.name or node.output[0]}'"
            attributes = {a.name: _plain(helper.get_attribute_value(a)) for a in node.attribute}
            with np.errstate(all="ignore"):
                values[node.output[0]] = machine.apply(
                    node.op_type, [values[i] for i in node.input], attributes
                )
        where = "the outputs"
        results = [values[output.name] for output in model.graph.output]
        scores = [r for r in results if isinstance(r, Affine)] or [
            r.scores for r in results if isinstance(r, Winner)
        ]
        flat = [score.picked(score.positions().ravel()) for score in scores]
        return machine, affine.joined(flat, np.concatenate)
    except Unsupported as how:
        raise error(f"cannot read {where}, which is used {how}", hint=_SCOPE) from None
    except _FAULTS as fault:
        raise error(f"cannot read {where}: {fault}", hint=_SCOPE) from None


def _plain(value: Any) -> Any:
    if not isinstance(value, onnx.TensorProto):
        return value
    array = numpy_helper.to_array(value)
    return array.astype(float) if array.dtype.kind in "fV" else array


def _is_complement(result: Affine) -> bool:
    is_pair = not result.is_mixed and len(result.nodes) == 2 and len(set(result.nodes)) == 1
    return is_pair and result.weights.tolist() == [-1, 1] and result.bias.tolist() == [1, 0]


def _names(model: onnx.ModelProto, end: str) -> list[str]:
    for entry in model.metadata_props:
        if entry.key == f"netlang.{end}":
            with suppress(ValueError, TypeError):
                return list(map(str, json.loads(entry.value)))
    return []
