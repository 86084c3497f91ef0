"""The files that a page carries, and the session that answers it in the browser."""

import json
import posixpath
import re
from functools import cache
from pathlib import PurePath
from typing import Any, TypedDict

from netlang import files
from netlang.builder.statements import File, Use
from netlang.errors import Source, error, one_of
from netlang.options.drawing import StyleOptions
from netlang.options.teaching import SOLUTION_LINE
from netlang.page.session import Session
from netlang.read.formats import Opener, read_text

_SOLUTION = re.compile(SOLUTION_LINE.pattern + ".*", SOLUTION_LINE.flags)


class Cargo(TypedDict):
    name: str  # of the text that the page opens with
    texts: dict[str, str]  # by their paths from that one's folder
    style: dict[str, Any]


def texts_of(source: Source, opener: Opener) -> dict[str, str]:
    """This text, first, and each one that it uses. None keeps an answer or a solution."""
    texts: dict[str, str] = {}

    def add(name: str, source: Source) -> None:
        texts[name] = _SOLUTION.sub("", source.text)
        for use in read_text(source).uses:
            if use.path.lower().endswith(".onnx"):
                hint = "convert it to a .net file, and use that"
                raise error("a page cannot carry an ONNX file", use.span, hint)
            if _path(name, use) not in texts:
                add(_path(name, use), files.read_source(opener.used(use).name))

    add(PurePath(source.name).name, source)
    return texts


def _path(user: str, use: Use) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(user), use.path))


class Carried(Opener):
    """It never looks at a disk, so a net from a link can read nothing but these texts."""

    def __init__(self, texts: dict[str, str]) -> None:
        super().__init__(root=".")  # a session trusts only an opener that has a root
        self._texts = texts
        self._files: dict[str, File] = {}

    def used(self, use: Use) -> File:
        name = _path(use.span.source.name, use)
        if name not in self._texts:
            hint = one_of(name, list(self._texts), "files")
            raise error(f"this page does not carry '{use.path}'", use.span, hint)
        if name not in self._files:
            self._files[name] = read_text(Source(name, self._texts[name]))
        return self._files[name]


def session(cargo: Cargo) -> Session:
    name, texts = cargo["name"], cargo["texts"]
    return Session(name, texts[name], lambda: Carried(texts), style=StyleOptions(**cargo["style"]))


def answer(cargo: str, request: str) -> str:
    """What the worker calls, for any page of the document. All three texts are JSON."""
    return _kept(cargo).answer(request)


@cache
def _kept(cargo: str) -> Session:
    return session(json.loads(cargo))
