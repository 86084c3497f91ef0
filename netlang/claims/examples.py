"""Expectations as rows with targets: what `plot` draws, and what solving and learning aim at."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from netlang import limits
from netlang.claims.claim import blamed_on, goal_of
from netlang.claims.samples import samples, usual_ends
from netlang.engine.forward import Program
from netlang.engine.integers import Array, integers, quotient
from netlang.engine.tables import Rows, Values, every_row, given_rows, on_rows
from netlang.ir.network import Expectation, Network, Reals, row_count
from netlang.maths.equations import Equation, made_up
from netlang.maths.evaluation import evaluate
from netlang.maths.formula import Formula, names_in
from netlang.maths.numbers import Number, over_one_denominator, simplest, to_float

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

    def rows(self, network: Network) -> Rows:
        return given_rows(network, self.scaled, self.unit)


def of_rows(rows: Sequence[Sequence[Number]], targets: dict[str, Array]) -> Examples:
    wholes, unit = over_one_denominator([value for row in rows for value in row])
    return Examples(integers(wholes).array.reshape(len(rows), -1), unit, targets)


def is_target(network: Network, formula: Formula) -> bool:
    """Whether it is known before the net is run, unlike the right side of `y = not h1`."""
    return not any(map(network.is_neuron, names_in(formula)))


def rows_of_rules(network: Network) -> Iterable[Rows]:
    """The table, or points that stand for the real inputs, where no table can."""
    if not network.real_inputs:
        limits.SOLVED_ROWS.check(row_count(network))
        return every_row(network)
    inputs = tuple(
        node._replace(reals=Reals(usual_ends(network, node.reals))) if node.reals else node
        for node in network.inputs
    )
    return [of_rows(list(samples(replace(network, inputs=inputs), SAMPLE)), {}).rows(network)]


def examples(network: Network) -> Examples:
    parts: list[Examples] = []
    for rows in rows_of_rules(network) if network.rules else ():
        parts += (Examples(*rows.scaled(), targets) for targets in _targets(network, rows))
    for example in (each for each in network.expectations if each.inputs is not None):
        goals = zip(example.neurons, example.formulas, strict=True)
        known = ((name, goal) for name, goal in goals if is_target(network, goal))
        targets = {name: np.array([to_float(evaluate(goal, {}))]) for name, goal in known}
        parts.append(of_rows([example.inputs or ()], targets))
    if not parts:
        return Examples(np.empty((0, len(network.inputs)), int), 1, {})
    return joined(parts)


def joined(parts: list[Examples]) -> Examples:
    unit = math.lcm(*(part.unit for part in parts))
    scaled = [part.scaled for part in parts]
    if any(part.unit != unit for part in parts):
        wide = np.concatenate([p.scaled.astype(object) * (unit // p.unit) for p in parts])
        scaled = [integers(wide).array]
    targets = {
        name: np.concatenate([p.targets.get(name, np.full(len(p.scaled), np.nan)) for p in parts])
        for name in {name: None for part in parts for name in part.targets}
    }
    return Examples(np.concatenate(scaled), unit, targets)


def values_on(network: Network, found: Examples, names: Sequence[str]) -> dict[str, Values]:
    """Some neurons' outputs on the examples' rows. The rest of the net may be a sketch."""
    return _flat(Program(network, network.behind(names)), found.rows(network), names)


def goal_on(network: Network, rows: Rows, claim: Expectation, place: int) -> Values:
    """What a claim asks of one of its neurons, by a formula in the inputs."""
    neuron, name = claim.neurons[place], made_up("goal")
    goal = goal_of(network, neuron, claim.formulas[place])
    program = Program(network, only=()).extended(
        [Equation(name, goal, (neuron,), True, claim.span)]
    )
    with blamed_on(claim):
        return _flat(program, rows, [name])[name]


def _flat(program: Program, rows: Rows, names: Sequence[str]) -> dict[str, Values]:
    found = on_rows(program, rows, names).values
    return {name: each._replace(codes=rows.flat(each.codes)) for name, each in found.items()}


def _targets(network: Network, rows: Rows) -> list[dict[str, Array]]:
    """The rows come once more for each further thing that is asked of the same neuron."""
    rounds: list[dict[str, Array]] = []
    for rule in network.rules:
        for place, name in enumerate(rule.neurons):
            if is_target(network, rule.formulas[place]):
                if all(name in targets for targets in rounds):
                    rounds.append({})
                target = goal_on(network, rows, rule, place).floats()
                next(targets for targets in rounds if name not in targets)[name] = target
    return rounds
