"""Each formula of a worked gradient, with the numbers put in, gives the slope that it states."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from random_array_nets import OPERATIONS, RandomNet
from random_formula_nets import formula_nets
from random_nets import NUMBERS, SMOOTH, nets

import netlang
from netlang.explain.backpropagation import Backpropagation
from netlang.explain.gradient import asked
from netlang.explain.layers import InLayers
from netlang.maths.activations import ACTIVATIONS
from netlang.options import GradOptions

ROW = [Fraction(n, 7) for n in (3, -5, 9, 1)]
CURVES = [*SMOOTH, "relu", "linear"]
UNARY = [ACTIVATIONS[name].function for name in ("tanh", "abs", "sin", "relu")]
LOSSES = st.sampled_from(["squared", "abs(t - o)^3", None])


def assert_formulas_hold(network, form=Backpropagation, **options):
    solution = form(*asked(network, GradOptions(**options)), digits=4)
    working = solution.working
    assert solution.chain_rule.shown
    for name, slope in solution.chain_rule.shown.items():
        found, stated = working.value(slope.formulas[-1]), working.known[name]
        assert np.array(found, float) == pytest.approx(np.array(stated, float), rel=1e-7, abs=1e-9)


def ask(plain, loss):
    row = {"input": ROW[: len(plain.inputs)]}
    if loss is None:
        return {**row, "of": plain.outputs[-1]}
    return {**row, "target": [2] * len(plain.outputs), "loss": loss}


@given(nets(activations=CURVES), LOSSES)
def test_of_neurons(plain, loss):
    assert_formulas_hold(netlang.loads(plain.text()).network, **ask(plain, loss))


@given(formula_nets(CURVES, NUMBERS, UNARY, ["+", "*", "max"]), LOSSES)
def test_of_formulas(network, loss):
    assert_formulas_hold(network, **ask(network, loss))


@pytest.mark.parametrize("operation", OPERATIONS)
def test_of_arrays(operation):
    drawn = RandomNet(operation, operation)
    assert_formulas_hold(
        netlang.loads(drawn.text).network, upstream=drawn.numbers(drawn.output.shape)
    )


@pytest.mark.parametrize("last", ["softmax", "linear", "relu"])
@pytest.mark.parametrize("options", [{"target": [0, 1], "loss": "squared"}, {"of": "y2"}], ids=str)
def test_of_layers(last, options):
    weights = [[[0.3, -0.1], [0.2, 0.4], [-0.5, 0.6]], [[0.5, -0.3, 0.8], [0.7, 0.2, 0.1]]]
    net = netlang.from_layers(weights, [[0.1, -0.2, 0.05], [0.2, 1]], ["tanh", last])
    assert_formulas_hold(net.network, InLayers, input=[0.5, -1.2], **options)


def test_a_softmax_under_cross_entropy_that_feeds_another_output():
    text = """net n { input x; layer s = a, b [activation=softmax, bias=0]; output a, b, y
                      x -> s [weight=[1, -1]]; y = sigmoid(2a - b) }"""
    assert_formulas_hold(
        netlang.loads(text).network, input=[1], target=[1, 0, 1], loss="cross-entropy"
    )


def test_a_frozen_weight_is_masked_out_of_its_matrix():
    net = netlang.from_layers([[[1, 2], [3, 4]], [[5, 6]]], None, "linear")
    text = str(net.grad(input=[1, 1], matrix=True, freeze="h1", rate=1))
    assert "(1 where there is an edge that is not frozen)" in text
    assert "= ⎡ 1   2⎤\n" in text.split("W⁽¹⁾ ←")[1]


def test_a_single_neuron_over_arrays_has_its_working():
    net = netlang.loads("""net n { input x = [1, 2]; output y; param w = [2, -1], b = 0
      y = sigmoid(w @ x + b) }""")
    assert "∂E/∂b = δ_y ≈ −0.1250" in net.grad(target=1, trace=True).format("text")


@pytest.mark.parametrize("format", ["json", "latex"])
def test_a_slope_that_is_given_has_no_line_in_symbols(format):
    net = netlang.loads("net n { input a, b; output y; y = a * b }")
    assert "b" in net.grad(symbolic=True, upstream=1).format(format)


def test_rounded_weights_in_an_equation_are_marked():
    net = netlang.loads(
        "net n { input x; output y; h = relu(0.5x); y = tanh(0.123456789012345678901234h) }"
    )
    lines = net.describe().format("latex").splitlines()
    assert ["approx" in line for line in lines if "&" in line] == [False, True]
