"""Results go to standard output or a file; everything else goes to standard error."""

import errno
import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TextIO

import click

from netlang.cli.flags import Destination
from netlang.errors import Diagnostic, error
from netlang.explain.report import Report

_COLOURS = {"error": "red", "failed": "red", "warning": "yellow", "note": "cyan", "hint": "green"}
_MARKED = re.compile(
    r"^((?:\S.*?: |  )??)(error|failed|warning|note|hint):|^( +\| +)(\^+)$", re.MULTILINE
)


def show(text: str, err: bool = False) -> None:
    """A message, coloured on a terminal. Click takes the colours out again anywhere else."""

    def paint(match: re.Match[str]) -> str:
        if match[2]:
            return match[1] + click.style(f"{match[2]}:", fg=_COLOURS[match[2]], bold=True)
        return match[3] + click.style(match[4], fg="magenta", bold=True)

    try:
        click.echo(text if os.environ.get("NO_COLOR") else _MARKED.sub(paint, text), err=err)
    except OSError as fault:
        _give_up_on(sys.stderr if err else sys.stdout, fault)


def tell(diagnostics: Iterable[Diagnostic]) -> None:
    text = "\n\n".join(map(str, diagnostics))
    if text:  # one-line remarks need no blank line between them
        show(re.sub(r"\n(\n(?:note|failed):)", r"\1", text), err=True)


def write(pieces: Iterable[bytes]) -> bool:
    """False if the reader left early, as `head` does."""
    for piece in pieces:
        try:
            sys.stdout.buffer.write(piece)
            sys.stdout.buffer.flush()
        except OSError as fault:
            _give_up_on(sys.stdout, fault)
            return False
    return True


def _give_up_on(stream: TextIO, fault: OSError) -> None:
    """A closed pipe ends the printing and not the command, whose status is still its answer."""
    if fault.errno not in (errno.EPIPE, errno.EINVAL):  # the second is Windows' word for it
        raise fault
    discard(stream)


def discard(stream: TextIO) -> None:
    """Python would try once more to flush it on the way out, and complain."""
    with suppress(OSError), Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def refuse_binary(format: str | None) -> None:
    if format in ("png", "pdf", "gif", "onnx") and sys.stdout.isatty():
        raise error(f"a terminal cannot show {format.upper()}", hint=f"add -o result.{format}")


def emit(report: Report, output: Destination) -> None:
    if output.path:
        report.save(output.path, output.format, output.digits)
    else:
        refuse_binary(output.format)
        if not write(report.pieces(output.format, output.digits)):
            return  # the notes would count only the rows that were reached
    tell(report.notes())
