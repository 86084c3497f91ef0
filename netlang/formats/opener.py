"""Which reader a file needs."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePath

from netlang import files
from netlang.errors import NetlangError, Source, Span, choose, error, listing, spelt
from netlang.language.statements import File, Use

FORMATS = ("net", "yaml", "dot")
ENDINGS = {
    **{".net": "net", ".yaml": "yaml", ".yml": "yaml", ".json": "yaml"},
    **{".dot": "dot", ".gv": "dot", ".onnx": "onnx"},
}

_PREAMBLE = r"(?:\s|(?://|#)[^\n]*+|/\*(?s:.*?)\*/)*+"
_FENCED = re.compile(r"(\s*+```[^\n]*\n)(.*\n)```\s*", re.DOTALL)


def format_of(source: Source) -> str:
    """By how the text begins, where that leaves no doubt, and else by the file's ending."""
    if re.match(_PREAMBLE + r"(?i:strict\s+)?(?i:(di)?graph)\b(?! *:)", source.text):
        return "dot"
    if re.match(_PREAMBLE + r"net:\s", source.text):  # YAML, whatever it was saved as
        return "yaml"
    if re.match(_PREAMBLE + r"(net\s+[^\s:]+\s*\{|use\s+\")", source.text):
        return "net"
    if ending := ENDINGS.get(PurePath(source.name).suffix.lower()):
        return "net" if ending == "dot" and re.match(_PREAMBLE + r"net\b", source.text) else ending
    return "yaml" if re.match(_PREAMBLE + r"(---|\{|\"?\w+\"? *:)", source.text) else "net"


def read_text(source: Source, format: str | None = None, constants: Sequence[str] = ()) -> File:
    if fenced := _FENCED.fullmatch(source.text):  # copied from Markdown, with its fence
        source = Source(source.name, fenced[2], source.first_line + fenced[1].count("\n"))
    format = choose(format or format_of(source), FORMATS, "format")
    if format == "dot":
        from netlang.formats.dot import drawing as dot

        found = dot.read(source, constants)
    elif constants:
        hint = "in a net, write a bias: y [bias=…]"
        raise error(f"{spelt('constant')} is for DOT drawings", hint=hint)
    elif format == "yaml":
        from netlang.language import yaml

        found = yaml.read(source)
    else:
        from netlang.language import reader

        found = reader.read(source)
    if not found.definitions:
        hint = "write one, as in: net n { input x; output y; y = step(x - 0.5) }"
        raise error("there is no net here", Span(source, 0, 0), hint)
    return found


class Opener:
    """Reads each file once, and keeps their `paths`. With a `root`, it reads none outside that."""

    def __init__(self, root: files.PathLike | None = None) -> None:
        self.root = root
        self._read: dict[Path, File] = {}
        self.paths: list[Path] = []

    def file(self, path: files.PathLike, constants: Sequence[str] = ()) -> File:
        whole = files.inside(path, self.root)
        if whole not in self._read:
            self.paths.append(whole)
            if ENDINGS.get(whole.suffix.lower()) == "onnx":
                files.require("onnx", "reading ONNX")
                from netlang.formats.onnx import reader as onnx

                self._read[whole] = onnx.read(path)
            else:
                self._read[whole] = read_text(files.read_source(path), None, constants)
        return self._read[whole]

    def used(self, use: Use) -> File:
        path = Path(use.span.source.name).parent / use.path
        try:
            if path.suffix.lower() not in ENDINGS or (path.exists() and not path.is_file()):
                hint = f"its name must end in {listing(list(ENDINGS), most=9, last='or')}"
                raise error(f"'{use.path}' is not a file of nets", hint=hint)
            return self.file(path)
        except OSError as fault:
            raise error(f"cannot read '{use.path}': {fault.strerror}", use.span) from None
        except NetlangError as fault:
            note = (("the file is used here", use.span),)
            placed = (
                d._replace(also=d.also + note) if d.span else d._replace(span=use.span)
                for d in fault.diagnostics
            )
            raise NetlangError(*placed) from None
