"""A block's pieces as HTML, with its pictures inline."""

from collections.abc import Iterable
from html import escape

from netlang.notes.block import Code, Image, Piece, Result

OPENING = '<div class="netlang">'
_TAGS = {"caption": "em", "heading": "strong", "answer": "span"}


def html(pieces: Iterable[Piece]) -> str:
    return (
        f"{OPENING}\n"
        + "\n".join(f'<div style="margin:0.8em 0">{_piece(p)}</div>' for p in pieces)
        + "\n</div>"
    )


def _piece(piece: Piece) -> str:
    match piece:
        case Code(text, _):
            return f"<pre><code>{escape(text)}</code></pre>"
        case Image(picture, _):
            return picture.html()
        case Result(report, digits):
            return report.html(digits)
        case _:
            return f"<p><{_TAGS[piece.role]}>{escape(piece.text)}</{_TAGS[piece.role]}></p>"
