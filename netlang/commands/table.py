"""The table of commands, which the command line, `Net`, blocks and the page all read.

A command takes a net and its checked options, and gives a result that can print itself. What only
one command needs is imported where it is used, so that the others start quickly.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from netlang.document.printer import format_names
from netlang.errors import VIEWS, Diagnostic, error, is_in_python, listing, spelt, spelt_command
from netlang.explain.report import Report, with_hint
from netlang.files import Origin
from netlang.ir.network import Network
from netlang.ir.recurrent import require_no_delays
from netlang.options import (
    ARRAY_STYLES,
    CheckOptions,
    DescribeOptions,
    DrawOptions,
    ExerciseOptions,
    GradOptions,
    PlotOptions,
    RunOptions,
    SearchOptions,
    SolveOptions,
    TableOptions,
    TrainOptions,
)
from netlang.records import Keywords, Record

if TYPE_CHECKING:
    from netlang.commands.training import Training
    from netlang.explain.array_description import ArrayDescription
    from netlang.explain.check import Check
    from netlang.explain.description import Description
    from netlang.explain.gradient import Grad
    from netlang.explain.predictions import Predictions
    from netlang.explain.rows import RunResult
    from netlang.explain.solution import Count, Solution
    from netlang.explain.table import TruthTable
    from netlang.figures.arrays.figure import ArrayFigure
    from netlang.figures.diagram.figure import Figure
    from netlang.figures.plots.chart import Chart

Result = TypeVar("Result", bound=Report)

UNREAD = Origin()  # of a net that no file stands behind


@dataclass(frozen=True)
class Command(Generic[Keywords, Record, Result]):
    compute: Callable[[Network, Record], Result]  # whose name and docstring are the command's
    options: type[Record]
    group: str  # its heading in `netlang --help`
    formats: str
    rounds: bool  # whether it takes `digits` for printing
    view: str | None  # what a block calls it under `show`
    reads_claims: Callable[[Record], bool]  # or else a warning about one does not concern it

    def __call__(self, network: Network, options: Record, origin: Origin = UNREAD) -> Result:
        for name in ("data", "test"):
            origin = origin.with_data(getattr(options, name, None))
        return self.compute(network, options).made_from(origin)


COMMANDS: dict[str, Command[..., Any, Any]] = {}


def command(
    group: str,
    options: Callable[Keywords, Record],
    formats: str = format_names(),
    *,
    rounds: bool = True,
    reads_claims: Callable[[Record], bool] = lambda options: True,
) -> Callable[[Callable[[Network, Record], Result]], Command[Keywords, Record, Result]]:
    """Enters a function in the table."""

    def enter(compute: Callable[[Network, Record], Result]) -> Command[Keywords, Record, Result]:
        name, record = compute.__name__, cast(type[Record], options)
        found: Command[Any, Record, Result]
        found = Command(
            compute, record, group, formats, rounds, VIEWS.get(name, name), reads_claims
        )
        COMMANDS[name] = found
        return found

    return enter


@command("Compute", RunOptions, reads_claims=lambda options: False)
def run(network: Network, options: RunOptions) -> "RunResult | Predictions":
    """Compute the outputs for one row, a sequence or a data file."""
    from netlang.explain.rows import run_input, trace_data

    is_worked = options.trace or options.matrix
    if options.data is not None and not is_worked:
        from netlang.explain.predictions import Predictions

        return Predictions(network, options.data, options)
    if options.data is not None:
        if not options.matrix and not network.delays:
            message = f"{spelt('trace', True)} alone is for one row, and not for {spelt('data')}"
            hint = f"add {spelt('matrix', True)}, to have the rows as the columns of a matrix"
            raise error(message, hint=hint)
        return trace_data(network, options.data, options)
    if options.input is None and not (network.has_arrays and not network.delays):
        row = ",".join(["0", "1", "0", "…"][: len(network.inputs)])
        example = spelt("input", f"{row}; {row}" if network.delays else row)
        inputs = listing([network.called(name) for name in network.input_names])
        hint = f"give a value for {inputs} as in {example}, or a file with {spelt('data')}"
        raise error("no input is given", hint=hint)
    return run_input(network, options.input, options.trace, options.matrix)


@command("Compute", TableOptions)
def table(network: Network, options: TableOptions) -> "TruthTable":
    """Print the truth table."""
    from netlang.engine.forward import Program
    from netlang.explain.table import TruthTable

    _refuse_arrays(network, "has no truth table", "run", "gives its value on one input")
    return TruthTable(Program(network), options.all)


@command("Compute", CheckOptions, "text csv json")
def check(network: Network, options: CheckOptions) -> "Check":
    """Test every expectation, or mark answers."""
    from netlang.claims.check import verdicts
    from netlang.explain.check import Check

    return Check(network, verdicts(network, options.time_limit), options.allow_sketches)


@command("Explain", DescribeOptions, reads_claims=lambda options: False)
def describe(network: Network, options: DescribeOptions) -> "Description | ArrayDescription":
    """Say what a net is: its size, its equations, and the function that it computes."""
    from netlang.explain.description import Description

    if network.has_arrays:
        from netlang.explain.array_description import ArrayDescription

        return ArrayDescription(network)
    return Description(network, options.matrix)


@command("Explain", GradOptions)
def grad(network: Network, options: GradOptions) -> "Grad":
    """Work out the gradient of an output or of the loss, by the chain rule."""
    from netlang.explain.gradient import Grad, asked

    require_no_delays(network)
    return Grad(*asked(network, options), options.trace, options.matrix)


@command(
    "Draw",
    DrawOptions,
    "dot svg png pdf tex gif",
    rounds=False,
    reads_claims=lambda options: options.grad and options.input is None,
)
def draw(network: Network, options: DrawOptions) -> "Figure | ArrayFigure":
    """Draw the net's diagram."""
    from netlang.figures.diagram.figure import Figure, as_drawn

    if network.has_arrays or options.style in ARRAY_STYLES:
        from netlang.figures.arrays.figure import ArrayFigure, ArrayReveal

        return (ArrayReveal if options.reveal else ArrayFigure)(*as_drawn(network, options))
    if not options.reveal:
        return Figure(*as_drawn(network, options))
    from netlang.figures.diagram.reveal import Reveal

    return Reveal(*as_drawn(network, options))


@command("Draw", PlotOptions, "svg png pdf pgf", rounds=False)
def plot(network: Network, options: PlotOptions) -> "Chart":
    """Plot the regions and lines, the activations, or the loss."""
    from netlang.figures.plots.plot import plot

    if not options.is_of_functions:
        _refuse_arrays(network, "has no plane to plot over", "draw", "shows its arrays")
    require_no_delays(network)
    return plot(network, options)


@command("Find the weights", SolveOptions, format_names(but="csv"), rounds=False)
def solve(network: Network, options: SolveOptions) -> "Solution[Network] | Count":
    """Find the unknown weights, or prove that there are none."""
    from netlang.explain.solution import reported
    from netlang.learn.solve import solve_net

    _refuse_arrays(network, "has no neurons to solve for", "train", "finds its numbers")
    return reported(solve_net(network, options))


@command("Find the weights", TrainOptions, format_names(but="json"))
def train(network: Network, options: TrainOptions) -> "Training[Network]":
    """Learn the weights, by the perceptron rule or by backpropagation."""
    from netlang.commands.training import Training
    from netlang.learn.train import train_in_time

    # What is said before the start joins the result's notes, unless `announce` takes it.
    said: list[Diagnostic] = []
    run = train_in_time(network, options.replace(announce=options.announce or said.extend))
    if is_in_python():  # advice must reach a caller who only ever looks at the score
        for advice in (each for each in said if each.hint):
            warnings.warn(with_hint(advice), UserWarning, stacklevel=5)
    return Training(run, run.result).noting(said)


def _refuse_arrays(network: Network, why: str, other: str, does: str) -> None:
    if network.has_arrays:
        raise error(f"a net of arrays {why}", hint=f"{spelt_command(other)} {does}")


# Two commands can do without a net.


def plot_functions(options: PlotOptions) -> "Chart":
    from netlang.figures.plots.plot import plot

    return plot(None, options)


def solve_exercise(asked: ExerciseOptions, options: SearchOptions) -> "Solution[Network] | Count":
    from netlang.explain.solution import reported
    from netlang.learn.solve import exercise, solve_rows

    return reported(solve_rows(*exercise(asked), options))
