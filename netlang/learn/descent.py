"""Gradient descent: the epochs, the updates, and when to stop."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from netlang.errors import error
from netlang.interpreter.arrays import Array
from netlang.ir.network import Network, Parameter
from netlang.ir.numbers import exact, to_float
from netlang.learn.dataset import Dataset
from netlang.learn.gradients import Gradients, Passes
from netlang.learn.history import MOST_TRACED, History
from netlang.learn.recipe import Recipe
from netlang.progress import progress

# The loss has settled when so many updates, or ten epochs, improve it by less than this share.
PATIENCE, PROGRESS = 8_000, 0.002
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
        self.net = net = Gradients(network, data.targets, recipe.frozen)
        blank = np.full(len(data.floats), np.nan)
        targets = np.column_stack([data.targets.get(name, blank) for name in net.aimed])
        self.targets, self.mask = np.nan_to_num(targets), ~np.isnan(targets)
        self.is_masked, self.is_entropy = not self.mask.all(), recipe.loss == "cross-entropy"
        self.is_sigmoid = np.array([not network.neuron(name).softmax for name in net.aimed])[
            :, None
        ]
        self.start = net.of_parameters(net.weights)
        self.velocity = np.zeros_like(net.weights)
        self.passes = cache(lambda size: net.passes(size, self.is_entropy))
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
        net, recipe, velocity = self.net, self.recipe, self.velocity
        weights, gradient, momentum = net.weights, net.gradient, recipe.momentum
        is_filmed = self.inputs.shape[1] <= 2
        for passes, rate, inputs, targets, mask, outputs in self._batches:
            passes.inputs[:] = inputs
            is_traced = (
                recipe.trace
                and len(history.traced) * (len(weights) + passes.values.size) < MOST_TRACED
            )
            passes.forward(sums := np.empty_like(passes.values) if is_traced else None)
            passes.backward(targets, mask, outputs)
            if sums is not None:
                slopes, old = (
                    net.of_parameters(gradient / inputs.shape[1]),
                    net.of_parameters(weights),
                )
            gradient *= rate
            if momentum:
                velocity *= momentum
                velocity += gradient
            weights -= velocity if momentum else gradient
            if sums is not None:
                changes = {
                    k: (slopes[k], old[k], new) for k, new in net.of_parameters(weights).items()
                }
                history.traced.append(
                    Update(self._passes(passes, sums, targets, mask, outputs), changes)
                )
        history.steps += len(self._batches)
        if is_filmed:
            history.keep(history.steps, weights.copy)
        return self._loss(*self._whole) / len(order)

    def _arrange(self, order: Array) -> None:
        """Rows are copied into the same arrays each epoch, so the batches' views are made once."""
        sources = self.inputs, self.targets, self.mask
        if self._order is None or len(order) != len(self._order):
            self._rows = [np.empty((len(order), a.shape[1]), a.dtype) for a in sources]
            inputs, targets, mask = (array.T for array in self._rows)
            outputs, size = np.empty(targets.shape), self.recipe.batch
            self._whole = outputs, targets, mask if self.is_masked else None
            self._batches = []
            for start in range(0, len(order), size):
                part, count = np.s_[:, start : start + size], min(size, len(order) - start)
                views = (
                    inputs[part],
                    targets[part],
                    mask[part] if self.is_masked else None,
                    outputs[part],
                )
                self._batches.append(
                    (self.passes(count), to_float(self.recipe.rate) / count, *views)
                )
        for source, rows in zip(sources[: 2 + self.is_masked], self._rows, strict=False):
            source.take(order, 0, rows, "clip")
        self._order = order

    def _loss(self, outputs: Array, targets: Array, mask: Array | None) -> float:
        if not self.is_entropy:
            errors = outputs - targets if mask is None else (outputs - targets) * mask
            return float(np.vdot(errors, errors)) / 2
        logs = targets * np.log(outputs + 1e-300)
        if self.is_sigmoid.any():
            logs += self.is_sigmoid * (1 - targets) * np.log(1 - outputs + 1e-300)
        return -float((logs if mask is None else logs * mask).sum())

    def _passes(
        self, passes: Passes, sums: Array, targets: Array, mask: Array | None, outputs: Array
    ) -> list[Pass]:
        found, rows = [], {n.name: self.net.row[n.name] for n in self.network.neurons}
        for i in range(targets.shape[1]):
            one = np.s_[:, i : i + 1]
            wanted = {
                n: t
                for j, (n, t) in enumerate(zip(self.net.aimed, targets[:, i].tolist(), strict=True))
                if mask is None or mask[j, i]
            }
            z, a, delta = (array[:, i].tolist() for array in (sums, passes.values, passes.deltas))
            loss = self._loss(outputs[one], targets[one], None if mask is None else mask[one])
            neurons = {name: (z[row], a[row], delta[row]) for name, row in rows.items()}
            found.append(Pass(passes.inputs[:, i].tolist(), wanted, loss, neurons))
        return found
