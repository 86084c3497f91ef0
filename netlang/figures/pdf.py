"""A scene as PDF, with real text. ReportLab writes it, and starts far sooner than Matplotlib."""

import io
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, Final

from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFError, TTFont
from reportlab.pdfgen.canvas import Canvas

from netlang.figures import fonts
from netlang.figures.scene import DASH, SPACE, Arrow, Label, Scene, Shape, TextRun

INVISIBLE: Final = 3  # of PDF's modes for text


def write(scene: Scene) -> bytes:
    return pages([scene])


def pages(scenes: Sequence[Scene]) -> bytes:
    fonts.require("".join(scene.letters for scene in scenes), "pdf")
    file, usual = io.BytesIO(), _embedded(fonts.file())
    assert usual is not None
    # It would otherwise name Helvetica without embedding it, which journals refuse.
    canvas = Canvas(file, invariant=True, initialFontName=usual.fontName)  # type: ignore[arg-type]
    canvas.setTitle(scenes[0].title)
    canvas.setAuthor("")
    canvas.setSubject("")
    canvas.setCreator("netlang")
    for scene in scenes:
        _page(canvas, scene)
    canvas.save()
    return file.getvalue()


def _page(canvas: Canvas, scene: Scene) -> None:
    canvas.setPageSize((scene.width, scene.height))
    canvas.transform(1, 0, 0, -1, 0, scene.height)  # a scene's y runs down the page
    if scene.paper:
        canvas.setFillColor(scene.paper)
        canvas.rect(0, 0, scene.width, scene.height, stroke=0, fill=1)
    for item in scene.items():
        canvas.saveState()
        if isinstance(item, Arrow):
            _arrow(canvas, item)
        elif isinstance(item, Shape):
            _shape(canvas, item)
        else:
            _label(canvas, item)
        canvas.restoreState()
    canvas.showPage()


def _arrow(canvas: Canvas, arrow: Arrow) -> None:
    canvas.setStrokeColor(arrow.color)
    canvas.setFillColor(arrow.color)
    canvas.setLineWidth(arrow.pen)
    canvas.setDash([DASH, SPACE] if arrow.dashed else [])
    line, points = canvas.beginPath(), arrow.points
    line.moveTo(*points[0])
    for i in range(1, len(points), 3):
        line.curveTo(*points[i], *points[i + 1], *points[i + 2])
    canvas.drawPath(line)
    if arrow.tip:
        head = canvas.beginPath()
        head.moveTo(*arrow.tip)
        for corner in arrow.head[1:]:
            head.lineTo(*corner)
        canvas.drawPath(head, stroke=0, fill=1)


def _shape(canvas: Canvas, shape: Shape) -> None:
    canvas.setFillColor(shape.fill)
    canvas.setStrokeColor(shape.stroke or shape.fill)
    canvas.setLineWidth(shape.pen)
    stroke = int(shape.stroke is not None)
    if shape.is_circle:
        canvas.circle(*shape.centre, shape.corner, stroke, fill=1)
    else:
        canvas.roundRect(*shape.top_left, shape.width, shape.height, shape.corner, stroke, fill=1)


def _label(canvas: Canvas, label: Label) -> None:
    x, y = label.centre
    canvas.translate(x, y)
    canvas.rotate(label.angle)
    canvas.translate(-x, -y)
    for bar in label.bars():
        _shape(canvas, bar)
    canvas.setFillColor(label.color)
    canvas.scale(1, -1)  # letters stand the right way up
    for run in label.text.runs:
        middle, baseline = label.anchor(run)
        _run(canvas, run, middle, -baseline)


def _run(canvas: Canvas, run: TextRun, middle: float, y: float) -> None:
    """Each stretch of its letters in the first font that has them."""
    own = Path(run.file) if run.file else fonts.file(run.italic)

    def font_for(letter: str) -> Path:
        for path in (own, fonts.file()):
            if (font := _embedded(path)) and ord(letter) in font.face.charToGlyph:
                return path
        return next(iter(fonts.stand_ins(letter)), own)

    seen = (letter for letter in run.letters if letter == " " or not fonts.is_unseen(letter))
    stretches = [(path, "".join(letters)) for path, letters in groupby(seen, font_for)]
    widths = [_width(path, letters) * run.size for path, letters in stretches]
    x = middle - sum(widths) / 2
    for (path, letters), width in zip(stretches, widths, strict=True):
        if font := _embedded(path):
            canvas.setFont(font.fontName, run.size)
            canvas.drawString(x, y, letters)
        else:
            _outlines(canvas, path, letters, run.size, x, y)
        x += width


@cache
def _embedded(path: Path) -> TTFont | None:
    """None for a font with PostScript's outlines, as many for Chinese have."""
    try:
        font = TTFont(str(path), str(path))
    except TTFError:
        return None
    registerFont(font)
    return font


def _width(path: Path, letters: str) -> float:
    font = _embedded(path)
    return font.stringWidth(letters, 1) if font else sum(map(fonts.advance, letters))


def _outlines(canvas: Canvas, font: Path, letters: str, size: float, x: float, y: float) -> None:
    """The letters as shapes, over a mark that tells a search what they say."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import TextPath

    shapes = canvas.beginPath()
    path: Any = TextPath((x, y), letters, size, FontProperties(fname=font))
    for first, *rest in path.to_polygons():
        shapes.moveTo(*first)
        for point in rest:
            shapes.lineTo(*point)
    canvas.drawPath(shapes, stroke=0, fill=1)
    canvas.addLiteral(f"/Span <</ActualText <FEFF{letters.encode('utf-16-be').hex()}>>> BDC")
    canvas.saveState()
    canvas.drawString(x, y, "M" * len(letters), mode=INVISIBLE)
    canvas.restoreState()
    canvas.addLiteral("EMC")
