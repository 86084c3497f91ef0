"""The options for getting a net, which go with every command that has one."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any

from netlang.options.kinds import NAME, PATH, SETTINGS, TEXTS, read_later, whole
from netlang.options.record import Options, option


class FileOptions(Options):
    constant: str | Sequence[str] = option(
        read_later("NAME,…"), "Nodes of a DOT drawing that are always 1.", ()
    )
    root: str | PathLike[str] | None = option(
        PATH, "No file outside this folder is read.", hosts=("python",)
    )


class GapOptions(Options):
    activation: str | None = option(NAME, "The activation of neurons that have none.")
    bias: Any = option(read_later("NUMBER"), "The value of biases that are left open.")


class ReadOptions(GapOptions, FileOptions):
    net: str | None = option(NAME, "Which net of the file to use; by default the last.")
    set: str | Mapping[str, Any] | None = option(
        SETTINGS, "Give or override numbers: w0=-0.8,h1.bias=2,y.x1=0.5.", repeats=True
    )
    expect: str | Sequence[str] = option(
        TEXTS, 'Add an expectation: "y = x1 and x2".', (), repeats=True
    )
    unroll: int | None = option(whole(1), "Take a recurrent net as the ordinary net over N steps.")


class TextOptions(ReadOptions):
    format: str | None = option(NAME, "By default, how the text begins tells its format.")


class NewOptions(Options):
    activation: str = option(NAME, "The activation of every neuron.", "sigmoid")
    output_activation: str | None = option(NAME, "The outputs' activation, if it is another.")
