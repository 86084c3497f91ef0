"""Rows with targets, from a net's expectations, a data file or arrays."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from netlang import files, limits
from netlang.errors import Diagnostic, counted, error, listing
from netlang.interpreter.arrays import Array, whole_type
from netlang.interpreter.examples import Examples, examples
from netlang.interpreter.predict import as_rows
from netlang.interpreter.row import hold
from netlang.ir.network import Input, Network
from netlang.ir.numbers import Number, exact
from netlang.learn.classes import Targets, of_classes, of_numbers
from netlang.progress import progress
from netlang.read import cells, options
from netlang.read.data import DataFile, open_data

Data = files.PathLike | tuple[Any, Any]
Names = str | Sequence[str] | None


class Dataset(NamedTuple):
    floats: Array
    exact_row: Callable[[int], list[Number]]
    targets: dict[str, Array]  # NaN where a row asks nothing of a neuron
    labels: Mapping[str, str] = {}  # what the data calls some of the nodes
    notes: tuple[Diagnostic, ...] = ()

    def only(self, rows: Array) -> "Dataset":
        targets = {name: values[rows] for name, values in self.targets.items()}
        return Dataset(self.floats[rows], lambda i: self.exact_row(rows[i]), targets, *self[3:])

    def examples(self) -> Examples:
        wholes, unit = hold([x for i in range(len(self.floats)) for x in self.exact_row(i)])
        held = np.array(wholes, whole_type(max(map(abs, wholes)))).reshape(self.floats.shape)
        return Examples(held, unit, self.targets)

    def labelled(self, network: Network) -> Network:
        """With the data's headings, classes and ranges, where the author gave none."""

        def with_label(node: Any) -> Any:
            label = self.labels.get(node.name, node.name)
            is_new = node.look.label is None and label != node.name and label.isprintable()
            return (
                node._replace(look=node.look._replace(label=label.rstrip("\\"))) if is_new else node
            )

        inputs, neurons = (
            tuple(map(with_label, nodes)) for nodes in (network.inputs, network.neurons)
        )
        if not network.expectations:  # so that later plots and tables span the data
            ends = zip(
                self.floats.min(axis=0).tolist(), self.floats.max(axis=0).tolist(), strict=True
            )
            inputs = tuple(map(_ranged, inputs, ends))
        return replace(network, inputs=inputs, neurons=neurons)


def _ranged(node: Input, ends: tuple[float, float]) -> Input:
    if node.values != (0, 1) or node.onehot or 0 <= ends[0] <= ends[1] <= 1 or ends[0] == ends[1]:
        return node
    return node._replace(
        values=tuple(int(x) if x.is_integer() and abs(x) < 1e15 else exact(x) for x in ends)
    )


def dataset(network: Network, data: Data | None, target: Names, columns: Names) -> Dataset:
    if isinstance(data, tuple) and len(data) == 2:
        return _of_arrays(network, *data)
    if not isinstance(data, str | os.PathLike | None):
        raise error("data is a file's path, or a pair of arrays", hint="write data=(X, y)")
    if data is not None:
        return _of_file(network, data, options.names(target or ()), columns)
    if target or columns:
        raise error("--target and --columns need --data", hint="name a file: --data rows.csv")
    found = examples(network)
    return Dataset(found.floats, found.row, found.targets)


def _of_arrays(network: Network, inputs: Any, wanted: Any) -> Dataset:
    rows, values = np.atleast_2d(as_rows(inputs, network.input_names)), np.asarray(wanted)
    if values.ndim not in (1, 2) or len(values) != len(rows) or not len(rows):
        raise error(f"targets of shape {values.shape} do not fit {counted(len(rows), 'row')}")
    is_numeric = values.dtype.kind in "biuf"
    if not np.isfinite(rows.astype(float)).all() or (is_numeric and not np.isfinite(values).all()):
        raise error("the data holds nan or inf", hint="leave those rows out")
    if is_numeric:
        found = of_numbers(network, values.reshape(len(rows), -1).astype(float))
    else:
        found = of_classes(network, list(map(str, values.ravel())))
    return Dataset(rows.astype(float), lambda i: list(map(exact, rows[i])), *found)


def _of_file(network: Network, path: files.PathLike, target: list[str], columns: Names) -> Dataset:
    names = cells.chosen(columns, network.input_names)
    with open_data(path, names) as data, progress("reading", None, "rows") as advance:
        inputs, outputs, notes = _columns(network, data, names, columns is not None, target)
        is_text = len(outputs) == 1 and not data.holds_numbers(outputs[0])
        reader = cells.NumberColumns(data, inputs if is_text else inputs + outputs)
        parts, spelt, words = [], dict[int, list[Number]](), list[str]()
        count = 0
        for records in data.records():
            parts.append((numbers := reader.read(records)).floats)
            for i, row in enumerate(records.rows):
                if is_text and not row[outputs[0]].strip():
                    raise data.fault(records, i, outputs[0], "this cell is empty", "give its class")
                if not numbers.is_faithful and "/" in "".join(row):  # no float spells 1/3
                    spelt[count + i] = numbers.exact_row(i)[: len(inputs)]
            words += (row[outputs[0]] for row in records.rows if is_text)
            limits.DATA.check((count := count + len(records.rows)) * len(reader.columns))
            advance(len(records.rows))
    if not parts:
        raise data.no_rows()
    floats, values = np.hsplit(np.concatenate(parts), [len(inputs)])
    if not np.isfinite(floats).all() or not np.isfinite(values).all():
        raise error(f"'{data.name}' has numbers too large for floats", hint="use larger units")
    found: Targets = of_classes(network, words) if is_text else of_numbers(network, values)
    named = list(zip(network.input_names, inputs, strict=True))
    named += zip(network.outputs, outputs, strict=False) if not found.labels else ()
    headings = {name: data.header[i] for name, i in named} if data.header else {}
    labels = {name: words for name, words in headings.items() if data.find(name) is None}
    return Dataset(
        floats,
        lambda i: spelt.get(i) or list(map(exact, floats[i].tolist())),
        found.values,
        labels | found.labels,
        (*notes, *found.notes),
    )


def _columns(
    network: Network, data: DataFile, names: Sequence[str], were_chosen: bool, target: list[str]
) -> tuple[list[int], list[int], list[Diagnostic]]:
    """Those of the inputs and those of the targets: by heading where they can be, else by place."""
    by_name = [data.column(n) for n in names] if were_chosen else cells.headed(data, network.inputs)
    inputs = [column for column in by_name if column is not None]
    named = [data.find(name) for name in network.outputs]
    outputs = [data.column(name) for name in target] or [
        c for c in named if c is not None and None not in named
    ]
    is_numbering = [
        data.header and data.header[i].lower() in ("", "id", "index") for i in range(data.width)
    ]
    rest = [i for i in data.columns if i not in (*inputs, *outputs) and not is_numbering[i]]
    assumed = []
    if not outputs:
        spare = [i for i in rest if not data.holds_numbers(i)] or rest[len(names) - len(inputs) :]
        if (
            len(spare) not in (1, len(network.outputs) * all(map(data.holds_numbers, spare)))
            or not spare
        ):
            hint = "name it by heading or number, as in --target " + str(data.width)
            raise error(f"it is unclear which column of '{data.name}' holds the target", hint=hint)
        outputs = spare
        assumed.append(f"the target from {_called(data, outputs)}")
    if len(inputs) < len(names):
        rest = [i for i in rest if i not in outputs and data.holds_numbers(i)]
        if inputs or len(rest) != len(names):
            if data.header:
                raise data.mismatch(
                    [node.look.label or node.name for node in network.inputs], by_name
                )
            has, needs = counted(len(rest), "numeric column"), counted(len(names), "input")
            message = f"besides the target, '{data.name}' has {has} for {needs}"
            raise error(message, hint="say which to use with --columns")
        inputs = rest
        assumed[:0] = [f"the inputs from {_called(data, inputs)}"]
    if both := set(inputs) & set(outputs):
        raise error(
            f"{_called(data, [*both])} is both an input and the target",
            hint="pick another --target",
        )
    notes = [Diagnostic(f"taking {', and '.join(assumed)}", severity="note")] * bool(assumed)
    return inputs, outputs, notes


def _called(data: DataFile, columns: list[int]) -> str:
    words = [data.header[i] if data.header else str(i + 1) for i in columns]
    return f"column{'s' * (len(words) > 1)} {listing(words)}"
