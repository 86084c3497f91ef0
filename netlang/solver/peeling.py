"""A hidden layer that always works, made by cutting rows of one kind off the rest in turn.

The first hidden neuron that fires then tells the answer, so each outweighs all that follow it.
"""

import random
from itertools import product
from typing import NamedTuple

import numpy as np

from netlang.claims.examples import Examples
from netlang.engine.integers import Array
from netlang.errors import error
from netlang.ir.network import Network, Neuron, Parameter, Slot, Value
from netlang.solver import hidden, inequalities

MOST_DIRECTIONS = 729


class Cut(NamedTuple):
    weights: list[int]  # on the scaled inputs
    bias: int
    is_on: bool  # what the rows that it cuts off want


class Peeling(NamedTuple):
    cuts: list[Cut]  # in order
    rest_is_on: bool  # what the rows that are left at the end want


def peel(network: Network, examples: Examples, neuron: Neuron) -> Peeling:
    on, off = inequalities.sides(network, neuron, examples.targets[neuron.name])
    rows = np.flatnonzero(on | off)
    wanted: dict[tuple[int, ...], bool] = {}
    for i in rows.tolist():
        earlier = wanted.setdefault(tuple(examples.scaled[i].tolist()), on[i])
        if earlier != on[i] or on[i] == off[i]:
            row = ", ".join(map(str, examples.row(i)))
            hint = "no net gives two answers for one input; remove one of the expectations"
            raise error(f"'{neuron.name}' is expected to be both on and off at {row}", hint=hint)
    return _peel_rows(examples.scaled[rows], on[rows])


def peeled(network: Network, examples: Examples) -> Network | None:
    """The sketch filled in with no search, if it is free and has hidden neurons enough."""
    if not hidden.is_free(network) or examples.targets.keys() - network.outputs:
        return None
    values: dict[Parameter, Value] = {slot: int(slot.source is None) for slot, _ in network.slots()}
    spare = list(map(network.neuron, network.columns[1]))
    for output in map(network.neuron, network.outputs):
        found, rest_is_on = peel(network, examples, output)
        if len(found) > len(spare):
            return None
        off = spare[0].off if spare else 0
        bias = (1 if rest_is_on else -1) * (1 - off)
        for i, cut in enumerate(found):
            neuron, weight = spare.pop(0), 2 ** (len(found) - i) * (1 if cut.is_on else -1)
            on_inputs = zip(neuron.sources, cut.weights, strict=True)
            values |= {Slot(neuron.name, source): w * examples.unit for source, w in on_inputs}
            values |= {Slot(neuron.name): cut.bias, Slot(output.name, neuron.name): weight}
            bias -= off * weight
        values[Slot(output.name)] = bias
    return network.bind(values)


def _peel_rows(scaled: Array, is_on: Array) -> Peeling:
    """Equal rows must agree."""
    small = np.array(_directions(scaled.shape[1]))
    # Read as the digits of one number, no two rows are alike, so this one always cuts some off.
    base = 2 * int(abs(scaled).max()) + 1
    digits = np.array([base**i for i in range(scaled.shape[1])], object)
    by_digits = scaled.astype(object) @ digits
    heights = np.column_stack([scaled @ small.T, np.unique(by_digits, return_inverse=True)[1]])
    found = []
    while is_on.any() and not is_on.all():
        tops = heights[is_on].max(axis=0), heights[~is_on].max(axis=0)
        above = heights > np.minimum(*tops)
        best = int(above.sum(axis=0).argmax())
        weights = small[best] if best < len(small) else digits
        along, taken = scaled.astype(object) @ weights, above[:, best]
        middle = along[taken].min() + along[~taken].max()
        found.append(Cut([2 * int(w) for w in weights], -int(middle), bool(is_on[taken][0])))
        scaled, heights, is_on = scaled[~taken], heights[~taken], is_on[~taken]
    return Peeling(found, bool(is_on.any()))


def _directions(width: int) -> list[tuple[int, ...]]:
    if 3**width <= MOST_DIRECTIONS:
        return list(product((1, -1, 0), repeat=width))
    dice = random.Random(0)
    tried = (tuple(dice.choices((1, -1, 0), (3, 3, 1), k=width)) for _ in range(MOST_DIRECTIONS))
    return [(1,) * width, *tried]
