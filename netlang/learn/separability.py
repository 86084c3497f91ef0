"""Whether any weights would get every row right, which the perceptron rule cannot tell."""

import numpy as np

from netlang.claims.examples import Examples
from netlang.ir.network import Network, Parameter
from netlang.learn import inequalities
from netlang.learn.loop import Obstacle
from netlang.learn.recipe import is_multiclass
from netlang.learn.unknowns import absent_biases


def obstacle(network: Network, examples: Examples, free: list[Parameter]) -> Obstacle | None:
    """What rules such weights out, if anything does."""
    if _is_separable(network, examples, free):
        return None
    absent = sorted(absent_biases(network))
    if absent and _is_separable(network, examples, [*free, *absent]):
        return "unbiased"
    slots: list[Parameter] = [slot for slot, _ in network.slots()]
    if len(free) + len(absent) < len(slots) and _is_separable(network, examples, slots):
        return "constrained"
    return "inseparable"


def _is_separable(network: Network, examples: Examples, free: list[Parameter]) -> bool:
    from netlang.learn.separation import is_feasible

    loose = network.bind(dict.fromkeys(free))
    if is_multiclass(network):
        return is_feasible(_contest(loose, examples, free))
    columns = inequalities.input_columns(network, examples)
    return is_feasible(inequalities.system(loose, examples.targets, columns, free))


def _contest(loose: Network, examples: Examples, free: list[Parameter]) -> inequalities.System:
    """The right class must beat each class before it, and at least equal each one after."""
    neurons, columns = (
        list(map(loose.neuron, loose.outputs)),
        inequalities.input_columns(loose, examples),
    )
    matrices, scale = inequalities.sums(loose, neurons, columns, free)
    sums = np.stack(matrices, axis=1)
    wanted = np.column_stack([examples.targets[name] for name in loose.outputs])
    example, rival = np.nonzero(wanted == 0)
    target = (wanted == 1).argmax(axis=1)[example]
    leads = sums[example, target] - sums[example, rival]
    neuron = np.array([loose.index[name] for name in loose.outputs])[target]
    is_on = np.ones(len(leads), bool)
    return inequalities.System(free, scale, leads, rival < target, is_on, example, neuron)
