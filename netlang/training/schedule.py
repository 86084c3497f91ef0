"""How the rate and the weight decay follow the loss, and when more training does not help."""

import math
from typing import NamedTuple

from netlang.batch.arrays import Array
from netlang.interpreter.loss import CROSS_ENTROPY
from netlang.maths.numbers import to_float
from netlang.training.history import Obstacle
from netlang.training.recipe import Recipe

# At a steady rate, the loss has settled when so many updates, or ten epochs, improve it by less
# than this share.
PATIENCE, PROGRESS = 8_000, 0.002
MOST_STEPS = 3_000_000


class Steady:
    """The textbook's way. With expectations as its aim, it goes on while the loss falls at all."""

    def __init__(self, recipe: Recipe, has_aim: bool) -> None:
        self.rate, self.decay, self.has_aim = to_float(recipe.rate), recipe.decay, has_aim
        self.obstacle: Obstacle | None = None
        self.first = self.best = math.nan
        self.epochs = self.best_epoch = self.best_step = 0

    def follow(self, loss: float, steps: int) -> None:
        """Is told each epoch's loss, and the number of updates so far."""
        self.epochs += 1
        if self.epochs == 1:
            self.first = loss
        least_gain = PROGRESS * abs(self.best if self.has_aim else self.first)
        if self.epochs == 1 or loss < self.best - least_gain:
            self.best, self.best_epoch, self.best_step = loss, self.epochs, steps
        if self.epochs > self.best_epoch + 10 and steps > self.best_step + PATIENCE:
            self.obstacle = "settled"
        elif steps > MOST_STEPS:
            self.obstacle = "slow"


class Patience(NamedTuple):
    updates: int  # in a round, at least
    gain: float  # a round must lower the loss by this share,
    floor: float  # and by this much
    stalls: int  # so many rounds that do not end the training


FLEXIBLE = Patience(updates=30, gain=0.02, floor=1e-5, stalls=3)
RIGID = Patience(updates=50, gain=0.001, floor=0, stalls=8)
CLASS_FLOOR = 0.002
PLATEAU, WAIT, CUT = 0.7, 600, 3


class Slowing:
    """Training goes in rounds of whole epochs. A round that gains too little lowers the rate."""

    def __init__(self, recipe: Recipe, weights: Array, is_flexible: bool) -> None:
        self.recipe, self.weights = recipe, weights
        self.patience = FLEXIBLE if is_flexible else RIGID
        if recipe.loss == CROSS_ENTROPY:  # which falls for ever once the classes are apart
            self.patience = self.patience._replace(floor=CLASS_FLOOR if is_flexible else 1e-4)
        self.rate, self.decay = to_float(recipe.rate), recipe.decay
        self.stalls, self.best, self.first = 0, math.inf, math.nan
        self.losses: list[float] = []  # of this round's epochs
        self.steps, self.start = 0, weights.copy()  # when it began

    @property
    def obstacle(self) -> Obstacle | None:
        if self.stalls >= self.patience.stalls:
            return "settled"
        return "slow" if self.steps > MOST_STEPS else None

    def follow(self, loss: float, steps: int) -> None:
        self.losses.append(loss)
        if self.obstacle == "settled" or steps < self.steps + self.patience.updates:
            return
        loss = sum(self.losses) / len(self.losses)
        if not self.steps:
            self.first = loss
        is_hurrying = abs(self.weights - self.start).max() > 0.9 * self.rate * (steps - self.steps)
        if loss < self.best and is_hurrying:
            self.rate *= 2
        elif loss < self.best - max(self.patience.gain * abs(loss), self.patience.floor):
            pass
        elif loss < PLATEAU * self.first or steps > WAIT:
            self.stalls += 1
            self.rate /= CUT
        self.best = min(self.best, loss)
        if self.recipe.decay_per_loss:
            self.decay = self.recipe.decay_per_loss * abs(loss)
        self.losses, self.steps, self.start = [], steps, self.weights.copy()
