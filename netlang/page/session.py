"""The one entry point of the page, under `watch` and in the browser."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from hashlib import blake2b
from pathlib import Path, PurePath
from typing import Any, cast

from netlang import files
from netlang.builder.statements import File, Use
from netlang.commands.loading import Loaded, chosen
from netlang.errors import NetlangError, error
from netlang.options.drawing import StyleOptions
from netlang.options.hosts import hosted_by
from netlang.options.reading import ReadOptions
from netlang.page import figures, reports
from netlang.page.controls import controls, values
from netlang.page.lesson import Lesson, Trial
from netlang.page.messages import message, reason
from netlang.page.protocol import Absent, Panel, Request
from netlang.page.request import read_request
from netlang.page.rewriting import rewritten
from netlang.page.training import training
from netlang.read.formats import Opener, read_text
from netlang.read.options import names
from netlang.write.net import write

_ROW = ("row", "row_text")
# What each panel depends on, besides the source and the numbers.
_NEEDS: dict[Panel, tuple[str, ...]] = {
    "figure": (*_ROW, "theme", "width", "is_enlarged"),
    "plot": (*_ROW, "theme", "axes", "neuron", "data"),
    "table": _ROW,
    "trace": _ROW,
    "checks": (),
    "steps": (*_ROW, "theme", "width", "is_enlarged", "direction", "step", "target"),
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
                return figures.figure(trial, self._style.style)
            case "steps":
                return figures.steps(trial, self._style.style)
            case "table":
                return reports.table(trial)
            case "trace":
                return reports.trace(trial)
            case "checks":
                return reports.checks(trial)
        from netlang.page.plot import plot  # which brings NumPy and contourpy

        return plot(trial)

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
