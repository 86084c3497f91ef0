"""`check`."""

import glob
import sys
from typing import Any

import click

from netlang.api.loading import adjusted, load, load_all
from netlang.api.net import Net
from netlang.cli import console, options
from netlang.errors import NetlangError
from netlang.files import name_of


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--allow-sketches", is_flag=True, help="Pass a sketch whose expectations cannot be tested."
)
@options.digits
@options.adjustments
def check(
    files: tuple[str, ...],
    allow_sketches: bool,
    digits: int,
    net: str | None,
    constant: str,
    **changes: Any,
) -> None:
    """Look for errors, and test every expectation."""
    status = 0
    for file in _expanded(files):
        try:
            nets = (
                load_all(file, constant=constant)
                if net is None
                else [load(file, net=net, constant=constant)]
            )
            for each in nets:
                label = name_of(file) + (f" ({each.name})" if len(nets) > 1 else "")
                status = max(
                    status, _check(adjusted(each, **changes), label, allow_sketches, digits)
                )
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


def _check(net: Net, label: str, allow_sketches: bool, digits: int) -> int:
    console.tell(net.warnings)
    result = net.check(allow_sketches=allow_sketches)
    console.tell(result.notes())
    console.show(f"{result.details(digits)}{label}: {result.summary}")
    return 0 if result else 1
