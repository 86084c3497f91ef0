import json
import random
from fractions import Fraction

import numpy as np
import pytest
import sympy
from conftest import needs, typeset

import netlang
from netlang.learn.elimination import gram


def net(body, inputs="x", output="y [activation=linear]"):
    return netlang.loads(f"net n {{ input {inputs}; output {output}; {body} }}")


def numbers(solution):
    network = solution.net.network
    neuron = network.neurons[-1]
    return [Fraction(network.resolve(value)) for value in (neuron.bias, *neuron.weights)]


def said(solution):
    return "\n".join(note.message for note in solution.notes())


LINE = "x -> y; expect 0 -> 1; expect 1 -> 2; expect 2 -> 2; expect 3 -> 5"


def test_princes_fold_has_16_pieces_when_fed_into_itself(netlang_cli, saved, tmp_path):
    sketch = """net fold {
      input x; output y [activation=linear]
      h1 = relu(x - 1/6); h2 = relu(x - 2/6); h3 = relu(4/6 - x)
      h1, h2, h3 -> y
      expect 0 -> 0; expect 1/6 -> 1; expect 2/6 -> 0; expect 4/6 -> 1; expect 1 -> 0
    }"""
    assert numbers(netlang.loads(sketch).solve()) == [4, -12, 9, -6]
    netlang_cli("solve", saved(sketch), "-o", tmp_path / "fold.net")
    netlang_cli("check", tmp_path / "fold.net")
    twice = saved('use "fold.net"\nnet twice { input x; output y; y = fold(fold(x)) }', "two.net")
    pieces = json.loads(netlang_cli("describe", twice, "--format", "json").stdout)["pieces"]["y"]
    inside = [p for p in pieces if (p["to"] is None or p["to"] > 0) and (p["from"] or 0) < 1]
    assert len(inside) == 16


def test_goldsmiths_radial_basis_xor():
    units = "h1 = exp(-((a - 1)^2 + (b - 1)^2)); h2 = exp(-(a^2 + b^2))"
    found = net(f"{units}; h1, h2 -> y; expect y = a xor b", "a, b").solve()
    assert numbers(found) == pytest.approx([2.8413, -2.5027, -2.5027], abs=5e-5)
    assert "as good as floats allow" in said(found)
    assert netlang.loads(found.net.convert()).check()


@pytest.mark.parametrize("seed", range(25))
def test_random_problems_against_sympy_and_numpy(seed):
    dice = random.Random(seed)
    width, count = dice.randint(1, 3), dice.randint(1, 7)
    rows = [
        [Fraction(dice.randint(-3, 3), dice.choice([1, 1, 3])) for _ in range(width + 1)]
        for _ in range(count)
    ]
    claims = "; ".join(f"expect {', '.join(map(str, r[:-1]))} -> {r[-1]}" for r in rows)
    sketch = net(f"input -> y; {claims}", ", ".join("abc"[:width]))
    x, t = sympy.Matrix([[1, *r[:-1]] for r in rows]), sympy.Matrix([r[-1] for r in rows])
    best = sketch.solve(least_squares=True)
    fitted = x * sympy.Matrix(numbers(best))
    assert fitted == x * x.pinv() * t
    floats = np.array(x, float)
    assert np.allclose(
        np.array(fitted, float), floats @ np.linalg.pinv(floats) @ np.array(t, float)
    )
    assert ("many nets" in said(best)) == (x.rank() <= width)
    exact = sketch.solve()
    assert exact.possible == (fitted == t) == bool(best.net.check())
    if not exact:
        taken = [sympy.Matrix([1, *row.input, row.target]) * row.times for row in exact.proof]
        *left, right = sum(taken[1:], taken[0])
        assert right and not any(left)
        assert all([*row.input, row.target] in rows for row in exact.proof)


@pytest.mark.parametrize("places", [2, 17])
def test_data_against_numpy(places):
    dice = np.random.default_rng(0)
    x = (dice.normal(size=(5000, 3)) * [1, 1000, 0.1]).round(places)
    t = (x @ [1, 2, 3] + dice.normal(size=5000)).round(places)
    sketch = net("input -> y", "x1..x3")
    wanted = np.linalg.lstsq(np.c_[np.ones(5000), x], t, rcond=None)[0]
    assert numbers(sketch.solve(data=(x, t), least_squares=True)) == pytest.approx(wanted, 1e-9)
    assert sketch.solve(data=(x, t)).possible is (False if places == 2 else None)


def test_fractions_in_data_are_exact(saved):
    found = net("x -> y").solve(data=saved("x,y\n0,1/7\n1/3,10/21\n1,8/7\n", "rows.csv"))
    assert numbers(found) == [Fraction(1, 7), 1]


def test_a_late_row_that_breaks_the_fit_is_in_the_proof():
    x = np.arange(3000.0)
    found = net("x -> y").solve(data=(x[:, None], np.where(x == 2500, 0.5, 2 * x)))
    assert [row.input for row in found.proof] == [[0], [1], [2500]]


@pytest.mark.parametrize("bits", [3, 30, 62, 200])
def test_gram_is_exact(bits):
    dice = random.Random(bits)
    rows = [[dice.randint(-(2**bits), 2**bits) for _ in range(3)] for _ in range(50)]
    exact = np.array(rows, object)
    assert (gram(np.array(rows)) == exact.T @ exact).all()


def test_shared_given_and_absent_numbers():
    edges = "a -> y [weight=w]; b -> y [weight=1]; b -> z [weight=-w]; y [bias=?]; z [bias=0]"
    claims = "expect y = 3*a + b + 2; expect z = {}*b"
    outputs = "y, z [activation=linear]"
    found = net(f"{edges}; {claims.format(-3)}", "a, b", outputs).solve().net
    assert (found.network.named["w"], found.get("y.bias")) == (3, 2)
    assert net(f"{edges}; {claims.format(3)}", "a, b", outputs).solve().possible is False


def test_of_many_fits_the_simplest():
    assert numbers(net("input -> y; expect 1, 2 -> 2; expect 2, 4 -> 4", "a, b").solve()) == [
        0,
        0,
        1,
    ]


def test_tolerances_leave_room():
    square = "x -> y; expect y = x^2 within {}"
    assert net(square.format(1), "x [values=[0, 1, 2, 3]]").solve().net.check()
    assert net(square.format(0.99), "x [values=[0, 1, 2, 3]]").solve().possible is False


def test_rounded_sources_that_repeat_the_bias_get_no_huge_weights():
    body = "s = sin(x)^2; c = cos(x)^2; s, c -> y; expect y = 3 * sin(x)^2 + 1"
    assert numbers(net(body, "x [values=[0, 1, 2, 3]]").solve()) == [1, 3, 0]


def test_the_best_fit_says_what_would_pass_check():
    found = net(LINE).solve(least_squares=True)
    assert not found.net.check()
    assert "'within 1.2'" in found.notes()[-1].hint


def test_linear_hidden_neurons_add_nothing():
    body = "layer h = h1, h2 [activation=linear]; input -> h -> y; expect y = a {} b"
    found = net(body.format("and"), "a, b", "y [activation=step]").solve()
    assert found.net.check() and len(found.net.network.neurons) == 3
    assert "add nothing" in said(found)
    assert net(body.format("xor"), "a, b", "y [activation=step]").solve().possible is False


def test_least_squares_are_for_linear_outputs():
    with pytest.raises(netlang.NetlangError, match="is for linear outputs"):
        netlang.solve(formula="a xor b", least_squares=True)


@pytest.mark.parametrize("format, ending", [("markdown", "md"), ("latex", "tex")])
def test_the_working(golden, format, ending):
    golden(
        f"least_squares.{ending}", net(LINE).solve(least_squares=True, trace=True).format(format)
    )


@needs("pdflatex", "pdftotext")
def test_the_working_compiles(tmp_path):
    results = net(LINE).solve(least_squares=True, trace=True), net(LINE).solve()
    words = typeset("\n".join(result.format("latex") for result in results), tmp_path)
    assert "They have one solution" in words and "cannot all hold" in words
