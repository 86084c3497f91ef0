"""The options of `grad`."""

import re
from collections.abc import Iterable
from typing import Any

from netlang.errors import error, one_of
from netlang.interpreter.loss import CROSS_ENTROPY, LOSSES, Loss, is_cross_entropy
from netlang.ir.network import Network
from netlang.options.computing import MatrixOptions, RowOptions
from netlang.options.hosts import spelt
from netlang.options.kinds import FLAG, NAME, TEXT, read_later
from netlang.options.record import option
from netlang.options.training import TrainOptions
from netlang.read import options as read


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


def loss_named(text: str, network: Network, scored: Iterable[str]) -> Loss:
    """A loss's name, or a formula in t and o for the neurons that are `scored`."""
    name = "-".join(text.lower().replace("_", " ").split())
    if name in LOSSES:
        return LOSSES[name]
    if re.fullmatch(r"[a-z]{2,}(-[a-z]+)*", name):
        hint = one_of(name, list(LOSSES), "losses") + '; or write a formula, as in "(t - o)^2"'
        raise error(f"there is no loss '{text}'", hint=hint)
    formula = read.loss_formula(text, network.functions)
    if all(is_cross_entropy(formula, network.neuron(node)) for node in scored):
        return CROSS_ENTROPY
    return Loss(text, formula)
