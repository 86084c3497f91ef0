"""A scene as a TikZ picture, which needs no library and takes the document's own fonts."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from netlang.document import markup
from netlang.figures.scene import (
    BASELINE,
    DASH,
    SPACE,
    Arrow,
    Item,
    Label,
    Point,
    Scene,
    Shape,
    spell,
)

LONGEST = 8000  # points; TeX cannot measure much more than twice this


def write(scene: Scene, standalone: bool) -> bytes:
    picture = _Writer([scene]).picture()
    if not standalone:
        return f"% Needs \\usepackage{{tikz}}\n{picture}".encode()
    return _DOCUMENT.replace("PICTURE\n", picture).encode()


def overlays(scenes: Sequence[Scene], standalone: bool) -> bytes:
    """One picture for a Beamer frame, with a slide for each of these scenes of one size."""
    writer = _Writer(scenes)
    if not standalone:
        return f"% Needs the beamer class and \\usepackage{{tikz}}\n{writer.picture()}".encode()
    size = f"{writer.length(scenes[0].width)},{writer.length(scenes[0].height + 4)}"
    return _SLIDES.replace("SIZE", size).replace("PICTURE\n", writer.picture()).encode()


def node_names(names: Iterable[str]) -> dict[str, str]:
    """TikZ reads a dot, a comma or a colon in a name as syntax, so `a.h1` is `a-h1`."""
    found = {name: name for name in names}
    taken = set(found)
    for name in found:
        if not re.fullmatch(r"\w+", name, re.ASCII):
            spelt = "".join(markup.MATHS.get(letter, letter) for letter in name)
            stem = "-".join(re.findall(r"\w+", spelt, re.ASCII)) or "node"
            found[name], copies = stem, 1
            while found[name] in taken and found[name] != name:
                copies += 1
                found[name] = f"{stem}-{copies}"
            taken.add(found[name])
    return found


# The page is cut to the picture by hand, since the standalone class is not in every TeX.
_DOCUMENT = r"""\documentclass{article}
\usepackage{tikz}
\tracinglostchars=3 % a letter that the font lacks is an error
\begin{document}
\setbox0=\hbox{%
PICTURE
}
\ifdefined\pdfpagewidth\else\let\pdfpagewidth\pagewidth\let\pdfpageheight\pageheight\fi
\pdfpagewidth=\wd0 \pdfpageheight=\ht0 \hoffset=-1in \voffset=-1in
\shipout\box0
\end{document}
"""

_SLIDES = r"""\documentclass{beamer}
\usepackage{tikz}
\usefonttheme{serif}
\geometry{papersize={SIZE}}
\setbeamersize{text margin left=0pt, text margin right=0pt}
\setbeamertemplate{navigation symbols}{}
\tracinglostchars=3 % a letter that the font lacks is an error
\begin{document}
\begin{frame}[plain]
PICTURE
\end{frame}
\end{document}
"""


class _Writer:
    def __init__(self, scenes: Sequence[Scene]) -> None:
        self.scenes = scenes
        self.scale = min(1, LONGEST / max(scenes[0].width, scenes[0].height))
        self.colors: dict[str, str] = {}

    def picture(self) -> str:
        """The scope keeps its units from what an author adds, and its words from the size."""
        body, unit = [*self._paper(), *self._items()], f"{self.scale:.4g}pt"
        scene = self.scenes[0]
        lines = [
            *(f"\\definecolor{{{n}}}{{HTML}}{{{c[1:].upper()}}}" for c, n in self.colors.items()),
            f"\\path (0,0) rectangle ({self.length(scene.width)},-{self.length(scene.height)});",
            f"\\begin{{scope}}[overlay, x={unit}, y=-{unit}, inner sep=0, anchor=base]",
            *(f"  {line}" for line in (*body, *self._named_nodes())),
            "\\end{scope}",
        ]
        inside = "".join(f"  {line}\n" for line in lines)
        return f"\\begin{{tikzpicture}}[netlang/.try]\n{inside}\\end{{tikzpicture}}%\n"

    def _paper(self) -> Iterator[str]:
        scene = self.scenes[0]
        if scene.paper:
            corner = _point((scene.width, scene.height))
            yield f"\\fill[{self._color(scene.paper)}] (0,0) rectangle {corner};"

    def _items(self) -> Iterator[str]:
        """Each once, with the slides that show it, and in the order of painting."""
        slides: dict[Item, list[int]] = {}
        order: dict[Item, tuple[int, int]] = {}
        for slide, scene in enumerate(self.scenes, 1):
            for kind, items in groupby(dict.fromkeys(scene.items()), type):
                for position, item in enumerate(items):
                    slides.setdefault(item, []).append(slide)
                    order.setdefault(item, ((Arrow, Shape, Label).index(kind), position))
        last = len(self.scenes)
        for item in sorted(slides, key=order.__getitem__):
            if len(slides[item]) == last:
                yield self._item(item)
            else:
                yield f"\\only<{_ranges(slides[item], last)}>{{{self._item(item)}}}"
        if last > 1:  # Beamer makes only as many slides as it sees named
            yield f"\\only<{last}>{{}}"

    def _item(self, item: Item) -> str:
        if isinstance(item, Arrow):
            return " ".join(self._arrow(item))
        return self._shape(item) if isinstance(item, Shape) else self._label(item)

    def _named_nodes(self) -> Iterator[str]:
        """Unseen, over each neuron's outline, for an author's lines to start and end at."""
        outlines: dict[str, Shape] = {}
        for shape in self.scenes[0].shapes:
            if shape.key.kind == "node" and shape.key.node is not None:
                outlines.setdefault(shape.key.node, shape)
        for neuron, name in node_names(outlines).items():
            shape = outlines[neuron]
            style = f"circle, minimum size={self.length(shape.width)}"
            if not shape.is_circle:
                style = f"minimum width={self.length(shape.width)}"
                style += f", minimum height={self.length(shape.height)}"
            yield f"\\node[anchor=center, {style}] ({name}) at {_point(shape.centre)} {{}};"

    def _color(self, color: str) -> str:
        return self.colors.setdefault(color, f"net{len(self.colors)}")

    def length(self, points: float) -> str:
        return f"{spell(points * self.scale)}pt"

    def _arrow(self, arrow: Arrow) -> Iterator[str]:
        color, (start, *rest) = self._color(arrow.color), arrow.points
        style = f"{color}, line width={self.length(arrow.pen)}"
        if arrow.dashed:
            style += f", dash pattern=on {DASH}pt off {SPACE}pt"
        path = ""
        for i in range(0, len(rest), 3):
            first, second, end = map(_point, rest[i : i + 3])
            path += f" .. controls {first} and {second} .. {end}"
        yield f"\\draw[{style}] {_point(start)}{path};"
        if arrow.tip:
            yield f"\\fill[{color}] {' -- '.join(map(_point, arrow.head))} -- cycle;"

    def _shape(self, shape: Shape) -> str:
        style = f"fill={self._color(shape.fill)}"
        if shape.stroke:
            style += f", draw={self._color(shape.stroke)}, line width={self.length(shape.pen)}"
        if shape.is_circle:
            return f"\\path[{style}] {_point(shape.centre)} circle ({self.length(shape.corner)});"
        corner, size = shape.top_left, (shape.width, shape.height)
        style += f", rounded corners={self.length(shape.corner)}"
        return f"\\path[{style}] {_point(corner)} rectangle +{_point(size)};"

    def _label(self, label: Label) -> str:
        (x, y), text = label.centre, label.text
        # TeX's fonts come in fixed sizes, and scaling the usual one avoids its warnings.
        style = f"{self._color(label.color)}, scale={text.size * self.scale * 0.105:.3g}"
        style += r", font=\fontsize{10}{12}\selectfont"
        drop, turn = BASELINE * text.size, math.radians(label.angle)
        place = _point((x - drop * math.sin(turn), y + drop * math.cos(turn)))
        if label.angle:
            style += f", rotate={spell(-label.angle)}"
        return f"\\node[{style}] at {place} {{{text.tex}}};"


def _ranges(slides: list[int], last: int) -> str:
    """As Beamer spells them: `1,3-4,7-`."""
    starts = (slide for slide in slides if slide - 1 not in slides)
    ends = (slide for slide in slides if slide + 1 not in slides)
    parts = []
    for start, end in zip(starts, ends, strict=True):
        if start == end:
            parts.append(f"{start}")
        else:
            parts.append(f"{start}-" if end == last else f"{start}-{end}")
    return ",".join(parts)


def _point(point: Point) -> str:
    return f"({spell(point[0])},{spell(point[1])})"
