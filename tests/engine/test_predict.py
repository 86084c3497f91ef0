"""Rows that floats cannot decide, hidden among many that they can."""

import warnings
from fractions import Fraction

import numpy as np
import pytest

import netlang

TIES = [[0.1, 0.2, 0.3], [0.7, 0.1, 0.8], [1e9 + 0.1, 0.2, 1000000000.3]]  # a + b = c on paper
NETS = {
    "step": "output y [activation=step]; {a b c} -> y [weight=[1, 1, -1]]",
    "sign_ge": "output y [activation=sign_ge]; {a b c} -> y [weight=[1, 1, -1]]",
    "after a ramp": """output y [activation=signum]; h [activation=linear]
        {a b} -> h [weight=1000]; {h c} -> y [weight=[1, -1000]]""",
    "argmax": "output p, q [activation=argmax]; c -> p [weight=1]; {a b} -> q [weight=1]",
    "gate": """function gate(z) = if(z > 1, z, 0); output y [activation=gate, bias=1]
        {a b c} -> y [weight=[1, 1, -1]]""",
}


@pytest.mark.parametrize("name", NETS)
@pytest.mark.parametrize(("count", "dtype"), [(20, "d"), (20, "f"), (120_000, "d")])
def test_ties_among_clear_rows(name, count, dtype):
    net = netlang.loads(f"net n {{ input a, b, c; {NETS[name]} }}")
    rows = np.random.default_rng(0).normal(size=(count, 3)).astype(dtype)
    places = [3, count // 2, count - 1][: 3 if dtype == "d" else 2]
    rows[places] = TIES[: len(places)]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        found = net.predict(rows)
    for i in [*places, *range(10)]:
        wanted = net.run([Fraction(str(x)) for x in rows[i]]).values()
        assert found[i].tolist() == pytest.approx(list(map(float, wanted)), rel=1e-6)
    assert len(caught) == (name != "gate")
    assert all(f"on {len(places)} rows" in str(each.message) for each in caught)


@pytest.mark.parametrize("sizes", [(5, 1), (5, 8)])
@pytest.mark.parametrize("activation", ["sigmoid", "step", "softplus"])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_one_bad_cell_among_many(sizes, activation, bad):
    net = netlang.from_layers([np.ones(sizes[::-1])], [np.ones(sizes[1])], activation)
    rows = np.ones((60_000, 5))
    rows[-7, 2] = bad
    with pytest.raises(netlang.NetlangError):
        net.predict(rows)


def test_a_relu_that_is_off_is_an_exact_zero_in_the_table():
    net = netlang.loads("""net n { input x; output y [activation=linear, bias=1/3]
        s [activation=sigmoid]; r [activation=relu, bias=-0.6]; x -> s -> r -> y [weight=1] }""")
    off, on = net.table(all=True)
    assert repr(off) == repr((0, 0.5, 0, Fraction(1, 3)))
    assert on[-1] == net.run([1])["y"]
