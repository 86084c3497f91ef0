"""The two ways in which a net computes: row by row, or if it is recurrent, step by step."""

import warnings
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from netlang.api import sequences
from netlang.engine.forward import Evaluation, Program, Tie
from netlang.errors import Diagnostic
from netlang.ir.network import Network
from netlang.options.computing import DataTraceOptions
from netlang.options.data import ColumnOptions
from netlang.options.training import TrainOptions
from netlang.progress import waiting
from netlang.read.options import Row

# What only some commands need is imported where it is used, so that the others start quickly.
if TYPE_CHECKING:
    from netlang.engine.integers import Array
    from netlang.engine.predict import Predictor
    from netlang.report.check import Check
    from netlang.report.matrix_trace import DataTrace
    from netlang.report.predictions import Predictions
    from netlang.report.row import Outputs, Trace
    from netlang.report.sequence import Steps, StepsTrace
    from netlang.training.run import Run


def warn(notes: Iterable[Diagnostic]) -> None:
    """For the methods that give bare numbers, and so have no notes."""
    for found in notes:
        warnings.warn(found.message, stacklevel=4)


class RowByRow:
    """It keeps what it has prepared, since a net never changes."""

    def __init__(self, network: Network) -> None:
        self.network = network

    @cached_property
    def program(self) -> Program:
        with waiting("preparing"):
            return Program(self.network)

    @cached_property
    def predictor(self) -> "Predictor":
        from netlang.engine.predict import Predictor

        return Predictor(self.program)

    def run(self, row: Row) -> Any:
        evaluation = self._evaluation(row)
        if evaluation.too_long:
            from netlang.report.row import too_long

            warn([too_long(evaluation.too_long[0])])
        return evaluation.outputs

    def predict(self, rows: "Array") -> "tuple[Array, Counter[Tie]]":
        return self.predictor.predict(rows)

    def _evaluation(self, row: Row) -> Evaluation:
        from netlang.data.row import read_row

        return self.program.run(read_row(row, self.network))

    def evaluate(self, row: Row) -> "Outputs":
        from netlang.report.row import Outputs

        return Outputs(self._evaluation(row))

    def trace(self, row: Row, matrix: bool) -> "Trace":
        from netlang.report.row import Trace

        if matrix:
            from netlang.report.matrix_trace import MatrixTrace

            return MatrixTrace(self._evaluation(row))
        return Trace(self._evaluation(row))

    def trace_data(self, data: Any, options: DataTraceOptions) -> "DataTrace":
        from netlang.report.matrix_trace import DataTrace

        return DataTrace(self.program, data, options)

    def run_data(self, data: Any, options: ColumnOptions) -> "Predictions":
        from netlang.report.predictions import Predictions

        return Predictions(self.predictor, data, options.columns, options.skip_incomplete)

    def check(self, time_limit: float) -> "Check":
        from netlang.claims.check import check
        from netlang.report.check import Check

        return Check(self.network, check(self.program, time_limit))

    def train(self, options: TrainOptions) -> "Run":
        from netlang.training.command import train

        return train(self.network, options)

    def trained(self, found: Network) -> Network:
        return found


class StepByStep:
    def __init__(self, network: Network) -> None:
        self.network = network

    def run(self, sequence: Row) -> Any:
        steps = self.evaluate(sequence)
        warn(steps.rounding)
        return steps.outputs

    def predict(self, rows: "Array") -> "tuple[Array, Counter[Tie]]":
        from netlang.engine.predict import Stepper
        from netlang.report.sequence import rounding_notes

        stepper = Stepper(self.network)
        found = stepper.predict(rows)
        warn(rounding_notes(stepper.machine))
        return found

    def evaluate(self, sequence: Row) -> "Steps":
        return sequences.evaluated(self.network, sequence)

    def trace(self, sequence: Row, matrix: bool) -> "StepsTrace":
        return sequences.traced(self.network, sequence, matrix)

    def trace_data(self, data: Any, options: DataTraceOptions) -> "StepsTrace":
        from netlang.api.streams import traced

        return traced(self.network, data, options, options.matrix)

    def run_data(self, data: Any, options: ColumnOptions) -> "Predictions":
        from netlang.api.streams import Stream

        return Stream(self.network, data, options)

    def check(self, time_limit: float) -> "Check":
        from netlang.report.sequence_check import SequenceCheck

        return SequenceCheck(self.network)

    def train(self, options: TrainOptions) -> "Run":
        return sequences.trained(self.network, options)

    def trained(self, found: Network) -> Network:
        """Training works on the unrolled net."""
        from netlang.ir.unrolling import folded

        return folded(self.network, found)
