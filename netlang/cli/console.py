"""Results go to standard output or a file; everything else goes to standard error."""

import os
import re
import sys
from collections.abc import Iterable

import click

from netlang.errors import Diagnostic, error
from netlang.report.base import Report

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

    click.echo(text if os.environ.get("NO_COLOR") else _MARKED.sub(paint, text), err=err)


def tell(diagnostics: Iterable[Diagnostic]) -> None:
    if (
        text := "\n\n".join(map(str, diagnostics))
        .replace("\n\nnote:", "\nnote:")
        .replace("\n\nfailed:", "\nfailed:")
    ):
        show(text, err=True)


def write(pieces: Iterable[bytes]) -> None:
    for piece in pieces:
        sys.stdout.buffer.write(piece)
    sys.stdout.buffer.flush()


def refuse_binary(format: str | None) -> None:
    if format in ("png", "pdf", "onnx") and sys.stdout.isatty():
        raise error(f"a terminal cannot show {format.upper()}", hint=f"add -o result.{format}")


def emit(report: Report, output: str | None, format: str | None, digits: int = 4) -> None:
    if output:
        report.save(output, format, digits)
    else:
        refuse_binary(format)
        write(report.pieces(format, digits))
    tell(report.notes())
