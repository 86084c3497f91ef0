"""Of all the files that were read, a net may replace only its own, and only if nothing is lost."""

import re
from pathlib import Path

from netlang import files
from netlang.errors import NetlangError
from netlang.ir.quoting import QUOTED
from netlang.read.formats import format_of, read_text

SAVED = {".net": "net", ".yaml": "yaml", ".yml": "yaml", ".onnx": "onnx", ".py": "python"}
COMMENTS = {"net": re.compile(r"#|//|/\*"), "yaml": re.compile(r"(^|\s)#")}


def guard(origin: files.Origin, path: files.PathLike, format: str | None) -> None:
    """Refuse to save a net where that would destroy work."""
    ending = SAVED.get(Path(path).suffix.lower())
    if ending and format in (None, ending) and origin.own and files.is_same(path, origin.own):
        origin.guard(path, _lost_by_rewriting(origin.own, ending))
    else:
        origin.guard(path)


def _lost_by_rewriting(path: Path, format: str) -> str | None:
    """What the file holds that a written net does not. It may have been edited since the load."""
    if format == "onnx":
        return "the model"
    try:
        source = files.read_source(path)
        if format_of(source) != format:
            return "the drawing"
        file = read_text(source)
    except NetlangError:
        return "the text"
    if len(file.definitions) > 1:
        return "all the nets"
    if file.uses:
        return "the parts"
    if COMMENTS[format].search(QUOTED.sub('""', source.text)):
        return "the comments"
    return None
