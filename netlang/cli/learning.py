"""`solve` and `train`."""

from pathlib import Path
from typing import Any

import click

from netlang.api.loading import load
from netlang.api.net import SAVED
from netlang.cli import console, options
from netlang.errors import error


@click.command()
@click.argument("file", required=False)
@click.option("--formula", metavar="TEXT", help='In place of FILE: "x1 and not x2".')
@click.option("--table", metavar="BITS", help="In place of FILE: 0110, with ? for an open row.")
@click.option(
    "--bipolar", is_flag=True, help="For a formula or table: inputs of −1 and 1, and sign."
)
@click.option("--no-bias", is_flag=True, help="For a formula or table: the neuron has no bias.")
@click.option("--hidden", metavar="N|auto", help="Add a hidden layer; auto finds the smallest.")
@click.option("--max-weight", default=16, show_default=True, help="Bounds a hidden layer's search.")
@click.option(
    "--time-limit", metavar="SECONDS", default=60.0, show_default=True, help="For the search."
)
@click.option("--grid", metavar="FIRST:LAST:STEP", help="Count the settings on a grid that work.")
@options.formats("text", "json", "markdown", "latex")
@options.output
@options.adjustments
def solve(file: str | None, output: str | None, format: str | None, **how: Any) -> None:
    """Find the unknown weights, or prove that there are none."""
    from netlang.api import solving

    reading = {name: how.pop(name) for name in options.LOADING}
    exercise = {name: how.pop(name) for name in ("formula", "table", "bipolar", "no_bias")}
    if file is None:
        activation = reading.pop("activation")
        _refuse(reading, "needs a FILE")
        result = solving.solve(activation=activation, **exercise, **how)
    else:
        _refuse(exercise, "does not go with a FILE, which says that for itself")
        net = load(file, **reading)
        console.tell(net.warnings)
        result = net.solve(**how)
    if output and Path(output).suffix.lower() in SAVED and not format:
        if found := getattr(result, "net", None):
            found.save(output)
            return console.tell(result.notes())
        output = None  # a proof is no net, so the file stays as it is
    console.emit(result, output, format)
    raise click.exceptions.Exit(0 if result else 1)


def _refuse(given: dict[str, Any], why: str) -> None:
    for name in (name for name, value in given.items() if value):
        raise error(f"--{name.replace('_', '-')} {why}", hint="see 'netlang solve --help'")
