"""The multiclass perceptron rule, for a layer under argmax, in exact arithmetic."""

from operator import mul
from typing import NamedTuple

import numpy as np

from netlang.batch.arrays import Array
from netlang.errors import error
from netlang.ir.network import Parameter
from netlang.maths.numbers import Number
from netlang.solver import inequalities
from netlang.training.history import History
from netlang.training.perceptron import Perceptron

UNASKED = -1  # in place of a class, on a row that asks nothing of the layer


class Choice(NamedTuple):
    """The layer on one example."""

    epoch: int
    inputs: list[Number]
    scores: list[Number]
    chosen: str
    target: str
    before: dict[Parameter, Number]
    after: dict[Parameter, Number]


class Multiclass(Perceptron):
    """On a mistake, the row of the right class gains ηx, and that of the chosen class loses it."""

    def _prepare(self) -> None:
        self.classes = classes_of(self.network.outputs, self.examples.targets)
        self.rows = np.stack([self.factors[name] for name in self.network.outputs], axis=1)

    def _learn(self, history: History, example: int, epoch: int) -> int:
        before = state = history.state
        factors, target = self.rows[example].tolist(), self.classes[example]
        if target == UNASKED:
            return 0
        sums = [sum(map(mul, own, before)) for own in factors]
        chosen = sums.index(max(sums))
        if chosen != target:
            state = self._moved(self._moved(before, 1, factors[target]), -1, factors[chosen])
            self._keep(history, state)
        if self._traces(history):
            names, scores = self.network.outputs, list(map(self._sum, sums))
            inputs, values = self.examples.row(example), map(self._numbers, (before, state))
            history.traced.append(
                Choice(epoch, inputs, scores, names[chosen], names[target], *values)
            )
        return int(chosen != target)

    def _system(self, free: list[Parameter]) -> inequalities.System:
        """The right class must beat each class before it, and at least equal each one after."""
        loose = self.network.bind(dict.fromkeys(free))
        neurons = list(map(loose.neuron, loose.outputs))
        matrices, scale = inequalities.sums(loose, neurons, self.columns, free)
        sums = np.stack(matrices, axis=1)
        is_rival = np.arange(len(neurons)) != self.classes[:, None]
        example, rival = np.nonzero(is_rival & (self.classes != UNASKED)[:, None])
        target = self.classes[example]
        leads = sums[example, target] - sums[example, rival]
        neuron = np.array([loose.index[name] for name in loose.outputs])[target]
        is_on = np.ones(len(leads), bool)
        return inequalities.System(free, scale, leads, rival < target, is_on, example, neuron)


def classes_of(outputs: tuple[str, ...], targets: dict[str, Array]) -> Array:
    """For each row, the position of the output that is to be 1."""
    unknown = np.full_like(next(iter(targets.values())), np.nan)
    wanted = np.column_stack([targets.get(name, unknown) for name in outputs])
    is_open, is_named = np.isnan(wanted), (wanted == 1).any(axis=1, keepdims=True)
    candidates = np.where(is_named, wanted == 1, is_open)  # all the others may be given as 0
    is_asked = ~is_open.all(axis=1)
    is_sound = (candidates.sum(axis=1) == 1) & (is_open | (wanted == 0) | (wanted == 1)).all(axis=1)
    if (faults := np.flatnonzero(is_asked & ~is_sound)).size:
        message = f"argmax picks one class, but the targets of row {faults[0] + 1} do not name one"
        raise error(message, hint="on each row, expect one output to be 1 and the others 0")
    return np.where(is_asked, candidates.argmax(axis=1), UNASKED)
