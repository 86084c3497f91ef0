"""`check`."""

import glob
import sys

import click

from netlang.api.loading import adjusted, all_opened, opened
from netlang.cli import console, flags
from netlang.cli.flags import Output
from netlang.errors import NetlangError, error
from netlang.files import name_of
from netlang.options.computing import CheckOptions
from netlang.options.reading import ReadOptions
from netlang.read.formats import Opener


@flags.command(
    click.Argument(["files"], metavar="FILE...", nargs=-1, required=True),
    options=CheckOptions,
    reading=ReadOptions,
    rounds=True,
    formats="text csv json",
)
def check(
    files: tuple[str, ...], options: CheckOptions, reading: ReadOptions, output: Output
) -> None:
    """Test every expectation, or mark answers."""
    if options.against is not None:
        from netlang.cli.marking import all_right

        is_right = all_right(_expanded(files), options, reading, output)
        raise click.exceptions.Exit(0 if is_right else 1)
    if output.path or output.format not in (None, "text"):
        raise error("--format and -o are for marks", hint="add --against reference.net")
    status = 0
    for file in _expanded(files):
        try:
            if not _holds(file, options, reading, output.digits):
                status = max(status, 1)
        except NetlangError as fault:
            console.tell(fault.diagnostics)
            status = 2
    raise click.exceptions.Exit(status)


def _expanded(patterns: tuple[str, ...]) -> list[str]:
    """The shells of Windows leave `*.net` to the program."""
    if sys.platform != "win32":
        return list(patterns)
    found = []
    for pattern in patterns:
        is_pattern = "*" in pattern or "?" in pattern
        matches = sorted(glob.glob(pattern)) if is_pattern else []  # noqa: PTH207
        found += matches or [pattern]
    return found


def _holds(file: str, options: CheckOptions, reading: ReadOptions, digits: int) -> bool:
    if reading.net is None:
        nets = all_opened(Opener(), file, reading)
    else:
        nets = [opened(Opener(), file, ReadOptions(net=reading.net, constant=reading.constant))]
    results = []
    for written in nets:
        net = adjusted(written, reading)
        console.tell(net.warnings)
        result = net.check(**vars(options))
        console.tell(result.notes())
        label = f"{name_of(file)} ({net.name})" if len(nets) > 1 else name_of(file)
        console.show(f"{result.details(digits)}{label}: {result.summary}")
        results.append(result)
    return all(results)
