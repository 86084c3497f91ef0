"""Expectations, and what `check` says about them."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from conftest import SPECS, one_neuron
from hypothesis import given
from hypothesis import strategies as st

import netlang
from netlang.claims.claim import claims_of
from netlang.claims.search import by_table
from netlang.engine.forward import Program


def holds(activation, bias, weights, expectation):
    return bool(netlang.loads(one_neuron(activation, bias, *weights)).expect(expectation).check())


def test_every_spec_passes_and_sketches_are_named(netlang_cli):
    result = netlang_cli("check", "--allow-sketches", *sorted(SPECS.iterdir()))
    for line in result.stdout.splitlines():
        assert ": a sketch" in line or line.endswith(("holds", "hold"))
    assert "alvinn.net: a sketch with 3,994 unknown numbers" in result.stdout
    assert "warning" not in result.stderr


@pytest.mark.parametrize(
    ("activation", "bias", "expectation", "wanted"),
    [
        ("sigmoid", -1.5, "y = x1 and x2", True),
        ("sigmoid", -1, "y = x1 and x2", True),  # 0.5 is not above the midpoint
        ("sigmoid", -1.5, "y = x1 and x2 within 0.1", False),
        ("sigmoid", -1.5, "y = x1 * x2", True),
        ("sigmoid", -1.5, "1, 1 -> 1", True),
        ("sigmoid", -1.5, "1, 1 -> 1.0", False),
        ("sigmoid", -1.5, "1, 1 -> 0.62", True),
        ("sigmoid", -1.5, "1, 1 -> 0.620", False),
        ("sigmoid", -1.5, "1, 1 -> 0.6225", True),
        ("tanh", -1.5, "0, 1 -> -1", True),
        ("sign", -1.5, "y = x1 and x2", True),
        ("sign", -1.5, "0, 1 -> 0", False),
        ("signum", -1, "y = x1 and x2", False),
        ("relu", -1, "y = x1 and x2", True),
        ("relu", -0.9, "y = x1 and x2", False),
        ("linear", 0.1, "y = x1 + x2 + 0.1", True),
        ("linear", 0.1, "y = x1 + x2 within 0.1", True),
        ("linear", 0.1, "y = x1 + x2 within 0.0999999999999999999999", False),
        ("linear", "1/3", "0, 0 -> 0.33", True),
        ("linear", "1/3", "0, 0 -> 1/3", True),
        ("step", -0.5, "y = not x1 and x2 xor x1 or x2", True),
        ("step", -0.5, f"y = {' or '.join(['x1', 'x2'] * 250)}", True),
    ],
)
def test_when_an_expectation_holds(activation, bias, expectation, wanted):
    assert holds(activation, bias, (1, 1), expectation) == wanted


@pytest.mark.parametrize("expectation", ["y = x1 + x2", "0, 0 -> 1/2", "y = y"])
def test_a_rounded_value_asks_for_within(expectation):
    with pytest.raises(netlang.NetlangError, match=r"(?s)expect=:1:1.*within"):
        holds("sigmoid", 0, (1, 1), expectation)


def test_in_a_softmax_the_largest_is_on():
    net = netlang.loads("""net n { input x1..x3 [values=onehot]; output y1..y3 [activation=softmax]
        input -> output [weight=[[0.1, 0, 0], [0, 0.1, 0], [0, 0, 0.1]]] }""")
    assert net.expect("output = input").check()
    assert not net.expect("output = x2, x1, x3").check()


def combine(inner):
    """Formulas in netlang's spelling and in Python's."""
    arithmetic = st.sampled_from(["+", "-", "*", "<", "<=", "==", "!=", ">"]).map(
        lambda sign: (f"({{}} {sign} {{}})", f"F({{}} {sign} {{}})")
    )
    logic = st.sampled_from([("and", "&"), ("or", "|"), ("xor", "!="), ("xnor", "==")]).map(
        lambda signs: (f"({{}} {signs[0]} {{}})", f"F(({{}} > 0) {signs[1]} ({{}} > 0))")
    )
    other = st.sampled_from(
        [
            ("({} nand {})", "F(not ({} > 0 and {} > 0))"),
            ("({} nor not {})", "F(not ({} > 0 or not {} > 0))"),
            ("(({} - {}) mod 4)", "(({} - {}) % 4)"),
            ("(({} * {}) mod 1.5)", "(({} * {}) % F(3, 2))"),
        ]
    )
    return st.tuples(arithmetic | logic | other, inner, inner).map(
        lambda t: tuple(t[0][i].format(t[1][i], t[2][i]) for i in (0, 1))
    )


LEAVES = [("x1", "x1"), ("x2", "x2"), ("1/3", "F(1, 3)"), ("100", "100"), ("1e19", "10**19")]


@given(st.recursive(st.sampled_from(LEAVES), combine, max_leaves=8))
def test_formulas_agree_with_python(formula):
    values = ["-1", "0", "0.5", "2", "100"]
    net = netlang.loads(one_neuron("step", 1, 0, 0, more=f"input [values=[{', '.join(values)}]]"))
    rows = itertools.product(map(Fraction, values), repeat=2)
    wanted = sum(eval(formula[1], {"F": Fraction, "x1": a, "x2": b}) <= 0.75 for a, b in rows)
    assert net.expect(f"y = {formula[0]} > 0.75").check().verdicts[0].failed == wanted


def test_a_failure_shows_its_rows_their_working_and_the_missing_bias(netlang_cli):
    text = one_neuron("step", 0, 1, 1, more="expect y = x1 and x2")
    output = netlang_cli("check", "-", stdin=text, status=1).stdout
    assert "<stdin>:5:14: failed: y = x1 and x2 on 2 of 4 rows" in output
    assert (
        "at x1 = 0, x2 = 1: y should be 0, but is 1\n    y = step(1·0 + 1·1) = step(1) = 1"
        in output
    )
    assert "must pass through the origin" in output
    assert (
        "origin" not in netlang_cli("check", "-", "--set", "y.bias=1", stdin=text, status=1).stdout
    )


def test_failures_are_counted_across_chunks():
    net = netlang.loads(one_neuron("step", -9.5, *[1] * 20))
    verdict = net.expect("y = count(input) >= 11").check().verdicts[0]
    assert (verdict.failed, verdict.rows) == (184_756, 2**20)  # 20 choose 10
    assert list(verdict.failures[0].evaluation.values.values()) == [0] * 10 + [1] * 11


def test_check_goes_on_after_a_bad_file(netlang_cli):
    result = netlang_cli("check", "specs/xo.net", "specs/and.net", status=2)
    assert "did you mean 'specs/xor.net'" in result.stderr
    assert "and.net: ok" in result.stdout


def test_a_table_notes_a_tie_inside_a_formula():
    net = netlang.loads("net n { input a, b; output y; y = 2 * step(a - b) * (a + 1) }")
    (note,) = net.table().notes()
    assert note.message.startswith("a tie in y on 2 of 4 rows: the sum is exactly 0")


@pytest.mark.parametrize("activation", ["step", "relu", "sigmoid"])
@pytest.mark.parametrize("places", [0, 1, 17])
def test_a_dense_net_fails_on_the_rows_that_run_says(activation, places):
    dice, sizes = np.random.default_rng(places), [7, 9, 9, 1]
    weights = [dice.normal(size=(b, a)).round(places) for a, b in itertools.pairwise(sizes)]
    net = netlang.from_layers(weights, None, [activation, activation, "step"])
    wrong = [row for row in itertools.product((0, 1), repeat=7) if net.run(row)["y"] != row[0]]
    claimed = net.expect("y = x1").network
    (found,) = by_table(Program(claimed), claims_of(claimed, claimed.expectations))
    assert (found.failed, list(map(tuple, found.rows))) == (len(wrong), wrong[:3])
