"""A net's figure, and the formats that it comes in."""

from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from netlang.diagram import fitting
from netlang.diagram.content import Content
from netlang.diagram.scene import Scene
from netlang.diagram.theme import THEMES
from netlang.diagram.working import Working, working
from netlang.errors import Diagnostic, error
from netlang.ir.labels import one_line
from netlang.ir.network import Network
from netlang.options.drawing import DrawOptions
from netlang.options.hosts import either, spelt
from netlang.progress import waiting
from netlang.report.base import Picture

if TYPE_CHECKING:
    from netlang.diagram.gradients import Gradients


def on_paper(scene: Scene, options: DrawOptions, format: str) -> Scene:
    return scene._replace(paper=THEMES[options.theme].background(options.background, format))


def spelt_as(format: str, scene: Scene, options: DrawOptions) -> bytes:
    scene = on_paper(scene, options, format)
    if format == "tex":
        from netlang.diagram import tikz

        return tikz.write(scene, options.standalone)
    # svg.py, png.py or pdf.py, each with imports that the others should not wait for
    written: bytes = import_module(f"netlang.diagram.{format}").write(scene)
    return written


class Figure(Picture):
    endings = {".dot": "dot", ".gv": "dot", **Picture.endings, ".tex": "tex", ".tikz": "tex"}  # noqa: RUF012

    def __init__(self, network: Network, options: DrawOptions) -> None:
        self._network, self._options = network, options
        self._row, self._gradients = working(network, options), self._asked_for()
        if self._gradients and (answer := self._gradients.answer):  # perhaps of the expected row
            row = answer.evaluation
            self._row = Working(row.values, row.sums, row)
            self.noting(self._gradients.notes())
        self._shows_scene = options.engine == "netlang"
        self.title = one_line(network.title or network.name)

    def _asked_for(self) -> "Gradients | None":
        if not self._options.grad:
            return None
        from netlang.diagram.gradients import Gradients

        return Gradients(self._network, self._options)

    @cached_property
    def scene(self) -> Scene:
        """Made when it is first needed, since DOT does without it."""
        return self._fitted.scene

    @cached_property
    def description(self) -> str:  # type: ignore[override]
        return self.scene.description

    def notes(self) -> list[Diagnostic]:
        """What the scene leaves out is no news to someone who has asked for DOT."""
        if self._shows_scene:
            return [*super().notes(), *self._fitted.notes]
        return super().notes()

    @cached_property
    @waiting("drawing")
    def _fitted(self) -> fitting.Fitted:
        options = self._options
        return fitting.fit(self._network, options, THEMES[options.theme], self._content)

    def _content(self, options: DrawOptions, crowded: set[int]) -> fitting.Contents:
        if options.style == "blocks":
            from netlang.diagram.blocks import Blocks

            return Blocks(self._network, options, self._row)
        return Content(self._network, options, self._row, crowded, self._gradients)

    def _pieces(self, format: str, digits: int) -> Iterator[bytes]:
        self._shows_scene = format != "dot" and self._options.engine == "netlang"
        if self._shows_scene:
            yield spelt_as(format, self.scene, self._options)
        else:
            yield self._as_graph(format)

    def _as_graph(self, format: str) -> bytes:
        from netlang.diagram import graphviz

        if format == "tex":
            hint = f"leave out {spelt('engine', 'graphviz')}, or save as SVG, PNG or PDF"
            raise error("Graphviz does not write TikZ", hint=hint)
        source = self._as_dot()
        return source.encode() if format == "dot" else graphviz.render(source, format)

    def _as_dot(self) -> str:
        from netlang.diagram import blocks_dot, dot

        network, options, hint = self._network, self._options, "save as SVG, PNG, PDF or TikZ"
        if options.style == "blocks":
            return blocks_dot.write(network, options, self._content(options, set()).diagram())
        if options.grad:
            raise error("DOT has no place for gradients", hint=hint)
        if options.show_weights == "matrix":
            hint = either(hint, f"give {spelt('style', 'blocks')}")
            raise error("DOT has no place for a label on a whole gap", hint=hint)
        return dot.write(network, options, self._row)
