"""How to train: the options, which numbers may move, and where the unknown ones start."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import count
from typing import NamedTuple

import numpy as np

from netlang.builder import settings
from netlang.engine.integers import Array
from netlang.engine.loss import CROSS_ENTROPY, SQUARED, Loss
from netlang.errors import error, listing
from netlang.ir.network import Network, Parameter, Slot, parameter_in
from netlang.ir.unrolling import shared_numbers
from netlang.maths.activations import ACTIVATIONS, Activation
from netlang.maths.evaluation import evaluate
from netlang.maths.formula import Formula, Variable, apply
from netlang.maths.numbers import Number, exact
from netlang.options.hosts import spelt
from netlang.options.loss import loss_named
from netlang.options.training import TrainOptions
from netlang.read.options import names
from netlang.solver.unknowns import absent_biases, activation_of
from netlang.training.flow import is_flat, require_gradient
from netlang.training.rules import BACKPROPAGATION, HEBB, MULTICLASS, Rule
from netlang.training.suitability import rule_for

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
    scale: bool = False
    is_chosen: bool = False  # to suit the data, and its rate η and decay λ change as it goes
    decay_per_loss: float = 0.0  # if the decay is chosen, it is this times the loss

    @property
    def is_perceptron(self) -> bool:
        """Whether it learns by the perceptron rule or its kin, which count mistakes."""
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

    def update_rule(self, in_symbols: bool = False) -> dict[str, Formula]:
        """How gradient descent moves a weight w, given its gradient g: assignments, in order.

        `in_symbols` leaves the `constants` as variables. Any other variable starts at 0, and keeps
        its value from one update to the next.
        """
        c = {name: Variable(name) if in_symbols else x for name, x in self.constants.items()}
        if self.is_chosen:  # a pace sets these
            c |= {"η": Variable("η"), "λ": Variable("λ")}
        w, g, step, velocity = map(Variable, ("w", "g", "Δ", "v"))
        rule: dict[str, Formula] = {}
        if self.decay or self.decay_per_loss:
            rule["g̃"] = g + c["λ"] * w
            g = Variable("g̃")
        if self.optimizer == "adam":
            return rule | self._adam(g, c) | {"w": w - step}
        rule["Δ"] = c["η"] * g
        if not self.momentum:
            return rule | {"w": w - step}
        return rule | {"v": step + c["μ"] * velocity, "w": w - velocity}

    def _adam(self, g: Formula, c: Mapping[str, Formula]) -> dict[str, Formula]:
        """m and v are running means of g and g², and k counts the updates."""
        k, m, v, m_hat, v_hat = map(Variable, ("k", "m", "v", "m̂", "v̂"))
        beta1, beta2 = c["β1"], c["β2"]
        return {
            "k": k + 1,
            "m": beta1 * m + apply("*", 1 - beta1, g),
            "v": beta2 * v + (1 - beta2) * apply("^", g, 2),
            "m̂": m / (1 - apply("^", beta1, k)),
            "v̂": v / (1 - apply("^", beta2, k)),
            "Δ": c["η"] * m_hat / (apply("sqrt", v_hat) + c["ε"]),
        }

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
    loss = rule.loss or loss_for(network, options.loss)
    if not rule.loss and is_flat(loss.formula, "o"):
        hint = f"use a loss with a slope, such as {spelt('loss', 'squared')}"
        raise error("this loss is flat, so a small change of a weight changes nothing", hint=hint)
    held = frozen(network, names(options.freeze))
    if rule == BACKPROPAGATION:
        require_gradient(network, held)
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
        rate=options.rate or rate,
        frozen=held,
        loss=loss,
        shuffle=(has_data and rule != HEBB) if options.shuffle is None else options.shuffle,
        **{name: value for name, value in given.items() if value is not None},
    )


def loss_for(network: Network, text: str | None) -> Loss:
    if text is not None:
        return loss_named(text, network, network.outputs)
    is_softmax = all(
        network.neuron(name).activation == ACTIVATIONS["softmax"] for name in network.outputs
    )
    return CROSS_ENTROPY if is_softmax else SQUARED


def usual_rate(activations: set[Activation], loss: Loss) -> Decimal:
    """An output with no bound needs short steps. A sigmoid's slope of ¼ can take long ones."""
    if not all(kind.squashes or kind.is_threshold for kind in activations):
        return Decimal("0.02")
    is_gentle = all(
        kind.squashes and evaluate(kind.prime, {"z": 0, "a": kind(0)}) <= 0.25
        for kind in activations
    )
    return Decimal("0.5" if is_gentle and loss == SQUARED else "0.1")


def frozen(network: Network, words: Sequence[str]) -> frozenset[Parameter]:
    """`biases`, `weights`, a neuron, a layer, or a number as `--set` calls it.

    A bias that a neuron does not have is always among them.
    """
    found: set[Parameter] = {*absent_biases(network)}
    for word in words:
        found.update(_meant_by(word, network))
    return frozenset(found)


def _meant_by(word: str, network: Network) -> list[Parameter]:
    written = network.unrolled_from
    if written and (written.is_neuron(written.find(word) or word) or word in _layers(written)):
        shared = shared_numbers(written)  # a neuron or a layer stands for all of its steps
        keys = _meant_by(word, written)
        return [
            shared[key].name if isinstance(key, Slot) and key in shared else key for key in keys
        ]
    layers, slots = _layers(network), dict(network.slots())
    if word not in ("biases", "weights", *layers, *network.symbols):
        word = network.find(word) or word
    if word in network.symbols:
        return [word]
    if word in ("biases", "weights"):
        _require_roles(word, network)
        chosen = [slot for slot in slots if (slot.source is None) == (word == "biases")]
    elif word in layers or network.is_neuron(word):
        members = map(network.neuron, layers.get(word, [word]))
        return [number for neuron in members for number in neuron.parameters()]
    else:
        key = settings.parameter(network, word)[0]
        if not isinstance(key, Slot):
            return [key]
        chosen = [key]
    return [parameter_in(slot, slots[slot])[0] for slot in chosen]


def _layers(network: Network) -> dict[str, tuple[str, ...]]:
    return {layer.name: layer.members for layer in network.layers[1:]}


def _require_roles(word: str, network: Network) -> None:
    in_slots = {parameter_in(slot, value)[0] for slot, value in network.slots()}
    if unclear := [name for name in network.symbols if name not in in_slots]:
        message = f"a formula does not say which of its numbers are {word}"
        raise error(message, hint=f"freeze them by name; the formulas have {listing(unclear)}")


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
    for name in network.symbols:  # positive, since a formula's number may be a width or a root
        if name not in network.named and name not in values:
            values[name] = Decimal(f"{dice.uniform(0.1, 1):.2f}")
    return network.bind(values)
