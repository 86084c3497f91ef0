"""Shading a plot's plane by what the net gives there."""

import math
from collections import Counter
from collections.abc import Iterable

import numpy as np
from contourpy import contour_generator
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator

from netlang.batch.arrays import Array
from netlang.diagram.theme import THEMES, Theme
from netlang.ir.network import Network
from netlang.maths.formula import substituted
from netlang.maths.lowering import may_have_pole
from netlang.plot.plane import Plane

GRID = (64, 300)  # the fewest and the most places along an axis
MOST_VALUES = 2**25  # places × neurons; a larger net gets a coarser grid
VALUES_AT_ONCE = 2**21
NUDGE = 2**0.5 / 1000  # of a cell; a grid point exactly on a line is slow to work out
FAR_OFF = 8  # times the range of the usual values
# The share of the way from off to on where each shade begins, and its strength.
SOFT_STEPS = ((-1, -1.0), (0.1, -0.65), (0.3, -0.3), (0.5, 0.3), (0.7, 0.65), (0.9, 1.0))
SHARP_STEPS = ((-1, -1.0), (0.5, 1.0))


def usual_range(network: Network, values: Array) -> tuple[float, float] | None:
    """That of nearly all values, if a pole sends a few so far off that they would hide the rest."""
    formulas = [neuron.formula for neuron in network.neurons if neuron.formula is not None]
    formulas += (kind.curve for kind in {neuron.activation for neuron in network.neurons} if kind)
    known = values[~np.isnan(values)]
    if not known.size or not any(may_have_pole(substituted(f, network.named)) for f in formulas):
        return None
    low, high = np.percentile(known, [2, 98])
    return (low, high) if 0 < FAR_OFF * (high - low) < np.ptp(known) else None


class Regions:
    def __init__(
        self, axes: Axes, plane: Plane, neurons: tuple[str, ...], limits: list[tuple[float, float]]
    ) -> None:
        self.axes, self._predictor = axes, plane.predictor(neurons)
        side = math.isqrt(MOST_VALUES // len(self._predictor.network.neurons))
        self.xs, self.ys = (np.linspace(*ends, np.clip(side, *GRID)) for ends in limits)
        self.xs += (self.xs[1] - self.xs[0]) * NUDGE
        self._places = np.stack(np.meshgrid(self.xs, self.ys), axis=-1).reshape(-1, 2)

    def _values(self) -> Array:
        """Of a single neuron. Where it has none, NaN leaves the plot blank."""
        return self._predictor.predict(self._places, blanks=True)[0].reshape(
            len(self.ys), len(self.xs)
        )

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
        shape = len(self.ys), len(self.xs)
        return np.concatenate(winners).reshape(shape), np.concatenate(leads).reshape(shape)

    def by_winner(self, colors: list[str]) -> dict[int, Array]:
        """Gives a place inside each neuron's region, for the largest regions first."""
        winners, leads = self._winners()
        inside = {}
        for winner, _ in Counter(winners[leads > 0].tolist()).most_common():
            is_won = (winners == winner) & (leads > 0)
            self._fill(np.where(is_won, leads, -leads), [(0, colors[winner])])
            places = self._places[is_won.ravel()]
            distances = abs(places - places.mean(axis=0)) / np.ptp([self.xs, self.ys], axis=1)
            inside[winner] = places[distances.sum(axis=1).argmin()]
        return inside

    def on_and_off(self, off: int, is_sharp: bool, theme: Theme) -> None:
        def shade(strength: float) -> str:
            if theme is THEMES["print"]:
                return theme.tint(theme.ink, (1 + strength) / 12)
            return theme.tint(theme.positive if strength > 0 else theme.negative, abs(strength) / 5)

        share = (np.clip(self._values(), off, 1) - off) / (1 - off)
        self._fill(
            share, [(level, shade(s)) for level, s in (SHARP_STEPS if is_sharp else SOFT_STEPS)]
        )

    def by_value(self, name: str, theme: Theme) -> None:
        xs, ys = (
            np.linspace(0, len(axis) - 1, 64).round().astype(int) for axis in (self.xs, self.ys)
        )
        values = self._values()
        if np.isnan(values).all():
            return
        lightest = theme.paper
        if np.isnan(values).any():  # a blank needs a fine edge, and a colour to itself
            xs, ys = np.arange(len(self.xs)), np.arange(len(self.ys))
            lightest = theme.tint(theme.positive, 0.1)
        shades = LinearSegmentedColormap.from_list("", [lightest, theme.tint(theme.positive, 0.55)])
        ends = usual_range(self._predictor.network, values)
        filled = self.axes.contourf(
            self.xs[xs],
            self.ys[ys],
            values[ys][:, xs],
            levels=None if ends is None else MaxNLocator(8).tick_values(*ends),
            extend="neither" if ends is None else "both",
            cmap=shades,
        )
        bar = self.axes.figure.colorbar(filled, cax=self.axes.inset_axes((1.04, 0, 0.04, 1)))
        bar.ax.set_title(name)

    def _fill(self, field: Array, shades: Iterable[tuple[float, str]]) -> None:
        """Each colour where the field is above its level. Outlines lose their grid steps."""
        contours = contour_generator(z=field, fill_type="ChunkCombinedCode")
        corner = self.xs[0], self.ys[0]
        cell = self.xs[1] - self.xs[0], self.ys[1] - self.ys[0]
        for level, color in shades:
            (points,), (codes,) = contours.filled(level, np.inf)  # type: ignore[misc]
            if points is not None:
                outline = Path(points, codes)
                outline.simplify_threshold = 0.8
                outline = outline.cleaned(simplify=True)
                placed = Path(np.multiply(outline.vertices, cell) + corner, outline.codes)
                self.axes.add_artist(PathPatch(placed, facecolor=color, linewidth=0, zorder=0))
