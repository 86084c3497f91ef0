"""A complete net as an ONNX model: a Gemm and an activation for each layer of like neurons.

A formula is written operator by operator.
"""

from dataclasses import replace
from fractions import Fraction
from itertools import groupby
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from netlang import limits, onnx_metadata
from netlang.errors import error
from netlang.ir.complete import CompleteNeuron, complete
from netlang.ir.layers import DenseLayer, dense_layers
from netlang.ir.network import Network
from netlang.ir.softmax import with_formulas_apart
from netlang.ir.whole import made_whole
from netlang.maths.activations import ACTIVATIONS as BUILT_IN
from netlang.maths.activations import Activation
from netlang.maths.formula import Formula, Operation, Variable, apply, names_in, substituted
from netlang.maths.lowering import lowered
from netlang.maths.numbers import Number, exact, to_float
from netlang.maths.primitives import if_
from netlang.onnx_metadata import Original, StoredMatrix
from netlang.write import net
from netlang.write.margin import check_margin

OPSET, IR_VERSION = 17, 8
ACTIVATIONS = {"sigmoid": "Sigmoid", "tanh": "Tanh", "relu": "Relu", "softmax": "Softmax"}
ACTIVATIONS |= {"signum": "Sign", "linear": "Identity"}
SINGLE_ONLY = {"softplus": "Softplus", "elu": "Elu"}  # ONNX Runtime lacks them in float64
TESTS = {"<": "Less", "<=": "LessOrEqual", "==": "Equal", ">=": "GreaterOrEqual", ">": "Greater"}
OPERATORS = {"+": "Add", "-": "Neg", "*": "Mul", "/": "Div", "^": "Pow"}
OPERATORS |= {
    f: f.title() for f in ("min", "max", "abs", "exp", "log", "sqrt", "sin", "cos", "tanh")
}
MOST_SPARSE = 64  # neurons
LARGE_MATRIX = 1000  # weights; the metadata does not repeat such a one
SHORT_DENOMINATOR = 10**6


def write(network: Network, float32: bool) -> bytes:
    dtype = np.float32 if float32 else np.float64
    largest = 2 ** (np.finfo(dtype).nmant + 1)  # up to here, every whole number is a float
    apart, _ = with_formulas_apart(network)
    whole = made_whole(complete(apart), largest)
    graph = _Graph(network, dtype)
    for _, group in groupby(whole.neurons, lambda neuron: neuron.column):
        column = list(group)
        weighted = (neuron for neuron in column if neuron.formula is None)
        for layer in dense_layers(weighted, apart.index, MOST_SPARSE):
            graph.add(layer)
        for neuron in column:
            if neuron.formula is not None:
                graph.add_formula(neuron, neuron.formula)
    for neuron in whole.too_long:
        check_margin(network, neuron, dtype)
    graph.finish([whole.factors.get(name, 1) for name in network.outputs])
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
    original = _original(network, graph, float32)
    onnx_metadata.attach(model, original, network.input_names, network.outputs)
    data = bytes(model.SerializeToString())
    limits.MODEL.check(len(data))
    return data


def _original(network: Network, graph: "_Graph", float32: bool) -> Original:
    """The net's own text, which carries whatever a `.net` file can say."""
    matrices = [
        StoredMatrix(tensor, layer.sources, layer.names)
        for tensor, layer in graph.large.items()
        if _is_stored(layer, network, float32)
    ]
    stored = {name for matrix in matrices for name in matrix.neurons}
    neurons = tuple(
        neuron._replace(sources=(), weights=()) if neuron.name in stored else neuron
        for neuron in network.neurons
    )
    source = net.write(replace(network, neurons=neurons))
    limits.TEXT.check(len(source.encode()))
    return Original(source, matrices)


def _is_stored(layer: DenseLayer[CompleteNeuron], network: Network, float32: bool) -> bool:
    """Whether the graph's matrix says all that there is to say about these edges."""
    for written, row in zip(map(network.neuron, layer.names), layer.weights, strict=True):
        if written.edge_looks or written.sources != layer.sources or written.weights != row:
            return False
    return float32 or all(exact(to_float(w)) == w for row in layer.weights for w in row)


class _Graph:
    def __init__(self, network: Network, dtype: type[np.floating[Any]]) -> None:
        self.network, self.dtype = network, dtype
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.large: dict[str, DenseLayer[CompleteNeuron]] = {}  # by the name of its matrix
        self.columns = {"input": network.input_names}  # of each tensor that holds nodes' values
        self.home = dict.fromkeys(network.input_names, "input")

    def add(self, layer: DenseLayer[CompleteNeuron]) -> None:
        layer = replace(layer, sources=layer.sources or self.network.input_names[:1])
        matrix = self._numbers([list(map(to_float, row)) for row in layer.weights])
        names = layer.names
        if len(names) * len(layer.sources) >= LARGE_MATRIX:
            self.large[matrix] = layer
        sources = self.gathered(layer.sources)
        z = self._apply(
            "Gemm", sources, matrix, self._numbers(list(map(to_float, layer.biases))), transB=1
        )
        self._activate(layer.neurons[0].activation, z, names)

    def add_formula(self, node: CompleteNeuron, formula: Formula) -> None:
        sources = node.sources or self.network.input_names[:1]
        tensors = {source: self.gathered((source,)) for source in sources}
        z = self._rows(substituted(formula, self.network.named), tensors)
        self._activate(node.activation, z, (node.name,))

    def _activate(self, activation: Activation, z: str, names: tuple[str, ...]) -> None:
        own = ACTIVATIONS | (SINGLE_ONLY if self.dtype == np.float32 else {})
        if activation.is_argmax:
            tensor = self._argmax(z, len(names))
        elif activation.name in own and activation == BUILT_IN[activation.name]:
            tensor = self._apply(own[activation.name], z)
        else:  # LeakyRelu among them, which would round its slope to single precision
            tensor = self._rows(activation.function.body, {"z": z})
        self.columns[tensor] = names
        self.home.update(dict.fromkeys(names, tensor))

    def _argmax(self, z: str, width: int) -> str:
        """ONNX Runtime has no Hardmax in float64."""
        first = self._apply("ArgMax", z, axis=1)
        is_first = self._apply("Equal", first, self._constant(np.arange(width, dtype=np.int64)))
        return self._apply("Where", is_first, self._numbers(1), self._numbers(0))

    def finish(self, factors: list[int]) -> None:
        """Ends in the outputs, each divided by the factor that made it whole."""
        outputs = self.gathered(self.network.outputs)
        if max(factors) > 1:
            outputs = self._apply("Div", outputs, self._numbers(list(map(to_float, factors))))
        self.nodes.append(helper.make_node("Identity", [outputs], ["output"]))

    def gathered(self, names: tuple[str, ...]) -> str:
        """A tensor with a column for each of these nodes."""
        tensors = list(dict.fromkeys(map(self.home.__getitem__, names)))
        present = tuple(name for tensor in tensors for name in self.columns[tensor])
        joined = self._apply("Concat", *tensors, axis=1) if len(tensors) > 1 else tensors[0]
        if present == names:
            return joined
        position = {name: i for i, name in enumerate(present)}
        picks = np.array([position[name] for name in names], np.int64)
        return self._apply("Gather", joined, self._constant(picks), axis=1)

    def _rows(self, formula: Formula, tensors: dict[str, str]) -> str:
        """A new tensor with a value for each row, even if the formula is a constant."""
        formula = lowered(formula)
        if not names_in(formula):
            formula = apply("+", formula, 0 * Variable(next(iter(tensors))))
        known: dict[Formula, str] = {Variable(name): tensor for name, tensor in tensors.items()}
        tensor = self._formula(formula, known)
        return self._apply("Identity", tensor) if tensor in self.columns else tensor

    def _formula(self, formula: Any, known: dict[Formula, str]) -> str:
        """What stands twice in a formula is worked out once."""
        if formula not in known:
            is_number = isinstance(formula, Number)
            known[formula] = (
                self._numbers(to_float(formula)) if is_number else self._operation(formula, known)
            )
        return known[formula]

    def _operation(self, formula: Operation, known: dict[Formula, str]) -> str:
        match formula.operator, formula.operands:
            case "if", (Operation("<", pair), then, otherwise):  # as netlang's reader knows it
                return self._formula(if_(apply(">=", *pair), otherwise, then), known)
            case "if", (Operation(test, pair), *branches) if test in TESTS:
                holds = self._apply(TESTS[str(test)], *(self._formula(x, known) for x in pair))
                return self._apply("Where", holds, *(self._formula(x, known) for x in branches))
            case "if", (test, *branches):
                return self._formula(if_(apply(">", test, 0), *branches), known)
            case "!=", pair:
                return self._formula(if_(apply("==", *pair), 0, 1), known)
            case test, _ if test in TESTS:
                return self._formula(if_(formula, 1, 0), known)
            case "*", (factor, other) if isinstance(factor, Number):
                return self._times(self._formula(other, known), Fraction(factor))
            case "mod", (value, modulus):  # ONNX's Mod gives floats the sign of the value
                floor = self._apply("Floor", self._formula(apply("/", value, modulus), known))
                multiple = self._apply("Mul", floor, self._formula(modulus, known))
                return self._apply("Sub", self._formula(value, known), multiple)
            case "erf", (operand,):
                return self._erf(self._formula(operand, known))
            case str(operator), operands if operator in OPERATORS:
                return self._apply(
                    OPERATORS[operator], *(self._formula(x, known) for x in operands)
                )
        message = f"a formula uses '{formula.operator}', which cannot be written as ONNX"
        raise error(message, formula.span, "save the net as .net or .yaml")

    def _erf(self, z: str) -> str:
        if self.dtype == np.float32:
            return self._apply("Erf", z)
        single = self._apply("Cast", z, to=TensorProto.FLOAT)  # ONNX Runtime has no other Erf
        return self._apply("Cast", self._apply("Erf", single), to=TensorProto.DOUBLE)

    def _times(self, z: str, slope: Fraction) -> str:
        if not 1 < slope.denominator <= SHORT_DENOMINATOR:
            return self._apply("Mul", z, self._numbers(to_float(slope)))
        # 700 / 100 is 7 in floats, but 700 · 0.01 is not.
        product = self._apply("Mul", z, self._numbers(to_float(slope.numerator)))
        return self._apply("Div", product, self._numbers(slope.denominator))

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
