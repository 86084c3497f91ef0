"""What a block can show, with a method for each view that needs more than its command."""

from collections.abc import Container
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from netlang import limits
from netlang.api.net import Net
from netlang.document.tree import Code, Paragraph
from netlang.errors import Diagnostic, Failure, Source, error
from netlang.notes.header import VIEWS
from netlang.notes.live import Live, live
from netlang.notes.reading import Reader, Subject
from netlang.options.computing import RoundingOptions
from netlang.options.data import DataOptions
from netlang.options.drawing import OF_GRADIENTS, StyleOptions
from netlang.options.solving import SearchOptions
from netlang.options.training import TrainOptions
from netlang.read import formats
from netlang.report.base import Picture, Report


class Figure(NamedTuple):
    picture: Picture
    name: str


class Result(NamedTuple):
    report: Report
    digits: int


Piece = Code | Paragraph | Figure | Live | Result
_QUESTION = "question"  # the name of every question's net


class Views:
    """One block's, in order: after `solve` or `train`, `net` is the one that was found."""

    def __init__(self, reader: Reader, subject: Subject, notes: list[Diagnostic]) -> None:
        self._reader, self._header, self._subject = reader, reader.header, subject
        self.notes = notes
        self.is_question = self._header.has_solution

    @property
    def net(self) -> Net:
        return self._subject.net

    def shown(self, view: str) -> list[Piece]:
        pieces: list[Piece] = getattr(self, f"_{view}")(self.options(view))
        return pieces

    def options(self, view: str) -> dict[str, Any]:
        """Those of the block that the view's command declares."""
        declared = VIEWS[view].declared
        options = {name: value for name, value in self._header.given.items() if name in declared}
        if "data" in options:
            options["data"] = self._reader.data()
        return options

    @property
    def _handed_out(self) -> Net:
        """A question's net has no name of its own, which files and their metadata would carry."""
        if not self.is_question:
            return self.net
        return Net(replace(self.net.network, name=_QUESTION))

    def _written(self) -> tuple[Net, str]:
        """The net for a view that holds its text, and its author's text if that may be shown.

        In a question, a comment, another net or an expectation may hold the solution.
        """
        if not self.is_question:
            return self.net, self._subject.text
        net = self._handed_out
        if net.is_sketch or {"solve", "train"}.intersection(self._header.solution):
            return net, ""  # whose expectations are the task
        return Net(replace(net.network, expectations=())), ""

    def _source(self, options: dict[str, Any]) -> list[Piece]:
        net, text = self._written()
        own = self._subject.text
        is_yaml = bool(own) and formats.format_of(Source("", own)) == "yaml"
        text = text or net.convert("yaml" if is_yaml else "net")
        # Of the languages that highlighters know, DOT is the nearest to a .net file.
        return [Code(text.strip("\n"), "yaml" if is_yaml else "dot")]

    def _live(self, options: dict[str, Any]) -> list[Piece]:
        (net, text), source = self._written(), None
        if self._header.is_exercise and net.is_sketch:  # which is named for what `solve` finds
            net = Net(replace(net.network, name=_QUESTION))
        if text and self._subject.is_whole:
            ending = formats.format_of(Source("", text))
            source = Source(f"{Path(net.name).name}.{ending}", f"{text}\n")
        return [live(net, source, StyleOptions(**options), self.is_question)]

    def _diagram(self, options: dict[str, Any]) -> list[Piece]:
        """A question's figure names the gradients, and has neither their values nor any working."""
        header = self._header
        if not options.get("grad"):
            header.refuse_unless_taken_elsewhere("diagram", OF_GRADIENTS, "add: //| grad: true")
            options = _without(options, OF_GRADIENTS)
        elif "data" in header.given and "target" in options:
            hint = "draw the gradients of one row in a block of their own"
            header.refuse(["target"], "cannot be both a column of the data and a row", hint)
        if self.is_question:
            options["reveal"] = False
            if options.get("grad"):
                options["symbolic"] = True
            if header.asks_for_values and "input" in options:
                options.setdefault("upto", "input")
        elif header.has_solution and "diagram" in header.show:  # what the question kept back
            options = _without(options, ["show_weights", "upto"])
        net = self._handed_out
        return self._figures(net.draw(**options), net.name)

    def _plot(self, options: dict[str, Any]) -> list[Piece]:
        is_of_weights = options.get("space") == "weights"
        if not is_of_weights:  # then these are another view's
            options = _without(options, TrainOptions.declared.keys() - DataOptions.declared.keys())
        if is_of_weights or (self.is_question and self._header.asks_for_values):
            options.pop("input", None)  # a marked point would give the answer away
        net = self._handed_out
        return self._figures(net.plot(**options | self._rows()), f"{net.name}-plot")

    def _table(self, options: dict[str, Any]) -> list[Piece]:
        table = self.net.table(**options)
        limits.SHOWN_ROWS.check(len(table))
        return self._noted(table)

    def _run(self, options: dict[str, Any]) -> list[Piece]:
        _require_row("run", options)
        return self._noted(self.net.evaluate(**options))

    def _trace(self, options: dict[str, Any]) -> list[Piece]:
        takes_rows = options.get("matrix") or self.net.network.delays
        if "data" in options and takes_rows and "input" not in options:
            return self._noted(self.net.trace_data(options.pop("data"), **options))
        hint = "a trace takes either 'input', or 'data' with 'matrix: true'"
        self._header.refuse_unless_taken_elsewhere("trace", DataOptions.declared, hint)
        _require_row("trace", options)
        return self._noted(self.net.trace(options["input"], matrix=options.get("matrix", False)))

    def _describe(self, options: dict[str, Any]) -> list[Piece]:
        return self._noted(self.net.describe(**options))

    def _grad(self, options: dict[str, Any]) -> list[Piece]:
        return self._noted(self.net.grad(**options))

    def _solve(self, options: dict[str, Any]) -> list[Piece]:
        if rows := self._subject.rows:
            from netlang.api.solving import reported
            from netlang.solver.command import solve_rows

            solution = reported(
                solve_rows(self.net.network, rows, SearchOptions.among(options)), Net
            )
        else:
            solution = self.net.solve(**options)
        if found := getattr(solution, "net", None):  # a proof or a count has none
            self._subject = self._subject._replace(net=found, text="")
        return self._noted(solution)

    def _train(self, options: dict[str, Any]) -> list[Piece]:
        if self._subject.rows:  # a truth table is learnt by the textbook's rule
            from netlang.training.suitability import is_perceptron

            if is_perceptron(self.net.network):
                options.setdefault("update", "error")
            elif "betas" not in options:
                options.setdefault("optimizer", "sgd")
        training = self.net.train(**options | self._rows())
        if not training:
            raise Failure(training.notes()[-1])
        self._subject = self._subject._replace(net=training.net, text="")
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

    def _figures(self, picture: Picture, name: str) -> list[Piece]:
        self.notes += picture.notes()
        return [Figure(frame, name) for frame in picture.frames]

    def _noted(self, report: Report) -> list[Piece]:
        self.notes += report.notes()
        return [Result(report, self._header.read(RoundingOptions).digits)]


def _without(options: dict[str, Any], names: Container[str]) -> dict[str, Any]:
    return {name: options[name] for name in options if name not in names}


def _require_row(view: str, options: dict[str, Any]) -> None:
    if "input" not in options:
        raise error(f"a {view} needs a row of inputs", hint="add a line such as: //| input: 0,1")
