"""From one `netlang` block to its results, whatever document it stands in."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from netlang import files, limits
from netlang.api import loading
from netlang.api.net import Net
from netlang.data.samples import SAMPLES, Sample
from netlang.document.tree import Code, Paragraph
from netlang.errors import Diagnostic, Failure, NetlangError, Source, Span, error, note
from netlang.notes.header import VIEWS, Header, without_options
from netlang.notes.live import Live, live
from netlang.options.computing import RoundingOptions
from netlang.options.data import DataOptions
from netlang.options.drawing import OF_GRADIENTS, StyleOptions
from netlang.options.hosts import hosted_by, spelt
from netlang.options.plotting import PlotOptions
from netlang.options.reading import ReadOptions
from netlang.options.solving import ExerciseOptions, SearchOptions
from netlang.options.teaching import BlockOptions
from netlang.options.training import TrainOptions
from netlang.read import formats
from netlang.read.options import names
from netlang.report.base import Picture, Report

if TYPE_CHECKING:
    from netlang.batch.examples import Examples


class Figure(NamedTuple):
    picture: Picture
    name: str


class Result(NamedTuple):
    report: Report
    digits: int


Piece = Code | Paragraph | Figure | Live | Result


class NetBlock:
    """`paths` are the files that it read or tried to, and `notes` what its author should know."""

    def __init__(self, source: Source, root: files.PathLike | None) -> None:
        """`source` has the name of the document, and the block's first line there."""
        self.source, self._root = source, root
        self._opener = formats.Opener(root)
        self.paths = self._opener.paths
        self.notes: list[Diagnostic] = []
        self.has_solution = False
        self._is_whole = False  # whether its text is of one net, and uses no file
        self._rows: Examples | None = None  # of a `table`, which its net may not hold
        self._place = Span(source, 0, len(source.text.partition("\n")[0]))

    @hosted_by("block")
    def pieces(self, solutions: bool = False) -> list[Piece]:
        """Raises a Failure if an expectation fails, and a NetlangError for anything else."""
        self._header = Header(self.source)
        self.has_solution = self._header.has_solution
        try:
            return list(self._pieces(solutions))
        except NetlangError as fault:
            raise type(fault)(*map(self._placed, fault.diagnostics)) from None

    def left_out(self) -> list[Piece]:
        """For a block inside a comment, which would carry its solution into the output unseen."""
        message = "this block is inside a comment, so it is left out"
        self.notes.append(note(message, self._place))
        return []

    def _pieces(self, solutions: bool) -> Iterator[Piece]:
        header, options = self._header, self._header.read(BlockOptions)
        if header.is_of_functions_alone:
            from netlang.plots.plot import plot

            yield Figure(plot(None, header.read(PlotOptions)), "functions")
        else:
            self._load(options.check)
            for view in header.show:
                yield from self._shown(view, is_question=header.has_solution)
        if options.caption:
            yield Paragraph(options.caption, "emphasis")
        if solutions and header.has_solution:
            yield Paragraph("Solution", "strong")
            if options.answer:
                yield Paragraph(options.answer)
            if "diagram" in header.show:  # what the question kept back, the solution shows
                header.given.pop("show_weights", None)
                header.given.pop("upto", None)
            for view in header.solution:
                yield from self._shown(view, is_question=False)

    def _load(self, checks: bool) -> None:
        self.net = self._loaded()
        self._note(self.net.warnings)
        is_trained = "train" in self._header.show + self._header.solution
        if checks and not self.net.is_sketch and not is_trained:
            checked = self.net.check()
            if not checked:
                raise Failure(*checked.failures())

    def _shown(self, view: str, is_question: bool) -> list[Piece]:
        piece = self._piece(view, is_question)
        if isinstance(piece, Figure):
            return [Figure(frame, piece.name) for frame in piece.picture.frames]
        return [piece]

    def _loaded(self) -> Net:
        header, reading = self._header, self._header.read(ReadOptions)
        self._text = without_options(self.source.text)
        named = header.given.keys() & {"file", "formula", "table"}
        if len(named) != (0 if self._text.strip() else 1):
            hint = "write a net in it, or name one with '//| file:', 'formula:' or 'table:'"
            raise error("a block needs one net, and no more", hint=hint)
        if header.is_exercise:
            return self._exercise()
        hint = "remove this line; a net says that for itself"
        header.refuse(("bipolar", "no_bias"), "needs a formula or a table", hint)
        if named:
            path = self._path("file")
            file = self._opener.file(path, names(reading.constant))
            if path.suffix.lower() != ".onnx":
                self._text = without_options(files.read_source(path).text)
        else:
            file = formats.read_text(header.net, None, names(reading.constant))
        if set(reading.changed()) - {"net", "constant"}:  # the text is not that of this net
            self._text = ""
        self._is_whole = len(file.definitions) == 1 and not file.uses and not reading.constant
        return loading.chosen(file, self._opener, reading)

    def _exercise(self) -> Net:
        from netlang.solver.exercise import exercise

        header, why = self._header, "does not go with a formula or a table"
        header.refuse(["bias"], why, "for a neuron with no bias, write: //| no-bias: true")
        for_nets = ["set", "expect", "net", "constant", "unroll", *DataOptions.declared]
        header.refuse(for_nets, why, "write the net in the block, with ? for each unknown")
        network, rows = exercise(header.read(ExerciseOptions))
        if not network.expectations:
            self._rows = rows
        return Net(network)

    def _path(self, option: str) -> Path:
        path: Path = Path(self.source.name).parent / self._header.given[option]
        try:
            whole = files.inside(path, self._root)
            if whole.exists() and not whole.is_file():
                raise error(f"'{path}' is not a file")
        except NetlangError as fault:
            span = self._header.spans[option]
            raise NetlangError(fault.diagnostics[0]._replace(span=span)) from None
        self.paths.append(whole)
        return path if str(path) != "-" else whole

    def _data(self) -> Path | Sample:
        path, name = self._path("data"), self._header.given["data"]
        return Sample(name) if name in SAMPLES and not path.is_file() else path

    def _source(self) -> Code:
        # Of the languages that highlighters know, DOT is the nearest to a .net file.
        is_yaml = formats.format_of(Source("", self._text)) == "yaml"
        return Code((self._text or self.net.convert()).strip("\n"), "yaml" if is_yaml else "dot")

    def _live(self, is_question: bool) -> Live:
        """A question's net is written out, since a comment or another net may hold its solution."""
        net, source = self.net, None
        if self._header.is_exercise and net.is_sketch:  # which is named for what `solve` finds
            net = Net(replace(net.network, name="exercise"))
        if self._text and self._is_whole and not is_question:
            ending = formats.format_of(Source("", self._text))
            source = Source(f"{Path(self.net.name).name}.{ending}", f"{self._text}\n")
        return live(net, source, self._header.read(StyleOptions))

    def _piece(self, view: str, is_question: bool) -> Piece:
        if view == "live":
            return self._live(is_question)
        if view == "source":
            return self._source()
        given, declared = self._header.given, VIEWS[view].record.declared
        taken = {name: value for name, value in given.items() if name in declared}
        if "data" in taken:
            taken["data"] = self._data()
        takes_rows = taken.get("matrix") or self.net.network.delays
        if view == "trace" and "data" in taken and takes_rows and "input" not in taken:
            traced = self.net.trace_data(taken.pop("data"), **taken)
            self._note(traced.notes())
            return Result(traced, self._header.read(RoundingOptions).digits)
        if view == "trace":  # of one row, so any data is another view's
            hint = "a trace takes either 'input', or 'data' with 'matrix: true'"
            self._header.refuse_unless_taken_elsewhere(view, DataOptions.declared, hint)
            taken = {name: taken[name] for name in taken if name not in DataOptions.declared}
        if view in ("trace", "run") and "input" not in taken:
            hint = "add a line such as: //| input: 0,1"
            raise error(f"a {view} needs a row of inputs", hint=hint)
        if view == "diagram":
            taken = self._for_diagram(taken, is_question)
        if view == "plot":
            taken = self._for_plot(taken, is_question)
        report = self._report(view, taken)
        if view == "table":
            limits.SHOWN_ROWS.check(len(report))
        elif view == "train" and not report:
            raise Failure(report.notes()[-1])
        elif view in ("diagram", "plot", "solve", "describe", "grad"):
            self._note(report.notes())
        if learnt := getattr(report, "net", None):  # what follows shows the net that was found
            self.net, self._text = learnt, ""
        if isinstance(report, Picture):
            return Figure(report, f"{self.net.name}-plot" if view == "plot" else self.net.name)
        if view == "train" and not taken.get("trace"):
            return self._source()
        return Result(report, self._header.read(RoundingOptions).digits)

    def _for_diagram(self, taken: dict[str, Any], is_question: bool) -> dict[str, Any]:
        """A question's figure names the gradients, and has neither their values nor any working."""
        header = self._header
        if not taken.get("grad"):  # then these are another view's
            header.refuse_unless_taken_elsewhere("diagram", OF_GRADIENTS, "add: //| grad: true")
            taken = {name: taken[name] for name in taken if name not in OF_GRADIENTS}
        elif "data" in header.given and "target" in taken:
            hint = "draw the gradients of one row in a block of their own"
            header.refuse(["target"], "cannot be both a column of the data and a row", hint)
        if is_question:
            taken["reveal"] = False
            if taken.get("grad"):
                taken["symbolic"] = True
            if header.asks_for_values and "input" in taken:
                taken.setdefault("upto", "input")
        return taken

    def _for_plot(self, taken: dict[str, Any], is_question: bool) -> dict[str, Any]:
        is_of_weights = taken.get("space") == "weights"
        if not is_of_weights:  # then these are another view's
            training = TrainOptions.declared.keys() - DataOptions.declared.keys()
            taken = {name: taken[name] for name in taken if name not in training}
        if is_of_weights or (is_question and self._header.asks_for_values):
            taken.pop("input", None)  # a marked point would give the answer away
        return taken

    def _report(self, view: str, taken: dict[str, Any]) -> Any:
        if self._rows and view == "solve":
            from netlang.api.solving import reported
            from netlang.solver.command import solve_rows

            return reported(
                solve_rows(self.net.network, self._rows, SearchOptions.among(taken)), Net
            )
        if self._rows and view in ("train", "plot"):
            import numpy as np

            (targets,) = self._rows.targets.values()
            is_given = ~np.isnan(targets)
            taken["data"] = self._rows.scaled[is_given], targets[is_given]
        if self._rows and view == "train":  # a truth table is learnt by the textbook's rule
            from netlang.training.suitability import is_perceptron

            if is_perceptron(self.net.network):
                taken.setdefault("update", "error")
            elif "betas" not in taken:
                taken.setdefault("optimizer", "sgd")
        return getattr(self.net, VIEWS[view].method)(**taken)

    def _note(self, found: Iterable[Diagnostic]) -> None:
        self.notes += map(self._placed, found)

    def _placed(self, found: Diagnostic) -> Diagnostic:
        """At a line of the document, or else with a note that points to one."""
        name = found.span.source.name if found.span else ""
        if name == self.source.name:
            return found
        lines = {spelt(option): span for option, span in self._header.spans.items()}
        if name and name not in lines:
            return found._replace(also=(*found.also, ("in this block", self._place)))
        return found._replace(span=lines.get(name, self._place))
