"""Formulas as NumPy calls, against the plain evaluator."""

import numpy as np
import pytest

from netlang import NetlangError
from netlang.batch.calls import backward_calls, formula_calls, forward_calls, run
from netlang.maths.activations import ACTIVATIONS, OF_LAYERS
from netlang.maths.formula import Variable, apply
from netlang.maths.primitives import PRIMITIVES, evaluate

SUMS = [-2.5, -1.0, 0.0, 0.5, 3.0]
z = Variable("z")


@pytest.mark.parametrize("name", sorted(ACTIVATIONS.keys() - OF_LAYERS))
def test_each_activation_and_its_derivative(name):
    some = [abs(x) + 0.25 for x in SUMS] if name in ("log", "sqrt") else SUMS
    activation, sums = ACTIVATIONS[name], np.array(some)
    outputs, delta = np.empty(5), np.full(5, 2.0)
    run(forward_calls(activation, False, sums, outputs))
    run(backward_calls(activation, False, sums, outputs, delta))
    assert list(outputs) == pytest.approx([float(activation(x)) for x in some])
    slopes = [evaluate(activation.prime, {"z": x, "a": activation(x)}) for x in some]
    assert list(delta) == pytest.approx([2.0 * slope for slope in slopes])


@pytest.mark.parametrize("operator", PRIMITIVES)
def test_each_primitive_in_place(operator):
    is_unary = len(PRIMITIVES[operator].slopes) == 1 or operator == "not"
    operands = [z * z + 1] if is_unary else [z * z + 1, z - 1]
    formula, values = z * apply(operator, *operands) - z, np.array(SUMS)
    run(formula_calls(formula, {"z": values}, values))
    assert list(values) == pytest.approx([evaluate(formula, {"z": x}) for x in SUMS])


def test_a_primitive_that_is_lacking_is_named():
    with pytest.raises(NetlangError, match="'gamma' cannot be worked out"):
        formula_calls(apply("gamma", z), {"z": np.zeros(1)}, np.zeros(1))
