"""A complete net as an ONNX model: a Gemm and an activation for each block of like neurons."""

import json
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from netlang.errors import error
from netlang.ir.activations import Activation
from netlang.ir.network import Network, Neuron
from netlang.ir.numbers import Value, to_float

OPSET, IR_VERSION = 17, 8
OPERATORS = {"sigmoid": "Sigmoid", "tanh": "Tanh", "relu": "Relu", "softmax": "Softmax"}
OPERATORS |= {"signum": "Sign", "linear": "Identity"}
SPARSE_BLOCK = 64  # neurons


def write(network: Network, float32: bool) -> bytes:
    graph = _Graph(network, np.float32 if float32 else np.float64)
    for block in network.blocks(SPARSE_BLOCK):
        graph.add(block)
    graph.nodes.append(helper.make_node("Identity", [graph.gathered(network.outputs)], ["output"]))
    kind = TensorProto.FLOAT if float32 else TensorProto.DOUBLE
    ends = {"input": network.input_names, "output": network.outputs}
    inputs, outputs = (
        [helper.make_tensor_value_info(k, kind, ["batch", len(v)])] for k, v in ends.items()
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, network.name or "net", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="netlang",
    )
    helper.set_model_props(
        model, {f"netlang.{end}s": json.dumps(names) for end, names in ends.items()}
    )
    return bytes(model.SerializeToString())


class _Graph:
    def __init__(self, network: Network, dtype: type[np.floating[Any]]) -> None:
        self.network, self.dtype = network, dtype
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.columns = {"input": network.input_names}  # of each tensor that holds nodes' values
        self.home = dict.fromkeys(network.input_names, "input")

    def add(self, block: list[Neuron]) -> None:
        network, activation = self.network, block[0].activation
        assert activation is not None
        wanted = {source for neuron in block for source in neuron.sources} or {
            network.input_names[0]
        }
        position = {name: i for i, name in enumerate(sorted(wanted, key=network.index.__getitem__))}
        weights = np.zeros((len(block), len(position)))
        for row, neuron in zip(weights, block, strict=True):
            row[list(map(position.__getitem__, neuron.sources))] = list(
                map(self._float, neuron.weights)
            )
        biases = [self._float(neuron.bias) for neuron in block]
        z = self._apply(
            "Gemm",
            self.gathered(tuple(position)),
            self._numbers(weights),
            self._numbers(biases),
            transB=1,
        )
        tensor = self._activate(activation, z)
        self.columns[tensor] = tuple(neuron.name for neuron in block)
        self.home.update(dict.fromkeys(self.columns[tensor], tensor))

    def gathered(self, names: tuple[str, ...]) -> str:
        """A tensor with a column for each of these nodes."""
        tensors = list(dict.fromkeys(map(self.home.__getitem__, names)))
        held = tuple(name for tensor in tensors for name in self.columns[tensor])
        joined = self._apply("Concat", *tensors, axis=1) if len(tensors) > 1 else tensors[0]
        if held == names:
            return joined
        position = {name: i for i, name in enumerate(held)}
        picks = np.array([position[name] for name in names], np.int64)
        return self._apply("Gather", joined, self._constant(picks), axis=1)

    def _activate(self, activation: Activation, z: str) -> str:
        if activation.name in OPERATORS:
            return self._apply(OPERATORS[activation.name], z)
        if activation.levels is None:  # LeakyRelu would round the slope to single precision
            below = self._apply("Mul", z, self._numbers(self._float(activation.slope)))
            return self._apply("Where", self._apply("Greater", z, self._numbers(0)), z, below)
        low, at_zero, high = activation.levels
        fires = self._apply("GreaterOrEqual" if at_zero == high else "Greater", z, self._numbers(0))
        return self._apply("Where", fires, self._numbers(high), self._numbers(low))

    def _float(self, value: Value) -> float:
        return to_float(self.network.resolve(value) or 0)

    def _numbers(self, values: Any) -> str:
        with np.errstate(over="ignore"):
            array = np.array(values, self.dtype)
        if not np.isfinite(array).all():
            raise error(f"a number is too large for {array.dtype}", hint="use smaller weights")
        return self._constant(array)

    def _constant(self, array: Any) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)

    def _apply(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator.lower()}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name
