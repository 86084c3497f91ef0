"""The options of `plot`."""

from collections.abc import Mapping, Sequence
from typing import Any

from netlang.errors import error
from netlang.maths.numbers import to_float
from netlang.options.data import DataOptions
from netlang.options.drawing import ThemeOptions
from netlang.options.hosts import spelt
from netlang.options.kinds import FLAG, NAME, choice, is_list, read_later
from netlang.options.record import option
from netlang.options.training import TrainOptions
from netlang.read.options import number

Range = tuple[float, float]
_OF_TRAINING = ("rate", "steps", "epochs", "seed", "update", "momentum", "batch", "shuffle")
_OF_FUNCTIONS = ("function", "derivative", "range", "input", *ThemeOptions.declared)
_train: dict[str, Any] = TrainOptions.declared


def _ranges(given: Any) -> tuple[Range, ...]:
    """`-5..5` or `-5..5,0..1`; or a pair, or two."""
    if given is None:
        return ()
    if isinstance(given, str):
        given = [part.split("..") if ".." in given else part for part in given.split(",")]
    pairs = list(given) if is_list(given) else [given]
    if not pairs or isinstance(pairs[0], str) or not is_list(pairs[0]):
        pairs = [pairs]
    hint = "write low..high, as in -5..5, or one for each axis, as in -5..5,0..1"
    if len(pairs) > 2 or not all(is_list(pair) and len(pair) == 2 for pair in pairs):
        raise error("this is not a range", hint=hint)
    ends = [[to_float(number(end, spelt("range"))) for end in pair] for pair in pairs]
    if not all(1e-9 * max(abs(low), 1e-90) < high - low < 1e100 for low, high in ends):
        raise error("this range is empty, or too wide to plot", hint=hint)
    return tuple((low, high) for low, high in ends)


class PlotOptions(DataOptions, ThemeOptions):
    axes: str | Sequence[str] | None = option(
        read_later("NAME,NAME"), "The inputs or weights to plot over; by default the first two."
    )
    at: str | Mapping[str, Any] | None = option(
        read_later("NAME=VALUE,…"), "The values of the inputs that are on no axis."
    )
    space: str = option(
        choice("input", "hidden", "weights"),
        "hidden plots over two hidden neurons; weights plots the loss, and the path of training.",
        "input",
    )
    neuron: str | None = option(NAME, "Show this neuron's regions; by default the outputs'.")
    range: Any = option(read_later("LOW..HIGH"), "What to show of the axes: -5..5, or -5..5,0..1.")
    input: Any = option(read_later("ROW"), "Mark this row of inputs.")
    function: str | Sequence[str] | bool | None = option(
        read_later("[NAME,…]")._replace(may_be_bare=True),
        "Plot these activations; by default the net's.",
    )
    derivative: bool = option(FLAG, "Plot the activations with their derivatives.", False)
    loss: str | None = _train["loss"]
    rate: Any = _train["rate"]
    steps: int | None = _train["steps"]
    epochs: int | None = _train["epochs"]
    seed: int = _train["seed"]
    update: str | None = _train["update"]
    momentum: float | None = _train["momentum"]
    batch: int | None = _train["batch"]
    shuffle: bool | None = _train["shuffle"]

    @property
    def is_of_functions(self) -> bool:
        return self.function is not None or self.derivative

    def training(self) -> dict[str, Any]:
        """Those of `train`'s options that are given."""
        return {name: getattr(self, name) for name in self.changed() if name in _OF_TRAINING}

    def ranges(self, usual: list[Range]) -> list[Range]:
        """Of the axes, with those that are given in place of the usual ones."""
        given = _ranges(self.range)
        return [*given, *usual[len(given) :]][: len(usual)]

    def plane_ranges(self, usual: list[Range]) -> list[Range]:
        """One range serves both axes of a plane."""
        given = _ranges(self.range)
        return [given[0]] * len(usual) if len(given) == 1 else self.ranges(usual)

    def refuse_unused(self) -> None:
        """Refuses those that are for another kind of plot."""
        for name in self.changed():
            if self.is_of_functions and name not in _OF_FUNCTIONS:
                raise error(f"a plot of functions takes no {spelt(name)}", hint="leave it out")
            if self.space == "weights" and name in ("at", "neuron", "input"):
                hint = f"leave it out; {spelt('set')} gives the other numbers their values"
                raise error(f"a plot of the loss takes no {spelt(name)}", hint=hint)
            if self.space != "weights" and name in ("loss", *_OF_TRAINING):
                hint = f"add {spelt('space', 'weights')}"
                raise error(f"{spelt(name)} is for a plot of the loss", hint=hint)
