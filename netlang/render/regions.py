"""Shading a plot's plane by what the net gives there."""

from collections.abc import Iterable

import numpy as np
from contourpy import contour_generator
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from netlang.interpreter.arrays import Array
from netlang.render.plane import Plane
from netlang.render.theme import THEMES, Theme

GRID = 300
NUDGE = 2**0.5 / 1000  # of a cell; a grid point exactly on a line is slow to work out
# The share of the way from off to on where each shade begins, and its strength.
SOFT_STEPS = ((-1, -1.0), (0.1, -0.65), (0.3, -0.3), (0.5, 0.3), (0.7, 0.65), (0.9, 1.0))
SHARP_STEPS = ((-1, -1.0), (0.5, 1.0))


class Regions:
    def __init__(
        self, axes: Axes, plane: Plane, neurons: tuple[str, ...], limits: list[tuple[float, float]]
    ) -> None:
        self.xs, self.ys = (np.linspace(*ends, GRID) for ends in limits)
        self.xs += (self.xs[1] - self.xs[0]) * NUDGE
        places = np.stack(np.meshgrid(self.xs, self.ys), axis=-1).reshape(-1, 2)
        self.axes, self.values = axes, plane.values(places, neurons).T.reshape(-1, GRID, GRID)

    def by_winner(self, colors: list[str]) -> None:
        for i, color in enumerate(colors):
            self._fill(self.values[i] - np.delete(self.values, i, axis=0).max(axis=0), [(0, color)])

    def on_and_off(self, off: int, is_sharp: bool, theme: Theme) -> None:
        def shade(strength: float) -> str:
            if theme is THEMES["print"]:
                return theme.tint(theme.ink, (1 + strength) / 12)
            return theme.tint(theme.positive if strength > 0 else theme.negative, abs(strength) / 5)

        share = (np.clip(self.values[0], off, 1) - off) / (1 - off)
        self._fill(
            share, [(level, shade(s)) for level, s in (SHARP_STEPS if is_sharp else SOFT_STEPS)]
        )

    def by_value(self, name: str, theme: Theme) -> None:
        shades = LinearSegmentedColormap.from_list(
            "", [theme.paper, theme.tint(theme.positive, 0.55)]
        )
        xs, ys = (
            np.linspace(0, len(axis) - 1, 64).round().astype(int) for axis in (self.xs, self.ys)
        )
        filled = self.axes.contourf(
            self.xs[xs], self.ys[ys], self.values[0][ys][:, xs], cmap=shades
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
