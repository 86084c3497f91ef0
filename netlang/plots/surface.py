"""The mean loss at many settings of one or two of a net's numbers, with the others held."""

from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np

from netlang.batch.arrays import Array
from netlang.batch.calls import formula_calls, forward_calls, run
from netlang.batch.predict import outputs_of
from netlang.data.dataset import Dataset
from netlang.interpreter.loss import CROSS_ENTROPY, Loss
from netlang.ir.complete import complete, known_number
from netlang.ir.network import Network, Neuron, Parameter, parameter_in
from netlang.maths.formula import Formula
from netlang.maths.numbers import to_float
from netlang.training.flow import numbers_of

VALUES_AT_ONCE = 2**20


class Surface:
    """Its arrays have a row for each setting, and a column for each row of the data."""

    def __init__(self, network: Network, rows: Dataset, loss: Loss, axes: Sequence[Parameter]):
        self.network, self.rows, self.loss, self.axes = network, rows, loss, axes
        self._net = complete(network)
        moving = set(rows.targets)
        for neuron in network.neurons:
            if any(number in axes for number in numbers_of(neuron)) or moving & {*neuron.sources}:
                moving.add(neuron.name)
        moving.update(*(group for group in network.softmax_groups if moving & {*group}))
        self._moving = [n for n in network.behind(rows.targets) if n.name in moving]
        self._held = dict(zip(network.input_names, rows.floats.T, strict=True))
        needed = [*{s for n in self._moving for s in n.sources} - moving - self._held.keys()]
        if needed:
            self._held.update(zip(needed, outputs_of(network, needed, rows.floats).T, strict=True))
        self.work = len(rows.floats) * sum(1 + len(neuron.sources) for neuron in self._moving)

    def at(self, settings: Array) -> Array:
        """NaN where the loss has no value."""
        size = len(settings) * len(self.rows.floats) * len(self._moving)
        with np.errstate(all="ignore"):
            pieces = np.array_split(settings, min(len(settings), 1 + size // VALUES_AT_ONCE))
            losses = np.concatenate([self._mean_loss(piece) for piece in pieces])
        return np.where(abs(losses) < 1e300, losses, np.nan)

    def _mean_loss(self, settings: Array) -> Array:
        shape = len(settings), len(self.rows.floats)
        numbers = {axis: settings[:, [i]] for i, axis in enumerate(self.axes)}
        values, sums = dict(self._held), dict[str, Array]()
        for _, column in groupby(self._moving, lambda neuron: neuron.column):
            neurons = list(column)
            sums |= {n.name: self._sum(n, values, numbers, shape) for n in neurons}
            for group in {neuron.softmax or (neuron.name,) for neuron in neurons}:
                neuron, z = self._net.neuron(group[0]), np.array([sums[name] for name in group])
                run(forward_calls(neuron.activation, bool(neuron.softmax), z, z))
                values.update(zip(group, z, strict=True))
        total = np.zeros(shape)
        for name, t in self.rows.targets.items():
            if self.loss == CROSS_ENTROPY:
                term = self._cross_entropy(name, t, sums)
            else:
                term = _worked_out(self.loss.formula, {"t": t, "o": values[name]}, shape)
            total += np.where(np.isnan(t), 0, term)
        return np.asarray(total.mean(axis=1))

    def _sum(
        self,
        neuron: Neuron,
        values: Mapping[str, Array],
        numbers: Mapping[Parameter, Array],
        shape: tuple[int, int],
    ) -> Array:
        if neuron.formula is not None:
            scope = {source: values[source] for source in neuron.sources}
            for name in neuron.named_in_formula():
                scope[name] = numbers.get(name, np.array(to_float(self.network.named[name])))
            return _worked_out(neuron.formula, scope, shape)
        total = np.zeros(shape)
        for slot, value in neuron.slots():
            key, sign = parameter_in(slot, value)
            if key in numbers:
                weight = sign * numbers[key]
            else:
                weight = np.array(to_float(known_number(value, self.network)))
            total += weight if slot.source is None else weight * values[slot.source]
        if neuron.activation and neuron.activation.is_threshold:
            return total.round(12)  # in floats, 0.1 + 0.2 − 0.3 would fire
        return total

    def _cross_entropy(self, name: str, t: Array, sums: Mapping[str, Array]) -> Array:
        """From the sums, since an output that has rounded to 0 has no logarithm."""
        z, group = sums[name], self.network.neuron(name).softmax
        if not group:
            return np.asarray(np.logaddexp(0, z) - t * z)
        return np.asarray(t * (np.logaddexp.reduce([sums[other] for other in group]) - z))


def _worked_out(formula: Formula, scope: Mapping[str, Array], shape: tuple[int, int]) -> Array:
    result = np.empty(shape)
    spread = {name: np.broadcast_to(values, shape) for name, values in scope.items()}
    run(formula_calls(formula, spread, result))
    return result
