"""`plot`: a panel for each output, with a title and a legend."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from netlang.data.dataset import Dataset, dataset
from netlang.diagram import lookup
from netlang.diagram.theme import THEMES
from netlang.errors import Diagnostic, counted, error, listing
from netlang.ir.network import Network
from netlang.ir.quoting import in_option
from netlang.ir.sketch import cannot_run
from netlang.maths.numbers import Number
from netlang.options.hosts import spelt
from netlang.options.plotting import PlotOptions
from netlang.plot import plane as planes
from netlang.plot.chart import Chart
from netlang.plot.panel import MOST_CLASSES, Panel
from netlang.plot.plane import short
from netlang.plot.points import Points, expected, of_data
from netlang.read.options import entries, number

MOST_PANELS = 3
SIDE = 3.0  # inches


def plot(network: Network, options: PlotOptions) -> Chart:
    if not options.mentions_data:
        return of_rows(network, None, options)
    rows = dataset(network, options.data, options.target, options.columns, options.skip_incomplete)
    return of_rows(rows.labelled(network), rows, options).noting(rows.notes)


def of_rows(network: Network, rows: Dataset | None, options: PlotOptions) -> Chart:
    """With no rows, the points are the net's expectations."""
    if network.generic:
        raise cannot_run(network)
    neuron = None if options.neuron is None else lookup.neuron(network, options.neuron, "plot")
    axes, at = _axes(network, options.axes), _fixed(network, options.at)
    points = of_data(network, rows) if rows else expected(network)
    leave_out = f"leave out {spelt('space', 'hidden')}"
    if options.space == "input":
        plane = planes.of_inputs(network, points, axes, at)
    elif axes or at:
        raise error(f"{spelt('axes')} and {spelt('at')} choose among the inputs", hint=leave_out)
    else:
        plane = planes.of_hidden(network, points)
    if network.is_sketch and not points.targets:
        example = spelt("expect", "y = x1 xor x2")
        hint = f"say what it should compute, as in {example}, or give it weights"
        raise error("this sketch has neither points nor lines to plot", hint=hint)
    if neuron is not None and not plane.network.is_neuron(neuron):
        hint = f"plot a later neuron, or {leave_out}"
        raise error(f"'{neuron}' does not come after the hidden layer", hint=hint)
    groups, colors = _groups(plane.network, points, neuron), THEMES[options.theme]
    panels: list[Panel] = []

    def paint(figure: Figure) -> str:
        shown = groups[:MOST_PANELS]
        figure.set_size_inches(SIDE * 1.3 * len(shown), SIDE)
        for i, group in enumerate(shown):
            place = figure.add_axes((i / len(shown), 0, 1 / 1.3 / len(shown), 1))
            panel = Panel(place, plane, points, group, colors)
            panels.append(panel)
            panel.paint()
            _caption(panel, network.title if len(shown) == 1 else None, is_alone=len(shown) == 1)
        return " ".join(map(_description, panels))

    chart = Chart(paint, f"Plot of {network.title or network.name}", colors)
    hint = f"pick one with {spelt('neuron')}"
    if len(groups) > MOST_PANELS:
        message = f"only the first {MOST_PANELS} of {len(groups):,} outputs are plotted"
        chart.noting([Diagnostic(message, hint=hint, severity="note")])
    if left_out := max(panel.lines_left_out for panel in panels):
        message = f"the lines of {left_out:,} neurons are too many to plot"
        chart.noting([Diagnostic(message, hint=hint, severity="note")])
    return chart


def _axes(network: Network, given: Any) -> list[str]:
    if isinstance(given, str):  # a label may hold a comma
        given = [given] if network.find(given) is not None else given.split(",")
    if given is None:
        return []
    if not isinstance(given, Iterable) or isinstance(given, Set | Mapping):
        raise error(f"the axes cannot be {given!r}", hint="give a list of one or two inputs")
    return [lookup.input(network, word) for word in given if str(word).strip()]


def _fixed(network: Network, given: Any) -> dict[str, Number]:
    if given is None:
        return {}
    if isinstance(given, str):
        given = entries(given, spelt("at")) if given.strip() else {}
    if not hasattr(given, "items"):
        hint = f"give values by name, as in {in_option(network.input_names[-1])}=1"
        raise error("it is unclear which inputs to hold fixed", hint=hint)
    fixed = {}
    for word, value in given.items():
        name = lookup.input(network, word)
        if name in fixed:
            raise error(f"'{name}' is given twice", hint="keep one of the two")
        fixed[name] = number(value, name)
    return fixed


def _groups(network: Network, points: Points, neuron: str | None) -> list[tuple[str, ...]]:
    if neuron is not None:
        return [(neuron,)]
    ons = (np.array([*points.targets.values()]) == 1).sum(axis=0)
    if points.is_data and len(points.targets) > 1 and (ons == 1).all():
        return [network.outputs]  # one class to a row
    return list({network.neuron(name).softmax or (name,): None for name in network.outputs})


def _caption(panel: Panel, title: str | None, is_alone: bool) -> None:
    lines = [panel.wording.label(title, 11).for_matplotlib] if title else []
    if not is_alone:
        lines.append(listing(list(map(panel.name, panel.neurons))))
    if panel.plane.fixed:
        fixed = list(panel.plane.fixed.items())[:5]
        values = [f"{panel.name(name)} = {short(value)}" for name, value in fixed]
        if len(values) > 4:
            values[4] = "…"
        lines.append(f"at {', '.join(values)}")
    panel.axes.set_title("\n".join(lines))
    # Handed over in full, since Matplotlib would skip a name that begins with an underscore.
    handles = list(panel.axes.lines)
    if len(panel.neurons) > MOST_CLASSES:
        handles = _shortened(handles)
    labels = [str(line.get_label()) for line in handles]
    is_beside = is_alone and (panel.classifies or len(panel.plane.axes) == 1)
    place, corner = ((1.02, 0.5), "center left") if is_beside else ((0.5, -0.17), "upper center")
    if handles:
        panel.axes.legend(handles, labels, loc=corner, bbox_to_anchor=place, labelspacing=0.9)  # type: ignore[call-overload]


def _shortened(handles: list[Line2D]) -> list[Line2D]:
    """The first entries of a long legend, and the last, which may be that of the wrong points."""
    left_out = len(handles) - MOST_CLASSES
    if left_out < 2:
        return handles
    rest = Line2D([], [], linestyle="none", label=f"… {left_out:,} more")
    return [*handles[: MOST_CLASSES - 1], rest, handles[-1]]


def _description(panel: Panel) -> str:
    parts = []
    if len(panel.spots):
        parts.append(counted(len(panel.spots), "point"))
    if panel.equations:
        lines = "lines" if len(panel.equations) > 1 else "line"
        parts.append(f"the {lines} {listing(panel.equations)}")
    words = f"A plot of {listing(panel.neurons)} over {listing(panel.plane.axes)}"
    words += f", with {listing(parts)}." if parts else "."
    if panel.wrong.any():
        words += f" The net is wrong at {counted(int(panel.wrong.sum()), 'point')}."
    return words
