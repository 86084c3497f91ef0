"""Which rule a net learns by, and whether its targets and its size suit that rule."""

import numpy as np

from netlang import limits
from netlang.data.dataset import Dataset
from netlang.errors import error
from netlang.interpreter.loss import CROSS_ENTROPY, Loss
from netlang.ir.network import Network
from netlang.ir.sketch import require_activations
from netlang.options.hosts import spelt
from netlang.solver.unknowns import activation_of, require_useful

LONGEST_NUMBER = len("-0.0000012345678901234567, ")  # as descent's floats are written


def is_perceptron(network: Network) -> bool:
    """Threshold neurons with weights, and no hidden layer."""
    require_activations(network)
    require_useful(network)
    return len(network.columns) == 2 and all(
        neuron.formula is None and activation_of(network, neuron).is_threshold
        for neuron in network.neurons
    )


def check_targets(network: Network, data: Dataset, loss: Loss) -> None:
    if not data.targets:
        example = spelt("expect", f"{network.outputs[0]} = x1 and x2")
        hint = f"give {spelt('data')}, or an expectation: {example}"
        raise error("there is nothing to learn from", hint=hint)
    for name, targets in data.targets.items():
        neuron, known = network.neuron(name), targets[~np.isnan(targets)]
        kind = activation_of(network, neuron)
        if not np.isfinite(known).all():
            message = f"the targets of '{name}' are too large for floats"
            raise error(message, hint="use larger units")
        beyond = known[(known < kind.off) | (known > 1)]
        if kind.squashes and beyond.size:
            reach = f"{kind.name} stays between {kind.off} and 1"
            hint = f"{reach}; check {spelt('target')}, or make it linear"
            raise error(f"'{name}' can never reach its target {beyond[0]:g}", hint=hint)
        if loss == CROSS_ENTROPY and kind.name not in ("sigmoid", "softmax"):
            message = f"cross-entropy needs probabilities, but '{name}' is a {kind.name} neuron"
            raise error(message, hint=f"use {spelt('loss', 'squared')}")
        if loss == CROSS_ENTROPY and neuron.softmax:
            shares = sum(data.targets.get(other, np.nan) for other in neuron.softmax)
            if not np.allclose(np.broadcast_to(shares, targets.shape)[~np.isnan(targets)], 1):
                hint = "on each row, expect one of them to be 1 and the others 0"
                raise error(f"the targets of the softmax at '{name}' do not add up to 1", hint=hint)


def check_fits_text(network: Network) -> None:
    """Refuse a net whose text, once it is trained, may be too long to be read again."""
    count = sum(1 + len(neuron.weights) for neuron in network.neurons)
    if count * LONGEST_NUMBER > limits.TEXT.most and not is_perceptron(network):
        message = (
            f"once trained, these {count:,} numbers may pass the limit on a file's size:"
            f" {limits.TEXT.most:,} {limits.TEXT.unit}"
        )
        raise error(message, hint="save it as ONNX, with -o trained.onnx, or use narrower layers")
