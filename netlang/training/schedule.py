"""How the rate and the weight decay follow the loss, and when more training does not help."""

import math
from typing import NamedTuple

from netlang.batch.arrays import Array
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
    share: float  # a round has stalled unless it lowers the loss by this share,
    amount: float  # and by this amount
    stalls: int  # so many end the training


# A net that does little better than a guess may be on a plateau, and gets time to leave it.
PLATEAU, PLATEAU_STEPS = 0.8, 2_000
GUESSING = 0.95  # a loss above this share of a guess's is worth a warning


class Slowing:
    """Training goes in rounds of whole epochs, and each round that stalls lowers the rate."""

    def __init__(self, recipe: Recipe, weights: Array, patience: Patience, guess: float) -> None:
        """`guess` is the loss of always giving the mean target."""
        self.recipe, self.weights, self.patience, self.guess = recipe, weights, patience, guess
        self.rate, self.decay = to_float(recipe.rate), recipe.decay
        self.stalls, self.best = 0, math.inf
        self.losses: list[float] = []  # of this round's epochs
        self.steps, self.start = 0, weights.copy()  # when it began

    @property
    def obstacle(self) -> Obstacle | None:
        if self.stalls >= self.patience.stalls:
            return "guessing" if 0 < GUESSING * self.guess < self.best else "settled"
        return "slow" if self.steps > MOST_STEPS else None

    def follow(self, loss: float, steps: int) -> None:
        self.losses.append(loss)
        if self.obstacle or steps < self.steps + self.patience.updates:
            return
        loss = sum(self.losses) / len(self.losses)
        least_gain = max(self.patience.share * abs(loss), self.patience.amount * abs(self.guess))
        has_stalled = not loss < self.best - least_gain
        is_on_plateau = loss > PLATEAU * self.guess and steps < PLATEAU_STEPS
        # Adam's top speed is the rate, so a weight that keeps it up has far to go.
        speed = abs(self.weights - self.start).max() / (steps - self.steps)
        if self.recipe.optimizer == "adam" and loss < self.best and speed > 0.9 * self.rate:
            self.rate *= 2
        elif has_stalled and not is_on_plateau:
            self.stalls += 1
            self.rate /= 3
        self.best = min(self.best, loss)
        if self.recipe.decay_per_loss:
            self.decay = self.recipe.decay_per_loss * abs(loss)
        self.losses, self.steps, self.start = [], steps, self.weights.copy()
