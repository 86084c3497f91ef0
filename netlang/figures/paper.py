"""A figure on paper: the room that it has, how small its text may get, and its formats."""

import math
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module

from netlang.errors import NetlangError, error, spelt
from netlang.explain.report import Picture
from netlang.figures.scene import Scene
from netlang.figures.theme import THEMES
from netlang.ir.network import Network
from netlang.ir.words import one_line
from netlang.options import POINTS, DrawOptions

PAGE = 450  # points: the width of the text on A4 or letter paper
SMALLEST = 6  # points, of text
# What a 16:9 Beamer frame of 16 by 9 cm has left, inside its margins and below its title.
SLIDE = 14 * POINTS["cm"] - 2, 7.6 * POINTS["cm"]


def scale_to_fit(scene: Scene, width: float, height: float) -> float:
    return min(1, width / scene.width, height / scene.height)


def least_scale(scene: Scene) -> float:
    """At which all its text can still be read."""
    sizes = (label.text.size for label in scene.labels)
    return SMALLEST / min(sizes, default=1.5 * SMALLEST)


def too_small(options: DrawOptions, scene: Scene, least: float, other: str) -> NetlangError:
    """With the room that the figure needs at its `least` scale, and an `other` way out."""
    side, needed = "height", scene.height * least
    if options.width and scene.width * least > options.width:
        side, needed = "width", scene.width * least
    given = spelt(side, f"{math.ceil(needed / POINTS['cm'] * 10) / 10:g}cm")
    what = "a slide" if options.slide else f"that {side}"
    hint = f"give {given}, or {other}"
    return error(f"the figure does not fit {what} with text of {SMALLEST} pt", hint=hint)


def on_paper(scene: Scene, options: DrawOptions, format: str) -> Scene:
    return scene._replace(paper=THEMES[options.theme].background(options.background, format))


def spelt_as(format: str, scene: Scene, options: DrawOptions) -> bytes:
    scene = on_paper(scene, options, format)
    if format == "tex":
        from netlang.figures import tikz

        return tikz.write(scene, options.standalone)
    # svg.py, png.py or pdf.py, each with imports that the others should not wait for
    written: bytes = import_module(f"netlang.figures.{format}").write(scene)
    return written


class Drawing(Picture):
    """Of a net. netlang paints its scene, or else Graphviz lays out its DOT."""

    endings = {".dot": "dot", ".gv": "dot", **Picture.endings, ".tex": "tex", ".tikz": "tex"}  # noqa: RUF012

    def __init__(self, network: Network, options: DrawOptions) -> None:
        self._network, self._options, self._theme = network, options, THEMES[options.theme]
        self._shows_scene = options.engine == "netlang"
        self.title = one_line(network.title or network.name)

    @cached_property
    def scene(self) -> Scene:
        """Made when it is first needed, since DOT does without it."""
        raise NotImplementedError

    def _as_dot(self) -> str:
        raise NotImplementedError

    @cached_property
    def description(self) -> str:  # type: ignore[override]
        return self.scene.description

    def _pieces(self, format: str, digits: int) -> Iterator[bytes]:
        self._shows_scene = format != "dot" and self._options.engine == "netlang"
        if self._shows_scene:
            yield spelt_as(format, self.scene, self._options)
        elif self._options.grad:
            raise error("DOT has no place for gradients", hint="save as SVG, PNG, PDF or TikZ")
        else:
            yield by_graphviz(self._as_dot(), format)


INSTALL = (
    "install it (apt install graphviz, brew install graphviz, or winget install graphviz),"
    " or leave the engine out: netlang's own needs nothing"
)


def by_graphviz(source: str, format: str) -> bytes:
    if format == "dot":
        return source.encode()
    if format == "tex":
        hint = f"leave out {spelt('engine', 'graphviz')}, or save as SVG, PNG or PDF"
        raise error("Graphviz does not write TikZ", hint=hint)
    import graphviz

    try:
        return bytes(graphviz.pipe("dot", format, source.encode(), quiet=True))
    except graphviz.ExecutableNotFound:
        raise error("Graphviz's program 'dot' is not installed", hint=INSTALL) from None
    except graphviz.CalledProcessError as fault:
        reason = fault.stderr.decode(errors="replace").strip()
        hint = "leave the engine out, and netlang draws it"
        raise error(f"Graphviz could not draw this net: {reason}", hint=hint) from None
