"""A formula's numbers are fitted to data in any units."""

import numpy as np
import pytest

import netlang

X = np.arange(0, 101, 5.0)
CURVES = {
    "param a, b, c; y = a*x^2 + b*x + c": (
        0.5 * X**2 - 20 * X + 300,
        {"a": 0.5, "b": -20, "c": 300},
    ),
    "param a, k; y = a*exp(-k*x)": (400 * np.exp(-0.05 * X), {"a": 400, "k": 0.05}),
    "param a = 1, k = 1; y = a*exp(-k*x)": (400 * np.exp(-0.05 * X), {"a": 400, "k": 0.05}),
    "param v, k; y = v*x / (k + x)": (2000 * X / (30 + X), {"v": 2000, "k": 30}),
    "param a, k; y = a*sqrt(x + k)": (0.003 * np.sqrt(X + 0.5), {"a": 0.003, "k": 0.5}),
    "param a, b, c; q = x^2; y = linear(a*q + b*x + c)": (
        X**2 - 9 * X + 1,
        {"a": 1, "b": -9, "c": 1},
    ),
}


def fitted(statements, targets, **options):
    net = netlang.loads(f"net n {{ input x; output y; {statements} }}")
    return net.train(data=(X[:, None], targets), **options)


@pytest.mark.parametrize("statements", CURVES)
def test_the_numbers_of_a_curve_are_found(statements):
    targets, numbers = CURVES[statements]
    net = fitted(statements, targets).net
    assert {name: float(net.get(name)) for name in numbers} == pytest.approx(numbers, rel=1e-6)


def test_noisy_data_gives_the_least_squares_parabola():
    targets = 0.5 * X**2 - 20 * X + np.random.RandomState(0).normal(0, 50, len(X))
    net = fitted("param a, b, c; y = a*x^2 + b*x + c", targets).net
    found = [float(net.get(name)) for name in "abc"]
    assert found == pytest.approx(np.polyfit(X, targets, 2), rel=1e-5)


def test_a_frozen_number_stays():
    net = fitted("param a, c = 7; y = a*x + c", 3 * X + 7, freeze="c").net
    assert (float(net.get("a")), net.get("c")) == (pytest.approx(3), 7)


def test_a_fit_that_is_not_reached_is_called_so():
    result = fitted("param a = 1, k = 3; y = a*sin(k*x)", np.sin(0.05 * X))
    (hint,) = [note.hint for note in result.notes() if "hardly better" in note.message]
    assert hint.startswith("no fit was reached")
