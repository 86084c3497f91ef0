"""Rows with targets, from a net's expectations, a file, a frame or arrays."""

import re
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, cycle
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from netlang import limits
from netlang.claims.examples import Examples, examples, of_rows
from netlang.engine.arrays import as_floats
from netlang.engine.entries import ends_of
from netlang.engine.integers import Array
from netlang.errors import Diagnostic, NetlangError, counted, either, error, listing, note, spelt
from netlang.formats.data.columns import (
    Match,
    Names,
    class_key,
    has_negation,
    heading_key,
    is_number,
    last_word,
    match_targets,
    sorted_classes,
    spaced,
    writable,
)
from netlang.formats.data.rows import (
    Gaps,
    InMemory,
    RowBatch,
    RowSource,
    all_inputs,
    flattened,
    frame,
)
from netlang.formats.data.sources import open_data
from netlang.formats.data.words import columns_for, fields, plain_target, with_words
from netlang.ir.network import Input, Look, Network, Neuron
from netlang.ir.words import is_entry
from netlang.language.arguments import in_digits
from netlang.maths.numbers import Number, exact
from netlang.progress import progress

# From a column of class names, or columns of numbers, to a target for each output.

Classes = dict[str, tuple[str, ...]]  # for each output, as `Look` has them


class Targets(NamedTuple):
    values: dict[str, Array]
    classes: Classes
    is_assumed: bool = False  # they went by their order

    def notes(self) -> list[Diagnostic]:
        account = [f"{name} is {words[-1]}" for name, words in self.classes.items()]
        return [Diagnostic(listing(account), severity="note")] if self.is_assumed else []


def of_numbers(network: Network, columns: Array, heading: str) -> Targets:
    outputs = network.outputs
    if columns.shape[1] == 1 and (columns == columns.round()).all():
        found, codes = np.unique(columns[:, 0], return_inverse=True)
        if len(outputs) > 1 or _are_classes(network.neuron(outputs[0]), set(found)):
            return _targets(network, [str(int(number)) for number in found], codes, heading)
    if columns.shape[1] != len(outputs):
        has, needs = counted(columns.shape[1], "target column"), counted(len(outputs), "output")
        hint = "give one column of classes, or one of numbers for each output"
        raise error(f"{has} for {needs}", hint=hint)
    return Targets(dict(zip(outputs, columns.T, strict=True)), {})


def _are_classes(output: Neuron, numbers: set[float]) -> bool:
    """Whether whole numbers name classes, as 7 and 8 do, or are what a lone output should give."""
    known, are_levels = output.look.classes, numbers <= {output.off, 1}
    if not known:
        is_bounded = output.activation is not None and output.activation.slope is None
        return is_bounded and len(numbers) == 2 and not are_levels
    # In a column that had apple and lemon, nothing says which of them 1 stands for.
    had_words = output.look.heading is not None and in_digits(known[-1]) != "1"
    return not are_levels or had_words or any(map(is_number, known))


def of_classes(network: Network, cells: Sequence[str], heading: str) -> Targets:
    keys = {cell: class_key(cell) for cell in dict.fromkeys(cells)}
    classes = sorted_classes([normalize("NFC", cell.strip()) for cell in keys])
    position = {class_key(name): i for i, name in enumerate(classes)}
    codes = np.array([position[keys[cell]] for cell in cells])
    return _targets(network, classes, codes, heading)


def _targets(network: Network, classes: list[str], codes: Array, heading: str) -> Targets:
    """`codes` has each row's place in `classes`."""
    outputs = list(map(network.neuron, network.outputs))
    if len(outputs) > 1:
        return _for_several(outputs, classes, codes)
    output = outputs[0]
    on = _class_named(output, classes, heading)
    is_assumed = on is None
    if on is None:
        _check_count(classes, 1)
        on = classes[1]
        # To a net that has its weights, 1 means on already.
        if not network.is_sketch and (classes[0] == "1" or on == str(output.off)):
            raise _either_way(output, classes)
    is_on = np.array([class_key(name) == class_key(on) for name in classes])
    values = {output.name: np.where(is_on[codes], 1.0, float(output.off))}
    off_then_on = tuple(sorted(classes, key=lambda name: name == on))
    return Targets(values, {output.name: off_then_on} if len(classes) == 2 else {}, is_assumed)


def _class_named(output: Neuron, classes: list[str], heading: str) -> str | None:
    """The class for which a lone output is on, if its classes, name, label or heading tell."""
    known, label = output.look.classes or (), output.look.words or ""
    if len(known) == 2:
        if strange := [name for name in classes if class_key(name) not in map(class_key, known)]:
            message = f"the net's classes are {listing(known)}, but the data has {listing(strange)}"
            raise error(message, hint=f"mend the data, or the classes of '{output.name}'")
        return known[1]
    if len(classes) > 2:
        return None
    owned = [name for name in classes if _owner(name, [output])]
    if len(owned) == 1:
        return owned[0]
    words = f"{output.name} {label} {heading}"  # such as is_sick
    mentioned = [c for c in classes if len(in_digits(c)) > 1 and spaced(c) in spaced(words)]
    if has_negation(words) and mentioned:
        raise _either_way(output, classes)
    if len(mentioned) == 1 and not known:
        return mentioned[0]
    if known or (_words(output) and heading_key(label) != heading_key(heading)):
        if len(classes) == 2:
            raise _either_way(output, classes)
        return known[0] if known else label  # the data has only the other class
    return None


def _either_way(output: Neuron, classes: list[str]) -> NetlangError:
    message = f"'{output.look.words or output.name}' could be on for {listing(classes, last='or')}"
    pair = ", ".join(f'"{name}"' for name in classes)
    return error(message, hint=f"say which is off and which on: {output.name} [classes=[{pair}]]")


def _for_several(outputs: list[Neuron], classes: list[str], codes: Array) -> Targets:
    found = [_owner(name, outputs) for name in classes]
    owners = list(dict.fromkeys(filter(None, found)))
    is_assumed = len(owners) < len(classes)
    if is_assumed:
        _check_count(classes, len(outputs))
        # Numbered outputs take any classes in order, and bare names take numbered classes.
        are_numbered = all(
            re.fullmatch(r"[^\W\d]+_?[0-9]+", n.name) or is_entry(n.name) for n in outputs
        )
        have_an_order = are_numbered or all(map(is_number, classes))
        if owners or any(map(_words, outputs)) or not have_an_order:
            called = listing([(_words(n) or [n.name])[0] for n in outputs])
            message = (
                f"it is unclear which output is which of {listing(classes)}: they are {called}"
            )
            hint = f'give each output its class, as in {outputs[0].name} [classes=["{classes[0]}"]]'
            raise error(message, hint=hint)
        owners = [output.name for output in outputs]
    values = {output.name: np.full(len(codes), float(output.off)) for output in outputs}
    for code, owner in enumerate(owners):
        values[owner][codes == code] = 1
    named: Classes = {owner: (classes[code],) for code, owner in enumerate(owners)}
    return Targets(values, named, is_assumed)


def _check_count(classes: list[str], outputs: int) -> None:
    if len(classes) != max(2, outputs):
        message = f"the data has {counted(len(classes), 'class')} for {counted(outputs, 'output')}"
        other = f"name another column, as in {spelt('target', 1)}"
        hint = either("give the net an output for each class", other)
        raise error(f"{message}: {listing(classes, 12)}", hint=hint)


def _words(output: Neuron) -> list[str]:
    """What the class for which it is on may be called, besides by its name. Maths is no class."""
    words = list(output.look.classes or ())[-1:]
    if output.look.words and output.look.words.count("$") < 2:
        words.append(output.look.words)
    return words


def _owner(name: str, outputs: list[Neuron]) -> str | None:
    """The output that is called as this class is, or as its last word, as in Iris-setosa."""
    called = {word: output.name for output in reversed(outputs) for word in _words(output)}
    for output in outputs:
        if len(outputs) > 1 or len(output.name) > 1:  # a lone y says nothing about a class Y
            called.setdefault(output.name, output.name)
    if name in called or is_number(name):
        return called.get(name)
    by_key = {heading_key(word): owner for word, owner in called.items() if heading_key(word)}
    return by_key.get(heading_key(name)) or by_key.get(heading_key(last_word(name)))


# The data set.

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
            groups = _onehot_groups(replace(network, inputs=inputs))
            inputs = tuple(n._replace(onehot=groups.get(n.name, n.onehot)) for n in inputs)
            inputs = tuple(map(_ranged, inputs, lows, highs))
        return replace(network, inputs=inputs, neurons=neurons)


def _onehot_groups(network: Network) -> dict[str, tuple[str, ...]]:
    """Those of the inputs that share a column of words, unless their author gave them values."""
    shared = (x for x in fields(network) if x[1:] and all(n.values == (0, 1) for n in x))
    groups = (tuple(node.name for node in nodes) for nodes in shared)
    return {} if network.onehot_groups else {name: group for group in groups for name in group}


def _ranged(node: Input, low: float, high: float) -> Input:
    if node.values != (0, 1) or node.onehot or 0 <= low <= high <= 1 or low == high:
        return node
    ends = (int(x) if x.is_integer() and abs(x) < 1e15 else exact(x) for x in (low, high))
    return node._replace(values=tuple(ends))


def dataset(
    network: Network, data: Data, target: Names, columns: Names, skip_incomplete: bool = False
) -> Dataset:
    """The rows and the targets of a net of arrays go entry by entry."""
    if isinstance(data, tuple) and len(data) == 2:
        data = flattened(data[0], network), data[1]
    takes_words = not (network.has_arrays or network.delays)
    network = ends_of(network)
    if data is None:
        if target is not None or columns is not None or skip_incomplete:
            names = [spelt("target"), spelt("columns"), spelt("skip_incomplete", True)]
            message = f"{listing(names)} need {spelt('data')}"
            raise error(message, hint=f"name a file: {spelt('data', 'rows.csv')}")
        return _of_expectations(network)
    if isinstance(data, tuple) and len(data) == 2:
        if target is not None:
            raise error("a pair (X, y) has its target in y", hint="leave target= out")
        matched = _of_pair(network, data[0], data[1], columns)
        return _read(*matched, Gaps(skip_incomplete), takes_words)
    with open_data(data, network, columns) as table:
        try:
            found = columns_for(table, network, columns, target)
        except NetlangError as fault:  # a column of words may yet give several inputs
            if not (targets := plain_target(table, network, target)):
                raise
            network, found = with_words(table, network, columns, targets, fault)
        return _read(network, table, found, Gaps(skip_incomplete), takes_words)


def _of_expectations(network: Network) -> Dataset:
    found = examples(network)
    rows = Dataset(found.floats, found.row, found.targets)
    if network.real_inputs and network.rules:
        points = counted(len(found.floats), "sample point")
        return rows._replace(
            notes=(note(f"the claim is about real inputs, so {points} stand for it"),)
        )
    return rows


def _of_pair(network: Network, x: Any, y: Any, columns: Names) -> tuple[Network, InMemory, Match]:
    """X and y as one table."""
    left, right = frame(x, len(network.inputs)), frame(y)
    if left.length != right.length:
        raise error(f"targets of shape {np.shape(y)} do not fit {counted(left.length, 'row')}")
    are_indexed = hasattr(x, "loc") and hasattr(y, "loc")  # pandas would pair rows by index
    if are_indexed and not x.index.equals(y.index) and x.index.isin(y.index).all():
        message = "X and y have their index in different orders, so rows could pair either way"
        raise error(message, hint="give y.loc[X.index], or y.to_numpy() to go by position")
    try:
        found = all_inputs(left, network, columns)._replace(notes=())
    except NetlangError as fault:
        if all(map(left.holds_values, left.columns)):
            raise
        network, found = with_words(left, network, columns, [], fault)
    targets = [len(left.columns) + column for column in match_targets(right, network)]
    header = [part.heading(column) for part in (left, right) for column in part.columns]
    return network, InMemory(header, [*left.arrays, *right.arrays]), found._replace(targets=targets)


def _read(
    network: Network, table: RowSource, found: Match, gaps: Gaps, takes_words: bool
) -> Dataset:
    if found.codes and not takes_words:
        column = found.inputs[min(found.codes)]
        message = f"{table.called([column])} holds words, which this kind of net cannot take"
        hint = "give it single inputs and no memory, or give each word a column of 0s and 1s"
        raise error(message, table.place(column), hint)
    inputs, targets = found.inputs, found.targets
    words = targets[0] if len(targets) == 1 and table.holds_words(targets[0]) else None
    numbers = inputs + targets if words is None else inputs
    batches, starts = list[RowBatch](), [0]
    with progress("reading", None, "rows") as advance:
        for rows in table.batches(numbers, found.codes, words, gaps):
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


def _looks(network: Network, table: RowSource, found: Match, classes: Classes) -> dict[str, Look]:
    """All that the net needs to find the same columns and classes again."""
    looks = {}
    for node, column in zip(network.inputs, found.inputs, strict=True):
        look = _headed(node, table.heading(column), network)
        if look.heading == look.label and table.find(node.name) is None:
            look = look._replace(heading=None)  # the label is enough
        looks[node.name] = node.look if node.look.classes else look
    for name, column in zip(network.outputs, cycle(found.targets)):
        look, own = network.neuron(name).look, tuple(map(writable, classes.get(name, ())))
        if len(found.targets) == len(network.outputs):
            look = _headed(network.neuron(name), table.heading(column), network)
        else:  # the outputs share a column, so each is labelled with its class
            look = look._replace(heading=writable(table.heading(column)) or look.heading)
            if own and look.label is None and own[0] != name:
                look = look._replace(label=own[0])
        if own and not look.classes and own != (look.label,):
            look = look._replace(classes=own)
        looks[name] = look
    is_in_order = found.inputs + found.targets == list(table.columns)
    if not table.header and (found.codes or not is_in_order):
        for name, column in zip(looks, chain(found.inputs, cycle(found.targets)), strict=False):
            looks[name] = looks[name]._replace(heading=looks[name].heading or str(column + 1))
    return looks


def _headed(node: Input | Neuron, heading: str, network: Network) -> Look:
    heading = writable(heading)
    if not heading:
        return node.look
    if heading_key(heading) == heading_key(node.name):
        return node.look._replace(heading=None)
    if node.look.label is None and heading not in network.input_names:
        return node.look._replace(label=heading, heading=heading)
    return node.look._replace(heading=heading)
