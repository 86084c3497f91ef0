"""Matplotlib figures in netlang's themes, saved the same way every time."""

import io
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree import ElementTree

import matplotlib
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.cbook import is_math_text
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager, get_font
from matplotlib.text import Text

from netlang.diagram import fonts
from netlang.diagram.theme import Theme
from netlang.report.base import Picture

_SVG, _LINK = "{http://www.w3.org/2000/svg}", "{http://www.w3.org/1999/xlink}href"
_UNDATED: dict[str, dict[str, Any]] = {
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    "pdf": {"CreationDate": None},
}
_lock = threading.RLock()  # Matplotlib's settings are global


class Chart(Picture):
    """`figure` is Matplotlib's own, for changes before saving."""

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
                if format != "svg":  # whose viewer has fonts of its own
                    fonts.require(text.get_text(), format)
                if fonts.lacking(text.get_text()):
                    _add_fonts(text)
            # "tight" would draw the whole figure once more, only to measure it.
            measurer = RendererAgg(1, 1, self.figure.dpi)  # type: ignore[no-untyped-call]
            frame = self.figure.get_tightbbox(measurer).padded(0.08)
            self.figure.savefig(
                file, format=format, dpi=self.dpi, bbox_inches=frame, metadata=_UNDATED.get(format)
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
            root.insert(0, element := ElementTree.Element(tag))
            element.text = words
        return ElementTree.tostring(root, "unicode").encode() + b"\n"


def _add_fonts(text: Text) -> None:
    words, families = text.get_text(), []
    stand_ins = fonts.stand_ins(words)
    for font in stand_ins:
        if all(str(font) != known.fname for known in fontManager.ttflist):
            fontManager.addfont(font)
        families.append(get_font(font).family_name)
    if not is_math_text(words):
        text.set_fontfamily(["sans-serif", *families])
    elif len(families) == 1 and not fonts.lacking(words, stand_ins):
        text.set_fontfamily([*families, "sans-serif"])  # beside maths, only the first is tried
    else:  # as typed, since Matplotlib would put ¤ for each letter, even in SVG
        text.set_fontfamily(["sans-serif", *families])
        text.set_parse_math(False)


@contextmanager
def styled(theme: Theme) -> Iterator[None]:
    """Matplotlib's own defaults under the theme, whatever the user's settings are."""
    settings = {
        **dict.fromkeys(("figure.facecolor", "axes.facecolor"), theme.paper),
        **dict.fromkeys(("text.color", "axes.labelcolor"), theme.ink),
        **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), theme.muted),
        "font.sans-serif": ["DejaVu Sans", "Verdana"],
        "axes.labelsize": 12,
        "axes.titlesize": 11,
        "legend.frameon": False,
        "svg.fonttype": "none",
        "pdf.fonttype": 42,
    }
    with _lock, matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(settings)  # type: ignore[arg-type]
        yield
