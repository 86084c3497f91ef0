"""Fitting a formula's few numbers by least squares, as Levenberg and Marquardt do.

Each step solves the problem as if the curve were linear in its numbers. That makes it blind to
their units, which may differ a millionfold.
"""

from collections.abc import Callable

import numpy as np

from netlang.engine.code import compiled
from netlang.engine.integers import Array
from netlang.engine.predict import outputs_of
from netlang.engine.reverse import reverse, slope_name
from netlang.formats.data.dataset import Dataset
from netlang.ir.complete import complete, known_number, variable_for
from netlang.ir.lowering import lowered
from netlang.ir.network import Network, Parameter
from netlang.learn.recipe import Recipe
from netlang.maths.equations import depending_on, made_up
from netlang.maths.formula import Variable
from netlang.maths.numbers import exact, to_float

DAMPINGS = [10.0**power for power in range(-12, 13, 2)]  # the larger, the shorter the step


class CurveFitting:
    def __init__(self, network: Network, data: Dataset, recipe: Recipe) -> None:
        self.network, self.steps = network, 0
        numbers = {key: known_number(x, network) for key, x in network.parameters.items()}
        self.free = [key for key in numbers if key not in recipe.frozen]
        self.state = np.array([to_float(numbers[key]) for key in self.free])
        self.targets = np.array(list(data.targets.values()))

        # What no free number changes comes from the exact pass, as does any error at the start.
        weights = [variable_for(key, network) for key in self.free]
        equations = lowered(complete(network, set(self.free)))
        varying = depending_on(weights, equations)
        nodes = [neuron.name for neuron in network.neurons]
        columns = np.hstack([data.floats, outputs_of(network, nodes, data.floats)]).T
        given = dict(zip([*network.input_names, *nodes], columns, strict=True))
        given |= {k: np.array(to_float(x)) for k, x in network.named.items() if k not in given}
        self._given = {name: values for name, values in given.items() if name not in varying}
        forward = [equation for equation in equations if equation.name not in self._given]

        # Each output is seeded along an axis of its own, so one pass gives the slopes of them all.
        seeds = {name: Variable(made_up("seed", name)) for name in data.targets}
        picks = np.eye(len(seeds))[:, :, None]
        self._given |= {seed.name: pick for seed, pick in zip(seeds.values(), picks, strict=True)}
        arguments = [*weights, *self._given]
        self._outputs = compiled(forward, arguments, list(data.targets))
        slopes = list(map(slope_name, weights))
        self._slopes = compiled(reverse(forward, seeds, weights), arguments, slopes)

    def network_at(self, state: Array) -> Network:
        return self.network.bind(dict(zip(self.free, map(exact, state.tolist()), strict=True)))

    def numbers(self) -> dict[Parameter, float]:
        return dict(zip(self.free, self.state.tolist(), strict=True))

    def losses_of_a_guess(self) -> Array:
        return np.asarray(self.targets.var(axis=1) / 2)

    def epoch(self, order: Array, after_step: Callable[[Array], None] | None) -> Array:
        """One step, of the length that does best. Gives the loss after it."""
        found = self._slopes(*self.state, *self._given.values())
        slopes = np.column_stack([np.broadcast_to(x, self.targets.shape).ravel() for x in found])
        slopes[~np.isfinite(slopes)] = 0  # such as that of a root at 0
        units = np.linalg.norm(slopes, axis=0)
        units[units == 0] = 1
        left, sizes, right = np.linalg.svd(slopes / units, full_matrices=False)
        errors = left.T @ self._errors(self.state).ravel()
        moves = (right.T @ (sizes / (sizes**2 + damping) * errors) / units for damping in DAMPINGS)
        self.state = min([self.state, *(self.state - move for move in moves)], key=self._loss)
        self.steps += 1
        if after_step:
            after_step(order)
        return np.array([self._loss(self.state)])

    def _errors(self, state: Array) -> Array:
        outputs = self._outputs(*state, *self._given.values())
        return np.array([x - target for x, target in zip(outputs, self.targets, strict=True)])

    def _loss(self, state: Array) -> float:
        loss = float((self._errors(state) ** 2).sum() / 2 / self.targets.shape[1])
        return loss if np.isfinite(loss) else np.inf  # a step may leave the formula with no value
