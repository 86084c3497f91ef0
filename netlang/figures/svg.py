"""A scene as SVG. It has no ids and no style sheet, so any number can share a page."""

from collections.abc import Iterable, Iterator
from html import escape

from netlang.figures.fonts import FAMILY
from netlang.figures.scene import DASH, SPACE, Arrow, Label, Point, Scene, Shape, TextRun, spell

FONTS = f"{FAMILY}, Verdana, sans-serif"  # Verdana has nearly the same widths


def write(scene: Scene) -> bytes:
    width, height = spell(scene.width), spell(scene.height)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}pt" height="{height}pt"'
        f' viewBox="0 0 {width} {height}" font-family="{FONTS}" text-anchor="middle">',
        f"<title>{escape(scene.title)}</title>",
        f"<desc>{escape(scene.description)}</desc>",
    ]
    if scene.paper:
        lines.append(f'<rect width="{width}" height="{height}" fill="{scene.paper}"/>')
    for item in scene.items():
        if isinstance(item, Arrow):
            lines += _arrow(item)
        elif isinstance(item, Shape):
            lines.append(_shape(item))
        else:
            lines += _label(item)
    return "\n".join([*lines, "</svg>\n"]).encode()


def _points(points: Iterable[Point]) -> str:
    return " ".join(f"{spell(x)},{spell(y)}" for x, y in points)


def _arrow(arrow: Arrow) -> Iterator[str]:
    dashes = f' stroke-dasharray="{DASH} {SPACE}"' if arrow.dashed else ""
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
    left, top = shape.top_left
    return (
        f'<rect x="{spell(left)}" y="{spell(top)}"'
        f' width="{spell(shape.width)}" height="{spell(shape.height)}"'
        f' rx="{spell(shape.corner)}" {paint}/>'
    )


def _label(label: Label) -> list[str]:
    parts = [*map(_shape, label.bars()), *(_run(run, label) for run in label.text.runs)]
    if not label.angle:
        return parts
    return [
        f'<g transform="rotate({spell(label.angle)} {_points([label.centre])})">',
        *parts,
        "</g>",
    ]


def _run(run: TextRun, label: Label) -> str:
    (x, y), style = label.anchor(run), ""
    if run.italic:
        style += ' font-style="italic"'
    if run.bold:
        style += ' font-weight="bold"'
    if run.family != FAMILY:
        style += f' font-family="{run.family}, {FONTS}"'
    if run.letters != " ".join(run.letters.split()):
        style += ' xml:space="preserve"'
    return (
        f'<text x="{spell(x)}" y="{spell(y)}" font-size="{spell(run.size)}"'
        f' fill="{label.color}"{style}>{escape(run.letters)}</text>'
    )
