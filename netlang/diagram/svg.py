"""A scene as SVG. It has no ids and no style sheet, so any number can share a page."""

from collections.abc import Iterable, Iterator
from html import escape

from netlang.diagram.fonts import FAMILY
from netlang.diagram.scene import Arrow, Label, Point, Scene, Shape, spell
from netlang.diagram.text import Run

FONTS = f"{FAMILY}, Verdana, sans-serif"  # Verdana has nearly the same widths


def write(scene: Scene) -> str:
    width, height = spell(scene.width), spell(scene.height)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}pt" height="{height}pt"'
        f' viewBox="0 0 {width} {height}" font-family="{FONTS}" text-anchor="middle">',
        f"<title>{escape(scene.title)}</title>",
        f"<desc>{escape(scene.description)}</desc>",
        f'<rect width="{width}" height="{height}" fill="{scene.paper}"/>',
        *(line for arrow in scene.arrows for line in _arrow(arrow)),
        *map(_shape, scene.shapes),
        *(line for label in scene.labels for line in _label(label, scene.paper)),
        "</svg>\n",
    ]
    return "\n".join(lines)


def _points(points: Iterable[Point]) -> str:
    return " ".join(f"{spell(x)},{spell(y)}" for x, y in points)


def _arrow(arrow: Arrow) -> Iterator[str]:
    dashes = ' stroke-dasharray="5 3"' * arrow.dashed
    yield (
        f'<path d="M{_points(arrow.points[:1])} C{_points(arrow.points[1:])}" fill="none"'
        f' stroke="{arrow.color}" stroke-width="{spell(arrow.pen)}"{dashes}/>'
    )
    if arrow.tip:
        yield f'<polygon points="{_points(arrow.head)}" fill="{arrow.color}"/>'


def _shape(shape: Shape) -> str:
    (x, y), paint = shape.centre, f'fill="{shape.fill}"'
    if shape.stroke:
        paint += f' stroke="{shape.stroke}" stroke-width="{spell(shape.pen)}"'
    if shape.is_circle:
        return f'<circle cx="{spell(x)}" cy="{spell(y)}" r="{spell(shape.corner)}" {paint}/>'
    return (
        f'<rect x="{spell(x - shape.width / 2)}" y="{spell(y - shape.height / 2)}"'
        f' width="{spell(shape.width)}" height="{spell(shape.height)}"'
        f' rx="{spell(shape.corner)}" {paint}/>'
    )


def _label(label: Label, paper: str) -> Iterator[str]:
    if label.arrow is not None:
        yield _shape(label.backing(paper))
    yield from map(_shape, label.bars())
    yield from (_run(run, label) for run in label.text.runs)


def _run(run: Run, label: Label) -> str:
    x, y = label.centre[0] + run.x + run.width / 2, label.centre[1] + run.y
    style = ' font-style="italic"' * run.italic + ' font-weight="bold"' * run.bold
    style += f' font-family="{run.family}, {FONTS}"' * (run.family != FAMILY)
    style += ' xml:space="preserve"' * (run.letters != " ".join(run.letters.split()))
    return (
        f'<text x="{spell(x)}" y="{spell(y)}" font-size="{spell(run.size)}"'
        f' fill="{label.color}"{style}>{escape(run.letters)}</text>'
    )
