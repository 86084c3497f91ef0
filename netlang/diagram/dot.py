"""A scene as DOT. Everything has its `pos`, and `layout=nop2` tells any `dot` to keep them."""

import graphviz

from netlang.diagram.scene import Arrow, Label, Point, Scene, Shape, spell
from netlang.diagram.text import FAMILY

MIDDLE = 0.31  # Graphviz places a text by its middle, which is this many ems above the baseline


def write(scene: Scene) -> str:
    return _Writer(scene).source()


class _Writer:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.count = scene, 0
        frame = {"layout": "nop2", "outputorder": "edgesfirst", "pad": "0", "notranslate": "true"}
        self.graph = graphviz.Digraph(
            graph_attr={**frame, "bgcolor": scene.paper},
            node_attr={"shape": "box", "fixedsize": "shape", "fontname": FAMILY, "label": ""},
            edge_attr={"arrowsize": "0.55"},
        )

    def source(self) -> str:
        scene = self.scene
        for shape in scene.shapes:
            self._shape(shape)
        for arrow in scene.arrows:
            self._arrow(arrow)
        for label in scene.labels:
            self._label(label)
        middle = scene.width / 2, scene.height / 2
        self._node(middle, scene.width, scene.height, style="invis")  # keeps the margins
        return str(self.graph.source)

    def _place(self, point: Point) -> str:
        return f"{spell(point[0])},{spell(self.scene.height - point[1])}"

    def _node(self, centre: Point, width: float, height: float, **looks: str) -> None:
        size = {"width": f"{width / 72:.3f}", "height": f"{height / 72:.3f}"}
        self.graph.node(f"n{self.count}", pos=self._place(centre), **size, **looks)
        self.count += 1

    def _shape(self, shape: Shape) -> None:
        looks = {"style": "filled,rounded" if shape.corner > 3 else "filled"}
        if shape.is_circle:
            looks = {"shape": "circle", "style": "filled"}
        pen = spell(shape.pen if shape.stroke else 0)
        looks |= {"fillcolor": shape.fill, "color": shape.stroke or shape.fill, "penwidth": pen}
        self._node(shape.centre, shape.width, shape.height, **looks)

    def _arrow(self, arrow: Arrow) -> None:
        path = " ".join(map(self._place, arrow.points))
        self.graph.edge(
            *(f"n{end}" for end in arrow.ends),
            pos=f"e,{self._place(arrow.tip)} {path}" if arrow.tip else path,
            color=arrow.color,
            penwidth=spell(arrow.pen),
            style="dashed" if arrow.dashed else None,
            dir=None if arrow.tip else "none",
        )

    def _label(self, label: Label) -> None:
        for shape in [label.backing(self.scene.paper)] * (label.arrow is not None) + label.bars():
            self._shape(shape)
        for run in label.text.runs:
            x, y = label.centre
            self._node(
                (x + run.x + run.width / 2, y + run.y - MIDDLE * run.size),
                run.width,
                run.size,
                label=graphviz.escape(run.letters.replace("&", "&amp;")),
                shape="plaintext",
                fontname=run.family + " Bold" * run.bold + " Italic" * run.italic,
                fontsize=spell(run.size),
                fontcolor=label.color,
            )
