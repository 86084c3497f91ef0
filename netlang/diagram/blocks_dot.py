"""A diagram of blocks as DOT. It is a picture alone: no net can be read back from it."""

from collections.abc import Iterable, Iterator

from netlang.diagram.diagram import DIRECTIONS, Diagram, Phrase
from netlang.diagram.dot import FONT, ROUND_BOX
from netlang.diagram.theme import THEMES
from netlang.ir.network import Network
from netlang.options.drawing import DrawOptions
from netlang.write.dot import quoted, shown_color, shown_label, statement


def write(network: Network, options: DrawOptions, diagram: Diagram) -> str:
    body = "".join(f"  {line}\n" for line in _body(options, diagram))
    return f"digraph {quoted(network.name)} {{\n{body}}}\n"


def _body(options: DrawOptions, diagram: Diagram) -> Iterator[str]:
    theme = THEMES[options.theme]
    font = {"fontname": FONT, "fontsize": "11", "fontcolor": theme.ink}
    page = {"rankdir": DIRECTIONS[options.direction], "bgcolor": theme.paper, "pad": "0.1"}
    yield statement("graph", page | font)
    if diagram.title:
        yield statement("graph", {"label": _label(diagram.title), "labelloc": "t"})
    yield statement("node", ROUND_BOX | font)
    yield statement("edge", {"arrowsize": "0.7"} | font)
    ids = {column[-1]: f"layer{number}" for number, column in enumerate(diagram.columns)}
    for box, caption in zip(ids, diagram.captions, strict=True):
        color = shown_color(box.color) if box.color else getattr(theme, box.role)
        pen = {"color": color, "fillcolor": theme.tint(color, 0.12)}
        if box.faded:
            pen = dict.fromkeys(("color", "fontcolor"), theme.tint(theme.muted, 0.3))
            pen["fillcolor"] = theme.paper
        yield statement(ids[box], {"label": _label([*caption, *box.lines])} | pen)
    gap_before = dict(zip(list(ids)[1:], diagram.gaps, strict=True))
    marks = [box for column in diagram.columns for box in column[:-1]]
    for number, box in enumerate(marks, 1):
        ids[box] = f"delay{number}"
        yield statement(ids[box], {"label": _label(box.lines), "style": "solid", "width": "0.4"})
    for link in diagram.links + diagram.loops:
        color = shown_color(link.color) if link.color else theme.muted
        lines = link.phrases
        if link.delay:
            lines.append(link.delay)
        elif not lines and link.source not in marks:
            lines = gap_before.get(link.target, [])
        attributes = {"label": _label(lines), "color": color}
        if link in diagram.loops:
            attributes["constraint"] = "false"
        yield statement(f"{ids[link.source]} -> {ids[link.target]}", attributes)
    yield "// The neurons are not in this graph, so netlang does not read it as a net."
    yield statement("graph", {"netlang": "1", "omits": "neurons"})


def _label(lines: Iterable[Phrase]) -> str:
    return "\n".join(shown_label(line.text.source) for line in lines)
