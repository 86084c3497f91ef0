"""The one loop of training. A learner makes the steps, and a pace says when they are enough."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import numpy as np

from netlang.engine.integers import Array
from netlang.ir.network import Network, Parameter
from netlang.learn.recipe import Recipe
from netlang.progress import progress

# What a training run remembers: its losses, some of its states, and its first updates in full.

FRAMES = 24  # at least this many states are kept, and fewer than twice as many
MOST_TRACED = 100_000  # numbers

Obstacle = Literal[
    "settled", "guessing", "slow", "circling", "inseparable", "unbiased", "constrained"
]


def _itself(network: Network) -> Network:
    return network


@dataclass
class History:
    network_at: Callable[[Any], Network]  # the net that a state stands for
    state: Any = None  # the last
    losses: list[float] = field(default_factory=list)  # for each epoch
    steps: int = 0
    starts: int = 1  # of which this went best
    traced: list[Any] = field(default_factory=list)
    frames: list[tuple[int, Any]] = field(default_factory=list)  # each after so many steps
    obstacle: Obstacle | None = None  # why open-ended training gave up
    path: list[Mapping[Parameter, Any]] = field(default_factory=list)  # of the free numbers
    _next_on_path: int = 0
    _stride: int = 1
    _offered: int = 0

    def __getstate__(self) -> dict[str, Any]:
        """`network_at` cannot be pickled, so each state that was kept becomes its net."""
        frames = [(steps, self.network_at(state)) for steps, state in self.frames]
        nets = {"network_at": _itself, "state": self.network_at(self.state), "frames": frames}
        return vars(self) | nets

    def follow(self, steps: int, values: Callable[[], Mapping[Parameter, Any]]) -> None:
        """Each of the first thousand updates, and then ever fewer."""
        if steps >= self._next_on_path:
            self.path.append(values())
            self._next_on_path = steps + 1 + steps // 1000

    def keep(self, steps: int, state: Callable[[], Any]) -> None:
        """Evenly spaced states, however long the run turns out to be."""
        if self._offered % self._stride == 0:
            self.frames.append((steps, state()))
            if len(self.frames) == 2 * FRAMES:
                self.frames, self._stride = self.frames[::2], 2 * self._stride
        self._offered += 1


# The loop.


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
