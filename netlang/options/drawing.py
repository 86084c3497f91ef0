"""The options of `draw`."""

from typing import Any

from netlang.options.kinds import FLAG, NAME, choice, read_later, whole
from netlang.options.record import Options, option


class ThemeOptions(Options):
    theme: str = option(choice("light", "dark", "print"), "print is black and white.", "light")


class StyleOptions(ThemeOptions):
    style: str = option(choice("layers", "perceptron"), "perceptron draws Σ and a box.", "layers")


class DrawOptions(StyleOptions):
    """Where one is None, the figure decides."""

    input: Any = option(
        read_later("ROW"), "Show each neuron's value for these inputs.", repeats=True
    )
    upto: str | None = option(NAME, "Show the values only as far as this neuron or layer.")
    show_bias: str | bool | None = option(
        choice("label", "node", "none", true="label", false="none"), "node draws a constant 1."
    )
    show_weights: str | bool | None = option(
        choice("value", "name", "none", true="value", false="none"),
        "name writes w₁, w₂ … for exercises.",
    )
    direction: str = option(
        choice("right", "down", "left", "up", lr="right", tb="down", rl="left", bt="up"),
        "The way from the inputs to the outputs.",
        "right",
    )
    focus: str | None = option(NAME, "Fade all but this neuron and its inputs.")
    max_neurons: int | None = option(whole(2), "The most to draw of one column.")
    digits: int = option(whole(1, 17), "Digits of rounded numbers.", 3)
    engine: str = option(
        choice("netlang", "graphviz"), "graphviz has its program dot lay the figure out.", "netlang"
    )
    standalone: bool = option(
        FLAG, "Make the TikZ a whole document.", False, hosts=("shell", "python")
    )
