"""What training on data chooses for itself, where the user has not said how to learn.

The constants were found by trial on the tuning sets of tests/benchmarks/bench_train.py.
"""

import math
from dataclasses import replace
from decimal import Decimal

import numpy as np

from netlang import limits
from netlang.data.dataset import Dataset
from netlang.interpreter.loss import CROSS_ENTROPY
from netlang.ir.network import Network, Neuron
from netlang.maths.activations import ACTIVATIONS
from netlang.options.training import TrainOptions
from netlang.training.recipe import Recipe, started
from netlang.training.schedule import Patience

BY_HAND = ("rate", "batch", "optimizer", "betas", "momentum", "update")


def is_left_open(options: TrainOptions) -> bool:
    is_by_hand = options.trace or any(getattr(options, name) is not None for name in BY_HAND)
    return options.data is not None and not is_by_hand


def chosen(recipe: Recipe, network: Network, rows: Dataset, options: TrainOptions) -> Recipe:
    count = len(rows.floats)
    recipe = recipe._replace(is_chosen=True)
    if recipe.is_perceptron:
        is_truth_table = np.isin(rows.floats, (-1, 0, 1)).all()  # whose weights should stay short
        scale = not is_truth_table if options.scale is None else options.scale
        return recipe._replace(batch=math.ceil(count / 100), scale=scale)
    if options.loss is None and _are_yes_or_no(network, rows):
        recipe = recipe._replace(loss=CROSS_ENTROPY)
    if options.decay is None:
        recipe = recipe._replace(decay_per_loss=_decay_per_loss(network, recipe, count))
    largest = min(8 * math.sqrt(count), 512, max(1, limits.DATA.most // len(network.index)))
    batches = math.ceil(count / largest)
    return recipe._replace(
        optimizer="adam",
        betas=(Decimal("0.9"), Decimal("0.99")),
        rate=_rate(network),
        batch=math.ceil(count / batches),  # so the last is about as large as the others
        scale=options.scale is not False,
    )


def patience_for(network: Network, recipe: Recipe, rows: int) -> Patience:
    amount = 0.004 if recipe.loss == CROSS_ENTROPY else 1e-5  # the first falls for ever
    if not _hidden(network):  # then there is one best set of numbers to home in on
        return Patience(updates=50, share=0.001, amount=amount / 100, stalls=8)
    if len(network.inputs) <= 2:  # whose plot would show every flaw
        return Patience(updates=30, share=0.01, amount=amount, stalls=3)
    # With many inputs and few rows, a slow gain is mostly the noise being learnt.
    share = min(0.08, 0.008 * len(network.inputs), 2.5 / math.sqrt(rows))
    return Patience(updates=20, share=share, amount=amount, stalls=3)


def started_for_data(network: Network, seed: int) -> Network:
    """Hidden neurons start bent within the data's range, and outputs start near a constant."""
    reaches = dict.fromkeys(network.outputs, 0.3)
    for neuron in _hidden(network):
        reaches[neuron.name] = 2.0 if _is_sigmoid(neuron) else 1.0
        if len(neuron.sources) <= 2:
            reaches[neuron.name] *= 1.5
    return started(network, seed, is_exact=False, reaches=reaches)


def with_live_outputs(network: Network, rows: Dataset) -> Network:
    """The net to work out gradients in. A relu output that is off on every row would stay so.

    Its stand-in is linear where next to no target is 0, and otherwise leaks a little.
    """
    read = {name for neuron in network.neurons for name in neuron.sources}

    def live(neuron: Neuron) -> Neuron:
        kind = neuron.activation
        if not kind or kind.slope != 0 or neuron.name in read or neuron.name not in rows.targets:
            return neuron
        is_mostly_on = (rows.targets[neuron.name] > 0).mean() > 0.95
        return neuron._replace(activation=ACTIVATIONS["linear" if is_mostly_on else "leaky_relu"])

    return replace(network, neurons=tuple(map(live, network.neurons)))


def _rate(network: Network) -> Decimal:
    """Adam moves every weight by about the rate, so a sum of many moves further."""
    widest = max(4, *(len(neuron.sources) for neuron in network.neurons))
    rate = 0.3 / math.sqrt(widest) / max(1, len(network.columns) - 2)
    if all(map(_is_sigmoid, _hidden(network))):
        rate *= 2
    return Decimal(f"{rate:.1g}")


def _decay_per_loss(network: Network, recipe: Recipe, rows: int) -> float:
    """Noise keeps the loss high, and so gets decay, while an exact law is fitted without."""
    hidden = _hidden(network)
    if not hidden:
        return 0
    room = min(18, max(0, len(network.inputs) - 2))  # for fitting noise
    per_row = min(1 / rows, rows / 80**2)  # a handful of rows is a table, to be learnt by heart
    strength = 1.4 if recipe.loss == CROSS_ENTROPY else 5.0
    if all(map(_is_sigmoid, hidden)):  # which need large weights to bend at all
        strength /= 5
    return strength * room * per_row


def _hidden(network: Network) -> list[Neuron]:
    outputs = set(network.outputs)
    return [n for n in network.neurons if n.formula is None and n.name not in outputs]


def _is_sigmoid(neuron: Neuron) -> bool:
    return neuron.activation is not None and neuron.activation.name == "sigmoid"


def _are_yes_or_no(network: Network, rows: Dataset) -> bool:
    return all(
        _is_sigmoid(network.neuron(name)) and np.isin(targets, (0, 1)).all()
        for name, targets in rows.targets.items()
    )
