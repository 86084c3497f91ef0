"""The one loop of training. A learner makes the steps, and a pace says when they are enough."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from netlang.engine.integers import Array
from netlang.ir.network import Network
from netlang.progress import progress
from netlang.training.history import History
from netlang.training.recipe import Recipe


class Learner(Protocol):
    steps: int

    @property
    def state(self) -> Any: ...
    def network_at(self, state: Any) -> Network: ...
    def numbers(self) -> dict[Any, Any]: ...
    def epoch(self, order: Array, after_step: Callable[[Array], None] | None) -> Array: ...


class Pace:
    def is_done(self, history: History) -> bool:
        """Asked before each epoch of open-ended training."""
        return history.obstacle is not None

    def after_step(self, rows: Array) -> None:
        """Told of each update, if it `watches_steps`."""

    def follow(self, losses: Array, history: History) -> None:
        """Told of each epoch. It records the loss, and any obstacle."""
        history.losses.append(losses.sum().item())

    watches_steps = False


def run(learner: Learner, pace: Pace, recipe: Recipe, rows: int, history: History) -> None:
    def after_step(batch: Array) -> None:
        pace.after_step(batch)
        if recipe.keeps_path:
            history.follow(learner.steps, learner.numbers)

    history.keep(0, learner.state.copy)
    watcher = after_step if recipe.keeps_path or pace.watches_steps else None
    with np.errstate(all="ignore"), progress("training", recipe.epochs, "epochs") as advance:
        for order in recipe.orders(rows):
            if recipe.is_open_ended and pace.is_done(history):
                break
            losses = learner.epoch(order, watcher)
            history.state, history.steps = learner.state, learner.steps
            pace.follow(losses, history)
            advance(1)
    if not recipe.is_open_ended:
        history.obstacle = None
