"""The truth table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, partial

import numpy as np

from netlang import limits
from netlang.batch.arrays import Array
from netlang.batch.chunk import Chunk, evaluated
from netlang.batch.grid import every_row
from netlang.batch.program import Program
from netlang.document.notation import Name
from netlang.document.tree import Batch, Column, Document, Inline, LongTable
from netlang.errors import Diagnostic, note
from netlang.interpreter.forward import forward
from netlang.interpreter.thresholds import formula_ties, has_threshold_inside
from netlang.ir.rows import row_count
from netlang.maths.arithmetic import Real
from netlang.maths.formula import Variable
from netlang.maths.numbers import exact
from netlang.progress import progress
from netlang.report import ties
from netlang.report.base import Report

PREVIEW_ROWS = 1024


class Table(Report):
    """Iterate over it for the rows, as tuples in the order of `columns`. No row is stored."""

    def __init__(self, program: Program, all: bool) -> None:
        self._program, self._network = program.for_showing(), program.network
        network = program.network
        limits.ROWS.check(len(self), network.places.get(network.input_names[-1]))
        outputs = set(network.outputs)
        hidden = [neuron.name for neuron in network.neurons if all and neuron.name not in outputs]
        self.columns = (*network.input_names, *hidden, *network.outputs)

    def __len__(self) -> int:
        return row_count(self._network)

    def __iter__(self) -> Iterator[tuple[Real, ...]]:
        for chunk in self._chunks():
            columns = []
            for name in self.columns:
                values, codes = self._values(chunk, name)
                columns.append(np.array(values, object)[chunk.flat(codes)])
            yield from zip(*columns, strict=True)

    def __repr__(self) -> str:
        return super().__repr__() if len(self) <= PREVIEW_ROWS else f"<Table of {len(self):,} rows>"

    def _is_rich(self) -> bool:
        return len(self) <= PREVIEW_ROWS

    def _chunks(self, what: str = "tabulating") -> Iterator[Chunk]:
        rows = every_row(self._network, bytes_per_value=32)
        with progress(what, rows.length, "rows") as advance:
            for chunk in evaluated(self._program, rows):
                yield chunk
                advance(chunk.size)

    def _values(self, chunk: Chunk, name: str) -> tuple[list[Real], Array]:
        return chunk.value(Variable(name)).distinct()

    @cached_property
    def ties(self) -> dict[str, int]:
        """For each neuron that ties, on how many rows."""
        counts: Counter[int] = Counter()
        if any(step.is_threshold for step in self._program.steps):
            for chunk in self._chunks("looking for ties"):
                for node, tied in chunk.scaled.ties.items():
                    counts[node] += int(np.count_nonzero(tied)) * (chunk.size // tied.size)
        names = list(self._network.index)
        return {names[node]: count for node, count in sorted(counts.items()) if count}

    def _is_near(self, name: str) -> bool:
        return self._program.step(name).rounds

    def notes(self) -> list[Diagnostic]:
        tied = []
        for name, count in self.ties.items():
            where = f" on {count:,} of {len(self):,} rows"
            tied.append(ties.note(self._network.neuron(name), self._is_near(name), where))
        tied += self._ties_in_formulas()
        return super().notes() + self._program.notes + ties.first_few(tied)

    def _ties_in_formulas(self) -> list[Diagnostic]:
        """A batch knows only its neurons' ties, so each row is worked out by itself."""
        if not any(map(has_threshold_inside, self._network.neurons)):
            return []
        if len(self) > PREVIEW_ROWS:
            message = f"ties inside formulas are sought only in up to {PREVIEW_ROWS:,} rows"
            return [note(message)]
        counts: Counter[tuple[str, str]] = Counter()
        for row in self:
            inputs = list(map(exact, row[: len(self._network.inputs)]))
            counts.update(formula_ties(forward(self._program.net, inputs)).items())
        return [
            ties.in_formula(node, threshold, f" on {count:,} of {len(self):,} rows")
            for (node, threshold), count in counts.items()
        ]

    def _document(self, digits: int) -> Document:
        return [self._table(self._called(), tied=list(self.ties))]

    def _for_spreadsheet(self, digits: int) -> Document:
        return [self._table(self._called())]

    def _for_program(self, digits: int) -> Document:
        return [self._table(self.columns)]

    def _called(self) -> list[Inline]:
        return [Name(self._network.called(name)) for name in self.columns]

    def _table(self, headings: Sequence[Inline], tied: Sequence[str] = ()) -> LongTable:
        batches = partial(self._batches, tied)
        return LongTable(headings, len(self), batches, len(self._network.inputs), bool(tied))

    def _batches(self, tied: Sequence[str], what: str) -> Iterator[Batch]:
        for chunk in self._chunks(what):
            remarks: list[tuple[Inline, Array]] = []
            for name in tied:
                rows = chunk.scaled.ties.get(self._network.index[name])
                if rows is not None:
                    remarks.append(([f"{ties.word(self._is_near(name))} at ", Name(name)], rows))
            columns = [Column(*self._values(chunk, name)) for name in self.columns]
            yield Batch(columns, chunk.shape, remarks)
