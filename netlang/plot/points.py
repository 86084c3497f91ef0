"""The points of a plot: rows of inputs, what is wanted of them, and where the net is wrong."""

from typing import NamedTuple

import numpy as np

from netlang import limits
from netlang.batch.arrays import Array, quotient
from netlang.batch.check import holds
from netlang.batch.examples import blamed_on, cases, examples
from netlang.batch.grid import row_count
from netlang.batch.program import Program
from netlang.data.dataset import Dataset
from netlang.ir.network import Network
from netlang.training.scoring import mistakes


class Points(NamedTuple):
    inputs: Array
    targets: dict[str, Array]  # NaN where nothing is wanted
    wrong: dict[str, Array]
    is_data: bool = False  # measurements are all shown; a table shows the rows of the slice


def expected(network: Network) -> Points:
    if any(expectation.inputs is None for expectation in network.expectations):
        limits.POINTS.check(row_count(network))
    found = examples(network)
    if network.is_sketch:
        return Points(found.floats, found.targets, {})
    missed: dict[str, set[tuple[float, ...]]] = {name: set() for name in found.targets}
    for chunk, positions in cases(network, Program(network)):
        rows = quotient(chunk.scaled_rows(), chunk.rows.unit)
        for expectation in (network.expectations[i] for i in positions):
            for name, formula in zip(expectation.neurons, expectation.formulas, strict=True):
                with blamed_on(expectation):
                    fails = ~chunk.flat(holds(chunk, name, formula, expectation.within))
                missed.setdefault(name, set()).update(map(tuple, rows[fails]))
    inputs = found.floats
    wrong = {
        name: np.array([tuple(r) in rows for r in inputs], bool) for name, rows in missed.items()
    }
    return Points(inputs, found.targets, wrong)


def of_data(network: Network, data: Dataset) -> Points:
    limits.POINTS.check(len(data.floats))
    wrong = None if network.is_sketch else mistakes(network, data)[0]
    by_neuron = {} if wrong is None else dict(zip(data.targets, wrong.T, strict=True))
    return Points(data.floats, data.targets, by_neuron, is_data=True)
