"""Hebb's rule, in exact arithmetic."""

import math
from fractions import Fraction
from operator import mul
from typing import NamedTuple

from netlang.ir.network import Parameter
from netlang.maths.numbers import Number, exact
from netlang.solver import inequalities
from netlang.solver.unknowns import activation_of
from netlang.training.history import History
from netlang.training.perceptron import Perceptron

SHORT_DENOMINATOR = 1000


class Association(NamedTuple):
    """One example, and what it added to the weights."""

    epoch: int
    inputs: list[Number]
    targets: dict[str, Fraction]
    before: dict[Parameter, Number]
    after: dict[Parameter, Number]


class Hebb(Perceptron):
    """Every row adds ηtx, whatever the output. Mistakes are counted only to be shown."""

    def _prepare(self) -> None:
        self.targets: list[dict[str, Fraction]] = [{} for _ in self.examples.scaled]
        self.activations = {n.name: activation_of(self.network, n) for n in self.network.neurons}
        for name, column in self.examples.targets.items():
            if self.activations[name].is_threshold:  # refuses a target that it cannot give
                inequalities.sides(self.network, self.network.neuron(name), column)
            for targets, target in zip(self.targets, column.tolist(), strict=True):
                if not math.isnan(target):
                    targets[name] = _as_written(target)
        finer = math.lcm(*(t.denominator for row in self.targets for t in row.values()))
        self.unit, self.step = self.unit * finer, self.step * finer  # so that ηtx is whole too

    def _learn(self, history: History, example: int, epoch: int) -> int:
        before = state = history.state
        targets, mistakes = self.targets[example], 0
        for name, target in targets.items():
            factors = self.factors[name][example].tolist()
            z = Fraction(self._sum(sum(map(mul, factors, before))))
            mistakes += self.activations[name](z) != target
            state = self._moved(state, target, factors)
        self._keep(history, state)
        if self._traces(history):
            inputs, values = self.examples.row(example), map(self._numbers, (before, state))
            history.traced.append(Association(epoch, inputs, targets, *values))
        return mistakes


def _as_written(target: float) -> Fraction:
    """Targets come as floats, in which 1/3 is not quite a third."""
    short = Fraction(target).limit_denominator(SHORT_DENOMINATOR)
    return short if float(short) == target else Fraction(exact(target))
