"""The perceptron rule, in exact arithmetic."""

import math
from fractions import Fraction
from operator import mul
from typing import NamedTuple

from netlang.batch.examples import Examples
from netlang.ir.network import Network, Parameter
from netlang.maths.numbers import Number, simplest
from netlang.progress import progress
from netlang.solver import inequalities
from netlang.solver.unknowns import absent_biases, parameters
from netlang.training.history import MOST_TRACED, History
from netlang.training.recipe import Recipe

PATIENCE = 20  # epochs before asking whether any weights would do
MOST_STEPS = 5_000_000


class Visit(NamedTuple):
    """One neuron on one example."""

    epoch: int
    inputs: list[Number]
    neuron: str
    sum: Number
    output: int
    target: int
    values: dict[Parameter, Number]  # after the update


class Perceptron:
    """Its state is its free parameters times `unit`, which keeps them whole for ever."""

    def __init__(self, network: Network, examples: Examples, recipe: Recipe) -> None:
        self.network, self.examples, self.recipe = network, examples, recipe
        self.absent = absent_biases(network)
        self.start = {k: v for k, v in parameters(network).items() if k not in self.absent}
        self.free = [key for key in self.start if key not in recipe.frozen]
        self.loose = network.bind(dict.fromkeys(self.free))
        self.neurons = [n for n in self.loose.neurons if n.name in examples.targets]
        columns = inequalities.input_columns(network, examples)
        forms = [inequalities.sums(self.loose, n, columns, self.free) for n in self.neurons]
        matrices, self.scale = inequalities.whole_matrices(
            forms, len(examples.scaled), len(self.free) + 1
        )
        step = Fraction(recipe.rate) / self.scale
        self.unit = math.lcm(
            step.denominator, *(Fraction(self.start[k]).denominator for k in self.free)
        )
        self.step = int(step * self.unit)
        self.lessons: list[list[tuple[str, tuple[int, ...], list[int], int]]] = [
            [] for _ in examples.scaled
        ]
        for neuron, matrix in zip(self.neurons, matrices, strict=True):
            assert neuron.activation and neuron.activation.levels
            inequalities.sides(neuron, targets := examples.targets[neuron.name])
            for lesson, row, target in zip(
                self.lessons, matrix.tolist(), targets.tolist(), strict=True
            ):
                if not math.isnan(target):
                    lesson.append((neuron.name, neuron.activation.levels, row, int(target)))

    def values(self, state: list[int]) -> dict[Parameter, Number]:
        return {k: simplest(Fraction(w, self.unit)) for k, w in zip(self.free, state, strict=False)}

    def train(self) -> History:
        history = History(lambda state: self.network.bind(self.values(state)))
        history.state = [*(int(Fraction(self.start[k]) * self.unit) for k in self.free), self.unit]
        history.keep(0, history.state.copy)
        recipe, seen = self.recipe, set()
        with progress("training", recipe.epochs, "epochs") as advance:
            for epoch, order in enumerate(recipe.orders(len(self.lessons)), 1):
                history.losses.append(
                    sum(self._learn(history, row, epoch) for row in order.tolist())
                )
                advance(1)
                if not recipe.is_open_ended:
                    continue
                if not history.losses[-1]:
                    break
                is_circling = not recipe.shuffle and tuple(history.state) in seen
                seen.add(tuple(history.state))
                is_stuck = is_circling or history.steps > MOST_STEPS
                if (is_stuck or epoch == PATIENCE) and not self._is_separable(self.free):
                    history.obstacle = self._why_inseparable()
                elif is_stuck:
                    history.obstacle = "circling" if is_circling else "slow"
                if history.obstacle:
                    break
        return history

    def _learn(self, history: History, example: int, epoch: int) -> int:
        """Gives the number of mistakes."""
        before = state = history.state
        history.steps += 1
        mistakes = 0
        for name, (low, at_zero, high), row, target in self.lessons[example]:
            z = sum(map(mul, row, before))
            output = high if z > 0 else low if z < 0 else at_zero
            if output != target:
                mistakes += 1
                # An off target of 0 must still pull the sum down, so it counts as −1.
                pull = (
                    target - output
                    if self.recipe.update == "error"
                    else (1 if target > output else -1)
                )
                state = [w + pull * self.step * x for w, x in zip(state, row, strict=True)]
                state[-1] = self.unit
            if self.recipe.trace and len(history.traced) * len(row) < MOST_TRACED:
                total = simplest(Fraction(z, self.scale * self.unit))
                values = self.start | self.values(state)
                history.traced.append(
                    Visit(epoch, self.examples.row(example), name, total, output, target, values)
                )
        if mistakes:
            history.state = state
            history.keep(history.steps, state.copy)
        return mistakes

    def _why_inseparable(self) -> str:
        if self.absent and self._is_separable([*self.free, *sorted(self.absent)]):
            return "unbiased"
        slots: list[Parameter] = [slot for slot, _ in self.network.slots()]
        if len(self.free) + len(self.absent) < len(slots) and self._is_separable(slots):
            return "constrained"
        return "inseparable"

    def _is_separable(self, free: list[Parameter]) -> bool:
        from netlang.solver.linear import is_feasible

        loose = self.network.bind(dict.fromkeys(free))
        neurons = [loose.neuron(neuron.name) for neuron in self.neurons]
        columns = inequalities.input_columns(loose, self.examples)
        return is_feasible(inequalities.system(loose, self.examples, neurons, columns, free))
