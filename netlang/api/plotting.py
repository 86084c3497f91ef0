"""`Net.plot`: from what the caller gave to a chart."""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from netlang.data.dataset import Dataset
from netlang.diagram import arguments
from netlang.errors import error
from netlang.ir.network import Network
from netlang.ir.quoting import in_option
from netlang.maths.numbers import Number
from netlang.plot.chart import Chart
from netlang.plot.plot import plot
from netlang.plot.points import expected, of_data
from netlang.read import options


def plotted(
    network: Network,
    rows: Dataset | None,
    axes: str | Sequence[str] | None,
    at: str | Mapping[str, Any] | None,
    space: str,
    neuron: str | None,
    theme: str,
) -> Chart:
    network = rows.labelled(network) if rows else network
    if neuron is not None:
        neuron = arguments.neuron(network, neuron, "plot")
    names, fixed = _axes(network, axes), _fixed(network, at)
    points = of_data(network, rows) if rows else expected(network)
    chart = plot(network, points, names, fixed, space, neuron, theme)
    return chart.noting(rows.notes if rows else ())


def _axes(network: Network, given: object) -> list[str] | None:
    if given is None:
        return None
    if isinstance(given, str):
        is_one = not given.strip() or network.find(given) is not None  # a label may hold a comma
        given = [given] if is_one else given.split(",")
    if not isinstance(given, Iterable) or isinstance(given, Set | Mapping):
        raise error(f"the axes cannot be {given!r}", hint="give a list of one or two inputs")
    return [arguments.input(network, word) for word in given if not _is_blank(word)]


def _is_blank(word: object) -> bool:
    return isinstance(word, str) and not word.strip()


def _fixed(network: Network, given: Any) -> dict[str, Number]:
    if given is None:
        return {}
    if isinstance(given, str):
        given = options.entries(given, "--at") if given.strip() else {}
    if not hasattr(given, "items"):
        hint = f"give values by name, as in {in_option(network.input_names[-1])}=1"
        raise error("it is unclear which inputs to hold fixed", hint=hint)
    fixed = {}
    for word, value in given.items():
        name = arguments.input(network, word)
        if name in fixed:
            raise error(f"'{name}' is given twice", hint="keep one of the two")
        fixed[name] = options.number(value, name)
    return fixed
