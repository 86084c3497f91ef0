"""Rows as any source gives them, a batch at a time, and the count of those with gaps."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from netlang.data.table import Table
from netlang.engine.integers import Array
from netlang.engine.predict import ExactRow
from netlang.errors import Diagnostic, NetlangError, counted, error
from netlang.maths.numbers import Number, exact
from netlang.options.hosts import spelt


class Rows(NamedTuple):
    numbers: Array
    exact_row: ExactRow | None  # where `numbers` holds only the nearest floats
    words: Sequence[str] = ()  # the class of each row

    def exactly(self, row: int) -> list[Number]:
        if self.exact_row:
            return self.exact_row(row)
        values = self.numbers[row]
        # Python's own floats are quicker to read, but a float32 would gain digits as one.
        return list(map(exact, values.tolist() if values.dtype == float else values))


class Gaps:
    """Rows that lack a value are all counted, and then refused or, on request, skipped."""

    def __init__(self, skip: bool) -> None:
        self.skip, self.count, self.total = skip, 0, 0
        self.first: Diagnostic | None = None

    def check(self) -> None:
        if self.first and not self.skip:
            verb = "is" if self.count == 1 else "are"
            share = f"{counted(self.count, 'row')} of {self.total:,} {verb} incomplete"
            hint = (
                f"fill in the gaps, or leave those rows out with {spelt('skip_incomplete', True)}"
            )
            message = f"{self.first.message}; {share}"
            raise NetlangError(self.first._replace(message=message, hint=hint))
        if self.count and self.count == self.total:
            raise error("every row is incomplete", hint="fill in the gaps, or use other columns")

    def notes(self) -> tuple[Diagnostic, ...]:
        message = f"skipped {counted(self.count, 'incomplete row')} of {self.total:,}"
        return (Diagnostic(message, severity="note"),) if self.count else ()


class Source(Table):
    """A table whose rows can be read."""

    def batches(self, numbers: list[int], words: int | None, gaps: Gaps) -> Iterator[Rows]:
        """Some columns as numbers, and perhaps one as words."""
        raise NotImplementedError
