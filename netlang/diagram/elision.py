"""What there is room for: which nodes of a big column are drawn, and which weights written."""

import math
from collections import Counter

from netlang.ir.network import Network
from netlang.options.drawing import DrawOptions

MOST_NEURONS = 10
MOST_WEIGHTS = 25  # between two columns
MOST_FORCED = 150
MOST_SPARSE = 40  # neurons in a column whose edges are few

Column = list[str | None]  # None stands for the nodes left out


def edge_counts(network: Network) -> list[int]:
    """For each column, how many edges lead into it from the column before, or from a delay."""
    counts: Counter[int] = Counter()
    members = list(map(set, network.columns))
    for neuron in network.neurons:
        counts[neuron.column] += len(members[neuron.column - 1].intersection(neuron.sources))
        if network.delays:
            counts[neuron.column] += len(network.delayed.keys() & neuron.sources)
    return [counts[column] for column in range(len(network.columns))]


def crowded(network: Network, options: DrawOptions) -> set[int]:
    """The columns whose incoming weights are too many to write."""
    most = MOST_FORCED if options.show_weights else MOST_WEIGHTS
    sizes = list(map(len, network.columns))
    found = set()
    for column, count in enumerate(edge_counts(network)):
        is_sparse = count <= 2 * min(*sizes[column - 1 : column + 1], MOST_SPARSE, count)
        if column and count > most and not is_sparse:
            found.add(column)
    return found


def columns(network: Network, options: DrawOptions, crowded: set[int]) -> list[Column]:
    ends = {last for _, _, last in network.generic}
    shown = []
    for i, names in enumerate(network.columns):
        most = options.max_neurons or (MOST_NEURONS if {i, i + 1} & crowded else MOST_FORCED)
        kept = {*names} if len(names) <= most else _kept(names, options)
        column: Column = []
        for name in names:
            is_kept = name in kept or name in (options.focus or ())
            if (name in ends or not is_kept) and column[-1:] != [None]:
                column.append(None)
            if is_kept:
                column.append(name)
        shown.append(column)
    return shown


def _kept(names: tuple[str, ...], options: DrawOptions) -> set[str]:
    """A bigger layer keeps a few more, so that the figure has the net's outline."""
    count = options.max_neurons or min(MOST_NEURONS, round(2 + 2.4 * math.log10(len(names))))
    last = max(1, count // 3)
    return {*names[: count - last], *names[-last:]}
