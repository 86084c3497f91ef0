"""A complete net as an ONNX model: its layers' equations, operator by operator."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from netlang import limits
from netlang.engine.forward import Program
from netlang.engine.predict import as_floats
from netlang.errors import error
from netlang.formats.margin import in_floats
from netlang.formats.onnx import metadata
from netlang.formats.onnx.metadata import Original, StoredMatrix
from netlang.ir.complete import CompleteNeuron
from netlang.ir.layers import DenseLayer, LayerEquations, X
from netlang.ir.network import Network
from netlang.language import writer
from netlang.maths.activations import ACTIVATIONS as BUILT_IN
from netlang.maths.equations import Equation
from netlang.maths.evaluation import Kind, evaluate, evaluate_all
from netlang.maths.formula import COMPARISONS, Function
from netlang.maths.numbers import Number, exact, to_float
from netlang.maths.primitives import PRIMITIVES

OPSET, IR_VERSION = 17, 8
# Not LeakyRelu, which would round its slope to single precision.
ACTIVATIONS = {"sigmoid": "Sigmoid", "tanh": "Tanh", "relu": "Relu", "signum": "Sign"}
SINGLE_ONLY = {"softplus": "Softplus", "elu": "Elu"}  # ONNX Runtime lacks them in float64
LARGE_MATRIX = 1000  # weights; the metadata does not repeat such a one
SHORT_DENOMINATOR = 10**6


def write(program: Program, float32: bool) -> bytes:
    network, dtype = program.network, np.float32 if float32 else np.float64
    whole, graph = in_floats(program, dtype), _Graph(dtype)
    layers = LayerEquations(network.input_names, whole.neurons)
    matrices = {name: graph.constant(entries) for name, entries in layers.arrays.items()}
    values = evaluate_all(layers.equations, {X: "input", **program.numbers, **matrices}, graph)
    result = graph.tensor(evaluate(layers.gathered(network.outputs), values, graph))
    factors = [whole.factors.get(name, 1) for name in network.outputs]
    if max(factors) > 1:  # which made them whole
        result = graph.node("Div", result, graph.constant(factors))
    graph.nodes.append(helper.make_node("Identity", [result], ["output"]))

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
    stored = [
        StoredMatrix(matrices[name], layer.sources, layer.names)
        for name, layer in layers.layers.items()
        if len(layer.names) * len(layer.sources) >= LARGE_MATRIX
        and _is_stored(layer, network, float32)
    ]
    metadata.attach(model, _original(network, stored), network.input_names, network.outputs)
    data = bytes(model.SerializeToString())
    limits.MODEL.check(len(data))
    return data


def _original(network: Network, matrices: list[StoredMatrix]) -> Original:
    """The net's own text, which carries whatever a `.net` file can say."""
    stored = {name for matrix in matrices for name in matrix.neurons}
    neurons = tuple(
        neuron._replace(sources=(), weights=()) if neuron.name in stored else neuron
        for neuron in network.neurons
    )
    source = writer.write(replace(network, neurons=neurons))
    limits.TEXT.check(len(source.encode()))
    return Original(source, matrices)


def _is_stored(layer: DenseLayer[CompleteNeuron], network: Network, float32: bool) -> bool:
    """Whether the graph's matrix says all that there is to say about these edges."""
    for written, row in zip(map(network.neuron, layer.names), layer.weights, strict=True):
        if written.edge_looks or written.sources != layer.sources or written.weights != row:
            return False
    return float32 or all(exact(to_float(w)) == w for row in layer.weights for w in row)


class _Test(NamedTuple):
    """A comparison, which becomes a tensor of numbers only where one is needed."""

    operator: str
    left: str
    right: str


_Value = str | _Test | Number  # a tensor goes by its name


class _Graph(Kind[_Value]):
    """Working an equation out adds its operators to the graph. None is added twice."""

    def __init__(self, dtype: type[np.floating[Any]]) -> None:
        self.dtype = dtype
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._known: dict[object, str] = {}

    def number(self, number: Number) -> _Value:
        return number

    def call(self, function: Function, operands: Sequence[_Value]) -> _Value:
        own = ACTIVATIONS | (SINGLE_ONLY if self.dtype == np.float32 else {})
        if function.name in own and function == BUILT_IN[function.name].function:
            return self.node(own[function.name], self.tensor(operands[0]))
        return super().call(function, operands)

    def apply(self, operator: str, operands: Sequence[_Value]) -> _Value:
        first, last = operands[0], operands[-1]
        if operator == "if":
            return self._where(*operands)
        if operator == "*" and isinstance(first, Number) and len(operands) == 2:
            return self._times(Fraction(first), self.tensor(last))
        tensors, own = list(map(self.tensor, operands)), PRIMITIVES[operator].onnx
        if operator in COMPARISONS:
            return _Test(operator, *tensors)
        if operator == "mod":  # ONNX's Mod gives floats the sign of the value
            floor = self.node("Floor", self.node("Div", *tensors))
            return self.node("Sub", tensors[0], self.node("Mul", floor, tensors[1]))
        if operator == "erf" and self.dtype != np.float32:  # ONNX Runtime has no other Erf
            single = self.node("Cast", *tensors, to=TensorProto.FLOAT)
            return self.node("Cast", self.node("Erf", single), to=TensorProto.DOUBLE)
        if own is None:
            return self.by_meaning(operator, operands)
        if operator in ("+", "*", "min", "max"):
            return reduce(lambda left, right: self.node(own, left, right), tensors)
        return self.node(own, *tensors)

    def on_arrays(self, operator: str, arrays: Sequence[_Value], settings: Sequence[Any]) -> _Value:
        tensors = list(map(self.tensor, arrays))
        match operator:
            case "dense":
                return self.node("Gemm", *tensors, transB=1)
            case "softmax":
                return self.node("Softmax", *tensors)
            case "concat":
                return self.node("Concat", *tensors, axis=1)
            case "take":
                return self.node(
                    "Gather", *tensors, self._stored(np.array(settings, np.int64)), axis=1
                )
        # An argmax. ONNX Runtime has no Hardmax in float64.
        places = self._stored(np.arange(len(self._equation.nodes), dtype=np.int64))
        return _Test("==", self.node("ArgMax", *tensors, axis=1), places)

    def work_out(self, equation: Equation, values: Mapping[str, _Value]) -> _Value:
        self._equation = equation
        return super().work_out(equation, values)

    def _where(self, test: _Value, then: _Value, otherwise: _Value) -> str:
        if not isinstance(test, _Test):
            test = _Test(">", self.tensor(test), self.tensor(0))
        operator = test.operator
        if operator in ("<", "!="):  # of which netlang's reader knows, and ONNX has, the opposite
            operator, then, otherwise = ">=" if operator == "<" else "==", otherwise, then
        holds = self.node(str(PRIMITIVES[operator].onnx), test.left, test.right)
        return self.node("Where", holds, self.tensor(then), self.tensor(otherwise))

    def _times(self, factor: Fraction, tensor: str) -> str:
        if not 1 < factor.denominator <= SHORT_DENOMINATOR:
            return self.node("Mul", tensor, self.tensor(factor))
        # 700 / 100 is 7 in floats, but 700 · 0.01 is not.
        product = self.node("Mul", tensor, self.tensor(factor.numerator))
        return self.node("Div", product, self.tensor(factor.denominator))

    def tensor(self, value: _Value) -> str:
        if isinstance(value, _Test):
            return self._where(value, 1, 0)
        if isinstance(value, str):
            return value
        if value not in self._known:
            self._known[value] = self.constant(value)
        return self._known[value]

    def constant(self, numbers: Any) -> str:
        with np.errstate(over="ignore"):
            array = as_floats(numbers).astype(self.dtype)
        if not np.isfinite(array).all():
            raise error(f"a number is too large for {array.dtype}", hint="use smaller weights")
        return self._stored(array)

    def _stored(self, array: Any) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        key = operator, inputs, *attributes.items()
        if key not in self._known:
            self._known[key] = f"{operator.lower()}{len(self.nodes)}"
            self.nodes.append(helper.make_node(operator, inputs, [self._known[key]], **attributes))
        return self._known[key]
