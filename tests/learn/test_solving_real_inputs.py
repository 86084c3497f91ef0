import itertools
from fractions import Fraction

import pytest

import netlang
from netlang.engine.forward import Program

pytest.importorskip("z3")


def net(body, inputs="a, b [values=real]"):
    return netlang.loads(f"net n {{ input {inputs}; output y; {body} }}")


def test_csc321_sorted_inputs():
    layers = "layer hidden = h1..h3; node [activation=step_ge]; input -> hidden -> output"
    found = net(f"{layers}; expect y = x1 < x2 < x3 < x4", "x1..x4 [values=real]").solve()
    assert netlang.loads(found.net.convert()).check()
    assert r"h_{2} &= \text{step}\_\text{ge}(x_{2} - x_{3})" in found.format("markdown")
    solved = Program(found.net.network)
    for row in itertools.product([1, 2, 3, 4], repeat=4):
        assert solved.run(row).outputs["y"] == (row == (1, 2, 3, 4))


@pytest.mark.parametrize("activation", ["step", "step_ge", "sign"])
@pytest.mark.parametrize(
    "formula, claim, hidden",
    [
        ("a > 0 and b >= 0 and a + b < 1", lambda a, b: a > 0 and b >= 0 and a + b < 1, 3),
        ("abs(a - b) <= 0.5", lambda a, b: abs(a - b) <= 0.5, 2),
        ("a > 1 or b / 2 <= -0.5 or a > 2", lambda a, b: a > 1 or b <= -1, 2),
        ("a == 2 * b", lambda a, b: a == 2 * b, 2),
        ("max(a, b) > 1", lambda a, b: max(a, b) > 1, 2),
    ],
)
@pytest.mark.slow
def test_regions(formula, claim, hidden, activation):
    found = netlang.solve(formula=formula, values="real", hidden="auto", activation=activation)
    solved = Program(found.net.network)
    assert len(solved.neurons) == hidden + 1
    for row in itertools.product([Fraction(i, 4) for i in range(-8, 9)], repeat=2):
        assert (solved.run(row).outputs["y"] == 1) == claim(*row)


def test_a_lone_neuron_keeps_its_given_numbers():
    body = "y [activation=step, bias=?]; a -> y [weight=1]; b -> y [weight=?]"
    found = net(f"{body}; expect y = 3*a + b > 1e-9").solve().net
    assert (found.get("y.b"), found.get("y.bias")) == (Fraction(1, 3), Fraction(-1, 3 * 10**9))


def test_a_range_can_spare_the_hidden_layer():
    claim = {"formula": "a > 1 and b < 5", "hidden": "auto"}
    assert len(netlang.solve(**claim, values="real(0, 4)").net.network.neurons) == 1
    assert len(netlang.solve(**claim, values="real").net.network.neurons) == 3


def test_a_given_hidden_layer_is_solved_or_refuted():
    body = (
        "y [activation=step]; h1 = {}(a - 1); h2 = step(b); h1, h2 -> y; expect y = a > 1 or b > 0"
    )
    assert net(body.format("step")).solve().net.check()
    assert net(body.format("step_ge")).solve().possible is False


def test_sparse_hidden_neurons_get_the_comparisons_that_they_can_see():
    body = "node [activation=step]; b -> h1; a -> h2; h1, h2 -> y; expect y = a > 1 and b < 2"
    assert net(body).solve().net.check()


def test_a_far_corner_is_found_for_a_linear_output():
    body = "y [activation=linear]; h = relu(x - 5000); x, h -> y; expect y = min(x, 2500 * 2)"
    assert net(body, "x [values=real]").solve().net.get("y.h") == -1


@pytest.mark.parametrize(
    "formula, hidden, words",
    [
        ("a >= b", None, "With step_ge"),
        ("a > 0 xor b > 0", 2, "other lines were not tried"),
        ("a < b < c < d", 2, "Try 3 hidden neurons"),
        ("a^2 + b^2 < 1", 4, "no linear comparison"),
    ],
)
def test_a_search_that_fails_claims_no_proof(formula, hidden, words):
    found = netlang.solve(formula=formula, values="real", hidden=hidden)
    assert found.possible is None and words in str(found)


def test_with_no_prover_there_is_no_net(monkeypatch):
    monkeypatch.setattr("netlang.claims.search.find_spec", lambda name: None)
    found = netlang.solve(formula="a > b", values="real")
    assert found.possible is None and "[z3]" in str(found)


def test_listed_values_are_counted():
    (note,) = netlang.solve(formula="a < b", values="0,1,2,3").notes()
    assert "16 rows" in note.message
    assert not netlang.solve(formula="a and b").notes()


def test_a_branch_that_is_never_taken_needs_no_value():
    text = """net n { input x [values=real]; output y [activation=step]; x -> y
      expect y = x > if(1 > 0, 2, log(0)) }"""
    assert "A net fits" in netlang.loads(text).solve().format("text")
