"""Where on a plot a claim about real inputs fails."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from netlang.claims.check import prove
from netlang.claims.claim import claims_of
from netlang.claims.samples import allows
from netlang.claims.search import failing_in
from netlang.engine.forward import Program
from netlang.engine.integers import Array, whole_type
from netlang.engine.tables import given_rows
from netlang.errors import NetlangError
from netlang.ir.expectations import Expectation
from netlang.ir.network import Input, Network
from netlang.maths.arithmetic import over_one_denominator
from netlang.maths.numbers import Number, exact, simplest, to_float
from netlang.plots.plane import Plane
from netlang.plots.regions import Grid
from netlang.plots.sheet import Range

SIDE, HATCH = 301, 10  # places along an axis, and from one stroke to the next
BAND = 0.02  # of the view, on each side of a listed value
TIME_LIMIT = 2  # seconds


def rules_about(network: Network, neurons: Sequence[str]) -> list[Expectation]:
    """What is claimed of these neurons for real inputs, a rule for each."""
    if not network.real_inputs or network.is_sketch:
        return []
    return [
        replace(rule, neurons=(name,), formulas=(formula,))
        for rule in network.expectations
        for name, formula in zip(rule.neurons, rule.formulas, strict=True)
        if rule.inputs is None and name in neurons
    ]


def failing_point(
    network: Network, neurons: Sequence[str], fixed: Mapping[str, Number]
) -> dict[str, Number]:
    """A point with these fixed values at which a claim fails. Empty if none is found."""
    rules = rules_about(network, neurons)
    if not rules or not all(allows(n, fixed[n.name]) for n in network.inputs if n.name in fixed):
        return {}
    inputs = tuple(
        node._replace(values=(fixed[node.name],), reals=None) if node.name in fixed else node
        for node in network.inputs
    )
    program = Program(replace(network, inputs=inputs))
    for rule in rules:
        try:
            failures = prove(program, rule, TIME_LIMIT).failures
        except NetlangError:  # it is `check` that reports a claim with no value
            continue
        for failure in failures:
            values = failure.evaluation.values
            if all(values[name] == value for name, value in fixed.items()):
                return {name: simplest(Fraction(values[name])) for name in network.input_names}
    return {}


def hatching(plane: Plane, rules: list[Expectation], limits: list[Range]) -> Array:
    """An outline and strokes, with NaN between. Over one axis, they fill the plot's height."""
    grid = Grid(limits, SIDE)
    fails = np.broadcast_to(_failing(plane, rules, [grid.xs, grid.ys]), grid.shape)
    gap = np.full((1, 2), np.nan)
    lines = [grid.contour(fails.astype(float), 0.5), gap]
    places = grid.places.reshape(SIDE, SIDE, 2)
    # Both ways, since strokes that run along a narrow strip would look like more boundaries.
    for spots, field in ((places, fails), (places[::-1], fails[::-1])):
        for offset in range(1 - SIDE, SIDE, HATCH):
            changes = np.flatnonzero(np.diff(field.diagonal(offset), prepend=False, append=False))
            for start, stop in changes.reshape(-1, 2):
                lines += [spots.diagonal(offset).T[[start, stop - 1]], gap]
    return np.concatenate(lines) if fails.any() else np.empty((0, 2))


def _failing(plane: Plane, rules: list[Expectation], ticks: list[Array]) -> Array:
    """A line of the result for each place on the second axis, if there is one."""
    network = plane.network
    numbers = {name: np.array([[value]], object) for name, value in plane.fixed.items()}
    for i, axis in enumerate(plane.axes):
        node = network.inputs[network.index[axis]]
        numbers[axis] = np.expand_dims(np.array(_meant(node, ticks[i]), object), i)
    is_claimed = np.array([[True]])
    for node in network.inputs:
        is_claimed = is_claimed & np.vectorize(partial(allows, node), [bool])(numbers[node.name])
    for group in network.onehot_groups:
        is_claimed = is_claimed & (sum((numbers[name] == 1) for name in group) == 1)
    if not is_claimed.any():
        return is_claimed
    distinct = list({number for array in numbers.values() for number in array.flat})
    wholes, unit = over_one_denominator(distinct)
    dtype = whole_type(max(unit, *map(abs, wholes)))
    scale = np.vectorize(dict(zip(distinct, wholes, strict=True)).get, [dtype])
    columns = np.broadcast_arrays(*(scale(numbers[name]) for name in network.input_names))
    program, claims = Program(network), claims_of(network, rules)
    fails = np.zeros(is_claimed.shape, bool)
    for line in np.flatnonzero(is_claimed.any(axis=1)):
        kept = np.flatnonzero(is_claimed[line])
        scaled = np.column_stack([column[line, kept] for column in columns])
        for failing in failing_in(program, claims, given_rows(network, scaled, unit)):
            fails[line, kept[failing]] = True
    return fails


def _meant(node: Input, ticks: Array) -> list[Number]:
    """Each place as a short exact number. A listed value takes the places that are near it."""
    width = np.ptp(ticks)
    places = 7 - int(np.log10(width))
    meant = [exact(round(tick, places)) for tick in ticks.tolist()]
    for value in node.values:
        for i in np.flatnonzero(abs(ticks - to_float(value)) < BAND * width):
            meant[i] = value
    return meant
