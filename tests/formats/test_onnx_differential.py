"""Random graphs of the operators that netlang reads: onnxruntime's numbers, or a refusal."""

import math
import random

import numpy as np
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper

import netlang

ROWS = 5  # of an open batch; no other axis is as long
SHAPES = [
    ["N", 3], ["N", 2], ["N", 1], ["N"], [3, "N"], ["N", 2, 2], ["N", 1, 3], [1, "N", 2],
    [1, 3], [2, 1], [3, 1], [2, 2], [2, 3], [3], [1], [2, 1, 2], [1, 2, 3],
]  # fmt: skip
TYPES = ["FLOAT", "DOUBLE", "FLOAT16", "BFLOAT16", "INT32", "INT64", "UINT8", "BOOL"]


class Graph:
    """Grows by one random step at a time. A step that onnxruntime cannot run is taken back."""

    def __init__(self, seed):
        self.dice, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.opset, self.shape = self.dice.choice([9, 11, 13, 17, 21]), self.dice.choice(SHAPES)
        self.nodes, self.constants = [], []
        self.x = self.floats([ROWS if size == "N" else size for size in self.shape], -2)
        self.values = {"x": self.x}

    def floats(self, shape, low=0.3):
        return self.numbers.uniform(low, 2, shape).astype("f")

    def node(self, operator, *inputs, outputs=1, **attributes):
        names = []
        for each in inputs:
            if not isinstance(each, str):
                tensor = numpy_helper.from_array(np.asarray(each), f"c{len(self.constants)}")
                self.constants.append(tensor)
                each = tensor.name
            names.append(each)
        domain, _, operator = operator.rpartition(".")
        results = [f"v{len(self.nodes)}_{i}" for i in range(outputs)]
        self.nodes.append(helper.make_node(operator, names, results, domain=domain, **attributes))
        return results[0]

    def step(self, x):
        pick, node, floats, shape = self.dice.choice, self.node, self.floats, self.values[x].shape
        rank, other = len(shape), pick(list(self.values))
        axis, size = pick(range(-rank, rank) or [0]), pick([*shape, 2])
        like = [pick([1, n, n]) for n in shape][pick([0, 1, 1]) :]
        operand = floats(pick([like, like, [], [2, *like], [size, 1]]))
        order, one = pick([1, -1]), np.float32(1)
        channel = [floats(shape[1:2] or [1]) for _ in range(4)]
        alpha = {"alpha": pick([1.0, -0.5]), "beta": pick([1.0, 2.0])}
        flips = {"transA": pick([0, 0, 1]), "transB": pick([0, 1])}

        def with_axes(operator):
            if self.opset < 13:
                return node(operator, x, axes=[axis])
            return node(operator, x, [axis])

        def test():
            return node(pick(["Greater", "GreaterOrEqual"]), x, pick([operand, 0 * one]))

        def cast(value):
            return node("Cast", value, to=getattr(TensorProto, pick(TYPES)))

        def view():
            length = node("Gather", node("Shape", x), [axis])
            return node("Reshape", x, node("Concat", *[length, [-1]][::order], axis=0))

        steps = [
            lambda: node(pick(["Relu", "Sigmoid", "Tanh", "Sign", "Neg", "Identity"]), x),
            lambda: node("LeakyRelu", x, alpha=pick([0.2, -1.0, 3.0])),
            lambda: node("Softmax", x, **pick([{}, {"axis": axis}])),
            lambda: node(pick(["Add", "Sub", "Mul", "Div"]), *[x, operand][::order]),
            lambda: node(pick(["Add", "Sub", "Mul"]), x, other),
            lambda: node("MatMul", x, floats(pick([[size], [size, 2], [1, size, 3], [2, size, 1]]))),
            lambda: node("MatMul", floats(pick([[size], [2, size], [1, 1, size]])), x),
            lambda: node("MatMul", x, floats([*shape[-1:], 2], -2)),
            lambda: node("Gemm", *[x, floats([size, 2])][::order], floats([1]), **alpha, **flips),
            lambda: node("Reshape", x, pick([[-1], [0, -1], [1, -1], [-1, size], [size, 1, -1]])),
            lambda: node("Flatten", x, axis=axis),
            lambda: node("Transpose", x, perm=self.dice.sample(range(rank), rank) or None),
            lambda: with_axes(pick(["Squeeze", "Unsqueeze"])),
            lambda: node(pick(["Squeeze", "Dropout", "Transpose"]), x),
            lambda: node("Gather", x, pick([0, -1, [0], [1, 0], [[0, 0]]]), axis=axis),
            lambda: node("Concat", x, other, axis=axis),
            lambda: node("BatchNormalization", x, *channel, epsilon=0.1, outputs=pick([1, 1, 5])),
            lambda: node("Cast", cast(x), to=TensorProto.FLOAT),
            lambda: node("Cast", cast(test()), to=TensorProto.FLOAT),
            lambda: node("Mul", x, node("Cast", cast(3 * operand), to=TensorProto.FLOAT)),
            lambda: node("Div", x, node("Cast", node("Gather", node("Shape", x), axis), to=1)),
            lambda: node("Where", test(), pick([one, 0 * operand + 1]), one * pick([0, -1, 2])),
            lambda: node("Where", test(), x, node("Mul", pick([x, other]), pick([operand, one / 4]))),
            lambda: node("ArgMax", x, axis=axis),
            lambda: node("ai.onnx.ml.Binarizer", x, threshold=0.25),
            lambda: node("ai.onnx.ml.Scaler", x, offset=floats(size), scale=floats(size)),
            lambda: node("ai.onnx.ml.ArrayFeatureExtractor", x, pick([[0], [1, 0]])),
            test,
            view,
        ]  # fmt: skip
        return pick(steps)()

    def grow(self):
        before = len(self.nodes)
        name = self.step(list(self.values)[-1])
        try:
            (self.values[name],) = self.run(self.model([name]))
        except Exception:  # onnxruntime's errors share no other base
            del self.nodes[before:]

    def model(self, outputs):
        inputs = [helper.make_tensor_value_info("x", TensorProto.FLOAT, self.shape)]
        ends = list(map(helper.make_empty_tensor_value_info, outputs))
        graph = helper.make_graph(self.nodes, "g", inputs, ends, self.constants)
        opsets = [helper.make_opsetid("", self.opset), helper.make_opsetid("ai.onnx.ml", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString()

    def run(self, model):
        options = onnxruntime.SessionOptions()
        options.log_severity_level, options.intra_op_num_threads = 4, 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        return onnxruntime.InferenceSession(model, options).run(None, {"x": self.x})


def readings(array, rows):
    """The array as a table of so many rows, for each axis that could count them."""
    if rows == 1:
        return [array.reshape(1, -1)]
    axes = [axis for axis, size in enumerate(array.shape) if size == rows]
    folded = [array.reshape(rows, -1)] if len(array) % rows == 0 else []  # as in [N·2, 3]
    return [np.moveaxis(array, axis, 0).reshape(rows, -1) for axis in axes] + folded


def agrees(net, x, outputs):
    rows = x.size // sum(math.prod(node.shape) for node in net.network.inputs)
    found = net.predict(readings(x, rows)[0].astype(float))
    for output in outputs:
        mine, found = np.hsplit(found, [output.size // rows])
        theirs = [table for table in readings(output, rows) if table.shape == mine.shape]
        if not any(np.allclose(mine, table, 2e-5, 2e-5) for table in theirs):
            return False
    return found.size == 0


def is_read(seed, path):
    graph = Graph(seed)
    for _ in range(graph.dice.randint(1, 6)):
        graph.grow()
    names = list(graph.values)[1:][-graph.dice.choice([1, 1, 2]) :]
    path.write_bytes(graph.model(names))
    try:
        net = netlang.load(path)
    except netlang.NetlangError:
        return False
    said = " ".join(note.message for note in net.warnings)
    outputs = [graph.values[name] for name in names if f"'{name}' is left out" not in said]
    assert agrees(net, graph.x, outputs), f"seed {seed}"
    return True


@pytest.mark.filterwarnings("ignore::netlang.TieWarning")
def test_the_same_numbers_or_a_refusal(tmp_path):
    read = [is_read(seed, tmp_path / "m.onnx") for seed in range(400)]
    assert sum(read) > 190
