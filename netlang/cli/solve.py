"""`solve`."""

from pathlib import Path

import click

from netlang.api import loading
from netlang.api.net import SAVED
from netlang.cli import console, flags
from netlang.cli.flags import Output
from netlang.cli.opening import read_net
from netlang.document.printable import format_names
from netlang.errors import error
from netlang.options.data import DataOptions
from netlang.options.hosts import spelt
from netlang.options.reading import ReadOptions
from netlang.options.solving import ExerciseOptions, SearchOptions, SolveOptions


@flags.command(
    flags.file(required=False),
    exercise=ExerciseOptions,
    options=SolveOptions,
    reading=ReadOptions,
    formats=format_names(but="csv"),
)
def solve(
    file: str | None,
    exercise: ExerciseOptions,
    options: SolveOptions,
    reading: ReadOptions,
    output: Output,
) -> None:
    """Find the unknown weights, or prove that there are none."""
    if file is None:
        _refuse(reading.changed() + DataOptions.among(vars(options)).changed(), "needs a FILE")
        result = loading.solve(**vars(exercise), **vars(SearchOptions.among(vars(options))))
    else:
        _refuse(exercise.changed(), "does not go with a FILE, which says that for itself")
        net = read_net(file, reading, output, options.data, is_net=not options.grid)
        result = net.solve(**vars(options))
    if output.path and Path(output.path).suffix.lower() in SAVED and not output.format:
        found = getattr(result, "net", None)
        if found and result:
            found.save(output.path)
            if options.trace:
                console.emit(result, output._replace(path=None))
            else:
                console.tell(result.notes())
            return
        output = output._replace(path=None)  # with no proved net, the file stays as it is
    console.emit(result, output)
    raise click.exceptions.Exit(0 if result else 1)


def _refuse(names: list[str], why: str) -> None:
    odd = [name for name in names if name != "activation"]  # which suits a file and a formula
    if odd:
        raise error(f"{spelt(odd[0])} {why}", hint="see 'netlang solve --help'")
