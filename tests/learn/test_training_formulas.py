"""Training with formula nodes, a net's own functions, and a loss that is a formula."""

import gradients
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from random_formula_nets import formula_nets

import netlang
from netlang.engine.forward import Program
from netlang.engine.gradient import kinks
from netlang.engine.loss import SQUARED, o, own_loss, t
from netlang.learn.unknowns import known_numbers
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.formula import apply
from netlang.maths.numbers import exact

KINDS = ["sigmoid", "tanh", "leaky_relu", "linear", "softplus", "elu", "gelu", "silu", "gaussian"]
KINDS += ["satlin", "satlins", "sin"]
UNARY = [ACTIVATIONS[name].function for name in ("sigmoid", "relu", "gelu", "abs", "cos")]
UNARY += [lambda x: x**2, lambda x: -x, lambda x: apply("sqrt", 1 + x**2)]
NETS = formula_nets(
    KINDS, ["0.1", "-0.3", "0.7", "p", "-p"], UNARY, ["+", "*", "/", "max"], has_if=True
)


def numbers(net):
    return {str(key): float(value) for key, value in known_numbers(net.network).items()}


@settings(max_examples=100)
@given(network=NETS, loss=st.sampled_from([SQUARED, own_loss("own", (t - o) ** 4)]), data=st.data())
@pytest.mark.slow
def test_the_compiled_gradient_is_the_exact_one(network, loss, data):
    keys = list(network.parameters)
    assume(keys)
    frozen = data.draw(st.sets(st.sampled_from(keys), max_size=3))
    row = st.tuples(*[st.sampled_from([0.37, 1.13, -0.91])] * len(network.inputs))
    rows = data.draw(st.lists(row, min_size=1, max_size=3))
    given = network, rows, [dict.fromkeys(network.outputs, 1)] * len(rows), loss, frozen
    try:
        wanted = gradients.exactly(*given)
    except netlang.NetlangError:
        assume(False)
    assume(not any(kinks(Program(network).run(list(map(exact, row)))) for row in rows))
    assert gradients.in_floats(*given) == pytest.approx(wanted, rel=1e-7, abs=1e-8)


def test_a_step_through_a_cube():
    net = netlang.loads("""net hagan {
      input p1, p2
      layer hidden = h1, h2 [activation=cube, bias=[1, 2]]
      output a [activation=purelin, bias=1]
      function cube(n) = n^3
      input -> hidden [weight=[[1, -1], [1, 0]]]
      hidden -> a [weight=[1, 1]]
      expect -1, 1 -> -1
    }""")
    assert numbers(net.train(loss="(t - o)^2", rate=0.5, steps=1).net) == {
        **{"a.h1": 3, "a.h2": -1, "a.bias": -1, "h1.bias": -5, "h2.bias": -4},
        **{"h1.p1": 7, "h1.p2": -7, "h2.p1": 7, "h2.p2": -6},
    }


def test_a_step_through_tanh():
    net = netlang.loads("""net notes {
      input x1, x2
      layer hidden = h1, h2 [activation=tanh, bias=[0.1, -0.2]]
      output y [activation=tanh, bias=0.2]
      input -> hidden [weight=[[0.3, -0.1], [0.2, 0.4]]]
      hidden -> y [weight=[0.5, -0.3]]
      expect 0.5, -0.2 -> 1
    }""")
    result = net.train(loss="(t - o)^2", rate=0.1, steps=1)
    assert result.losses == pytest.approx([0.4003769], abs=1e-7)
    assert numbers(result.net)["y.bias"] == pytest.approx(0.3094828, abs=1e-7)


def test_two_steps_through_sigmoids_with_no_biases():
    net = netlang.loads("""net mit {
      input M, S, G
      output C
      A = σ(M)
      B = σ(−2M + 5S)
      C = σ(3G − 2A + B)
      expect 1, 0, 1 -> 0
    }""")
    found = numbers(net.train(rate=1, steps=1).net)
    weights = [found[key] for key in ("A.M", "B.M", "B.S", "C.G", "C.A", "C.B")]
    wanted = [1.04441977, -2.01186040, 5, 2.88703695, -2.08258261, 0.98653447]
    assert weights == pytest.approx(wanted, abs=1e-8)
    assert numbers(net.train(rate=1, steps=2).net)["C.G"] == pytest.approx(2.7631, abs=1e-4)


def net_of(body):
    return netlang.loads("net n { input x; output y\n" + body + " }")


XS = np.linspace(0.1, 2, 20)[:, None]
WAVE = "param a, k\n y = a * exp(-k * x)"


def test_numbers_with_no_values_are_learnt_and_literals_stay():
    data = XS, 3 * np.exp(-1.5 * XS[:, 0]) + 1
    result = net_of(WAVE + " + 1").train(data=data, epochs=300, rate=0.1)
    assert numbers(result.net) == pytest.approx({"a": 3, "k": 1.5}, abs=1e-3)
    assert netlang.loads(str(result)) == result.net
    assert result.curve().bytes("svg")


@pytest.mark.parametrize(("freeze", "moved"), [("a", {"k"}), ("k", {"a"}), ("y", set())])
def test_freezing(freeze, moved):
    net = net_of("param a = 1, k = 1\n y = a * exp(-k * x)\n expect 1 -> 2")
    found = numbers(net.train(steps=1, freeze=freeze).net)
    assert {name for name, value in found.items() if value != 1} == moved


def test_fixed_features_may_be_thresholds_and_tie_as_on_paper():
    net = netlang.loads("""net n { input a, b; output y; param w, v
      q = 0.1*a + 0.2*b > 0.3
      h = step_ge(0.3 - 0.1a - 0.2b)
      y = w*q + v*h*sqrt(a)
      expect 1, 1 -> 2 within 0.01; expect 0, 2 -> 5 within 0.01 }""")
    assert numbers(net.train(freeze="h", epochs=50, rate=0.5).net)["v"] == pytest.approx(2)
    with pytest.raises(netlang.NetlangError, match="no gradient can flow back through 'h'"):
        net.train()


def test_a_comparison_may_pick_between_things_that_learn():
    net = net_of("param w = 2\n y = if(w*x > 0, w*x, 0) + if(x < 0, log(-w*x), 0)\n expect 1 -> 3")
    assert numbers(net.train(steps=1, rate=0.5).net) == {"w": 2.5}


def test_scaling_folds_into_the_weights_before_a_formula():
    net = net_of("param c\n h [activation=linear, bias=?]; x -> h; y = c + h^2")
    result = net.train(data=(1000 + 100 * XS, XS[:, 0] ** 2), scale=True, epochs=500)
    assert result.net.predict([[1150]]).item() == pytest.approx(2.25, abs=1e-3)


MISH = "function f(z) = z*tanh(log(1 + exp(z)))\n y [activation=f, bias=720]; x -> y [weight=1]"


@pytest.mark.parametrize(
    ("body", "options", "message"),
    [
        ("param w, c\n y = w * (x > c)", {}, "through 'y': its comparison .* 'c'"),
        ("param w, c\n h = c*x^2\n y = w * step(h)", {}, "through 'y'.* 'c'"),
        ("y = x^2", {}, "no number to learn"),
        (WAVE, {"scale": True}, "'y' has 'x' in a formula"),
        (WAVE, {"freeze": "biases"}, "which of its numbers are biases"),
        (WAVE, {"loss": "cross-entropy"}, "needs a sigmoid or a softmax"),
        (WAVE, {"loss": "(t - z)^2"}, "nothing called 'z'"),
        (WAVE, {"loss": "abs(t - o) > 1"}, "loss is flat"),
        ("param w = 1\n y = sigmoid(1 / (w*x - 2))", {}, "divides by zero, where x = 2"),
        ("param w = 1\n y = w * (log(x - 2) > 0)", {}, "logarithm .*, where x = 2"),
        ("param w = 2\n y = sqrt(x - w)", {}, "'y' has no slope, where x = 2"),
        ("param w = 1\n y = sqrt(w*x)", {"rate": 9}, "after 1 step, a square root .* x = 2"),
        ("param w = -1\n y = w*x^2", {"loss": "log(o)"}, "'y' has no loss, where x = 2"),
        ("y = log(-x)", {}, "logarithm .*, where x = 2"),
        (MISH, {}, "'y' has no slope that floats can hold, where x = 2"),
    ],
)
def test_refusals(body, options, message):
    with pytest.raises(netlang.NetlangError, match=message):
        net_of(body + "\n expect 2 -> 0").train(steps=3, **options)


def test_a_ramp_that_rises_to_the_left():
    net = net_of("y [activation=leaky_relu, slope=-0.5, bias=0]; x -> y [weight=1]; expect -2 -> 0")
    result = net.train(steps=1, rate=0.5)  # o = 1, so δ = 1·(−0.5)
    assert numbers(result.net) == {"y.bias": 0.25, "y.x": 0.5}


def test_a_film_of_a_formula():
    net = net_of(WAVE + "\n expect 1 -> 0.5 within 0.1")
    assert net.train(epochs=2).animation().bytes("gif").startswith(b"GIF")


def test_a_softmax_of_formulas():
    net = netlang.loads("""net n { input x; output a, b; param w = 0.5
      a, b = softmax(w*x^2, 0.5x + 1); expect 2 -> 1, 0 }""")
    found = numbers(net.train(steps=1, rate=1).net)  # both sums are 2, so δ = (−½, ½)
    assert found == pytest.approx({"w": 2.5, "b.x": -0.5, "b.bias": 0.5})


def test_open_ended_training_says_when_it_left_a_formula_without_a_value():
    net = net_of("param w = 1\n y = sqrt(w*x); expect 2 -> 0 within 0.1")
    with pytest.raises(netlang.NetlangError, match="after 1 step, a square root"):
        net.train(rate=9)


def test_a_trace_of_a_formula_ends_in_the_trained_numbers():
    net = net_of("param w = 1\n y = w*sqrt(x) + w^2; expect 0 -> 0")  # ∂E/∂w = 1·2w
    result = net.train(steps=1, rate=0.125, trace=True)
    assert numbers(result.net) == {"w": 0.75}
    assert "0.75" in str(result)


def test_a_node_that_feeds_two_formulas_hears_from_both():
    net = net_of("param w = 1\n h = w*x^2; q = h^3; y = h*q; expect 1 -> 0")  # y = w⁴
    assert numbers(net.train(steps=1, rate=0.125).net) == {"w": 0.5}
