"""What a block can show, with a method for each view that needs more than its command."""

from collections.abc import Container
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from netlang import files, limits
from netlang.api import Net
from netlang.commands import table as commands
from netlang.commands.table import Command, Result, draw
from netlang.document.tree import Code, Paragraph
from netlang.errors import Diagnostic, Failure, Source, error
from netlang.explain.report import Picture, Report
from netlang.formats import opener
from netlang.ir.network import Network
from netlang.notes.header import OPTIONS_OF_VIEW
from netlang.notes.reading import Reader, Subject
from netlang.notes.secrets import NAMELESS, Secrets, nameless
from netlang.options import (
    DataOptions,
    DrawOptions,
    GradientOptions,
    RoundingOptions,
    SearchOptions,
    StyleOptions,
    TrainOptions,
)

# `show: live`: the page inside notes, around the still figure that print gets.

SCRIPT, CLOSING = "netlang.js", "</div>"


class Live(NamedTuple):
    opening: str  # the tag that carries the net
    picture: Picture
    name: str


def live(network: Network, source: Source | None, style: StyleOptions, is_question: bool) -> Live:
    """With no `source`, the net is written out."""
    from netlang.page import standalone  # here, since most notes have no live block

    opening = standalone.opening(network, source, style=style, is_exercise=is_question)
    return Live(opening, draw(network, DrawOptions.among(vars(style))), network.name)


def script_file(runtime: files.PathLike | None) -> bytes:
    """For a folder directly under the one that `runtime` is given from."""
    if runtime is not None and not urlsplit(str(runtime)).scheme and str(runtime)[:1] != "/":
        runtime = f"../{runtime}"
    return _script(runtime).encode()


def linked_script(address: str) -> str:
    return f'<script defer charset="utf-8" src="{address}"></script>'


def inline_script(runtime: files.PathLike | None) -> str:
    return f"<script>{_script(runtime)}</script>"


def _script(runtime: files.PathLike | None) -> str:
    from netlang.page import standalone

    return standalone.script(runtime)


# The views.


class ShownPicture(NamedTuple):
    picture: Picture
    name: str


class ShownResult(NamedTuple):
    report: Report
    digits: int


Piece = Code | Paragraph | ShownPicture | Live | ShownResult


class Views:
    """One block's, in order: after `solve` or `train`, `net` is the one that was found."""

    def __init__(self, reader: Reader, subject: Subject, notes: list[Diagnostic]) -> None:
        self._reader, self._header, self._subject = reader, reader.header, subject
        self.notes = notes
        self.is_question, self.secrets = self._header.has_solution, Secrets(self._header)

    @property
    def net(self) -> Net:
        return self._subject.net

    def shown(self, view: str) -> list[Piece]:
        options = self.options(view)
        if self.is_question:
            options = self.secrets.in_question(view, options, self.net.network)
        else:
            options = self.secrets.in_solution(view, options)
        show = getattr(self, f"_{view}", partial(self._as_usual, view))
        pieces: list[Piece] = show(options)
        return pieces

    def options(self, view: str) -> dict[str, Any]:
        """Those of the block that the view's command declares."""
        declared = OPTIONS_OF_VIEW[view].declared
        options = {name: value for name, value in self._header.given.items() if name in declared}
        if "data" in options:
            options["data"] = self._reader.data()
        if isinstance(options.get("test"), str):
            options["test"] = self._reader.data("test")
        return options

    def _result(self, command: Command[..., Any, Result], options: dict[str, Any]) -> Result:
        network = self.net.network
        if self.is_question and command in (commands.draw, commands.plot):
            network = nameless(network)
        return command(network, command.options.among(options))

    def _as_usual(self, view: str, options: dict[str, Any]) -> list[Piece]:
        (command,) = (each for each in commands.COMMANDS.values() if each.view == view)
        return self._noted(self._result(command, options))

    def _written(self) -> tuple[Network, str]:
        """The net for a view that holds its text, and its author's text if that may be shown.

        In a question, a comment or another net may hold the solution.
        """
        if self.is_question:
            return self.secrets.as_text(self.net.network), ""
        return self.net.network, self._subject.text

    def _source(self, options: dict[str, Any]) -> list[Piece]:
        network, text = self._written()
        own = self._subject.text
        is_yaml = bool(own) and opener.format_of(Source("", own)) == "yaml"
        text = text or Net(network).convert("yaml" if is_yaml else "net")
        # Of the languages that highlighters know, DOT is the nearest to a .net file.
        return [Code(text.strip("\n"), "yaml" if is_yaml else "dot")]

    def _live(self, options: dict[str, Any]) -> list[Piece]:
        (network, text), source = self._written(), None
        if self._header.is_exercise and network.is_sketch:  # which is named for what `solve` finds
            network = nameless(network)
        if text and self._subject.is_whole:
            ending = opener.format_of(Source("", text))
            source = Source(f"{Path(network.name).name}.{ending}", f"{text}\n")
        return [live(network, source, StyleOptions.among(options), self.is_question)]

    def _diagram(self, options: dict[str, Any]) -> list[Piece]:
        header = self._header
        if not options.get("grad"):
            header.refuse_unless_taken_elsewhere(
                "diagram", GradientOptions.declared, "add: //| grad: true"
            )
            options = _without(options, GradientOptions.declared)
        else:
            self._refuse_two_targets()
        if not (header.given.get("grad") and header.given.get("reveal")):
            hint = "add: //| grad: true, and //| reveal: true"
            header.refuse_unless_taken_elsewhere("diagram", ["rate"], hint)
            options = _without(options, ["rate"])
        return self._figures(self._result(commands.draw, options), "")

    def _grad(self, options: dict[str, Any]) -> list[Piece]:
        self._refuse_two_targets()
        return self._as_usual("grad", options)

    def _refuse_two_targets(self) -> None:
        if "data" in self._header.given:
            hint = "show the gradients of one row in a block of their own"
            self._header.refuse(["target"], "cannot be both a column of the data and a row", hint)

    def _plot(self, options: dict[str, Any]) -> list[Piece]:
        if options.get("space") == "weights":  # then the row is another view's
            options.pop("input", None)
        else:
            options = _without(options, TrainOptions.declared.keys() - DataOptions.declared.keys())
        return self._figures(self._result(commands.plot, options | self._rows()), "-plot")

    def _table(self, options: dict[str, Any]) -> list[Piece]:
        table = self._result(commands.table, options)
        limits.SHOWN_ROWS.check(len(table))
        return self._noted(table)

    def _run(self, options: dict[str, Any]) -> list[Piece]:
        self._require_row("run", options)
        return self._as_usual("run", options)

    def _trace(self, options: dict[str, Any]) -> list[Piece]:
        takes_rows = options.get("matrix") or self.net.network.delays
        if "data" not in options or not takes_rows or "input" in options:
            hint = "a trace takes either 'input', or 'data' with 'matrix: true'"
            self._header.refuse_unless_taken_elsewhere("trace", DataOptions.declared, hint)
            self._require_row("trace", options)
            options = _without(options, DataOptions.declared)
        return self._as_usual("run", options | {"trace": True})

    def _require_row(self, view: str, options: dict[str, Any]) -> None:
        if "input" not in options and self.net.network.given_row is None:
            raise error(
                f"a {view} needs a row of inputs", hint="add a line such as: //| input: 0,1"
            )

    def _solve(self, options: dict[str, Any]) -> list[Piece]:
        if rows := self._subject.rows:
            from netlang.explain.solution import reported
            from netlang.learn.solve import solve_rows

            solution = reported(solve_rows(self.net.network, rows, SearchOptions.among(options)))
        else:
            solution = self._result(commands.solve, options)
        if found := getattr(solution, "net", None):  # a proof or a count has none
            self._subject = self._subject._replace(net=Net(found), text="")
        return self._noted(solution)

    def _train(self, options: dict[str, Any]) -> list[Piece]:
        if self._subject.rows:  # a truth table is learnt by the textbook's rule
            from netlang.learn.recipe import is_perceptron

            if is_perceptron(self.net.network):
                options.setdefault("update", "error")
            elif "betas" not in options:
                options.setdefault("optimizer", "sgd")
        training = self._result(commands.train, options | self._rows())
        if not training:
            raise Failure(training.notes()[-1])
        self._subject = self._subject._replace(net=Net(training.net), text="")
        result = self._noted(training)
        return result if options.get("trace") else self._source({})

    def _rows(self) -> dict[str, Any]:
        """Those of the block's `table`, as the option `data`."""
        rows = self._subject.rows
        if not rows:
            return {}
        import numpy as np

        (targets,) = rows.targets.values()
        is_given = ~np.isnan(targets)
        return {"data": (rows.scaled[is_given], targets[is_given])}

    def _figures(self, picture: Picture, ending: str) -> list[Piece]:
        name = (NAMELESS if self.is_question else self.net.name) + ending
        self.notes += picture.notes()
        return [ShownPicture(frame, name) for frame in picture.frames]

    def _noted(self, report: Report) -> list[Piece]:
        self.notes += report.notes()
        return [ShownResult(report, self._header.read(RoundingOptions).digits)]


def _without(options: dict[str, Any], names: Container[str]) -> dict[str, Any]:
    return {name: options[name] for name in options if name not in names}
