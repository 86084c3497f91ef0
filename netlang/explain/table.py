"""The truth table. A small one is worked out row by row, which needs no NumPy."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from netlang import limits
from netlang.document import tree
from netlang.document.notation import Name
from netlang.document.tree import CodedColumn, Document, Inline, LongRows, LongTable
from netlang.engine.forward import Evaluation, Program
from netlang.engine.ties import Tie
from netlang.errors import Diagnostic
from netlang.explain import ties
from netlang.explain.report import Report
from netlang.explain.rows import too_long
from netlang.ir.network import listed_rows, row_count
from netlang.maths.numbers import Real
from netlang.progress import progress

if TYPE_CHECKING:
    from netlang.engine.tables import Chunk, Rows

PREVIEW_ROWS = 1024


class TruthTable(Report):
    """Iterate over it for the rows, as tuples in the order of `columns`."""

    def __init__(self, program: Program, all: bool) -> None:
        self._program, self._network = program, program.network
        network = program.network
        limits.ROWS.check(len(self), network.places.get(network.input_names[-1]))
        outputs = set(network.outputs)
        hidden = [neuron.name for neuron in network.neurons if all and neuron.name not in outputs]
        self.columns = (*network.input_names, *hidden, *network.outputs)
        self._too_long: list[str] = []

    def __len__(self) -> int:
        return row_count(self._network)

    def __iter__(self) -> Iterator[tuple[Real, ...]]:
        yield from (tuple(row.values[name] for name in self.columns) for row in self._few)
        for rows, found in self._blocks():
            yield from zip(*(found.values[x].listed(rows) for x in self.columns), strict=True)

    def __repr__(self) -> str:
        return super().__repr__() if len(self) <= PREVIEW_ROWS else f"<Table of {len(self):,} rows>"

    def _is_rich(self) -> bool:
        return len(self) <= PREVIEW_ROWS

    @cached_property
    def _few(self) -> list[Evaluation]:
        """The rows of a small table. A large one stores none."""
        if not self._program.has_small_table():
            return []
        rows = list(map(self._program.run, listed_rows(self._network)))
        self._too_long += (name for row in rows for name in row.too_long)
        return rows

    def _blocks(self, what: str = "tabulating") -> "Iterator[tuple[Rows, Chunk]]":
        if self._few:
            return
        from netlang.engine.tables import every_row, on_rows

        with progress(what, len(self), "rows") as advance:
            for rows in every_row(self._network):
                found = on_rows(self._program, rows, self.columns)
                self._too_long += found.too_long[:1]
                yield rows, found
                advance(rows.size)

    @cached_property
    def _ties(self) -> dict[Tie, int]:
        counts = Counter(tie for row in self._few for tie in row.ties)
        if self._program.may_jump:
            for rows, found in self._blocks("looking for ties"):
                counts += Counter({tie: rows.having(tied) for tie, tied in found.ties.items()})
        return dict(sorted(counts.items(), key=lambda pair: self._network.index[pair[0].neuron]))

    @property
    def ties(self) -> dict[str, int]:
        """For each neuron that ties, on how many rows."""
        counts: Counter[str] = Counter()
        for tie, count in self._ties.items():
            counts[tie.neuron] += count
        return dict(counts)

    def notes(self) -> list[Diagnostic]:
        tied = [ties.note(tie, f" on {n:,} of {len(self):,} rows") for tie, n in self._ties.items()]
        return super().notes() + list(map(too_long, self._too_long[:1])) + ties.first_few(tied)

    def _document(self, digits: int) -> Document:
        return [self._table(self._called(), [tie for tie in self._ties if not tie.is_inside])]

    def _for_spreadsheet(self, digits: int) -> Document:
        return [self._table(self._called())]

    def _for_program(self, digits: int) -> Document:
        return [self._table(self.columns)]

    def _called(self) -> list[Inline]:
        return [Name(self._network.called(name)) for name in self.columns]

    def _table(self, headings: Sequence[Inline], tied: Sequence[Tie] = ()) -> tree.Block:
        rule = len(self._network.inputs)
        if not self._few:
            return LongTable(headings, len(self), partial(self._batches, tied), rule, bool(tied))
        remarks = [[_remark(tie) for tie in tied if tie in row.ties] for row in self._few]
        return tree.Table(headings, list(self), rule, remarks=remarks if tied else ())

    def _batches(self, tied: Sequence[Tie], what: str) -> Iterator[LongRows]:
        for rows, found in self._blocks(what):
            remarks = [(_remark(tie), found.ties[tie]) for tie in tied if tie in found.ties]
            yield LongRows(
                [CodedColumn(*found.values[x]) for x in self.columns], rows.shape, remarks
            )


def _remark(tie: Tie) -> Inline:
    return [f"{ties.word(tie.near)} at ", Name(tie.neuron)]
