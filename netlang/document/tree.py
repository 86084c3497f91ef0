"""What a result says, with no word of how it looks. Every `str` here is plain text."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from netlang.maths.formula import Expression, Formula
from netlang.maths.numbers import Number

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Maths(NamedTuple):
    """A formula that may be a bare number, to be set as mathematics all the same."""

    formula: Formula


# A bare number is a value, which the printer rounds. A list is its parts, one after another.
Inline: TypeAlias = "str | Number | float | Expression | Maths | list[Inline]"


class Paragraph(NamedTuple):
    content: Inline
    style: Literal["plain", "emphasis", "strong"] = "plain"


class Bullets(NamedTuple):
    items: Sequence[Inline]


class EquationLine(NamedTuple):
    """A chain such as y = tanh(0.45) ≈ 0.4219. A page has room for the remark but no reason."""

    left: Formula
    steps: Sequence[tuple[str, Formula]]  # "=" or "≈", and what follows it
    remark: str = ""
    reason: str = ""


class EquationBlock(NamedTuple):
    lines: Sequence[EquationLine]


class Table(NamedTuple):
    headings: Sequence[Inline]
    rows: Sequence[Sequence[Inline]]
    rule: int = 0  # the first column to the right of a vertical line, if there is one
    words: Sequence[int] = ()  # the columns that hold no numbers
    remarks: Sequence[Sequence[Inline]] = ()  # for each row, if any row has some


class TableLayout(NamedTuple):
    """What must be known of a table before its first line."""

    widths: Sequence[int]
    length: int = 0
    rule: int = 0
    words: Sequence[int] = ()


class CodedColumn(NamedTuple):
    cells: Sequence[Any]  # numbers at first, and text once they are spelt
    codes: "NDArray[Any]"  # for each row, the index of its cell


class LongRows(NamedTuple):
    """Some rows of a `LongTable`. All its arrays broadcast to `shape`."""

    columns: Sequence[CodedColumn]
    shape: tuple[int, ...]
    remarks: "Sequence[tuple[Inline, NDArray[Any]]]" = ()  # each with the rows that it is true of


class LongTable(NamedTuple):
    """Numbers, too many to hold. `batches` makes them anew, and is told what it is for."""

    headings: Sequence[Inline]
    length: int
    batches: Callable[[str], Iterator[LongRows]]
    rule: int = 0
    has_remarks: bool = False


class Code(NamedTuple):
    text: str
    language: str = ""


class Image(NamedTuple):
    description: str
    path: str = ""  # for the formats that link to a file
    svg: str = ""  # for HTML, which holds the picture itself
    least_width: float = 0  # CSS pixels, below which its text could not be read


class Data(NamedTuple):
    """Dicts, lists, text, truths and numbers, for a program to read."""

    value: object


Block = Paragraph | Bullets | EquationBlock | Table | LongTable | Code | Image | Data
Document = Sequence[Block]
