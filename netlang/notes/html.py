"""A block's pieces as HTML, with its pictures inline."""

from collections.abc import Iterable

from netlang.document.html import Html
from netlang.notes.block import Figure, Piece, Result
from netlang.notes.live import CLOSING, Live

OPENING = '<div class="netlang">'


def html(pieces: Iterable[Piece]) -> str:
    parts = [f'<div style="margin:0.8em 0">{_html(piece)}</div>' for piece in pieces]
    return "\n".join([OPENING, *parts, "</div>"])


def _html(piece: Piece) -> str:
    if isinstance(piece, Live):
        return piece.opening + piece.picture.html() + CLOSING
    if isinstance(piece, Figure):
        return piece.picture.html()
    if isinstance(piece, Result):
        return piece.report.html(piece.digits)
    return Html().block(piece)
