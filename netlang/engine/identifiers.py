"""Names that Python accepts. They are the only words of the user's that reach the code."""

import keyword
import unicodedata
from collections import Counter
from collections.abc import Iterable

# What the written code uses for itself.
RESERVED = (
    *("math", "np", "torch", "nn", "forward", "model", "Model", "self", "super", "float"),
    *("tensor", "dense", "dot", "softmax", "exp", "erf", "sum", "min", "max", "abs", "len", "zip"),
    *("argmax", "winner", "int", "range"),
)


class Identifiers:
    """One for each name, and never the same for two."""

    def __init__(self) -> None:
        self._taken = {*keyword.kwlist, *RESERVED}
        self._known: dict[str, str] = {}
        self._clashes: Counter[str] = Counter()

    def keep(self, names: Iterable[str]) -> None:
        """Those that Python accepts as they are go first, and so stay as they are."""
        for name in sorted(names, key=lambda name: cleaned(name) != name):
            self.of(name)

    def of(self, name: str) -> str:
        if name not in self._known:
            self._known[name] = self.fresh(name)
        return self._known[name]

    def fresh(self, wanted: str) -> str:
        identifier = stem = cleaned(wanted)
        while identifier in self._taken:
            self._clashes[stem] += 1
            identifier = f"{stem}_" if self._clashes[stem] == 1 else f"{stem}_{self._clashes[stem]}"
        self._taken.add(identifier)
        return identifier


class Numbered(Identifiers):
    """For code that is run and never read."""

    def fresh(self, wanted: str) -> str:
        self._clashes["v"] += 1
        return f"v{self._clashes['v']}"


def cleaned(name: str) -> str:
    """Python reads x₁ as x1, and gives a meaning of its own to leading underscores."""
    letters = unicodedata.normalize("NFKC", name)
    word = "".join(c if f"_{c}".isidentifier() else "_" for c in letters).lstrip("_")
    return unicodedata.normalize("NFKC", word if word.isidentifier() else f"n{word}")
