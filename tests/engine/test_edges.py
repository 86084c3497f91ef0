"""Inputs at the edge of what can be computed get a result, or a clear refusal."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from conftest import SPECS

import netlang

RECURRENT = """net r { input x1, x2; output y; layer h = h1, h2
  h1 = tanh(0.5x1 + x2 + 0.3h1(t-1) - 0.2h2(t-1) + 0.1)
  h2 = tanh(x1 - x2 + 0.1h1(t-1) + 0.4h2(t-1) + 0)
  y = sigmoid(h1 - h2 + 0) }"""


def net_of(lines):
    return netlang.loads(f"net n {{ input x; output y; {lines} }}")


def test_a_power_has_each_slope_that_it_can_have():
    net = net_of("param n = 2; y = x^n")
    assert (net.grad(input=0).nodes["x"], net.grad(input=0).numbers) == (0, {"n": 0})
    below = net.grad(input=-3)
    assert (below.nodes["x"], below.numbers) == (-6, {})
    assert "the derivative by n has no value" in below.notes()[0].message
    with pytest.raises(netlang.NetlangError, match="a logarithm needs"):
        net.grad(input=-3, rate=0.1)


def test_a_trace_takes_the_softmax_of_the_vector():
    lines = str(net_of("y, n = softmax(x, 2x); output n").trace([1])).splitlines()
    assert lines[2:4] == ["(y, n) = softmax(z_y, z_n)", "y = exp(1) / (exp(1) + exp(2)) ≈ 0.2689"]


def test_a_recurrent_net_is_described():
    net = netlang.loads(
        "net n { input x1..x3; output h1..h8; input -> output; output -> output [delay=1] }"
    )
    assert "96 numbers in all" in str(net.describe())
    assert "0.3·h₁(t − 1)" in str(netlang.loads(RECURRENT).describe()).replace("h1", "h₁")


@pytest.mark.parametrize("word", ["h", "h1"])
def test_a_recurrent_neuron_or_layer_is_frozen(word):
    net = netlang.loads(RECURRENT, expect="[1, 0] [1, 1] -> [1] [0]")
    trained = net.train(freeze=word, epochs=3).net
    assert [trained.get(x) == net.get(x) for x in ("h1.h2", "h2.h2", "y.h1")] == [
        True,
        word == "h",
        False,
    ]


def test_backpropagation_through_time_in_matrices(golden):
    net, asked = netlang.loads(RECURRENT).unroll(2), {"input": [1, 0, 1, 1], "matrix": True}
    working = [
        net.grad(target=[1, 0], rate=0.5, **asked),
        net.grad(of="y_2", symbolic=True, **asked),
    ]
    golden("matrices/through_time.txt", "\n\n".join(map(str, working)) + "\n")


@pytest.mark.slow
def test_a_recurrent_net_with_real_inputs_is_marked():
    net = netlang.loads(RECURRENT.replace("x2;", "x2 [values=real];", 1))
    assert net.check(against=net)
    assert "wrong" in str(net.set({"h1.h2": 0.2}).check(against=net))


def test_a_solved_net_keeps_its_lack_of_a_bias():
    net = net_of("y [activation=linear, bias=[]]; h = relu(x + 1); h -> y; expect 1 -> 4")
    assert not netlang.loads(net.solve().net.convert()).warnings


def test_numbers_past_the_floats():
    proof = net_of("x [values=real]; y = step(x - 10^5000); expect y = 0").check()
    assert proof.verdicts[0].failures[0].evaluation.values["x"] > 10**5000
    with pytest.raises(netlang.NetlangError, match="too large to plot"):
        net_of("y = linear(1e400x + 1); expect 1 -> 2").plot(space="weights")
    cells = np.array([[1e308], [-1e308], [5]]), np.array([1e308, 3, 1])
    with pytest.raises(netlang.NetlangError, match="too large for floats"):
        net_of("y [activation=linear]; x -> y").solve(data=cells, least_squares=True)


@pytest.mark.parametrize("how", [{}, {"data": "moons"}, {"trace": True}])
def test_a_training_can_be_pickled(how):
    sketch = netlang.new("2-2-1")
    result = (sketch if "data" in how else sketch.expect("y = x1 and x2")).train(epochs=2, **how)
    again = pickle.loads(pickle.dumps(result))
    assert (again.net, again.score, str(again)) == (result.net, result.score, str(result))
    assert again._run.frames() == result._run.frames()


@pytest.mark.parametrize("command", ["run --input 0,1", "table", "check", "grad --input 0,1"])
def test_a_small_net_needs_no_numpy(command):
    name, *options = command.split()
    words = [sys.executable, "-X", "importtime", "-m", "netlang", name, SPECS / "xor.net", *options]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert "netlang.engine.forward" in done.stderr and "numpy" not in done.stderr
