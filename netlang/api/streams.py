"""Data as one sequence, of any length. Tuned, and tested against `Machine.step`."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from netlang import limits
from netlang.api import sequences
from netlang.batch.arrays import Array
from netlang.batch.predict import ExactRow, Predictor
from netlang.data.columns import match_inputs
from netlang.data.rows import Gaps, Rows
from netlang.data.sources import open_data
from netlang.document.data import Json
from netlang.errors import Diagnostic
from netlang.interpreter.sequence import Machine
from netlang.ir.network import Network
from netlang.maths.arithmetic import Real
from netlang.maths.numbers import Number, to_float
from netlang.options.data import ColumnOptions
from netlang.report.predictions import Predictions
from netlang.report.row import Outputs
from netlang.report.sequence import StepsTrace, as_data, rounding_notes
from netlang.write.code.quick.lines import ROW_BITS, Unsuitable
from netlang.write.code.quick.passes import Passes
from netlang.write.code.quick.shortcut import PATIENCE


@dataclass(slots=True)
class _Step:
    values: dict[Any, Real]
    outputs: list[float]
    tied: list[str]


class Stepper(Predictor):
    """Each row is the next step, and each batch of rows goes on where the last one ended."""

    def __init__(self, network: Network) -> None:
        self.network, self.machine = network, Machine(network)
        self._near: set[str] = set()
        self._thresholds = [n.name for n in self.machine.net.neurons if n.activation.is_threshold]
        self._compiled = lru_cache(1024)(self._compile)
        self._pass = lru_cache(64)(self._compile_pass)

    def is_rounded(self, name: str) -> bool:
        return name in self._near

    def predict(
        self, rows: Array, exact_row: ExactRow | None = None, blanks: bool = False
    ) -> tuple[Array, Counter[str]]:
        machine, outputs, tied = self.machine, [], []
        for row in _exactly(Rows(rows, exact_row)):
            given = [*row, *machine.recalled()]
            step = self._compiled(*map(type, given))(*given) if machine.steps >= PATIENCE else None
            if step:
                machine.remember(step.values)
            else:
                step = self._plain_step(row)
            outputs += step.outputs
            tied += step.tied
        return np.array(outputs).reshape(-1, len(self.network.outputs)), Counter(tied)

    def _step(self, values: dict[Any, Real], tied: list[str]) -> _Step:
        outputs = []
        for name in self.network.outputs:
            value = values[name]
            outputs.append(value if type(value) is float else to_float(value))
        return _Step(values, outputs, tied)

    def _plain_step(self, row: Sequence[Number]) -> _Step:
        evaluation = self.machine.step(row)
        for name in evaluation.too_long:
            self.machine.rounded.setdefault(name, self.machine.steps)
        self._near.update(tie.neuron for tie in evaluation.ties if tie.near)
        return self._step(evaluation.values, [tie.neuron for tie in evaluation.ties])

    def _compile(self, *kinds: type) -> Callable[..., _Step | None]:
        """None leaves a step to the interpreter, which also words whatever is wrong with it."""
        function = self._pass(tuple(i for i, kind in enumerate(kinds) if kind is float))
        has_fractions = not set(kinds) <= {int, float}

        def quick_step(*given: Real) -> _Step | None:
            if function is None:
                return None
            try:
                if has_fractions:
                    values = function(*_over_one_denominator(given))
                else:
                    values = function(1, *given)
            except (ArithmeticError, ValueError, Unsuitable):
                return None
            if not values:
                return None
            tied = []
            for i, name in enumerate(self._thresholds):
                if not values[i]:
                    tied.append(name)
            return self._step(values, tied)

        # A net of gates takes the same few steps again and again.
        return lru_cache(256)(quick_step) if set(kinds) == {int} else quick_step

    def _compile_pass(self, floats: tuple[int, ...]) -> Callable[..., Any] | None:
        """It gives the outputs and what is remembered by name, and thresholds' sums by number."""
        net = self.machine.net
        try:
            passes = Passes(net, len(net.network.inputs), floats)
            values = {x: passes.values[x] for x in (*self.network.outputs, *self.machine.past)}
            sums = dict(enumerate(passes.sums[name] for name in self._thresholds))
            return passes.lines.compiled(values | sums)
        except (Unsuitable, RecursionError):
            return None


def _exactly(rows: Rows) -> list[list[Number]]:
    numbers = rows.numbers
    is_plain = rows.exact_row is None and numbers.dtype == float
    if is_plain and ((numbers == numbers.round()) & (abs(numbers) < 2**53)).all():
        whole: list[list[Number]] = numbers.astype(np.int64).tolist()
        return whole
    return list(map(rows.exactly, range(len(numbers))))


def _over_one_denominator(given: Sequence[Any]) -> list[Real]:
    """That denominator, and then each exact value times it. A float stays as it is."""
    ratios = [(x, 0) if type(x) is float else x.as_integer_ratio() for x in given]
    common = math.lcm(*[bottom for _, bottom in ratios if bottom])
    if common.bit_length() > ROW_BITS:
        raise Unsuitable
    return [common, *[top * (common // bottom) if bottom else top for top, bottom in ratios]]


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
                yield from _exactly(rows)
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
