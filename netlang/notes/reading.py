"""A block's net: the one that it holds, that it names, or that its formula or table sketches."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from netlang import files
from netlang.api import Net
from netlang.commands import loading
from netlang.errors import NetlangError, error
from netlang.formats.data.row import read_row
from netlang.formats.data.samples import SAMPLES, Sample
from netlang.formats.opener import Opener, read_text
from netlang.ir.network import Network
from netlang.language.arguments import names
from netlang.maths.numbers import Number
from netlang.notes.header import Header, without_options
from netlang.options import DataOptions, ExerciseOptions, ReadOptions

if TYPE_CHECKING:
    from netlang.claims.examples import Examples


class Subject(NamedTuple):
    """A net, with what a block knows of it besides."""

    net: Net
    text: str = ""  # as its author wrote it, if that is still this net
    is_whole: bool = False  # whether that text is of one net, and uses no file
    rows: "Examples | None" = None  # of a `table`, which its net may not hold


def is_row_entry(name: str, network: Network) -> bool:
    """An array that is an input has its value in the net, as a number does."""
    return name in network.input_names and not (network.has_arrays or network.delays)


class Reader:
    def __init__(self, header: Header, root: files.PathLike | None, opener: Opener) -> None:
        self.header, self._root, self._opener = header, root, opener
        self._options, self._written_row = header.read(ReadOptions), header.given.get("input")

    def written(self) -> Subject:
        """With `set`, and before the other options, so that a draw goes where `set` does."""
        header, options = self.header, self._options
        text = without_options(header.source.text)
        named = header.given.keys() & {"file", "formula", "table"}
        if len(named) != (0 if text.strip() else 1):
            hint = "write a net in it, or name one with '//| file:', 'formula:' or 'table:'"
            raise error("a block needs one net, and no more", hint=hint)
        if header.is_exercise:
            return self._exercise()
        hint = "remove this line; a net says that for itself"
        header.refuse(("bipolar", "no_bias", "values"), "needs a formula or a table", hint)
        if named:
            path = self._path("file")
            file = self._opener.file(path, names(options.constant))
            if path.suffix.lower() != ".onnx":
                text = without_options(files.read_source(path).text)
        else:
            file = read_text(header.net, None, names(options.constant))
        is_one_of_many = options.net is not None and len(file.definitions) > 1
        if is_one_of_many or set(options.changed()) - {"net", "constant"}:
            text = ""
        net = loading.chosen(
            file, self._opener, ReadOptions.among({"net": options.net, "set": options.set})
        )
        is_whole = len(file.definitions) == 1 and not file.uses and not options.constant
        return Subject(Net(*net), text, is_whole)

    def finished(self, written: Subject, draw: dict[str, Number]) -> Subject:
        """A draw of inputs becomes the block's `input`."""
        if self.header.is_exercise:
            return written
        network = written.net.network
        inputs = {name: value for name, value in draw.items() if is_row_entry(name, network)}
        if inputs:
            if self._written_row is None:
                hint = "give the block a line such as: //| input: 0,1"
                raise error("an input can vary only in a row", self.header.spans["vary"], hint)
            row = zip(network.input_names, read_row(self._written_row, network), strict=True)
            self.header.given["input"] = dict(row) | inputs
        if numbers := {name: value for name, value in draw.items() if name not in inputs}:
            written = Subject(written.net.set(numbers))
        net = loading.adjusted(written.net.loaded, self._options.replace(set=None))
        return written._replace(net=Net(*net))

    def data(self, option: str = "data") -> Path | Sample:
        path, name = self._path(option), self.header.given[option]
        return Sample(name) if name in SAMPLES and not path.is_file() else path

    def _exercise(self) -> Subject:
        from netlang.learn.solve import exercise

        header, why = self.header, "does not go with a formula or a table"
        header.refuse(["bias"], why, "for a neuron with no bias, write: //| no-bias: true")
        for_nets = ["set", "vary", "expect", "net", "constant", "unroll", *DataOptions.declared]
        header.refuse(for_nets, why, "write the net in the block, with ? for each unknown")
        network, rows = exercise(header.read(ExerciseOptions))
        return Subject(Net(network), rows=None if network.expectations else rows)

    def _path(self, option: str) -> Path:
        path: Path = Path(self.header.source.name).parent / self.header.given[option]
        try:
            whole = files.inside(path, self._root)
            if whole.exists() and not whole.is_file():
                raise error(f"'{path}' is not a file")
        except NetlangError as fault:
            span = self.header.spans[option]
            raise NetlangError(fault.diagnostics[0]._replace(span=span)) from None
        self._opener.paths.append(whole)
        return path if str(path) != "-" else whole
