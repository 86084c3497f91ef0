"""A plot as PGF, for LaTeX to set in the document's fonts. Writing it needs no TeX."""

import io
import re
from typing import Any

from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.backends.backend_pgf import RendererPgf
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.transforms import Bbox

from netlang.diagram import canvas, text
from netlang.document import markup

_HEAD = r"""%% Needs \usepackage{pgf}
\begin{pgfpicture}%%
\pgfpathrectangle{\pgfqpoint{%fin}{%fin}}{\pgfqpoint{%fin}{%fin}}%%
\pgfusepath{use as bounding box}%%
"""


def write(figure: Figure, frame: Bbox) -> bytes:
    """`frame` is in inches."""
    file = io.StringIO()
    with canvas.settings({"pgf.rcfonts": False}):
        for part in figure.axes:
            part.draw(_Renderer(figure, file))
    paper = figure.get_facecolor()[:3]
    head = _HEAD % frame.bounds
    if paper != (1, 1, 1):
        fill = "\\definecolor{paper}{rgb}{%f,%f,%f}\\pgfsetfillcolor{paper}%%\n" % paper  # noqa: UP031
        head = head.replace(r"\pgfusepath{", fill + r"\pgfusepath{fill,")
    return f"{head}\\makeatletter%\n{file.getvalue()}\\end{{pgfpicture}}%\n".encode()


class _Renderer(RendererPgf):
    """Matplotlib's own would run TeX to measure words, and hand it a user's words as code."""

    def __init__(self, figure: Figure, file: io.StringIO) -> None:
        super().__init__(figure, file)  # type: ignore[no-untyped-call]
        self._measurer = RendererAgg(1, 1, figure.dpi)  # type: ignore[no-untyped-call]

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> Any:
        return self._measurer.get_text_width_height_descent(s, prop, ismath)  # type: ignore[no-untyped-call]

    def draw_text(  # type: ignore[override]
        self, gc: Any, x: float, y: float, s: str, prop: Any, angle: float, ismath: Any, mtext: Any
    ) -> None:
        font = FontProperties(family=["the document's"], size=prop.get_size())
        super().draw_text(gc, x, y, _tex(s) if ismath else markup.tex(s), font, angle, False, mtext)  # type: ignore[no-untyped-call]


def _tex(words: str) -> str:
    pieces = re.split(r"(?<!\\)\$", words)
    pieces[::2] = [markup.tex(piece.replace(r"\$", "$")) for piece in pieces[::2]]
    pieces[1::2] = [text.label(f"${piece.strip()}$", 10).tex for piece in pieces[1::2]]
    return "".join(pieces)
