"""A data file run through a net, as CSV. Rows stream, so the file may be of any length."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from netlang import files
from netlang.errors import Diagnostic, counted
from netlang.interpreter.arrays import Array
from netlang.interpreter.predict import Predictor
from netlang.ir.network import Neuron
from netlang.progress import progress
from netlang.read import cells
from netlang.read.data import open_data
from netlang.report import ties
from netlang.report.base import Report
from netlang.report.lines import Column, distinct, lines
from netlang.write import markup


class Predictions(Report):
    endings = {".csv": "csv"}  # noqa: RUF012

    def __init__(
        self, predictor: Predictor, path: files.PathLike, columns: str | Sequence[str] | None
    ) -> None:
        self._predictor, self._path, self._columns = predictor, path, columns
        self._notes: list[Diagnostic] = []

    def __repr__(self) -> str:
        return f"<Predictions for {self._path}>"

    def notes(self) -> list[Diagnostic]:
        """Known once the rows have been read."""
        return self._notes

    def _pieces(self, format: str, digits: int) -> Iterator[bytes]:
        network = self._predictor.network
        names = cells.chosen(self._columns, network.input_names)
        is_classifier = network.outputs in network.softmax_groups
        headings = [*network.input_names, *network.outputs, *["class"] * is_classifier]
        head = (",".join(map(markup.csv, headings)) + "\n").encode()
        classes = [f",{markup.csv(_class(network.neuron(n)))}" for n in network.outputs]
        tied: Counter[str] = Counter()
        with open_data(self._path, names) as data, progress("running", None, "rows") as advance:
            picked, self._notes = cells.input_columns(data, network.inputs, self._columns and names)
            reader = cells.NumberColumns(data, picked)
            for records in data.records():
                numbers = reader.read(records)
                exact_row = None if numbers.is_faithful else numbers.exact_row
                outputs, counts = self._predictor.predict(numbers.floats, exact_row)
                tied += counts
                columns = [
                    _column(values, "," if i else "")
                    for i, values in enumerate((*numbers.floats.T, *outputs.T))
                ]
                if is_classifier:
                    columns.append(Column(classes, outputs.argmax(axis=1)))
                yield head + lines(columns, "\n", (len(outputs),))
                head = b""
                advance(len(outputs))
        if head:
            raise data.no_rows()
        self._notes += tie_notes(self._predictor, tied)


def tie_notes(predictor: Predictor, counts: Counter[str]) -> list[Diagnostic]:
    return ties.first_few(
        [
            ties.note(
                predictor.network.neuron(name),
                predictor.is_rounded(name),
                f" on {counted(count, 'row')}",
            )
            for name, count in counts.items()
        ]
    )


def _column(values: Array, before: str) -> Column:
    found, codes = distinct(np.ascontiguousarray(values) + 0.0)
    return Column([before + text.removesuffix(".0") for text in map(repr, found)], codes)


def _class(neuron: Neuron) -> str:
    return neuron.look.label or neuron.name
