"""`run` and `table`."""

from netlang.cli import console, flags
from netlang.cli.flags import Output
from netlang.cli.opening import read_net
from netlang.document.printable import format_names
from netlang.errors import error, listing
from netlang.options.computing import RunOptions, TableOptions
from netlang.options.data import ColumnOptions
from netlang.options.reading import ReadOptions
from netlang.report.base import Report

FORMATS = format_names()


@flags.command(flags.file(), options=RunOptions, reading=ReadOptions, rounds=True, formats=FORMATS)
def run(file: str, options: RunOptions, reading: ReadOptions, output: Output) -> None:
    """Compute the outputs for one row, a sequence or a data file."""
    net = read_net(file, reading, output, options.data, reads_claims=False)
    result: Report
    if options.data is not None:
        if options.input is not None:
            raise error("--data does not go with --input", hint="give one row, or a file of rows")
        if options.trace and not options.matrix and not net.network.delays:
            hint = "add --matrix, to have the rows as the columns of a matrix"
            raise error("--trace alone is for one row, and not for --data", hint=hint)
        columns = vars(ColumnOptions.among(vars(options)))
        if options.trace or options.matrix:
            result = net.trace_data(options.data, matrix=options.matrix, **columns)
        else:
            result = net.run_data(options.data, **columns)
    elif options.columns is not None or options.skip_incomplete:
        flag = "--skip-incomplete" if options.skip_incomplete else "--columns"
        raise error(f"{flag} needs --data", hint="name a file: --data rows.csv")
    elif options.input is None:
        example = ",".join(["0", "1", "0", "…"][: len(net.inputs)])
        if net.network.delays:
            example = f'"{example}; {example}"'
        inputs = listing([net.network.called(name) for name in net.inputs])
        hint = f"give a value for {inputs} as in --input {example}, or a file with --data"
        raise error("no input is given", hint=hint)
    elif options.trace or options.matrix:
        result = net.trace(options.input, matrix=options.matrix)
    else:
        result = net.evaluate(options.input)
    console.emit(result, output)


@flags.command(
    flags.file(), options=TableOptions, reading=ReadOptions, rounds=True, formats=FORMATS
)
def table(file: str, options: TableOptions, reading: ReadOptions, output: Output) -> None:
    """Print the truth table."""
    console.emit(read_net(file, reading, output).table(**vars(options)), output)
