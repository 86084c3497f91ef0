"""The frames of a reveal, cut from one finished scene so that nothing moves between them."""

from netlang.diagram import typeset
from netlang.diagram.keys import Key
from netlang.diagram.measured import Text
from netlang.diagram.paint import MARGIN
from netlang.diagram.scene import Label, Scene, Shape
from netlang.diagram.steps import Step

SIZES = 11, 9, 7.5, 6  # of the working: the first that fits
LEADING = 1.5  # ems
NARROWEST = 340  # points, where no width is asked for
BOLDER = 2.2  # the outline of the nodes that a step is about


def frames(
    whole: Scene, unshaded: Scene, steps: list[Step], ink: str, width: float | None
) -> list[Scene]:
    """One before the first step, and one for each. They take the description of `unshaded`."""
    width = max(whole.width, width or NARROWEST)
    steps = [Step([], set(), set()), *steps]
    workings = _workings(steps, width - 2 * MARGIN, whole.scale)
    width = max([width, *(line.width + 2 * MARGIN for lines in workings for line in lines)])
    depth = max(sum(LEADING * line.size for line in lines) for lines in workings)
    whole, unshaded = (_centred(scene, width) for scene in (whole, unshaded))
    hidden = {key for step in steps for key in step.keys}
    found = []
    for step, lines in zip(steps, workings, strict=True):
        hidden -= step.keys
        shapes = [
            _marked(before if Key("value", after.key.node) in hidden else after, step)
            for before, after in zip(unshaded.shapes, whole.shapes, strict=True)
        ]
        labels = [label for label in whole.labels if label.key not in hidden]
        for i, line in enumerate(lines):
            centre = whole.width / 2, whole.height + (i + 0.5) * LEADING * line.size
            labels.append(Label(Key("working"), line, centre, ink))
        found.append(
            whole._replace(
                height=round(whole.height + depth + MARGIN),
                shapes=shapes,
                labels=labels,
                description=" ".join([unshaded.description, *(line.source for line in lines)]),
            )
        )
    return found


def _workings(steps: list[Step], room: float, scale: float) -> list[list[Text]]:
    for size in (max(SIZES[-1], scale * size) for size in SIZES):
        found = [
            [line for equation in step.lines for line in typeset.wrapped(equation, size, room)]
            for step in steps
        ]
        if all(line.width <= room for lines in found for line in lines):
            break
    return found


def _marked(shape: Shape, step: Step) -> Shape:
    if shape.key.node in step.nodes:
        return shape._replace(pen=shape.pen * BOLDER)
    return shape


def _centred(scene: Scene, width: float) -> Scene:
    shift = (width - scene.width) / 2

    def moved(point: tuple[float, float]) -> tuple[float, float]:
        return point[0] + shift, point[1]

    return scene._replace(
        width=width,
        arrows=[
            a._replace(points=tuple(map(moved, a.points)), tip=a.tip and moved(a.tip))
            for a in scene.arrows
        ],
        shapes=[shape._replace(centre=moved(shape.centre)) for shape in scene.shapes],
        labels=[label._replace(centre=moved(label.centre)) for label in scene.labels],
    )
