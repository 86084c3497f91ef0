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
from netlang.solver.unknowns import absent_biases, activation_of, parameters
from netlang.training.history import MOST_TRACED, History, Obstacle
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


class Task(NamedTuple):
    """What one example asks of one neuron."""

    neuron: str
    factors: list[int]  # of the state, in the neuron's sum
    outputs: dict[int, int]  # by the sign of that sum
    target: int


class Perceptron:
    """Its state is its free parameters and a 1, all times `unit`, which keeps them whole.

    Another rule for one layer replaces `_prepare` and `_learn`.
    """

    def __init__(self, network: Network, examples: Examples, recipe: Recipe) -> None:
        self.network, self.examples, self.recipe = network, examples, recipe
        self.absent = absent_biases(network)
        self.start = {k: v for k, v in parameters(network).items() if k not in self.absent}
        self.free = [key for key in self.start if key not in recipe.frozen]
        self.columns = inequalities.input_columns(network, examples)
        loose = network.bind(dict.fromkeys(self.free))
        matrices, self.scale = inequalities.sums(loose, loose.neurons, self.columns, self.free)
        # For each neuron and example, what multiplies each entry of the state in its sum.
        self.factors = {n.name: matrix for n, matrix in zip(loose.neurons, matrices, strict=True)}
        step = Fraction(recipe.rate) / self.scale
        denominators = (Fraction(self.start[key]).denominator for key in self.free)
        self.unit = math.lcm(step.denominator, *denominators)
        self.step = int(step * self.unit)
        self._prepare()

    def _prepare(self) -> None:
        network, examples = self.network, self.examples
        self.tasks: list[list[Task]] = [[] for _ in examples.scaled]
        for neuron in (neuron for neuron in network.neurons if neuron.name in examples.targets):
            matrix, targets = self.factors[neuron.name], examples.targets[neuron.name]
            inequalities.sides(network, neuron, targets)  # refuses a target that it cannot give
            outputs = {sign: int(activation_of(network, neuron)(sign)) for sign in (-1, 0, 1)}
            for tasks, row, target in zip(
                self.tasks, matrix.tolist(), targets.tolist(), strict=True
            ):
                if not math.isnan(target):
                    tasks.append(Task(neuron.name, row, outputs, int(target)))

    def values(self, state: list[int]) -> dict[Parameter, Number]:
        return {k: simplest(Fraction(w, self.unit)) for k, w in zip(self.free, state, strict=False)}

    def train(self) -> History:
        history = History(lambda state: self.network.bind(self.values(state)))
        history.state = [*(int(Fraction(self.start[k]) * self.unit) for k in self.free), self.unit]
        history.keep(0, history.state.copy)
        recipe, seen = self.recipe, set()
        with progress("training", recipe.epochs, "epochs") as advance:
            for epoch, order in enumerate(recipe.orders(len(self.examples.scaled)), 1):
                mistakes = 0
                for row in order.tolist():
                    history.steps += 1
                    mistakes += self._learn(history, row, epoch)
                history.losses.append(mistakes)
                advance(1)
                if not recipe.is_open_ended:
                    continue
                if not mistakes:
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
        mistakes = 0
        for name, factors, outputs, target in self.tasks[example]:
            z = sum(map(mul, factors, before))
            output = outputs[(z > 0) - (z < 0)]
            if output != target:
                mistakes += 1
                pull = target - output
                if self.recipe.update == "target":  # an off target counts as −1, even if it is 0
                    pull = 1 if pull > 0 else -1
                state = self._moved(state, pull, factors)
            if self._traces(history):
                total, values = self._sum(z), self._numbers(state)
                inputs = self.examples.row(example)
                history.traced.append(Visit(epoch, inputs, name, total, output, target, values))
        if mistakes:
            self._keep(history, state)
        return mistakes

    def _moved(self, state: list[int], pull: int | Fraction, factors: list[int]) -> list[int]:
        """w + η·pull·x."""
        step = int(pull * self.step)
        moved = [w + step * x for w, x in zip(state, factors, strict=True)]
        moved[-1] = self.unit
        return moved

    def _keep(self, history: History, state: list[int]) -> None:
        history.state = state
        history.keep(history.steps, state.copy)
        if self.recipe.keeps_path:
            history.follow(history.steps, lambda: self.values(state))

    def _traces(self, history: History) -> bool:
        return self.recipe.trace and len(history.traced) * len(history.state) < MOST_TRACED

    def _sum(self, scaled: int) -> Number:
        return simplest(Fraction(scaled, self.scale * self.unit))

    def _numbers(self, state: list[int]) -> dict[Parameter, Number]:
        """The frozen ones too."""
        return self.start | self.values(state)

    def _why_inseparable(self) -> Obstacle:
        if self.absent and self._is_separable([*self.free, *sorted(self.absent)]):
            return "unbiased"
        slots: list[Parameter] = [slot for slot, _ in self.network.slots()]
        if len(self.free) + len(self.absent) < len(slots) and self._is_separable(slots):
            return "constrained"
        return "inseparable"

    def _is_separable(self, free: list[Parameter]) -> bool:
        from netlang.solver.linear import is_feasible  # HiGHS is slow to import

        return is_feasible(self._system(free))

    def _system(self, free: list[Parameter]) -> inequalities.System:
        loose = self.network.bind(dict.fromkeys(free))
        return inequalities.system(loose, self.examples.targets, self.columns, free)
