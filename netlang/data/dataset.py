"""Rows with targets, from a net's expectations, a file, a frame or arrays."""

from bisect import bisect_right
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import chain, cycle
from typing import Any, NamedTuple

import numpy as np

from netlang import limits
from netlang.claims.examples import Examples, examples, of_rows
from netlang.data.classes import Classes, of_classes, of_numbers
from netlang.data.columns import Match, Names
from netlang.data.frame import Frame, all_inputs, frame
from netlang.data.rows import Gaps, Rows, Source
from netlang.data.sources import open_data
from netlang.data.targets import match, match_targets
from netlang.data.words import heading_key
from netlang.engine.integers import Array
from netlang.engine.predict import as_floats
from netlang.errors import Diagnostic, counted, error, listing, note
from netlang.ir.network import Input, Look, Network, Neuron
from netlang.maths.numbers import Number, exact
from netlang.options.hosts import spelt
from netlang.progress import progress

Data = Any  # a path, a frame, a dict of columns, an array, or a pair (X, y)


class Dataset(NamedTuple):
    floats: Array
    exact_row: Callable[[int], list[Number]]
    targets: dict[str, Array]  # NaN where a row asks nothing of a neuron
    looks: Mapping[str, Look] = {}  # the nodes' own, with what the data calls them
    notes: tuple[Diagnostic, ...] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        """`exact_row` cannot be pickled, so the rows are listed."""
        rows = list(map(self.exact_row, range(len(self.floats))))
        return Dataset, (self.floats, rows.__getitem__, *self[2:])

    def only(self, rows: Array) -> "Dataset":
        targets = {name: values[rows] for name, values in self.targets.items()}
        found = Dataset(self.floats[rows], lambda i: self.exact_row(rows[i]), targets)
        return found._replace(looks=self.looks, notes=self.notes)

    def examples(self) -> Examples:
        return of_rows(list(map(self.exact_row, range(len(self.floats)))), self.targets)

    def labelled(self, network: Network) -> Network:
        """With the data's headings, classes and ranges, where the author gave none."""
        inputs = tuple(n._replace(look=self.looks.get(n.name, n.look)) for n in network.inputs)
        neurons = tuple(n._replace(look=self.looks.get(n.name, n.look)) for n in network.neurons)
        if not network.expectations:  # so that later plots and tables span the data
            lows, highs = self.floats.min(axis=0).tolist(), self.floats.max(axis=0).tolist()
            inputs = tuple(map(_ranged, inputs, lows, highs))
        return replace(network, inputs=inputs, neurons=neurons)


def _ranged(node: Input, low: float, high: float) -> Input:
    if node.values != (0, 1) or node.onehot or 0 <= low <= high <= 1 or low == high:
        return node
    ends = (int(x) if x.is_integer() and abs(x) < 1e15 else exact(x) for x in (low, high))
    return node._replace(values=tuple(ends))


def dataset(
    network: Network, data: Data, target: Names, columns: Names, skip_incomplete: bool = False
) -> Dataset:
    if data is None:
        if target is not None or columns is not None or skip_incomplete:
            names = [spelt("target"), spelt("columns"), spelt("skip_incomplete", True)]
            message = f"{listing(names)} need {spelt('data')}"
            raise error(message, hint=f"name a file: {spelt('data', 'rows.csv')}")
        return _of_expectations(network)
    if isinstance(data, tuple) and len(data) == 2:
        if target is not None:
            raise error("a pair (X, y) has its target in y", hint="leave target= out")
        return _read(network, *_of_pair(network, data[0], data[1], columns), Gaps(skip_incomplete))
    with open_data(data, network, columns) as table:
        return _read(network, table, match(table, network, columns, target), Gaps(skip_incomplete))


def _of_expectations(network: Network) -> Dataset:
    found = examples(network)
    rows = Dataset(found.floats, found.row, found.targets)
    if network.real_inputs and network.rules:
        points = counted(len(found.floats), "sample point")
        return rows._replace(
            notes=(note(f"the claim is about real inputs, so {points} stand for it"),)
        )
    return rows


def _of_pair(network: Network, x: Any, y: Any, columns: Names) -> tuple[Frame, Match]:
    """X and y as one table."""
    left, right = frame(x, len(network.inputs)), frame(y)
    if left.length != right.length:
        raise error(f"targets of shape {np.shape(y)} do not fit {counted(left.length, 'row')}")
    are_indexed = hasattr(x, "loc") and hasattr(y, "loc")  # pandas would pair rows by index
    if are_indexed and not x.index.equals(y.index) and x.index.isin(y.index).all():
        message = "X and y have their index in different orders, so rows could pair either way"
        raise error(message, hint="give y.loc[X.index], or y.to_numpy() to go by position")
    inputs = all_inputs(left, network, columns)
    targets = [len(left.columns) + column for column in match_targets(right, network)]
    header = [part.heading(column) for part in (left, right) for column in part.columns]
    return Frame(header, [*left.arrays, *right.arrays]), Match(inputs, targets)


def _read(network: Network, table: Source, found: Match, gaps: Gaps) -> Dataset:
    inputs, targets = found.inputs, found.targets
    words = targets[0] if len(targets) == 1 and table.holds_words(targets[0]) else None
    numbers = inputs + targets if words is None else inputs
    batches, starts = list[Rows](), [0]
    with progress("reading", None, "rows") as advance:
        for rows in table.batches(numbers, words, gaps):
            batches.append(rows)
            starts.append(starts[-1] + len(rows.numbers))
            limits.DATA.check(starts[-1] * len(numbers))
            advance(len(rows.numbers))
    cells = np.concatenate([as_floats(rows.numbers) for rows in batches])
    if not np.isfinite(cells).all():
        message = f"{table.name} has inf, or numbers too large for floats"
        raise error(message, hint="use larger units")
    floats, values = np.hsplit(cells, [len(inputs)])
    if words is None:
        wanted = of_numbers(network, values, table.heading(targets[0]))
    else:
        wanted = of_classes(
            network, [w for rows in batches for w in rows.words], table.heading(words)
        )

    def exact_row(row: int) -> list[Number]:
        batch = bisect_right(starts, row) - 1
        return batches[batch].exactly(row - starts[batch])[: len(inputs)]

    looks = _looks(network, table, found, wanted.classes)
    notes = (*found.notes, *gaps.notes(), *wanted.notes())
    return Dataset(floats, exact_row, wanted.values, looks, notes)


def _looks(network: Network, table: Source, found: Match, classes: Classes) -> dict[str, Look]:
    """All that the net needs to find the same columns and classes again."""
    looks = {}
    for node, column in zip(network.inputs, found.inputs, strict=True):
        look = _headed(node, table.heading(column), network)
        if look.heading == look.label and table.find(node.name) is None:
            look = look._replace(heading=None)  # the label is enough
        looks[node.name] = look
    for name, column in zip(network.outputs, cycle(found.targets)):
        look, own = network.neuron(name).look, tuple(map(_writable, classes.get(name, ())))
        if len(found.targets) == len(network.outputs):
            look = _headed(network.neuron(name), table.heading(column), network)
        else:  # the outputs share a column, so each is labelled with its class
            look = look._replace(heading=_writable(table.heading(column)) or look.heading)
            if own and look.label is None and own[0] != name:
                look = look._replace(label=own[0])
        if own and not look.classes and own != (look.label,):
            look = look._replace(classes=own)
        looks[name] = look
    if not table.header and found.inputs + found.targets != list(table.columns):
        for name, column in zip(looks, chain(found.inputs, cycle(found.targets)), strict=False):
            looks[name] = looks[name]._replace(heading=looks[name].heading or str(column + 1))
    return looks


def _headed(node: Input | Neuron, heading: str, network: Network) -> Look:
    heading = _writable(heading)
    if not heading:
        return node.look
    if heading_key(heading) == heading_key(node.name):
        return node.look._replace(heading=None)
    if node.look.label is None and heading not in network.input_names:
        return node.look._replace(label=heading, heading=heading)
    return node.look._replace(heading=heading)


def _writable(text: str) -> str:
    """As a net's file can hold it."""
    return "".join(filter(str.isprintable, " ".join(text.split()))).rstrip("\\")
