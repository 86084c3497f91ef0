"""One step of learning, as equations: forward, the error at each output, and back."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from netlang.engine.loss import Loss, o, t
from netlang.engine.reverse import reverse
from netlang.ir.layer_equations import Block
from netlang.maths.equations import Equation, made_up
from netlang.maths.formula import Formula, Variable, substituted
from netlang.maths.primitives import Shape, if_


class Output(NamedTuple):
    """A neuron or a layer that has a target."""

    block: Block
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
    return reverse(forward, seeds, weights, shapes)
