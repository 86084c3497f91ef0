"""The forward pass by layers, of one row or of the rows of some data."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from netlang.document.tree import Data, Document, Inline, Table
from netlang.engine.forward import Evaluation, Program
from netlang.errors import error
from netlang.limits import Limit
from netlang.maths.numbers import Number
from netlang.options.data import ColumnOptions
from netlang.report import ties
from netlang.report.base import Report
from netlang.report.matrices import Layers, layers_of
from netlang.report.row import Outputs, Trace

TRACED_ROWS = Limit("traces", 1_000, "rows of data", "trace fewer rows, or run them with no trace")


def _forward_pass(rows: Sequence[Evaluation], digits: int) -> Document:
    net = Layers(rows[0].network, rows, digits)
    return [net.legend(net.layers), net.forward(net.layers)]


class MatrixTrace(Trace):
    """The same numbers, printed as two lines of working for each layer."""

    def __init__(self, evaluation: Evaluation) -> None:
        super().__init__(evaluation)
        layers_of(evaluation.network)  # to refuse now, and not when it is printed

    def _document(self, digits: int) -> Document:
        return _forward_pass([self._evaluation], digits)


class DataTrace(Report):
    """`rows` has the numbers of each row."""

    def __init__(self, program: Program, data: Any, options: ColumnOptions) -> None:
        from netlang.data.columns import match_inputs
        from netlang.data.rows import Gaps
        from netlang.data.sources import open_data

        layers_of(program.network)
        gaps = Gaps(options.skip_incomplete)
        rows: list[list[Number]] = []
        with open_data(data, program.network, options.columns) as table:
            found = match_inputs(table, program.network, options.columns)
            for batch in table.batches(found.inputs, None, gaps):
                TRACED_ROWS.check(len(rows) + len(batch.numbers))
                rows += map(batch.exactly, range(len(batch.numbers)))
        gaps.check()
        if not rows:
            raise error("the data has no rows", hint="a trace needs at least one")
        self._evaluations = list(map(program.run, rows))
        self.rows = list(map(Outputs, self._evaluations))
        tied = Counter(tie for row in self._evaluations for tie in row.ties)
        self.noting([*found.notes, *gaps.notes(), *ties.counted_notes(tied)])

    def _document(self, digits: int) -> Document:
        return _forward_pass(self._evaluations, digits)

    def _for_spreadsheet(self, digits: int) -> Document:
        lines: list[list[Inline]] = [
            [number, name, z, row.values[name]]
            for number, row in enumerate(self.rows, 1)
            for name, z in row.sums.items()
        ]
        return [Table(["row", "neuron", "sum", "value"], lines)]

    def _for_program(self, digits: int) -> Document:
        blocks = (block for row in self.rows for block in row._for_program(digits))
        return [Data({"rows": [block.value for block in blocks if isinstance(block, Data)]})]
