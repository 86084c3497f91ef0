"""A plot as PGF, for LaTeX to set in the document's fonts. Writing it needs no TeX."""

import io
import re
from typing import Any

from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.backends.backend_pgf import RendererPgf
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.transforms import Bbox

from netlang.diagram import canvas, text
from netlang.document import markup


def write(figure: Figure, frame: Bbox) -> bytes:
    """`frame` is in inches."""
    file = io.StringIO()
    with canvas.settings({"pgf.rcfonts": False}):
        for panel in figure.axes:
            panel.draw(_Renderer(figure, file))
    left, bottom, width, height = (f"{length:f}in" for length in frame.bounds)
    paper = to_hex(figure.get_facecolor())[1:].upper()
    lines = [
        r"% Needs \usepackage{pgf}",
        r"\begingroup\makeatletter\begin{pgfpicture}",
        rf"\definecolor{{paper}}{{HTML}}{{{paper}}}\pgfsetfillcolor{{paper}}",
        rf"\pgfpathrectangle{{\pgfqpoint{{{left}}}{{{bottom}}}}}",
        rf"{{\pgfqpoint{{{width}}}{{{height}}}}}",
        r"\pgfusepath{use as bounding box}" if paper == "FFFFFF" else r"\pgfusepath{fill}",
        file.getvalue() + r"\end{pgfpicture}\endgroup",
    ]
    return "".join(f"{line}%\n" for line in lines).encode()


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
