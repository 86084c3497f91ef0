"""Gradient descent, tuned: the epochs, the updates, and when to stop."""

import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import cache
from typing import NamedTuple

import numpy as np

from netlang.batch.arrays import Array
from netlang.batch.calls import Call, formula_calls, run
from netlang.batch.predict import outputs_of
from netlang.data.dataset import Dataset
from netlang.errors import NetlangError, error
from netlang.interpreter.loss import CROSS_ENTROPY, SQUARED, o, t
from netlang.ir.complete import complete
from netlang.ir.network import Network, Parameter
from netlang.ir.softmax import with_formulas_apart
from netlang.maths.formula import Variable, substituted
from netlang.maths.numbers import exact, to_float
from netlang.options.hosts import spelt
from netlang.progress import progress
from netlang.training.backpropagation import Passes, judged
from netlang.training.choices import patience_for, with_live_outputs
from netlang.training.domains import NoValue, after_steps
from netlang.training.history import MOST_TRACED, History
from netlang.training.matrices import Matrices
from netlang.training.recipe import Recipe
from netlang.training.schedule import Slowing, Steady
from netlang.training.trace import Checkpoint, worked_updates
from netlang.training.updates import Updates

TINY = Decimal("1e-300")  # keeps a logarithm finite
# Only short numbers add up to exactly 0, and each update makes a weight longer. So the search for
# ties ends with the first epoch after this many updates that meets none.
EXACT_STEPS = 200

# Words a fault, given the net at that time, the row, and the number of updates so far.
Explain = Callable[[NoValue, Network, int, int], Exception]


class Batch(NamedTuple):
    """Views of an epoch's arrays, and the update that reads one and fills the other."""

    given: Array
    outputs: Array
    passes: Passes
    calls: list[Call]


class Descent:
    def __init__(
        self,
        network: Network,
        data: Dataset,
        recipe: Recipe,
        explain: Explain,
        gains: Mapping[str, float],
    ) -> None:
        """`gains` are what the targets have been multiplied by."""
        self.network, self.data, self.recipe, self.explain = network, data, recipe, explain
        if recipe.is_chosen and recipe.loss == SQUARED:
            network = with_live_outputs(network, data)
        apart, constants = with_formulas_apart(network)
        self.net = net = Matrices(complete(apart), recipe.frozen | constants, data.targets)
        self.judged, self.loss = judged(net, data.targets), recipe.loss
        self.units = np.array([gains.get(name, 1.0) ** -2 for name in self.judged])
        gaps = np.full(len(data.floats), np.nan)
        targets = np.array([data.targets.get(name, gaps) for name in self.judged])
        self.has_gaps = bool(np.isnan(targets).any())
        given = [targets, data.floats.T]
        if net.features:
            given.append(outputs_of(apart, net.features, data.floats).T)
        self.given = np.ascontiguousarray(np.vstack(given))
        self.start = net.by_parameter(net.weights)
        self.updates = Updates(net, recipe.update_rule())
        self.passes = cache(lambda size: Passes(net, self.judged, size, self.loss, self.has_gaps))
        self.finds_ties = not recipe.is_chosen  # nobody works that out on paper
        self.checkpoints: list[Checkpoint] = []
        numbers = net.weights.size + (net.ones[-1] + 1) * min(recipe.batch, len(gaps))
        self.most_traced = math.ceil(MOST_TRACED / numbers) if recipe.trace else 0
        self._order = np.arange(0)

    def network_at(self, weights: Array) -> Network:
        found = self.net.by_parameter(weights).items()
        # Adding 0.0 turns −0.0 into 0.0.
        return self.network.bind({key: exact(w + 0.0) for key, w in found if w != self.start[key]})

    def train(self, is_done: Callable[[Network], bool] | None) -> History:
        """`is_done` is slow, so it is asked ever more rarely."""
        recipe, history = self.recipe, History(self.network_at, self.net.weights)
        history.keep(0, history.state.copy)
        next_look, largest_unit = 0, float(self.units.max())
        with np.errstate(all="ignore"), progress("training", recipe.epochs, "epochs") as advance:
            pace = self._pace(has_aim=is_done is not None)
            for epoch, order in enumerate(recipe.orders(len(self.data.floats))):
                if recipe.is_open_ended and is_done and epoch >= next_look:
                    next_look = epoch + 1 + epoch // 10
                    try:
                        if is_done(self.network_at(history.state)):
                            break
                    except NetlangError as fault:
                        raise after_steps(fault, history.steps) from None
                self.updates.state["η"][...] = pace.rate
                self.updates.state["λ"][...] = pace.decay
                losses = self._epoch(order, history)
                history.losses.append(float(losses.dot(self.units)))
                if not abs(history.losses[-1]) < 1e12 * (largest_unit + abs(history.losses[0])):
                    raise self._divergence(epoch + 1)
                advance(1)
                pace.follow(sum(losses.tolist()), history.steps)
                if recipe.is_open_ended and pace.obstacle:
                    history.obstacle = pace.obstacle
                    break
        if not np.isfinite(history.state).all():
            raise self._divergence(len(history.losses))
        if self.checkpoints:
            history.traced += worked_updates(self.network, self.data, recipe, self.checkpoints)
        return history

    def _pace(self, has_aim: bool) -> Steady | Slowing:
        if not self.recipe.is_chosen:
            return Steady(self.recipe, has_aim)
        targets = self.given[: len(self.judged)]
        self._losses = np.empty_like(targets)
        run(self._calls_for_losses(targets, targets.mean(axis=1, keepdims=True)))
        guess = float(self._losses.mean(axis=1).sum())
        return Slowing(
            self.recipe,
            self.net.weights,
            patience_for(self.network, self.recipe, len(self.data.floats)),
            guess,
        )

    def _divergence(self, epoch: int) -> Exception:
        recipe = self.recipe
        hint = f"try {spelt('rate', float(f'{to_float(recipe.rate) / 10:g}'))}"
        if recipe.is_chosen and recipe.optimizer == "sgd":
            hint = "give no optimizer or momentum, so that Adam is chosen"
        elif recipe.is_chosen:
            hint = "start from other numbers, or give the data in units that bring it nearer to 1"
        elif recipe.has_data and not recipe.trace:
            hint += ", or give no rate, so that one is chosen"
        elif not recipe.scale:
            hint += f", or {spelt('scale', True)} if the inputs are large"
        return error(f"the weights grew without bound in epoch {epoch:,}", hint=hint)

    def _no_value(self, fault: NoValue, row: int, steps: int) -> Exception:
        if not np.isfinite(self.net.weights).all():
            return self._divergence(steps // len(self._batches) + 1)
        return self.explain(fault, self.network_at(self.net.weights), row, steps)

    def _epoch(self, order: Array, history: History) -> Array:
        """Each judged neuron's mean loss, with each example's taken as it was met."""
        if len(order) != len(self._order):
            self._lay_out(len(order))
        if order is not self._order:
            self.given.take(order, 1, self._given, "clip")
            self._order = order
        to_trace, keeps_path = self.most_traced - len(self.checkpoints), self.recipe.keeps_path
        for step, (given, outputs, passes, calls) in enumerate(self._batches):
            passes.given[:] = given
            try:
                run(calls)
            except NoValue as fault:
                row = order[step * self.recipe.batch + fault.example]
                raise self._no_value(fault, row, history.steps + step) from None
            outputs[:] = passes.outputs
            if keeps_path:
                history.follow(history.steps + step, self._free_numbers)
            if step < to_trace:
                rows = order[step * self.recipe.batch :][: self.recipe.batch].tolist()
                self.checkpoints.append(Checkpoint(rows, self._free_numbers()))
        history.steps += len(self._batches)
        if len(self.network.inputs) <= 2:  # only such a net can be animated
            history.keep(history.steps, self.net.weights.copy)
        run(self._loss_calls)
        if self.has_gaps:
            self._losses[np.isnan(self._given[: len(self.judged)])] = 0
        losses: Array = np.add.reduce(self._losses, 1) / len(order)
        if self.finds_ties and history.steps >= EXACT_STEPS:
            self._review_ties()
        return losses

    def _free_numbers(self) -> dict[Parameter, float]:
        return self.net.by_parameter(self.net.weights)

    def _review_ties(self) -> None:
        records = [batch.passes.has_tied for batch in (self._batches[0], self._batches[-1])]
        self.finds_ties = any(record.any() for record in records)
        for record in records:
            record.fill(False)
        if not self.finds_ties:
            self._order = np.arange(0)  # so the next epoch is laid out anew

    def _lay_out(self, count: int) -> None:
        """Rows are copied into the same array each epoch, so the batches' views are made once."""
        self._given = np.empty((len(self.given), count))
        outputs, self._losses = np.empty((2, len(self.judged), count))
        self._loss_calls = self._calls_for_losses(self._given[: len(self.judged)], outputs)
        calls = cache(self._calls_for_update)
        self._batches = []
        for start in range(0, count, self.recipe.batch):
            size = min(self.recipe.batch, count - start)
            views = self._given[:, start : start + size], outputs[:, start : start + size]
            self._batches.append(Batch(*views, self.passes(size), calls(size)))

    def _calls_for_update(self, size: int) -> list[Call]:
        return [*self.passes(size).calls(self.finds_ties), *self.updates.calls(size)]

    def _calls_for_losses(self, targets: Array, outputs: Array) -> list[Call]:
        formula = self.loss.formula
        alone = np.array([[float(not self.network.neuron(name).softmax)] for name in self.judged])
        if self.loss == CROSS_ENTROPY:
            formula = substituted(formula, {"o": o + TINY})
            if alone.any():  # outside a softmax, an output o stands for two classes: o and 1 − o
                formula += Variable("alone") * substituted(formula, {"t": 1 - t, "o": 1 - o})
        return formula_calls(formula, {"t": targets, "o": outputs, "alone": alone}, self._losses)
