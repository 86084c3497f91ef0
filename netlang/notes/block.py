"""From one `netlang` block to its results, whatever document it stands in."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from netlang import files, limits
from netlang.api import loading
from netlang.api.net import Net
from netlang.errors import Diagnostic, Failure, NetlangError, Source, Span, error
from netlang.notes.options import METHODS, Options, without_options
from netlang.read import formats
from netlang.read.options import names
from netlang.report.base import Picture, Report

if TYPE_CHECKING:
    from netlang.batch.examples import Examples


class Code(NamedTuple):
    text: str
    language: str = "dot"  # the nearest that highlighters know


class Words(NamedTuple):
    text: str
    role: str  # "caption", "heading" or "answer"


class Image(NamedTuple):
    picture: Picture
    name: str


class Result(NamedTuple):
    report: Report
    digits: int


Piece = Code | Words | Image | Result


class Block:
    """`paths` are the files that it read or tried to, and `notes` what its author should know."""

    def __init__(self, source: Source, root: files.PathLike | None) -> None:
        """`source` has the name of the document, and the block's first line there."""
        self.source, self._root = source, root
        self._opener = formats.Opener(root)
        self.paths = self._opener.paths
        self.notes: list[Diagnostic] = []
        self.has_solution = False
        self._rows: Examples | None = None  # of a `table`, which its net may not hold
        self._place = Span(source, 0, len(source.text.partition("\n")[0]))

    def pieces(self, solutions: bool = False) -> list[Piece]:
        """Raises a Failure if an expectation fails, and a NetlangError for anything else."""
        self._options = Options(self.source)
        self.has_solution = self._options.has_solution
        try:
            return list(self._pieces(solutions))
        except NetlangError as fault:
            raise type(fault)(*map(self._placed, fault.diagnostics)) from None

    def left_out(self) -> list[Piece]:
        """For a block inside a comment, which would carry its solution into the output unseen."""
        message = "this block is inside a comment, so it is left out"
        self.notes.append(Diagnostic(message, self._place, severity="note"))
        return []

    def _pieces(self, solutions: bool) -> Iterator[Piece]:
        options = self._options
        self.net = self._loaded()
        self._note(self.net.warnings)
        if options["check"] is not False and "train" not in (*options.show, *options.solution):
            self._check()
        for kind in options.show:
            yield self._piece(kind, hides_values=options.asks_for_values)
        if options["caption"]:
            yield Words(options["caption"], "caption")
        if solutions and options.has_solution:
            yield Words("Solution", "heading")
            if options["answer"]:
                yield Words(options["answer"], "answer")
            if "diagram" in options.show:  # what the question kept back, the solution shows
                options.given.pop("show_weights", None)
                options.given.pop("upto", None)
            yield from map(self._piece, options.solution)

    def _loaded(self) -> Net:
        options, has_text = self._options, bool(self._options.shown.strip())
        sources = [has_text, options["file"], options["formula"], options["table"]]
        if sum(map(bool, sources)) != 1:
            hint = "write a net in it, or name one with '//| file:', 'formula:' or 'table:'"
            raise error("a block needs one net, and no more", hint=hint)
        self._text, constants = options.shown, names(options["constant"] or ())
        if options["formula"] or options["table"]:
            return self._exercise()
        hint = "remove this line; a net says that for itself"
        options.refuse(("bipolar", "no_bias"), "needs a formula or a table", hint)
        if has_text:
            file = formats.read_text(options.net, None, constants)
        else:
            path = self._path("file")
            file = self._opener.file(path, constants)
            if path.suffix.lower() != ".onnx":
                self._text = without_options(files.read_source(path).text)
        changes = options["set"], options["expect"] or (), options["activation"], options["bias"]
        if any(changes):
            self._text = ""
        return loading.adjusted(loading.chosen(file, options["net"], self._opener), *changes)

    def _exercise(self) -> Net:
        from netlang.api.solving import exercise

        options = self._options
        why = "does not go with a formula or a table"
        options.refuse(("bias",), why, "for a neuron with no bias, write: //| no-bias: true")
        for_nets = ("set", "expect", "net", "constant", "data", "target", "columns")
        options.refuse(for_nets, why, "write the net in the block, with ? for each unknown")
        network, rows = exercise(
            options["formula"],
            options["table"],
            options["activation"],
            bool(options["bipolar"]),
            bool(options["no_bias"]),
        )
        if not network.expectations:
            self._rows = rows
        return Net(network)

    def _path(self, option: str) -> Path:
        path: Path = Path(self.source.name).parent / self._options[option]
        try:
            if (whole := files.inside(path, self._root)).exists() and not whole.is_file():
                raise error(f"'{path}' is not a file")
        except NetlangError as fault:
            raise NetlangError(
                fault.diagnostics[0]._replace(span=self._options.given[option].span)
            ) from None
        self.paths.append(whole)
        return path if str(path) != "-" else whole

    def _check(self) -> None:
        if self.net.is_sketch:  # it cannot be run, but it can be shown
            return
        if not (checked := self.net.check()):
            raise Failure(*checked.failures())

    def _piece(self, kind: str, hides_values: bool = False) -> Piece:
        options = self._options
        if kind == "source":
            is_yaml = formats.format_of(Source("", self._text)) == "yaml"
            return Code(
                (self._text or self.net.convert()).strip("\n"), "yaml" if is_yaml else "dot"
            )
        taken = options.taken_by(kind)
        if "data" in taken:
            taken["data"] = self._path("data")
        if kind in ("trace", "run") and "input" not in taken:
            raise error(
                f"a {kind} needs a row of inputs", hint="add a line such as: //| input: 0,1"
            )
        if kind == "diagram" and hides_values and "input" in taken:
            taken.setdefault("upto", "input")
        report = self._report(kind, taken)
        if kind == "table":
            limits.SHOWN_ROWS.check(len(report))
        elif kind == "train" and not report:
            raise Failure(report.notes()[-1])
        elif kind in ("diagram", "plot", "solve"):
            self._note(report.notes())
        if learnt := getattr(report, "net", None):  # what follows shows the net that was found
            self.net, self._text = learnt, ""
        if isinstance(report, Picture):
            return Image(report, f"{self.net.name}-plot" if kind == "plot" else self.net.name)
        if kind == "train" and not options["trace"]:
            return self._piece("source")
        return Result(report, 4 if options["digits"] is None else options["digits"])

    def _report(self, kind: str, taken: dict[str, Any]) -> Any:
        if self._rows and kind == "solve":
            from netlang.api.solving import solved

            return solved(self.net.network, self._rows, **taken)
        if self._rows and kind in ("train", "plot"):
            import numpy as np

            (targets,) = self._rows.targets.values()
            is_given = ~np.isnan(targets)
            taken["data"] = self._rows.held[is_given], targets[is_given]
        return METHODS[kind](self.net, **taken)

    def _note(self, found: "tuple[Diagnostic, ...] | list[Diagnostic]") -> None:
        self.notes += map(self._placed, found)

    def _placed(self, found: Diagnostic) -> Diagnostic:
        """At a line of the document, or else with a note that points to one."""
        name = found.span.source.name if found.span else ""
        if name == self.source.name:
            return found
        if name and not name.startswith("--"):
            return found._replace(also=(*found.also, ("in this block", self._place)))
        option = self._options.given.get(name.removeprefix("--"))
        return found._replace(span=option.span if option else self._place)
