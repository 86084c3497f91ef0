"""A complete net as an ONNX model: its equations, operator by operator."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from netlang import limits
from netlang.engine.arrays import as_floats
from netlang.engine.forward import Program
from netlang.errors import error
from netlang.formats.floats import for_floats
from netlang.formats.onnx import metadata
from netlang.formats.onnx.metadata import Original, StoredMatrix
from netlang.formats.onnx.operators import CURVES
from netlang.ir.batch import X, Y
from netlang.ir.complete import CompleteNeuron
from netlang.ir.layers import DenseLayer
from netlang.ir.network import Network
from netlang.language import writer
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.arrays import ARRAY_OPERATIONS, Operand
from netlang.maths.evaluation import Kind, evaluate, evaluate_all
from netlang.maths.formula import COMPARISONS, Function, Tensor, Variable, parts
from netlang.maths.numbers import Number, exact, to_float
from netlang.maths.primitives import PRIMITIVES

OPSET, IR_VERSION = 17, 8
ENDS = {X: "input", Y: "output"}
# Not LeakyRelu, which would round its slope to single precision.
OWN_OPERATORS = {activation: operator for operator, activation in CURVES.items()} | {"elu": "Elu"}
SINGLE_ONLY = ("softplus", "elu", "erf")  # ONNX Runtime lacks them in float64
IN_SINGLE_ONLY = ("conv", "avgpool")  # and so is the whole of a model that has one
MOST_IN_SOURCE = 200_000  # numbers in arrays; a larger net is read back from its graph
LARGE_MATRIX = 1000  # weights; the metadata does not repeat such a one
SHORT_DENOMINATOR = 10**6


def write(program: Program, float32: bool) -> bytes:
    """Each input and output has a first axis for the batch."""
    network = program.network
    pieces = (part for equation in program.equations for part in parts(equation.formula))
    is_single = float32 or any(getattr(x, "operator", "") in IN_SINGLE_ONLY for x in pieces)
    graph = _Graph(np.float32 if is_single else np.float64)
    net = for_floats(program, graph.dtype)
    given = {name: evaluate(value, {}, graph) for name, value in net.numbers.items()}
    given |= {name: ENDS.get(name, name) for name in net.inputs}
    values = evaluate_all(net.equations, given, graph)
    for name, output in net.outputs.items():
        result = graph.name_of(evaluate(output.formula, values, graph))
        graph.nodes.append(helper.make_node("Identity", [result], [ENDS.get(name, name)]))
    model = graph.model(network.name, net.inputs, net.outputs)
    stored = [
        StoredMatrix(graph.name_of(given[name]), layer.sources, layer.names)
        for name, layer in net.layers.items()
        if len(layer.names) * len(layer.sources) >= LARGE_MATRIX
        and _is_stored(layer, network, float32)
    ]
    if sum(math.prod(tensor.shape) for _, tensor in network.arrays) <= MOST_IN_SOURCE:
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

    def model(
        self, name: str, inputs: Mapping[str, Operand], outputs: Mapping[str, Operand]
    ) -> ModelProto:
        taken, given = ([self._end(*each) for each in side.items()] for side in (inputs, outputs))
        return helper.make_model(
            helper.make_graph(self.nodes, name or "net", taken, given, self.constants),
            opset_imports=[helper.make_opsetid("", OPSET)],
            ir_version=IR_VERSION,
            producer_name="netlang",
        )

    def _end(self, name: str, end: Operand) -> ValueInfoProto:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(self.dtype))
        shape: list[str | int] = ["batch", *end.shape] if end.has_rows else list(end.shape)
        return helper.make_tensor_value_info(ENDS.get(name, name), kind, shape)

    def number(self, number: Number) -> _Value:
        return number

    def call(self, function: Function, operands: Sequence[_Value]) -> _Value:
        name = function.name
        has_operator = name in OWN_OPERATORS and (
            self.dtype == np.float32 or name not in SINGLE_ONLY
        )
        if has_operator and function == ACTIVATIONS[name].function:
            return self.node(OWN_OPERATORS[name], self.name_of(operands[0]))
        return super().call(function, operands)

    def apply(self, operator: str, operands: Sequence[_Value]) -> _Value:
        first, last = operands[0], operands[-1]
        if operator == "if":
            return self._where(*operands)
        if operator == "*" and isinstance(first, Number) and len(operands) == 2:
            return self._times(Fraction(first), self.name_of(last))
        tensors, own = list(map(self.name_of, operands)), PRIMITIVES[operator].onnx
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

    def on_arrays(
        self, operator: str, arrays: Sequence[_Value], settings: dict[str, Any]
    ) -> _Value:
        tensors, operation = list(map(self.name_of, arrays)), ARRAY_OPERATIONS[operator]
        if operator == "argmax":  # ONNX Runtime has no Hardmax in float64
            return self._argmax(*tensors)
        if operation.onnx is None:
            assert operation.meaning is not None
            meaning = operation.meaning(*(Operand(Variable(x)) for x in tensors), **settings)
            return evaluate(meaning, {name: name for name in tensors}, self)
        own, attributes, indices = operation.onnx(**settings)
        return self.node(own, *tensors, *map(self._indices, indices), **attributes)

    def tensor(self, tensor: Tensor) -> _Value:
        return self.constant(as_floats(tensor.stored).reshape(tensor.shape))

    def _argmax(self, sums: str) -> _Value:
        length = self.node("Squeeze", self.node("Shape", sums, start=-1))
        places = self.node("Range", self._indices(0), length, self._indices(1))
        return _Test("==", self.node("ArgMax", sums, axis=-1), places)

    def _indices(self, indices: Any) -> str:
        return self._stored(np.array(indices, np.int64))

    def _where(self, test: _Value, then: _Value, otherwise: _Value) -> str:
        if not isinstance(test, _Test):
            test = _Test(">", self.name_of(test), self.name_of(0))
        operator = test.operator
        if operator in ("<", "!="):  # of which netlang's reader knows, and ONNX has, the opposite
            operator, then, otherwise = ">=" if operator == "<" else "==", otherwise, then
        holds = self.node(str(PRIMITIVES[operator].onnx), test.left, test.right)
        return self.node("Where", holds, self.name_of(then), self.name_of(otherwise))

    def _times(self, factor: Fraction, tensor: str) -> str:
        if not 1 < factor.denominator <= SHORT_DENOMINATOR:
            return self.node("Mul", tensor, self.name_of(factor))
        # 700 / 100 is 7 in floats, but 700 · 0.01 is not.
        product = self.node("Mul", tensor, self.name_of(factor.numerator))
        return self.node("Div", product, self.name_of(factor.denominator))

    def name_of(self, value: _Value) -> str:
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
        self.constants.append(numpy_helper.from_array(array, f"/constant{len(self.constants)}"))
        return str(self.constants[-1].name)

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        key = operator, inputs, *attributes.items()
        if key not in self._known:
            self._known[key] = f"/{operator.lower()}{len(self.nodes)}"
            self.nodes.append(helper.make_node(operator, inputs, [self._known[key]], **attributes))
        return self._known[key]
