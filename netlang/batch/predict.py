"""Arrays in, arrays out: quick in floats, and exact wherever a threshold could tell."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from netlang.batch import threads
from netlang.batch.arrays import Array, quotient, whole_type
from netlang.batch.batch import Batch, NodeValues
from netlang.batch.floats import FloatNet
from netlang.batch.program import Program, has_argmax
from netlang.batch.replay import NO_ROWS, Replay, can_replay
from netlang.batch.threads import Result
from netlang.errors import NetlangError
from netlang.interpreter.forward import forward
from netlang.ir.complete import complete
from netlang.ir.network import Layer, Network
from netlang.maths.numbers import Number, exact, to_float

CHUNK_BYTES = 3 * 2**18  # so that a chunk's values stay in the processor's cache
MOST_VALUES = 2**22  # nodes × rows of one chunk
MOST_READ = 2**18  # inputs × rows of one chunk. More leave the cache, and wake OpenBLAS's threads
SAMPLE = 256  # rows
SHARED_VALUES = 2**21  # nodes × rows, below which threads cost more than they save
# A narrow float is further from the decimal that it stands for than a double is.
COARSENESS = {code: float(np.finfo(code).eps) * 2**52 for code in "ef"}
ExactRow = Callable[[int], list[Number]]


class Predictor:
    def __init__(self, network: Network, exact_program: Callable[[], Program]) -> None:
        self.network, self._exact_program = network, exact_program
        self._net = complete(network)
        self._has_formulas = any(neuron.formula is not None for neuron in network.neurons)
        self._replay = Replay(self._net) if can_replay(self._net) else None
        has_thresholds = any(neuron.activation.is_threshold for neuron in self._net.neurons)
        self._may_be_whole = has_thresholds and not has_argmax(self._net)
        self._chunk = self._careful_chunk = _chunk_size(network.columns, bytes_per_value=8)
        if self._replay:
            columns = network.columns[1:] if self._replay.reads_in_place else network.columns
            self._chunk = _chunk_size(columns, bytes_per_value=16)
            self._chunk = min(
                self._chunk, 1024 * max(2, MOST_READ // 1024 // len(network.columns[0]))
            )

    @cached_property
    def _careful(self) -> "_Layers | FloatNet":
        if self._has_formulas or has_argmax(self._net):
            return FloatNet(self._net)
        return _Layers(Program(self.network, exact_inputs=False), self._exact_program)

    def predict(
        self, rows: Array, exact_row: ExactRow | None = None, blanks: bool = False
    ) -> tuple[Array, Mapping[str, int]]:
        """The outputs, and on how many rows each neuron tied.

        `exact_row` gives a row's true numbers, where `rows` holds only the nearest floats.
        With `blanks`, a row on which the net has no value gives NaN, and is no error.
        """
        found = np.empty((len(rows), len(self.network.outputs)))
        coarseness = COARSENESS.get(rows.dtype.char, 1.0)
        if not self._replay:
            return found, self._fill_with_care(found, rows, exact_row, blanks)
        if 0 < len(rows) <= self._chunk:
            doubtful = self._replay.fill(found, as_floats(rows), coarseness)
        else:
            doubtful = self._replay_chunks(self._replay, found, rows, coarseness)
        if not len(doubtful):
            return found, {}
        if 2 * len(doubtful) > len(rows):  # picking them out would take longer
            return found, self._fill_with_care(found, rows, exact_row, blanks)
        again = found[doubtful]
        picked = (lambda i: exact_row(int(doubtful[i]))) if exact_row else None
        ties = self._fill_with_care(again, rows[doubtful], picked, blanks)
        found[doubtful] = again
        return found, ties

    def _replay_chunks(self, replay: Replay, found: Array, rows: Array, coarseness: float) -> Array:
        # Where ties are common, whole numbers decide all the rows sooner than floats sift them.
        if len(rows) > SAMPLE and self._may_be_whole:
            sample = as_floats(rows[:SAMPLE])
            if len(replay.fill(found[:SAMPLE], sample, coarseness)) > SAMPLE / 32:
                return np.arange(len(rows))

        def fill(part: slice) -> Array:
            return replay.fill(found[part], as_floats(rows[part]), coarseness) + int(part.start)

        return np.concatenate([NO_ROWS, *self._by_chunks(fill, len(rows), self._chunk)])

    def _by_chunks(self, fill: Callable[[slice], Result], count: int, size: int) -> list[Result]:
        parts = [slice(start, start + size) for start in range(0, count, size)]
        if count * len(self.network.index) < SHARED_VALUES:
            return list(map(fill, parts))
        return threads.mapped(fill, parts)

    def _fill_with_care(
        self, found: Array, rows: Array, exact_row: ExactRow | None, blanks: bool
    ) -> Counter[str]:
        """Fill in the outputs, with the interpreter where floats will not do. Gives the ties."""
        ties: Counter[str] = Counter()
        coarseness = COARSENESS.get(rows.dtype.char, 1.0)
        is_faithful = exact_row is None and rows.dtype != object
        exact_row = exact_row or (lambda i: list(map(exact, rows[i])))

        def fill(part: slice) -> tuple[Array, Counter[str]]:
            doubtful, tied = self._fill(found[part], rows[part], coarseness, is_faithful)
            return doubtful + part.start, tied

        for doubtful, counts in self._by_chunks(fill, len(rows), self._careful_chunk):
            ties.update(counts)
            if blanks:
                is_blank = np.isnan(found[doubtful]).any(axis=1)
                found[doubtful[is_blank]], doubtful = np.nan, doubtful[~is_blank]
            known: dict[tuple[Number, ...], tuple[list[float], list[str]]] = {}
            for i in doubtful:
                numbers = tuple(exact_row(i))
                if numbers not in known:
                    known[numbers] = self._exactly(numbers, blanks)
                found[i], tied = known[numbers]
                ties.update(tied)
        return +ties

    def _fill(
        self, found: Array, rows: Array, coarseness: float, is_faithful: bool
    ) -> tuple[Array, Counter[str]]:
        """Fill in the outputs of one chunk. Gives the rows that cannot be trusted, and the ties."""
        scaled = self._careful.fill(found, as_floats(rows), coarseness, is_faithful)
        if not (scaled.doubts or scaled.ties):
            return NO_ROWS, Counter()
        doubtful = np.zeros(len(rows), bool)
        for doubt in scaled.doubts:
            doubtful |= doubt[0]
        neurons, first = self.network.neurons, len(self.network.inputs)
        ties = {
            neurons[n - first].name: int((t[0] & ~doubtful).sum()) for n, t in scaled.ties.items()
        }
        return np.flatnonzero(doubtful), Counter(ties)

    def is_rounded(self, name: str) -> bool:
        """Whether a neuron's sum is inexact however it is worked out."""
        return self._exact_program().step(name).rounds

    def _exactly(self, numbers: tuple[Number, ...], blanks: bool) -> tuple[list[float], list[str]]:
        try:
            evaluation = forward(self._net, numbers)
        except NetlangError:
            if not blanks:
                raise
            return [math.nan] * len(self.network.outputs), []
        outputs = [to_float(evaluation.values[name]) for name in self.network.outputs]
        return outputs, [tie.neuron for tie in evaluation.ties]


class _Layers:
    """A net of weighted sums, as matrix products."""

    def __init__(self, program: Program, exact_program: Callable[[], Program]) -> None:
        names, steps = program.network.input_names, program.steps
        self._inputs, self._exact_program = [names], exact_program
        self._floats = Batch(program, self._inputs)
        self._wholes: dict[int, Batch] = {}
        self._decides = any(step.is_threshold for step in steps)

    def fill(self, found: Array, floats: Array, coarseness: float, is_faithful: bool) -> NodeValues:
        with np.errstate(all="ignore"):
            size = math.sqrt(np.vdot(floats, floats)) + 1  # one quick pass; no input is larger
        if not math.isfinite(size) and is_faithful and not np.isfinite(floats).all():
            exact(floats[~np.isfinite(floats)][0])  # raises the error for nan or inf
        batch, inputs = self._floats, floats.T
        may_be_whole = self._decides and is_faithful and size * coarseness < 2**52
        is_whole = may_be_whole and (floats == floats.round()).all()
        if is_whole and not self._exact_program().goes_by_node:
            bits = next(bits for bits in (1, 4, 8, 16, 32, 52) if abs(floats).max() < 2**bits)
            batch, inputs = self._whole_batch(bits), floats.T.astype(whole_type(2**bits), order="C")
        scaled = batch.evaluate([inputs[:, None, :]], size * coarseness)
        _copy_outputs(batch, scaled.arrays, found)
        return scaled

    def _whole_batch(self, bits: int) -> Batch:
        if bits not in self._wholes:
            self._wholes[bits] = Batch(self._exact_program(), self._inputs, largest=2**bits - 1)
        return self._wholes[bits]


def _chunk_size(columns: Sequence[Sequence[str]], bytes_per_value: int) -> int:
    in_cache = CHUNK_BYTES // (bytes_per_value * max(map(len, columns)))
    return max(1, min(max(1024, in_cache), MOST_VALUES // sum(map(len, columns))))


def outputs_of(network: Network, neurons: Sequence[str], rows: Array) -> Array:
    """What any of a net's neurons give on some rows."""
    seen = replace(network, layers=(network.layers[0], Layer("output", tuple(neurons))))
    return Predictor(seen, cache(lambda: Program(seen))).predict(rows)[0]


def _copy_outputs(batch: Batch, arrays: list[Array], found: Array) -> None:
    outputs = batch.program.network.outputs
    places = [batch.where[name] for name in outputs]
    last = arrays[places[0][0]]
    if last.dtype.kind == "f" and places == [(places[0][0], i) for i in range(len(last))]:
        found[:] = last[:, 0].T
        return
    for column, (array, index) in enumerate(places):
        values, scale = arrays[array][index, 0], batch.program.scales.get(outputs[column], 1)
        is_plain = scale == 1 and values.dtype != object
        found[:, column] = values if is_plain else quotient(values, scale)


def as_floats(rows: Array) -> Array:
    if rows.dtype == object:
        return np.array([[to_float(exact(cell)) for cell in cells] for cells in rows])
    return rows.astype(float, copy=False)
