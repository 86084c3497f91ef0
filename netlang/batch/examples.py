"""Expectations as rows with targets: what `check` judges, `plot` draws and learning aims at."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from netlang import limits
from netlang.batch import quantities
from netlang.batch.arrays import Array, quotient, whole_type
from netlang.batch.chunk import Chunk, evaluated, unevaluated
from netlang.batch.grid import Rows, every_row, given_rows, row_count, scaled_rows
from netlang.batch.program import Program
from netlang.batch.quantities import Quantity
from netlang.errors import NetlangError
from netlang.ir.expectations import Expectation
from netlang.ir.network import Network
from netlang.maths.formula import Formula, Variable, is_truth, names_in
from netlang.maths.numbers import Number, simplest


class Examples(NamedTuple):
    """Rows in the order written. A target is NaN on rows that ask nothing of its neuron."""

    scaled: Array  # a row's inputs are these whole numbers over `unit`
    unit: int
    targets: dict[str, Array]

    @property
    def floats(self) -> Array:
        return quotient(self.scaled, self.unit)

    def row(self, i: int) -> list[Number]:
        return [simplest(Fraction(int(top), self.unit)) for top in self.scaled[i]]


def cases(network: Network, program: Program | None) -> Iterator[tuple[Chunk, list[int]]]:
    """Chunks of rows, each with the positions of the expectations that speak of it."""

    def chunks(rows: Rows) -> Iterator[Chunk]:
        return evaluated(program, rows) if program else unevaluated(network, rows)

    expectations = network.expectations
    if rules := [i for i, expected in enumerate(expectations) if expected.inputs is None]:
        with blamed_on(expectations[rules[0]]):
            rows = every_row(network)
        yield from ((chunk, rules) for chunk in chunks(rows))
    if singles := [i for i, expected in enumerate(expectations) if expected.inputs is not None]:
        (chunk,) = chunks(given_rows([expectations[i].inputs or () for i in singles]))
        yield from ((chunk.only(position), [i]) for position, i in enumerate(singles))


@contextmanager
def blamed_on(expectation: Expectation) -> Iterator[None]:
    """Errors found while working an expectation out belong at its place."""
    try:
        yield
    except NetlangError as fault:
        placed = (
            found._replace(span=found.span or expectation.span) for found in fault.diagnostics
        )
        raise NetlangError(*placed) from None


def wanted(chunk: Chunk, name: str, formula: Formula) -> Quantity:
    """The output that a formula asks of a neuron. False is the neuron's own off output."""
    if is_truth(formula):
        return quantities.truth(chunk.is_true(formula), chunk.network.neuron(name).off)
    return chunk.value(formula)


def is_target(network: Network, formula: Formula) -> bool:
    """Whether it is known before the net is run, unlike the right side of `y = not h1`."""
    return not any(map(network.is_neuron, names_in(formula)))


def examples(network: Network) -> Examples:
    if any(expectation.inputs is None for expectation in network.expectations):
        limits.SOLVED_ROWS.check(row_count(network))
    parts = [
        Examples(chunk.scaled_rows(), chunk.rows.unit, targets)
        for chunk, positions in cases(network, None)
        for targets in _targets(chunk, [network.expectations[i] for i in positions])
    ]
    if not parts:
        return Examples(np.empty((0, len(network.inputs)), int), 1, {})
    return joined(parts)


def joined(parts: list[Examples]) -> Examples:
    unit = math.lcm(*(part.unit for part in parts))
    scaled = [part.scaled for part in parts]
    if any(part.unit != unit for part in parts):
        wide = np.concatenate([p.scaled.astype(object) * (unit // p.unit) for p in parts])
        scaled = [wide.astype(whole_type(abs(wide).max()))]
    targets = {
        name: np.concatenate([p.targets.get(name, np.full(len(p.scaled), np.nan)) for p in parts])
        for name in {name: None for part in parts for name in part.targets}
    }
    return Examples(np.concatenate(scaled), unit, targets)


def values_on(network: Network, found: Examples, names: Iterable[str]) -> dict[str, Quantity]:
    """Some neurons' outputs on the examples' rows."""
    (chunk,) = evaluated(Program(network), scaled_rows(found.scaled, found.unit))
    values = {name: chunk.value(Variable(name)) for name in names}
    return {name: value._replace(top=chunk.flat(value.top)) for name, value in values.items()}


def _targets(chunk: Chunk, expectations: list[Expectation]) -> list[dict[str, Array]]:
    """The rows come once more for each further thing that is asked of the same neuron."""
    rounds: list[dict[str, Array]] = []
    for expectation in expectations:
        for name, formula in zip(expectation.neurons, expectation.formulas, strict=True):
            if is_target(chunk.network, formula):
                if all(name in targets for targets in rounds):
                    rounds.append({})
                with blamed_on(expectation):
                    target = chunk.flat(wanted(chunk, name, formula).floats())
                next(targets for targets in rounds if name not in targets)[name] = target
    return rounds
