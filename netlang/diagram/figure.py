"""`draw`: the whole way from a net to a figure, and the formats that a figure comes in."""

from collections.abc import Iterator
from functools import cached_property
from importlib import import_module

from netlang.diagram import elision, lookup
from netlang.diagram.captions import description
from netlang.diagram.content import Content
from netlang.diagram.paint import Painter
from netlang.diagram.placement import Crowded, lay_out
from netlang.diagram.scene import Scene
from netlang.diagram.theme import THEMES
from netlang.diagram.vertices import Sizes
from netlang.diagram.working import working
from netlang.errors import Diagnostic, error
from netlang.ir.network import Network
from netlang.options.drawing import DrawOptions
from netlang.options.hosts import spelt
from netlang.progress import waiting
from netlang.report.base import Picture


def draw(network: Network, options: DrawOptions) -> "Figure":
    if options.focus is not None:
        options = options.replace(focus=lookup.neurons(network, options.focus, "focus on"))
    return Figure(network, options)


class Figure(Picture):
    endings = {".dot": "dot", ".gv": "dot", **Picture.endings, ".tex": "tex", ".tikz": "tex"}  # noqa: RUF012

    def __init__(self, network: Network, options: DrawOptions) -> None:
        self._network, self._options = network, options
        self._row = working(network, options)
        self._shows_scene = options.engine == "netlang"
        self.title = network.title or network.name

    @cached_property
    def scene(self) -> Scene:
        """Made when it is first needed, since DOT does without it."""
        return self._laid_out[0]

    @cached_property
    def description(self) -> str:  # type: ignore[override]
        return self.scene.description

    def notes(self) -> list[Diagnostic]:
        """What the scene leaves out is no news to someone who has asked for DOT."""
        if self._shows_scene:
            return [*super().notes(), *self._laid_out[1]]
        return super().notes()

    @cached_property
    @waiting("drawing")
    def _laid_out(self) -> tuple[Scene, list[Diagnostic]]:
        network, options = self._network, self._options
        sizes = Sizes(is_upright=options.direction in ("down", "up"))
        crowded = elision.crowded(network, options)
        while True:
            content = Content(network, options, self._row, crowded)
            diagram = content.diagram()
            try:
                placement = lay_out(diagram, sizes, content.layered)
            except Crowded as full:
                crowded.add(full.column)
                continue
            painter = Painter(diagram, placement, THEMES[options.theme], options.direction)
            return painter.scene(self.title, description(network, diagram)), content.notes()

    def _pieces(self, format: str, digits: int) -> Iterator[bytes]:
        self._shows_scene = format != "dot" and self._options.engine == "netlang"
        if not self._shows_scene:
            yield self._as_graph(format)
        elif format == "tex":
            from netlang.diagram import tikz

            yield tikz.write(self.scene, self._options.standalone)
        else:  # svg.py, png.py or pdf.py, each with imports that the others should not wait for
            yield import_module(f"netlang.diagram.{format}").write(self.scene)

    def _as_graph(self, format: str) -> bytes:
        from netlang.diagram import dot, graphviz

        if format == "tex":
            hint = f"leave out {spelt('engine', 'graphviz')}, or save as SVG, PNG or PDF"
            raise error("Graphviz does not write TikZ", hint=hint)
        source = dot.write(self._network, self._options, self._row)
        return source.encode() if format == "dot" else graphviz.render(source, format)
