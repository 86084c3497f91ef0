"""A list, kept in a folder, of the files that netlang wrote there and may therefore remove."""

from collections.abc import Iterable
from pathlib import Path

from netlang import files
from netlang.errors import error


class Ledger:
    def __init__(self, folder: Path) -> None:
        self._folder, self.path = folder, folder / ".netlang-files"

    def listed(self) -> set[Path]:
        if not self.path.is_file():
            return set()
        paths = (self._folder / name for name in files.read_source(self.path).text.splitlines())
        folder = self._folder.resolve()
        # The list may have come with someone else's notes.
        return {p for p in paths if p.is_file() and p.resolve().is_relative_to(folder)}

    def content(self, paths: Iterable[Path]) -> bytes:
        names = sorted(path.relative_to(self._folder).as_posix() for path in paths)
        return "".join(f"{name}\n" for name in names).encode()

    def add(self, paths: Iterable[Path]) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        files.write(self.path, [self.content({*self.listed(), *paths})])

    def clear(self) -> None:
        remove([*self.listed(), self.path])


def remove(paths: Iterable[Path]) -> None:
    for path in paths:
        try:
            path.unlink(missing_ok=True)
        except OSError as fault:
            hint = "remove it yourself: it is from an earlier build, and may hold a solution"
            raise error(f"cannot remove '{path}': {fault.strerror}", hint=hint) from None
