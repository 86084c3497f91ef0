"""Gradient descent as on paper, with every number on the way: what a trace shows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import isnan
from typing import NamedTuple

from netlang.data.dataset import Dataset
from netlang.interpreter.backward import Gradient
from netlang.interpreter.forward import Evaluation, forward
from netlang.interpreter.loss import loss_and_gradient
from netlang.ir.complete import CompleteNet, complete
from netlang.ir.network import Network, Parameter
from netlang.maths.arithmetic import Real, add, divide, length, real
from netlang.maths.numbers import exact, to_float
from netlang.maths.primitives import evaluate
from netlang.solver.unknowns import parameters
from netlang.training.recipe import Recipe

SHORT = 50  # bits: an exact number up to this length is one that a person might work with


class Worked(NamedTuple):
    """One example, there and back."""

    evaluation: Evaluation
    targets: dict[str, float]
    loss: float
    gradient: Gradient


class Change(NamedTuple):
    gradient: float  # the mean over the batch
    old: float
    new: float


class Update(NamedTuple):
    passes: list[Worked]
    changes: dict[Parameter, Change]


class Checkpoint(NamedTuple):
    """The rows that an update of the tuned code took, and the weights that it ended with."""

    rows: list[int]
    weights: dict[Parameter, float]


def worked_updates(
    network: Network, data: Dataset, recipe: Recipe, checkpoints: Iterable[Checkpoint]
) -> Iterator[Update]:
    """Weights stay exact while they are short, so a sum that is 0 on paper is 0 here.

    Longer ones are taken from the checkpoint, so that the trace never drifts from the trained net.
    """
    rule = recipe.update_rule()
    states = {key: defaultdict[str, Real](int, w=real(w)) for key, w in parameters(network).items()}
    for checkpoint in checkpoints:
        net = complete(network)
        passes = [_worked(net, data, row, recipe) for row in checkpoint.rows]
        changes = {}
        for key, rounded in checkpoint.weights.items():
            state, old = states[key], states[key]["w"]
            state["g"] = divide(add(*(one.gradient.numbers[key] for one in passes)), len(passes))
            for name, formula in rule.items():
                value = evaluate(formula, state)
                state[name] = value if length(value) <= SHORT else to_float(value)
            if isinstance(state["w"], float):
                state["w"] = rounded
            changes[key] = Change(to_float(state["g"]), to_float(old), to_float(state["w"]))
        network = network.bind({key: exact(states[key]["w"]) for key in changes})
        yield Update(passes, changes)


def _worked(net: CompleteNet, data: Dataset, row: int, recipe: Recipe) -> Worked:
    given = {n.name: data.targets[n.name][row] for n in net.neurons if n.name in data.targets}
    targets = {name: float(target) for name, target in given.items() if not isnan(target)}
    evaluation = forward(net, data.exact_row(row))
    exact_targets = {name: real(exact(target)) for name, target in targets.items()}
    loss, gradient = loss_and_gradient(evaluation, exact_targets, recipe.loss)
    return Worked(evaluation, targets, to_float(loss), gradient)
