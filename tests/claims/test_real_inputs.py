"""Claims about real inputs: a proof is never wrong, and a sample is never a proof."""

import json
import random
import signal
import subprocess
import sys
import time
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from conftest import heed_ctrl_c

import netlang
from netlang.claims import search
from netlang.claims.claim import claim_of
from netlang.engine.forward import Program
from netlang.figures.plots.plot import sheets
from netlang.options import PlotOptions
from netlang.page.session import Session

pytest.importorskip("z3")

SORTED = """net sorted {
  input x1..x4 [values=real]
  output y
  h1 = step_ge(x1 - x2); h2 = step_ge(x2 - x3); h3 = step_ge(x3 - x4)
  y = step_ge(-h1 - h2 - h3)
  expect y = x1 < x2 < x3 < x4
}"""
ON_A_GRID = """net sorted {
  input x1..x4 [values=[0, 1, 2, 3]]
  output y
  h1 = step_ge(-x1); h2 = step_ge(x2 - x3); h3 = step_ge(x3 - x4)
  h4 = step_ge(x1 - x2)
  y = step_ge(h1 - h2 - h3 - h4 - 1)
  expect y = x1 < x2 < x3 < x4
}"""


def net_of(body, inputs="x [values=real]"):
    return netlang.loads(f"net n {{ input {inputs}; output y; {body} }}")


def point_of(net):
    (verdict,) = net.check().verdicts
    assert verdict.doubt is None
    if verdict.holds:
        return None
    return [verdict.failures[0].evaluation.values[name] for name in net.inputs]


def test_the_net_for_a_sorted_list_is_proved(netlang_cli):
    shown = netlang_cli("check", "-", stdin=SORTED).stdout
    assert shown.endswith("ok, 1 expectation holds, proved for all real inputs\n")


def test_a_net_that_is_right_on_a_grid_fails_on_the_reals(netlang_cli):
    assert (
        "holds on the 256 rows of the listed" in netlang_cli("check", "-", stdin=ON_A_GRID).stdout
    )
    real = ON_A_GRID.replace("[0, 1, 2, 3]", "real")
    assert netlang.loads(real).evaluate([1, 2, 3, 4]).outputs == {"y": 0}
    assert "y should be 1, but is 0" in netlang_cli("check", "-", stdin=real, status=1).stdout
    assert point_of(netlang.loads(real)) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("body", "point"),
    [
        ("y = step(x - 1.000000001); expect y = x > 1", "1.000000001"),
        ("y = step(3x - 1); expect y = 3x >= 1", "1/3"),
        ("y = step(x - 0.35); expect y = x > 0.25", "0.3"),
        ("y = step(x - 123456); expect y = x >= 123456", "123456"),
        ("y = sign(x); expect y = x > 0", None),
        ("y = x * step(x); expect y = relu(x)", None),
        ("y = satlin(x); expect y = 0.5 within 0.5", None),
        ("y = satlin(x); expect y = min(abs(x), 1) within 0.999", "-1"),
        ("h = satlin(x); y = step(x - 0.5); expect y = h and 1", None),  # on is above a half
        ("y = if(x mod 2 < 1, 1, 0); expect y = (x + 2) mod 2 < 1", None),
        ("param w = 2; y = abs(w * x) / 4; expect y = max(x, -x) / 2", None),
    ],
)
def test_claims_about_one_input(body, point):
    assert point_of(net_of(body)) == (point and [Fraction(point)])


def test_a_point_is_shown_with_all_its_digits():
    tiny = f"1.{'0' * 24}1"
    assert f"x = {tiny}:" in str(net_of(f"y = step(x - {tiny}); expect y = x >= {tiny}").check())


def test_both_ends_of_a_range_count():
    inputs = "x [values=real(0, 4)]"
    assert point_of(net_of("y = step(x); expect y = 1", inputs)) == [0]
    assert point_of(net_of("y = step(4 - x); expect y = 1", inputs)) == [4]
    assert point_of(net_of("y = step_ge(x); expect y = x <= 4", inputs)) is None


def test_listed_and_one_hot_inputs_mix_with_real_ones():
    inputs = "x [values=real]; input s [values=[-1, 2]]; input a, b [values=onehot]"
    assert point_of(net_of("y = s * x * (a + b); expect y = if(s > 0, 2x, -x)", inputs)) is None
    net = net_of("y = step(x); expect y = x > 0 or (b and s + x == 2)", inputs)
    assert point_of(net) == [0, 2, 0, 1]


def test_the_first_largest_sum_wins_an_argmax():
    text = """net n { input a, b [values=real]; output p, q [activation=argmax, bias=0]
      input -> output [weight=[[1, 0], [0, 1]]]; expect p, q = a >= b, a < b }"""
    assert netlang.loads(text).check()
    a, b = point_of(netlang.loads(text.replace(">=", ">")))
    assert a == b


def random_net(seed):
    """Its claim is its own formula written out, often with one thing changed."""
    luck = random.Random(seed)
    kinds = ["step", "step_ge", "sign", "sign_ge", "signum", "relu", "leaky_relu", "satlins", "abs"]

    def unit(*sources):
        terms = [f"({luck.randint(-4, 4) / 2}) * {source}" for source in sources]
        return f"{luck.choice(kinds)}({' + '.join(terms)} + {luck.randint(0, 3)})"

    g, h, y = unit("a", "b"), unit("a", "b"), unit("G", "H")
    other = luck.choice([g, g.replace("step(", "step_ge("), g.replace("+", "-", 1), unit("a", "b")])
    claim = y.replace("G", other).replace("H", h)
    claim = luck.choice([claim, claim, f"{claim} within 1", f"{claim} > 0 xor (G and H)"])
    body = f"G = {g}; H = {h}; y = {y}; expect y = {claim}"
    return net_of(body, "a, b [values=real(-2, 2)]")


@pytest.mark.slow
def test_random_nets_agree_with_the_interpreter():
    ticks = [Fraction(i, 4) for i in range(-8, 9)]
    proved = 0
    for seed in range(60):
        net = random_net(seed)
        exact, (rule,) = Program(net.network), net.network.expectations
        point = point_of(net)
        if point is None:
            proved += 1
            assert not any(
                claim_of(exact.network, rule).misses(exact.run(row))
                for row in product(ticks, ticks)
            )
        else:
            assert (
                claim_of(exact.network, rule).misses(exact.run(point)) and max(map(abs, point)) <= 2
            )
    assert 10 < proved < 50


@pytest.mark.parametrize(
    "body", ["y = sigmoid(x^3); expect y = x > 0", "y = x * x; expect y = x^2"]
)
def test_a_sample_is_no_pass(netlang_cli, body):
    net = net_of(body)
    shown = netlang_cli("check", "-", stdin=net.convert(), status=1).stdout
    assert "is not proved" in shown and "holds" not in shown
    assert not net.check() and net.check().failures()


def test_without_z3_a_sample_finds_a_tie_and_proves_nothing(monkeypatch):
    monkeypatch.setattr(search, "find_spec", lambda name: None)
    assert point_of(net_of("y = step(7x - 1); expect y = 7x >= 1")) == [Fraction(1, 7)]
    result = netlang.loads(SORTED).check()
    assert not result and ".[z3]" in str(result)


def hard_net():
    luck = random.Random(1)

    def weights(rows, columns):
        return [[luck.randint(-99, 99) / 100 for _ in range(columns)] for _ in range(rows)]

    return f"""net hard {{ input x1..x8 [values=real(-1, 1)]; output y
      layer g = g1..g40; layer h = h1..h40; node [activation=relu, bias=0.1]
      input -> g [weight={weights(40, 8)}]; g -> h [weight={weights(40, 40)}]
      h -> y [weight={weights(1, 40)}]; expect y = 0 within 200 }}"""


def test_a_proof_that_runs_out_of_time_is_no_pass(netlang_cli):
    shown = netlang_cli("check", "-", "--time-limit", 0.3, stdin=hard_net(), status=1).stdout
    assert "ran out of time after 0.3 s" in shown and "holds" not in shown


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_a_proof(saved):
    command = [sys.executable, "-m", "netlang", "check", saved(hard_net())]
    with subprocess.Popen(command, stdout=subprocess.PIPE, preexec_fn=heed_ctrl_c) as child:
        try:
            time.sleep(2)
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=20)[0] == b"" and child.returncode not in (0, 1)
        finally:
            child.kill()


def test_there_is_no_table_and_no_boolean_function(netlang_cli):
    assert "no table" in netlang_cli("table", "-", stdin=SORTED, status=2).stderr
    assert netlang.loads(SORTED).describe().logic == {}


@pytest.mark.parametrize("ending", ["net", "yaml", "dot", "onnx"])
@pytest.mark.parametrize("values", ["real", "real(-1/3, 4.5)"])
def test_real_inputs_survive_each_format(tmp_path, ending, values):
    net = netlang.loads(SORTED.replace("real", values))
    (net.draw() if ending == "dot" else net).save(tmp_path / f"n.{ending}")
    back = netlang.load(tmp_path / f"n.{ending}")
    assert [str(node.reals) for node in back.network.inputs] == [values] * 4 and back.check()


@pytest.mark.parametrize("claim", ["x < 1 > 0", "x != 1 != 2", "0 < abs(x < 1) < 2"])
def test_an_unclear_chain_is_refused(claim):
    with pytest.raises(netlang.NetlangError, match="chain"):
        net_of(f"y = step(x); expect y = {claim}")


def test_a_plot_shows_the_range_and_hatches_where_the_claim_fails():
    def sheet_of(claim):
        net = net_of(f"y = step(a - 1); expect y = {claim}", "a, b [values=real(0, 4)]")
        return sheets(net.network, PlotOptions())[0]

    sheet = sheet_of("a > 1 and b < 3")
    (strokes,) = (item.points for item in sheet.items if "hatched" in item.label)
    assert sheet.limits == [(0, 4), (0, 4)]
    corners = [np.nanmin(strokes, axis=0), np.nanmax(strokes, axis=0)]
    assert np.allclose(corners, [(1, 3), (4, 4)], atol=0.02)
    assert not any("fails" in item.label for item in sheet_of("a > 1").items)
    assert any("fails at (1, " in item.label for item in sheet_of("a >= 1").items)


def test_training_is_judged_by_the_proof(netlang_cli):
    line = "y [activation=linear]; x -> y; expect y = 2x + 1 within 0.01"
    trained = netlang_cli("train", "-", stdin=net_of(line, "x [values=real(-1, 1)]").convert())
    assert "sample points" in trained.stderr and netlang.loads(trained.stdout).check()
    step = net_of("y [activation=step]; x -> y; expect y = 3x > 1", "x [values=real(0, 1)]")
    assert "not proved" in netlang_cli("train", "-", stdin=step.convert(), status=1).stderr


def test_the_live_page_shows_a_doubt_and_a_failing_point():
    net = net_of("h = sigmoid(x*x*x); y = step(x); expect h = x > 0; expect y = x >= 0")
    answer = json.loads(Session(source=net.convert()).answer('{"row": {"x": "0.3"}}'))
    assert answer["controls"]["inputs"][0]["scale"] == {"min": -4, "max": 4, "step": 0.1}
    doubted, failed = answer["checks"]["checks"]
    assert doubted["state"] == "unknown" and failed["text"].endswith("fails at x = 0")
    assert "sheets" in answer["plot"]


@pytest.mark.parametrize(
    ("claims", "ending"),
    [
        ("expect y = 0.0", "in range, to within 0.05"),
        ("expect y = 0 within 0.04", "in range, to within 0.04"),
        ("expect y = 0.0; expect y = x within 1; expect y = 0.04x", "in range, to within 1"),
        ("expect y = 0.04x within 0; expect 1 -> 0.0", "proved for all real inputs in range"),
    ],
)
def test_a_proof_says_to_within_what(claims, ending):
    net = net_of(f"y = linear(0.04x); {claims}", "x [values=real(0, 1)]")
    assert str(net.check()).endswith(ending)


def test_solve_says_to_within_what():
    body = "y [activation=linear]; x -> y; expect y = abs(x) within 0.5"
    notes = net_of(body, "x [values=real(-1, 1)]").solve().notes()
    assert any(note.message.endswith("inputs allow, to within 0.5") for note in notes)


def beside_a_true_claim(formula):
    return netlang.loads(f"""net n {{ input x [values=real]; output y, z
        y = step(x); z = {formula}; expect y = x > 0 }}""")


@pytest.mark.parametrize(
    "formula",
    [
        "1/(x*x - 4)",
        "x/0",
        "if(x > 1000, log(-1), x)",
        "(-2)^x",
        "x^n; param n = -1",
        "log(sin(x))",
        "f(x, 1/(x - 777)); function f(a, b) = a",
    ],
)
def test_nothing_is_proved_where_an_output_has_no_value(formula):
    with pytest.raises(netlang.NetlangError, match="where x = "):
        beside_a_true_claim(formula).check()


@pytest.mark.parametrize("formula", ["1/(x*x - 2)", "1/h; h = x*x - 2"])
def test_a_gap_that_no_sample_meets_leaves_a_doubt(formula):
    result = beside_a_true_claim(formula).check()
    assert not result and "'z' may have no value" in str(result)


@pytest.mark.parametrize(
    "formula",
    [
        "sigmoid(x)",
        "softplus(x) + gelu(x) * silu(x) * gaussian(x)",
        "1/(1 + x*x)",
        "sqrt(x^2)",
        "2^x / sqrt(2)",
        "if(x > 0, log(x), 0)",
    ],
)
def test_a_curve_that_always_has_a_value_stops_no_proof(formula):
    assert beside_a_true_claim(formula).check()


def test_whether_a_sigmoid_is_on_is_proved_from_its_sum():
    assert net_of("y = sigmoid(2x - 1); expect y = x > 0.5").check()
    assert not net_of("y = sigmoid(2x - 1); expect y = x >= 0.5").check()
