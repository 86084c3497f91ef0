"""From the cells of a data file to numbers."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from netlang.errors import Diagnostic, NetlangError, counted, error, listing
from netlang.ir.network import Input
from netlang.ir.numbers import Number, to_float
from netlang.read import options
from netlang.read.data import DataFile, Records, is_number

_THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2},[0-9]{3}")


class Numbers(NamedTuple):
    floats: NDArray[np.float64]
    cells: list[str]  # row after row, spelt as the grammar reads them
    is_faithful: bool  # whether each float's shortest spelling is the number in its cell

    def exact_row(self, row: int) -> list[Number]:
        width = self.floats.shape[1]
        return [
            options.number(cell, "cell") for cell in self.cells[row * width : (row + 1) * width]
        ]


class NumberColumns:
    """Reads some columns of a file, and holds the file to one decimal mark."""

    def __init__(self, data: DataFile, columns: Sequence[int]) -> None:
        self.data, self.columns = data, columns
        self._mark = ""

    def read(self, records: Records) -> Numbers:
        cells = [row[column] for row in records.rows for column in self.columns]
        text = "\n".join(cells)
        if "," in text or self._mark == ",":
            self._check_marks(records, cells)
        self._mark = self._mark or ("." if "." in text else "")
        plain = text.replace(",", ".").replace("−", "-").split("\n")
        floats = None
        if len(plain) == len(cells) and "_" not in text:
            with suppress(ValueError):
                floats = np.fromiter(map(float, plain), float, len(plain))
        if floats is None or not np.isfinite(floats).all():
            plain = [cell.replace(",", ".") for cell in cells]
            floats = np.array([self._slowly(records, i, cell) for i, cell in enumerate(plain)])
        is_faithful = max(map(len, plain)) <= 15 and not re.search("[/eE]", text)
        return Numbers(floats.reshape(len(records.rows), -1), plain, is_faithful)

    def _slowly(self, records: Records, position: int, cell: str) -> float:
        if is_number(cell):
            with suppress(NetlangError):
                return to_float(options.number(cell, "cell"))
        shown = self._cell(records, position).strip()
        if shown:
            hint = "write a plain number such as 1234.5, with no unit and no thousands mark"
            raise self._fault(records, position, f"'{shown[:40]}' is not a number", hint)
        raise self._fault(records, position, "this cell is empty", "fill it in, or remove the row")

    def _check_marks(self, records: Records, cells: list[str]) -> None:
        with_commas = [i for i, cell in enumerate(cells) if "," in cell and is_number(cell)]
        is_unclear = all(_THOUSANDS.fullmatch(cells[i].strip()) for i in with_commas)
        if with_commas and is_unclear and not self._mark and self.data.delimiter != ";":
            message = f"the comma in '{cells[with_commas[0]]}' may mark thousands or decimals"
            hint = "save the numbers with no thousands mark, and a point for decimals"
            raise self._fault(records, with_commas[0], message, hint)
        for i, cell in enumerate(cells):
            mark = "," if "," in cell else "." if "." in cell else ""
            self._mark = self._mark or mark
            if mark not in ("", self._mark) and is_number(cell):
                message = f"'{cell}' has a '{mark}', but other numbers have a '{self._mark}'"
                hint = "use one decimal mark throughout, and no thousands mark"
                raise self._fault(records, i, message, hint)

    def _cell(self, records: Records, position: int) -> str:
        row, column = divmod(position, len(self.columns))
        return records.rows[row][self.columns[column]]

    def _fault(self, records: Records, position: int, message: str, hint: str) -> NetlangError:
        row, column = divmod(position, len(self.columns))
        return self.data.fault(records, row, self.columns[column], message, hint)


def chosen(columns: str | Sequence[str] | None, inputs: Sequence[str]) -> Sequence[str]:
    """The names to look for: those of `--columns`, or else the inputs' own."""
    if columns is None:
        return inputs
    names = options.names(columns)
    if len(names) != len(inputs):
        message = (
            f"--columns names {counted(len(names), 'column')} for {counted(len(inputs), 'input')}"
        )
        raise error(message, hint=f"name one for {listing(inputs)}, in that order")
    return names


def headed(data: DataFile, inputs: Sequence[Input]) -> list[int | None]:
    """For each input, the column that has its name, or else its label."""
    found = ((data.find(node.name), node.look.label) for node in inputs)
    return [data.find(label) if column is None and label else column for column, label in found]


def input_columns(
    data: DataFile, inputs: Sequence[Input], picked: Sequence[str] | None
) -> tuple[list[int], list[Diagnostic]]:
    """By heading, or by position where there is no header. Says what it had to assume."""
    if picked:
        return [data.column(name) for name in picked], []
    names = [node.name for node in inputs]
    if data.header:
        found = headed(data, inputs)
        if None in found or len(set(found)) < len(found):
            raise data.mismatch([node.look.label or node.name for node in inputs], found)
        return [column for column in found if column is not None], []
    numeric = list(filter(data.holds_numbers, data.columns))
    if len(data.columns) < len(names):
        next(data.records(), None)  # which names the first row that is wider than the rest
        message = f"'{data.name}' has no row of {counted(len(names), 'number')}"
        raise error(message, hint="look for a quote that is never closed")
    if len(numeric) <= len(names):
        return (numeric if len(numeric) == len(names) else data.columns[: len(names)]), []
    first = f"the first {len(names)} of its {len(numeric)} columns of numbers"
    message = f"{data.name} has no header, so the inputs are taken from {first}"
    return numeric[: len(names)], [
        Diagnostic(message, hint="choose others with --columns", severity="note")
    ]
