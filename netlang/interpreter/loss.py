"""How wrong a net is on one row, and the gradient of that."""

from collections.abc import Mapping
from typing import NamedTuple

from netlang.interpreter.backward import Gradient, backward
from netlang.interpreter.forward import Evaluation
from netlang.maths import arithmetic
from netlang.maths.arithmetic import Real, add, multiply
from netlang.maths.calculus import derivative
from netlang.maths.formula import Formula, Variable
from netlang.maths.primitives import HALF, evaluate, log

t, o = Variable("t"), Variable("o")  # an output's target, and its value


class Loss(NamedTuple):
    """Its `formula` is summed over the neurons that have a target."""

    name: str
    formula: Formula


SQUARED = Loss("squared", HALF * (t - o) ** 2)
CROSS_ENTROPY = Loss("cross-entropy", -(t * log(o)))
LOSSES = {loss.name: loss for loss in (SQUARED, CROSS_ENTROPY)}


def loss_and_gradient(
    evaluation: Evaluation, targets: Mapping[str, Real], loss: Loss
) -> tuple[Real, Gradient]:
    if loss == CROSS_ENTROPY:
        return _cross_entropy(evaluation, targets)
    slope = derivative(loss.formula, "o")
    rows = {name: {"t": target, "o": evaluation.values[name]} for name, target in targets.items()}
    total = add(*(evaluate(loss.formula, row) for row in rows.values()))
    return total, backward(evaluation, {name: evaluate(slope, row) for name, row in rows.items()})


def _cross_entropy(evaluation: Evaluation, targets: Mapping[str, Real]) -> tuple[Real, Gradient]:
    """Worked from the sums, since an output that has rounded to 0 has no logarithm.

    The logarithm cancels the activation's slope, which leaves δ = o − t.
    """
    total: Real = 0
    deltas = {}
    for name, target in targets.items():
        group = evaluation.net.neuron(name).softmax
        if not group:  # a sigmoid is a softmax of two classes, whose sums are z and 0
            total = add(total, _surprise([evaluation.sums[name], 0], [target, add(1, -target)]))
        elif name == group[0]:
            sums = [evaluation.sums[other] for other in group]
            total = add(total, _surprise(sums, [targets[other] for other in group]))
        deltas[name] = add(evaluation.values[name], -target)
    return total, backward(evaluation, {}, deltas)


def _surprise(sums: list[Real], targets: list[Real]) -> Real:
    """−Σ t·log o, where o is the softmax of the sums."""
    largest = max(sums)
    shifted = [add(total, -largest) for total in sums]
    log_of_whole = arithmetic.log(sum(map(arithmetic.exp, shifted)))
    pairs = zip(targets, shifted, strict=True)
    return add(*(multiply(target, add(log_of_whole, -total)) for target, total in pairs))
