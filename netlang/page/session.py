"""The one entry point of the page, under `watch` and in the browser."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property, partial
from hashlib import blake2b
from itertools import islice
from pathlib import Path, PurePath
from typing import Any, TypedDict, cast

from netlang import files
from netlang.commands.loading import Loaded, chosen
from netlang.errors import NetlangError, Source, error, hosted_by, one_of
from netlang.formats.opener import Opener, read_text
from netlang.ir.network import Network, Parameter
from netlang.language.arguments import names, number
from netlang.language.statements import File, Use
from netlang.language.writer import write
from netlang.learn.unknowns import known_numbers
from netlang.maths.numbers import Number, negative, spell
from netlang.options import SOLUTION_LINE, ReadOptions, StyleOptions
from netlang.page.controls import controls, values
from netlang.page.lesson import Lesson, Trial, message, reason
from netlang.page.panels import checks, figure, steps, table, trace
from netlang.page.protocol import Absent, Panel, Request, Resized, read_request
from netlang.page.resizing import hidden_sizes, resized
from netlang.page.training import training

# A source with the numbers that the viewer has changed.

MOST_TRIES, LONGEST = 100, 20_000  # readings of the source; its letters
_NUMBER = re.compile(r"//.*|#.*|(?<![\w.])([-−]?\d+(?:\.\d+)?(?:/\d+)?)(?![\w.])")
_HEADER = re.compile(r"(?:[ \t]*//.*\n|\n)*")


def rewritten(text: str, wanted: Network, read: Callable[[str], Network]) -> str:
    """Each number is changed where it stands, if it has a place to itself.

    Otherwise the net is written anew, under the comment that heads the source.
    """
    edited = _edited(text, wanted, read) if len(text) <= LONGEST else None
    if edited is not None:
        return edited
    return _header(text) + write(wanted)


def _header(text: str) -> str:
    found = _HEADER.match(text)
    return found[0] if found else ""


def _edited(text: str, wanted: Network, read: Callable[[str], Network]) -> str | None:
    """An edit counts only if the source then reads as the same net with that one number changed."""
    try:
        network = read(text)
    except NetlangError:
        return None
    starts, goals = known_numbers(network), known_numbers(wanted)
    changed: list[Parameter] = [key for key in goals if starts.get(key) != goals[key]]
    if network.is_sketch or len(changed) > MOST_TRIES:
        return None
    for key in changed:
        network = network.bind({key: goals[key]})
        for edit in islice(_edits(text, starts[key], goals[key]), MOST_TRIES // len(changed)):
            try:
                if read(edit) == network:
                    text = edit
                    break
            except NetlangError:
                continue
        else:
            return None
    return text if network == wanted else None


def _edits(text: str, old: Number, new: Number) -> Iterator[str]:
    """At each place that has the old number, or has its negative as a threshold does."""
    for found in _NUMBER.finditer(text):
        try:
            written = number(found[1] or "", "source")
        except NetlangError:  # a comment, or 1/0 in a label
            continue
        for before, after in ((old, new), (negative(old), negative(new))):
            if written == before:
                yield text[: found.start()] + spell(after) + text[found.end() :]


# The session.

_ROW = ("row", "row_text")
# What each panel depends on, besides the source and the numbers.
_NEEDS: dict[Panel, tuple[str, ...]] = {
    "figure": (*_ROW, "theme", "width", "is_enlarged", "panels"),
    "plot": (*_ROW, "theme", "axes", "neuron", "data", "panels"),
    "table": _ROW,
    "trace": _ROW,
    "checks": (),
    "steps": (*_ROW, "theme", "width", "is_enlarged", "direction", "step", "target", "panels"),
}


class Session:
    """Answers the requests of protocol.py, one at a time.

    `name` is the file's path, which `use` starts from. With no `source`, that file is read once.
    `opener` makes what reads the used files.
    """

    def __init__(
        self,
        name: str = "net.net",
        source: str | None = None,
        opener: Callable[[], Opener] = lambda: Opener("."),
        reading: ReadOptions | None = None,
        style: StyleOptions | None = None,
    ) -> None:
        self.name, self._source, self._opener = name, source, opener
        self._reading, self._style = reading or ReadOptions(), style or StyleOptions()
        self._loaded: tuple[str, str] | None = None  # the name and the text of the lesson
        self._panels: dict[Panel, tuple[object, object]] = {}  # each with what it was made from

    @hosted_by("page")
    def answer(self, request: str) -> str:
        try:
            asked = read_request(request)
        except NetlangError as fault:
            return json.dumps({"refused": reason(fault)})
        asked.setdefault("theme", cast(Any, self._style.theme))
        texts = {key: json.dumps(part) for key, part in self._parts(asked).items()}
        stamps = {key: blake2b(x.encode(), digest_size=8).hexdigest() for key, x in texts.items()}
        have = asked.get("have", {})
        news = {key: x for key, x in texts.items() if have.get(key) != stamps[key] or key == "copy"}
        news["stamps"] = json.dumps(stamps)
        return "{" + ", ".join(f'"{key}": {text}' for key, text in news.items()) + "}"

    def _parts(self, request: Request) -> dict[str, Any]:
        parts: dict[str, Any] = {}
        name, text = self._name_for(request), request.get("source", "")
        try:
            if "source" not in request:
                text = parts["source"] = self._own_text
            self._load(name, text)
        except NetlangError as fault:
            parts["messages"] = [message(found, name) for found in fault.diagnostics]
            if request.get("copy"):
                parts["copy"] = text
            return parts
        parts["messages"] = [message(found, name) for found in self._lesson.warnings]
        parts["controls"] = self._controls
        trial, panels = (
            Trial(self._lesson, request),
            request.get("panels", self._controls["suited"]),
        )
        if "train" in request or "training" in panels:
            if not request.get("data") and self._controls["data"]:  # so the plot shows it too
                request["data"] = self._controls["data"][0]
            parts["training"] = _or_reason(partial(training, trial))
        parts["values"] = values(trial)
        parts |= {panel: self._panel(panel, trial) for panel in panels if panel != "training"}
        if request.get("copy"):
            parts["copy"] = self._copy(name, text, trial)
        if "resize" in request:
            parts["resized"] = _or_reason(partial(self._resized, text, request["resize"]))
        return parts

    def _name_for(self, request: Request) -> str:
        """A request chooses the format by its name, but never the folder."""
        path = Path(self.name).parent / PurePath(request.get("name") or self.name).name
        return f"{path}.net" if _is_onnx(path) else str(path)

    @cached_property
    def _own_text(self) -> str:
        if self._source is not None:
            return self._source
        if _is_onnx(self.name):
            opener = self._opener()
            return write(chosen(opener.file(self.name), opener, ReadOptions()).network)
        return files.read_source(self.name).text

    def _load(self, name: str, text: str) -> None:
        if self._loaded != (name, text):
            self._lesson = Lesson(self._read(name, text, self._reading))
            self._controls = controls(self._lesson)
            self._loaded, self._panels = (name, text), {}

    def _read(self, name: str, text: str, reading: ReadOptions) -> Loaded:
        allows = None if self._is_own(text) else self._allows
        return chosen(_file_of(name, text, reading), Gate(self._opener(), allows), reading)

    def _allows(self, path: Path) -> bool:
        """A text from the page may use what is in the file's folder, or what the file uses."""
        folder = files.inside(Path(self.name).parent, None)
        return path.is_relative_to(folder) or path in self._own_paths

    @cached_property
    def _own_paths(self) -> set[Path]:
        """Found without building the file's net, which may be what had to be stopped."""
        opener, paths = self._opener(), set[Path]()

        def follow(file: File) -> None:
            for use in file.uses:
                if _path_of(use) not in paths:
                    paths.add(_path_of(use))
                    with suppress(NetlangError):
                        follow(opener.used(use))

        with suppress(NetlangError):
            follow(_file_of(self._name_for({}), self._own_text, self._reading))
        return paths

    def _is_own(self, text: str) -> bool:
        try:
            return text == self._own_text
        except NetlangError:
            return False

    def _panel(self, panel: Panel, trial: Trial) -> object:
        needs = trial.moved, [trial.request.get(field) for field in _NEEDS[panel]]
        if panel not in self._panels or self._panels[panel][0] != repr(needs):
            self._panels[panel] = repr(needs), _or_reason(partial(self._made, panel, trial))
        return self._panels[panel][1]

    def _made(self, panel: Panel, trial: Trial) -> object:
        match panel:
            case "figure":
                return figure(trial, self._style.style)
            case "steps":
                return steps(trial, self._style.style)
            case "table":
                return table(trial)
            case "trace":
                return trace(trial)
            case "checks":
                return checks(trial)
        from netlang.page.plot import plot  # which brings NumPy and contourpy

        return plot(trial)

    def _resized(self, text: str, sizes: list[int]) -> Resized:
        network, header = self._lesson.written, _header(text)
        source = resized(network, sizes)
        as_it_is = resized(network, hidden_sizes(network) or [])
        return {"source": header + source, "is_lossy": header + as_it_is != text}

    def _copy(self, name: str, text: str, trial: Trial) -> str:
        if not trial.moved and not self._reading.changed():
            return text
        # The copy is read with no options, so it must itself hold what they did.
        network = trial.network if trial.moved else trial.lesson.written
        return rewritten(text, network, lambda edit: self._read(name, edit, ReadOptions()).network)


class Gate(Opener):
    """Passes each `use` that it `allows` on to the host's opener."""

    def __init__(self, opener: Opener, allows: Callable[[Path], bool] | None = None) -> None:
        super().__init__()
        self._opener, self._allows = opener, allows

    def used(self, use: Use) -> File:
        if self._allows and not self._allows(_path_of(use)):
            hint = "move it into that folder, or write this 'use' in the file itself"
            raise error(f"'{use.path}' is outside the folder of this net", use.span, hint)
        return self._opener.used(use)


def _path_of(use: Use) -> Path:
    return files.inside(Path(use.span.source.name).parent / use.path, None)


def _file_of(name: str, text: str, reading: ReadOptions) -> File:
    return read_text(files.source(name, text), None, names(reading.constant))


def _is_onnx(path: files.PathLike) -> bool:
    return PurePath(path).suffix.lower() == ".onnx"


def _or_reason(make: Callable[[], object]) -> object:
    """One panel's trouble does not blank the others."""
    try:
        return make()
    except NetlangError as fault:
        return Absent(reason=reason(fault))
    except ModuleNotFoundError as fault:
        return Absent(reason=f"This needs the package '{fault.name}', which is not here.")


# The files that a page carries, and the session that answers it in the browser.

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
