"""Time, real inputs, solving and training, each where it meets another."""

import math
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import netlang
from netlang.cli.main import cli

LATCH = Path(__file__).parents[2] / "specs" / "latch.net"
SUM = "net n { input x; output s [activation=linear]; x -> s; s -> s [delay=1]; %s }"


def test_an_equation_names_earlier_values():
    net = netlang.loads(
        "net n { input x; output h; param u = 0.8; h = tanh(0.5x + u*h(t-1) - 2x(t − 2)) }"
    )
    xs, h = [0, 0, 1, 2, -1], 0
    for i, found in enumerate(net.run([[x] for x in xs[2:]])):
        h = math.tanh(0.5 * xs[i + 2] + 0.8 * h - 2 * xs[i])
        assert found["h"] == pytest.approx(h)
    assert netlang.loads(net.convert()) == net


def test_a_latch_is_solved():
    sketch = netlang.loads(
        "net n { input s, r; output q [activation=step]; input -> q; q -> q [delay=1]\n"
        "expect [0,0] [1,0] [0,0] [1,1] [0,0] -> [0] [1] [1] [0] [0] }"
    )
    net = sketch.solve().net
    assert "q(t−1)" in sketch.solve().html()
    assert net.check()


def test_a_running_sum_is_solved_or_refuted():
    net = netlang.loads(SUM % "expect [1] [2] [4] -> [1] [3] [7]").solve().net
    assert net.run([[5], [7]]) == [{"s": 5}, {"s": 12}]
    assert netlang.loads(SUM % "expect [1] [1] -> [0] [1]").solve().possible is False


@pytest.mark.parametrize("activation", ["step", "step_ge", "sign"])
def test_crossing_lines_get_two_hidden_layers(activation):
    net = netlang.loads(
        f"net n {{ input a, b [values=real]; output y [activation={activation}]; input -> y\n"
        "expect y = a > 0 xor b > 0 }"
    )
    found = net.solve(hidden="auto").net
    assert [len(column) for column in found.network.columns] == [2, 2, 2, 1]
    assert [found.run(row)["y"] == 1 for row in ([1, 0], [0, 0], [3, 3])] == [True, False, False]


def test_a_fit_without_a_proof_is_no_success():
    found = netlang.loads(
        "net n { input x [values=real]; output y [activation=linear]; q = x*x; q -> y\n"
        "expect y = x^2 }"
    ).solve()
    assert (bool(found), found.possible, found.net.get("y.q")) == (False, None, 1)


@pytest.mark.parametrize(
    "formula", ["1/(x - 0.123)", "log(abs(x - 0.123))", "if(x > 0, 1/(x - 0.123), 0)"]
)
def test_a_proof_finds_where_another_output_has_no_value(formula):
    text = "net n { input x [values=real]; output y, z; y = relu(x); z = %s; expect y = max(x, 0) }"
    with pytest.raises(netlang.NetlangError, match=r"0\.123"):
        netlang.loads(text % formula).check()
    assert netlang.loads(text % "1/(1 + abs(x))").check()


@pytest.mark.parametrize(
    "how", [{"batch": 16}, {"optimizer": "adam"}, {"optimizer": "sgd"}, {"momentum": 0.9}]
)
def test_what_is_not_given_is_still_chosen(how):
    x = np.arange(-50.0, 51)[:, None]
    net = netlang.new("1-16-1", activation="relu", output_activation="linear")
    assert net.train(data=(x, x[:, 0] ** 2), **how).score.error < 100  # a guess is off by 760


def test_xor_data_is_learnt_from_any_seed():
    net = netlang.new("2-4-1", activation="relu", output_activation="sigmoid")
    data = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0])
    assert all(net.train(data=data, seed=seed).score.accuracy == 1 for seed in range(12))


def test_a_figure_says_nothing_of_claims(tmp_path):
    result = CliRunner().invoke(
        cli, ["draw", str(LATCH), "--unroll", "2", "-o", str(tmp_path / "a.svg")]
    )
    assert (result.exit_code, result.output) == (0, "")


def test_a_recurrent_net_learns_from_a_sequence_of_rows():
    x = np.random.default_rng(0).normal(size=12)
    s = [sum(x[j] * 0.5 ** (i - j) for j in range(i + 1)) for i in range(12)]
    sketch = netlang.loads("net n { input x; output s; param w, u; s = w*x + u*s(t-1) }")
    net = sketch.train(data=(x[:, None], np.array(s))).net
    assert (float(net.get("w")), float(net.get("u"))) == pytest.approx((1, 0.5), abs=1e-4)
