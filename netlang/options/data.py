"""The options of every command that takes its rows from data."""

from collections.abc import Sequence
from typing import Any

from netlang.options.kinds import FLAG, read_later
from netlang.options.record import Options, option

Columns = str | int | Sequence[str | int] | None


class ColumnOptions(Options):
    columns: Columns = option(read_later("NAME,…"), "The data's columns that hold the inputs.")
    skip_incomplete: bool = option(FLAG, "Leave out the data's rows that lack a value.", False)


class DataOptions(ColumnOptions):
    data: Any = option(
        read_later("PATH"), "A data file, or a built-in set: moons, circles, spiral or blobs."
    )
    target: Columns = option(read_later("NAME,…"), "The data's columns that hold the targets.")

    @property
    def mentions_data(self) -> bool:
        return any(name in DataOptions.declared for name in self.changed())
