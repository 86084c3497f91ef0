import itertools
import json
import random
from decimal import Decimal
from fractions import Fraction

import pytest
from conftest import SPECS, needs, one_neuron, typeset
from proofs import accepts, is_right

import netlang


def numbers(solution):
    neuron = solution.net.network.neurons[-1]
    return tuple(map(solution.net.network.resolve, (neuron.bias, *neuron.weights)))


def solved(*neuron, more):
    return netlang.loads(one_neuron(*neuron, more=more)).solve()


@pytest.mark.parametrize(
    "formula, wanted",
    [
        ("x1 and x2", (-3, 2, 2)),
        ("x1 or x2", (-1, 2, 2)),
        ("x1 nor x2", (1, -2, -2)),
        ("y = x1 and not x2", (-1, 2, -2)),
    ],
)
def test_the_standing_exercises(formula, wanted):
    assert numbers(netlang.solve(formula=formula)) == wanted
    assert numbers(netlang.solve(formula=formula, activation="step_ge")) == wanted


@pytest.mark.parametrize("width, separable", [(2, 14), (3, 104)])
@pytest.mark.slow
def test_every_function(width, separable):
    tables = ["".join(bits) for bits in itertools.product("01", repeat=2**width)]
    verdicts = [is_right(netlang.solve(table=bits), bits) for bits in tables]
    assert all(right for right, _ in verdicts) and sum(net for _, net in verdicts) == separable


def test_answers_are_the_smallest():
    rows, least = list(itertools.product((0, 1), repeat=3)), {}
    for b, *weights in itertools.product(range(-5, 6), repeat=4):
        sums = [b + sum(w * x for w, x in zip(weights, row, strict=True)) for row in rows]
        if all(sums):
            bits, size = "".join(str(int(z > 0)) for z in sums), abs(b) + sum(map(abs, weights))
            least[bits] = min(size, least.get(bits, 99))
    for bits in sorted(least)[::3]:
        assert sum(map(abs, numbers(netlang.solve(table=bits)))) <= least[bits]


@pytest.mark.parametrize("seed", range(25))
def test_rows_of_real_numbers(seed):
    dice = random.Random(seed)
    points = {(dice.randint(-999, 999), dice.randint(-999, 999)) for _ in range(dice.randint(3, 7))}
    table = {(Fraction(a, 100), Fraction(b, 1000)): dice.random() < 0.5 for a, b in points}
    rows = "\n".join(f"expect {a}, {b} -> {int(on)}" for (a, b), on in table.items())
    solution = solved("step", "?", "?", "?", more=rows)
    if solution:
        b, v, w = numbers(solution)
        assert all((b + v * x + w * y > 0) == on for (x, y), on in table.items())
    else:
        assert accepts(json.loads(solution.format("json"))["proof"], table)


def test_a_wide_function_needs_few_of_its_rows():
    formula = " + ".join(
        f"{w} * x{i}" for i, w in enumerate([9, -7, 5, 5, 3, -3, 2, 2, 1, 1, 8, 6], 1)
    )
    assert netlang.solve(formula=f"{formula} > 14").net.check()
    assert len(netlang.solve(formula=f"({formula} > 14) xor (x3 and x7)").proof) == 4


@pytest.mark.parametrize(
    "neuron, more, wanted",
    [
        (("step", "?", 1, 1), "expect y = x1 and x2", (Decimal("-1.5"), 1, 1)),
        (("step", "?", "0.5", "0.5"), "expect y = x1 and x2", (Decimal("-0.6"), 0.5, 0.5)),
        (("step", "b", "w", "-w"), "expect y = x1 and not x2", (-1, 2, -2)),
        (("step", 0, "?", "?"), "expect y = x1 or x2", (0, 1, 1)),
        (("signum", -1, "?"), "expect 3 -> 0", (-1, Fraction(1, 3))),
        (("sign", "?", "?"), "x1 [values=[-1, 1]]; expect y = not x1", (0, -1)),
    ],
)
def test_given_and_shared_numbers_are_kept(neuron, more, wanted):
    assert numbers(solved(*neuron, more=more)) == wanted


def test_partial_and_bipolar_tables():
    assert numbers(netlang.solve(table="0 1 ? 0")) == (-1, -2, 2)
    assert numbers(netlang.solve(table="-1,-1,-1,1", bipolar=True)) == (-1, 1, 1)


def test_the_proof_for_xor():
    text = str(netlang.solve(table="0110"))
    for piece in ("w₀ + w₂ > 0", "w₀ + w₁ > 0", "w₀ ≤ 0", "w₀ + w₁ + w₂ ≤ 0", "2w₀ + w₁ + w₂ > 0"):
        assert piece in text


@pytest.mark.parametrize(
    "table, remedy", [("0001", "With a bias there is"), ("1001", "not be enough")]
)
def test_a_missing_bias_is_named(table, remedy):
    assert remedy in str(netlang.solve(table=table, no_bias=True))


def test_a_proof_about_a_threshold_uses_theta():
    net = netlang.load(SPECS / "mcculloch_pitts.net", set="y.threshold=?").expect("y = x1")
    assert "−θ" in str(net.solve()) and net.solve().possible is False


@needs("pdflatex", "pdftotext")
def test_proofs_and_answers_compile(tmp_path):
    odd = netlang.solve(formula='"50% a_b" xor "\\input{x}"').format("latex")
    answer = netlang.solve(table="0110", hidden=2).format("latex")
    assert "\\input{x}" in typeset(odd + answer, tmp_path)


def test_known_hidden_neurons_are_as_good_as_inputs():
    gates = netlang.load(SPECS / "xor_gates.net")
    (y,) = gates.outputs
    opened = gates.set(dict.fromkeys(f"{y}.{part}" for part in ("bias", *gates.network.columns[1])))
    assert numbers(opened.solve()) == (-3, 2, 2)


@pytest.mark.parametrize("bits", [2, 3, 4])
def test_parity_needs_a_hidden_neuron_for_each_bit(bits):
    solution = netlang.solve(formula=f"count(x1..x{bits}) mod 2", hidden="auto")
    assert len(solution.net.network.columns[1]) == bits and solution.net.check()
    assert "may not" not in solution.notes()[0].message


@pytest.mark.parametrize("bipolar", [False, True])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_random_tables_with_a_hidden_layer(seed, bipolar):
    bits = random.Random(seed).choices("01", k=16)
    net = netlang.solve(table="".join(bits), hidden="auto", bipolar=bipolar, time_limit=0.5).net
    assert [str(int(row[-1] > 0)) for row in net.table()] == bits and not net.table().ties


def test_out_of_time_there_is_still_a_net():
    solution = netlang.solve(formula="count(x1..x7) mod 2", hidden="auto", time_limit=0.3)
    assert solution.net.check() and "may not be the smallest" in solution.notes()[0].message


@pytest.mark.parametrize(
    "more",
    ["input -> y", "input -> g -> y; g [bias=-1]; x1 -> h2 [weight=3]; h2 -> y [weight=0.5]"],
)
def test_sketches_with_a_hidden_layer(more):
    text = "net n { input x1, x2; output y; node [activation=step]; input -> h -> y\n"
    net = netlang.loads(f"{text}{more}\nexpect y = x1 xor x2 }}")
    found = net.solve().net
    assert [row[-1] for row in found.table()] == [0, 1, 1, 0]
    for (_, given), (_, value) in zip(net.network.slots(), found.network.slots(), strict=True):
        assert given in (None, value)


def test_a_bounded_search_is_no_proof(netlang_cli):
    result = netlang_cli("solve", "--table", "0110", "--hidden", 1, "--format", "json", status=1)
    assert json.loads(result.stdout)["possible"] is None and "up to 16" in result.stdout


@pytest.mark.parametrize("formula, found", [("x1 xor x2", 0), ("x1 and x2", 1540)])
def test_the_grid(formula, found):
    count = netlang.solve(formula=formula, grid="-2:2:0.1")
    assert (count.tried, count.found) == (68921, found) and "does not prove" in str(count)


@pytest.mark.parametrize("activation", ["step", "step_ge"])
def test_the_grid_counts_as_a_loop_does(activation):
    grid, fires = [Fraction(k, 3) - 1 for k in range(8)], {"step": 0, "step_ge": -1}[activation]
    found = sum(
        [3 * z > fires for z in (b, b + w, b + v, b + v + w)] == [1, 0, 1, 1]
        for b, v, w in itertools.product(grid, repeat=3)
    )
    assert netlang.solve(table="1011", activation=activation, grid="-1:1.5:1/3").found == found


def test_a_proof_leaves_the_output_file_alone(netlang_cli, saved):
    path = saved("kept")
    assert "No weights" in netlang_cli("solve", "--table", "0110", "-o", path, status=1).stdout
    assert path.read_text() == "kept"
    netlang_cli("solve", "--table", "0111", "-o", path)
    assert netlang_cli("run", path, "--input", "0,1").stdout == "y = 1\n"


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("specs/xor.net", "netlang train"),
        ("specs/alvinn.net", "no expectation"),
        ("--table 011", "has 3 rows"),
        ("--table 0120", "'2' cannot stand"),
        ("--formula a+b", "expected to be 2"),
        ("--table 0110 --hidden many", "whole number, or auto"),
        ("--table 0110 --hidden 2 --grid 0:1:1", "one layer"),
        ("--table 0110 --grid 1:0:1", "no points"),
        ("--table 0110 --grid 0:1:1e-9", "limit on grids"),
        ("--formula count(x1..x21)>3", "limit on solving"),
        ("specs/and.net --hidden 2", "no numbers"),
        ("specs/and.net --bipolar", "does not go with a FILE"),
        ("", "a formula or a table"),
    ],
)
def test_refusals(netlang_cli, arguments, message):
    assert message in netlang_cli("solve", *arguments.split(), status=2).stderr


def test_an_output_keeps_its_label_when_hidden_neurons_are_added():
    text = """net n { input a, b; output y [activation=step, label="odd"]
      a, b -> y; expect y = a xor b }"""
    assert netlang.loads(text).solve(hidden=2).net.network.neuron("y").look.label == "odd"
