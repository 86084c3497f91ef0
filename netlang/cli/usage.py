"""A command line whose values lack their options, written as it should be."""

import re
import shlex
from pathlib import Path

import click

from netlang.document.printable import endings

ROW = re.compile(r"[(\[]?[-+−]?\.?[0-9][-+−0-9.,e/ ]*[)\]]?")
DATA_ENDINGS = (".csv", ".tsv", ".txt", ".data")
RESULT_ENDINGS = {*endings(), ".svg", ".png", ".pdf", ".net", ".yaml", ".onnx", ".dot"} - {
    *DATA_ENDINGS
}


def corrected(context: click.Context | None, arguments: list[str]) -> str | None:
    """`netlang run and.net --input 1,1` for `run and.net 1,1`, or None if that is not the slip."""
    if context is None or context.parent is None:
        return None
    command = context.command
    lenient = command.make_context(
        context.info_name, [*arguments], resilient_parsing=True, ignore_unknown_options=True
    )
    strays = lenient.args
    if not strays:
        return None
    kept = [*arguments]
    for stray in reversed(strays):
        if stray not in kept:
            return None
        del kept[max(i for i, word in enumerate(kept) if word == stray)]
    if context.info_name == "new" and all(word.isdigit() for word in (*kept, *strays)):
        return f"{context.command_path} {'-'.join(arguments)}"
    flags = [flag for parameter in command.params for flag in parameter.opts]
    flag = _flag_for(strays, flags)
    if flag not in flags:
        return None
    if flag in kept[:-1]:  # as in `--input 1 1`
        at = kept.index(flag)
        strays = [kept[at + 1], *strays]
        del kept[at : at + 2]
    value = ",".join(word.strip(",") for word in strays)
    return f"{context.command_path} {shlex.join([*kept, flag, value])}"


def _flag_for(strays: list[str], flags: list[str]) -> str | None:
    if all(map(ROW.fullmatch, strays)):
        return "--input"
    if all(re.match(r"[\w.]+=", word) for word in strays):
        is_row = "--input" in flags and not any(re.match(r"\w+\.", word) for word in strays)
        return "--input" if is_row else "--set"
    if len(strays) > 1:
        return None
    path = Path(strays[0])
    if path.is_file():
        return "--data" if path.suffix.lower() in DATA_ENDINGS else None
    return "-o" if path.suffix.lower() in RESULT_ENDINGS else None
