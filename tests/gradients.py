"""The gradient of one step of training, by the exact pass and by the compiled one."""

import numpy as np

from netlang.engine.forward import Program
from netlang.engine.gradient import Question, answer
from netlang.formats.data.dataset import Dataset
from netlang.learn.in_floats import InFloats
from netlang.learn.recipe import Recipe
from netlang.learn.step import BACKPROPAGATION
from netlang.learn.unknowns import absent_biases
from netlang.maths.numbers import exact


def exactly(network, rows, targets, loss, frozen):
    """Summed over the rows. `targets` has a dict for each."""
    total = {key: 0.0 for key in network.parameters if key not in frozen}
    for row, asked in zip(rows, targets, strict=True):
        if asked:
            evaluation = Program(network).run(list(map(exact, row)))
            found = answer(Question(network, tuple(asked), loss), evaluation, asked).gradient
            total = {key: slope + float(found.numbers[key]) for key, slope in total.items()}
    return total


def in_floats(network, rows, targets, loss, frozen):
    """With a rate of one for each row, a step moves each number by just that much."""
    names = {name for asked in targets for name in asked}
    columns = {x: np.array([asked.get(x, np.nan) for asked in targets], float) for x in names}
    held = frozenset(frozen) | absent_biases(network)
    recipe = Recipe(BACKPROPAGATION, True, len(rows), held, loss, shuffle=False, batch=len(rows))
    learner = InFloats(network, Dataset(np.array(rows, float), None, columns), recipe)
    before = learner.numbers()
    with np.errstate(all="ignore"):
        learner.epoch(np.arange(len(rows)), None)
    return {key: before[key] - after for key, after in learner.numbers().items()}
