"""The forward and the reverse pass, against an evaluator that shares no code with them."""

from fractions import Fraction

import pytest
from conftest import SPECS
from hypothesis import assume, given
from random_nets import SMOOTH, nets

import netlang
from netlang.engine.forward import Program
from netlang.engine.gradient import Question, answer, kinks
from netlang.engine.loss import CROSS_ENTROPY, SQUARED
from netlang.ir.network import Slot

ROW = [Fraction(n, 7) for n in (3, -5, 9, 1)]
STEP = Fraction(1, 10**6)


def run(text, row):
    return Program(netlang.loads(text).network).run(row)


def loss_and_gradient(evaluation, targets, loss):
    found = answer(Question(evaluation.network, tuple(targets), loss), evaluation, targets)
    return found.value, found.gradient


@given(nets(activations=[*SMOOTH, "relu", "leaky_relu", "linear"]))
def test_each_weights_gradient_agrees_with_a_central_difference(plain):
    row = ROW[: len(plain.inputs)]
    evaluation = run(plain.text(), row)
    assume(not kinks(evaluation))
    _, gradient = loss_and_gradient(evaluation, dict.fromkeys(plain.outputs, 1), SQUARED)

    def loss_with(unit, source, weight):
        moved = unit._replace(weights=unit.weights | {source: weight})
        other = plain._replace(units=[moved if u is unit else u for u in plain.units])
        values = other.evaluate(row)[0]
        return sum((1 - values[name]) ** 2 for name in plain.outputs) / 2

    for unit in plain.units:
        for source, weight in unit.weights.items():
            above, below = (loss_with(unit, source, Fraction(weight) + h) for h in (STEP, -STEP))
            difference = float((above - below) / (2 * STEP))
            found = gradient.numbers[Slot(unit.name, source)]
            assert float(found) == pytest.approx(difference, rel=1e-5, abs=1e-7)


def test_mazurs_published_step():
    evaluation = Program(netlang.load(SPECS / "mazur.net").network).run(
        [Fraction(5, 100), Fraction(10, 100)]
    )
    loss, gradient = loss_and_gradient(evaluation, {"o1": 0.01, "o2": 0.99}, SQUARED)
    assert loss == pytest.approx(0.298371109)
    assert gradient.numbers[Slot("o1", "h1")] == pytest.approx(0.082167041)
    assert gradient.numbers[Slot("h1", "i1")] == pytest.approx(0.000438568, abs=1e-9)


def test_a_shared_number_gathers_its_places_exactly():
    text = """net n { param w = 1/3; input x; output y; node [activation=linear, bias=0]
                      x -> h [weight=w]; h -> y [weight=-w] }"""
    gradient = netlang.loads(text).grad(input=2)  # y = −w²x
    assert (gradient.numbers["w"], gradient.nodes["x"]) == (Fraction(-4, 3), Fraction(-1, 9))


def test_cross_entropy_survives_an_output_that_rounds_to_one():
    text = "net n { input x; output y [activation=sigmoid, bias=0]; x -> y [weight=1000] }"
    loss, gradient = loss_and_gradient(run(text, [1]), {"y": 0}, CROSS_ENTROPY)
    assert (loss, gradient.sums["y"]) == (1000, 1)
