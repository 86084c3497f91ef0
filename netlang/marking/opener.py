"""Reads an answer, which may be anything at all, and the files that it uses."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from netlang import files, limits
from netlang.builder import statements as st
from netlang.errors import error
from netlang.read.formats import Opener

Identity = tuple[int, int]  # a file's device and its number there, by whatever name or link
REFERENCE = "the reference"


def identity(path: files.PathLike) -> Identity | None:
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


class AnswerOpener(Opener):
    """`taken` says what each file is that no answer may bring in."""

    def __init__(self, answer: str, taken: Mapping[Identity | None, str]) -> None:
        super().__init__()
        self._answer, self._taken = Path(answer), taken
        self.folder = files.inside(self._answer.parent, None)
        self._without_claims: dict[int, st.File] = {}

    def file(self, path: files.PathLike, constants: Sequence[str] = ()) -> st.File:
        self._vet(Path(path))
        found = super().file(path, constants)
        if id(found) not in self._without_claims:
            definitions = tuple(map(_without_claims, found.definitions))
            self._without_claims[id(found)] = found._replace(definitions=definitions)
        return self._without_claims[id(found)]

    def _vet(self, path: Path) -> None:
        whole = files.inside(path, None)
        if not whole.is_relative_to(self.folder):
            raise error(f"'{path}' leads out of the answer's folder")
        if not os.path.lexists(path) and str(path) != "-":
            raise error(f"there is no file '{path}'")
        if not whole.is_file() or str(path) == "-":
            raise error(f"'{path}' is not a plain file")
        owner = self._taken.get(identity(whole))
        is_own = whole == self.folder / self._answer.name
        if owner == REFERENCE or (owner and not is_own):
            raise error(f"'{path}' is {owner}")
        limits.TEXT.check(whole.stat().st_size)


def _without_claims(definition: st.Definition) -> st.Definition:
    kept = (each for each in definition.statements if not isinstance(each, st.Expect))
    return definition._replace(statements=tuple(kept))
