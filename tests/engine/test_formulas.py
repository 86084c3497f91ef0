"""Formula nodes on many rows, against the forward pass."""

import itertools
import random
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import netlang
from netlang.claims.claim import claim_of
from netlang.engine.forward import Program
from netlang.engine.predict import predictor_for
from netlang.maths.activations import ACTIVATIONS, Activation
from netlang.maths.formula import COMPARISONS, Variable, apply, names_in

pytestmark = pytest.mark.filterwarnings("ignore::netlang.TieWarning")
NUMBERS = [0, 1, 2, -1, 3, Decimal("0.1"), Decimal("0.3"), Fraction(1, 3)]
CURVES = ["linear", "linear", "linear", "step", "sign_ge", "relu", "sigmoid"]
PAIRS = ["+", "+", "+", "*", "*", "/", "min", "max"]
SINGLES = ["-", "-", "abs", "abs", "exp", "log", "sqrt", "sin"]


def random_formula(dice, names, depth):
    if depth == 0:
        return Variable(dice.choice(names)) if dice.random() < 0.7 else dice.choice(NUMBERS)
    a, b, c = (random_formula(dice, names, dice.randrange(depth)) for _ in range(3))
    return dice.choice(
        [
            *[apply(dice.choice(PAIRS), a, b)] * 4,
            apply("+", a, b, c),
            apply(dice.choice(SINGLES), a),
            apply(dice.choice(COMPARISONS), a, b),
            apply("^", a, dice.choice([2, 2, 3, 0, -1, Fraction(1, 2)])),
            apply("if", apply(dice.choice(COMPARISONS), a, dice.choice(NUMBERS)), b, c),
            ACTIVATIONS[dice.choice(CURVES)].function(a),
        ]
    )


def random_net(seed):
    """Two formula nodes, a neuron with a random curve, and a threshold."""
    dice = random.Random(seed)
    values = dice.choice(["-1, 0, 1, 2", "-0.3, 0.1, 0.2, 0.3", "0.1, 0.2, 0.3, 1"])
    network = netlang.loads(f"""net n {{ input a, b [values=[{values}]]; output p, q, r, y
        p, q, r [activation=linear, bias=-0.3]; y [activation=step, bias=0]
        a, b -> p [weight=1]; a, p -> q [weight=1]; a, b -> r [weight=1]
        q, r -> y [weight=[1, -1]] }}""").network
    neurons = []
    for neuron in network.neurons:
        if neuron.name in "pq" and seed % 4:
            formula = random_formula(dice, neuron.sources, 3)
            neuron = neuron._replace(formula=formula, sources=tuple(names_in(formula)), weights=())
            neuron = neuron._replace(bias=0, activation=ACTIVATIONS[dice.choice(CURVES)])
        elif neuron.name == "r":
            neuron = neuron._replace(activation=Activation("f", curve=random_formula(dice, "z", 2)))
        neurons.append(neuron)
    return netlang.Net(replace(network, neurons=tuple(neurons)))


def plainly(net):
    """Each row with its evaluation, or with its error."""
    for row in itertools.product(*(node.values for node in net.network.inputs)):
        try:
            yield row, Program(net.network).run(row)
        except netlang.NetlangError as fault:
            yield row, fault


@pytest.mark.parametrize("first", range(0, 200, 50))
def test_table_and_predict_agree_with_the_forward_pass(first):
    for seed in range(first, first + 50):
        agree(random_net(seed))


def agree(net):
    good, bad = [], []
    for row, found in plainly(net):
        (bad if isinstance(found, netlang.NetlangError) else good).append((row, found))
    for row, fault in bad[:3]:
        with pytest.raises(netlang.NetlangError) as raised:
            net.predict(np.array([row], float))
        assert str(raised.value).split("where")[0] == str(fault).split("where")[0]
    if good:
        wanted = [list(found.outputs.values()) for _, found in good]
        predicted, ties = predictor_for(net.network).predict(np.array([r for r, _ in good], float))
        assert ties == Counter(tie for _, found in good for tie in found.ties)
        np.testing.assert_allclose(predicted, np.array(wanted, float), atol=1e-7)
    if bad:
        with pytest.raises(netlang.NetlangError) as raised:
            list(net.table())
        assert str(raised.value) == str(bad[0][1])
        return
    for row, outputs in zip(net.table(), wanted, strict=True):
        assert row[2:] == tuple(pytest.approx(x) if isinstance(x, float) else x for x in outputs)
        assert [isinstance(x, float) for x in row[2:]] == [isinstance(x, float) for x in outputs]
    assert net.table().ties == Counter(tie.neuron for _, found in good for tie in found.ties)


RULES = [
    "if(a == 0, 1, b / a) within 0.5",
    "max(a, b)^2 - abs(min(a, b))",
    "half(a) + relu(b) > 0.5",
    "exp(a) * b within 0.5",
    "if(s, a, 0)",
    "sqrt(abs(a)) >= 1 or s",
    "elu(a) within 0.1",
]


@pytest.mark.parametrize("rule", RULES)
def test_rules_fail_on_the_same_rows_as_in_the_plain_check(rule):
    net = netlang.loads(f"""net n {{ input a, b [values=[-2, 0, 0.5, 1, 3]]; output y
        function half(n) = n / 2; s = sigmoid(a - b); y = if(s > 0.5, a, b^2)
        expect y = {rule} }}""")
    missed = [
        claim_of(net.network, net.network.expectations[0]).misses(found)
        for _, found in plainly(net)
    ]
    assert 0 < net.check().verdicts[0].failed == sum(map(bool, missed)) < 25


def test_a_rule_with_no_value_names_its_row():
    net = netlang.loads("net n { input a, b; output y; y = a * b; expect y = a / (1 - b) }")
    with pytest.raises(netlang.NetlangError, match="divides by zero, where a = 0 and b = 1"):
        net.check()


def test_a_pole_that_floats_would_miss():
    net = netlang.loads("net n { input a, b; output y; function f(z) = 1/z^2; y = f(a + b - 0.3) }")
    with pytest.raises(netlang.NetlangError, match="divides by zero"):
        net.predict([[1, 1], [0.1, 0.2]])


def test_polynomials_and_pieces_leave_no_row_to_the_exact_pass(monkeypatch):
    monkeypatch.setattr(Program, "run", None)
    net = netlang.loads("""net n { input x1..x20; output y
        q = (x1 + 2x2 - x20)^3 / 7; y = if(q > 0.1, q * x3, abs(q))
        expect y = max(q * x3, -q) }""")
    assert net.check()


def test_solve_builds_on_a_formula():
    net = netlang.loads("""net n { input a, b; output y [activation=step]
        p = a * b; a, b, p -> y; expect y = a xor b }""")
    assert [row[-1] for row in net.solve().net.table()] == [0, 1, 1, 0]


def test_solve_builds_on_rounded_formulas():
    net = netlang.loads("""net n { input a, b; output y [activation=step]
        p = exp(-(a^2 + b^2)); q = exp(-((a - 1)^2 + (b - 1)^2)); p, q -> y
        expect y = a xor b }""")
    assert [row[-1] for row in net.solve().net.table()] == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("param w; y = w * a * b", "cannot find w inside the formula of 'y'"),
        ("h [activation=step]; a, b -> h; y = h * a", "'y' comes after unknown numbers"),
        ("p = a * b; h, y [activation=step]; p -> h -> y", "'p' stands beside unknowns"),
    ],
)
def test_solve_says_why_it_cannot(body, reason):
    with pytest.raises(netlang.NetlangError, match=reason):
        netlang.loads(f"net n {{ input a, b; output y; {body}; expect y = a and b }}").solve()


def test_a_plot_is_blank_where_there_is_no_value():
    chart = netlang.loads("net n { input x [values=[-1, 1]]; output y; y = sqrt(x) }").plot()
    xs, ys = chart.figure.axes[0].lines[0].get_data()
    assert (np.isnan(ys) == (xs < 0)).all()


def test_only_a_neuron_that_turns_on_has_a_line():
    net = netlang.loads("""net n { input a, b; output y
        p = a * b; g = gaussian(a - b); h = step(a + b - 1); y = step(p + g + h - 1) }""")
    assert "the line h:" in net.plot().description


@pytest.mark.parametrize(("formula", "highest"), [("exp(-3000x^2)", 1), ("min(1/x, 9000)", 27)])
def test_a_plot_cuts_off_a_pole_but_not_a_peak(formula, highest):
    net = netlang.loads(f"net n {{ input x [values=[-1, 1]]; output y; y = {formula} }}")
    ys = net.plot().figure.axes[0].lines[0].get_ydata()
    assert np.nanmax(ys) == pytest.approx(highest, rel=0.1)
