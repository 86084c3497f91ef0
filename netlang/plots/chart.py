"""Matplotlib figures in netlang's themes, saved the same way every time."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from xml.etree import ElementTree

from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.cbook import is_math_text
from matplotlib.figure import Figure
from matplotlib.text import Text

from netlang.diagram import canvas, fonts
from netlang.diagram.theme import Theme
from netlang.report.base import Picture

_SVG, _LINK = "{http://www.w3.org/2000/svg}", "{http://www.w3.org/1999/xlink}href"


class Chart(Picture):
    """`figure` is Matplotlib's own, for changes before saving."""

    endings = {**Picture.endings, ".pgf": "pgf"}  # noqa: RUF012
    dpi = 192

    def __init__(self, paint: Callable[[Figure], str], title: str, theme: Theme) -> None:
        """`paint` fills the figure, and says what it shows."""
        self.title, self._theme = title, theme
        with styled(theme):
            self.figure = Figure()
            self.description = paint(self.figure)

    def _pieces(self, format: str, digits: int) -> Iterator[bytes]:
        file = io.BytesIO()
        with styled(self._theme):
            for text in self.figure.findobj(Text):
                if format not in ("svg", "pgf"):  # whose readers have fonts of their own
                    fonts.require(text.get_text(), format)
                if fonts.lacking(text.get_text()):
                    _add_fonts(text)
            # "tight" would draw the whole figure once more, only to measure it.
            measurer = RendererAgg(1, 1, self.figure.dpi)  # type: ignore[no-untyped-call]
            frame = self.figure.get_tightbbox(measurer).padded(0.08)
            if format == "pgf":
                from netlang.plots import pgf

                file.write(pgf.write(self.figure, frame))
            else:
                undated = canvas.UNDATED.get(format)
                self.figure.savefig(
                    file, format=format, dpi=self.dpi, bbox_inches=frame, metadata=undated
                )
        yield self._for_a_page(file.getvalue()) if format == "svg" else file.getvalue()

    def _for_a_page(self, svg: bytes) -> bytes:
        """Without ids and style sheets, which would reach other figures on the same page."""
        root = ElementTree.fromstring(svg)
        defined = {element.get("id"): element for element in root.iter()}
        for element in root.iter():
            element[:] = [child for child in element if child.tag != f"{_SVG}defs"]
            if element.tag == f"{_SVG}use":
                used = defined[element.attrib.pop(_LINK)[1:]]
                x, y = element.attrib.pop("x", 0), element.attrib.pop("y", 0)
                element.tag = used.tag
                element.attrib = used.attrib | element.attrib | {"transform": f"translate({x} {y})"}
            element.tag = element.tag.removeprefix(_SVG)
            for key in ("id", "clip-path"):
                element.attrib.pop(key, None)
        root.attrib |= {"xmlns": _SVG[1:-1], "role": "img", "stroke-linejoin": "round"}
        for tag, words in (("desc", self.description), ("title", self.title)):
            root.insert(0, ElementTree.Element(tag))
            root[0].text = words
        return ElementTree.tostring(root, "unicode").encode() + b"\n"


def _add_fonts(text: Text) -> None:
    words = text.get_text()
    families = canvas.stand_in_families(words)
    if not is_math_text(words):
        text.set_fontfamily(["sans-serif", *families])
    elif len(families) == 1 and _is_set_by_a_stand_in(words):
        text.set_fontfamily([*families, "sans-serif"])  # beside maths, only the first is tried
    else:  # as typed, since Matplotlib would put ¤ for each letter, even in SVG
        text.set_fontfamily(["sans-serif", *families])
        text.set_parse_math(False)


def _is_set_by_a_stand_in(words: str) -> bool:
    beside_maths = "".join(re.split(r"(?<!\\)\$", words)[::2])
    has_all = not fonts.lacking(words, fonts.stand_ins(words))
    return has_all and fonts.is_in_one_stand_in(beside_maths)


def styled(theme: Theme) -> AbstractContextManager[None]:
    settings = {
        **dict.fromkeys(("figure.facecolor", "axes.facecolor"), theme.paper),
        **dict.fromkeys(("text.color", "axes.labelcolor"), theme.ink),
        **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), theme.muted),
        "font.sans-serif": ["DejaVu Sans", "Verdana"],
        "axes.labelsize": 12,
        "axes.titlesize": 11,
        "legend.frameon": False,
    }
    return canvas.settings(settings)
