"""The formula tree: its values against Python's own, and its derivatives against differences."""

import math
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import netlang
from netlang import NetlangError
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.calculus import derivative, simplified
from netlang.maths.evaluation import evaluate
from netlang.maths.formula import Variable, apply, minus
from netlang.maths.notation import Notation
from netlang.maths.primitives import exp, if_, log

x, y = Variable("x"), Variable("y")
FUNCTIONS = [kind.function for kind in ACTIVATIONS.values() if not kind.is_argmax]


def grown(smaller):
    pair = st.tuples(smaller, smaller)
    return st.one_of(
        st.builds(minus, smaller),
        st.builds(lambda sign, both: apply(sign, *both), st.sampled_from("+*/"), pair),
        st.builds(lambda name, both: apply(name, *both), st.sampled_from(["min", "max"]), pair),
        st.builds(apply, st.just("^"), smaller, st.sampled_from([2, 3, -1])),
        st.builds(apply, st.sampled_from(["abs", "sin", "cos", "tanh", "sqrt", "log"]), smaller),
        st.builds(lambda function, operand: function(operand), st.sampled_from(FUNCTIONS), smaller),
    )


formulas = st.recursive(st.sampled_from([x, y, x, 2, -3, Decimal("0.5")]), grown, max_leaves=6)
POINT = {"x": Fraction(731, 1000), "y": Fraction(-1283, 1000)}


def value_or_none(formula, values):
    try:
        return evaluate(formula, values)
    except NetlangError:
        return None


@given(formulas)
def test_a_derivative_agrees_with_a_central_difference(formula):
    step = Fraction(1, 10**6)
    above, below = (value_or_none(formula, POINT | {"x": POINT["x"] + h}) for h in (step, -step))
    slope = value_or_none(derivative(formula, "x"), POINT)
    assume(None not in (above, below, slope))
    assert float(slope) == pytest.approx(float((above - below) / (2 * step)), rel=1e-4, abs=1e-6)


@given(formulas)
def test_python_reads_the_notation_as_the_same_value(formula):
    value = value_or_none(formula, POINT)
    assume(value is not None)
    names = {**vars(math), **ACTIVATIONS, **{name: float(v) for name, v in POINT.items()}}
    for each in (formula, simplified(formula)):
        text = Notation().write(each).replace("^", "**")
        assert eval(text, names) == pytest.approx(float(value), abs=1e-12), text


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        (2 * x - 3 * y - 1, "2 * x - 3 * y - 1"),
        (x - (y - 1), "x - (y - 1)"),
        (-(x**2), "-x^2"),
        ((-x) ** 2, "(-x)^2"),
        (x * -2, "x * (-2)"),
        (x / (2 * y), "x / (2 * y)"),
        (x ** Fraction(1, 2), "x^(1/2)"),
        (derivative(x**3, "x"), "3 * x^2"),
        (derivative(log(1 + exp(x)), "x"), "1 / (1 + exp(x)) * exp(x)"),
    ],
)
def test_notation(formula, text):
    assert Notation().write(formula) == text


def test_values_stay_exact_where_they_can():
    formula = Decimal("0.1") + x**2 / 3 - apply("abs", y)
    assert evaluate(formula, {"x": 2, "y": -1}) == Fraction(13, 30)
    assert evaluate(if_(x > 0, log(x), 0), {"x": -1}) == 0


@pytest.mark.parametrize(
    ("formula", "cause"),
    [(1 / x, "zero"), (log(x), "logarithm"), ((x + 9) ** 9**9, "too large"), (x**-1, "zero")],
)
def test_what_has_no_value_is_refused(formula, cause):
    with pytest.raises(NetlangError, match=cause):
        evaluate(formula, {"x": 0})


@pytest.mark.parametrize(
    ("formula", "slope"),
    [
        (ACTIVATIONS["relu"].function(x), 0),
        (ACTIVATIONS["leaky_relu"].function(x), Fraction(1, 100)),
        (apply("abs", x), 0),
        (apply("max", x, 0), Fraction(1, 2)),
        (apply("min", x, 0, 0), Fraction(1, 3)),
    ],
)
def test_kinks(formula, slope):
    assert evaluate(derivative(formula, "x"), {"x": 0}) == slope
    net = netlang.loads(f"net n {{ input x; output y; y = 1 * {Notation().write(formula)} }}")
    assert "a tie at y" in net.grad(input=0).notes()[0].message
    assert not net.grad(input=-1).notes()
