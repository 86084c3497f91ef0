"""Shading a plot's plane by what the net gives there."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.path import Path

from netlang.interpreter.arrays import Array
from netlang.render.plane import Plane
from netlang.render.theme import THEMES, Theme

GRID = 320
# The share of the way from off to on where each shade begins, and its strength.
SOFT_STEPS = ((-1, -1.0), (0.1, -0.65), (0.3, -0.3), (0.5, 0.3), (0.7, 0.65), (0.9, 1.0))
SHARP_STEPS = ((-1, -1.0), (0.5, 1.0))


class Regions:
    def __init__(
        self, axes: Axes, plane: Plane, neurons: tuple[str, ...], limits: list[tuple[float, float]]
    ) -> None:
        # The two axes get different counts, so that few grid points lie exactly on a line.
        self.xs, self.ys = (np.linspace(*ends, GRID + 3 * i) for i, ends in enumerate(limits))
        places = np.stack(np.meshgrid(self.xs, self.ys), axis=-1).reshape(-1, 2)
        self.axes, self.values = axes, plane.values(places, neurons).T.reshape(-1, GRID + 3, GRID)

    def by_winner(self, colors: list[str]) -> None:
        for i, color in enumerate(colors):
            self._fill(self.values[i] - np.delete(self.values, i, axis=0).max(axis=0), color)

    def on_and_off(self, off: int, is_sharp: bool, theme: Theme) -> None:
        share = (np.clip(self.values[0], off, 1) - off) / (1 - off)
        for level, strength in SHARP_STEPS if is_sharp else SOFT_STEPS:
            color = theme.tint(
                theme.positive if strength > 0 else theme.negative, abs(strength) / 5
            )
            if theme is THEMES["print"]:
                color = theme.tint(theme.ink, (1 + strength) / 12)
            self._fill(share - level, color)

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

    def _fill(self, field: Array, color: str) -> None:
        """Where the field is above 0. The outline loses its grid steps, and most of its bytes."""
        filled = self.axes.contourf(
            self.xs, self.ys, field, [0, 3 + abs(field).max()], colors=[color], antialiased=True
        )
        cell = np.array([self.xs[1] - self.xs[0], self.ys[1] - self.ys[0]])
        (outline,) = filled.get_paths()
        if len(outline):
            in_cells = Path(outline.vertices / cell, outline.codes)
            in_cells.simplify_threshold = 0.8
            smooth = in_cells.cleaned(simplify=True)
            filled.set_paths([Path(smooth.vertices * cell, smooth.codes)])
