"""A figure for the width of a page: what to leave off, until what is left fits and can be read."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from netlang.diagram import elision
from netlang.diagram.captions import description
from netlang.diagram.diagram import Diagram
from netlang.diagram.paint import Painter
from netlang.diagram.placement import Crowded, lay_out
from netlang.diagram.scene import Scene
from netlang.diagram.theme import Theme
from netlang.diagram.vertices import Sizes
from netlang.errors import Diagnostic
from netlang.ir.network import Network
from netlang.options.drawing import DrawOptions


class Contents(Protocol):
    layered: bool

    def diagram(self) -> Diagram: ...

    def notes(self) -> Sequence[Diagnostic]: ...


class Fitted(NamedTuple):
    diagram: Diagram
    notes: list[Diagnostic]
    paint: Callable[[], Scene]  # in the colours that the diagram's nodes and links have by then


def fit(
    network: Network,
    options: DrawOptions,
    theme: Theme,
    contents: Callable[[DrawOptions, set[int]], Contents],
) -> Fitted:
    """`contents` is given the options, and the columns whose weights are left unwritten."""
    sizes = Sizes(is_upright=options.direction in ("down", "up"))
    crowded = elision.crowded(network, options)
    while True:
        content = contents(options, crowded)
        diagram = content.diagram()
        try:
            placement = lay_out(diagram, sizes, content.layered)
            break
        except Crowded as full:
            crowded.add(full.column)

    def paint() -> Scene:
        painter = Painter(diagram, placement, theme, options.direction)
        return painter.scene(network.title or network.name, description(network, diagram))

    return Fitted(diagram, list(content.notes()), paint)
