"""What is asked of linear outputs, as exact numbers. The targets of `Examples` are only floats."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from netlang.claims.claim import tolerance_for
from netlang.claims.examples import Examples, examples, goal_on
from netlang.engine.integers import Array, integers, whole_type
from netlang.engine.tables import Values
from netlang.ir.expectations import Expectation
from netlang.ir.network import Network
from netlang.maths.arithmetic import over_one_denominator
from netlang.solver.inequalities import Column

if TYPE_CHECKING:
    from netlang.data.dataset import Dataset

DIGITS = 15  # that a float is sure to keep
SHORT = 10_000  # the largest denominator that is looked for behind a float


class Goal(NamedTuple):
    """The values that one neuron should give on some rows."""

    neuron: str
    rows: Examples
    values: Column
    tolerance: Fraction = Fraction(0)


def of_expectation(network: Network, expectation: Expectation, rows: Examples) -> list[Goal]:
    goals = []
    for place, name in enumerate(expectation.neurons):
        values = column(goal_on(network, rows.rows(network), expectation, place))
        tolerance = Fraction(tolerance_for(expectation.formulas[place], expectation.within) or 0)
        goals.append(Goal(name, rows._replace(targets={}), values, tolerance))
    return goals


def of_expectations(network: Network) -> list[Goal]:
    goals = []
    for expectation in network.expectations:
        rows = examples(replace(network, expectations=(expectation,)))
        goals += of_expectation(network, expectation, rows)
    return goals


def of_data(data: "Dataset | Examples") -> list[Goal]:
    """A whole column at a time, since the data may be long."""
    inputs = [_as_written(floats) for floats in data.floats.T]
    unit = math.lcm(*(each.denominator for each in inputs))
    scaled = np.column_stack([over(each, unit) for each in inputs])
    goals = []
    for name, targets in data.targets.items():
        asked = ~np.isnan(targets)
        values = _as_written(targets[asked])
        is_rounded = any(each.is_rounded for each in (values, *inputs))
        rows = Examples(scaled[asked], unit, {})
        goals.append(Goal(name, rows, values._replace(is_rounded=is_rounded)))
    return goals


def over(values: Column, denominator: int) -> Array:
    """The numerators over a multiple of their denominator."""
    factor = denominator // values.denominator
    bound = factor * max(1, int(abs(values.numerators).max()))
    tops: Array = values.numerators.astype(whole_type(bound)) * factor
    return tops


def column(values: Values) -> Column:
    exact = [number for number in values.numbers if not isinstance(number, float)]
    if len(exact) < len(values.numbers):
        return _cut(values.floats())
    tops, bottom = over_one_denominator(exact)
    return Column(integers(tops).array[values.codes], bottom)


def _as_written(floats: Array) -> Column:
    """The short decimals or fractions that floats stand for. Longer ones count as rounded."""
    unit, largest = 1, max(float(abs(floats).max()), 10.0**-290)
    while unit < 10**DIGITS / largest:
        tops = np.round(floats * float(unit))
        odd = floats[tops / float(unit) != floats]
        if not len(odd):
            return Column(tops.astype(np.int64), unit)
        number = Fraction(f"{odd[0]:.{DIGITS}g}")
        if float(number) != odd[0]:
            number = number.limit_denominator(SHORT)
        if float(number) != odd[0] or unit % number.denominator == 0:
            break
        unit = math.lcm(unit, number.denominator)
    return _cut(floats)


def _cut(floats: Array) -> Column:
    """To all the bits that the largest of them has."""
    shift = 53 - math.frexp(abs(floats).max())[1]
    tops = np.round(np.ldexp(floats, shift)).astype(np.int64)
    if shift < 0:
        return Column(tops.astype(object) << -shift, 1, True)
    return Column(tops, 2**shift, True)
