"""When open-ended training stops, and how its rate follows the loss. Each kind has a pace."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from netlang.engine.integers import Array
from netlang.errors import NetlangError, either, error, spelt
from netlang.ir.network import Network
from netlang.learn.choices import Patience
from netlang.learn.curve_fitting import CurveFitting
from netlang.learn.in_floats import InFloats, after_steps
from netlang.learn.loop import MOST_TRACED, History, Obstacle, Pace
from netlang.learn.on_paper import Checkpoint, Exactly
from netlang.learn.recipe import Recipe
from netlang.learn.separability import obstacle
from netlang.maths.numbers import to_float
from netlang.maths.rounding import without_noise

MOST_STEPS = 3_000_000
GUESSING = 0.95  # a loss above this share of a guess's is worth a warning
MOST_KEPT = 500_000  # numbers of a net whose states are kept for the held-out loss


class Descending(Pace):
    """What the two paces of gradient descent share."""

    def __init__(self, learner: InFloats, gains: Mapping[str, float]) -> None:
        """`gains` are what the targets have been multiplied by."""
        self.learner, self.recipe = learner, learner.recipe
        judged = (name for output in learner.outputs for name in output.block.nodes)
        self.units = np.array([gains.get(name, 1.0) ** -2 for name in judged])
        self.largest_unit = float(self.units.max())
        can_be_animated = len(learner.network.inputs) <= 2 and not learner.network.has_arrays
        has_two_curves = self.recipe.is_tested and learner.state.size <= MOST_KEPT
        self.keeps_states = can_be_animated or has_two_curves

    def follow(self, losses: Array, history: History) -> None:
        history.losses.append(float(losses.dot(self.units)))
        if not abs(history.losses[-1]) < 1e12 * (self.largest_unit + abs(history.losses[0])):
            raise divergence(self.recipe, len(history.losses))
        if self.keeps_states:
            history.keep(history.steps, history.state.copy)


def divergence(recipe: Recipe, epoch: int) -> NetlangError:
    hint = f"try {spelt('rate', float(f'{to_float(recipe.rate) / 10:g}'))}"
    if recipe.is_chosen and recipe.optimizer == "sgd":
        hint = "give no optimizer or momentum, so that Adam is chosen"
    elif recipe.is_chosen:
        hint = "start from other numbers, or give the data in units that bring it nearer to 1"
    elif recipe.has_data and not recipe.trace:
        hint += ", or give no rate, so that one is chosen"
    elif not recipe.scale:
        hint = either(hint, f"{spelt('scale', True)} if the inputs are large")
    return error(f"the weights grew without bound in epoch {epoch:,}", hint=hint)


class Steady(Descending):
    """The textbook's way. With expectations as its aim, it goes on while the loss falls at all."""

    # The loss has settled when so many updates, or ten epochs, improve it by less than this share.
    PATIENCE, PROGRESS = 8_000, 0.002

    def __init__(self, learner: InFloats, aim: Callable[[Network], bool] | None) -> None:
        super().__init__(learner, {})
        self.aim, self.next_look = aim, 0
        self.best, self.best_epoch, self.best_step = math.inf, 0, 0
        self.checkpoints: list[Checkpoint] = []
        self.watches_steps = self.recipe.trace

    def is_done(self, history: History) -> bool:
        """The aim is slow to test, so it is tested ever more rarely."""
        epoch = len(history.losses)
        if history.obstacle or self.aim is None or epoch < self.next_look:
            return history.obstacle is not None
        self.next_look = epoch + 1 + epoch // 10
        try:
            return self.aim(history.network_at(history.state))
        except NetlangError as fault:
            raise after_steps(fault, history.steps) from None

    def after_step(self, rows: Array) -> None:
        numbers = self.learner.state.size + len(self.learner.network.index) * len(rows)
        if self.recipe.trace and len(self.checkpoints) * numbers < MOST_TRACED:
            self.checkpoints.append(
                Checkpoint(rows.tolist(), self.learner.numbers(), self.learner.state.copy())
            )

    def follow(self, losses: Array, history: History) -> None:
        super().follow(losses, history)
        epoch, first, loss = len(history.losses), history.losses[0], history.losses[-1]
        if epoch == 1 or loss < self.best - self.PROGRESS * abs(self.best if self.aim else first):
            self.best, self.best_epoch, self.best_step = loss, epoch, history.steps
        if epoch > self.best_epoch + 10 and history.steps > self.best_step + self.PATIENCE:
            history.obstacle = "settled"
        elif history.steps > MOST_STEPS:
            history.obstacle = "slow"


class Slowing(Descending):
    """Training goes in rounds of whole epochs, and each round that stalls lowers the rate."""

    # A net that does little better than a guess may be on a plateau, and gets time to leave it.
    PLATEAU, PLATEAU_STEPS = 0.8, 2_000

    def __init__(self, learner: InFloats, gains: Mapping[str, float], patience: Patience) -> None:
        super().__init__(learner, gains)
        self.patience, self.guess = patience, float(learner.losses_of_a_guess().sum())
        self.stalls, self.best = 0, math.inf
        self.losses: list[float] = []  # of this round's epochs
        self.steps, self.start = 0, learner.state.copy()  # when it began

    def follow(self, losses: Array, history: History) -> None:
        super().follow(losses, history)
        self.losses.append(sum(losses.tolist()))
        if history.obstacle or history.steps < self.steps + self.patience.updates:
            return
        self._end_round(sum(self.losses) / len(self.losses), history.steps)
        if self.stalls >= self.patience.stalls:
            history.obstacle = _ending(self.best, self.guess)
        elif history.steps > MOST_STEPS:
            history.obstacle = "slow"

    def _end_round(self, loss: float, steps: int) -> None:
        learner = self.learner
        least_gain = max(self.patience.share * abs(loss), self.patience.amount * abs(self.guess))
        has_stalled = not loss < self.best - least_gain
        is_on_plateau = loss > self.PLATEAU * self.guess and steps < self.PLATEAU_STEPS
        # Adam's top speed is the rate, so a weight that keeps it up has far to go.
        speed = abs(learner.state - self.start).max() / (steps - self.steps)
        if self.recipe.optimizer == "adam" and loss < self.best and speed > 0.9 * learner.rate:
            learner.rate *= 2
        elif has_stalled and not is_on_plateau:
            self.stalls += 1
            learner.rate /= 3
        self.best = min(self.best, loss)
        if self.recipe.decay_per_loss:
            learner.decay = self.recipe.decay_per_loss * abs(loss)
        self.losses, self.steps, self.start = [], steps, learner.state.copy()


def _ending(loss: float, guess: float) -> Obstacle:
    return "guessing" if 0 < GUESSING * guess < loss else "settled"


class UntilFitted(Pace):
    """For least squares, whose steps never raise the loss."""

    MOST_STEPS, LEAST_GAIN = 500, 1e-12

    def __init__(self, learner: CurveFitting) -> None:
        self.guess = float(learner.losses_of_a_guess().sum())

    def follow(self, losses: Array, history: History) -> None:
        super().follow(losses, history)
        history.keep(history.steps, history.state.copy)
        *earlier, loss = history.losses[-2:]
        if earlier and loss >= (1 - self.LEAST_GAIN) * earlier[0]:
            history.obstacle = _ending(loss, self.guess)
        elif history.steps >= self.MOST_STEPS:
            history.obstacle = "slow"


class UntilRight(Pace):
    """The perceptron rule ends with an epoch that has no mistake, if there can be one."""

    PATIENCE = 20  # epochs before asking whether any weights would do
    watches_steps = True

    def __init__(self, learner: Exactly, history: History) -> None:
        self.learner, self.history, self.seen = learner, history, set[tuple[int, ...]]()

    def is_done(self, history: History) -> bool:
        if not history.losses or history.losses[-1] == 0:
            return bool(history.losses)
        learner, state = self.learner, tuple(history.state)
        is_circling = not learner.recipe.shuffle and state in self.seen
        self.seen.add(state)
        is_stuck = is_circling or history.steps > MOST_STEPS
        if is_stuck or len(history.losses) == self.PATIENCE:
            history.obstacle = obstacle(learner.network, learner.examples, learner.free)
        if is_stuck and not history.obstacle:
            history.obstacle = "circling" if is_circling else "slow"
        return history.obstacle is not None

    def after_step(self, rows: Array) -> None:
        self.history.keep(self.learner.steps, self.learner.state.copy)


class Pocket(Pace):
    """Gallant's pocket, for data that no line may separate: it keeps the best weights met.

    Each epoch offers its last weights, and the mean of all its weights, which lies nearer to the
    best line while the rule swings about it.
    """

    PATIENCE = 100_000  # rows that may go by with no better weights, in 5 to 500 epochs
    watches_steps = True

    def __init__(self, learner: InFloats) -> None:
        self.learner, self.met = learner, list[Array]()
        self.best, self.fewest, self.best_epoch = learner.state.copy(), learner.mistakes(), 0
        self.patience = min(500, max(5, self.PATIENCE // len(learner.inputs)))

    def is_done(self, history: History) -> bool:
        epoch = len(history.losses)
        return epoch > 0 and (not self.fewest or epoch >= self.best_epoch + self.patience)

    def after_step(self, rows: Array) -> None:
        self.met.append(self.learner.state.copy())

    def follow(self, losses: Array, history: History) -> None:
        """The loss that it records is the mistakes of the best weights so far."""
        weights, last = self.learner.state, self.met[-1]
        for offer in (last, np.mean(self.met, axis=0)):
            weights[:] = offer
            if (mistakes := self.learner.mistakes()) < self.fewest:
                self.fewest, self.best_epoch = mistakes, len(history.losses) + 1
                self.best = without_noise(offer)  # which must not decide a tie
        weights[:], self.met = last, []
        history.state = self.best
        history.losses.append(self.fewest)
        history.keep(history.steps, self.best.copy)
