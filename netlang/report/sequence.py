"""The result of a sequence: what one row gives, for each step."""

from collections.abc import Callable, Iterable, Sequence

from netlang.document.notation import Name
from netlang.document.tree import Block, Data, Document, Inline, Paragraph, Table
from netlang.engine.forward import Evaluation
from netlang.engine.sequence import Machine
from netlang.errors import Diagnostic, note
from netlang.ir.network import Network
from netlang.maths.arithmetic import Real
from netlang.maths.numbers import Number
from netlang.report.base import Report
from netlang.report.row import Outputs, too_long
from netlang.report.ties import MOST_NOTES, TieNote


def rounding_notes(machine: Machine) -> list[Diagnostic]:
    first = list(machine.too_long.items())[:1]
    return [note(f"at step {step:,}: {too_long(node).message}") for node, step in first]


class Steps(Report):
    """`steps` has the result of each step, as `evaluate` gives it for one row."""

    def __init__(
        self,
        network: Network,
        rows: Iterable[Sequence[Number]],
        report: Callable[[Evaluation], Outputs] = Outputs,
    ) -> None:
        self._network, machine = network, Machine(network)
        self.steps = [report(machine.step(row)) for row in rows]
        self.rounding = rounding_notes(machine)

    @property
    def outputs(self) -> list[dict[str, Real]]:
        return [step.outputs for step in self.steps]

    def notes(self) -> list[Diagnostic]:
        notes: list[Diagnostic] = [
            found._replace(message=f"at step {t:,}: {found.message}")
            for t, step in enumerate(self.steps, 1)
            for found in step.notes()
            if isinstance(found, TieNote)
        ]
        if len(notes) > MOST_NOTES:
            notes[MOST_NOTES:] = [note(f"and {len(notes) - MOST_NOTES:,} more at later steps")]
        return super().notes() + self.rounding + notes

    def _document(self, digits: int) -> Document:
        network = self._network
        names = network.input_names + network.outputs
        headings: list[Inline] = ["step", *(Name(network.called(name)) for name in names)]
        rows = [[t, *(step.values[x] for x in names)] for t, step in enumerate(self.steps, 1)]
        return [Table(headings, rows, 1 + len(network.inputs))]

    def _for_terminal(self, digits: int) -> Document:
        lines: list[Inline] = []
        for t, outputs in enumerate(self.outputs, 1):
            line: list[Inline] = []
            for name, value in outputs.items():
                line += [", ", self._network.called(name), " = ", value]
            lines += ["\n", f"step {t}: ", line[1:]]
        return [Paragraph(lines[1:])]

    def _for_program(self, digits: int) -> Document:
        return [Data({"steps": [as_data(step, self._network) for step in self.steps]})]


def as_data(step: Outputs, network: Network) -> dict[str, object]:
    """The earlier values are no inputs of the net as it was written, so they stand apart."""
    data = step.data()
    data["inputs"] = {name: step.values[name] for name in network.input_names}
    if network.delays:
        data["delayed"] = {delay.name: step.values[delay.shown] for delay in network.delays}
    return data


class StepsTrace(Steps):
    """The same numbers, printed as the worked solution of each step."""

    def _document(self, digits: int) -> Document:
        blocks: list[Block] = []
        for t, step in enumerate(self.steps, 1):
            blocks += [Paragraph(f"step {t}", "strong"), *step._document(digits)]
        return blocks

    def _for_terminal(self, digits: int) -> Document:
        return self._document(digits)

    def _for_spreadsheet(self, digits: int) -> Document:
        rows: list[list[Inline]] = [
            [t, name, z, step.values[name]]
            for t, step in enumerate(self.steps, 1)
            for name, z in step.sums.items()
        ]
        return [Table(["step", "neuron", "sum", "value"], rows)]
