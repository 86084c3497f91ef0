"""Curves that no back end has heard of, and the batch check, against the exact pass."""

import itertools
import subprocess
import sys
from fractions import Fraction

import numpy as np
import onnxruntime
import pytest
import random_nets
from conftest import one_neuron
from hypothesis import given
from hypothesis import strategies as st

import netlang
from netlang.claims.claim import claim_of
from netlang.engine.forward import Program
from netlang.maths.activations import ACTIVATIONS, Activation, z
from netlang.maths.formula import apply
from netlang.maths.primitives import exp, if_, log

pytestmark = pytest.mark.filterwarnings("ignore::netlang.TieWarning")
VALUES = ["-3", "-0.1", "0", "0.1", "0.2", "1", "30"]
CURVES = [
    Activation("smooth", curve=log(1 + exp(z))),
    Activation("clamp", curve=apply("min", apply("max", z, 0), 1)),
    Activation("cube", curve=z**3),
    Activation("bent", curve=if_(z > 0, z, exp(z) - 1)),
    Activation("jump", curve=if_(z > 0, exp(z), -exp(z))),
    Activation("growing", curve=exp(z)),
    Activation("steep", curve=1 / (1 + exp(-(10**9) * z)), squashes=True),
    Activation("soft", curve=z / (1 + apply("abs", z)), off=-1, squashes=True),
]


@pytest.fixture(autouse=True, scope="module")
def new_curves():
    with pytest.MonkeyPatch.context() as patch:
        for curve in [*CURVES, Activation("saw", curve=apply("mod", z, 1))]:
            patch.setitem(ACTIVATIONS, curve.name, curve)
        patch.setitem(ACTIVATIONS, "inverse", Activation("inverse", curve=1 / z))
        yield


def twins(name):
    """The sums of a and b are equal on paper, but not in floats, so y ties on every row."""
    return netlang.loads(f"""net n {{ input x1, x2 [values=[{", ".join(VALUES)}]]
        output a, y; y [activation=step]; a, b [activation={name}, bias=-0.3]
        p, q [activation=linear]; x1 -> p [weight=0.7]; x1 -> q [weight=0.3]
        x1, x2 -> a [weight=1]; p, q, x2 -> b [weight=1]; a, b -> y [weight=[1, -1]] }}""")


@pytest.mark.parametrize("name", [curve.name for curve in CURVES])
@pytest.mark.slow
def test_table_predict_and_check_agree_with_run(name):
    net, rows = twins(name), list(itertools.product(map(Fraction, VALUES), repeat=2))
    wanted = [list(net.run(row).values()) for row in rows]
    for found, (a, y) in zip(net.table(), wanted, strict=True):
        assert found[2:] == (pytest.approx(a) if isinstance(a, float) else a, y)
        assert isinstance(found[2], float) == isinstance(a, float)
    assert net.table().ties == {"y": len(rows)}
    for some in (slice(None), *(slice(i, i + 1) for i in range(len(rows)))):
        found = net.predict(np.array(rows, float)[some])
        np.testing.assert_allclose(found, np.array(wanted, float)[some], atol=1e-6)
    assert net.expect("y = 0").check()
    assert net.expect("y = x1 > 0").check().verdicts[0].failed == 4 * len(VALUES)
    assert "<svg" in netlang.loads(one_neuron(name, -0.37, 1, 2)).plot().format("svg")


def test_an_exact_curve_is_checked_exactly():
    net = netlang.loads(one_neuron("cube", 0, 0.1, more="x1 [values=[1, 2, 1/3]]"))
    assert net.expect("y = 0.001 * x1 * x1 * x1").check()


def test_a_curve_with_no_value_is_an_error_as_in_run():
    net = netlang.loads(one_neuron("inverse", -0.3, 1, 1))
    with pytest.raises(netlang.NetlangError, match="divides by zero"):
        net.predict([[0.1, 0.2]])
    with pytest.raises(netlang.NetlangError, match="too large"):
        netlang.loads(one_neuron("growing", 0, 1)).predict([[1000.5]])


@pytest.mark.parametrize("curve", CURVES, ids=lambda curve: curve.name)
def test_onnx_has_the_formula(curve, tmp_path):
    net, sums = netlang.loads(one_neuron(curve.name, 0, 1)), [-2.5, 0.0, 0.5, 3.0]
    net.save(tmp_path / "n.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "n.onnx")
    (found,) = session.run(None, {"input": np.array(sums)[:, None]})
    assert list(found[:, 0]) == pytest.approx([curve(total) for total in sums])


RULES = ["x1", "not x1", "{y} and x1", "count({y}, x1) mod 2", "0.3", "x1 - 1/7 within 0.61", "1"]


@given(random_nets.nets(), st.sampled_from(RULES))
def test_the_batch_check_agrees_with_the_plain_one(plain, rule):
    net = netlang.loads(plain.text())
    network = net.expect(f"{{y}} = {rule}".format(y=net.outputs[0])).network
    rows = itertools.product([0, 1], repeat=len(net.inputs))
    claim = claim_of(network, network.expectations[0])
    try:
        missed = [claim.misses(Program(network).run(row)) for row in rows]
    except netlang.NetlangError:
        with pytest.raises(netlang.NetlangError, match="is rounded"):
            netlang.Net(network).check()
        return
    (verdict,) = netlang.Net(network).check().verdicts
    missed = list(filter(None, missed))
    assert verdict.failed == len(missed)
    assert [failure.misses for failure in verdict.failures] == missed[:3]


def test_single_rows_need_no_numpy():
    text = one_neuron("sigmoid", -1, 2, more="expect 1 -> 1\nexpect 0 -> 1")
    code = (
        f"import sys, netlang; str(netlang.loads({text!r}).check()); print('numpy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
