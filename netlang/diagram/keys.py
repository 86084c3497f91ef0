"""What each item of a figure stands for, so that it can be named, hidden or clicked."""

from typing import Literal, NamedTuple

Kind = Literal[
    "node", "sum", "total", "activation", "value", "target", "weight", "bias",  # each has a `node`
    "start", "delay",  # so have these; a delay's is the name of the earlier value
    "constant", "dots", "caption", "layer", "matrix",  # each has a `column`
    "title", "footer", "loss", "working",
]  # fmt: skip


class Key(NamedTuple):
    """Items that show one thing, such as an edge and its weight, have equal keys."""

    kind: Kind
    node: str | None = None
    source: str | None = None  # where a weight's edge into the node starts
    column: int | None = None
    is_gradient: bool = False  # the derivative by that thing, which has a colour of its own
