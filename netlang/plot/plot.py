"""`plot`: a panel for each output, with a title and a legend."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from netlang.diagram.theme import theme_named
from netlang.document.numbers import brief, typeset
from netlang.errors import Diagnostic, choose, counted, error, listing
from netlang.ir.network import Network
from netlang.ir.sketch import cannot_run
from netlang.maths.numbers import Number
from netlang.plot import plane as planes
from netlang.plot.chart import Chart
from netlang.plot.panel import MOST_CLASSES, Panel
from netlang.plot.plane import Plane
from netlang.plot.points import Points

SPACES = ("input", "hidden")
MOST_PANELS = 3
SIDE = 3.0  # inches


def plot(
    network: Network,
    points: Points,
    axes: Sequence[str] | None,
    at: Mapping[str, Number],
    space: str,
    neuron: str | None,
    theme: str,
) -> Chart:
    if network.generic:
        raise cannot_run(network)
    if choose(space, SPACES, "space") == "input":
        plane = planes.of_inputs(network, points, axes, at)
    elif axes or at:
        raise error("--axes and --at choose among the inputs", hint="leave out --space hidden")
    else:
        plane = planes.of_hidden(network, points)
    if network.is_sketch and not points.targets:
        hint = 'say what it should compute, as in --expect "y = x1 xor x2", or give it weights'
        raise error("this sketch has neither points nor lines to plot", hint=hint)
    if neuron is not None and not plane.network.is_neuron(neuron):
        hint = "plot a later neuron, or leave out --space hidden"
        raise error(f"'{neuron}' does not come after the hidden layer", hint=hint)
    groups, colors = _groups(plane.network, points, neuron), theme_named(theme)

    panels: list[Panel] = []

    def paint(figure: Figure) -> str:
        shown = groups[:MOST_PANELS]
        figure.set_size_inches(SIDE * 1.3 * len(shown), SIDE)
        for i, group in enumerate(shown):
            place = figure.add_axes((i / len(shown), 0, 1 / 1.3 / len(shown), 1))
            panels.append(panel := Panel(place, plane, points, group, colors))
            panel.paint()
            _caption(panel, network.title if len(shown) == 1 else None, is_alone=len(shown) == 1)
        return " ".join(map(_description, panels))

    chart = Chart(paint, f"Plot of {network.title or network.name}", colors)
    if len(groups) > MOST_PANELS:
        message = f"only the first {MOST_PANELS} of {len(groups):,} outputs are plotted"
        chart.noting([Diagnostic(message, hint="pick one with --neuron", severity="note")])
    if left_out := max(panel.lines_left_out for panel in panels):
        message = f"the lines of {left_out:,} neurons are too many to plot"
        chart.noting([Diagnostic(message, hint="pick one with --neuron", severity="note")])
    return chart


def _groups(network: Network, points: Points, neuron: str | None) -> list[tuple[str, ...]]:
    if neuron is not None:
        return [(neuron,)]
    ons = (np.array([*points.targets.values()]) == 1).sum(axis=0)
    if points.is_data and len(points.targets) > 1 and (ons == 1).all():
        return [network.outputs]  # one class to a row
    return list({network.neuron(name).softmax or (name,): None for name in network.outputs})


def _caption(panel: Panel, title: str | None, is_alone: bool) -> None:
    lines = [panel.wording.label(title, 11).for_matplotlib] if title else []
    lines += [] if is_alone else [listing(list(map(panel.name, panel.neurons)))]
    lines += [f"at {_slice(panel, panel.plane)}"] if panel.plane.fixed else []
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


def _slice(panel: Panel, plane: Plane) -> str:
    values = [
        f"{panel.name(name)} = {typeset(brief(value, 3).removesuffix('.0'))}"
        for name, value in list(plane.fixed.items())[:4]
    ]
    return ", ".join(values + ["…"] * (len(plane.fixed) > 4))


def _description(panel: Panel) -> str:
    equations = [words for line in panel.axes.lines if ":  " in (words := str(line.get_label()))]
    parts = [counted(len(panel.spots), "point")] * bool(len(panel.spots))
    parts += [f"the line{'s' * (len(equations) > 1)} {listing(equations)}"] * bool(equations)
    words = f"A plot of {listing(panel.neurons)} over {listing(panel.plane.axes)}"
    words += f", with {listing(parts)}." if parts else "."
    wrong = int(panel.wrong.sum())
    return words + f" The net is wrong at {counted(wrong, 'point')}." * bool(wrong)
