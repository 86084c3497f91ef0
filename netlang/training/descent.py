"""Gradient descent: the epochs, the updates, and when to stop."""

import math
from collections.abc import Callable
from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from netlang.batch.arrays import ONE, Array, Call, run
from netlang.data.dataset import Dataset
from netlang.errors import error
from netlang.ir.network import Network, Parameter
from netlang.maths.numbers import exact, to_float
from netlang.progress import progress
from netlang.training.backpropagation import Passes
from netlang.training.history import MOST_TRACED, History
from netlang.training.matrices import Matrices
from netlang.training.recipe import Recipe

# The loss has settled when so many updates, or ten epochs, improve it by less than this share.
PATIENCE, PROGRESS = 8_000, 0.002
TINY = np.array(1e-300)  # keeps a logarithm finite
MOST_STEPS = 3_000_000


class Pass(NamedTuple):
    """One example, there and back."""

    inputs: list[float]
    targets: dict[str, float]
    loss: float
    neurons: dict[str, tuple[float, float, float]]  # the sum, the output and δ


class Update(NamedTuple):
    passes: list[Pass]
    changes: dict[Parameter, tuple[float, float, float]]  # the gradient, the old and the new


class Descent:
    def __init__(self, network: Network, data: Dataset, recipe: Recipe) -> None:
        self.network, self.inputs, self.recipe = network, data.floats, recipe
        self.net = net = Matrices(network, data.targets, recipe.frozen)
        blank = np.full(len(data.floats), np.nan)
        targets = np.column_stack([data.targets.get(name, blank) for name in net.aimed])
        self.is_masked, self.is_entropy = (
            bool(np.isnan(targets).any()),
            recipe.loss == "cross-entropy",
        )
        parts = [*[~np.isnan(targets)] * self.is_masked, np.nan_to_num(targets), data.floats]
        self.given = np.hstack(parts).T.copy()  # a column for each example, as `Passes` takes them
        self.is_sigmoid = np.array([not network.neuron(name).softmax for name in net.aimed])
        self.start = net.of_parameters(net.weights)
        self.velocity = np.zeros_like(net.weights)
        self.passes = cache(lambda size: Passes(net, size, self.is_entropy, self.is_masked))
        self.calls = cache(lambda size: self.passes(size).calls + self._update(size))
        self._order: Array | None = None

    def network_at(self, weights: Array) -> Network:
        moved = self.net.of_parameters(weights).items()
        return self.network.bind({k: exact(v + 0.0) for k, v in moved if v != self.start[k]})

    def train(self, is_done: Callable[[Network], bool] | None) -> History:
        """`is_done` is slow, so it is asked ever more rarely."""
        recipe, history = self.recipe, History(self.network_at, self.net.weights)
        history.keep(0, history.state.copy)
        best, best_at, next_look = math.inf, (0, 0), 0
        with np.errstate(all="ignore"), progress("training", recipe.epochs, "epochs") as advance:
            for epoch, order in enumerate(recipe.orders(len(self.inputs))):
                if recipe.is_open_ended and is_done and epoch >= next_look:
                    next_look = epoch + 1 + epoch // 10
                    if is_done(self.network_at(history.state)):
                        break
                history.losses.append(loss := self._epoch(order, history))
                if not loss < 1e12 * (1 + history.losses[0]):
                    raise self._divergence(epoch + 1)
                advance(1)
                if not recipe.is_open_ended:
                    continue
                if loss < best - PROGRESS * (best if is_done else history.losses[0]) or not epoch:
                    best, best_at = loss, (epoch, history.steps)
                elif epoch > best_at[0] + 10 and history.steps > best_at[1] + PATIENCE:
                    history.obstacle = "settled"
                if history.obstacle or history.steps > MOST_STEPS:
                    history.obstacle = history.obstacle or "slow"
                    break
        if not np.isfinite(history.state).all():
            raise self._divergence(len(history.losses))
        return history

    def _divergence(self, epoch: int) -> Exception:
        hint = f"try --rate {to_float(self.recipe.rate) / 10:g}, or --scale if the inputs are large"
        return error(f"the weights grew without bound in epoch {epoch:,}", hint=hint)

    def _epoch(self, order: Array, history: History) -> float:
        """The mean loss, with each example's taken as it was met."""
        if order is not self._order:
            self._arrange(order)
        is_traced = self.recipe.trace
        for passes, rows, outputs, calls in self._batches:
            passes.given[:] = rows
            if (
                is_traced
                and len(history.traced) * (self.net.weights.size + passes.values.size) < MOST_TRACED
            ):
                history.traced.append(self._traced(passes))
            else:
                run(calls)
            outputs[:] = passes.outputs
        history.steps += len(self._batches)
        if self.inputs.shape[1] <= 2:
            history.keep(history.steps, self.net.weights.copy)
        return self._loss() / len(order)

    def _update(self, size: int) -> list[Call]:
        weights, gradient, velocity = self.net.weights, self.net.gradient, self.velocity
        calls: list[Call] = [
            (np.multiply, (gradient, np.array(to_float(self.recipe.rate) / size), gradient))
        ]
        if not self.recipe.momentum:
            return [*calls, (np.subtract, (weights, gradient, weights))]
        calls.append((np.multiply, (velocity, np.array(self.recipe.momentum), velocity)))
        return [
            *calls,
            (np.add, (velocity, gradient, velocity)),
            (np.subtract, (weights, velocity, weights)),
        ]

    def _arrange(self, order: Array) -> None:
        """Rows are copied into the same array each epoch, so the batches' views are made once."""
        if self._order is None or len(order) != len(self._order):
            size, self._batches = self.recipe.batch, []
            self._rows = np.empty((len(self.given), len(order)))
            self._outputs = np.empty((len(self.net.aimed), len(order)))
            for start in range(0, len(order), size):
                rows, outputs = (a[:, start : start + size] for a in (self._rows, self._outputs))
                count = rows.shape[1]
                self._batches.append((self.passes(count), rows, outputs, self.calls(count)))
        self.given.take(order, 1, self._rows, "clip")
        self._order = order
        self._loss = self._loss_of(self._rows, self._outputs)

    def _loss_of(self, rows: Array, outputs: Array) -> Callable[[], float]:
        """The total loss of whatever stands in `outputs` when it is called."""
        count = len(outputs)
        targets, mask = rows[count * self.is_masked :][:count], rows[:count]
        if not self.is_entropy:
            scale = mask if self.is_masked else ONE
            return lambda: float(np.vdot(errors := (outputs - targets) * scale, errors)) / 2
        # A sigmoid stands for two classes, whose probabilities are a and 1 − a.
        ons = targets * mask if self.is_masked else targets
        if not self.is_sigmoid.any():
            return lambda: -float(np.vdot(ons, np.log(outputs + TINY)))
        offs = ((mask if self.is_masked else 1) - ons) * self.is_sigmoid[:, None]
        return lambda: (
            -float(
                np.vdot(ons, np.log(outputs + TINY)) + np.vdot(offs, np.log(ONE - outputs + TINY))
            )
        )

    def _traced(self, passes: Passes) -> Update:
        """One update, with a look at every number on the way."""
        net, size = self.net, passes.values.shape[1]
        run(passes.calls)
        sums = np.zeros_like(passes.values)
        for block in net.blocks:
            sums[block.rows] = block.weights @ passes.values[block.sources]
        sums[passes.is_tied] = 0
        slopes, old = net.of_parameters(net.gradient / size), net.of_parameters(net.weights)
        run(self._update(size))
        changes = {k: (slopes[k], old[k], new) for k, new in net.of_parameters(net.weights).items()}
        found, rows = [], {n.name: net.row[n.name] for n in self.network.neurons}
        for i in range(size):
            asked = passes.mask[:, i] if self.is_masked else np.ones(len(net.aimed))
            wanted = dict(
                compress(zip(net.aimed, passes.targets[:, i].tolist(), strict=True), asked)
            )
            z, a, delta = (array[:, i].tolist() for array in (sums, passes.values, passes.deltas))
            loss = self._loss_of(passes.given[:, [i]], passes.outputs[:, [i]])()
            neurons = {name: (z[row], a[row], delta[row]) for name, row in rows.items()}
            found.append(Pass(a[: self.inputs.shape[1]], wanted, loss, neurons))
        return Update(found, changes)
