"""The truth table."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from netlang import limits
from netlang.batch.arrays import Array
from netlang.batch.chunk import Chunk, evaluated
from netlang.batch.grid import every_row, row_count
from netlang.batch.program import Program
from netlang.batch.row import Result, result
from netlang.document import layout
from netlang.errors import Diagnostic, screen_width
from netlang.maths.formula import Variable
from netlang.progress import progress
from netlang.report import ties
from netlang.report.base import Report
from netlang.report.lines import Column, distinct, lines

PREVIEW_ROWS = 1024


class Table(Report):
    """Iterate over it for the rows, as tuples in the order of `columns`. No row is stored."""

    def __init__(self, program: Program, all: bool) -> None:
        self._program, self._network = program, program.network
        network = program.network
        limits.ROWS.check(len(self), network.places.get(network.input_names[-1]))
        outputs = set(network.outputs)
        hidden = [neuron.name for neuron in network.neurons if all and neuron.name not in outputs]
        self.columns = (*network.input_names, *hidden, *network.outputs)

    def __len__(self) -> int:
        return row_count(self._network)

    def __iter__(self) -> Iterator[tuple[Result, ...]]:
        for chunk in self._chunks():
            columns = (self._values(chunk, name) for name in self.columns)
            yield from zip(
                *(np.array(v, object)[chunk.flat(codes)] for v, codes in columns), strict=True
            )

    def __repr__(self) -> str:
        return str(self) if len(self) <= PREVIEW_ROWS else f"<Table of {len(self):,} rows>"

    def _is_rich(self) -> bool:
        return len(self) <= PREVIEW_ROWS

    def _chunks(self, what: str = "tabulating") -> Iterator[Chunk]:
        rows = every_row(self._network, bytes_per_value=32)
        with progress(what, rows.length, "rows") as advance:
            for chunk in evaluated(self._program, rows):
                yield chunk
                advance(chunk.size)

    def _values(self, chunk: Chunk, name: str) -> tuple[list[Result], Array]:
        quantity = chunk.value(Variable(name))
        tops, codes = distinct(quantity.top)
        scale = quantity.bottom if quantity.is_exact else None
        return [result(top, scale, 1, name) for top in tops], codes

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
        tied = [
            ties.note(
                self._network.neuron(name),
                self._is_near(name),
                f" on {count:,} of {len(self):,} rows",
            )
            for name, count in self.ties.items()
        ]
        return self._program.notes + ties.first_few(tied)

    def _pieces(self, format: str, digits: int) -> Iterator[bytes]:
        names = self.columns if format == "json" else map(self._network.called, self.columns)
        headings = [layout.name(format, name) for name in names]
        widths = [max(layout.narrowest(format), screen_width(heading)) for heading in headings]
        is_for_people = format not in ("csv", "json")
        for chunk in self._chunks("measuring") if is_for_people else ():
            for i, (cells, _) in enumerate(self._cells(chunk, format, digits)):
                widths[i] = max(widths[i], *map(len, cells))
        has_notes = is_for_people and bool(self.ties)
        if has_notes and format != "text":
            headings, widths = [*headings, "note"], [*widths, len("note")]
        form = layout.Layout(format, widths, len(self._network.inputs), [len(self.columns)])
        yield form.head(headings).encode()
        skip = 1 if format == "json" else 0  # no comma before the first row
        for chunk in self._chunks():
            columns = [
                Column([form.cell(i, cell) for cell in cells], codes)
                for i, (cells, codes) in enumerate(self._cells(chunk, format, digits))
            ]
            if has_notes:
                columns += self._tie_columns(chunk, format)
            yield lines(columns, form.end, chunk.shape)[skip:]
            skip = 0
        yield form.foot.encode()

    def _cells(self, chunk: Chunk, format: str, digits: int) -> Iterator[Column]:
        for name in self.columns:
            values, codes = self._values(chunk, name)
            yield Column([layout.number(format, value, digits) for value in values], codes)

    def _tie_columns(self, chunk: Chunk, format: str) -> Iterator[Column]:
        """They join up into one note, such as 'tie at h1, tie at y'."""
        earlier = np.zeros((1, 1), bool)
        opening = {"markdown": " | ", "latex": " & "}.get(format, "")
        yield Column([opening], earlier.view(np.int8))
        for name in self.ties:
            if (tied := chunk.scaled.ties.get(self._network.index[name])) is not None:
                text = f"{ties.word(self._is_near(name))} at {layout.name(format, name)}"
                cells = ["", text if opening else f"   {text}", f", {text}"]
                yield Column(cells, tied.view(np.int8) + (tied & earlier))
                earlier = earlier | tied
