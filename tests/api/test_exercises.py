"""Exercises of the kind that courses set, written as a teacher would. Each answer is the source's.

Their working is kept in tests/golden/arrays.
"""

from fractions import Fraction

import numpy as np
import pytest
from conftest import SPECS

import netlang


def net(body):
    return netlang.loads(f"net exercise {{\n{body}\n}}")


def near(found, wanted):
    np.testing.assert_allclose(np.array(found, float), wanted, atol=5e-5)


def rows(count):
    return np.arange(count * count).reshape(count, count).tolist()


CONVOLUTION = netlang.load(SPECS / "convolution.net")
ATTENTION = netlang.load(SPECS / "attention.net")
SMALL = net(f"input X = {rows(3)}; param K = {rows(2)}; output Y; Y = conv(X, K)")
BACKWARD = net(f"input X = {rows(4)}; param K = [[1, 2], [3, 4]]; output Y; Y = conv(X, K)")
TOP_LEFT = [[1, 0, 0], [0, 0, 0], [0, 0, 0]]
MIDTERM = net("""
  input X [shape=[3, 32, 32]]; output C2
  C1 = conv(X, filters=16, size=5, padding=2)
  P = maxpool(C1, 2)
  C2 = conv(P, filters=32, size=3, padding=1)
""")
TOKENS = """[[0.43, 0.15, 0.89], [0.55, 0.87, 0.66], [0.57, 0.85, 0.64],
             [0.22, 0.58, 0.33], [0.77, 0.25, 0.10], [0.05, 0.80, 0.55]]"""
UNSCALED = f"input X = {TOKENS}; output Z; A = softmax(X @ transpose(X){{}}); Z = A @ X"
ONE_UNIT = net("""
  input x [values=real]; output c, h
  f = sigmoid(0.5x + 0.1h(t - 1))
  i = sigmoid(0.6x + 0.2h(t - 1))
  g = tanh(0.7x + 0.3h(t - 1))
  o = sigmoid(0.8x + 0.4h(t - 1))
  c = f * c(t - 1) + i * g
  h = o * tanh(c)
""")
WIDE = net("""
  input x [shape=[8]]; output h [shape=[32]]
  v = concat(h(t - 1), x)
  f = sigmoid(dense(v, 32)); i = sigmoid(dense(v, 32)); o = sigmoid(dense(v, 32))
  g = tanh(dense(v, 32))
  c = f * c(t - 1) + i * g
  h = o * tanh(c)
""")
NORM = net("input x = [5, 3, 2, 1, 9]; output y; y = (x - mean(x)) / sqrt(var(x))")
DROPOUT = net("input x = [1, 2, 3, 4]; output y; M = [1, 0, 1, 0]; y = M * x / (1 - 0.5)")
LINEAR = net("""
  input X = [[1, 1], [2, 2], [3, 1]], t = [3, 6, 5]; output E
  param w = [0, 0], b = 0
  y = X @ w + b
  E = mean((t - y)^2 / 2)
""")
HOPFIELD = net("""
  input x = [1, -1, 1, -1, 1, 1]; output y
  P = [[1, -1, 1, -1, 1, 1], [1, 1, 1, -1, -1, -1]]
  W = (transpose(P) @ P - 2 eye(6)) / 6
  y = sign(W @ x)
  expect y = x
""")


def vgg16():
    lines, last = ["input X [shape=[3, 224, 224]]; output y"], "X"
    for stage, (filters, count) in enumerate([(64, 2), (128, 2), (256, 3), (512, 3), (512, 3)], 1):
        for name in (f"C{stage}_{number}" for number in range(1, count + 1)):
            lines.append(f"{name} = relu(conv({last}, filters={filters}, size=3, padding=same))")
            last = name
        lines.append(f"P{stage} = maxpool({last}, 2)")
        last = f"P{stage}"
    lines += ["F1 = relu(dense(flatten(P5), 4096))", "F2 = relu(dense(F1, 4096))"]
    return net("\n".join([*lines, "y = softmax(dense(F2, 1000))"]))


def test_a_convolution_before_its_relu():
    assert CONVOLUTION.evaluate().sums["A"] == [[0, 2, -1], [2, 3, 4], [9, 3, 9]]


def test_a_convolution_with_pooling():
    assert CONVOLUTION.run() == {"P": [[3, 4], [9, 9]]}


def test_the_kernel_is_not_flipped():
    assert SMALL.run() == {"Y": [[19, 25], [37, 43]]}


def test_shapes_and_counts():
    found = [(layer.shape, layer.numbers) for layer in MIDTERM.describe().layers]
    assert found == [([16, 32, 32], 1216), ([16, 16, 16], 0), ([32, 16, 16], 4640)]


def test_receptive_fields():
    windows = [(3, 1), (2, 2), (3, 1), (2, 2), (3, 1), (3, 1), (2, 2)]
    lines = [
        f"L{i + 1} = conv(L{i}, filters=1, size={size}, stride={stride})"
        for i, (size, stride) in enumerate(windows)
    ]
    layers = net("\n".join(["input L0 [shape=[1, 64, 64]]; output L7", *lines])).describe().layers
    assert [layer.field for layer in layers] == [3, 4, 8, 10, 18, 26, 30]


def test_the_numbers_in_lenet():
    assert netlang.load(SPECS / "lenet.net").describe().numbers == 61_706


def test_the_numbers_in_vgg16():
    assert vgg16().describe().numbers == 138_357_544


def test_the_gradient_by_the_kernel():
    assert BACKWARD.grad(upstream=TOP_LEFT).numbers == {"K": [[0, 1], [4, 5]]}


def test_the_gradient_by_the_image():
    assert BACKWARD.grad(upstream=TOP_LEFT).nodes["X"] == np.pad([[1, 2], [3, 4]], (0, 2)).tolist()


def test_the_weights_of_attention():
    near(ATTENTION.evaluate().values["A"][0], [0.4011, 0.1978, 0.4011])


def test_the_output_of_attention():
    near(ATTENTION.run()["Y"], [[0.8022, 0.7967], [0.5542, 1.3374], [0.7517, 1]])


def test_unscaled_attention():
    values = net(UNSCALED.format("")).evaluate().values
    near(values["A"][1], [0.1385, 0.2379, 0.2333, 0.1240, 0.1082, 0.1581])
    near(values["Z"][1], [0.4419, 0.6515, 0.5683])


def test_a_causal_mask_shares_the_same_weights_out_again():
    seen = np.tril(np.array(net(UNSCALED.format("")).evaluate().values["A"]))
    masked = net(UNSCALED.format(", mask=causal")).evaluate().values["A"]
    near(masked, seen / seen.sum(axis=1, keepdims=True))


def test_an_lstm_of_one_unit():
    steps = [[step["c"], step["h"]] for step in ONE_UNIT.run("1; 2; 3")]
    near(steps, [[0.3902, 0.2564], [0.9877, 0.6398], [1.6721, 0.8707]])


def test_the_numbers_in_an_lstm():
    assert WIDE.describe().numbers == 5248


def test_normalising_a_batch():
    near(NORM.run()["y"], [0.3536, -0.3536, -0.7071, -1.0607, 1.7678])


def test_inverted_dropout():
    assert DROPOUT.run() == {"y": [2, 0, 6, 0]}


def test_the_way_back_through_dropout_leaves_the_mask_alone():
    grad = DROPOUT.grad(upstream="0.1, 0.2, 0.3, 0.4", rate=1)
    assert grad.nodes["x"] == [Fraction(1, 5), 0, Fraction(3, 5), 0]
    assert grad.updated == {}


def test_a_step_on_a_batch_in_matrices():
    grad = LINEAR.grad(rate=0.1)
    assert grad.value == Fraction(35, 3)
    assert grad.updated == {"w": [1, Fraction(2, 3)], "b": Fraction(7, 15)}


def test_a_hopfield_matrix():
    W = np.array(HOPFIELD.evaluate().values["W"])
    assert set(W.flat) == {0, Fraction(1, 3), Fraction(-1, 3)} and not W.diagonal().any()


@pytest.mark.parametrize("pattern", [[1, -1, 1, -1, 1, 1], [1, 1, 1, -1, -1, -1]])
def test_a_stored_pattern_is_stable(pattern):
    assert HOPFIELD.evaluate(pattern).sums["y"] == [Fraction(2, 3) * x for x in pattern]
    assert HOPFIELD.set(x=pattern).check()


WORKING = {
    "convolution": CONVOLUTION.trace,
    "attention": ATTENTION.trace,
    "midterm": MIDTERM.describe,
    "backward": lambda: BACKWARD.grad(upstream=TOP_LEFT, trace=True),
    "pooling": lambda: CONVOLUTION.grad(target="[[3, 4], [8, 10]]", trace=True, rate=0.5),
    "attention_backward": lambda: ATTENTION.grad(upstream="1,0,0,0,0,0", trace=True),
    "masked": net(UNSCALED.format(", mask=causal")).trace,
    "lstm": lambda: netlang.load(SPECS / "lstm.net").trace("1,0; 0,1"),
    "through_time": lambda: netlang.load(SPECS / "gru.net", unroll=2).grad(symbolic=True),
    "lstm_count": WIDE.describe,
    "norm": NORM.trace,
    "dropout": lambda: DROPOUT.grad(upstream="0.1, 0.2, 0.3, 0.4", trace=True),
    "linear": lambda: LINEAR.grad(rate=0.1, trace=True),
    "hopfield": HOPFIELD.trace,
}


@pytest.mark.parametrize("name", WORKING)
def test_the_working(golden, name):
    golden(f"arrays/{name}.txt", WORKING[name]().format())
