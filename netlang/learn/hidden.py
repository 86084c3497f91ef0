"""The unknowns of a net with one hidden layer: by an integer program, or by peeling."""

import random
from collections import defaultdict
from collections.abc import Mapping
from itertools import combinations, pairwise, product
from typing import NamedTuple

import numpy as np

from netlang.claims.examples import Examples
from netlang.engine.integers import Array, quotient
from netlang.errors import error
from netlang.ir.network import Network, Neuron, Parameter, Slot, Value, parameter_in
from netlang.learn import inequalities
from netlang.learn.highs import INFINITY, LARGEST_FOR_FLOATS, Model
from netlang.learn.unknowns import activation_of, unknowns
from netlang.maths.numbers import Number, to_float
from netlang.progress import Clock

# The unknowns of a net with one hidden layer, by an integer program with bounded weights.

Coefficients = dict[int, float]
LEAST_MARGIN = 1e-3


def is_free(network: Network) -> bool:
    """Whether it is dense with every number open, so that its hidden neurons are all alike."""
    kinds = {neuron.activation for neuron in network.neurons if neuron.column == 1}
    is_dense = all(n.sources == network.columns[n.column - 1] for n in network.neurons)
    is_open = all(value is None for _, value in network.slots())
    return len(kinds) == 1 and is_dense and is_open and {*network.columns[2]} == {*network.outputs}


class HiddenSearch:
    """Each hidden neuron has a bit for each row, which says whether it fires there."""

    def __init__(self, network: Network, examples: Examples, most: int) -> None:
        self.network, self.examples, self.most = network, examples, most
        self.unknowns = unknowns(network, network.neurons)
        self.model = Model()
        self.model.whole(self.model.variables(len(self.unknowns), -most, most))
        columns = inequalities.input_columns(network, examples)
        matrices, scale = inequalities.sums(network, network.neurons, columns, self.unknowns)
        self.sums = [quotient(matrix, scale) for matrix in matrices]
        known = (network.resolve(w) for neuron in network.neurons for w in neuron.weights)
        finest = max((w.as_integer_ratio()[1] for w in known if w is not None), default=1)
        self.margin = max(1 / (scale * finest), LEAST_MARGIN)
        largest = max(abs(matrix).max() for matrix in matrices)
        # Otherwise a net that exists could be missed, and finding none says nothing.
        self.suits_floats = scale * finest <= 1 / LEAST_MARGIN and largest <= LARGEST_FOR_FLOATS
        self.sides = {
            name: inequalities.sides(network, network.neuron(name), targets)
            for name, targets in examples.targets.items()
        }
        self.lows = [-most] * len(self.unknowns)
        self.fires: dict[int, dict[str, int]] = {}  # for each row, each hidden neuron's bit
        self.seen: set[tuple[int, ...]] = set()
        self.is_rising = is_free(network) and not examples.targets.keys() - network.outputs
        if self.is_rising:
            self._break_symmetry()

    def _break_symmetry(self) -> None:
        """Swapping two hidden neurons, or negating one, gives the same function."""
        output = self.network.outputs[0]
        outgoing = [self.unknowns.index(Slot(output, name)) for name in self.network.columns[1]]
        for variable in outgoing:
            self.lows[variable] = 0
            self.model.bound(variable, 0, self.most)
        reach = self.most * (len(outgoing) + 1)  # a negation moves the weight into the bias
        for name in self.network.outputs:
            self.model.bound(self.unknowns.index(Slot(name)), -reach, reach)
        for larger, smaller in pairwise(outgoing):
            self.model.require_sum({larger: 1, smaller: -1}, 0)

    def add_row(self, row: int) -> None:
        fires = self.fires[row] = {}
        for neuron, sums in zip(self.network.neurons, self.sums, strict=True):
            *factors, constant = sums[row].tolist()
            terms: Coefficients = defaultdict(float, {i: f for i, f in enumerate(factors) if f})
            if neuron.column > 1:
                constant += self._add_hidden(neuron, fires, terms)
            elif terms:
                fires[neuron.name] = self._bit(terms, constant)
            else:
                fires[neuron.name] = self._known(neuron, constant)
                terms, constant = {fires[neuron.name]: 2}, -1  # ±1, in place of a sum that may tie
            sides = self.sides.get(neuron.name)
            if sides and sides.on[row]:
                self.model.require_sum(terms, self.margin - constant)
            if sides and sides.off[row]:
                self.model.require_sum(terms, -INFINITY, -self.margin - constant)

    def add_shortcuts(self) -> None:
        """What follows from the rest, but would take HiGHS long to see, about neighbouring rows."""
        rows = list(self.fires)
        points = self.examples.floats[rows]
        distances = ((points[:, None] - points) ** 2).sum(axis=2)
        nearest = distances[distances > 0].min(initial=np.inf)
        diagonals: dict[tuple[int, ...], list[tuple[int, int]]] = {}
        for i, j in np.argwhere((distances > 0) & (distances <= 2.01 * nearest)).tolist():
            r, s = rows[i], rows[j]
            if self.is_rising and distances[i, j] == nearest and (r, s) not in self.seen:
                self._differ(r, s)
            if r < s:
                middle = tuple(int(a) + int(b) for a, b in self.examples.scaled[[r, s]].T)
                diagonals.setdefault(middle, []).append((r, s))
        squares = (pair for crossing in diagonals.values() for pair in combinations(crossing, 2))
        for (r, s), (p, q) in squares:
            if (r, s, p, q) not in self.seen:
                self.seen.add((r, s, p, q))
                for name in self.network.columns[1]:  # no one neuron computes XOR on a square
                    signs = zip((r, s, p, q), (1, 1, -1, -1), strict=True)
                    self.model.require_sum({self.fires[row][name]: n for row, n in signs}, -1, 1)

    def _differ(self, on: int, off: int) -> None:
        """With no weight below 0, the output can rise only if some hidden neuron does."""
        self.seen.add((on, off))
        sides = self.sides[self.network.outputs[0]]
        if sides.on[on] and sides.off[off]:
            rises = self.model.variables(len(self.fires[on]), high=1).tolist()
            for rise, name in zip(rises, self.fires[on], strict=True):
                self.model.require_sum({self.fires[on][name]: 1, rise: -1}, 0)
                self.model.require_sum({self.fires[off][name]: 1, rise: 1}, -INFINITY, 1)
            self.model.require_sum(dict.fromkeys(rises, 1), 1)

    def _known(self, neuron: Neuron, z: float) -> int:
        """A sum that holds no unknown may tie, since nothing could be done about it."""
        fires = activation_of(self.network, neuron)(z) == 1
        return int(self.model.variables(1, fires, fires)[0])

    def _bit(self, terms: Coefficients, constant: float) -> int:
        (bit,) = self.model.whole(self.model.variables(1, high=1)).tolist()
        reach = self.most * sum(map(abs, terms.values())) + abs(constant) + self.margin
        self.model.require_sum(
            {**terms, bit: -reach}, self.margin - reach - constant, -self.margin - constant
        )
        return int(bit)

    def _add_hidden(self, neuron: Neuron, fires: Mapping[str, int], terms: Coefficients) -> float:
        """Add `weight · (off + (1 − off) · bit)` for each hidden source; give the constant."""
        constant = 0.0
        for source, value in zip(neuron.sources, neuron.weights, strict=True):
            if source not in fires:
                continue
            off, bit = self.network.neuron(source).off, fires[source]
            number = self.network.resolve(value)
            if number is not None:
                constant += to_float(number) * off
                terms[bit] += to_float(number) * (1 - off)
            else:
                key, sign = parameter_in(Slot(neuron.name, source), value)
                weight = self.unknowns.index(key)
                terms[weight] += sign * off
                terms[self._product(weight, bit)] += sign * (1 - off)
        return constant

    def _product(self, weight: int, bit: int) -> int:
        """A variable that four inequalities hold to weight · bit."""
        model, low, high = self.model, self.lows[weight], self.most
        (product,) = model.variables(1, low, high).tolist()
        model.require_sum({product: 1, bit: -low}, 0)
        model.require_sum({product: -1, bit: high}, 0)
        model.require_sum({product: 1, weight: -1, bit: -high}, -high)
        model.require_sum({product: -1, weight: 1, bit: low}, low)
        return int(product)

    def values(self, clock: Clock) -> dict[Parameter, Number] | None:
        found = self.model.solve(clock)
        if found is None:
            return None
        return dict(zip(self.unknowns, np.round(found).astype(int).tolist(), strict=False))


# A hidden layer that always works, made by cutting rows of one kind off the rest in turn.
#
# The first hidden neuron that fires then tells the answer, so each outweighs all that follow it.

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
    if not is_free(network) or examples.targets.keys() - network.outputs:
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
