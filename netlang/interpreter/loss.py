"""How wrong a net is on one row, and the gradient of that."""

import math
from collections.abc import Container, Mapping
from typing import NamedTuple

from netlang.errors import NetlangError, error
from netlang.interpreter.backward import Gradient, backward
from netlang.interpreter.forward import Evaluation
from netlang.ir.network import Neuron
from netlang.maths import arithmetic
from netlang.maths.activations import softmax
from netlang.maths.arithmetic import Real, add, multiply
from netlang.maths.calculus import derivative
from netlang.maths.formula import Formula, Variable
from netlang.maths.primitives import HALF, evaluate, log
from netlang.maths.simplify import simplified

t, o = Variable("t"), Variable("o")  # an output's target, and its value


class Loss(NamedTuple):
    """Its `formula` is summed over the neurons that have a target."""

    name: str
    formula: Formula


SQUARED = Loss("squared", HALF * (t - o) ** 2)
CROSS_ENTROPY = Loss("cross-entropy", -(t * log(o)))
TWO_CLASSES = -(t * log(o) + (1 - t) * log(1 - o))
LOSSES = {loss.name: loss for loss in (SQUARED, CROSS_ENTROPY)}


def slope_of(loss: Loss) -> Formula:
    """∂E/∂o."""
    return o - t if loss == SQUARED else derivative(loss.formula, "o")


def term_of(loss: Loss, neuron: Neuron) -> Formula:
    """What one neuron adds to the loss. A lone sigmoid stands for two classes."""
    return TWO_CLASSES if loss == CROSS_ENTROPY and not neuron.softmax else loss.formula


def is_cross_entropy(formula: Formula, neuron: Neuron) -> bool:
    """Whether a formula spells out a sigmoid's cross-entropy, in one of the two usual ways."""
    if neuron.activation is None or neuron.activation.name != "sigmoid":
        return False
    spellings = (TWO_CLASSES, -t * log(o) - (1 - t) * log(1 - o))
    return simplified(formula) in map(simplified, spellings)


def loss_and_gradient(
    evaluation: Evaluation, targets: Mapping[str, Real], loss: Loss, fixed: Container[str] = ()
) -> tuple[Real, Gradient]:
    if loss == CROSS_ENTROPY:
        return _cross_entropy(evaluation, targets, fixed)
    slope = slope_of(loss)
    rows = {name: {"t": target, "o": evaluation.values[name]} for name, target in targets.items()}
    total = add(*(evaluate(loss.formula, row) for row in rows.values()))
    try:
        by_values = {name: evaluate(slope, row) for name, row in rows.items()}
    except NetlangError:
        hint = "a curve such as sqrt is upright at 0, so it has no slope there; try another loss"
        raise error("the derivative of the loss has no value on this row", hint=hint) from None
    return total, backward(evaluation, by_values, fixed=fixed)


def _cross_entropy(
    evaluation: Evaluation, targets: Mapping[str, Real], fixed: Container[str]
) -> tuple[Real, Gradient]:
    """Worked from the sums, since an output that has rounded to 0 has no logarithm.

    The logarithm cancels the activation's slope, which leaves δ = o − t.
    """
    total: Real = 0
    deltas, by_values = {}, {}
    for name, target in targets.items():
        group, z = evaluation.net.neuron(name).softmax, evaluation.sums[name]
        by_values[name] = -_over(target, evaluation.values[name])
        if not group:  # a sigmoid is a softmax of two classes, whose sums are z and 0
            total = add(total, _surprise([z, 0], [target, add(1, -target)]))
            by_values[name] += _over(add(1, -target), softmax([z, 0])[1])
        elif name == group[0]:
            sums = [evaluation.sums[other] for other in group]
            total = add(total, _surprise(sums, [targets[other] for other in group]))
        deltas[name] = add(evaluation.values[name], -target)
    gradient = backward(evaluation, {}, deltas, fixed)
    for name, slope in by_values.items():  # only afterwards, since the δs have it in them already
        gradient.nodes[name] = add(gradient.nodes[name], slope)
    return total, gradient


def _over(target: Real, output: Real) -> Real:
    if target == 0:
        return 0
    return arithmetic.divide(target, output) if output else math.inf


def _surprise(sums: list[Real], targets: list[Real]) -> Real:
    """−Σ t·log o, where o is the softmax of the sums."""
    largest = max(sums)
    shifted = [add(total, -largest) for total in sums]
    log_of_whole = arithmetic.log(sum(map(arithmetic.exp, shifted)))
    pairs = zip(targets, shifted, strict=True)
    return add(*(multiply(target, add(log_of_whole, -total)) for target, total in pairs))
