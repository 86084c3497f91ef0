"""`run` and `table`."""

from typing import Any

import click

from netlang.api.net import Net
from netlang.cli import console, options
from netlang.errors import error, listing


@click.command()
@options.reads_a_net
@options.input("The inputs' values: 0,1 or x2=1,x1=0.")
@click.option("--trace", is_flag=True, help="Show the worked solution, a line per neuron.")
@click.option("--data", metavar="PATH", help="Run every row of a data file, and write CSV.")
@click.option("--columns", metavar="NAME,…", help="The columns of --data that hold the inputs.")
@options.skip_incomplete
@options.text_formats
@options.digits
@options.output
def run(
    net: Net,
    input: str | None,
    trace: bool,
    data: str | None,
    columns: str | None,
    skip_incomplete: bool,
    **how: Any,
) -> None:
    """Compute the outputs for one row of inputs, or for a data file."""
    if data is not None:
        if input is not None or trace:
            raise error("--data goes with neither --input nor --trace", hint="they are for one row")
        console.emit(net.run_data(data, columns=columns, skip_incomplete=skip_incomplete), **how)
    elif columns is not None or skip_incomplete:
        option = "--skip-incomplete" if skip_incomplete else "--columns"
        raise error(f"{option} needs --data", hint="name a file: --data rows.csv")
    elif input is None:
        example = ",".join(["0", "1", "0", "…"][: len(net.inputs)])
        inputs = listing([net.network.called(name) for name in net.inputs])
        hint = f"give a value for {inputs} as in --input {example}, or a file with --data"
        raise error("no input is given", hint=hint)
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
