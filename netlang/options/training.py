"""The options of `train`."""

from collections.abc import Callable, Sequence
from typing import Any

from netlang.errors import Diagnostic, error
from netlang.maths.numbers import exact, to_float
from netlang.options.data import DataOptions
from netlang.options.drawing import ThemeOptions
from netlang.options.hosts import spelt
from netlang.options.kinds import (
    FLAG,
    NUMBER,
    PATH,
    TEXT,
    Kind,
    choice,
    is_number,
    read_later,
    whole,
)
from netlang.options.record import option
from netlang.read.options import names, number

# Exact, so that the perceptron rule adds 0.1 or 1/3 as on paper.
_RATE = Kind(
    "a number",
    lambda value: isinstance(value, str) or is_number(value),
    lambda value: number(value, spelt("rate")),
    placeholder="NUMBER",
).where(lambda rate: 0 < to_float(rate) < 1e300, "above 0")


def _are_betas(value: Any) -> bool:
    try:
        betas = [float(beta) for beta in names(value)]
    except ValueError:
        return False
    return len(betas) == 2 and all(0 <= beta < 1 for beta in betas)


_BETAS = Kind(
    "two numbers from 0 up to, but not including, 1, such as 0.9,0.999",
    _are_betas,
    lambda value: tuple(exact(float(beta)) for beta in names(value)),
    placeholder="β₁,β₂",
)


class TrainOptions(DataOptions):
    """Where one is None, the net and the data decide."""

    rate: Any = option(_RATE, "The learning rate η; by default suited to the net.")
    steps: int | None = option(whole(0), "Make exactly this many updates.")
    epochs: int | None = option(whole(0), "Make exactly this many passes over the rows.")
    freeze: str | Sequence[str] = option(
        read_later("NAME,…"),
        "Keep fixed: biases, weights, or a neuron, layer or number by its name.",
        (),
    )
    seed: int = option(
        whole(0, 2**32 - 1), "Seeds the random start, the shuffling and the held-out rows.", 0
    )
    update: str | None = option(
        choice("error", "target", "hebb"),
        "The rule. error: w += η(t − o)x; target: w += ηtx on a mistake; hebb: that on every row.",
    )
    loss: str | None = option(
        TEXT._replace(placeholder="LOSS"),
        "squared, cross-entropy (the default for softmax), or a formula in t and o.",
    )
    momentum: float | None = option(
        NUMBER.where(lambda share: 0 <= share < 1, "from 0 up to, but not including, 1"),
        "The share of each update that goes into the next.",
    )
    optimizer: str | None = option(choice("sgd", "adam"), "Plain gradient descent, or Adam.")
    betas: Any = option(_BETAS, "Adam's β₁ and β₂; by default 0.9,0.999.")
    decay: float | None = option(
        NUMBER.where(lambda share: share >= 0, "of 0 or more"),
        "Weight decay: adds this share of each number to its gradient.",
    )
    batch: int | None = option(whole(1), "Update by the mean gradient of this many rows.")
    shuffle: bool | None = option(
        FLAG, "Take the rows in random order; by default only those of data."
    )
    test: float | None = option(
        NUMBER, "Hold out this share of the data, such as 0.2, and score on it."
    )
    scale: bool | None = option(FLAG, "Standardise the inputs; the net still takes raw ones.")
    trace: bool = option(FLAG, "Print the worked solution in place of the net.", False)
    announce: Callable[[Sequence[Diagnostic]], object] | None = option(
        Kind("a function", callable),
        "Is given the notes from before the start, at once. The result then leaves them out.",
        hosts=("python",),
    )

    def refuse_conflicts(self) -> None:
        if self.steps is not None and self.epochs is not None:
            message = f"{spelt('steps')} and {spelt('epochs')} both say how long to train"
            raise error(message, hint="give one of the two")
        if self.optimizer == "sgd" and self.betas is not None:
            raise error(f"only Adam has {spelt('betas')}", hint=f"sgd takes {spelt('momentum')}")
        if self.momentum is not None and (self.optimizer == "adam" or self.betas is not None):
            message = f"Adam has no {spelt('momentum')}"
            raise error(message, hint=f"the first of its {spelt('betas')} does that job")


class ProgressOptions(ThemeOptions):
    """Pictures of the training. In Python they are methods of its result."""

    curve: str | None = option(PATH, "Plot the loss: .svg, .png or .pdf.")
    animate: str | None = option(PATH, "Animate the decision boundary as it learns: .gif.")
