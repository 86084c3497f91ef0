"""The result of one row: its outputs alone, or the whole worked solution."""

from typing import NamedTuple

from netlang import limits
from netlang.document.tree import Data, Document, Inline, Paragraph, Table
from netlang.engine.forward import Evaluation
from netlang.errors import Diagnostic
from netlang.maths.arithmetic import Real
from netlang.report import ties
from netlang.report.base import Report


def too_long(neuron: str) -> Diagnostic:
    message = (
        f"exact values pass {limits.DIGITS.most:,} digits at '{neuron}',"
        " so they go on as floats from there"
    )
    return Diagnostic(message, severity="note")


class Tied(NamedTuple):
    neuron: str
    near: bool


class Outputs(Report):
    """`values` has every node, `sums` every neuron, and `ties` each tie, with its neuron."""

    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation, self._network = evaluation, evaluation.network
        self.values, self.sums = evaluation.values, evaluation.sums
        self.ties = tuple(dict.fromkeys(Tied(tie.neuron, tie.near) for tie in evaluation.ties))

    @property
    def outputs(self) -> dict[str, Real]:
        return {name: self.values[name] for name in self._network.outputs}

    def notes(self) -> list[Diagnostic]:
        tied = list(map(ties.note, self._evaluation.ties))
        rounded = list(map(too_long, self._evaluation.too_long[:1]))
        return super().notes() + rounded + ties.first_few(tied)

    def _document(self, digits: int) -> Document:
        from netlang.document.notation import Name

        network = self._network
        names = network.input_names + network.outputs
        headings = [Name(network.called(name)) for name in names]
        return [Table(headings, [[self.values[name] for name in names]], len(network.inputs))]

    def _for_terminal(self, digits: int) -> Document:
        lines: list[Inline] = []
        for name, value in self.outputs.items():
            lines += ["\n", self._network.called(name), " = ", value]
        if chosen := self._class():
            lines += ["\n", f"class = {chosen}"]
        return [Paragraph(lines[1:])]

    def _class(self) -> str | None:
        """A lone output's number does not say which of two words it stands for."""
        output, *others = map(self._network.neuron, self._network.outputs)
        classes = output.look.classes or ()
        if others or len(classes) != 2 or classes == (str(output.off), "1"):
            return None
        off, on = classes
        return on if self.values[output.name] > (1 + output.off) / 2 else off

    def _for_program(self, digits: int) -> Document:
        return [Data(self.data())]

    def data(self) -> dict[str, object]:
        inputs = {name: self.values[name] for name in self._network.input_names}
        neurons: dict[str, dict[str, Real | str]] = {
            name: {"sum": z, "value": self.values[name]} for name, z in self.sums.items()
        }
        for tie in self.ties:
            neurons[tie.neuron]["tie"] = "near" if tie.near else "exact"
        return {"inputs": inputs, "outputs": self.outputs, "neurons": neurons}


class Trace(Outputs):
    """The same numbers, printed as a line of working for each neuron."""

    def _document(self, digits: int) -> Document:
        from netlang.report.working import Working

        return [Working(self._network, self._evaluation, digits).of(self.sums)]

    def _for_terminal(self, digits: int) -> Document:
        return self._document(digits)

    def _for_spreadsheet(self, digits: int) -> Document:
        rows: list[list[Inline]] = [[name, z, self.values[name]] for name, z in self.sums.items()]
        return [Table(["neuron", "sum", "value"], rows)]
