"""The comparisons in a claim, each as a line that one threshold neuron can draw."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import product

import numpy as np

from netlang import limits
from netlang.clock import Clock
from netlang.engine.integers import whole_type
from netlang.ir.network import Network, Neuron
from netlang.maths.arithmetic import Real, real
from netlang.maths.evaluation import EXACT, Kind, evaluate
from netlang.maths.formula import (
    COMPARISONS,
    LOGIC,
)
from netlang.maths.numbers import Number
from netlang.solver import inequalities
from netlang.solver.elimination import whole
from netlang.solver.inequalities import Column, System, levels_of
from netlang.solver.linear import Conflict, smallest
from netlang.solver.unknowns import unknowns

# A weight for each input, and then a bias. As a comparison, it says that this sum is above 0.
Sum = tuple[Fraction, ...]

PIECES = limits.Limit("solving", 2**12, "pieces in a comparison", "write it with fewer abs and if")


def comparisons(network: Network) -> list[Sum]:
    """In the order written. A claim that is linear piece by piece hangs on these alone."""
    inputs, kind = network.input_names, _Sums(len(network.inputs))
    given = {x: [(*(Fraction(x == other) for other in inputs), Fraction(0))] for x in inputs}
    for rule in network.expectations:
        for formula in rule.formulas:
            evaluate(formula, given, kind)
    return list(kind.found)


def negated(total: Sum) -> Sum:
    return tuple(-factor for factor in total)


class _Sums(Kind[list[Sum]]):
    """Sums of which, at any point, a value equals one. A curve has none."""

    def __init__(self, inputs: int) -> None:
        self.zeros = (Fraction(0),) * inputs
        self.found: dict[Sum, None] = {}

    def number(self, number: Number | float) -> list[Sum]:
        return [(*self.zeros, Fraction(number))]

    def apply(self, operator: str, operands: Sequence[list[Sum]]) -> list[Sum]:
        if all(len(sums) == 1 and sums[0][:-1] == self.zeros for sums in operands):
            return self._constant(operator, [real(sums[0][-1]) for sums in operands])
        if operator in COMPARISONS:
            self._compare(operator, _combined("+", [operands[0], _combined("-", operands[1:])]))
            return self.number(0) + self.number(1)
        if operator == "if":
            self._compare(">", operands[0])
            return operands[1] + operands[2]
        if operator in (*LOGIC, "count"):
            return self.by_meaning(operator, operands) or self.number(0) + self.number(1)
        return _combined(operator, operands)

    def _constant(self, operator: str, numbers: list[Real]) -> list[Sum]:
        if operator == "if":
            return self.number(numbers[1] if numbers[0] > 0 else numbers[2])
        return self.number(EXACT.apply(operator, numbers))

    def _compare(self, operator: str, differences: list[Sum]) -> None:
        """a ≤ b is the same question as a > b, with the other answer."""
        for piece in (piece for piece in differences if any(piece[:-1])):
            above = tuple(map(Fraction, whole(list(piece))))
            if operator not in ("<", ">="):
                self.found[above] = None
            if operator not in (">", "<="):
                self.found[negated(above)] = None


def _combined(operator: str, operands: Sequence[list[Sum]]) -> list[Sum]:
    if operator in ("min", "max"):
        return [piece for operand in operands for piece in operand]
    if operator == "-":
        return list(map(negated, operands[0]))
    if operator == "abs":
        return operands[0] + list(map(negated, operands[0]))

    def paired(lefts: list[Sum], rights: list[Sum]) -> list[Sum]:
        PIECES.check(len(lefts) * len(rights))
        pairs = product(lefts, rights)
        return list({piece: None for a, b in pairs for piece in _arithmetic(operator, a, b)})

    return reduce(paired, operands) if operator in ("+", "*", "/") else []


def _arithmetic(operator: str, a: Sum, b: Sum) -> Iterator[Sum]:
    """The result, if it is linear."""
    if operator == "+":
        yield tuple(x + y for x, y in zip(a, b, strict=True))
    elif operator == "*" and not any(a[:-1]):
        yield tuple(a[-1] * y for y in b)
    elif operator == "*" and not any(b[:-1]):
        yield tuple(x * b[-1] for x in a)
    elif operator == "/" and b[-1] and not any(b[:-1]):
        yield tuple(x / b[-1] for x in a)


def asking(network: Network, neuron: Neuron, comparison: Sum, clock: Clock) -> Network | None:
    """With a neuron that tells whether the comparison holds: by firing, or if ties fire, by not."""
    fires_on_ties = levels_of(network, neuron)[1] == 1
    return along(network, neuron, negated(comparison) if fires_on_ties else comparison, clock)


def along(network: Network, neuron: Neuron, total: Sum, clock: Clock) -> Network | None:
    """With the smallest numbers that make the neuron's sum a positive multiple of `total`."""
    keys, count = unknowns(network, [neuron]), len(network.inputs)
    points = np.eye(count + 1, count, dtype=int)  # a step along each input, and then the origin
    columns = {name: Column(points[:, i], 1) for i, name in enumerate(network.input_names)}
    (sums,), scale = inequalities.sums(network, [neuron], columns, keys)
    own = sums.astype(object)
    own[:-1] -= own[-1]  # which leaves its weights, and then its bias, in terms of the unknowns
    wanted = whole(list(total))
    first = int(np.flatnonzero(wanted)[0])
    crossed = own * wanted[first] - np.outer(wanted, own[first])  # 0, if they are in proportion
    matrix = np.vstack([own[first] * np.sign(wanted[first]), crossed, -crossed])
    rows = np.arange(len(matrix))
    matrix = matrix.astype(whole_type(abs(matrix).max()))
    found = smallest(System(keys, scale, matrix, rows == 0, rows == 0, rows, rows), clock)
    if isinstance(found, Conflict):
        return None
    return network.bind(dict(zip(keys, found.values, strict=True)))
