"""What training on data chooses for itself, where the user has not said how to learn.

The constants were found by trial on the tuning sets of tests/benchmarks/bench_train.py.
"""

import math
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from netlang import limits
from netlang.data.dataset import Dataset
from netlang.engine.loss import CROSS_ENTROPY, SQUARED
from netlang.ir.network import Network, Neuron
from netlang.maths.activations import ACTIVATIONS
from netlang.options.training import TrainOptions
from netlang.training.recipe import Recipe, started

CURVE = 50  # numbers, at most, in a formula that is fitted by least squares
TABLE = 32  # so few rows are there to be learnt by heart


class Patience(NamedTuple):
    updates: int  # in a round, at least
    share: float  # a round has stalled unless it lowers the loss by this share,
    amount: float  # and by this amount
    stalls: int  # so many end the training


def is_left_open(options: TrainOptions) -> bool:
    is_by_hand = options.trace or options.rate is not None or options.update is not None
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
    if _is_curve(network, recipe, options):
        return recipe._replace(optimizer="least squares", batch=count, shuffle=False)
    if options.decay is None:
        recipe = recipe._replace(decay_per_loss=_decay_per_loss(network, recipe, count))
    batches = math.ceil(count / _largest_batch(network, count))
    batch = math.ceil(count / batches)  # so the last is about as large as the others
    recipe = recipe._replace(scale=options.scale is not False)
    if options.optimizer == "sgd" or options.momentum is not None:
        batch = options.batch or min(batch, 16)  # its steps are short, so it needs many
        return recipe._replace(batch=batch, rate=_plain_rate(network, recipe, batch))
    calm = math.sqrt(min(1, (options.batch or batch) / batch))  # a smaller batch is noisier
    return recipe._replace(
        optimizer="adam",
        betas=options.betas or (Decimal("0.9"), Decimal("0.99")),
        rate=_short(_rate(network) * calm),
        batch=options.batch or batch,
    )


def _is_curve(network: Network, recipe: Recipe, options: TrainOptions) -> bool:
    """A formula's inputs cannot be scaled, and on raw ones descent stalls far from the fit."""
    of_descent = options.optimizer, options.betas, options.momentum, options.batch, options.decay
    if recipe.loss != SQUARED or options.scale or any(x is not None for x in of_descent):
        return False
    return (
        bool(network.formulas)
        and not _hidden(network)
        and 0 < len(network.parameters.keys() - recipe.frozen) <= CURVE
    )


def may_be_stuck(network: Network, recipe: Recipe, rows: Dataset, losses: list[float]) -> bool:
    """Whether a small table is left unlearnt, which another start may mend."""
    if recipe.fits_curve:  # which may have many hollows, and is quick to fit
        return network.is_sketch
    is_small = len(rows.floats) <= TABLE and network.is_sketch and bool(_hidden(network))
    return is_small and losses[-1] > 0.05 * losses[0]


def patience_for(network: Network, recipe: Recipe, rows: int) -> Patience:
    """A batch that is smaller than was chosen makes the loss noisy, so its rounds are longer."""
    usual = _usual_patience(network, recipe, rows)
    smaller = min(rows, _largest_batch(network, rows)) / recipe.batch
    return usual._replace(updates=usual.updates * math.ceil(smaller / 2))


def _largest_batch(network: Network, rows: int) -> float:
    return min(8 * math.sqrt(rows), 512, max(1, limits.DATA.most // len(network.index)))


def _usual_patience(network: Network, recipe: Recipe, rows: int) -> Patience:
    amount = 0.004 if recipe.loss == CROSS_ENTROPY else 1e-5  # the first falls for ever
    if recipe.optimizer == "sgd":  # which gains slowly, however far there is to go
        return Patience(updates=150, share=0.01, amount=amount, stalls=3)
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


def _rate(network: Network) -> float:
    """Adam moves every weight by about the rate, so a sum of many moves further."""
    widest = max(4, *(len(neuron.sources) for neuron in network.neurons))
    rate = 0.3 / math.sqrt(widest) / max(1, len(network.columns) - 2)
    if all(map(_is_sigmoid, _hidden(network))):
        rate *= 2
    return rate


def _plain_rate(network: Network, recipe: Recipe, batch: int) -> Decimal:
    """Plain descent diverges once a step overshoots, and a sum of many does so sooner."""
    widest = max(4, *(len(neuron.sources) for neuron in network.neurons))
    rate = 0.4 / widest * math.sqrt(min(1, batch / 16))
    if recipe.loss == CROSS_ENTROPY or all(map(_is_sigmoid, network.neurons)):
        rate = 0.5 / math.sqrt(widest)  # their errors are bounded
    return _short(rate * math.sqrt(1 - recipe.momentum))


def _short(rate: float) -> Decimal:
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
    return [neuron for neuron in network.neurons if neuron.weights and neuron.name not in outputs]


def _is_sigmoid(neuron: Neuron) -> bool:
    return neuron.activation is not None and neuron.activation.name == "sigmoid"


def _are_yes_or_no(network: Network, rows: Dataset) -> bool:
    return all(
        _is_sigmoid(network.neuron(name)) and np.isin(targets, (0, 1)).all()
        for name, targets in rows.targets.items()
    )
