"""An answer's mark, and the marks of a class as text, CSV or JSON."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, get_args

from netlang.document.numbers import significant
from netlang.document.tree import Code, Data, Document, Table
from netlang.errors import Diagnostic, counted, listing, printable
from netlang.ir.network import Network
from netlang.maths.arithmetic import Real
from netlang.maths.numbers import Number, spell
from netlang.report.check import Check

Verdict = Literal["right", "wrong", "unproved", "broken"]
MOST_LETTERS = 1000  # of a message, which may quote an answer


class Difference(NamedTuple):
    """By the reference's names."""

    steps: Sequence[Mapping[str, Number]]  # the inputs: one row, unless a net is recurrent
    wanted: Mapping[str, Real]  # the outputs that differ at the last step
    found: Mapping[str, Real]
    gates: Mapping[str, str]  # "on" or "off", for those of them where only that counts

    def words(self, digits: int) -> str:
        rows = [", ".join(f"{x} = {spell(v)}" for x, v in row.items()) for row in self.steps]
        where = f"at {rows[0]}" if len(rows) == 1 else f"after [{'] ['.join(rows)}]"
        return f"{where}: {listing([self._miss(name, digits) for name in self.wanted])}"

    def _miss(self, name: str, digits: int) -> str:
        for shown in (digits, digits + 4, digits + 12):  # enough to show the difference
            wanted, found = (significant(x[name], shown) for x in (self.wanted, self.found))
            if wanted != found:
                break
        if name in self.gates:
            wanted = f"{self.gates[name]} ({wanted})"
        return f"{name} should be {wanted}, but is {found}"


class Mark(NamedTuple):
    verdict: Verdict
    reason: str = ""  # unless there is a `difference`
    difference: Difference | None = None
    slips: Sequence[str] = ()  # undoing any one of them makes the net right
    notes: Sequence[str] = ()
    file: str = ""

    def message(self, digits: int = 4) -> str:
        return _line(self.difference.words(digits) if self.difference else self.reason)


def in_words(fault: Diagnostic) -> str:
    """On one line, and with nothing quoted from the file."""
    place = f"{fault.span}: " if fault.span else ""
    return place + fault.message + (f" ({fault.hint})" if fault.hint else "")


def _line(text: str) -> str:
    if len(text) > MOST_LETTERS:
        text = f"{text[: MOST_LETTERS // 2]} … {text[-MOST_LETTERS // 2 :]}"
    return printable(text)


class Marks(Check):
    """True if every answer was shown to be right."""

    endings = {".txt": "text", ".csv": "csv", ".json": "json"}  # noqa: RUF012

    def __init__(self, reference: Network, marks: Sequence[Mark]) -> None:
        super().__init__(reference, [])
        self.marks = marks

    def __bool__(self) -> bool:
        return all(mark.verdict == "right" for mark in self.marks)

    @property
    def summary(self) -> str:
        counts = Counter(mark.verdict for mark in self.marks)
        parts = [
            f"{counts[verdict]:,} {verdict}" for verdict in get_args(Verdict) if counts[verdict]
        ]
        return f"{counted(len(self.marks), 'answer')}: {', '.join(parts)}"

    def details(self, digits: int = 4) -> str:
        lines = []
        for mark in self.marks:
            lines.append(f"{printable(mark.file)}: {mark.verdict}: {mark.message(digits)}")
            if mark.slips:
                lines.append(f"  slip: {_line('; or '.join(mark.slips))}")
            lines += (f"  note: {_line(note)}" for note in mark.notes)
        return "\n".join(lines)

    def failures(self) -> list[Diagnostic]:
        failed = (mark for mark in self.marks if mark.verdict != "right")
        return [Diagnostic(mark.message(), severity="failed") for mark in failed]

    def _document(self, digits: int) -> Document:
        total = f"\n{self.summary}" if len(self.marks) > 1 else ""
        return [Code(self.details(digits) + total)]

    def _for_spreadsheet(self, digits: int) -> Document:
        rows = [
            [
                printable(mark.file),
                mark.verdict,
                mark.message(digits),
                _line("; or ".join(mark.slips)),
                _line("; ".join(mark.notes)),
            ]
            for mark in self.marks
        ]
        return [Table(["file", "verdict", "message", "slip", "notes"], rows)]

    def _for_program(self, digits: int) -> Document:
        return [Data({"answers": [_record(mark, digits) for mark in self.marks]})]


def _record(mark: Mark, digits: int) -> dict[str, object]:
    difference = mark.difference and {
        "steps": list(mark.difference.steps),
        "wanted": mark.difference.wanted,
        "found": mark.difference.found,
    }
    return {
        "file": printable(mark.file),
        "verdict": mark.verdict,
        "message": mark.message(digits),
        "difference": difference,
        "slips": list(map(_line, mark.slips)),
        "notes": list(map(_line, mark.notes)),
    }
