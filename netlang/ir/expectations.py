"""What a net must compute: an equation over every row, or a single example."""

from dataclasses import dataclass, field, replace

from netlang.errors import Span
from netlang.maths.formula import Formula
from netlang.maths.numbers import Number


@dataclass(frozen=True)
class Expectation:
    """Each of `neurons` equals its formula: on the one row `inputs`, or else on every row.

    A claim about a sequence has `neurons`, `formulas` and `inputs` for one step after another.
    """

    neurons: tuple[str, ...]
    formulas: tuple[Formula, ...]
    inputs: tuple[Number, ...] | None = None
    within: Number | None = None
    span: Span | None = field(default=None, compare=False, repr=False)
    steps: int = 1

    def each_step(self) -> "list[Expectation]":
        """A claim about a sequence, as an example for each of its steps."""
        inputs = self.inputs or ()
        width, count = len(inputs) // self.steps, len(self.neurons) // self.steps
        return [
            replace(
                self,
                neurons=self.neurons[:count],
                formulas=self.formulas[step * count : (step + 1) * count],
                inputs=inputs[step * width : (step + 1) * width],
                steps=1,
            )
            for step in range(self.steps)
        ]
