"""Sheets side by side on a Matplotlib figure."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from netlang.diagram.theme import Theme
from netlang.document.numbers import typeset
from netlang.plots.sheet import Line, Marks, Region, Remark, Scale, Sheet

SIDE = 3.0  # inches
PITCH, PITCH_WITH_SCALE = 1.3, 1.7  # from one panel to the next, in sides
LONGEST_LEGEND = 22
FINEST = 375  # an outline loses any step below one part in this many of the side


def paint(figure: Figure, sheets: Sequence[Sheet], theme: Theme) -> str:
    """Says what the figure shows."""
    pitch = PITCH_WITH_SCALE if any(sheet.scale for sheet in sheets) else PITCH
    figure.set_size_inches(SIDE * pitch * len(sheets), SIDE)
    for i, sheet in enumerate(sheets):
        axes = figure.add_axes((i / len(sheets), 0, 1 / pitch / len(sheets), 1))
        _frame(axes, sheet, theme)
        for region in sheet.regions:
            _region(axes, region, sheet)
        if sheet.scale:
            _scale(axes, sheet.scale)
        handles = [_item(axes, item) for item in sheet.items]
        for remark in sheet.remarks:
            _remark(axes, remark, theme)
        named = [handle for handle, item in zip(handles, sheet.items, strict=True) if item.label]
        if named:
            _legend(axes, named, is_beside=len(sheets) == 1 and not sheet.scale)
    return " ".join(sheet.description for sheet in sheets)


def _frame(axes: Axes, sheet: Sheet, theme: Theme) -> None:
    for axis, ticks in sheet.ticks.items():
        (axes.xaxis, axes.yaxis)[axis].set_ticks(ticks)
    axes.set(xlim=sheet.limits[0], ylim=sheet.limits[1], xlabel=sheet.x_name, title=sheet.title)
    if sheet.is_y_name_upright:
        axes.set_ylabel(sheet.y_name, rotation=0, ha="right", va="center", labelpad=6)
    else:
        axes.set_ylabel(sheet.y_name, labelpad=6)
    if sheet.is_square:
        axes.set_box_aspect(1)
    if sheet.has_zero_lines:
        style: dict[str, Any] = {"color": theme.tint(theme.muted, 0.35), "lw": 0.8, "zorder": 0}
        (left, right), (bottom, top) = sheet.limits
        if left < 0 < right:
            axes.vlines(0, bottom, top, **style)
        if bottom < 0 < top:
            axes.hlines(0, left, right, **style)


def _region(axes: Axes, region: Region, sheet: Sheet) -> None:
    unit = np.ptp(sheet.limits, axis=1) / FINEST
    outline = Path.make_compound_path(*(Path(ring / unit, closed=True) for ring in region.rings))
    outline.simplify_threshold = 1
    outline = outline.cleaned(simplify=True)
    placed = Path(np.multiply(outline.vertices, unit), outline.codes)
    axes.add_artist(PathPatch(placed, facecolor=region.color, linewidth=0, zorder=0))


def _scale(axes: Axes, scale: Scale) -> None:
    bands = BoundaryNorm(scale.levels, len(scale.colors))
    shades = ScalarMappable(bands, ListedColormap(scale.colors))
    bar = axes.figure.colorbar(shades, cax=axes.inset_axes((1.04, 0, 0.04, 1)))
    bar.set_ticks(scale.levels, labels=[typeset(f"{level:.8g}") for level in scale.levels])
    if len(scale.name) <= 2:
        bar.ax.set_xlabel(scale.name, labelpad=8)
    else:
        bar.set_label(scale.name)


def _item(axes: Axes, item: Line | Marks) -> Line2D:
    style: dict[str, Any]
    if isinstance(item, Line):
        dashes = (0, item.dashes) if item.dashes else "-"
        style = {"color": item.color, "linestyle": dashes, "linewidth": item.width}
    else:
        style = {"marker": item.marker, "ms": item.size, "mec": item.edge, "mfc": item.fill}
        style |= {"mew": min(1.5, item.size / 5), "linestyle": "none"}
        style["zorder"] = 1 if item.is_behind else 3
    return axes.plot(*item.points.T, label=item.label, clip_on=False, **style)[0]


def _remark(axes: Axes, remark: Remark, theme: Theme) -> None:
    x, y = remark.place
    if not remark.is_above:
        axes.text(x, y, remark.words, ha="center", va="center", fontsize=8)
        return
    box = {"facecolor": theme.paper, "edgecolor": "none", "alpha": 0.75, "pad": 1}
    style: dict[str, Any] = {"ha": "center", "va": "bottom", "fontsize": 9, "bbox": box}
    axes.annotate(remark.words, (x, y), (0, 12), textcoords="offset points", **style)


def _legend(axes: Axes, handles: list[Line2D], is_beside: bool) -> None:
    if len(handles) > LONGEST_LEGEND:  # the last entry may be that of the wrong points
        rest = Line2D([], [], linestyle="none", label=f"… {len(handles) - 12:,} more")
        handles = [*handles[:11], rest, handles[-1]]
    # Handed over in full, since Matplotlib would skip a name that begins with an underscore.
    labels = [str(line.get_label()) for line in handles]
    place, corner = ((1.02, 0.5), "center left") if is_beside else ((0.5, -0.17), "upper center")
    axes.legend(handles, labels, loc=corner, bbox_to_anchor=place, labelspacing=0.9)  # type: ignore[call-overload]
