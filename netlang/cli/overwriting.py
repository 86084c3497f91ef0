"""What `-o` may replace: of all that a command reads, only a net that loses nothing by it."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from netlang import files
from netlang.api.net import SAVED
from netlang.builder.statements import Call, File
from netlang.errors import error
from netlang.ir.quoting import QUOTED
from netlang.read.formats import Opener, format_of

COMMENTS = {"net": re.compile(r"#|//|/\*"), "yaml": re.compile(r"(^|\s)#")}


def guard(file: str, opener: Opener, options: Mapping[str, Any]) -> None:
    """Refuse an `-o` that would destroy work. `opener` has read FILE and all that it uses."""
    output = options.get("output")
    if not output:
        return
    if files.is_same(output, options.get("data")):
        loss = "the data"
    elif not any(files.is_same(output, path) for path in opener.paths):
        return
    elif files.is_same(output, file) and _writes_a_net(output, options):
        loss = _lost_by_rewriting(output, opener.file(file))
    else:
        loss = "the net"
    if loss:
        hint = f"give another name, as in -o {Path(output).with_stem(Path(output).stem + '-new')}"
        raise error(f"-o would replace {loss} in '{output}'", hint=hint)


def _writes_a_net(output: str, options: Mapping[str, Any]) -> bool:
    """Whether the result is a net, in the format that the name `output` stands for."""
    command = click.get_current_context().info_name
    ending = SAVED.get(Path(output).suffix.lower())
    if ending is None or command not in ("convert", "solve", "train") or options.get("grid"):
        return False
    return options["format"] in (None, ending)


def _lost_by_rewriting(path: str, file: File) -> str:
    """What the file holds that a written net does not, or an empty text."""
    format = SAVED[Path(path).suffix.lower()]
    if format == "onnx":
        return "the model"
    source = files.read_source(path)
    if format_of(source) != format:
        return "the drawing"
    if len(file.definitions) > 1:
        return "all the nets"
    if file.uses or any(isinstance(found, Call) for found in file.definitions[0].statements):
        return "the parts"
    if COMMENTS[format].search(QUOTED.sub('""', source.text)):
        return "the comments"
    return ""
