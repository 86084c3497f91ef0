"""Data run through a net, as CSV. Rows stream, so the file may be of any length."""

import os
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from netlang.document.long_tables import csv_lines
from netlang.document.printer import Csv, Json
from netlang.document.tree import TableLayout
from netlang.engine.arrays import as_floats
from netlang.engine.integers import Array
from netlang.engine.predict import AnyPredictor, Stepper, predictor_for
from netlang.engine.ties import Tie
from netlang.errors import Diagnostic, choose
from netlang.explain import ties
from netlang.explain.report import Report
from netlang.explain.rows import as_data, too_long
from netlang.formats.data.sources import DataRows
from netlang.ir.classes import classes_of, is_second_class
from netlang.ir.network import Network
from netlang.options import ColumnOptions
from netlang.progress import progress


class Predictions(Report):
    """A recurrent net takes the rows as one sequence, and can also give each step as JSON."""

    endings = {".csv": "csv", ".json": "json"}  # noqa: RUF012

    def __init__(self, network: Network, data: Any, options: ColumnOptions) -> None:
        self._network, self._predictor = network, predictor_for(network)
        self._rows = DataRows(
            self._predictor.network, data, options.columns, options.skip_incomplete
        )
        self._notes: list[Diagnostic] = []

    def __repr__(self) -> str:
        data = self._rows.data
        is_file = isinstance(data, str | os.PathLike)
        return f"<Predictions for {data if is_file else type(data).__name__}>"

    def notes(self) -> list[Diagnostic]:
        """Known once the rows have been read."""
        return self._notes

    def _chosen(self, format: str | None) -> str:
        formats = ["csv", "json"] if self._network.delays else ["csv"]
        return choose(format or "csv", formats, "format")

    def _pieces(self, format: str, digits: int) -> Iterator[bytes]:
        predictor, tied = self._predictor.afresh(), Counter[Tie]()
        if format == "json" and isinstance(predictor, Stepper):
            yield from self._json(predictor)
        else:
            yield from self._csv(predictor, tied)
        self._notes = [*self._rows.notes, *ties.counted_notes(tied), *rounding_notes(predictor)]

    def _json(self, stepper: Stepper) -> Iterator[bytes]:
        printer, before = Json(), '{"steps": [\n'
        for row in self._rows.exactly():
            yield (
                before + printer.value(as_data(self._network, stepper.machine.step(row)))
            ).encode()
            before = ",\n"
        yield b"\n]}\n"

    def _csv(self, predictor: AnyPredictor, tied: Counter[Tie]) -> Iterator[bytes]:
        network, printer, shape = predictor.network, Csv(), TableLayout(widths=())
        names = network.input_names + network.outputs
        classes = [printer.cell(shape, 0, printer.words(c)).encode() for c in classes_of(network)]
        headings = [network.called(name) for name in names]
        if classes:
            headings.append("predicted class" if "class" in headings else "class")
        head = printer.head(shape, list(map(printer.words, headings))).encode()
        with progress("running", None, "rows") as advance:
            for rows in self._rows.batches():
                outputs, counts = predictor.predict(rows.numbers, rows.exact_row)
                tied.update(counts)
                chosen = (
                    [classes[i] for i in _winners(network, outputs).tolist()] if classes else []
                )
                yield head + csv_lines(np.hstack([as_floats(rows.numbers), outputs]), chosen)
                head = b""
                advance(len(outputs))


def rounding_notes(predictor: AnyPredictor) -> list[Diagnostic]:
    first = predictor.machine.too_long.items() if isinstance(predictor, Stepper) else ()
    return [too_long(node, step) for node, step in first][:1]


def _winners(network: Network, outputs: Array) -> Array:
    if len(network.outputs) > 1:
        return np.asarray(outputs.argmax(axis=1))
    return np.asarray(is_second_class(network.neuron(network.outputs[0]), outputs[:, 0]), int)
