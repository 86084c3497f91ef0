"""Expectations as rows with targets: what `check` judges, `plot` draws and learning aims at."""

import math
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from netlang import limits
from netlang.batch.arrays import Array, quotient, whole_type
from netlang.batch.chunk import Chunk, evaluated
from netlang.batch.grid import Rows, every_row, scaled_rows
from netlang.batch.program import Program, over_one_denominator
from netlang.batch.quantities import Quantity
from netlang.interpreter.check import blamed_on
from netlang.ir.expectations import Expectation
from netlang.ir.network import Network, Reals
from netlang.ir.rows import row_count
from netlang.maths.formula import Formula, Variable, names_in
from netlang.maths.numbers import Number, simplest, to_float
from netlang.maths.primitives import evaluate
from netlang.prover.samples import samples, usual_ends

SAMPLE = 400  # points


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


def is_target(network: Network, formula: Formula) -> bool:
    """Whether it is known before the net is run, unlike the right side of `y = not h1`."""
    return not any(map(network.is_neuron, names_in(formula)))


def sample_rows(network: Network) -> Rows:
    """Points that stand for the real inputs, where no table can."""
    inputs = tuple(
        node._replace(reals=Reals(usual_ends(network, node.reals))) if node.reals else node
        for node in network.inputs
    )
    points = list(samples(replace(network, inputs=inputs), SAMPLE))
    wholes, unit = over_one_denominator([value for point in points for value in point])
    return scaled_rows(network, np.array(wholes, object).reshape(len(points), -1), unit)


def sampled(network: Network) -> Examples:
    """As `examples`, but a rule about real inputs gives a sample of its points."""
    return examples(network, sample_rows(network) if network.real_inputs else None)


def examples(network: Network, rows: Rows | None = None) -> Examples:
    """A rule speaks of these rows, or else of every row."""
    rules = [expectation for expectation in network.expectations if expectation.inputs is None]
    parts: list[Examples] = []
    if rules:
        if rows is None:
            limits.SOLVED_ROWS.check(row_count(network))
            rows = every_row(network)
        for chunk in (Chunk(network, rows, inputs) for inputs in rows.chunks):
            parts += (Examples(chunk.scaled_rows(), rows.unit, t) for t in _targets(chunk, rules))
    parts += (_example(each) for each in network.expectations if each.inputs is not None)
    if not parts:
        return Examples(np.empty((0, len(network.inputs)), int), 1, {})
    return joined(parts)


def _example(expectation: Expectation) -> Examples:
    wholes, unit = over_one_denominator(expectation.inputs or ())
    goals = zip(expectation.neurons, expectation.formulas, strict=True)
    targets = {name: np.array([to_float(evaluate(goal, {}))]) for name, goal in goals}
    return Examples(np.array([wholes], whole_type(max(unit, *map(abs, wholes)))), unit, targets)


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
    (chunk,) = evaluated(Program(network), scaled_rows(network, found.scaled, found.unit))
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
                    target = chunk.target(name, formula)
                next(targets for targets in rounds if name not in targets)[name] = target
    return rounds
