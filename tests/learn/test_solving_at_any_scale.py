from itertools import product
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint, milp

import netlang
from netlang.claims.examples import examples
from netlang.learn import separation
from netlang.learn.thresholds import Problem
from netlang.progress import Clock

AND_ROWS = "x1,x2,y\n0,0,0\n0,1,0\n1,0,0\n1,1,1\n"


def sketch(rows, activation="step", bias="?"):
    inputs = ", ".join(f"x{i + 1}" for i in range(len(rows[0][0])))
    expects = "\n".join(f"expect {', '.join(map(str, row))} -> {y}" for row, y in rows)
    return netlang.loads(
        f"net n {{ input {inputs}; output y [activation={activation}, bias={bias}]\n"
        f"input -> y\n{expects} }}"
    )


@pytest.mark.parametrize(
    ("off", "on", "weight", "bias"),
    [
        (100000, 100001, 2, -200001),
        ("1e9", "3e9", 1, -1000000001),
        ("2e7", "3e7", 1, -20000001),
        (2000000, 3000000, 1, -2000001),
        ("-1e9", "-3e9", -1, -1000000001),
        (10**30, 10**30 + 1, 2, -2 * 10**30 - 1),
        ("1e-9", "3e-9", 333333334, -1),
        ("1234567.5", "1234567.75", 3, -3703703),
    ],
)
def test_the_smallest_numbers_for_large_and_tiny_inputs(off, on, weight, bias):
    found = sketch([([off], 0), ([on], 1)]).solve(time_limit=5)
    (neuron,) = found.net.network.neurons
    assert (neuron.weights, neuron.bias, found.notes()) == ((weight,), bias, [])


def test_xor_far_from_the_origin_has_its_proof_and_its_hidden_layer():
    net = sketch([([10**9 + a, 10**9 + b], a ^ b) for a, b in product((0, 1), repeat=2)])
    assert len(net.solve().proof) == 4
    assert net.solve(hidden="auto").net.check()


def test_numbers_not_shown_to_be_the_smallest_come_with_a_note():
    found = sketch([(["1e9"], 0), (["3e9"], 1)], bias=-1).solve()
    assert found.net.check()
    assert "may not be the smallest" in found.notes()[0].message


def test_a_search_too_fine_for_floats_rules_nothing_out():
    net = netlang.loads(
        """net n { input x; output y; node [activation=step]; x -> h -> y; y [bias=-1]
        expect 0.9999 -> 0; expect 1.0001 -> 1 }"""
    )
    assert net.set({"h.x": 1, "h.bias": -1, "y.h": 2}).check()
    assert "There is no such net" not in str(net.solve())


@given(
    st.lists(
        st.tuples(st.tuples(*[st.integers(-5, 5)] * 3), st.integers(0, 1)), min_size=1, max_size=7
    ),
    st.sampled_from(["step", "step_ge"]),
    st.sampled_from(["?", "0", "-1", "0.5"]),
)
def test_the_search_agrees_with_scipys_integer_program(rows, activation, bias):
    network = sketch(rows, activation, bias).network
    system = Problem(network, examples(network)).system()
    found = separation.smallest(system, Clock(10))
    if isinstance(found, separation.Conflict):
        assert separation.is_proof(system, found.times)
        return
    assert netlang.Net(network.bind(dict(zip(system.unknowns, found.values, strict=True)))).check()
    own, given = system.matrix[:, :-1].astype(float), system.matrix[:, -1]
    clear = LinearConstraint(np.hstack([own, -own]), 1 - given)
    best = milp(np.ones(2 * own.shape[1]), constraints=clear, integrality=1)
    if best.success:  # with whole numbers and no ties
        assert sum(map(abs, found.values)) == round(best.fun)


@pytest.mark.parametrize("count", [100, 300])
def test_a_wide_neuron_gets_weights_or_a_proof(count):
    dice = np.random.default_rng(0)
    rows, targets = dice.integers(0, 10, (count, 100)), dice.integers(0, 2, count)
    found = netlang.new("100-1", activation="step").solve(data=(rows, targets), time_limit=20)
    assert found.possible is (count == 100)
    assert found.proof or (found.net.predict(rows).ravel() == targets).all()


def test_the_perceptron_rule_does_not_call_large_inputs_inseparable():
    network = sketch([([10**9], 0), ([10**9 + 1], 1)]).network
    assert separation.is_feasible(Problem(network, examples(network)).system())


@pytest.mark.slow
def test_auto_gives_a_net_for_any_table_of_1024_rows():
    bits = Random(0).choices((0, 1), k=1024)
    found = netlang.solve(table=bits, hidden="auto")
    assert [found.net.run(row)["y"] for row in product((0, 1), repeat=10)] == bits
    assert "too many to search" in found.notes()[0].message


def test_data_that_contradicts_an_expectation_saves_nothing(netlang_cli, saved, tmp_path):
    net = saved(
        "net n { input x1, x2; output y [activation=step]; input -> y; expect y = x1 or x2 }"
    )
    data, out = saved(AND_ROWS, "and.csv"), tmp_path / "out.net"
    told = netlang_cli("solve", net, "--data", data, "-o", out, status=2).stderr
    assert "at 0, 1 the data has y = 0, but 1 is expected" in told
    assert not out.exists()


def test_data_and_expectations_are_met_together():
    data = np.array([[0, 0], [1, 1]]), np.array([0, 1])
    found = sketch([([0, 1], 1), ([1, 0], 0)]).solve(data=data)
    assert found.net.check()
    assert found.net.predict(data[0]).ravel().tolist() == [0, 1]
    assert sketch([([0.5, 0.5], 1)]).solve(data=(data[0], np.array([0, 0]))).possible is False
