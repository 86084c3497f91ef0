"""What the rows ask of threshold neurons whose sources are known: one inequality each."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

import numpy as np

from netlang.claims.examples import Examples
from netlang.document.numbers import brief
from netlang.engine.integers import Array, Integers, integers, whole_type
from netlang.errors import error, spelt_command
from netlang.ir.network import Network, Neuron, Parameter, parameter_in
from netlang.learn.unknowns import activation_of
from netlang.maths.scaling import Scaled

CONSTANT = -1  # its column in a matrix, after those of the unknowns


class Term(NamedTuple):
    """A part of a neuron's sum: `factor · numerators`, times an unknown or `CONSTANT`."""

    unknown: int
    factor: Fraction
    numerators: Integers


class Sides(NamedTuple):
    """The rows on which a neuron's sum must not be below 0, and those where not above."""

    on: Array
    off: Array


class System(NamedTuple):
    """Row i says `matrix[i] · (unknowns, 1) > 0`, or where it is not strict, `≥ 0`."""

    unknowns: list[Parameter]
    scale: int
    matrix: Array  # whole numbers: `scale` times the neuron's sum, negated for an off row
    is_strict: Array
    is_on: Array
    example: Array  # which row of the examples it comes from
    neuron: Array  # and which neuron, by its index in the network


def try_training() -> str:
    return (
        "solve takes threshold neurons with at most one hidden layer, or linear outputs behind"
        f" known neurons; try {spelt_command('train')}"
    )


def levels_of(network: Network, neuron: Neuron) -> tuple[int, int, int]:
    """What a threshold gives below 0, at 0 and above 0. A neuron of any other kind is refused."""
    activation = activation_of(network, neuron)
    if activation.levels is None:
        place = network.places.get(neuron.name)
        raise error(f"'{neuron.name}' has the activation {activation.name}", place, try_training())
    return activation.levels


def input_columns(network: Network, examples: Examples) -> dict[str, Scaled]:
    named = zip(network.input_names, examples.scaled.T, strict=True)
    return {name: Scaled(integers(numerators), examples.unit) for name, numerators in named}


def sums(
    network: Network,
    neurons: Sequence[Neuron],
    columns: Mapping[str, Scaled],
    unknowns: list[Parameter],
) -> tuple[list[Array], int]:
    """For each neuron a matrix that takes (unknowns, 1) to its sums, and their one denominator.

    Sources that have no column are left out.
    """
    position = {unknown: i for i, unknown in enumerate(unknowns)}
    terms = [list(_terms(network, neuron, columns, position)) for neuron in neurons]
    scale = math.lcm(*(term.factor.denominator for term in chain(*terms)))
    bound = sum(abs(int(term.factor * scale)) * term.numerators.bound for term in chain(*terms))
    rows = len(columns[network.input_names[0]].top.array)
    matrices = [np.zeros((rows, len(unknowns) + 1), whole_type(bound), order="F") for _ in neurons]
    for matrix, own in zip(matrices, terms, strict=True):
        for unknown, factor, numerators in own:
            matrix[:, unknown] += numerators.as_type(matrix.dtype) * int(factor * scale)
    return matrices, scale


def _terms(
    network: Network,
    neuron: Neuron,
    columns: Mapping[str, Scaled],
    position: dict[Parameter, int],
) -> Iterator[Term]:
    for slot, value in neuron.slots():
        column = Scaled(integers([1])) if slot.source is None else columns.get(slot.source)
        if column is None:
            continue
        number = network.resolve(value)
        if number is None:
            parameter, sign = parameter_in(slot, value)
            yield Term(position[parameter], Fraction(sign, column.bottom), column.top)
        else:
            yield Term(CONSTANT, Fraction(number) / column.bottom, column.top)


def sides(network: Network, neuron: Neuron, targets: Array) -> Sides:
    below, at_zero, above = levels_of(network, neuron)
    is_possible = np.isnan(targets) | (targets == below) | (targets == at_zero) | (targets == above)
    if not is_possible.all():
        outputs = " or ".join(map(str, sorted({below, at_zero, above})))
        message = f"'{neuron.name}' is expected to be {brief(float(targets[~is_possible][0]), 4)}"
        raise error(message, hint=f"{activation_of(network, neuron).name} gives only {outputs}")
    return Sides(on=targets > below, off=targets < above)


def system(
    network: Network,
    targets: Mapping[str, Array],
    columns: Mapping[str, Scaled],
    unknowns: list[Parameter],
) -> System:
    neurons = [neuron for neuron in network.neurons if neuron.name in targets]
    matrices, scale = sums(network, neurons, columns, unknowns)
    parts = []
    for neuron, matrix in zip(neurons, matrices, strict=True):
        wanted = targets[neuron.name]
        on, off = map(np.flatnonzero, sides(network, neuron, wanted))
        rows = np.concatenate([on, off])
        signed = np.vstack([matrix[on], -matrix[off]])
        is_strict = wanted[rows] != activation_of(network, neuron)(0)
        is_on = np.arange(len(rows)) < len(on)
        index = np.full(len(rows), network.index[neuron.name])
        parts.append((signed, is_strict, is_on, rows, index))
    return System(unknowns, scale, *map(np.concatenate, zip(*parts, strict=True)))
