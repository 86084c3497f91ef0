"""`draw --reveal`: a figure that comes a step at a time, and the formats that hold its frames."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from netlang import files
from netlang.diagram import captions, frames, numbered
from netlang.diagram.figure import Figure, on_paper, spelt_as
from netlang.diagram.scene import Scene
from netlang.diagram.steps import steps
from netlang.diagram.theme import THEMES
from netlang.errors import error
from netlang.options.drawing import DrawOptions
from netlang.report.base import Picture

ONE_FRAME_EACH = "svg", "png"
FRAME_MS, LAST_FRAME_MS = 1500, 4000  # time to read a line of working


class Frame(Picture):
    """One step of a reveal, to save or to show by itself."""

    endings = {**Picture.endings, ".tex": "tex", ".tikz": "tex"}  # noqa: RUF012

    def __init__(self, scene: Scene, options: DrawOptions) -> None:
        self.scene, self._options = scene, options
        self.title, self.description = scene.title, scene.description

    def _pieces(self, format: str, digits: int) -> Iterator[bytes]:
        yield spelt_as(format, self.scene, self._options)


class Reveal(Figure):
    endings = {**Figure.endings, ".gif": "gif"}  # noqa: RUF012

    @cached_property
    def frames(self) -> list[Frame]:
        network, options = self._network, self._options
        diagram, whole = self._fitted.diagram, self.scene
        found = steps(network, self._row, self._gradients, options.digits)
        nodes = [node for column in diagram.columns for node in column]
        for node in nodes:
            node.shade = None
        unshaded = self._fitted.paint()
        later = {key for step in found for key in step.keys}
        for node in nodes:  # the description may tell only what the first frame shows
            node.lines = [line for line in node.lines if line.key not in later]
            node.notes = [note for note in node.notes if note.key not in later]
        for link in diagram.links:
            link.gradient = None
        unshaded = unshaded._replace(description=captions.description(network, diagram))
        scenes = frames.frames(whole, unshaded, found, THEMES[options.theme].ink, options.width)
        return [Frame(scene, options) for scene in scenes]

    def save(self, path: files.PathLike, format: str | None = None, digits: int = 4) -> None:
        format = self._format_of(path, format)
        if format not in ONE_FRAME_EACH:
            super().save(path, format, digits)
            return
        numbered.save(Path(path), [b"".join(frame.pieces(format)) for frame in self.frames], format)

    def _pieces(self, format: str, digits: int) -> Iterator[bytes]:
        if format in ("dot", *ONE_FRAME_EACH):
            hint = "save it as steps.pdf, .tex or .gif, or as steps.svg or .png for numbered files"
            raise error(f"one {format.upper()} file cannot hold a reveal's frames", hint=hint)
        scenes = [on_paper(frame.scene, self._options, format) for frame in self.frames]
        if format == "tex":
            from netlang.diagram import tikz

            yield tikz.overlays(scenes, self._options.standalone)
        elif format == "pdf":
            from netlang.diagram import pdf

            yield pdf.pages(scenes)
        else:
            from netlang.diagram import gif, png

            yield gif.write(map(png.write, scenes), scenes[0].paper, FRAME_MS, LAST_FRAME_MS)

    def html(self, digits: int = 4) -> str:
        return "\n".join(frame.html() for frame in self.frames)

    def _repr_html_(self) -> str:
        return self.html()

    def _repr_svg_(self) -> None:
        return None
