"""`run`, `predict` and `table` against each other and against an independent evaluator."""

import itertools
import json
import math
import pickle
import statistics
import warnings
from fractions import Fraction

import numpy as np
import pytest
import random_nets
from conftest import SPECS, one_neuron
from hypothesis import given
from hypothesis import strategies as st

import netlang
from netlang.maths.activations import ACTIVATIONS, OF_LAYERS

pytestmark = pytest.mark.filterwarnings("ignore::netlang.TieWarning")
LONG = ["0.12345678901234567", "-0.7071067811865476", "1e-20", "123456789012", "1", "-1", "0"]
any_net = random_nets.nets() | random_nets.nets(
    random_nets.EXACT, LONG + random_nets.NUMBERS, False
)


def same(found, wanted):
    if isinstance(wanted, float):
        return found == pytest.approx(wanted, rel=1e-9, abs=1e-12)
    return found == wanted and not isinstance(found, float)


@given(st.data(), any_net)
def test_run_agrees_with_the_independent_evaluator(data, plain):
    net = netlang.loads(plain.text())
    for row in data.draw(random_nets.rows(len(plain.inputs))):
        values, ties, is_close = plain.evaluate(row)
        found = net.evaluate(row)
        assert net.run(row) == found.outputs
        if not is_close:
            assert all(same(found.values[name], value) for name, value in values.items())
            assert {tie.neuron for tie in found.ties} == ties


@given(st.data(), random_nets.nets(), st.sampled_from([(0, 1, -1, 300), (0.1, 0.5, -0.3, 1, 0)]))
def test_predict_agrees_with_run_ties_included(data, plain, values):
    net = netlang.loads(plain.text())
    rows = data.draw(random_nets.rows(len(plain.inputs), values))
    results = [net.evaluate(row) for row in rows]
    wanted = [[float(value) for value in result.outputs.values()] for result in results]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        np.testing.assert_allclose(net.predict(rows), wanted, rtol=1e-9, atol=1e-9)
    assert bool(caught) == any(result.ties for result in results)


@given(any_net, st.sampled_from([["0", "1"], ["-1", "1"], ["0.1", "1/3", "200"]]))
def test_the_table_agrees_with_run(plain, values):
    text = plain.text().replace("{", f"{{ input [values=[{', '.join(values)}]]", 1)
    net = netlang.loads(text)
    table, tied = net.table(all=True), {}
    inputs = itertools.product(map(Fraction, values), repeat=len(plain.inputs))
    for row, found in zip(inputs, table, strict=True):
        result = net.evaluate(row)
        assert all(
            same(v, result.values[name]) for name, v in zip(table.columns, found, strict=True)
        )
        for tie in result.ties:
            tied[tie.neuron] = tied.get(tie.neuron, 0) + 1
    assert table.ties == tied


FURTHER_FUNCTIONS = {
    **{name: getattr(math, name) for name in ("exp", "log", "sqrt", "sin", "cos", "erf")},
    "abs": abs,
    "elu": lambda z: z if z > 0 else math.expm1(z),
    "gaussian": lambda z: math.exp(-z * z),
    "gelu": lambda z: z * statistics.NormalDist().cdf(z),
    "satlin": lambda z: np.clip(z, 0, 1),
    "satlins": lambda z: np.clip(z, -1, 1),
    "silu": lambda z: z * (1 + math.tanh(z / 2)) / 2,
    "softplus": lambda z: np.logaddexp(0, z),
}


@pytest.mark.parametrize("name", sorted(ACTIVATIONS.keys() - OF_LAYERS))
def test_every_activation_in_both_evaluators(name):
    sums = [-800, -2.5, -1e-9, 0, 1e-9, 0.5, 3, 800]
    if name in ("exp", "log", "sqrt"):
        sums = [1e-9, 0.5, 3, 700]
    wanted = [float((random_nets.FUNCTIONS | FURTHER_FUNCTIONS)[name](z)) for z in sums]
    net = netlang.loads(one_neuron(name, 0, 1))
    assert [float(net.run([z])["y"]) for z in sums] == pytest.approx(wanted)
    assert net.predict(np.array(sums, float)[:, None])[:, 0].tolist() == pytest.approx(wanted)


def test_the_headline_numbers(netlang_cli):
    assert netlang_cli("run", "specs/xor.net", "--input", "0,1").stdout == "y = 1.0000\n"
    found = json.loads(
        netlang_cli("run", "specs/xor.net", "--input", "0,0", "--format", "json").stdout
    )
    assert found["inputs"] == {"x1": 0, "x2": 0}
    assert found["neurons"]["h1"] == {
        "sum": -30,
        "value": pytest.approx(9.357622968839299e-14, rel=1e-12, abs=0),
    }
    assert found["neurons"]["h2"]["value"] == pytest.approx(
        4.5397868702434395e-05, rel=1e-12, abs=0
    )
    assert found["outputs"]["y"] == pytest.approx(9.38314668300676e-14, rel=1e-12, abs=0)


def test_exact_results_are_ints_and_fractions():
    net = netlang.loads(one_neuron("linear", 0.1, "1/3"))
    assert net.run([0.6]) == {"y": Fraction(3, 10)}
    assert type(net.run(["2.7"])["y"]) is int
    assert str(net.evaluate([1])) == "y = 13/30"


def test_a_sum_of_floats_within_rounding_of_zero_is_a_near_tie():
    net = netlang.loads("""net n { input x; output y [activation=step]
        a, b, c [activation=sigmoid]; x -> {a b c} [weight=1]
        {a b c} -> y [weight=[0.1, 0.2, -0.3]] }""")
    assert net.evaluate([1]).ties == (("y", True),)
    assert net.run([1]) == {"y": 0}
    assert net.predict([[1], [0.3]]).tolist() == [[0], [0]]
    assert "near tie at y" in str(net.table())


def test_predict_reads_float32_as_its_shortest_decimal():
    net = netlang.loads(one_neuron("step", -0.1, 1))
    assert net.predict(np.array([[0.1], [0.1000001]], np.float32)).tolist() == [[0], [1]]


def test_predict_is_exact_for_integers_that_no_float_holds():
    net = netlang.loads(one_neuron("step", 0, 1, -1))
    assert net.predict(np.array([[2**60 + 1, 2**60], [2**60, 2**60]])).tolist() == [[1], [0]]
    assert net.predict([[Fraction(1, 3), Fraction(33333333333333333333, 10**20)]]).tolist() == [[1]]


@pytest.mark.parametrize(
    "rows", [[[0, math.nan]], [[math.inf, 0]], [[0, 1, 1]], [["a", "b"]], [[0], [0, 1]], 5]
)
def test_predict_refuses_bad_rows(rows):
    with pytest.raises(netlang.NetlangError):
        netlang.load(SPECS / "xor.net").predict(rows)


def test_predict_takes_one_row_no_rows_and_many_chunks():
    net = netlang.load(SPECS / "xor_relu.net")
    assert net.predict([0, 1]).tolist() == [1]
    assert net.predict(np.empty((0, 2))).shape == (0, 1)
    rows = np.random.default_rng(0).integers(0, 2, (200_000, 2))
    assert (net.predict(rows)[:, 0] == rows[:, 0] ^ rows[:, 1]).all()


def test_from_layers_matches_a_numpy_forward_pass():
    rng = np.random.default_rng(1)
    weights, biases = (
        [rng.normal(size=(8, 4)), rng.normal(size=(3, 8))],
        [rng.normal(size=8), rng.normal(size=3)],
    )
    rows = rng.normal(size=(50, 4))
    powers = np.exp(np.maximum(rows @ weights[0].T + biases[0], 0) @ weights[1].T + biases[1])
    wanted = powers / powers.sum(axis=1, keepdims=True)
    net = netlang.from_layers(weights, biases, ["relu", "softmax"])
    np.testing.assert_allclose(net.predict(rows), wanted, rtol=1e-12)
    np.testing.assert_allclose(list(net.run(rows[0]).values()), wanted[0], rtol=1e-12)
    assert net == netlang.from_layers(
        [w.T for w in weights], biases, ["relu", "softmax"], transpose=True
    )
    with pytest.raises(netlang.NetlangError, match="transpose=True"):
        netlang.from_layers([w.T for w in weights], biases, "relu")


def test_a_net_can_be_pickled_after_use():
    net = netlang.load(SPECS / "xor.net")
    wanted = net.predict([[0, 1]])
    assert pickle.loads(pickle.dumps(net)) == net
    assert pickle.loads(pickle.dumps(net.predict))([[0, 1]]) == wanted


def chain(length, weight):
    links = "\n".join(f"n{i} -> n{i + 1}" for i in range(length))
    defaults = f"node [activation=linear]; edge [weight={weight}]"
    return f"net c {{ input n0; output n{length}; {defaults}\n{links}\n}}"


@pytest.mark.slow
def test_a_chain_of_ten_thousand_neurons():
    net = netlang.loads(chain(10_000, -1))
    assert net.run([3]) == {"n10000": 3}
    assert net.predict([[3.5]]).tolist() == [[3.5]]


def test_values_past_4000_digits_go_on_as_floats_and_say_so():
    result = netlang.loads(chain(500, "1.000000001")).evaluate([1])
    assert result.outputs["n500"] == pytest.approx(1.000000001**500, rel=1e-12)
    assert "go on as floats" in result.notes()[0].message


def test_a_sum_past_the_floats_is_an_error_not_an_infinity():
    net = netlang.loads(chain(12, "1e400"))
    for compute in (net.run, net.predict):
        with pytest.raises(netlang.NetlangError, match="too large"):
            compute([1])
