"""`Net.plot`: from what the caller gave to a chart."""

from collections.abc import Mapping, Sequence
from typing import Any

from netlang.build.statements import plain_name
from netlang.ir.network import Network
from netlang.learn.dataset import Dataset
from netlang.read import options
from netlang.render.chart import Chart
from netlang.render.plot import plot
from netlang.render.points import expected, of_data


def plotted(
    network: Network,
    rows: Dataset | None,
    axes: str | Sequence[str] | None,
    at: str | Mapping[str, Any] | None,
    space: str,
    neuron: str | None,
    theme: str,
) -> Chart:
    fixed = {
        plain_name(k): options.number(v, k) for k, v in options.settings(at or {}, "--at").items()
    }
    names = None if axes is None else options.names(axes)
    network = rows.labelled(network) if rows else network
    points = of_data(network, rows) if rows else expected(network)
    chart = plot(network, points, names, fixed, space, neuron and plain_name(neuron), theme)
    return chart.noting(rows.notes if rows else ())
