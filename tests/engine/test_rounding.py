"""One rule for rounding: a comparison that rounding could decide is a near tie."""

import numpy as np
import pytest

import netlang


def net_of(lines):
    return netlang.loads(f"net n {{ input x [values=[2, 3, 5]]; output y; {lines} }}")


BOTH = "a = sigmoid(x); b = sigmoid(-x)"  # which add up to 1


@pytest.mark.parametrize(
    ("lines", "wanted"),
    [
        (f"{BOTH}; y = step_ge(a + b - 1)", 1),
        (f"{BOTH}; z = a + b - 1; y = step_ge(z)", 1),
        (f"{BOTH}; z = a + b - 1; y = step(1000000z)", 0),
        (f"{BOTH}; h = linear(1000a + 1000b - 999); y = step_ge(h - 1)", 1),
        (f"{BOTH}; y = a + b == 1", 1),
        (f"{BOTH}; y, n = argmax(a + b, 1 + 0x); output n", 1),
        ("y = sqrt(x)^2 > x", 0),
        ("y = sqrt(x)^2 < x", 0),
        ("y = log(sqrt(x)^2 / x) >= 0", 1),
        ("y = if(exp(log(x)) != x, 7, 3)", 3),
        ("function f(z) = z <= 0; h = sqrt(x); y = f(h*h - x)", 1),
        ("y = step(sqrt(x)^2 mod 1)", 0),
    ],
)
def test_a_near_tie_is_one_wherever_it_stands(lines, wanted):
    net = net_of(lines)
    for x in (2, 3, 5):
        result = net.evaluate([x])
        assert result.outputs["y"] == wanted
        assert "a near tie" in result.notes()[0].message
    assert {row[1] for row in net.table()} == {wanted}
    with pytest.warns(netlang.TieWarning, match="near tie .* on 3 rows"):
        assert set(net.predict([[2], [3], [5]])[:, 0]) == {wanted}


@pytest.mark.parametrize(
    "lines",
    [
        "h = sigmoid(-100x); y = step(h)",
        "h = sigmoid(6x); y = step(1 - h)",
        "y = sqrt(x)^2 + 0.000000000001 > x",
    ],
)
def test_a_small_difference_that_is_real_is_no_tie(lines):
    result = net_of(lines).evaluate([5])
    assert (result.outputs, result.ties) == ({"y": 1}, ())


def test_the_bound_on_an_error_does_not_outgrow_a_long_recurrence():
    net = net_of("s = sin(x); h = 1.9h(t-1) - h(t-2) + s; y = step(h)")
    past, wanted = [0, 0], []
    for _ in range(300):
        past.append(1.9 * past[-1] - past[-2] + np.sin(2))
        wanted.append(int(past[-1] > 0))
    assert [step["y"] for step in net.run([[2]] * 300)] == wanted


def test_a_fraction_that_is_fed_back_stays_exact():
    net = net_of("h = linear(0.5h(t-1) + x); y = step(2 - h)")
    assert net.run([[1]] * 203)[-1] == {"y": 1}


@pytest.mark.parametrize(("written", "holds"), [("0.12", True), ("0.13", True), ("0.14", False)])
def test_a_rounded_value_on_the_edge_of_its_tolerance_is_within_it(written, holds):
    net = net_of(f"h = sigmoid(0x); y = linear(0.25h); expect 1 -> {written}")
    assert bool(net.check()) == holds
