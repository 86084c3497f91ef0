"""The options of `run`, `table`, `check` and `describe`."""

from typing import Any

from netlang.errors import error
from netlang.options.data import ColumnOptions
from netlang.options.hosts import spelt
from netlang.options.kinds import FLAG, NUMBER, PATH, read_later, whole
from netlang.options.record import Options, option


class RoundingOptions(Options):
    digits: int = option(whole(0, 1000), "Decimal places of rounded values.", 4)


class RowOptions(Options):
    input: Any = option(
        read_later("ROW"),
        "The inputs' values: 0,1 or x2=1,x1=0. Put ; between steps.",
        repeats=True,
    )


class MatrixOptions(Options):
    matrix: bool = option(FLAG, "Show the worked solution by layers, as matrices.", False)


class DataTraceOptions(ColumnOptions, MatrixOptions):
    """Only a recurrent net's trace of data can do without matrices."""


class RunOptions(DataTraceOptions, RowOptions):
    """In Python these choose a method: `evaluate`, `trace`, `run_data` or `trace_data`."""

    data: str | None = option(PATH, "Run every row of a data file, and write CSV.")
    trace: bool = option(FLAG, "Show the worked solution, a line per neuron.", False)

    def refuse_conflicts(self) -> None:
        if self.data is not None and self.input is not None:
            message = f"{spelt('data')} does not go with {spelt('input')}"
            raise error(message, hint="give one row, or a file of rows")
        if self.data is None and (self.columns is not None or self.skip_incomplete):
            given = spelt("skip_incomplete", True) if self.skip_incomplete else spelt("columns")
            hint = f"name a file: {spelt('data', 'rows.csv')}"
            raise error(f"{given} needs {spelt('data')}", hint=hint)


class DescribeOptions(Options):
    matrix: bool = option(FLAG, "Show each layer's W and b in place of the equations.", False)


class TableOptions(Options):
    all: bool = option(FLAG, "Add the hidden neurons.", False)


class CheckOptions(Options):
    allow_sketches: bool = option(FLAG, "Pass a sketch whose expectations cannot be tested.", False)
    time_limit: float = option(
        NUMBER.where(lambda time: time > 0, "above 0"),
        "The seconds that each proof about real inputs may take; in marking, each answer (10).",
        60,
    )
    against: Any = option(
        read_later("REFERENCE"),
        "Mark each net: does it compute what this one does?",
        hosts=("shell", "python"),
    )

    @property
    def seconds_for_an_answer(self) -> float:
        """A whole class waits on each answer, so unless a limit is given it is a shorter one."""
        return self.time_limit if "time_limit" in self.changed() else 10

    def refuse_conflicts(self) -> None:
        if self.allow_sketches and self.against is not None:
            message = f"{spelt('allow_sketches', True)} does not go with {spelt('against')}"
            raise error(message, hint="a sketch computes nothing, so it cannot be right")
