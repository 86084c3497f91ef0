"""What the text of a cell or a heading stands for."""

import re
import unicodedata

MISSING = frozenset(
    ("", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null")
)
TRUTHS = {"true": "1", "false": "0", "yes": "1", "no": "0"}

_NUMBER = re.compile(r"\s*[-+−]?([0-9]+[.,/]?[0-9]*|[.,][0-9]+)([eE][-+−]?[0-9]+)?\s*")


def is_number(cell: str) -> bool:
    return len(cell) < 5000 and bool(_NUMBER.fullmatch(cell))


def in_digits(cell: str) -> str:
    return TRUTHS.get(cell.strip().lower(), cell)


def is_value(cell: str) -> bool:
    """Whether an input can take it."""
    return is_number(in_digits(cell))


def class_key(name: str) -> str:
    """`Lemon` and `lemon ` are one class."""
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()


def heading_key(name: str) -> str:
    """`Petal length`, `petal_length` and `Petal.Length` head the same column."""
    return re.sub(r"[\s_.\u200b\ufeff-]", "", class_key(name).lstrip("#'"))


def spaced(text: str) -> str:
    """` input b 2 ` for `inputB2`, so that `in` finds whole words only."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    words = re.findall(r"\d+|[^\W\d_]+", class_key(parted))
    return f" {' '.join(words) or text} "


def last_word(name: str) -> str:
    """The class in `Iris-setosa` or `fruit_apple`."""
    return re.split(r"[\s_.-]+(?=\D)", name)[-1]
