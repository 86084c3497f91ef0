"""CSV and JSON. Programs read them, so nothing is padded, and no decimal is rounded."""

import json
from collections.abc import Sequence

from netlang.document import markup, tree
from netlang.document.numbers import precise
from netlang.document.printer import Printer
from netlang.document.tree import Shape
from netlang.maths.numbers import Number


class Csv(Printer):
    is_padded = False

    def words(self, text: str) -> str:
        return markup.csv(text)

    def number(self, value: Number | float) -> str:
        return precise(value)

    def head(self, shape: Shape, headings: Sequence[str]) -> str:
        return self.row(shape, headings)

    def before(self, shape: Shape, column: int) -> str:
        return "," if column > 0 else ""


class Json(Csv):
    row_end = "]"
    row_separator = ","

    def block(self, block: tree.Block) -> str:
        if isinstance(block, tree.Data):
            return self.value(block.value) + "\n"
        return super().block(block)

    def value(self, value: object) -> str:
        """`json` alone would write an exact decimal by way of a float, and lose its digits."""
        if isinstance(value, dict):
            entries = (f"{self.words(key)}: {self.value(item)}" for key, item in value.items())
            return "{" + ", ".join(entries) + "}"
        if isinstance(value, list):
            return "[" + ", ".join(map(self.value, value)) + "]"
        if isinstance(value, Number | float) and not isinstance(value, bool):
            return self.number(value)
        return json.dumps(value, ensure_ascii=False)

    def words(self, text: str) -> str:
        return self.value(text)

    def head(self, shape: Shape, headings: Sequence[str]) -> str:
        return f'{{\n  "columns": [{", ".join(headings)}],\n  "rows": ['

    def before(self, shape: Shape, column: int) -> str:
        return ", " if column > 0 else "\n    ["

    def foot(self, shape: Shape) -> str:
        return "\n  ]\n}\n"
