"""What a figure shows, before anything has a place: columns of nodes, and links between them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from netlang.diagram.keys import Key
from netlang.diagram.measured import Text

DIRECTIONS = {"right": "LR", "down": "TB", "left": "RL", "up": "BT"}  # and DOT's words for them
NAME, NUMBER, NOTE, CAPTION, TITLE = 13, 10, 9.5, 11, 13  # font sizes


class Phrase(NamedTuple):
    key: Key
    text: Text


@dataclass(eq=False)
class Node:
    key: Key
    role: str  # input, hidden, output, constant, delay, or dots for the nodes left out
    lines: list[Phrase] = field(default_factory=list)  # inside it
    notes: list[Phrase] = field(default_factory=list)  # beside it
    box: Phrase | None = None  # the activation, where that is drawn apart from the sum
    result: Phrase | None = None  # at the end of an arrow out of the box
    color: str | None = None
    shade: float | None = None  # its value, from −1 to 1
    faded: bool = False
    boxed: bool = False  # a box, however short its lines: it stands for a whole layer


@dataclass(eq=False)
class Link:
    key: Key
    source: Node
    target: Node
    label: Text | None = None
    gradient: Text | None = None  # after the label, on the same edge
    weight: float | None = None  # from −1 to 1; None where it is unknown or kept back
    color: str | None = None
    faded: bool = False
    delay: Phrase | None = None  # the mark on a loop from a node to itself

    @property
    def phrases(self) -> list[Phrase]:
        texts = {self.key: self.label, self.key._replace(is_gradient=True): self.gradient}
        return [Phrase(key, text) for key, text in texts.items() if text]


class Diagram(NamedTuple):
    columns: list[list[Node]]
    links: list[Link]
    captions: list[list[Phrase]]  # some lines for each column
    title: list[Phrase]
    footer: list[Phrase]
    is_crowded: bool
    loops: list[Link]  # which do not lead to a later column
    gaps: Sequence[list[Phrase]] = ()  # some lines for each gap, over all of its edges
