"""One step of learning, as equations: forward, the error at each output, and back."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from netlang.engine.loss import Loss, o, t
from netlang.engine.reverse import reverse
from netlang.ir.batch import LayerNames
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.equations import Equation, made_up
from netlang.maths.formula import Formula, Shape, Variable, apply, substituted
from netlang.maths.primitives import if_


class Output(NamedTuple):
    """A neuron or a layer that has a target."""

    block: LayerNames
    has_gaps: bool  # some rows ask nothing of it

    @property
    def target(self) -> str:
        return made_up("target", self.block.values)

    @property
    def is_asked(self) -> str:
        return made_up("is asked", self.block.values)

    def put_in(self, formula: Formula) -> Formula:
        """A formula in t and o, for this output. It is 0 where there is no target."""
        meant = {t.name: Variable(self.target), o.name: Variable(self.block.values)}
        formula = substituted(formula, meant)
        return if_(Variable(self.is_asked), formula, 0) if self.has_gaps else formula


def backpropagation(
    forward: Sequence[Equation],
    outputs: Sequence[Output],
    loss: Loss,
    weights: Collection[str],
    shapes: Mapping[str, Shape] | None = None,
) -> list[Equation]:
    """They end in ∂E/∂w for each of the weights, summed over the examples."""
    seeds = {}
    for output in outputs:
        start = output.block.sums if loss.is_at_sums else output.block.values
        seeds[start] = output.put_in(loss.error)
    return reverse(forward, seeds, weights, shapes, is_hurried=True)


# The learning rules. They differ only in the error δ that an output sends back.


class Rule(NamedTuple):
    name: str
    statement: str = ""
    loss: Loss | None = None  # backpropagation takes any


def _mistakes(error: Formula, is_wrong: Formula = apply("!=", o, t)) -> Loss:  # noqa: B008
    """A threshold has no slope, so these rules start at the sums, and only count mistakes."""
    return Loss("mistakes", is_wrong, error, is_at_sums=True)


# An off target counts as −1, even if it is 0.
_SIGN_OF_ERROR = ACTIVATIONS["signum"].function(o - t)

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
