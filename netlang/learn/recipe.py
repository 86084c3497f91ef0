"""How to train: the options, which numbers may move, and where the unknown ones start."""

import math
import random
from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import count
from typing import NamedTuple

import numpy as np

from netlang import limits
from netlang.engine import updates
from netlang.engine.gradient import require_flow
from netlang.engine.integers import Array
from netlang.engine.loss import CROSS_ENTROPY, SQUARED, Loss, loss_for, require_probabilities
from netlang.errors import error, spelt
from netlang.formats.data.dataset import Dataset
from netlang.ir.complete import require_activations
from netlang.ir.network import Network, Parameter, parameter_in
from netlang.language.arguments import names
from netlang.learn import inequalities
from netlang.learn.arrays import with_arrays_started
from netlang.learn.freezing import frozen
from netlang.learn.step import BACKPROPAGATION, BY_TARGET, HEBB, MULTICLASS, PERCEPTRON, Rule
from netlang.learn.unknowns import activation_of, require_useful
from netlang.maths.activations import Activation
from netlang.maths.evaluation import evaluate
from netlang.maths.numbers import Number, exact
from netlang.options import TrainOptions

# Which rule a net learns by, and whether its targets and its size suit that rule.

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
            f"no gradient can flow back through the argmax at '{choosing[0].name}', and the"
            " multiclass perceptron rule needs it to be the whole net: one layer of weighted sums"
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
    if loss == CROSS_ENTROPY:
        require_probabilities(network, data.targets)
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
        if loss == CROSS_ENTROPY and kind.of_layer:
            shares = sum(data.targets[other] for other in neuron.group)
            if not np.allclose(np.broadcast_to(shares, targets.shape)[~np.isnan(targets)], 1):
                hint = "on each row, expect one of them to be 1 and the others 0"
                raise error(f"the targets of the softmax at '{name}' do not add up to 1", hint=hint)


def check_fits_text(network: Network) -> None:
    """Refuse a net whose text, once it is trained, may be too long to be read again."""
    count = sum(1 + len(neuron.weights) for neuron in network.neurons)
    count += sum(math.prod(tensor.shape) for _, tensor in network.arrays)
    if count * LONGEST_NUMBER > limits.TEXT.most and not is_perceptron(network):
        message = (
            f"once trained, these {count:,} numbers may pass the limit on a file's size:"
            f" {limits.TEXT.most:,} {limits.TEXT.unit}"
        )
        raise error(message, hint="save it as ONNX, with -o trained.onnx, or use narrower layers")


# The recipe.

EPSILON = Decimal("1e-8")  # keeps Adam from dividing by 0
ADAM_RATE = Decimal("0.01")


class Recipe(NamedTuple):
    rule: Rule
    has_data: bool  # or else it learns from its expectations
    rate: Number
    frozen: frozenset[Parameter]
    loss: Loss
    shuffle: bool
    momentum: float = 0.0
    optimizer: str = "sgd"
    betas: tuple[Number, Number] = (Decimal("0.9"), Decimal("0.999"))
    decay: float = 0.0
    batch: int = 1
    steps: int | None = None
    epochs: int | None = None
    seed: int = 0
    trace: bool = False
    keeps_path: bool = False
    is_tested: bool = False  # on rows that are held out
    scale: bool = False
    is_chosen: bool = False  # to suit the data, and its rate η and decay λ change as it goes
    decay_per_loss: float = 0.0  # if the decay is chosen, it is this times the loss

    @property
    def counts_mistakes(self) -> bool:
        """As the perceptron rule and its kin do. Backpropagation follows a loss."""
        return self.rule != BACKPROPAGATION

    @property
    def fits_curve(self) -> bool:
        return self.optimizer == "least squares"

    @property
    def is_open_ended(self) -> bool:
        return self.steps is None and self.epochs is None

    @property
    def loss_name(self) -> str:
        name = self.loss.name
        return f"{name} loss" if self.loss in (SQUARED, CROSS_ENTROPY) else f"loss {name}"

    @property
    def constants(self) -> dict[str, Number]:
        beta1, beta2 = self.betas
        momentum, decay = exact(self.momentum), exact(self.decay)
        return {"η": self.rate, "μ": momentum, "λ": decay, "β1": beta1, "β2": beta2, "ε": EPSILON}

    @property
    def update(self) -> updates.Update:
        update = updates.MOMENTUM if self.momentum else updates.DESCENT
        if self.optimizer == "adam":
            update = updates.ADAM
        return updates.with_decay(update) if self.decay or self.decay_per_loss else update

    def orders(self, rows: int) -> Iterator[Array]:
        """For each epoch, the rows that it takes. The last may be cut short by `steps`."""
        order = np.arange(rows)
        dice = np.random.RandomState(self.seed)  # whose stream never changes
        per_epoch = math.ceil(rows / self.batch)
        for epoch in count() if self.epochs is None else range(self.epochs):
            left = per_epoch if self.steps is None else self.steps - epoch * per_epoch
            if left <= 0:
                return
            order = dice.permutation(rows) if self.shuffle else order
            yield order if left >= per_epoch else order[: left * self.batch]


def recipe_for(network: Network, options: TrainOptions) -> Recipe:
    """The options, with what they leave open chosen to suit the net."""
    rule, has_data = rule_for(network, options.update), options.data is not None
    of_descent = ("momentum", "batch", "optimizer", "betas", "decay")
    for name in ("loss", *of_descent) if rule.loss else ("update",):
        if getattr(options, name) is not None:
            message = f"this net learns by {rule.name}, which has no {spelt(name)}"
            raise error(message, hint="leave it out")
    loss = rule.loss or loss_for(network, options.loss, network.outputs)
    if not rule.loss and loss.error == 0:
        hint = f"use a loss with a slope, such as {spelt('loss', 'squared')}"
        raise error("this loss is flat, so a small change of a weight changes nothing", hint=hint)
    held = frozen(network, names(options.freeze))
    if rule == BACKPROPAGATION:
        require_flow(network, held)
    if network.has_arrays:
        _require_plain_steps(options)
    as_given = (*of_descent, "steps", "epochs", "seed", "trace", "scale")
    given = {name: getattr(options, name) for name in as_given}
    if options.betas is not None:
        given["optimizer"] = "adam"
    rate = usual_rate({activation_of(network, n) for n in network.neurons}, loss)
    if given["optimizer"] == "adam":
        rate = ADAM_RATE
    if rule in (HEBB, MULTICLASS):
        rate = Decimal(1)
    if rule == HEBB and options.steps is None and options.epochs is None:
        given["epochs"] = 1
    return Recipe(
        rule=rule,
        has_data=has_data,
        is_tested=options.test is not None,
        rate=options.rate or rate,
        frozen=held,
        loss=loss,
        shuffle=(has_data and rule != HEBB) if options.shuffle is None else options.shuffle,
        **{name: value for name, value in given.items() if value is not None},
    )


def _require_plain_steps(options: TrainOptions) -> None:
    """The trace of a net of arrays is the working of one gradient after another."""
    for name in (
        ("momentum", "batch", "optimizer", "betas", "decay", "scale") if options.trace else ()
    ):
        if getattr(options, name) not in (None, "sgd"):
            message = f"the trace of a net of arrays shows plain descent, with no {spelt(name)}"
            raise error(message, hint=f"leave out {spelt('trace', True)}")


def usual_rate(activations: set[Activation], loss: Loss) -> Decimal:
    """An output with no bound needs short steps. A sigmoid's slope of ¼ can take long ones."""
    if not all(kind.squashes or kind.is_threshold for kind in activations):
        return Decimal("0.02")
    is_gentle = all(
        kind.squashes and evaluate(kind.prime, {"z": 0, "a": kind(0)}) <= 0.25
        for kind in activations
    )
    return Decimal("0.5" if is_gentle and loss == SQUARED else "0.1")


def started(
    network: Network, seed: int, is_exact: bool, reaches: Mapping[str, float] = {}
) -> Network:
    """Unknowns as short decimals that can be copied by hand, small where a neuron has many.

    `reaches` make some neurons' numbers so many times as large.
    """
    dice, values = random.Random(seed), dict[Parameter, Number]()
    if not network.is_sketch:
        return network
    for neuron in network.neurons:
        if is_exact:
            reach, bias_reach, places = 0.5, 0.5, 1
        else:
            reach = math.sqrt(6 / max(2, len(neuron.sources))) * reaches.get(neuron.name, 1)
            bias_reach, places = reach / 3, 2 if reach > 0.3 else 4
        for slot, value in neuron.slots():
            if network.resolve(value) is None:
                size = reach if slot.source else bias_reach
                drawn = Decimal(f"{dice.uniform(-size, size):z.{places}f}")
                values.setdefault(parameter_in(slot, value)[0], drawn)
    if network.has_arrays:
        network = with_arrays_started(network, seed, reaches)
    for name in network.symbols:  # positive, since a formula's number may be a width or a root
        if not network.has_value(name) and name not in values:
            values[name] = Decimal(f"{dice.uniform(0.1, 1):.2f}")
    return network.bind(values)
