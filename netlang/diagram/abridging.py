"""A diagram made narrower: its middle columns as one box, and its long lines of words broken."""

import textwrap

from netlang.diagram import text
from netlang.diagram.diagram import NAME, NOTE, Diagram, Link, Node, Phrase
from netlang.diagram.keys import Key
from netlang.errors import counted


def middle(diagram: Diagram, count: int) -> range:
    """Which columns to leave out, for `count` of them."""
    first = (len(diagram.columns) - count + 1) // 2
    return range(first, first + count)


def without(diagram: Diagram, omitted: range, noun: str) -> Diagram:
    """One box stands for these columns, and one bare edge for all between it and another node."""
    start, stop = omitted.start, omitted.stop
    key = Key("dots", column=start)
    box = Node(key, "omitted", [Phrase(key, text.plain("· · ·", NAME))], boxed=True)
    inside = {node for i in omitted for node in diagram.columns[i]}
    words = counted(len(omitted), noun), "not shown"
    caption = [Phrase(Key("caption", column=start), text.plain(line, NOTE)) for line in words]
    gaps = diagram.gaps and [*diagram.gaps[: start - 1], [], [], *diagram.gaps[stop:]]
    return diagram._replace(
        columns=[*diagram.columns[:start], [box], *diagram.columns[stop:]],
        links=_redirected(diagram.links, inside, box),
        loops=_redirected(diagram.loops, inside, box),
        captions=[*diagram.captions[:start], caption, *diagram.captions[stop:]],
        gaps=gaps,
    )


def _redirected(links: list[Link], inside: set[Node], box: Node) -> list[Link]:
    found: dict[object, Link] = {}
    for link in links:
        source, target = (box if node in inside else node for node in (link.source, link.target))
        if box not in (source, target):
            found[link] = link
        elif source is not target:
            found[source, target] = Link(link.key, source, target, faded=link.faded)
    return list(found.values())


def wrapped(lines: list[Phrase], width: float) -> list[Phrase]:
    found = []
    for key, line in lines:
        if line.width <= width or line.is_maths:
            found.append(Phrase(key, line))
        else:
            letters = max(1, int(0.85 * len(line.source) * width / line.width))
            parts = textwrap.wrap(line.source, letters, break_long_words=False)
            found += (Phrase(key, text.plain(part, line.size)) for part in parts)
    return found
