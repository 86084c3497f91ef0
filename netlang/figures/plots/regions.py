"""Shading a plot's plane by what the net gives there."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np
from contourpy import contour_generator

from netlang.claims.check import prove
from netlang.claims.claim import claims_of
from netlang.claims.samples import allows
from netlang.claims.search import failures
from netlang.engine.forward import Program
from netlang.engine.integers import Array, whole_type
from netlang.engine.tables import given_rows
from netlang.errors import NetlangError
from netlang.figures.plots.plane import Plane
from netlang.figures.plots.sheet import ColorBar, Range, Region
from netlang.figures.theme import THEMES, Theme
from netlang.ir.network import Expectation, Input, Network
from netlang.maths.domains import may_have_pole
from netlang.maths.formula import Formula, substituted
from netlang.maths.numbers import Number, exact, over_one_denominator, simplest, to_float

COARSEST, FINEST = 64, 300  # the fewest and the most places along an axis
MOST_VALUES = 2**25  # places × neurons; a larger net gets a coarser grid
VALUES_AT_ONCE = 2**21
NUDGE = 2**0.5 / 1000  # of a cell; a grid point exactly on a line is slow to work out
FAR_OFF = 8  # times the range of the usual values
# The share of the way from off to on where each shade begins, and its strength.
SOFT_STEPS = ((-1, -1.0), (0.1, -0.65), (0.3, -0.3), (0.5, 0.3), (0.7, 0.65), (0.9, 1.0))
SHARP_STEPS = ((-1, -1.0), (0.5, 1.0))


def formulas_of(network: Network) -> list[Formula]:
    formulas = [neuron.formula for neuron in network.neurons if neuron.formula is not None]
    formulas += (kind.curve for kind in {neuron.activation for neuron in network.neurons} if kind)
    return [substituted(formula, network.named) for formula in formulas]


def usual_range(formulas: Iterable[Formula], values: Array) -> Range | None:
    """That of nearly all values, if a pole sends a few so far off that they would hide the rest."""
    known = values[~np.isnan(values)]
    if not known.size or not any(map(may_have_pole, formulas)):
        return None
    low, high = np.percentile(known, [2, 98])
    return (low, high) if 0 < FAR_OFF * (high - low) < np.ptp(known) else None


def round_levels(low: float, high: float) -> list[float]:
    """Up to ten evenly spaced round numbers that take in both."""
    least = max(high - low, abs(low) * 1e-6, 1e-12) / 8 if low < high else max(1, abs(low)) / 8
    power = 10.0 ** math.floor(math.log10(least))
    step = next(size * power for size in (1, 2, 2.5, 5, 10, 20) if size * power >= least)
    first = math.floor(low / step)
    return [i * step for i in range(first, max(first + 1, math.ceil(high / step)) + 1)]


def shade(strength: float, theme: Theme) -> str:
    """From −1 for off to 1 for on."""
    if theme is THEMES["print"]:
        return theme.tint(theme.ink, (1 + strength) / 12)
    return theme.tint(theme.of_sign(strength), abs(strength) / 5)


class Mesh:
    """Places all over a plane, and outlines of the values at those."""

    def __init__(self, limits: list[Range], side: int) -> None:
        self.xs, self.ys = (np.linspace(*ends, side) for ends in limits)
        self.xs += (self.xs[1] - self.xs[0]) * NUDGE
        self.places = np.stack(np.meshgrid(self.xs, self.ys), axis=-1).reshape(-1, 2)
        self.shape = side, side

    def above(self, field: Array, shades: Iterable[tuple[float, str]]) -> list[Region]:
        """Each colour where the field is above its level."""
        contours = contour_generator(self.xs, self.ys, field, fill_type="ChunkCombinedOffset")
        regions = []
        for level, color in shades:
            (points,), (starts,) = contours.filled(level, np.inf)  # type: ignore[misc]
            if points is not None and starts is not None:
                regions.append(Region(np.split(points, starts[1:-1]), color))
        return regions

    def contour(self, field: Array, level: float) -> Array:
        contours = contour_generator(self.xs, self.ys, field, line_type="ChunkCombinedNan")
        points = contours.lines(level)[0][0]
        return np.empty((0, 2)) if points is None else np.asarray(points)

    def shaded(
        self, field: Array, levels: list[float], name: str, theme: Theme
    ) -> tuple[list[Region], ColorBar]:
        """Even the lightest shade is not the paper's, which is for where there is no value."""
        strengths = np.linspace(0.05, 0.4 if theme is THEMES["print"] else 0.55, len(levels) - 1)
        colors = [theme.tint(theme.positive, strength) for strength in strengths]
        shades = zip([-np.inf, *levels[1:-1]], colors, strict=True)
        return self.above(field, shades), ColorBar(name, levels, colors)


class Regions:
    def __init__(
        self, plane: Plane, neurons: tuple[str, ...], limits: list[Range], finest: int
    ) -> None:
        self._predictor = plane.predictor(neurons)
        side = math.isqrt(MOST_VALUES // len(self._predictor.network.neurons))
        self.grid = Mesh(limits, min(max(side, COARSEST), finest))
        self._places = self.grid.places

    def _values(self) -> Array:
        """Of a single neuron. Where it has none, NaN leaves the plot blank."""
        return self._predictor.predict(self._places, blanks=True)[0].reshape(self.grid.shape)

    def _winners(self) -> tuple[Array, Array]:
        """At each place, which neuron gives the most, and by how much it beats the next."""
        pieces = 1 + len(self._places) * len(self._predictor.network.outputs) // VALUES_AT_ONCE
        winners, leads = [], []
        for places in np.array_split(self._places, pieces):
            values = self._predictor.predict(places, blanks=True)[0]
            winner = values.argmax(axis=1)
            best = values.max(axis=1)
            values[np.arange(len(values)), winner] = -np.inf
            winners.append(winner)
            leads.append(best - values.max(axis=1))
        shape = self.grid.shape
        return np.concatenate(winners).reshape(shape), np.concatenate(leads).reshape(shape)

    def by_winner(self, colors: list[str]) -> tuple[list[Region], dict[int, Array]]:
        """Also gives a place inside each neuron's region, for the largest regions first."""
        winners, leads = self._winners()
        regions, inside = [], {}
        for winner, _ in Counter(winners[leads > 0].tolist()).most_common():
            is_won = (winners == winner) & (leads > 0)
            regions += self.grid.above(np.where(is_won, leads, -leads), [(0, colors[winner])])
            places = self._places[is_won.ravel()]
            distances = abs(places - places.mean(axis=0)) / np.ptp(self._places, axis=0)
            inside[winner] = places[distances.sum(axis=1).argmin()]
        return regions, inside

    def on_and_off(self, off: int, is_sharp: bool, theme: Theme) -> tuple[list[Region], Array]:
        """Also gives the boundary between the two."""
        share = (np.clip(self._values(), off, 1) - off) / (1 - off)
        steps = SHARP_STEPS if is_sharp else SOFT_STEPS
        shades = [(level, shade(strength, theme)) for level, strength in steps]
        return self.grid.above(share, shades), self.grid.contour(share, 0.5)

    def by_value(self, name: str, theme: Theme) -> tuple[list[Region], ColorBar | None]:
        values = self._values()
        if np.isnan(values).all():
            return [], None
        usual = usual_range(formulas_of(self._predictor.network), values)
        levels = round_levels(*usual or (np.nanmin(values), np.nanmax(values)))
        return self.grid.shaded(values, levels, name, theme)


# Where on a plot a claim about real inputs fails.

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
    grid = Mesh(limits, SIDE)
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
        for failing in failures(program, claims)(given_rows(network, scaled, unit)):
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
