"""What all results have in common: they print, and they save by the file's ending."""

import builtins
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import ClassVar, Self

from netlang import files
from netlang.document import markup
from netlang.document.printer import Printable, endings
from netlang.document.tree import Bullets, Image
from netlang.errors import Diagnostic, choose, error, listing

MOST_DIGITS = 1000


class Report(Printable):
    endings: ClassVar[Mapping[str, str]] = endings()
    _remarks: tuple[Diagnostic, ...] = ()
    origin = files.Origin()

    def notes(self) -> list[Diagnostic]:
        """What a reader of the result should know, such as ties."""
        return list(self._remarks)

    def noting(self, remarks: Iterable[Diagnostic]) -> Self:
        self._remarks = (*self._remarks, *remarks)
        return self

    def made_from(self, origin: files.Origin) -> Self:
        """With the files that `save` must not replace."""
        self.origin = origin
        return self

    def pieces(self, format: str | None = None, digits: int = 4) -> Iterator[bytes]:
        """The result as UTF-8, a piece at a time, so that a long one never fills the memory."""
        format = self._chosen(format)
        pieces = self._pieces(format, _checked(digits))
        return self._noting_unset(pieces) if format in ("tex", "latex") else pieces

    def _noting_unset(self, pieces: Iterator[bytes]) -> Iterator[bytes]:
        letters: set[str] = set()
        for piece in pieces:
            if not piece.isascii():
                letters.update(markup.unset(piece.decode()))
            yield piece
        if letters:
            message = f"pdflatex cannot set {listing(sorted(letters))} by itself"
            hint = "load a package for them, or use lualatex with a font that has them"
            warning = Diagnostic(message, hint=hint, severity="warning")
            if warning not in self._remarks:
                self.noting([warning])

    def format(self, format: str | None = None, digits: int = 4) -> str:
        return b"".join(self.pieces(format, digits)).decode()

    def save(self, path: files.PathLike, format: str | None = None, digits: int = 4) -> None:
        format = self._format_of(path, format)
        self.origin.guard(path)
        files.write(path, self.pieces(format, digits))

    def _format_of(self, path: files.PathLike, format: str | None) -> str:
        if not isinstance(path, str | os.PathLike):
            raise error(f"{path!r} is not a path", hint="give the name of a file")
        return self._chosen(format or files.format_by_ending(path, self.endings))

    def _chosen(self, format: str | None) -> str:
        formats = list(dict.fromkeys(self.endings.values()))
        return choose(format or formats[0], formats, "format")

    def html(self, digits: int = 4) -> str:
        return b"".join(self._pieces("html", _checked(digits))).decode()

    def _repr_markdown_(self) -> str | None:
        """The one form whose mathematics every notebook, and its export to PDF, sets."""
        from netlang.document.markdown import Markdown

        if not self._is_rich():
            return None
        shown, said = self._markdown(), list(map(with_hint, self.notes()))
        return f"{shown}\n{Markdown().write([Bullets(said)])}" if said else shown

    def _markdown(self) -> str:
        return self.format("markdown")

    def _is_rich(self) -> bool:
        """Whether a notebook should show more than its plain text."""
        return "markdown" in self.endings.values()

    def __str__(self) -> str:
        return self.format().removesuffix("\n")

    def __repr__(self) -> str:
        """All that the command shows in a terminal: the result, and then its notes."""
        return "\n".join([str(self), *map(str, self.notes())])


def with_hint(found: Diagnostic) -> str:
    return f"{found.message} (hint: {found.hint})" if found.hint else found.message


def _checked(digits: int) -> int:
    if digits not in range(MOST_DIGITS + 1):
        raise error(f"cannot round to {digits!r} digits", hint=f"give 0 to {MOST_DIGITS}")
    return int(digits)


class Picture(Report):
    """A diagram or a plot. `description` says in words what it shows."""

    endings: ClassVar[Mapping[str, str]] = {".svg": "svg", ".png": "png", ".pdf": "pdf"}
    title: str
    description: str

    @property
    def frames(self) -> Sequence["Picture"]:
        """The still pictures that it is made of."""
        return [self]

    def bytes(self, format: str) -> builtins.bytes:
        return b"".join(self.pieces(format))

    def format(self, format: str | None = None, digits: int = 4) -> str:
        if str(format).lower() in ("png", "pdf", "gif"):
            raise error(f"{format} is not text", hint=f'use .bytes("{format}") or .save(…)')
        return super().format(format)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.title}>"

    def html(self, digits: int = 4) -> str:
        from netlang.document.html import Html

        svg = self.format("svg")
        return Html().image(Image(self.description, svg=svg, least_width=self.least_width()))

    def least_width(self) -> float:
        """At which its smallest text has 9 pixels, or else its own width. A point is 4/3 pixels."""
        scene = getattr(self, "scene", None)
        if scene is None or not scene.labels:
            return 0
        return float(scene.width * min(4 / 3, 9 / min(label.text.size for label in scene.labels)))

    def _repr_svg_(self) -> str | None:
        return self.format("svg")

    def _repr_pdf_(self) -> builtins.bytes | None:
        """For a notebook's export, which would need Inkscape for the SVG."""
        return self.frames[-1].bytes("pdf")
