"""The mean loss at many settings of one or two of a net's numbers, with the others held."""

from collections.abc import Sequence

import numpy as np

from netlang.data.dataset import Dataset
from netlang.engine.code import compiled
from netlang.engine.integers import Array
from netlang.engine.loss import Loss, term_in_net
from netlang.engine.predict import outputs_of
from netlang.ir.complete import complete, variable_for
from netlang.ir.lowering import lowered
from netlang.ir.network import Network, Parameter
from netlang.maths.equations import Equation, depending_on, made_up, needed_for
from netlang.maths.formula import Variable, apply, names_in, parts
from netlang.maths.numbers import to_float
from netlang.maths.primitives import if_
from netlang.training.guards import meeting_thresholds

VALUES_AT_ONCE = 2**20
LOSS = made_up("loss")


class Surface:
    """Its arrays have a row for each setting, and a column for each row of the data."""

    def __init__(self, network: Network, rows: Dataset, loss: Loss, axes: Sequence[Parameter]):
        self.network, self.rows, self.loss, self.axes = network, rows, loss, axes
        moved = [variable_for(axis, network) for axis in axes]
        equations = meeting_thresholds(lowered(complete(network, set(axes))))
        given = {name: np.array(to_float(x)) for name, x in network.params if name not in moved}
        given |= dict(zip(network.input_names, rows.floats.T, strict=True))

        terms = []
        for name, targets in rows.targets.items():
            t = Variable(made_up("target", name))
            terms.append(if_(apply("==", t, t), term_in_net(loss, network.neuron(name), t), 0))
            given[t.name] = targets  # a gap is nan, which alone is unequal to itself

        # A neuron that stays as it is, and has no target, is worked out once.
        moving = depending_on(moved, equations).union(rows.targets)
        held = [n.name for n in network.behind(rows.targets) if n.name not in moving]
        if held:
            given |= dict(zip(held, outputs_of(network, held, rows.floats).T, strict=True))
        equations = [each for each in equations if each.name not in given]
        equations = needed_for([LOSS], [*equations, Equation(LOSS, apply("+", *terms))])
        used = {name for each in equations for name in names_in(each.formula)}
        self._given = {name: values for name, values in given.items() if name in used}
        self._losses = compiled(equations, [*moved, *self._given], [LOSS])
        self._size = len(rows.floats) * len(equations)
        self.work = len(rows.floats) * sum(1 for x in equations for _ in parts(x.formula)) // 2

    def at(self, settings: Array) -> Array:
        """NaN where the loss has no value."""
        count = min(len(settings), 1 + len(settings) * self._size // VALUES_AT_ONCE)
        with np.errstate(all="ignore"):
            losses = np.concatenate([self._mean(each) for each in np.array_split(settings, count)])
        return np.where(abs(losses) < 1e300, losses, np.nan)

    def _mean(self, settings: Array) -> Array:
        (losses,) = self._losses(*settings.T[:, :, None], *self._given.values())
        return np.asarray(np.broadcast_to(losses, (len(settings), len(self.rows.floats))).mean(1))
