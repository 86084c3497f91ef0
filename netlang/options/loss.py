"""What the `loss` option of `grad` and `train` stands for."""

import re
from collections.abc import Iterable

from netlang.engine.loss import CROSS_ENTROPY, LOSSES, Loss, is_cross_entropy, own_loss
from netlang.errors import error, one_of
from netlang.ir.network import Network
from netlang.read import options as read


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
    return own_loss(text, formula)
