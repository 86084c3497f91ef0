"""The points of a plot: rows of inputs, what is wanted of them, and where the net is wrong."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from netlang import limits
from netlang.batch.arrays import Array, quotient
from netlang.batch.chunk import evaluated
from netlang.batch.examples import sample_rows, sampled
from netlang.batch.grid import every_row
from netlang.batch.program import Program
from netlang.data.dataset import Dataset
from netlang.interpreter.check import blamed_on, misses
from netlang.interpreter.forward import forward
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
    found = sampled(network)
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
    rules = []
    for expectation in program.network.expectations:
        if expectation.inputs is None:
            pairs = zip(expectation.neurons, expectation.formulas, strict=True)
            rules += [replace(expectation, neurons=(n,), formulas=(f,)) for n, f in pairs]
            continue
        with blamed_on(expectation):
            for miss in misses(forward(program.net, expectation.inputs), expectation):
                yield miss.neuron, [map(to_float, expectation.inputs)]
    if rules:
        rows_of = sample_rows if program.network.real_inputs else every_row
        for chunk in evaluated(program, rows_of(program.network)):
            rows = quotient(chunk.scaled_rows(), chunk.rows.unit)
            for rule in rules:
                with blamed_on(rule):
                    yield rule.neurons[0], rows[chunk.failing(rule, program)]


def of_data(network: Network, data: Dataset) -> Points:
    limits.POINTS.check(len(data.floats))
    wrong = None if network.is_sketch else mistakes(network, data)[0]
    by_neuron = {} if wrong is None else dict(zip(data.targets, wrong.T, strict=True))
    return Points(data.floats, data.targets, by_neuron, is_data=True)
