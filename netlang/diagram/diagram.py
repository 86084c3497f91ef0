"""What a figure shows, before anything has a place: columns of nodes, and links between them."""

from dataclasses import dataclass, field
from typing import NamedTuple

from netlang.diagram.text import Text

STYLES = ("layers", "perceptron")
BIASES = ("label", "node", "none")
WEIGHTS = ("value", "name", "none")
DIRECTIONS = {"right": "LR", "down": "TB", "left": "RL", "up": "BT"}  # and DOT's words for them

# Font sizes
NAME, NUMBER, NOTE, CAPTION, TITLE = 13, 10, 9.5, 11, 13


class Options(NamedTuple):
    """Where one is None, the figure decides."""

    style: str = "layers"
    show_bias: str | None = None
    show_weights: str | None = None
    direction: str = "right"
    theme: str = "light"
    focus: str | None = None
    max_neurons: int | None = None
    digits: int = 3


@dataclass(eq=False)
class Node:
    name: str
    role: str  # input, hidden, output, constant, or dots for the nodes left out
    lines: list[Text] = field(default_factory=list)  # inside it
    notes: list[Text] = field(default_factory=list)  # beside it
    box: Text | None = None  # the activation, where that is drawn apart from the sum
    result: Text | None = None  # at the end of an arrow out of the box
    color: str | None = None
    shade: float | None = None  # its value, from −1 to 1
    faded: bool = False


@dataclass(eq=False)
class Link:
    source: Node
    target: Node
    label: Text | None = None
    weight: float | None = None  # from −1 to 1; None where it is unknown or kept back
    color: str | None = None
    faded: bool = False


@dataclass
class Diagram:
    columns: list[list[Node]]
    links: list[Link]
    captions: list[list[Text]]  # some lines for each column
    title: list[Text]
    footer: list[Text]
    is_crowded: bool
