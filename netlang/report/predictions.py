"""Data run through a net, as CSV. Rows stream, so the file may be of any length."""

import os
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from netlang.data.columns import Names, match_inputs
from netlang.data.rows import Gaps
from netlang.data.sources import open_data
from netlang.document.data import Csv
from netlang.document.floats import float_fields
from netlang.document.lines import field, packed
from netlang.document.tree import Shape
from netlang.engine.forward import Tie
from netlang.engine.integers import Array
from netlang.engine.predict import Predictor, Stepper, as_floats
from netlang.errors import Diagnostic
from netlang.ir.network import Network
from netlang.progress import progress
from netlang.report import ties
from netlang.report.base import Report


class Predictions(Report):
    endings = {".csv": "csv"}  # noqa: RUF012

    def __init__(
        self, predictor: "Predictor | Stepper", data: Any, columns: Names, skip_incomplete: bool
    ) -> None:
        self._predictor, self._data, self._columns = predictor, data, columns
        self._skip_incomplete = skip_incomplete
        self._notes: list[Diagnostic] = []

    def __repr__(self) -> str:
        is_file = isinstance(self._data, str | os.PathLike)
        return f"<Predictions for {self._data if is_file else type(self._data).__name__}>"

    def notes(self) -> list[Diagnostic]:
        """Known once the rows have been read."""
        return self._notes

    def _pieces(self, format: str, digits: int) -> Iterator[bytes]:
        """Tuned: nearly every cell differs, so floats are spelt here and not one by one."""
        network, printer, shape = self._predictor.network, Csv(), Shape(widths=())
        names = network.input_names + network.outputs
        classes = [printer.cell(shape, len(names), printer.words(c)) for c in _classes(network)]
        headings = [network.called(name) for name in names]
        if classes:
            headings.append("predicted class" if "class" in headings else "class")
        head = printer.head(shape, list(map(printer.words, headings))).encode()
        tied: Counter[Tie] = Counter()
        gaps = Gaps(self._skip_incomplete)
        with (
            open_data(self._data, network, self._columns) as table,
            progress("running", None, "rows") as advance,
        ):
            found = match_inputs(table, network, self._columns)
            for rows in table.batches(found.inputs, None, gaps):
                outputs, counts = self._predictor.predict(rows.numbers, rows.exact_row)
                tied.update(counts)
                fields = []
                for i, values in enumerate((*as_floats(rows.numbers).T, *outputs.T)):
                    fields += [np.array([printer.before(shape, i).encode()]), *float_fields(values)]
                if classes:
                    fields.append(field(classes, _winners(network, outputs)))
                yield head + packed(fields, printer.row_end, (len(outputs),))
                head = b""
                advance(len(outputs))
        self._notes = [*found.notes, *gaps.notes(), *ties.counted_notes(tied)]


def _classes(network: Network) -> list[str]:
    """The classes that the net tells apart, if it is a classifier."""
    outputs = list(map(network.neuron, network.outputs))
    if len(outputs) == 1:
        pair = outputs[0].look.classes or ()
        return list(pair) if len(pair) == 2 else []
    headings = {output.look.heading for output in outputs}
    if network.outputs in network.softmax_groups or (len(headings) == 1 and None not in headings):
        return [(n.look.classes or [n.look.words or n.name])[-1] for n in outputs]
    return []


def _winners(network: Network, outputs: Array) -> Array:
    if len(network.outputs) > 1:
        return np.asarray(outputs.argmax(axis=1))
    middle = (1 + network.neuron(network.outputs[0]).off) / 2
    return (outputs[:, 0] > middle).astype(int)
