"""A model's graph, run on one symbolic row to find its layers and outputs."""

import math
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from netlang import files, limits
from netlang.errors import NetlangError, error, listing
from netlang.read.onnx import affine
from netlang.read.onnx.affine import Affine, Unsupported
from netlang.read.onnx.machine import Comparison, Decision, Layer, Machine
from netlang.read.onnx.operators import FLOATS, INTEGERS, Operators

_SCOPE = "netlang reads multilayer perceptrons: Gemm or MatMul, Add, and its own activations"
_FAULTS = ValueError, TypeError, IndexError, KeyError, AttributeError, OverflowError
_SOME_ROWS = 7  # stands for a batch of any size


class Found(NamedTuple):
    layers: list[Layer]
    outputs: list[int]  # their nodes
    classes: list[str]  # names for the outputs, or none
    is_single: bool
    has_biases: bool
    notes: list[str]


class _Input(NamedTuple):
    name: str
    shape: tuple[int, ...]
    batch: int | None = None  # the axis that counts rows


def read(model: onnx.ModelProto, path: files.PathLike) -> Found:
    _check_operators(model, path)
    constants = {tensor.name for tensor in model.graph.initializer}
    ends = [value for value in model.graph.input if value.name not in constants]
    if not ends:
        raise error(f"'{path}' has no input", hint=_SCOPE)
    is_single = ends[0].type.tensor_type.elem_type != TensorProto.DOUBLE
    inputs = [_input(value, model.graph) for value in ends]
    rows = max(inputs[0].shape[:1], default=1)
    has_rows = all(i.batch is None and len(i.shape) > 1 and i.shape[0] == rows for i in inputs)
    if rows == 1 or not has_rows:
        return _run(model, inputs, _SOME_ROWS, is_single)
    try:
        found = _run(model, [each._replace(batch=0) for each in inputs], rows, is_single)
    except NetlangError:  # the first axis is no batch, but a column of inputs, as in W·x
        return _run(model, inputs, 1, is_single)
    found.notes.append(f"the input is read as a batch of {rows} rows, and the net takes one")
    return found


def _check_operators(model: onnx.ModelProto, path: files.PathLike) -> None:
    unknown = {
        node.op_type: None
        for node in model.graph.node
        if node.domain not in ("", "ai.onnx", "ai.onnx.ml") or not Operators.knows(node.op_type)
    }
    if unknown:
        noun = "operator" if len(unknown) == 1 else "operators"
        raise error(f"'{path}' uses the {noun} {listing(list(unknown), 12)}", hint=_SCOPE)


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


def _run(model: onnx.ModelProto, inputs: list[_Input], rows: int, is_single: bool) -> Found:
    values: dict[str, Any] = {"": None}
    count = 0
    for name, shape, batch in inputs:
        one_row = tuple(1 if axis == batch else size for axis, size in enumerate(shape))
        first, count = count, count + math.prod(one_row)
        limits.INPUTS.check(count)
        from_end = None if batch is None else batch - len(shape)
        values[name] = affine.of_nodes(np.arange(first, count), one_row, from_end)
    versions = (entry.version for entry in model.opset_import if entry.domain in ("", "ai.onnx"))
    machine, where = Operators(count, next(versions, 13), rows), "the weights"
    sizes: set[str] = set()  # what comes from Shape, and so may depend on the number of rows
    try:
        values |= {tensor.name: _plain(tensor) for tensor in model.graph.initializer}
        for node in model.graph.node:
            where = f"{node.op_type} '{node.name or node.output[0]}'"
            if node.op_type == "BatchNormalization" and any(node.output[1:]):
                raise Unsupported("in training mode")
            attributes = {a.name: _plain(helper.get_attribute_value(a)) for a in node.attribute}
            with np.errstate(all="ignore"):
                result = machine.apply(node.op_type, [values[i] for i in node.input], attributes)
            if node.op_type == "Shape" or sizes.intersection(node.input):
                if isinstance(result, np.ndarray | np.generic):
                    sizes.add(node.output[0])
                elif node.op_type != "Reshape":
                    raise Unsupported("on the size of a tensor")
            values[node.output[0]] = result
        where = "the outputs"
        return _found(
            machine, {end.name: values[end.name] for end in model.graph.output}, is_single
        )
    except Unsupported as how:
        raise error(f"cannot read {where}, which is used {how}", hint=_SCOPE) from None
    except _FAULTS as fault:
        raise error(f"cannot read {where}: {fault}", hint=_SCOPE) from None


def _plain(value: Any) -> Any:
    return numpy_helper.to_array(value) if isinstance(value, TensorProto) else value


def _found(machine: Machine, outputs: dict[str, Any], is_single: bool) -> Found:
    scores = [value.flat() for value in outputs.values() if isinstance(value, Affine)]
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
    result = affine.joined(parts, np.concatenate)
    is_classifier = len(result.bias) == 2 or len(parts) < len(outputs)
    if is_classifier and (probabilities := _without_complements(result)):
        result, classes = probabilities, classes[1:]
        notes.append("of the two probabilities [1 − p, p], the net gives p")
    is_repeated = len(np.unique(result.nodes)) < len(result.nodes)
    if not result.is_plain or is_repeated or result.nodes.min() < machine.inputs:
        result = machine.layer(result, "linear")
    has_biases = machine.adds_biases or any(layer.sums.bias.any() for layer in machine.layers)
    return Found(machine.layers, result.nodes.tolist(), classes, is_single, has_biases, notes)


def _numbers(machine: Machine, name: str, output: Any) -> Affine:
    if isinstance(output, Affine):
        return output
    if isinstance(output, Comparison):
        return machine.step(output)
    if not isinstance(output, Decision):
        raise error(f"the output '{name}' does not depend on the input", hint=_SCOPE)
    if output.bits is None:
        hint = "export the scores that go into ArgMax as an output"
        raise error(f"the output '{name}' comes from ArgMax, which no neuron computes", hint=hint)
    return output.bits


def _without_complements(scores: Affine) -> Affine | None:
    """Of `[1 − p, p]`, the `p`. For two labels, scikit-learn exports it with two columns."""
    if len(scores.bias) % 2:
        return None
    complements, probabilities = map(scores.picked, np.split(scores.positions(), 2))
    is_pair = probabilities.is_plain and complements.is_same(probabilities.scaled(-1, 1))
    return probabilities if is_pair else None
