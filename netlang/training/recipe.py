"""How to train: the options, which numbers may move, and where the unknown ones start."""

import math
import random
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import count
from typing import NamedTuple

import numpy as np

from netlang.batch.arrays import Array
from netlang.builder import settings
from netlang.ir.network import Network, Parameter, Slot, parameter_in
from netlang.maths.numbers import Number
from netlang.solver.unknowns import absent_biases

LOSSES = ("squared", "cross-entropy")
UPDATES = ("error", "target")


class Recipe(NamedTuple):
    rate: Number
    frozen: frozenset[Parameter]
    loss: str = "squared"
    momentum: float = 0.0
    batch: int = 1
    update: str = "error"
    steps: int | None = None
    epochs: int | None = None
    seed: int = 0
    shuffle: bool = False
    trace: bool = False

    @property
    def is_open_ended(self) -> bool:
        return self.steps is None and self.epochs is None

    def orders(self, rows: int) -> Iterator[Array]:
        """For each epoch, the rows that it takes. The last may be cut short by `steps`."""
        order, dice = (
            np.arange(rows),
            np.random.RandomState(self.seed),
        )  # whose stream never changes
        per_epoch = -(-rows // self.batch)
        for epoch in count() if self.epochs is None else range(self.epochs):
            left = per_epoch if self.steps is None else self.steps - epoch * per_epoch
            if left <= 0:
                return
            order = dice.permutation(rows) if self.shuffle else order
            yield order if left >= per_epoch else order[: left * self.batch]


def frozen(network: Network, names: Sequence[str]) -> frozenset[Parameter]:
    """`biases`, `weights`, a neuron, a layer, or a number as `--set` calls it.

    A bias that a neuron does not have is always among them.
    """
    layers = {layer.name: layer.members for layer in network.layers[1:]}
    slots, found = dict(network.slots()) if names else {}, set[Parameter]()
    for word in names:
        is_label = word not in ("biases", "weights", *layers, *network.symbols)
        name = (network.find(word) if is_label else None) or word
        if name in ("biases", "weights") and name not in network.symbols:
            chosen = [slot for slot in slots if (slot.source is None) == (name == "biases")]
        elif (network.is_neuron(name) or name in layers) and name not in network.symbols:
            members = set(layers.get(name, (name,)))
            chosen = [slot for slot in slots if slot.neuron in members]
        elif isinstance(key := settings.parameter(network, name)[0], Slot):
            chosen = [key]
        else:
            chosen = []
            found.add(key)
        found.update(parameter_in(slot, slots[slot])[0] for slot in chosen)
    return frozenset(found | absent_biases(network))


def started(network: Network, seed: int, is_exact: bool) -> Network:
    """Unknowns as short decimals that can be copied by hand, small where a neuron has many."""
    dice, values = random.Random(seed), dict[Parameter, Number]()
    if not network.is_sketch:
        return network
    for neuron in network.neurons:
        reach = 0.5 if is_exact else math.sqrt(6 / max(2, len(neuron.sources)))
        places = 1 if is_exact else 2 if reach > 0.3 else 4
        for slot, value in neuron.slots():
            if network.resolve(value) is None:
                size = reach if slot.source or is_exact else reach / 3
                drawn = Decimal(f"{dice.uniform(-size, size):z.{places}f}")
                values.setdefault(parameter_in(slot, value)[0], drawn)
    return network.bind(values)
