"""Which reader a file needs."""

import re
from pathlib import PurePath

from netlang.build.statements import Definition
from netlang.errors import Source, Span, choose, error

FORMATS = ("net", "yaml")
ENDINGS = {".net": "net", ".yaml": "yaml", ".yml": "yaml", ".json": "yaml"}

_PREAMBLE = r"(?:\s|(?://|#)[^\n]*+|/\*(?s:.*?)\*/)*+"


def format_of(source: Source) -> str:
    """By the file's ending, and where that says nothing, by how the text begins."""
    if ending := ENDINGS.get(PurePath(source.name).suffix.lower()):
        return ending
    return "yaml" if re.match(_PREAMBLE + r"(---|\{|\"?\w+\"? *:)", source.text) else "net"


def definitions(source: Source, format: str | None = None) -> list[Definition]:
    if choose(format or format_of(source), FORMATS, "format") == "yaml":
        from netlang.read.yaml import read
    else:
        from netlang.read.net import read
    if found := read(source):
        return found
    raise error("there is no net here", Span(source, 0, 0), "start one with: netlang new 2-2-1")
