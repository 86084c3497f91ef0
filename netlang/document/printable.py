"""Where a format's name meets its printer."""

from collections.abc import Iterator

from netlang.document.data import Csv, Json
from netlang.document.html import Html
from netlang.document.latex import Latex
from netlang.document.markdown import Markdown
from netlang.document.printer import Printer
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
        printer, document = {
            "text": (Printer, self._for_terminal),
            "markdown": (Markdown, self._document),
            "latex": (Latex, self._document),
            "html": (Html, self._document),
            "csv": (Csv, self._for_spreadsheet),
            "json": (Json, self._for_program),
        }[format]
        yield from printer(digits).pieces(document(digits))
