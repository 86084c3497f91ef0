"""Where a format's name meets its printer."""

from collections.abc import Iterator
from importlib import import_module
from typing import NamedTuple

from netlang.document.tree import Document


class Format(NamedTuple):
    ending: str | None  # with none, it is only ever part of a page
    module: str
    printer: str


FORMATS = {
    "text": Format(".txt", "printer", "Printer"),
    "json": Format(".json", "data", "Json"),
    "csv": Format(".csv", "data", "Csv"),
    "markdown": Format(".md", "markdown", "Markdown"),
    "latex": Format(".tex", "latex", "Latex"),
    "typst": Format(".typ", "typst", "Typst"),
    "html": Format(None, "html", "Html"),
}


def endings(but: str = "") -> dict[str, str]:
    """The format that each ending of a file's name stands for."""
    return {each.ending: name for name, each in FORMATS.items() if each.ending and name != but}


def format_names(but: str = "") -> str:
    return " ".join(endings(but).values())


class Printable:
    """Has a `_document` for a page, and may have others for a terminal and for programs."""

    def _document(self, digits: int) -> Document:
        raise NotImplementedError

    def _for_terminal(self, digits: int) -> Document:
        return self._document(digits)

    def _for_spreadsheet(self, digits: int) -> Document:
        return self._document(digits)

    def _for_program(self, digits: int) -> Document:
        return self._document(digits)

    def _pieces(self, format: str, digits: int) -> Iterator[bytes]:
        _, module, printer = FORMATS[format]
        document = {
            "text": self._for_terminal,
            "csv": self._for_spreadsheet,
            "json": self._for_program,
        }.get(format, self._document)
        # Only the printer in use is imported, since a short command's time is mostly imports.
        make = getattr(import_module(f"netlang.document.{module}"), printer)
        yield from make(digits).pieces(document(digits))
