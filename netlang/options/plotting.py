"""The options of `plot`."""

from collections.abc import Mapping, Sequence
from typing import Any

from netlang.options.data import DataOptions
from netlang.options.drawing import ThemeOptions
from netlang.options.kinds import NAME, choice, read_later
from netlang.options.record import option


class PlotOptions(DataOptions, ThemeOptions):
    axes: str | Sequence[str] | None = option(
        read_later("NAME,NAME"), "The inputs to plot over; by default the first two."
    )
    at: str | Mapping[str, Any] | None = option(
        read_later("NAME=VALUE,…"), "The values of the other inputs."
    )
    space: str = option(choice("input", "hidden"), "hidden plots over two hidden neurons.", "input")
    neuron: str | None = option(NAME, "Whose regions to show; by default the outputs'.")
