"""Which rule a net learns by, and whether its targets and its size suit that rule."""

import numpy as np

from netlang import limits
from netlang.data.dataset import Dataset
from netlang.engine.loss import CROSS_ENTROPY, Loss
from netlang.errors import error
from netlang.ir.network import Network
from netlang.ir.sketch import require_activations
from netlang.options.hosts import spelt
from netlang.solver import inequalities
from netlang.solver.unknowns import activation_of, require_useful
from netlang.training.rules import BACKPROPAGATION, BY_TARGET, HEBB, MULTICLASS, PERCEPTRON, Rule

LONGEST_NUMBER = len("-0.0000012345678901234567, ")  # as descent's floats are written


def is_perceptron(network: Network) -> bool:
    """Threshold neurons with weights, or such a layer under argmax, and no hidden layer."""
    require_activations(network)
    require_useful(network)
    if is_multiclass(network):
        return True
    kinds = (activation_of(network, neuron) for neuron in network.neurons)
    return _is_one_layer(network) and all(kind.is_threshold for kind in kinds)


def is_multiclass(network: Network) -> bool:
    """Whether it is one layer under argmax. No rule trains any other net that has an argmax."""
    choosing = [n for n in network.neurons if n.activation and n.activation.is_argmax]
    if not choosing:
        return False
    if len(choosing[0].group) < len(network.neurons) or not _is_one_layer(network):
        message = (
            f"no error can flow back through the argmax at '{choosing[0].name}', and the multiclass"
            " perceptron rule needs it to be the whole net: one layer of weighted sums"
        )
        hint = "train with softmax, its smooth cousin, which picks the same class"
        raise error(message, network.places.get(choosing[0].name), hint)
    return True


def _is_one_layer(network: Network) -> bool:
    return len(network.columns) == 2 and not network.formulas


def rule_for(network: Network, update: str | None) -> Rule:
    """Refuses a net that cannot learn by the rule that was asked for."""
    has_thresholds = is_perceptron(network)
    if update == "hebb":
        _require_hebb(network)
        return HEBB
    if is_multiclass(network):
        if update == "target":
            message = f"{MULTICLASS.name} has no {spelt('update', update)}"
            raise error(message, hint="leave it out")
        return MULTICLASS
    if has_thresholds:
        return BY_TARGET if update == "target" else PERCEPTRON
    return BACKPROPAGATION


def _require_hebb(network: Network) -> None:
    hint = f"leave {spelt('update')} out"
    if not _is_one_layer(network):
        raise error("Hebb's rule needs weighted sums of the inputs, and no hidden layer", hint=hint)
    for neuron in network.neurons:
        kind = activation_of(network, neuron)
        if not kind.is_threshold and kind.slope != 1:
            message = f"Hebb's rule is for thresholds and linear neurons, not for {kind.name}"
            raise error(message, network.places.get(neuron.name), hint)


def with_possible_targets(network: Network, data: Dataset) -> Dataset:
    """Refuses one that a threshold cannot give. Under argmax, a row that names a class has all."""
    if not is_multiclass(network):
        for name, targets in data.targets.items():
            if activation_of(network, network.neuron(name)).is_threshold:
                inequalities.sides(network, network.neuron(name), targets)
        return data
    unknown = np.full(len(data.floats), np.nan)
    wanted = np.column_stack([data.targets.get(name, unknown) for name in network.outputs])
    is_open, is_named = np.isnan(wanted), (wanted == 1).any(axis=1, keepdims=True)
    candidates = np.where(is_named, wanted == 1, is_open)  # all the others may be given as 0
    is_asked = ~is_open.all(axis=1)
    is_sound = (candidates.sum(axis=1) == 1) & (is_open | (wanted == 0) | (wanted == 1)).all(axis=1)
    if (faults := np.flatnonzero(is_asked & ~is_sound)).size:
        message = f"argmax picks one class, but the targets of row {faults[0] + 1} do not name one"
        raise error(message, hint="on each row, expect one output to be 1 and the others 0")
    whole = np.where(is_asked, candidates.T, np.nan)
    return data._replace(targets=dict(zip(network.outputs, whole, strict=True)))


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
        if loss == CROSS_ENTROPY and kind.of_layer:
            shares = sum(data.targets.get(other, np.nan) for other in neuron.group)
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
