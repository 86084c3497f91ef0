"""Reads a command's FILE. Of all that is read, `-o` may replace only a net that loses nothing."""

import re
from pathlib import Path

from netlang import files
from netlang.api.loading import opened
from netlang.api.net import SAVED, Net
from netlang.api.sequences import ClaimRemark
from netlang.builder.statements import File
from netlang.cli import console
from netlang.cli.flags import Output
from netlang.errors import error
from netlang.ir.quoting import QUOTED
from netlang.options.reading import ReadOptions
from netlang.read.formats import Opener, format_of

COMMENTS = {"net": re.compile(r"#|//|/\*"), "yaml": re.compile(r"(^|\s)#")}


def read_net(
    file: str,
    reading: ReadOptions,
    output: Output,
    data: str | None = None,
    is_net: bool = False,
    reads_claims: bool = True,
) -> Net:
    """`is_net` says that the command's result is a net."""
    opener = Opener()
    net = opened(opener, file, reading)
    guard(file, opener, output, data, is_net)
    console.tell([x for x in net.warnings if reads_claims or not isinstance(x, ClaimRemark)])
    return net


def guard(file: str, opener: Opener, output: Output, data: str | None, is_net: bool) -> None:
    """Refuse an `-o` that would destroy work. `opener` has read FILE and all that it uses."""
    if not output.path:
        return
    path = Path(output.path)
    ending = SAVED.get(path.suffix.lower())
    if files.is_same(path, data):
        loss = "the data"
    elif not any(files.is_same(path, read) for read in opener.paths):
        return
    elif files.is_same(path, file) and is_net and ending and output.format in (None, ending):
        loss = _lost_by_rewriting(output.path, ending, opener.file(file))
    else:
        loss = "the net"
    if loss:
        hint = f"give another name, as in -o {path.with_stem(path.stem + '-new')}"
        raise error(f"-o would replace {loss} in '{output.path}'", hint=hint)


def _lost_by_rewriting(path: str, format: str, file: File) -> str:
    """What the file holds that a written net does not, or an empty text."""
    if format == "onnx":
        return "the model"
    source = files.read_source(path)
    if format_of(source) != format:
        return "the drawing"
    if len(file.definitions) > 1:
        return "all the nets"
    if file.uses:
        return "the parts"
    if COMMENTS[format].search(QUOTED.sub('""', source.text)):
        return "the comments"
    return ""
