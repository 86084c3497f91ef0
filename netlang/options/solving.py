"""The options of `solve`."""

import re
from collections.abc import Sequence
from typing import Any

from netlang.options.data import DataOptions
from netlang.options.kinds import FLAG, NAME, NUMBER, TEXT, Kind, is_flag, is_list, is_number, whole
from netlang.options.record import Options, option


def _is_count(value: Any) -> bool:
    return bool(re.fullmatch(r"auto|none|[0-9]{1,9}", str(value).lower()))


def _count(value: Any) -> int | str:
    word = str(value).lower()
    if word == "none":
        return 0
    return word if word == "auto" else int(word)


def _is_table(value: Any) -> bool:
    if isinstance(value, str):
        return True
    return is_list(value) and all(bit is None or is_flag(bit) or is_number(bit) for bit in value)


class SearchOptions(Options):
    hidden: int | str | None = option(
        Kind("a whole number, or auto", _is_count, _count, placeholder="N|auto"),
        "Add a hidden layer; auto finds the smallest.",
    )
    max_weight: int = option(whole(1, 10_000), "The largest weight to try in a hidden layer.", 16)
    time_limit: float = option(
        NUMBER.where(lambda time: time > 0, "above 0"), "The seconds that a search may take.", 60
    )
    grid: str | None = option(
        TEXT._replace(placeholder="FIRST:LAST:STEP"),
        "Try these values for each unknown, and count what works: -2:2:0.5.",
    )
    least_squares: bool = option(FLAG, "For linear outputs: the best fit, if none is exact.", False)
    trace: bool = option(FLAG, "For linear outputs: work out the normal equations.", False)


class SolveOptions(SearchOptions, DataOptions):
    """For a net."""


class ExerciseOptions(Options):
    """A neuron to be found, in place of a net."""

    formula: str | None = option(TEXT, 'Find a neuron for a formula: "x1 and not x2".')
    table: str | Sequence[int | None] | None = option(
        Kind("a text or a list of bits", _is_table, placeholder="BITS"),
        "Find a neuron for a truth table's outputs: 0110, with ? where either will do.",
    )
    values: str | None = option(
        TEXT, 'The values of the inputs of a formula: 0,1,2 or real or "real(0, 4)".'
    )
    bipolar: bool = option(
        FLAG, "For a formula or table: inputs of −1 and 1, and the activation sign.", False
    )
    no_bias: bool = option(FLAG, "For a formula or table: the neuron has no bias.", False)
    activation: str | None = option(NAME, "The activation of neurons that have none.")


class SolveExerciseOptions(SearchOptions, ExerciseOptions):
    """For a formula or a table."""
