"""A scene as PDF, painted by Matplotlib, with real text."""

import io

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyBboxPatch, PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from netlang.diagram import canvas, fonts
from netlang.diagram.scene import DASH, SPACE, Arrow, Label, Scene, Shape


def write(scene: Scene) -> bytes:
    fonts.require(scene.letters, "pdf")
    file = io.BytesIO()
    with canvas.settings({"lines.scale_dashes": False, "path.snap": False}):
        figure = Figure((scene.width / 72, scene.height / 72), dpi=72, facecolor=scene.paper)
        onto_page = Affine2D().scale(1, -1).translate(0, scene.height)
        for item in scene.items():
            for artist in _artists(item):
                figure.add_artist(artist).set(transform=onto_page, zorder=1)
        figure.savefig(file, format="pdf", metadata={"Title": scene.title, **canvas.UNDATED["pdf"]})
    return file.getvalue()


def _artists(item: Arrow | Shape | Label) -> list[Artist]:
    if isinstance(item, Arrow):
        return _arrow(item)
    if isinstance(item, Shape):
        return [_shape(item)]
    return _label(item)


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
            parse_math=False,
        )
        for run in label.text.runs
    ]
