"""A scene as a TikZ picture, which needs no library and takes the document's own fonts."""

from collections.abc import Iterable, Iterator

from netlang.diagram.scene import Arrow, Label, Point, Scene, Shape, spell
from netlang.diagram.text import BASELINE

LONGEST = 8000  # points; TeX cannot measure much more than twice this


def write(scene: Scene, standalone: bool) -> str:
    picture = "".join(f"{line}\n" for line in _Writer(scene).lines())
    if not standalone:
        return "% Needs \\usepackage{tikz}\n" + picture
    return _DOCUMENT.replace("PICTURE\n", picture)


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


class _Writer:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.scale = min(1, LONGEST / max(scene.width, scene.height))
        self.colors: dict[str, str] = {}

    def lines(self) -> Iterator[str]:
        scene = self.scene
        frame = f"(0,0) rectangle {_point((scene.width, scene.height))}"
        body = [
            f"\\fill[{self._color(scene.paper)}, use as bounding box] {frame};",
            *(line for arrow in scene.arrows for line in self._arrow(arrow)),
            *map(self._shape, scene.shapes),
            *(line for label in scene.labels for line in self._label(label)),
        ]
        unit = f"{self.scale:.4g}pt"
        yield f"\\begin{{tikzpicture}}[x={unit}, y=-{unit}, inner sep=0, anchor=base]"
        for color, name in self.colors.items():
            yield f"  \\definecolor{{{name}}}{{HTML}}{{{color[1:].upper()}}}"
        yield from (f"  {line}" for line in body)
        yield "\\end{tikzpicture}%"

    def _color(self, color: str) -> str:
        return self.colors.setdefault(color, f"net{len(self.colors)}")

    def _length(self, points: float) -> str:
        return f"{spell(points * self.scale)}pt"

    def _arrow(self, arrow: Arrow) -> Iterator[str]:
        color, (start, *rest) = self._color(arrow.color), arrow.points
        looks = f"{color}, line width={self._length(arrow.pen)}"
        looks += ", dash pattern=on 5pt off 3pt" * arrow.dashed
        curves = zip(*[map(_point, rest)] * 3, strict=True)
        path = "".join(f" .. controls {a} and {b} .. {end}" for a, b, end in curves)
        yield f"\\draw[{looks}] {_point(start)}{path};"
        if arrow.tip:
            yield f"\\fill[{color}] {_polygon(arrow.head)};"

    def _shape(self, shape: Shape) -> str:
        (x, y), looks = shape.centre, f"fill={self._color(shape.fill)}"
        if shape.stroke:
            looks += f", draw={self._color(shape.stroke)}, line width={self._length(shape.pen)}"
        if shape.is_circle:
            return f"\\path[{looks}] {_point((x, y))} circle ({self._length(shape.corner)});"
        corner, size = (x - shape.width / 2, y - shape.height / 2), (shape.width, shape.height)
        looks += f", rounded corners={self._length(shape.corner)}"
        return f"\\path[{looks}] {_point(corner)} rectangle +{_point(size)};"

    def _label(self, label: Label) -> Iterator[str]:
        if label.arrow is not None:
            yield self._shape(label.backing(self.scene.paper))
        (x, y), text = label.centre, label.text
        # TeX's fonts come in fixed sizes, and scaling the usual one avoids its warnings.
        looks = f"{self._color(label.color)}, scale={text.size * self.scale * 0.105:.3g}"
        looks += r", font=\fontsize{10}{12}\selectfont"
        yield f"\\node[{looks}] at {_point((x, y + BASELINE * text.size))} {{{text.tex}}};"


def _point(point: Point) -> str:
    return f"({spell(point[0])},{spell(point[1])})"


def _polygon(points: Iterable[Point]) -> str:
    return " -- ".join([*map(_point, points), "cycle"])
