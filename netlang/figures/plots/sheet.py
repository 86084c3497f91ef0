"""What is where on one panel of a plot, in the units of its axes. It needs no Matplotlib."""

import colorsys
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, repeat
from typing import NamedTuple

import numpy as np

from netlang.engine.integers import Array
from netlang.errors import Diagnostic
from netlang.figures.theme import THEMES, Theme

Range = tuple[float, float]
DASHES = ((), (5, 2.5), (1, 1.6), (6, 2, 1, 2))  # in widths of the line
MARKERS = "os^DvP<X>*"
MORE_COLORS = ("#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8c6d31", "#7b6fd0")  # Okabe and Ito
GOLDEN = 0.618034  # of a turn, which never brings a hue back


class Region(NamedTuple):
    """A ring that runs the other way round is a hole. A later region covers an earlier one."""

    rings: list[Array]
    color: str


class Polyline(NamedTuple):
    points: Array  # NaN leaves a gap
    color: str
    label: str = ""  # in the legend
    dashes: tuple[float, ...] = ()
    width: float = 1.5


class Markers(NamedTuple):
    points: Array
    label: str
    marker: str
    size: float
    edge: str
    fill: str
    is_behind: bool = False  # the lines, which many points would hide


class Remark(NamedTuple):
    place: Array
    words: str
    is_above: bool = True  # a point; or else it is centred on its place


class ColorBar(NamedTuple):
    """A colour bar, with a colour between each two levels."""

    name: str
    levels: list[float]
    colors: list[str]


@dataclass
class Sheet:
    """In its words, maths stands between `$` signs, and a dollar has a backslash before it."""

    x_name: str
    y_name: str
    limits: list[Range]
    is_square: bool = False
    is_y_name_upright: bool = True
    has_zero_lines: bool = False
    title: str = ""
    description: str = ""
    ticks: dict[int, list[float]] = field(default_factory=dict)  # by axis, if not the usual ones
    regions: list[Region] = field(default_factory=list)
    scale: ColorBar | None = None
    items: list[Polyline | Markers] = field(default_factory=list)  # in the legend's order
    remarks: list[Remark] = field(default_factory=list)
    notes: list[Diagnostic] = field(default_factory=list)

    def shows(self, points: Array) -> Array:
        low, high = np.transpose(self.limits)
        slack = (high - low) * 1e-9
        return np.asarray(((low - slack <= points) & (points <= high + slack)).all(axis=-1))

    def add(self, item: Polyline | Markers) -> None:
        """Only what is in view. It is cut here, since SVG can clip only by an id."""
        inside = self.shows(item.points)
        if isinstance(item, Markers):
            item = item._replace(points=item.points[inside])
        elif not (inside | np.isnan(item.points).any(axis=1)).all():
            item = item._replace(points=self._cut(item.points))
        self.items.append(item)

    def _cut(self, points: Array) -> Array:
        """Liang and Barsky's way: the shares of each segment at which it enters and leaves."""
        starts, steps = points[:-1], np.diff(points, axis=0)
        with np.errstate(all="ignore"):
            shares = (np.transpose(self.limits)[:, None] - starts) / np.where(steps, steps, 1e-300)
        enters = np.maximum(shares.min(axis=0).max(axis=1), 0)
        leaves = np.minimum(shares.max(axis=0).min(axis=1), 1)
        kept: list[Array] = []
        for i in np.flatnonzero(enters <= leaves):
            if i == 0 or enters[i] > 0 or not enters[i - 1] <= leaves[i - 1]:
                kept += [np.full(2, np.nan), starts[i] + enters[i] * steps[i]]
            kept.append(starts[i] + leaves[i] * steps[i])
        return np.reshape(kept[1:], (-1, 2))


def colors(theme: Theme) -> Iterator[str]:
    if theme is THEMES["print"]:
        yield from repeat(theme.ink)
    yield from (theme.positive, theme.negative, *MORE_COLORS)
    for i in count():
        shares = colorsys.hls_to_rgb((0.23 + i * GOLDEN) % 1, (0.42, 0.55, 0.48)[i % 3], 0.75)
        yield "#" + "".join(f"{round(255 * share):02x}" for share in shares)


def around(values: Array, margin: float) -> Range:
    """The range of the finite values, and that share of it more on each side."""
    known = values[np.isfinite(values)]
    low, high = (float(known.min()), float(known.max())) if known.size else (0, 1)
    room = margin * ((high - low) or max(1, abs(low)))
    return low - room, high + room
