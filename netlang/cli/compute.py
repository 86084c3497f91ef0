"""`run`, `table` and `check`."""

from typing import Any

import click

from netlang.api.loading import adjusted, load, load_all
from netlang.api.net import Net
from netlang.cli import console, options
from netlang.errors import NetlangError, error, listing
from netlang.files import name_of


@click.command()
@options.reads_a_net
@options.input("The inputs' values: 0,1 or x2=1,x1=0.")
@click.option("--trace", is_flag=True, help="Show the worked solution, a line per neuron.")
@click.option("--data", metavar="PATH", help="Run every row of a data file, and write CSV.")
@click.option("--columns", metavar="NAME,…", help="The columns of --data that hold the inputs.")
@options.text_formats
@options.digits
@options.output
def run(
    net: Net, input: str | None, trace: bool, data: str | None, columns: str | None, **how: Any
) -> None:
    """Compute the outputs for one row of inputs, or for a data file."""
    if data is not None:
        if input is not None or trace:
            raise error("--data goes with neither --input nor --trace", hint="they are for one row")
        console.emit(net.run_data(data, columns=columns), **how)
    elif input is None or columns is not None:
        example = ",".join(["0", "1", "0", "…"][: len(net.inputs)])
        hint = (
            f"give a value for {listing(net.inputs)} as in --input {example}, or a file with --data"
        )
        raise error("--columns needs --data" if columns else "no input is given", hint=hint)
    else:
        console.emit(net.trace(input) if trace else net.evaluate(input), **how)


@click.command()
@options.reads_a_net
@click.option("--all", is_flag=True, help="Add the hidden neurons.")
@options.text_formats
@options.digits
@options.output
def table(net: Net, all: bool, **how: Any) -> None:
    """Print the truth table."""
    console.emit(net.table(all=all), **how)


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@options.digits
@options.adjustments
def check(
    files: tuple[str, ...], digits: int, net: str | None, constant: str, **changes: Any
) -> None:
    """Look for errors, and test every expectation."""
    status = 0
    for file in files:
        try:
            nets = (
                load_all(file, constant=constant)
                if net is None
                else [load(file, net=net, constant=constant)]
            )
            for each in nets:
                label = name_of(file) + (f" ({each.name})" if len(nets) > 1 else "")
                status = max(status, _check(adjusted(each, **changes), label, digits))
        except NetlangError as fault:
            console.tell(fault.diagnostics)
            status = 2
    raise click.exceptions.Exit(status)


def _check(net: Net, label: str, digits: int) -> int:
    console.tell(net.warnings)
    result = net.check()
    console.tell(result.notes())
    console.show(f"{result.details(digits)}{label}: {result.summary}")
    return 0 if result else 1
