"""Points to try where the inputs are real: the same ones each time, and the short ones first."""

import math
import random
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import count, islice, product

from netlang.ir.network import Input, Network, Neuron, Reals
from netlang.maths.formula import parts
from netlang.maths.numbers import Number, simplest

Point = dict[str, Fraction]

MOST_PLACES = 20  # of the decimals that are tried for a short point
MOST_CORNERS = 256
REACH = 4
SMALL = (0, 1, -1, 2, -2, 3, -3)


def samples(network: Network, most: int) -> Iterator[list[Number]]:
    """Small whole numbers and corners, and then random points, many at a tie. None comes twice."""
    seen = set()
    for point in islice(_Sampler(network).points(), most):
        row = tuple(point[name] for name in network.input_names)
        if row not in seen:
            seen.add(row)
            yield list(map(simplest, row))


def allows(node: Input, value: Number) -> bool:
    if node.reals is None:
        return value in node.values
    return node.reals.ends is None or node.reals.ends[0] <= value <= node.reals.ends[1]


def usual_ends(network: Network, reals: Reals) -> tuple[Number, Number]:
    """Its own ends, or for all the reals, a stretch around 0 to show or to learn from."""
    if reals.ends:
        return reals.ends
    reach = max([REACH, *(math.ceil(2 * abs(number)) for number in _written(network))])
    return -reach, reach


class _Sampler:
    def __init__(self, network: Network) -> None:
        self.network, self.random = network, random.Random(0)
        self.reals = {node.name: node for node in network.inputs if node.reals}
        self.first_layer = [n for n in network.neurons if n.column == 1 and n.weights]
        written = _written(network)
        self.landmarks = {
            name: _allowed(node, [*map(Fraction, SMALL), *_ends(node), *written])
            for name, node in self.reals.items()
        }

    def points(self) -> Iterator[Point]:
        for corner in self._corners():
            yield self._listed() | dict(zip(self.reals, corner, strict=True))
        for i in count():
            point = self._listed()
            for name, node in self.reals.items():
                point[name] = self._value(node, point, places=1 if i < 200 else 3)
            if self.first_layer and i % 4 == 3:
                self._move_to_tie(point, self.random.choice(self.first_layer))
            yield point

    def _corners(self) -> list[tuple[Fraction, ...]]:
        """The finest grid of landmarks that is small enough."""
        for length in (7, 3, 2, 0):
            axes = [
                _allowed(node, [*map(Fraction, SMALL[:length]), *_ends(node)])
                for node in self.reals.values()
            ]
            if math.prod(map(len, axes)) <= MOST_CORNERS:
                return sorted(product(*axes), key=lambda corner: sum(map(abs, corner)))
        return []

    def _listed(self) -> Point:
        listed = (node for node in self.network.inputs if not node.reals)
        point = {node.name: Fraction(self.random.choice(node.values)) for node in listed}
        for group in self.network.onehot_groups:
            point |= dict.fromkeys(group, Fraction(0)) | {self.random.choice(group): Fraction(1)}
        return point

    def _value(self, node: Input, point: Point, places: int) -> Fraction:
        luck = self.random.random()
        if luck < 0.15:
            return self.random.choice(self.landmarks[node.name])
        if luck < 0.25 and point:  # a tie with another input
            other = self.random.choice(list(point.values()))
            if allows(node, other):
                return other
        size = self.random.choice((1, 4, 4, 10, 100))
        low, high = _ends(node) or (Fraction(-size), Fraction(size))
        width = high - low
        scale = math.floor(math.log10(width.numerator) - math.log10(width.denominator))
        step = Fraction(10) ** (scale - places)
        return step * self.random.randint(math.ceil(low / step), math.floor(high / step))

    def _move_to_tie(self, point: Point, neuron: Neuron) -> None:
        """Along one real input, to where the neuron's sum is 0."""
        bias, *numbers = (
            Fraction(self.network.resolve(value) or 0) for value in (neuron.bias, *neuron.weights)
        )
        weights = dict(zip(neuron.sources, numbers, strict=True))
        movable = [name for name, weight in weights.items() if weight and name in self.reals]
        if movable:
            name = self.random.choice(movable)
            total = bias + sum(weight * point.get(source, 0) for source, weight in weights.items())
            tie = point[name] - total / weights[name]
            if allows(self.reals[name], tie):
                point[name] = tie


def _ends(node: Input) -> list[Fraction]:
    return [Fraction(end) for end in node.reals.ends] if node.reals and node.reals.ends else []


def _allowed(node: Input, values: Sequence[Fraction]) -> list[Fraction]:
    return [value for value in dict.fromkeys(values) if allows(node, value)]


def _written(network: Network) -> list[Fraction]:
    """The numbers in its claims and formulas, where something is likely to change."""
    formulas = [formula for claim in network.expectations for formula in claim.formulas]
    formulas += network.formulas
    return [Fraction(part) for each in formulas for part in parts(each) if isinstance(part, Number)]
