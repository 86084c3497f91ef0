"""Where a format's name meets its printer."""

from collections.abc import Iterator
from importlib import import_module

from netlang.document.tree import Document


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
        module, printer, document = {
            "text": ("printer", "Printer", self._for_terminal),
            "markdown": ("markdown", "Markdown", self._document),
            "latex": ("latex", "Latex", self._document),
            "html": ("html", "Html", self._document),
            "csv": ("data", "Csv", self._for_spreadsheet),
            "json": ("data", "Json", self._for_program),
        }[format]
        # Only the printer in use is imported, since a short command's time is mostly imports.
        make = getattr(import_module(f"netlang.document.{module}"), printer)
        yield from make(digits).pieces(document(digits))
