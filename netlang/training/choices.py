"""What training on data chooses for itself, where the user has not said how to learn."""

import math
from decimal import Decimal

import numpy as np

from netlang import limits
from netlang.data.dataset import Dataset
from netlang.interpreter.loss import CROSS_ENTROPY
from netlang.ir.network import Network
from netlang.options.training import TrainOptions
from netlang.training.recipe import Recipe

BY_HAND = ("rate", "batch", "optimizer", "betas", "momentum", "update")
BETAS = Decimal("0.9"), Decimal("0.99")
RATE, GENTLE, BATCH = 0.15, 2, 8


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
    most = max(1, min(512, limits.DATA.most // len(network.index)))
    batches = math.ceil(count / min(most, BATCH * math.sqrt(count)))
    return recipe._replace(
        optimizer="adam",
        betas=BETAS,
        rate=_rate(network),
        batch=math.ceil(count / batches),  # so the last is about as large as the others
        scale=options.scale is not False,
        decay_per_loss=_decay(network, recipe, count) if options.decay is None and is_flexible(network) else 0,
    )


def is_flexible(network: Network) -> bool:
    """With hidden neurons a net can fit noise, and has no one best set of numbers to home in on."""
    return any(n.formula is None and n.name not in network.outputs for n in network.neurons)


def _are_yes_or_no(network: Network, rows: Dataset) -> bool:
    kinds = (network.neuron(name).activation for name in rows.targets)
    are_sigmoids = all(kind is not None and kind.name == "sigmoid" for kind in kinds)
    return are_sigmoids and all(np.isin(t, (0, 1)).all() for t in rows.targets.values())


DR,DC,DS,RIN,ROUT,RSIG=3,1.2,5,1,0.5,1
def _gentle(network):
    return all(n.activation and n.activation.name == "sigmoid" for n in network.neurons if n.name not in network.outputs)
def _decay(network, recipe, count):
    d=(DC if recipe.loss==CROSS_ENTROPY else DR)*min(20,len(network.inputs))*min(1/count,count/80**2)
    return d/DS if _gentle(network) else d
def reaches(network):
    return {n.name: ROUT if n.name in network.outputs else (RSIG if _gentle(network) else 1)*(RIN if len(n.sources)<=2 else 1) for n in network.neurons}
def _rate(network: Network) -> Decimal:
    """Adam moves every weight by about the rate, so a sum of many moves further."""
    widest = max(4, *(len(neuron.sources) for neuron in network.neurons))
    rate = RATE / math.sqrt(widest) / max(1, len(network.columns) - 2)
    if all(
        n.activation and n.activation.name == "sigmoid"
        for n in network.neurons
        if n.name not in network.outputs
    ):
        rate *= GENTLE
    return Decimal(f"{rate:.1g}")
