"""The unknowns of a net with one hidden layer, by an integer program with bounded weights."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import combinations, pairwise

import numpy as np

from netlang.claims.examples import Examples
from netlang.clock import Clock
from netlang.engine.integers import quotient
from netlang.ir.network import Network, Neuron, Parameter, Slot, parameter_in
from netlang.maths.numbers import Number, to_float
from netlang.solver import inequalities
from netlang.solver.highs import INFINITY, LARGEST_FOR_FLOATS, Model
from netlang.solver.unknowns import activation_of, unknowns

Terms = dict[int, float]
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
            terms: Terms = defaultdict(float, {i: f for i, f in enumerate(factors) if f})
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

    def _bit(self, terms: Terms, constant: float) -> int:
        (bit,) = self.model.whole(self.model.variables(1, high=1)).tolist()
        reach = self.most * sum(map(abs, terms.values())) + abs(constant) + self.margin
        self.model.require_sum(
            {**terms, bit: -reach}, self.margin - reach - constant, -self.margin - constant
        )
        return int(bit)

    def _add_hidden(self, neuron: Neuron, fires: Mapping[str, int], terms: Terms) -> float:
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
