"""A scene at another size."""

from netlang.diagram.measured import Bar, Text
from netlang.diagram.scene import Point, Scene


def to_width(scene: Scene, width: float) -> Scene:
    """A wider scene is shrunk, and a narrower one is centred."""
    scale = min(1, width / scene.width)
    margin = (width - scale * scene.width) / 2

    def moved(point: Point) -> Point:
        return margin + scale * point[0], scale * point[1]

    arrows = [
        a._replace(
            points=tuple(map(moved, a.points)), tip=a.tip and moved(a.tip), pen=scale * a.pen
        )
        for a in scene.arrows
    ]
    shapes = [
        shape._replace(
            centre=moved(shape.centre),
            width=scale * shape.width,
            height=scale * shape.height,
            corner=scale * shape.corner,
            pen=scale * shape.pen,
        )
        for shape in scene.shapes
    ]
    labels = [
        label._replace(centre=moved(label.centre), text=_scaled(label.text, scale))
        for label in scene.labels
    ]
    height = round(scale * scene.height)
    return scene._replace(
        width=width, height=height, arrows=arrows, shapes=shapes, labels=labels, scale=scale
    )


def _scaled(text: Text, scale: float) -> Text:
    runs = tuple(
        r._replace(x=scale * r.x, y=scale * r.y, size=scale * r.size, width=scale * r.width)
        for r in text.runs
    )
    bars = tuple(Bar(*(scale * length for length in bar)) for bar in text.bars)
    size, width, height = (scale * length for length in (text.size, text.width, text.height))
    return text._replace(size=size, width=width, height=height, runs=runs, bars=bars)
