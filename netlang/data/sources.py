"""Opening whatever is given as data."""

import csv
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from netlang import files
from netlang.data import samples
from netlang.data.columns import Names, match_inputs, spellings
from netlang.data.file import DataFile
from netlang.data.frame import frame
from netlang.data.rows import Gaps, Rows, Source
from netlang.errors import Diagnostic, error
from netlang.ir.network import Network
from netlang.maths.numbers import Number

ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
LONGEST_LINE = 2**24


class DataRows:
    """The inputs on each row of a file or a frame. `notes` are known once all have been read."""

    def __init__(self, network: Network, data: Any, columns: Names, skip_incomplete: bool) -> None:
        self.network, self.data = network, data
        self._columns, self._skip_incomplete = columns, skip_incomplete
        self.notes: list[Diagnostic] = []

    def batches(self) -> Iterator[Rows]:
        gaps = Gaps(self._skip_incomplete)
        with open_data(self.data, self.network, self._columns) as table:
            found = match_inputs(table, self.network, self._columns)
            yield from table.batches(found.inputs, None, gaps)
        gaps.check()
        self.notes = [*found.notes, *gaps.notes()]

    def exactly(self) -> Iterator[list[Number]]:
        for rows in self.batches():
            yield from map(rows.exactly, range(len(rows.numbers)))


@contextmanager
def open_data(data: Any, network: Network, columns: Names) -> Iterator[Source]:
    if isinstance(data, str) and data in samples.SAMPLES and not Path(data).is_file():
        data = samples.Sample(data)
    if isinstance(data, samples.Sample):
        yield DataFile(data.name, iter(samples.lines(data.name)), spellings(network, columns))
        return
    if not isinstance(data, str | os.PathLike):
        yield frame(data, len(network.inputs))
        return
    import chardet

    name, wanted = files.name_of(data), spellings(network, columns)
    with files.opened(data) as raw:
        file = io.BufferedReader(raw, 2**16)  # type: ignore[type-var]
        found = chardet.detect(file.peek(), include_encodings=ENCODINGS, no_match_encoding="utf-8")
        if not found["encoding"]:
            raise error(f"'{name}' is not a text file", hint="save it from the spreadsheet as CSV")
        text = io.TextIOWrapper(file, found["encoding"].replace("ascii", "utf-8"), errors="replace")
        try:
            yield DataFile(name, chain.from_iterable(_blocks(text)), wanted)
        except csv.Error as fault:
            hint = "look for a quote that is never closed"
            raise error(f"cannot read '{name}': {fault}", hint=hint) from None


def _blocks(text: io.TextIOWrapper) -> Iterator[io.StringIO]:
    """Many whole lines at a time, which is quicker than a limited `readline` for each."""
    while block := text.read(2**16):
        yield io.StringIO(block + text.readline(LONGEST_LINE))
