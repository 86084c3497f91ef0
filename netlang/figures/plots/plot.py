"""`plot`: which sheets the options ask for."""

from collections.abc import Iterable, Mapping, Set
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from netlang.engine.forward import Program
from netlang.errors import Diagnostic, error, spelt
from netlang.figures.diagram import diagram
from netlang.figures.plots import curves, regions
from netlang.figures.plots.panels import CurvePanel, RegionPanel
from netlang.figures.plots.plane import Plane, Points, expected, of_data, of_hidden, of_inputs
from netlang.figures.plots.regions import FINEST
from netlang.figures.plots.sheet import Sheet
from netlang.figures.theme import THEMES
from netlang.formats.data.dataset import Dataset, dataset
from netlang.formats.data.row import read_row
from netlang.ir.complete import cannot_run
from netlang.ir.network import Network
from netlang.ir.words import in_option
from netlang.language.arguments import entries, number
from netlang.maths.numbers import Number, exact
from netlang.options import PlotOptions

if TYPE_CHECKING:
    from netlang.figures.plots.chart import Chart

MOST_PANELS = 3


def plot(network: Network | None, options: PlotOptions) -> "Chart":
    title = (network.title or network.name) if network else "functions"
    return painted(sheets(network, options), title, options.theme)


def painted(sheets: list[Sheet], title: str, theme: str) -> "Chart":
    from netlang.figures.plots.chart import Chart, paint

    colors = THEMES[theme]
    chart = Chart(partial(paint, sheets=sheets, theme=colors), f"Plot of {title}", colors)
    return chart.noting({note.message: note for sheet in sheets for note in sheet.notes}.values())


def sheets(network: Network | None, options: PlotOptions) -> list[Sheet]:
    """All that a plot shows, with no Matplotlib."""
    options.refuse_unused()
    if options.is_of_functions:
        return curves.sheets(network, options)
    if network is None:
        hint = f"give a net, or name a curve, as in {spelt('function', 'sigmoid')}"
        raise error("there is nothing to plot", hint=hint)
    if network.generic:
        raise cannot_run(network)
    if options.space != "weights" and not options.mentions_data:
        return of_rows(network, None, options)
    rows = dataset(network, options.data, options.target, options.columns, options.skip_incomplete)
    if options.space == "weights":
        from netlang.figures.plots import weights

        found = [weights.sheet(network, rows, options)]
    else:
        found = of_rows(rows.labelled(network), rows, options)
    found[0].notes += rows.notes
    return found


def of_rows(
    network: Network, rows: Dataset | None, options: PlotOptions, finest: int = FINEST
) -> list[Sheet]:
    """A sheet for each output. With no rows, the points are the net's expectations.

    The regions are found on a grid with up to `finest` places along an axis.
    """
    neuron = None if options.neuron is None else diagram.neuron(network, options.neuron, "plot")
    shows_sample = network.is_sketch or options.space == "hidden"
    points = of_data(network, rows) if rows else expected(network, shows_sample)
    plane = _plane(network, points, options)
    if network.is_sketch and not points.targets:
        example = spelt("expect", "y = x1 xor x2")
        hint = f"say what it should compute, as in {example}, or give it weights"
        raise error("this sketch has neither points nor lines to plot", hint=hint)
    if neuron is not None and not plane.network.is_neuron(neuron):
        hint = f"plot a later neuron, or leave out {spelt('space', 'hidden')}"
        raise error(f"'{neuron}' does not come after the hidden layer", hint=hint)
    groups = _groups(plane.network, points)
    kind = CurvePanel if len(plane.axes) == 1 else RegionPanel
    if neuron is not None:
        # A neuron that has no targets of its own is seen against those of the outputs.
        borrows = neuron not in points.targets and len(plane.axes) == 2
        judged = next((g for g in groups if borrows and g[0] in points.targets), (neuron,))
        panel = kind(plane, points, (neuron,), judged, options, finest)
        return [panel.laid_out(network.title, is_alone=True)]
    panels = [kind(plane, points, group, group, options, finest) for group in groups[:MOST_PANELS]]
    found = [panel.laid_out(network.title, is_alone=len(groups) == 1) for panel in panels]
    if len(groups) > MOST_PANELS:
        message = f"only the first {MOST_PANELS} of {len(groups):,} outputs are plotted"
        hint = f"pick one with {spelt('neuron')}"
        found[0].notes.insert(0, Diagnostic(message, hint=hint, severity="note"))
    return found


def _plane(network: Network, points: Points, options: PlotOptions) -> Plane:
    """It passes through the row of `input`, if there is one."""
    axes, at = _axes(network, options.axes), _fixed(network, options.at)
    row = None if options.input is None else read_row(options.input, network)
    if options.space == "hidden":
        if axes or at:
            hint = f"leave out {spelt('space', 'hidden')}"
            raise error(f"{spelt('axes')} and {spelt('at')} choose among the inputs", hint=hint)
        plane = of_hidden(network, points)
        if row is None:
            return plane
        values = Program(network).run(row).values
        return plane._replace(marked=[exact(values[axis]) for axis in plane.axes])
    plane = of_inputs(network, points, axes, at)
    if row is None:
        if plane.fixed and not points.is_data:  # the slice to see is one where a claim fails
            point = regions.failing_point(network, network.outputs, at)
            at |= {name: point[name] for name in plane.fixed if name in point}
        return of_inputs(network, points, plane.axes, at)
    given = dict(zip(network.input_names, row, strict=True))
    if any(given[name] != value for name, value in at.items()):
        message = f"the row of {spelt('input')} is not in the slice of {spelt('at')}"
        raise error(message, hint=f"leave out {spelt('at')}")
    plane = of_inputs(network, points, plane.axes, {n: given[n] for n in plane.fixed})
    return plane._replace(marked=[given[axis] for axis in plane.axes])


def _axes(network: Network, given: Any) -> list[str]:
    if isinstance(given, str):  # a label may hold a comma
        given = [given] if network.find(given) is not None else given.split(",")
    if given is None:
        return []
    if not isinstance(given, Iterable) or isinstance(given, Set | Mapping):
        raise error(f"the axes cannot be {given!r}", hint="give a list of one or two inputs")
    return [diagram.input(network, word) for word in given if str(word).strip()]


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
        name = diagram.input(network, word)
        if name in fixed:
            raise error(f"'{name}' is given twice", hint="keep one of the two")
        fixed[name] = number(value, name)
    return fixed


def _groups(network: Network, points: Points) -> list[tuple[str, ...]]:
    ons = (np.array([*points.targets.values()]) == 1).sum(axis=0)
    if points.is_data and len(points.targets) > 1 and (ons == 1).all():
        return [network.outputs]  # one class to a row
    return list({network.neuron(name).softmax or (name,): None for name in network.outputs})
