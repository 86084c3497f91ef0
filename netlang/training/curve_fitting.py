"""Fitting a formula's few numbers by least squares, as Levenberg and Marquardt do.

Each step solves the problem as if the curve were linear in its numbers. That makes it blind to
their units, which may differ a millionfold.
"""

import numpy as np

from netlang.batch.arrays import Array
from netlang.batch.predict import outputs_of
from netlang.data.dataset import Dataset
from netlang.errors import NetlangError
from netlang.ir.network import Network
from netlang.maths.numbers import exact, to_float
from netlang.solver.unknowns import parameters
from netlang.training.history import History
from netlang.training.recipe import Recipe
from netlang.training.schedule import GUESSING

MOST_STEPS = 500
LEAST_GAIN = 1e-12  # a step that lowers the loss by a smaller share is the last
DAMPINGS = [10.0**power for power in range(-12, 13)]  # the larger, the shorter the step


def fit_curve(network: Network, rows: Dataset, recipe: Recipe) -> History:
    start = {key: w for key, w in parameters(network).items() if key not in recipe.frozen}
    targets = np.column_stack(list(rows.targets.values()))

    def network_at(numbers: Array) -> Network:
        return network.bind(dict(zip(start, map(exact, numbers.tolist()), strict=True)))

    def errors(numbers: Array) -> Array:
        return np.ravel(outputs_of(network_at(numbers), list(rows.targets), rows.floats) - targets)

    def loss(numbers: Array) -> float:
        try:
            return float((errors(numbers) ** 2).sum() / 2 / len(targets))
        except NetlangError:  # the step has left the formula with no value
            return np.inf

    def step(numbers: Array) -> Array:
        here, nudges = errors(numbers), 1e-8 * np.maximum(abs(numbers), 1e-3)
        slopes = np.column_stack([errors(numbers + x) - here for x in np.diag(nudges)]) / nudges
        units = np.linalg.norm(slopes, axis=0)
        units[units == 0] = 1
        left, sizes, right = np.linalg.svd(slopes / units, full_matrices=False)
        moves = (right.T @ (sizes / (sizes**2 + d) * (left.T @ here)) / units for d in DAMPINGS)
        return min([numbers, *(numbers - move for move in moves)], key=loss)

    history = History(network_at, np.array(list(map(to_float, start.values()))), obstacle="slow")
    history.keep(0, history.state.copy)
    most = next(n for n in (recipe.steps, recipe.epochs, MOST_STEPS) if n is not None)
    with np.errstate(all="ignore"):
        while history.steps < most:
            history.losses.append(loss(history.state))
            history.state, history.steps = step(history.state), history.steps + 1
            history.keep(history.steps, history.state.copy)
            if (
                recipe.is_open_ended
                and loss(history.state) >= (1 - LEAST_GAIN) * history.losses[-1]
            ):
                is_guessing = 0 < GUESSING * targets.var(axis=0).sum() / 2 < history.losses[-1]
                history.obstacle = "guessing" if is_guessing else "settled"
                break
    if not recipe.is_open_ended:
        history.obstacle = None
    return history
