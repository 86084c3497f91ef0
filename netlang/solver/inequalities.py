"""What the rows ask of threshold neurons whose sources are known: one inequality each."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from netlang.batch.arrays import Array, whole_type
from netlang.batch.examples import Examples
from netlang.document.numbers import brief
from netlang.errors import error
from netlang.ir.network import Network, Neuron, Parameter, parameter_in

Column = tuple[Array, int]  # a node's value on each row, as whole numbers over a denominator


class System(NamedTuple):
    """Row i says `matrix[i] · (unknowns, 1) > 0`, or where it is not strict, `≥ 0`."""

    unknowns: list[Parameter]
    matrix: Array  # whole numbers: `scale` times the neuron's sum, negated for an off row
    scale: int
    is_strict: Array
    is_on: Array
    example: Array  # which row of the examples it comes from
    neuron: Array  # and which neuron, by its index in the network

    def holds(self, whole: Array, denominator: int) -> Array:
        """The left sides at `whole / denominator`, times that denominator."""
        values = np.array([*map(int, whole), denominator], object)
        bound = int(abs(self.matrix).max(initial=0)) * sum(abs(values))
        dtype = float if bound < 2**53 else object  # floats hold such whole numbers exactly
        found: Array = self.matrix.astype(dtype) @ values.astype(dtype)
        return found


def input_columns(network: Network, examples: Examples) -> dict[str, Column]:
    return {
        name: (examples.scaled[:, i], examples.unit) for i, name in enumerate(network.input_names)
    }


def sums(
    network: Network, neuron: Neuron, columns: Mapping[str, Column], unknowns: list[Parameter]
) -> dict[int, list[tuple[Fraction, Array]]]:
    """For each unknown, and last for the constant, the terms that multiply it."""
    position = {name: i for i, name in enumerate(unknowns)}
    found: dict[int, list[tuple[Fraction, Array]]] = {}
    for slot, value in neuron.slots():
        if slot.source is None or slot.source in columns:
            tops, bottom = columns[slot.source] if slot.source else (np.ones(1, np.int8), 1)
            key, sign = parameter_in(slot, value)
            number = network.resolve(value)
            factor = Fraction(sign if number is None else number) / bottom
            found.setdefault(len(unknowns) if number is not None else position[key], []).append(
                (factor, tops)
            )
    return found


def whole_matrices(
    forms: list[dict[int, list[tuple[Fraction, Array]]]], rows: int, width: int
) -> tuple[list[Array], int]:
    """Each neuron's sums as a matrix of whole numbers, and their common denominator."""
    terms = [term for form in forms for column in form.values() for term in column]
    scale = math.lcm(*(factor.denominator for factor, _ in terms))
    bound = sum(abs(int(factor * scale)) * max(1, int(abs(tops).max())) for factor, tops in terms)
    matrices = []
    for form in forms:
        matrices.append(matrix := np.zeros((rows, width), whole_type(bound), order="F"))
        for i, column in form.items():
            for factor, tops in column:
                matrix[:, i] += tops.astype(matrix.dtype) * int(factor * scale)
    return matrices, scale


def sides(neuron: Neuron, targets: Array) -> tuple[Array, Array]:
    """The rows on which the neuron's sum must not be below 0, and those where not above."""
    assert neuron.activation and neuron.activation.levels
    low, at_zero, high = levels = neuron.activation.levels
    if (
        odd := ~np.isnan(targets) & (targets != low) & (targets != at_zero) & (targets != high)
    ).any():
        outputs = " or ".join(map(str, sorted(set(levels))))
        message = f"'{neuron.name}' is expected to be {brief(float(targets[odd][0]), 4)}"
        raise error(message, hint=f"{neuron.activation.name} gives only {outputs}")
    return targets > low, targets < high


def system(
    network: Network,
    examples: Examples,
    neurons: list[Neuron],
    columns: Mapping[str, Column],
    unknowns: list[Parameter],
) -> System:
    forms = [sums(network, neuron, columns, unknowns) for neuron in neurons]
    matrices, scale = whole_matrices(forms, len(examples.scaled), len(unknowns) + 1)
    parts = []
    for neuron, matrix in zip(neurons, matrices, strict=True):
        assert neuron.activation and neuron.activation.levels
        targets = examples.targets[neuron.name]
        for is_on, chosen in zip((True, False), sides(neuron, targets), strict=True):
            rows = np.flatnonzero(chosen)
            is_strict = targets[rows] != neuron.activation.levels[1]
            labels = np.full(len(rows), is_on), rows, np.full(len(rows), network.index[neuron.name])
            parts.append((matrix[rows] if is_on else -matrix[rows], is_strict, *labels))
    matrix, *rest = map(np.concatenate, zip(*parts, strict=True))
    return System(unknowns, matrix, scale, *rest)
