"""Data as one sequence, of any length."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from netlang import limits
from netlang.api import sequences
from netlang.data.columns import match_inputs
from netlang.data.rows import Gaps
from netlang.data.sources import open_data
from netlang.document.data import Json
from netlang.engine.predict import Stepper
from netlang.engine.sequence import Machine
from netlang.errors import Diagnostic
from netlang.ir.network import Network
from netlang.maths.numbers import Number
from netlang.options.data import ColumnOptions
from netlang.report.predictions import Predictions
from netlang.report.row import Outputs
from netlang.report.sequence import StepsTrace, as_data, rounding_notes


class DataRows:
    """The rows of a file or a frame, one at a time. `notes` are known once all are read."""

    def __init__(self, network: Network, data: Any, options: ColumnOptions) -> None:
        self._network, self._data, self._options = network, data, options
        self.notes: list[Diagnostic] = []

    def __iter__(self) -> Iterator[list[Number]]:
        columns, gaps = self._options.columns, Gaps(self._options.skip_incomplete)
        with open_data(self._data, self._network, columns) as table:
            found = match_inputs(table, self._network, columns)
            for rows in table.batches(found.inputs, None, gaps):
                yield from map(rows.exactly, range(len(rows.numbers)))
        self.notes = [*found.notes, *gaps.notes()]


class Stream(Predictions):
    endings = {".csv": "csv", ".json": "json"}  # noqa: RUF012

    def __init__(self, network: Network, data: Any, options: ColumnOptions) -> None:
        super().__init__(Stepper(network), data, options.columns, options.skip_incomplete)
        self._network, self._rows = network, DataRows(network, data, options)

    def _pieces(self, format: str, digits: int) -> Iterator[bytes]:
        self._predictor = stepper = Stepper(self._network)  # each printing starts afresh
        if format == "json":
            yield from self._json(stepper.machine)
        else:
            yield from super()._pieces(format, digits)
        self._notes += rounding_notes(stepper.machine)

    def _json(self, machine: Machine) -> Iterator[bytes]:
        printer, before = Json(), '{"steps": [\n'
        for row in self._rows:
            data = as_data(Outputs(machine.step(row)), self._network)
            yield (before + printer.value(data)).encode()
            before = ",\n"
        yield b"\n]}\n"
        self._notes = self._rows.notes


def traced(network: Network, data: Any, options: ColumnOptions, matrix: bool) -> StepsTrace:
    rows = DataRows(network, data, options)
    first = list(islice(rows, limits.TRACED_STEPS.most + 1))
    limits.TRACED_STEPS.check(len(first))
    return sequences.traced(network, first, matrix).noting(rows.notes)
