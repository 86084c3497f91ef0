"""Arrays in, arrays out: quick in floats, and exact wherever rounding could decide a row."""

import math
import os
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from itertools import chain, pairwise
from typing import Any, TypeVar

import numpy as np

from netlang.engine.arrays import FloatArrays, as_floats
from netlang.engine.code import Python, QuickLayers, QuickNumPy, compiled
from netlang.engine.columns import Column, Columns, Floats, in_floats
from netlang.engine.entries import ends_of, entry_by_entry
from netlang.engine.forward import Machine, Program
from netlang.engine.integers import Array, as_whole, integers
from netlang.engine.ties import MeetingTies, Tie
from netlang.errors import NetlangError
from netlang.ir.batch import Batch, X, Y, batch_of
from netlang.ir.network import Network
from netlang.maths import rounding
from netlang.maths.domains import gaps
from netlang.maths.equations import Equation, depending_on, made_up
from netlang.maths.evaluation import evaluate_all
from netlang.maths.formula import unnested
from netlang.maths.numbers import Number, exact, over_one_denominator, places, to_float
from netlang.maths.scaling import Scaled, constant
from netlang.maths.shaping import work_in

# Sharing chunks of rows among the cores. NumPy lets go of the GIL while it computes.

Item = TypeVar("Item")
Result = TypeVar("Result")
MOST_THREADS = 4  # beyond this they mostly wait for memory

_busy = threading.Lock()


def mapped(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """In order. A caller who has threads of their own keeps the cores busy already."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    count = min(cores or 1, MOST_THREADS, len(items) // 2)
    if count < 2 or not _busy.acquire(blocking=False):
        return list(map(function, items))
    try:
        # The matrix library's own threads would only fight these.
        with _libraries().limit(limits=1, user_api="blas"), ThreadPoolExecutor(count) as pool:
            ends = [i * len(items) // count for i in range(count + 1)]
            shares = (items[start:stop] for start, stop in pairwise(ends))
            return list(chain(*pool.map(lambda share: list(map(function, share)), shares)))
    finally:
        _busy.release()


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


# The predictors.

CHUNK_VALUES = 2**16  # of one layer, so that it stays in the processor's cache
LEAST_ROWS = 512  # in a chunk, for the matrix products to be quick
MOST_VALUES = 2**23  # nodes × rows of one chunk
SHARED_VALUES = 2**20  # nodes × rows, below which threads cost more than they save

ExactRow = Callable[[int], list[Number]]


class Predictor:
    """Of the net's outputs, of other neurons, or of the claims that the program has.

    Its `network` has a node for each column of the rows and of the results.
    """

    def __init__(self, program: Program, outputs: Sequence[str] | None = None) -> None:
        self.program, self.network = program, ends_of(program.network)
        self.outputs = tuple(outputs or self.network.outputs)
        self._batch = batch = batch_of(program.network, program.neurons)
        batch.extend(equation for equation in program.equations if equation.is_claim)
        self._equations = [*batch.equations, Equation(Y, batch.gathered(self.outputs))]
        self._floats = {name: as_floats(number) for name, number in program.numbers.items()}
        self._floats |= {name: FloatArrays().tensor(x) for name, x in batch.arrays.items()}
        # Bounds on the errors tell which rows the exact pass must decide. Arrays keep none.
        jumps, has_gaps = program.may_jump, any(gaps(each.formula) for each in program.equations)
        self._needs_bounds = (jumps or has_gaps) and not program.network.has_arrays
        self._risks: list[str] = []  # each is true where something has no value
        self._noted: dict[str, Tie] = {}
        if has_gaps and program.is_exact and not self._needs_bounds:
            tests = [gap for equation in self._equations for gap in gaps(equation.formula)]
            self._risks = [made_up("gap", i) for i in range(len(tests))]
            self._equations += map(Equation, self._risks, tests)
        if jumps and not self._needs_bounds:
            careful = MeetingTies(self._equations, rounding.ONE_PASS, notes_ties=True)
            self._equations, self._noted = careful.equations, careful.noted
        self._width, self._chunk = _sizes(program, batch, self._needs_bounds)

    def afresh(self) -> "Predictor":
        return self  # which remembers nothing

    def predict(
        self, rows: Array, exact_row: ExactRow | None = None, blanks: bool = False
    ) -> tuple[Array, Counter[Tie]]:
        """The outputs, and on how many rows each tie was met.

        `exact_row` gives a row's true numbers, where `rows` holds only the nearest floats.
        With `blanks`, a row on which the net has no value gives NaN, and is no error.
        """
        found, ties = np.empty((len(rows), len(self.outputs))), Counter[Tie]()
        is_faithful = exact_row is None and rows.dtype != object

        def fill(start: int) -> tuple[Array, Counter[Tie]]:
            part, tied = slice(start, start + self._chunk), Counter[Tie]()
            with np.errstate(all="ignore"):
                return start + self._fill(found[part], rows[part], tied, is_faithful, blanks), tied

        starts = range(0, len(rows), self._chunk)
        is_shared = len(rows) * self._width >= SHARED_VALUES
        exactly = lru_cache(MOST_VALUES // self._width)(self._exactly)
        for doubtful, tied in mapped(fill, starts) if is_shared else map(fill, starts):
            ties += tied
            for i in doubtful.tolist():
                row = tuple(exact_row(i) if exact_row else map(exact, rows[i]))
                found[i], met = exactly(row, blanks)
                ties.update(met)
        return found, ties

    def _fill(
        self, found: Array, rows: Array, ties: Counter[Tie], is_faithful: bool, blanks: bool
    ) -> Array:
        """Fill in the outputs of one chunk. Gives the rows that are still in doubt."""
        floats = as_floats(rows)
        if not self._needs_bounds:
            return self._by_code(found, floats, ties)
        inputs = Floats(floats, may_be_exact=True)
        if rows.dtype.kind == "f" and rows.dtype != float:  # it is further from its decimal
            inputs.known_error = np.finfo(rows.dtype).eps * abs(floats)
        doubtful = self._by_columns(found, inputs, ties, blanks)
        if not math.isfinite(inputs.largest):
            return np.union1d(doubtful, np.flatnonzero(~np.isfinite(floats).all(axis=1)))
        # Ties are common where the inputs are short, and whole numbers then settle them.
        if is_faithful and len(doubtful) and (whole := _in_decimals(rows[doubtful])):
            again = found[doubtful]
            left = self._by_columns(again, whole, ties, blanks)
            found[doubtful] = again
            return np.asarray(doubtful[left])
        return doubtful

    def _by_code(self, found: Array, rows: Array, ties: Counter[Tie]) -> Array:
        found[:], risks, noted = self._compiled(rows, *self._floats.values())
        for (name, tie), is_met in zip(self._noted.items(), noted, strict=True):
            if count := len(self._rows_where(name, is_met, len(rows))):
                ties[tie] += count
        doubtful = np.arange(0)
        if not math.isfinite(np.vdot(found, found) + np.vdot(rows, rows)):
            doubtful = np.flatnonzero(~np.isfinite(np.hstack([found, rows])).all(axis=1))
        for name, is_met in zip(self._risks, risks, strict=True):
            doubtful = np.union1d(doubtful, self._rows_where(name, is_met, len(rows)))
        return doubtful

    def _rows_where(self, test: str, entries: Array, count: int) -> Array:
        """Those on which it is true of any entry."""
        if test not in self._has_rows:
            return np.arange(count if np.any(entries) else 0)
        return np.flatnonzero(np.reshape(entries, (count, -1)).any(axis=1))

    def _by_columns(self, found: Array, inputs: Column, ties: Counter[Tie], blanks: bool) -> Array:
        kind = Columns()
        found[:] = in_floats(
            evaluate_all(self._equations, {X: inputs, **self._columns}, kind)[Y]
        ).values
        doubts = np.broadcast_to(kind.doubts, len(found))
        for tie, tied in kind.ties.items():
            if count := np.count_nonzero(tied & ~doubts):
                ties[tie] += int(count)
        if blanks:
            found[np.broadcast_to(kind.faults, len(found))] = math.nan
            doubts = doubts & ~kind.faults
        return np.flatnonzero(doubts)

    @cached_property
    def _compiled(self) -> Callable[..., Any]:
        results = [Y, self._risks, list(self._noted)]
        return compiled(self._equations, [X, *self._floats], results, quick_for(self._batch))

    @cached_property
    def _has_rows(self) -> set[str]:
        return depending_on([X], self._equations)

    @cached_property
    def _columns(self) -> dict[str, Column]:
        found: dict[str, Column] = {x: constant(n) for x, n in self.program.numbers.items()}
        for name, tensor in self._batch.arrays.items():
            found[name] = Floats(self._floats[name], may_be_exact=True)
            with suppress(NetlangError):  # their denominators have too little in common
                tops, bottom = over_one_denominator(tensor.stored)
                if max(bottom, *map(abs, tops)) < 1 / rounding.MOST:
                    found[name] = Scaled(integers(np.reshape(tops, tensor.shape)), bottom)
        return found

    def _exactly(self, row: Sequence[Number], blanks: bool) -> tuple[list[float], Sequence[Tie]]:
        try:
            evaluation = self.program.run(row)
        except NetlangError:
            if not blanks:
                raise
            return [math.nan] * len(self.outputs), ()
        if self.program.network.has_arrays:
            found = unnested(list(evaluation.outputs.values()))
        else:
            found = [evaluation.known[name] for name in self.outputs]
        return list(map(to_float, found)), evaluation.ties


def _sizes(program: Program, batch: Batch, needs_bounds: bool) -> tuple[int, int]:
    """How many values a row has, and how many rows a chunk has."""
    network = program.network
    if network.has_arrays:
        width = 1 + work_in(program.equations, network.shapes)[1]
        return width, max(1, MOST_VALUES // 8 // width)
    widths = [len(network.inputs), *(len(block.nodes) for block in batch.blocks)]
    # Working with bounds takes longer for each chunk, so there are fewer.
    in_cache = CHUNK_VALUES * (4 if needs_bounds else 1) // max(*widths, sum(widths) // 32)
    return sum(widths), max(1, min(max(LEAST_ROWS, in_cache), MOST_VALUES // sum(widths)))


def quick_for(batch: Batch) -> type[Python]:
    return QuickNumPy if batch.network.has_arrays else QuickLayers


class Stepper:
    """For a recurrent net. Each row is the next step, and each call goes on from the last."""

    def __init__(self, network: Network) -> None:
        self.written, self.network, self.machine = network, ends_of(network), Machine(network)

    def afresh(self) -> "Stepper":
        return Stepper(self.written)

    def predict(self, rows: Array, exact_row: ExactRow | None = None) -> tuple[Array, Counter[Tie]]:
        found, ties = np.empty((len(rows), len(self.network.outputs))), Counter[Tie]()
        for i, row in enumerate(rows.tolist() if rows.dtype == float else rows):
            step = self.machine.step(exact_row(i) if exact_row else list(map(exact, row)))
            found[i] = list(map(to_float, unnested(list(step.outputs.values()))))
            ties.update(step.ties)
        return found, ties


AnyPredictor = Predictor | Stepper


def predictor_for(network: Network) -> AnyPredictor:
    if network.delays:
        return Stepper(network)
    program = Program(network)
    if not (network.has_arrays and program.is_exact):
        return Predictor(program)
    if not program.may_jump:
        with suppress(NetlangError):  # its weights are inputs, so its rows cannot go together
            return Predictor(program)
    return Predictor(Program(entry_by_entry(network)))


def _in_decimals(rows: Array) -> Scaled | None:
    """A float in a row means its shortest decimal, and never a fraction such as 1/3."""
    floats = rows if rows.dtype.kind == "f" else rows.astype(float)
    return as_whole(floats, lambda odd: 10 ** places(exact(odd)))


def outputs_of(network: Network, neurons: Sequence[str], rows: Array) -> Array:
    """What any of a net's neurons give on some rows."""
    if network.has_arrays:  # of which only the outputs' entries can be asked for
        predictor = predictor_for(network)
        return predictor.predict(rows)[0][:, list(map(predictor.network.outputs.index, neurons))]
    return Predictor(Program(network, network.behind(neurons)), neurons).predict(rows)[0]
