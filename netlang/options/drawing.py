"""The options of `draw`."""

import re
from typing import Any

from netlang.colors import rgb
from netlang.errors import error
from netlang.options.hosts import spelt
from netlang.options.kinds import FLAG, LIST, NAME, TEXT, Kind, choice, is_number, read_later, whole
from netlang.options.record import Options, option

OF_GRADIENTS = "target", "of", "loss", "symbolic"  # the options that are those of `grad`
POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1}


def _points(length: Any) -> float | None:
    """A text needs its unit. A number, in Python, is in points."""
    if is_number(length):
        return float(length)
    found = re.fullmatch(r"(\d+\.?\d*|\.\d+) *(cm|mm|in|pt)", str(length).strip().lower())
    return float(found[1]) * POINTS[found[2]] if found else None


LENGTH = Kind(
    "a length such as 12cm, 4in or 300pt,",
    accepts=lambda length: _points(length) is not None,
    convert=_points,
    placeholder="LENGTH",
).where(lambda points: 2 * POINTS["cm"] <= points <= 500 * POINTS["cm"], "from 2cm to 500cm")
BACKGROUND = Kind(
    "none, or a colour such as ivory or #f4f1e8",
    accepts=lambda word: isinstance(word, str) and (word.lower() == "none" or bool(rgb(word))),
    convert=str.lower,
    placeholder="COLOUR",
)


class ThemeOptions(Options):
    theme: str = option(
        choice("light", "dark", "print"), "The colours; print is black and white.", "light"
    )


class StyleOptions(ThemeOptions):
    style: str = option(
        choice("layers", "perceptron", "blocks"),
        "layers draws a circle for each neuron; perceptron, Σ and a box; blocks, a box per layer.",
        "layers",
    )


class DrawOptions(StyleOptions):
    """Where one is None, the figure decides."""

    input: Any = option(
        read_later("ROW"), "Show each neuron's value for these inputs.", repeats=True
    )
    upto: str | None = option(NAME, "Show the values only as far as this neuron or layer.")
    grad: bool = option(FLAG, "Show the gradient at each node and weight.", False)
    target: Any = option(read_later("ROW"), "Show the loss's gradient for these targets.")
    of: str | None = option(NAME, "The node to differentiate; by default the output.")
    loss: str | None = option(
        TEXT._replace(placeholder="LOSS"), 'squared, cross-entropy or a formula: "(t - o)^2".'
    )
    symbolic: bool = option(FLAG, "Show the gradients' names; needs no weights.", False)
    reveal: bool = option(FLAG, "Make a frame for each step, with its line of working.", False)
    show_bias: str | bool | None = option(
        choice("label", "node", "none", true="label", false="none"),
        "label writes it beside the neuron; node draws it as a weight from a constant 1.",
    )
    show_weights: str | bool | None = option(
        choice("value", "name", "matrix", "none", true="value", false="none"),
        "name writes w₁, w₂ … for exercises; matrix writes W⁽¹⁾ between two layers.",
    )
    direction: str = option(
        choice("right", "down", "left", "up", lr="right", tb="down", rl="left", bt="up"),
        "The way from the inputs to the outputs.",
        "right",
    )
    focus: Any = option(
        LIST._replace(placeholder="NAMES"),
        "Fade all but these neurons or layers, and their inputs.",
        repeats=True,
    )
    width: Any = option(LENGTH, "Lay the figure out for this width: 12cm, 4in or 300pt.")
    background: str | None = option(
        BACKGROUND, "A colour, or none for a transparent one; by default the theme's."
    )
    max_neurons: int | None = option(whole(2), "Draw at most this many neurons of a layer.")
    digits: int = option(whole(1, 17), "Digits of rounded numbers.", 3)
    engine: str = option(
        choice("netlang", "graphviz"),
        "What lays the figure out; graphviz needs the program dot.",
        "netlang",
    )
    standalone: bool = option(
        FLAG, "Make the TikZ (.tex) a whole LaTeX document.", False, hosts=("shell", "python")
    )

    def refuse_conflicts(self) -> None:
        changed = self.changed()
        for name in ("grad", "reveal"):
            if name in changed and self.style == "blocks":
                message = f"{spelt(name, True)} needs each neuron, and blocks show only layers"
                raise error(message, hint=f"leave out {spelt('style', 'blocks')}")
            if name in changed and self.engine == "graphviz":
                message = f"{spelt(name, True)} needs netlang's own layout"
                raise error(message, hint=f"leave out {spelt('engine', 'graphviz')}")
        if self.grad and self.upto is not None and (self.reveal or not self.symbolic):
            message = f"gradients need every value, so they cannot stop at '{self.upto}'"
            hint = f"leave out {spelt('upto', self.upto)}; {spelt('reveal', True)} shows each step"
            raise error(message, hint=hint)
