"""A plot's sheets as plain data, for the page to paint."""

import math
from functools import lru_cache

import numpy as np

from netlang.document.labels import in_plain_letters
from netlang.document.numbers import tick
from netlang.engine.integers import Array
from netlang.errors import error
from netlang.figures.diagram import diagram
from netlang.figures.plots.plot import of_rows
from netlang.figures.plots.regions import round_levels
from netlang.figures.plots.sheet import Markers, Polyline, Sheet
from netlang.formats.data.dataset import Dataset, dataset
from netlang.formats.data.samples import Sample
from netlang.options import PlotOptions
from netlang.page import protocol
from netlang.page.lesson import Lesson, Trial, notes
from netlang.page.training import chosen_data

# Places along an axis. A step's edge shows every cell, where a curve's is found between them.
SMOOTH_GRID, SHARP_GRID = 80, 200


def plot(trial: Trial) -> protocol.Plot:
    trial.require_running()
    network, request = trial.network, trial.request
    if network.delays:
        raise error("this net has a memory, so its output is no function of one row to plot")
    if network.has_arrays:
        raise error("a plot needs inputs that are single numbers, and this net has arrays")
    axes = [diagram.input(network, word) for word in request.get("axes") or network.input_names[:2]]
    is_learning = trial.shows_training and len(network.inputs) == 2
    options = PlotOptions(
        axes=axes,
        neuron=request.get("neuron") or None,
        input=None if is_learning else trial.rows[0],
        theme=request.get("theme", "light"),
    )
    data = chosen_data(trial)
    rows = _points(trial.lesson, data) if data or (is_learning and network.expectations) else None
    is_sharp = any(neuron.activation and neuron.activation.levels for neuron in network.neurons)
    sheets = of_rows(network, rows, options, SHARP_GRID if is_sharp else SMOOTH_GRID)
    remarks = notes(note for sheet in sheets for note in sheet.notes)
    return {"sheets": [_sheet(sheet, axes) for sheet in sheets], "notes": remarks}


@lru_cache(maxsize=1)
def _points(lesson: Lesson, data: Sample | None) -> Dataset:
    return dataset(lesson.network, data, None, None)


def _sheet(sheet: Sheet, inputs: list[str]) -> protocol.Sheet:
    places = 4 - math.floor(math.log10(np.ptp(sheet.limits, axis=1).min()))
    regions: list[protocol.Region] = [
        {"rings": [_listed(_corners(ring), places) for ring in region.rings], "color": region.color}
        for region in sheet.regions
    ]
    words: list[protocol.Words] = [
        {
            "place": _listed(r.place[None], places)[0],
            "text": in_plain_letters(r.words),
            "is_above": r.is_above,
        }
        for r in sheet.remarks
    ]
    return {
        "title": in_plain_letters(sheet.title),
        "description": in_plain_letters(sheet.description),
        "x": _axis(sheet, 0, sheet.x_name, inputs[0]),
        "y": _axis(sheet, 1, sheet.y_name, "".join(inputs[1:])),
        "regions": regions,
        "items": [_item(item, places) for item in sheet.items],
        "words": words,
        "bands": _bands(sheet),
    }


def _axis(sheet: Sheet, axis: int, name: str, input: str) -> protocol.Axis:
    low, high = map(float, sheet.limits[axis])
    ticks = sheet.ticks.get(axis) or [x for x in round_levels(low, high) if low <= x <= high]
    return {
        "name": in_plain_letters(name),
        "input": input,
        "min": low,
        "max": high,
        "ticks": [{"at": at, "text": tick(at)} for at in ticks],
    }


def _bands(sheet: Sheet) -> list[protocol.Band]:
    if sheet.scale is None:
        return []
    name, levels = in_plain_letters(sheet.scale.name), list(map(tick, sheet.scale.levels))
    return [
        {"color": color, "text": f"{name}: {low} to {high}"}
        for color, low, high in zip(sheet.scale.colors, levels, levels[1:], strict=False)
    ]


def _item(item: Polyline | Markers, places: int) -> protocol.Line | protocol.Marks:
    label = in_plain_letters(item.label)
    if isinstance(item, Markers):
        return {
            "kind": "marks",
            "points": _listed(item.points, places),
            "label": label,
            "marker": item.marker,
            "size": item.size,
            "edge": item.edge,
            "fill": item.fill,
        }
    gaps = np.flatnonzero(np.isnan(item.points).any(axis=1))
    pieces = (_listed(piece, places) for piece in np.split(item.points, gaps))
    return {
        "kind": "line",
        "pieces": [piece for piece in pieces if piece],
        "color": item.color,
        "label": label,
        "dashes": list(item.dashes),
        "width": item.width,
    }


def _corners(ring: Array) -> Array:
    """Without the points along a straight stretch, which are most of them."""
    steps = np.diff(ring, axis=0)
    turns = abs(np.diff(np.arctan2(steps[:, 1], steps[:, 0]))) > 1e-6
    return ring.compress([True, *turns.tolist(), True], axis=0)


def _listed(points: Array, places: int) -> list[protocol.Point]:
    """JSON has no NaN."""
    found: list[protocol.Point] = points[np.isfinite(points).all(axis=1)].round(places).tolist()
    return found
