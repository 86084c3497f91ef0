"""The learning rules. Each is the error δ that an output sends back, and then w ← w − η·δ·x."""

from typing import NamedTuple

from netlang.engine.loss import Loss, o, t
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.formula import Formula, apply


class Rule(NamedTuple):
    name: str
    statement: str = ""
    loss: Loss | None = None  # backpropagation takes any


def _mistakes(error: Formula, is_wrong: Formula = apply("!=", o, t)) -> Loss:  # noqa: B008
    """A threshold has no slope, so these rules start at the sums, and only count mistakes."""
    return Loss("mistakes", is_wrong, error, is_at_sums=True)


_SIGN_OF_ERROR = ACTIVATIONS["signum"].function(
    o - t
)  # an off target counts as −1, even if it is 0

BACKPROPAGATION = Rule("backpropagation")
PERCEPTRON = Rule("the perceptron rule", "w += η(t − o)x on a mistake", _mistakes(o - t))
BY_TARGET = Rule(
    "the perceptron rule", "w += ηtx, with t = ±1, on a mistake", _mistakes(_SIGN_OF_ERROR)
)
MULTICLASS = Rule(
    "the multiclass perceptron rule",
    "w ± ηx for the target and a wrong choice",
    _mistakes(o - t, is_wrong=o > t),
)
HEBB = Rule("Hebb's rule", "w += ηtx on every row", _mistakes(-t))
