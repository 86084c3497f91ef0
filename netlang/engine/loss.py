"""How wrong an output is, and the error that is sent back from it."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from netlang.errors import error, listing, one_of, spelt
from netlang.ir.lowering import log_chances
from netlang.ir.network import Network, Neuron
from netlang.language import arguments
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.calculus import derivative, simplified
from netlang.maths.formula import Formula, Variable, apply, substituted
from netlang.maths.primitives import HALF, log

t, o = Variable("t"), Variable("o")  # an output's target, and its value


class Loss(NamedTuple):
    """Its `formula` is summed over the neurons that have a target."""

    name: str
    formula: Formula
    error: Formula  # where backpropagation starts: ∂E/∂o, or if `is_at_sums`, δ = ∂E/∂z itself
    is_at_sums: bool = False


SQUARED = Loss("squared", HALF * (t - o) ** 2, o - t)
# Its logarithm cancels the slope of a sigmoid or a softmax.
CROSS_ENTROPY = Loss("cross-entropy", -(t * log(o)), o - t, is_at_sums=True)
TWO_CLASSES = -(t * log(o) + (1 - t) * log(1 - o))
# A gradient that is given from above is that of this loss, with itself for the target.
FROM_ABOVE = Loss("upstream", t * o, t)
LOSSES = {loss.name: loss for loss in (SQUARED, CROSS_ENTROPY)}


def own_loss(name: str, formula: Formula) -> Loss:
    return Loss(name, formula, derivative(formula, o.name))


def term_of(loss: Loss, neuron: Neuron) -> Formula:
    """What one neuron adds to the loss. A lone sigmoid stands for two classes."""
    return TWO_CLASSES if loss == CROSS_ENTROPY and log_chances(neuron)[1:] else loss.formula


def term_in_net(loss: Loss, neuron: Neuron, target: Variable) -> Formula:
    """The same in the net's equations. An output that has been rounded to 0 has no logarithm."""
    if loss != CROSS_ENTROPY:
        return at_output(loss.formula, neuron.name, target)
    terms = zip((target, 1 - target), log_chances(neuron), strict=False)
    return -apply("+", *(share * logarithm for share, logarithm in terms))


def at_output(formula: Formula, output: str, target: Formula) -> Formula:
    return substituted(formula, {t.name: target, o.name: Variable(output)})


def is_cross_entropy(formula: Formula, neuron: Neuron) -> bool:
    """Whether a formula spells out a sigmoid's cross-entropy, in one of the two usual ways."""
    if neuron.activation is None or neuron.activation.name != "sigmoid":
        return False
    spellings = (TWO_CLASSES, -t * log(o) - (1 - t) * log(1 - o))
    return simplified(formula) in map(simplified, spellings)


def loss_for(network: Network, text: str | None, scored: Sequence[str]) -> Loss:
    """The one that is named, or else cross-entropy for a softmax and squared error for the rest."""
    neurons = list(map(network.neuron, scored))
    if text is None:
        is_softmax = all(neuron.activation == ACTIVATIONS["softmax"] for neuron in neurons)
        return CROSS_ENTROPY if is_softmax else SQUARED
    return _named(text, network, scored)


def require_probabilities(network: Network, scored: Collection[str]) -> None:
    """Cross-entropy takes a sigmoid, or the whole of a softmax."""
    for neuron in map(network.neuron, scored):
        if neuron.activation not in (ACTIVATIONS["sigmoid"], ACTIVATIONS["softmax"]):
            message = f"cross-entropy needs a sigmoid or a softmax at '{neuron.name}'"
            hint = f"use {spelt('loss', 'squared')}, or write the loss as a formula in t and o"
            raise error(message, network.places.get(neuron.name), hint)
        if absent := [name for name in neuron.group if name not in scored]:
            hint = "give a target for each neuron of the softmax"
            raise error(f"there is no target for {listing(absent)}", hint=hint)


def _named(text: str, network: Network, scored: Iterable[str]) -> Loss:
    """A loss's name, or a formula in t and o for the neurons that are `scored`."""
    name = "-".join(text.lower().replace("_", " ").split())
    if name in LOSSES:
        return LOSSES[name]
    if re.fullmatch(r"[a-z]{2,}(-[a-z]+)*", name):
        hint = one_of(name, list(LOSSES), "losses") + '; or write a formula, as in "(t - o)^2"'
        raise error(f"there is no loss '{text}'", hint=hint)
    formula = arguments.loss_formula(text, network.functions)
    if all(is_cross_entropy(formula, network.neuron(node)) for node in scored):
        return CROSS_ENTROPY
    return own_loss(text, formula)
