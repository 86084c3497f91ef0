"""From the cells of a data file to numbers."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from netlang.data.layout import Cells
from netlang.data.rows import Rows
from netlang.data.words import in_digits, is_number
from netlang.errors import NetlangError
from netlang.maths.numbers import Number, to_float
from netlang.read import options

Records = list[tuple[Cells, int]]  # each row with its line
Fault = Callable[[Cells, int, int, str, str], NetlangError]

FAITHFUL = 15  # a decimal of so few characters reads back from its float
_THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2},[0-9]{3}")


class NumberColumns:
    """Reads some columns of a file, and holds the file to one decimal mark."""

    def __init__(self, columns: Sequence[int], delimiter: str, fault: Fault) -> None:
        self.columns, self._delimiter, self._placed_fault = columns, delimiter, fault
        self._mark = ""

    def read(self, records: Records) -> Rows:
        cells = [row[column] for row, _ in records for column in self.columns]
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
            plain = [in_digits(cell).replace(",", ".") for cell in cells]
            floats = np.array([self._slowly(records, i, cell) for i, cell in enumerate(plain)])
        is_faithful = max(map(len, plain)) <= FAITHFUL and not re.search("[/eE]", "".join(plain))
        width = len(self.columns)
        if is_faithful:
            return Rows(floats.reshape(-1, width), None)
        # One text for each row takes far less room than one for each cell.
        spelt = [";".join(plain[i : i + width]) for i in range(0, len(plain), width)]

        def exact_row(row: int) -> list[Number]:
            return [options.number(cell, "cell") for cell in spelt[row].split(";")]

        return Rows(floats.reshape(-1, width), exact_row)

    def read_plain(self, lines: list[str], width: int) -> Rows | None:
        """Tuned: what `read` gives, if each line is a full row with plain numbers. Else None."""
        text, delimiter, columns = "".join(lines), self._delimiter, list(self.columns)
        if self._mark == "," or delimiter == " " or '"' in text or "#" in text or text.isspace():
            return None
        codes = np.frombuffer(text.encode(), np.uint8)
        ends = np.flatnonzero((codes == ord(delimiter)) | (codes == ord("\n")))  # of the cells
        if len(ends) != len(lines) * width or (codes[ends[width - 1 :: width]] != ord("\n")).any():
            return None
        try:
            floats = np.loadtxt(lines, delimiter=delimiter, usecols=columns, ndmin=2)
        except ValueError:
            return None
        if len(floats) != len(lines) or not np.isfinite(floats).all():
            return None

        def has(letter: str) -> bool:
            """Whether it is in one of the columns that are read."""
            if letter not in text:
                return False
            cells = ends.searchsorted(np.flatnonzero(codes == ord(letter)))
            return bool(np.isin(cells % width, columns).any())

        def exact_row(row: int) -> list[Number]:
            cells = lines[row].split(delimiter)
            return [options.number(cells[column].strip(), "cell") for column in columns]

        self._mark = self._mark or ("." if has(".") else "")
        longest = np.diff(ends, prepend=-1).reshape(-1, width)[:, columns].max() - 1
        is_faithful = longest <= FAITHFUL and not has("e") and not has("E")
        return Rows(floats, None if is_faithful else exact_row)

    def _slowly(self, records: Records, position: int, cell: str) -> float:
        if is_number(cell):
            with suppress(ValueError):
                if math.isfinite(number := float(cell)):
                    return number
            with suppress(NetlangError):
                return to_float(options.number(cell, "cell"))
        row, column = divmod(position, len(self.columns))
        shown = records[row][0][self.columns[column]].strip()
        hint = "write a plain number such as 1234.5, with no unit and no thousands mark"
        raise self._fault(records, position, f"'{shown[:40]}' is not a number", hint)

    def _check_marks(self, records: Records, cells: list[str]) -> None:
        with_commas = [i for i, cell in enumerate(cells) if "," in cell and is_number(cell)]
        is_unclear = all(_THOUSANDS.fullmatch(cells[i].strip()) for i in with_commas)
        if with_commas and is_unclear and not self._mark and self._delimiter != ";":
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

    def _fault(self, records: Records, position: int, message: str, hint: str) -> NetlangError:
        row, column = divmod(position, len(self.columns))
        return self._placed_fault(*records[row], self.columns[column], message, hint)
