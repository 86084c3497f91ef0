"""Matplotlib figures in netlang's themes, saved the same way every time."""

import io
import re
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any
from xml.etree import ElementTree

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.backends.backend_pgf import RendererPgf
from matplotlib.cbook import is_math_text
from matplotlib.cm import ScalarMappable
from matplotlib.colors import BoundaryNorm, ListedColormap, to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager, get_font
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from netlang.document import markup
from netlang.document.numbers import tick
from netlang.explain.report import Picture
from netlang.figures import fonts, text
from netlang.figures.plots.sheet import ColorBar, Markers, Polyline, Region, Remark, Sheet
from netlang.figures.theme import Theme

# Matplotlib set up for netlang's pictures: the same settings and fonts on any machine.

UNDATED: dict[str, dict[str, Any]] = {
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    "pdf": {"CreationDate": None},
}
_lock = threading.RLock()  # Matplotlib's settings are global


@contextmanager
def settings(changes: dict[Any, Any]) -> Iterator[None]:
    """Matplotlib's own defaults with these changes, whatever the user's settings are."""
    with _lock, matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        matplotlib.rcdefaults()
        matplotlib.rcParams.update({"svg.fonttype": "none", "pdf.fonttype": 42})  # real text
        matplotlib.rcParams.update(changes)
        yield


def stand_in_families(words: str) -> list[str]:
    """Makes known to Matplotlib the fonts that these words need beside DejaVu Sans."""
    families = []
    for font in fonts.stand_ins(words):
        if all(str(font) != known.fname for known in fontManager.ttflist):
            fontManager.addfont(font)
        families.append(get_font(font).family_name)
    return families


# The chart.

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
            for artist in self.figure.findobj(Text):
                if format not in ("svg", "pgf"):  # whose readers have fonts of their own
                    fonts.require(artist.get_text(), format)
                if fonts.lacking(artist.get_text()):
                    _add_fonts(artist)
            # "tight" would draw the whole figure once more, only to measure it.
            measurer = RendererAgg(1, 1, self.figure.dpi)  # type: ignore[no-untyped-call]
            frame = self.figure.get_tightbbox(measurer).padded(0.08)
            if format == "pgf":
                file.write(write(self.figure, frame))
            else:
                undated = UNDATED.get(format)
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
    families = stand_in_families(words)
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
    changes = {
        **dict.fromkeys(("figure.facecolor", "axes.facecolor"), theme.paper),
        **dict.fromkeys(("text.color", "axes.labelcolor"), theme.ink),
        **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), theme.muted),
        "font.sans-serif": ["DejaVu Sans", "Verdana"],
        "axes.labelsize": 12,
        "axes.titlesize": 11,
        "legend.frameon": False,
    }
    return settings(changes)


# A plot as PGF, for LaTeX to set in the document's fonts. Writing it needs no TeX.


def write(figure: Figure, frame: Bbox) -> bytes:
    """`frame` is in inches."""
    file = io.StringIO()
    with settings({"pgf.rcfonts": False}):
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


# Sheets side by side on a Matplotlib figure.

SIDE = 3.0  # inches
PITCH, PITCH_WITH_SCALE = 1.3, 1.7  # from one panel to the next, in sides
LONGEST_LEGEND = 22
FINEST = 375  # an outline loses any step below one part in this many of the side


def paint(figure: Figure, sheets: Sequence[Sheet], theme: Theme) -> str:
    """Says what the figure shows."""
    pitch = PITCH_WITH_SCALE if any(sheet.scale for sheet in sheets) else PITCH
    figure.set_size_inches(SIDE * pitch * len(sheets), SIDE)
    for i, sheet in enumerate(sheets):
        axes = figure.add_axes((i / len(sheets), 0, 1 / pitch / len(sheets), 1))
        _frame(axes, sheet, theme)
        for region in sheet.regions:
            _region(axes, region, sheet)
        if sheet.scale:
            _scale(axes, sheet.scale)
        handles = [_item(axes, item) for item in sheet.items]
        for remark in sheet.remarks:
            _remark(axes, remark, theme)
        named = [handle for handle, item in zip(handles, sheet.items, strict=True) if item.label]
        if named:
            _legend(axes, named, is_beside=len(sheets) == 1 and not sheet.scale)
    return " ".join(sheet.description for sheet in sheets)


def _frame(axes: Axes, sheet: Sheet, theme: Theme) -> None:
    for axis, ticks in sheet.ticks.items():
        (axes.xaxis, axes.yaxis)[axis].set_ticks(ticks)
    axes.set(xlim=sheet.limits[0], ylim=sheet.limits[1], xlabel=sheet.x_name, title=sheet.title)
    if sheet.is_y_name_upright:
        axes.set_ylabel(sheet.y_name, rotation=0, ha="right", va="center", labelpad=6)
    else:
        axes.set_ylabel(sheet.y_name, labelpad=6)
    if sheet.is_square:
        axes.set_box_aspect(1)
    if sheet.has_zero_lines:
        style: dict[str, Any] = {"color": theme.tint(theme.muted, 0.35), "lw": 0.8, "zorder": 0}
        (left, right), (bottom, top) = sheet.limits
        if left < 0 < right:
            axes.vlines(0, bottom, top, **style)
        if bottom < 0 < top:
            axes.hlines(0, left, right, **style)


def _region(axes: Axes, region: Region, sheet: Sheet) -> None:
    unit = np.ptp(sheet.limits, axis=1) / FINEST
    outline = Path.make_compound_path(*(Path(ring / unit, closed=True) for ring in region.rings))
    outline.simplify_threshold = 1
    outline = outline.cleaned(simplify=True)
    placed = Path(np.multiply(outline.vertices, unit), outline.codes)
    axes.add_artist(PathPatch(placed, facecolor=region.color, linewidth=0, zorder=0))


def _scale(axes: Axes, scale: ColorBar) -> None:
    bands = BoundaryNorm(scale.levels, len(scale.colors))
    shades = ScalarMappable(bands, ListedColormap(scale.colors))
    bar = axes.figure.colorbar(shades, cax=axes.inset_axes((1.04, 0, 0.04, 1)))
    bar.set_ticks(scale.levels, labels=list(map(tick, scale.levels)))
    if len(scale.name) <= 2:
        bar.ax.set_xlabel(scale.name, labelpad=8)
    else:
        bar.set_label(scale.name)


def _item(axes: Axes, item: Polyline | Markers) -> Line2D:
    style: dict[str, Any]
    if isinstance(item, Polyline):
        dashes = (0, item.dashes) if item.dashes else "-"
        style = {"color": item.color, "linestyle": dashes, "linewidth": item.width}
    else:
        style = {"marker": item.marker, "ms": item.size, "mec": item.edge, "mfc": item.fill}
        style |= {"mew": min(1.5, item.size / 5), "linestyle": "none"}
        style["zorder"] = 1 if item.is_behind else 3
    return axes.plot(*item.points.T, label=item.label, clip_on=False, **style)[0]


def _remark(axes: Axes, remark: Remark, theme: Theme) -> None:
    x, y = remark.place
    if not remark.is_above:
        axes.text(x, y, remark.words, ha="center", va="center", fontsize=8)
        return
    box = {"facecolor": theme.paper, "edgecolor": "none", "alpha": 0.75, "pad": 1}
    style: dict[str, Any] = {"ha": "center", "va": "bottom", "fontsize": 9, "bbox": box}
    axes.annotate(remark.words, (x, y), (0, 12), textcoords="offset points", **style)


def _legend(axes: Axes, handles: list[Line2D], is_beside: bool) -> None:
    if len(handles) > LONGEST_LEGEND:  # the last entry may be that of the wrong points
        rest = Line2D([], [], linestyle="none", label=f"… {len(handles) - 12:,} more")
        handles = [*handles[:11], rest, handles[-1]]
    # Handed over in full, since Matplotlib would skip a name that begins with an underscore.
    labels = [str(line.get_label()) for line in handles]
    place, corner = ((1.02, 0.5), "center left") if is_beside else ((0.5, -0.17), "upper center")
    axes.legend(handles, labels, loc=corner, bbox_to_anchor=place, labelspacing=0.9)  # type: ignore[call-overload]
