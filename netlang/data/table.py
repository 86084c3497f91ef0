"""What the matcher sees of a file, a frame or one row: the headings, and the first cells."""

from collections.abc import Sequence
from functools import cached_property

from netlang.data.words import MISSING, heading_key, is_number, is_value
from netlang.errors import Span, did_you_mean, error, listing

ROW_NUMBERS = ("", "id", "index", "no", "unnamed:0")
TARGET_WORDS = ("label", "labels", "class", "target", "output", "outcome", "category", "kind")


class Table:
    def __init__(self, name: str, header: list[str] | None, columns: Sequence[int]) -> None:
        self.name, self.header = name, header
        self.columns = columns  # those that are not blank

    def first_cells(self, column: int) -> list[str]:
        return []

    def place(self, column: int) -> Span | None:
        """Where a heading stands."""
        return None

    def sample(self, column: int) -> list[str]:
        cells = (cell.strip() for cell in self.first_cells(column))
        return [cell for cell in cells if cell not in MISSING]

    def holds_words(self, column: int) -> bool:
        """Whether it could name classes. Yes and no can, and can be inputs too."""
        sample = self.sample(column)
        return bool(sample) and not any(map(is_number, sample))

    def holds_values(self, column: int) -> bool:
        sample = self.sample(column)
        return not sample or any(map(is_number, sample)) or all(map(is_value, sample))

    def with_values(self, columns: Sequence[int]) -> list[int]:
        return list(filter(self.holds_values, columns))

    def check_values(self, inputs: Sequence[int]) -> None:
        for column in inputs:
            # A cell such as 5kg is a faulty number, which gets its own message when it is read.
            if not self.holds_values(column) and not self.sample(column)[0][0].isdigit():
                words = [f"'{word[:40]}'" for word in dict.fromkeys(self.sample(column))]
                message = f"{self.called([column])} holds words, such as {listing(words[:2])}"
                hint = "an input takes numbers, or yes and no; give each word a column of 0s and 1s"
                raise error(message, self.place(column), hint)

    def counts_rows(self, column: int) -> bool:
        sample = self.sample(column)
        counts = ([str(start + i) for i in range(len(sample))] for start in (0, 1))
        return len(sample) > 3 and sample in counts

    @cached_property
    def unnumbered(self) -> list[int]:
        """Without the row numbers that pandas, R and people put in. Beside yes, no is an answer."""
        passed_over = set(ROW_NUMBERS) - {"no"} if "yes" in self._by_key else ROW_NUMBERS
        keys = {column: heading_key(self.heading(column)) for column in self.columns}
        return [column for column, key in keys.items() if not self.header or key not in passed_over]

    def is_called_target(self, column: int) -> bool:
        return heading_key(self.heading(column)) in TARGET_WORDS

    def heading(self, column: int) -> str:
        return self.header[column] if self.header else ""

    def called(self, columns: Sequence[int]) -> str:
        words = [self.heading(column) or str(column + 1) for column in columns]
        return f"{'columns' if len(words) > 1 else 'column'} {listing(words)}"

    @cached_property
    def _by_key(self) -> dict[str, list[int]]:
        columns: dict[str, list[int]] = {}
        for column, heading in enumerate(self.header or ()):
            if heading:
                columns.setdefault(heading_key(heading), []).append(column)
        return columns

    def find(self, heading: str) -> int | None:
        """The column with just this heading, or else with one like it."""
        alike = self._by_key.get(heading_key(heading), [])
        same = [column for column in alike if self.heading(column) == heading] or alike
        if len(same) > 1:
            message = f"two columns are headed '{heading}'"
            raise error(message, self.place(same[1]), "rename one of them")
        return same[0] if same else None

    def column(self, word: str) -> int:
        """The column with this heading or this number, counting from 1."""
        if (found := self.find(word)) is not None:
            return found
        width = self.columns[-1] + 1
        if word.isdecimal() and 1 <= int(word[:9]) <= width:
            return int(word) - 1
        hint = did_you_mean(word, self.header or ()) or f"give a heading, or 1 to {width}"
        raise error(f"{self.name} has no column '{word}'", hint=hint)
