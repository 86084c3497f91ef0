"""A block's pieces as HTML, with its pictures inline."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from netlang.document import markdown, tree
from netlang.document.html import Html
from netlang.document.labels import pieces
from netlang.document.notation import Name, Typed
from netlang.maths.formula import Formula
from netlang.notes.views import CLOSING, Live, Piece, ShownPicture, ShownResult

OPENING = '<div class="netlang">'
_BOX = '<div style="margin:0.8em 0;overflow-x:auto;overflow-y:hidden">'


class Host(NamedTuple):
    """How a site spells what it has its own way to show. With none, it is plain HTML."""

    maths: Callable[[str, bool], str] | None = None  # from TeX, and whether that is a display
    code: Callable[[tree.Code], str] | None = None


PLAIN = Host()


class InNotes(Html):
    """What is wider than the page scrolls in its own box."""

    def __init__(self, digits: int, host: Host) -> None:
        super().__init__(digits)
        self._host = host

    def maths(self, formula: Formula) -> str:
        if not self._host.maths and isinstance(formula, Typed):
            return self._with_scripts(formula.tex) or super().maths(formula)
        if not self._host.maths or isinstance(formula, Name):
            return super().maths(formula)
        return self._host.maths(markdown.PortableTex().write(formula), False)

    def _with_scripts(self, tex: str) -> str:
        """Signs, subscripts and superscripts, or nothing if there is more, such as a fraction."""
        text = ""
        for letters, mark in pieces(tex) or ():
            if mark:
                tag = "sub" if mark == "_" else "sup"
                text += f"<{tag}>{self.words(letters)}</{tag}>"
            elif letters.strip():
                text += f" {self.words(letters)} " if letters in "=≈≠<>≤≥" else self.words(letters)
        return text

    def equations(self, lines: Sequence[tree.EquationLine]) -> str:
        if not self._host.maths:
            return f"{_BOX}{super().equations(lines)}</div>\n"
        typeset = (self._host.maths(tex, True) for tex in markdown.displays(lines))
        return "".join(f"{_BOX}{display}</div>\n" for display in typeset)

    def code(self, text: str, language: str) -> str:
        if self._host.code:
            return self._host.code(tree.Code(text, language))
        return f"{_BOX}{super().code(text, language)}</div>\n"

    def head(self, shape: tree.TableLayout, headings: Sequence[str]) -> str:
        return _BOX + super().head(shape, headings)

    def foot(self, shape: tree.TableLayout) -> str:
        return f"{super().foot(shape)}</div>\n"


def lexer(code: tree.Code) -> str:
    """A listing says `dot` for a net, since in Markdown a `netlang` fence is a block."""
    return "netlang" if code.language == "dot" else code.language or "text"


def html(pieces: Iterable[Piece], host: Host = PLAIN) -> str:
    parts = [f'<div style="margin:0.8em 0">{piece_html(piece, host)}</div>' for piece in pieces]
    return "\n".join([OPENING, *parts, "</div>"])


def piece_html(piece: Piece, host: Host) -> str:
    if isinstance(piece, Live):
        return piece.opening + piece.picture.html() + CLOSING
    if isinstance(piece, ShownPicture):
        return piece.picture.html()
    if isinstance(piece, ShownResult):
        return InNotes(piece.digits, host).write(piece.report._document(piece.digits))
    return InNotes(0, host).block(piece)
