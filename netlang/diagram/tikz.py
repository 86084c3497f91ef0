"""A scene as a TikZ picture, which needs no library and takes the document's own fonts."""

from collections.abc import Iterator

from netlang.diagram.measured import BASELINE
from netlang.diagram.scene import DASH, SPACE, Arrow, Label, Point, Scene, Shape, spell

LONGEST = 8000  # points; TeX cannot measure much more than twice this


def write(scene: Scene, standalone: bool) -> bytes:
    picture = "".join(f"{line}\n" for line in _Writer(scene).lines())
    if not standalone:
        return f"% Needs \\usepackage{{tikz}}\n{picture}".encode()
    return _DOCUMENT.replace("PICTURE\n", picture).encode()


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
        body = [f"\\fill[{self._color(scene.paper)}, use as bounding box] {frame};"]
        for item in scene.items(with_bars=False):  # TeX draws its own
            if isinstance(item, Arrow):
                body += self._arrow(item)
            elif isinstance(item, Shape):
                body.append(self._shape(item))
            else:
                body.append(self._label(item))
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
        style = f"{color}, line width={self._length(arrow.pen)}"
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
            style += f", draw={self._color(shape.stroke)}, line width={self._length(shape.pen)}"
        if shape.is_circle:
            return f"\\path[{style}] {_point(shape.centre)} circle ({self._length(shape.corner)});"
        corner, size = shape.top_left, (shape.width, shape.height)
        style += f", rounded corners={self._length(shape.corner)}"
        return f"\\path[{style}] {_point(corner)} rectangle +{_point(size)};"

    def _label(self, label: Label) -> str:
        (x, y), text = label.centre, label.text
        # TeX's fonts come in fixed sizes, and scaling the usual one avoids its warnings.
        style = f"{self._color(label.color)}, scale={text.size * self.scale * 0.105:.3g}"
        style += r", font=\fontsize{10}{12}\selectfont"
        return f"\\node[{style}] at {_point((x, y + BASELINE * text.size))} {{{text.tex}}};"


def _point(point: Point) -> str:
    return f"({spell(point[0])},{spell(point[1])})"
