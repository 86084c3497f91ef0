"""The points of a plot: rows of inputs, what is wanted of them, and where the net is wrong."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from netlang import limits
from netlang.claims.claim import blamed_on, claim_of, claims_of
from netlang.claims.examples import examples, rows_of_rules
from netlang.claims.search import failing_in
from netlang.data.dataset import Dataset
from netlang.engine.forward import Program
from netlang.engine.integers import Array, quotient
from netlang.ir.network import Network
from netlang.ir.rows import row_count
from netlang.maths.numbers import to_float
from netlang.training.scoring import mistakes


class Points(NamedTuple):
    inputs: Array
    targets: dict[str, Array]  # NaN where nothing is wanted
    wrong: dict[str, Array]
    is_data: bool = False  # measurements are all shown; a table shows the rows of the slice


def expected(network: Network, shows_sample: bool = False) -> Points:
    """A rule about real inputs has no points, unless a sample is to stand for it."""
    given = tuple(each for each in network.expectations if each.inputs is not None)
    if network.real_inputs and not shows_sample:
        network = replace(network, expectations=given)
    elif not network.real_inputs and len(given) < len(network.expectations):
        limits.POINTS.check(row_count(network))
    found = examples(network)
    if network.is_sketch:
        return Points(found.floats, found.targets, {})
    missed: dict[str, set[tuple[float, ...]]] = {name: set() for name in found.targets}
    for name, rows in _missed(Program(network)):
        missed.setdefault(name, set()).update(map(tuple, rows))
    inputs = found.floats
    wrong = {
        name: np.array([tuple(r) in rows for r in inputs], bool) for name, rows in missed.items()
    }
    return Points(inputs, found.targets, wrong)


def _missed(program: Program) -> Iterator[tuple[str, Iterable[Iterable[float]]]]:
    """Neurons, each with rows on which it is wrong."""
    network, rules = program.network, []
    for claim in network.expectations:
        if claim.inputs is None:
            pairs = zip(claim.neurons, claim.formulas, strict=True)
            rules += [replace(claim, neurons=(n,), formulas=(f,)) for n, f in pairs]
            continue
        with blamed_on(claim):
            for miss in claim_of(network, claim).misses(program.run(claim.inputs)):
                yield miss.neuron, [map(to_float, claim.inputs)]
    for rows in rows_of_rules(network) if rules else ():
        failing = failing_in(program, claims_of(network, rules), rows)
        for rule, positions in zip(rules, failing, strict=True):
            yield rule.neurons[0], quotient(*rows.scaled())[positions]


def of_data(network: Network, data: Dataset) -> Points:
    limits.POINTS.check(len(data.floats))
    wrong = None if network.is_sketch else mistakes(network, data)[0]
    by_neuron = {} if wrong is None else dict(zip(data.targets, wrong.T, strict=True))
    return Points(data.floats, data.targets, by_neuron, is_data=True)
