"""The options of `grad`."""

from typing import Any

from netlang.errors import error
from netlang.options.computing import MatrixOptions, RowOptions
from netlang.options.hosts import spelt
from netlang.options.kinds import FLAG, NAME, TEXT, read_later
from netlang.options.record import option
from netlang.options.training import TrainOptions


class GradOptions(MatrixOptions, RowOptions):
    target: Any = option(read_later("ROW"), "The outputs' targets: gives the loss's gradient.")
    of: str | None = option(NAME, "The node to differentiate; by default the output.")
    loss: str | None = option(
        TEXT._replace(placeholder="LOSS"), 'squared, cross-entropy or a formula: "(t - o)^2".'
    )
    rate: Any = option(TrainOptions.declared["rate"].kind, "The learning rate η: adds the updates.")
    trace: bool = option(FLAG, "Show the worked solution.", False)
    symbolic: bool = option(FLAG, "Show formulas alone; a sketch will do.", False)

    def refuse_conflicts(self) -> None:
        if self.of is not None and (self.target is not None or self.loss is not None):
            other = spelt("loss" if self.target is None else "target")
            message = f"{spelt('of')} asks for a node's gradient, and {other} for that of the loss"
            raise error(message, hint="give one of the two")
