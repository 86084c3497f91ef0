"""A scene as PDF, painted by Matplotlib, with real text."""

import io
from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyBboxPatch, PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Transform

from netlang.diagram import canvas, fonts
from netlang.diagram.scene import DASH, SPACE, Arrow, Label, Scene, Shape


def write(scene: Scene) -> bytes:
    return pages([scene])


def pages(scenes: Sequence[Scene]) -> bytes:
    fonts.require("".join(scene.letters for scene in scenes), "pdf")
    file, metadata = io.BytesIO(), {"Title": scenes[0].title, **canvas.UNDATED["pdf"]}
    with (
        canvas.settings({"lines.scale_dashes": False, "path.snap": False}),
        PdfPages(file, metadata=metadata) as document,
    ):
        for scene in scenes:
            _page(scene).savefig(document, format="pdf")
    return file.getvalue()


def _page(scene: Scene) -> Figure:
    figure = Figure((scene.width / 72, scene.height / 72), dpi=72, facecolor=scene.paper or "none")
    onto_page = Affine2D().scale(1, -1).translate(0, scene.height)
    for item in scene.items():
        transform: Transform = onto_page
        if isinstance(item, Label) and item.angle:
            transform = Affine2D().rotate_deg_around(*item.centre, item.angle) + onto_page
        for artist in _artists(item):
            figure.add_artist(artist).set(transform=transform, zorder=1)
    return figure


def _artists(item: Arrow | Shape | Label) -> list[Artist]:
    if isinstance(item, Arrow):
        return _arrow(item)
    if isinstance(item, Shape):
        return [_shape(item)]
    return [*map(_shape, item.bars()), *_label(item)]


def _arrow(arrow: Arrow) -> list[Artist]:
    path = Path(arrow.points, [Path.MOVETO, *(Path.CURVE4 for _ in arrow.points[1:])])
    line = PathPatch(path, fill=False, edgecolor=arrow.color, linewidth=arrow.pen)
    if arrow.dashed:
        line.set_linestyle((0, (DASH, SPACE)))
    if arrow.tip is None:
        return [line]
    return [line, Polygon(arrow.head, facecolor=arrow.color)]


def _shape(shape: Shape) -> Artist:
    corners = f"round, pad=0, rounding_size={shape.corner}"
    patch: Artist = FancyBboxPatch(shape.top_left, shape.width, shape.height, corners)
    if shape.is_circle:
        patch = Circle(shape.centre, shape.corner)
    patch.set(facecolor=shape.fill, edgecolor=shape.stroke or "none", linewidth=shape.pen)
    return patch


def _label(label: Label) -> list[Artist]:
    return [
        Text(
            *label.anchor(run),
            run.letters,
            color=label.color,
            family=[run.family, *canvas.stand_in_families(run.letters)],
            size=run.size,
            style="italic" if run.italic else "normal",
            weight="bold" if run.bold else "normal",
            horizontalalignment="center",
            rotation=-label.angle,
            rotation_mode="anchor",
            parse_math=False,
        )
        for run in label.text.runs
    ]
