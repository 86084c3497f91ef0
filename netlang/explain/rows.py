"""The result of running some rows: their outputs alone, or the whole worked solution."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, Literal, NamedTuple

from netlang import limits
from netlang.document.tree import Block, Data, Document, Inline, Paragraph, Table
from netlang.engine.forward import Evaluation, Program
from netlang.errors import Diagnostic, error, note, spelt
from netlang.explain import ties
from netlang.explain.report import Report
from netlang.formats.data.row import read_row, read_sequence, steps_in
from netlang.ir.classes import classes_of, is_second_class
from netlang.ir.network import Network
from netlang.ir.words import entry_names
from netlang.maths.formula import unnested
from netlang.maths.numbers import Number, Real
from netlang.options import DataTraceOptions

TRACED_ROWS = limits.Limit(
    "traces", 1_000, "rows of data", "trace fewer rows, or run them with no trace"
)
Noun = Literal["step", "row"]


class Tied(NamedTuple):
    neuron: str
    near: bool


class RunResult(Report):
    """The `steps` of a sequence, or the `rows` of some data. One row is a sequence of one.

    `values` has every node, `sums` every neuron, and `ties` each tie, all on the last row.
    """

    def __init__(
        self,
        network: Network,
        evaluations: Sequence[Evaluation],
        noun: Noun | None = None,
        trace: bool = False,
        matrix: bool = False,
    ) -> None:
        """With no `noun` there is one row, which is printed without a number."""
        self._network, self.evaluations, self._noun = network, evaluations, noun
        self._trace, self._matrix = trace or matrix, matrix and not network.has_arrays
        if self._matrix:
            from netlang.explain.layers import Layers

            Layers(evaluations[0].network)  # to refuse now, and not when it is printed

    @cached_property
    def rows(self) -> list["RunResult"]:
        manner = self._trace, self._matrix
        return [RunResult(self._network, [each], None, *manner) for each in self.evaluations]

    @property
    def steps(self) -> list["RunResult"]:
        return self.rows

    @property
    def outputs(self) -> Any:
        """A dict by name, or for several rows, a list of them."""
        found = [each.outputs for each in self.evaluations]
        return found if self._noun else found[0]

    @property
    def values(self) -> dict[str, Real]:
        return self.evaluations[-1].values

    @property
    def sums(self) -> dict[str, Real]:
        return self.evaluations[-1].sums

    @property
    def ties(self) -> tuple[Tied, ...]:
        return tuple(dict.fromkeys(Tied(x.neuron, x.near) for x in self.evaluations[-1].ties))

    def notes(self) -> list[Diagnostic]:
        return super().notes() + self.rounding() + self._tie_notes()

    def rounding(self) -> list[Diagnostic]:
        for t, each in enumerate(self.evaluations, 1):
            if each.too_long:
                return [too_long(each.too_long[0], t if self._noun == "step" else None)]
        return []

    def _tie_notes(self) -> list[Diagnostic]:
        if self._noun is None:
            return ties.first_few(list(map(ties.note, self.evaluations[0].ties)))
        if self._noun == "row":
            return ties.counted_notes(Counter(x for each in self.evaluations for x in each.ties))
        notes = [
            found._replace(message=f"at step {t:,}: {found.message}")
            for t, each in enumerate(self.evaluations, 1)
            for found in map(ties.note, each.ties)
        ]
        if (more := len(notes) - ties.MOST_NOTES) > 0:
            notes[-more:] = [note(f"and {more:,} more at later steps")]
        return notes

    def _numbered(self, number: Inline, cells: Sequence[Inline]) -> list[Inline]:
        return [number, *cells] if self._noun else list(cells)

    def _document(self, digits: int) -> Document:
        if self._trace:
            return self._working(digits)
        if self._network.has_arrays:
            from netlang.explain.array_working import outputs_of

            return self._in_turn(lambda each: outputs_of(each, digits))
        return self._table()

    def _table(self) -> Document:
        from netlang.document.notation import Name

        network = self._network
        inputs, outputs = (
            [
                x
                for name in names
                for x in entry_names(network.called(name), network.node(name).shape)
            ]
            for names in (network.input_names, network.outputs)
        )
        headings = self._numbered(self._noun or "", [Name(x) for x in (*inputs, *outputs)])
        cells = [
            self._numbered(
                t, unnested([each.values[x] for x in network.input_names + network.outputs])
            )
            for t, each in enumerate(self.evaluations, 1)
        ]
        return [Table(headings, cells, len(headings) - len(outputs))]

    def _in_turn(self, shown: Callable[[Evaluation], Iterable[Block]]) -> Document:
        blocks: list[Block] = []
        for t, each in enumerate(self.evaluations, 1):
            if self._noun:
                blocks.append(Paragraph(f"{self._noun} {t}", "strong"))
            blocks += shown(each)
        return blocks

    def _working(self, digits: int) -> Document:
        if self._matrix and self._noun == "row":
            return _in_matrices(self.evaluations, digits)
        return self._in_turn(lambda each: self._worked(each, digits))

    def _worked(self, row: Evaluation, digits: int) -> Iterable[Block]:
        if self._matrix:
            return _in_matrices([row], digits)
        if row.network.has_arrays:
            from netlang.explain.array_working import ArrayWorking

            return ArrayWorking(row.network, row, digits).trace()
        from netlang.explain.trace import Trace

        return [Trace(row.network, row, digits).of(row.sums)]

    def _for_terminal(self, digits: int) -> Document:
        if self._trace:
            return self._working(digits)
        if any(self._network.neuron(name).shape for name in self._network.outputs):
            return self._document(digits)
        lines: list[Inline] = []
        for t, each in enumerate(self.evaluations, 1):
            line: list[Inline] = []
            for name, value in each.outputs.items():
                line += [", " if self._noun else "\n", self._network.called(name), " = ", value]
            lines += ["\n", f"{self._noun} {t}: " if self._noun else "", line[1:]]
        if not self._noun and (chosen := self._class()):
            lines += ["\n", f"class = {chosen}"]
        return [Paragraph(lines[1:])]

    def _class(self) -> str | None:
        """A lone output's number does not say which of two words it stands for."""
        output, *others = map(self._network.neuron, self._network.outputs)
        classes = classes_of(self._network)
        if others or classes in ([], [str(output.off), "1"]):
            return None
        return classes[int(is_second_class(output, self.values[output.name]))]

    def _for_spreadsheet(self, digits: int) -> Document:
        if not self._trace:
            return self._table()
        rows = [
            self._numbered(t, list(entry))
            for t, each in enumerate(self.evaluations, 1)
            for name, z in each.sums.items()
            for entry in zip(
                entry_names(name, self._network.neuron(name).shape),
                unnested(z),
                unnested(each.values[name]),
                strict=True,
            )
        ]
        return [Table(self._numbered(self._noun or "", ["neuron", "sum", "value"]), rows)]

    def _for_program(self, digits: int) -> Document:
        found = [as_data(self._network, each) for each in self.evaluations]
        return [Data({f"{self._noun}s": found} if self._noun else found[0])]


def _in_matrices(rows: Sequence[Evaluation], digits: int) -> Document:
    from netlang.explain.layers import forward

    return forward(rows, digits)


def as_data(network: Network, evaluation: Evaluation) -> dict[str, object]:
    """The earlier values are no inputs of the net as it was written, so they stand apart."""
    values = evaluation.values
    neurons: dict[str, dict[str, Real | str]] = {
        name: {"sum": z, "value": values[name]} for name, z in evaluation.sums.items()
    }
    for tie in evaluation.ties:
        neurons[tie.neuron]["tie"] = "near" if tie.near else "exact"
    inputs = {name: values[name] for name in network.input_names}
    data: dict[str, object] = {"inputs": inputs, "outputs": evaluation.outputs, "neurons": neurons}
    if network.delays:
        data["delayed"] = {delay.name: values[delay.shown] for delay in network.delays}
    return data


def too_long(neuron: str, step: int | None = None) -> Diagnostic:
    when = f"at step {step:,}: " if step else ""
    return note(
        f"{when}exact values pass {limits.DIGITS.most:,} digits at '{neuron}',"
        " so they go on as floats from there"
    )


def run_input(
    network: Network,
    given: Any,
    trace: bool = False,
    matrix: bool = False,
    program: Program | None = None,
) -> RunResult:
    """A net without delays may be given a sequence too. An unrolled one takes it as one row."""
    has_steps = isinstance(given, str) and len(steps_in(given)) > 1 and not network.unrolled_from
    if network.has_arrays and not network.delays:  # whose brackets part inputs, and no steps
        has_steps = has_steps and ";" in given
    if not (network.delays or has_steps):
        evaluation = (program or Program(network)).run(read_row(given, network))
        return RunResult(network, [evaluation], None, trace, matrix)
    if not network.delays:
        _refuse_decimal_commas(given, network)
    return RunResult(
        network, _in_turn(network, read_sequence(given, network)), "step", trace, matrix
    )


def trace_data(network: Network, data: Any, options: DataTraceOptions) -> RunResult:
    """The worked solution: step by step for a recurrent net, and else in matrices."""
    from netlang.engine.entries import ends_of
    from netlang.formats.data.sources import DataRows

    limit = limits.TRACED_STEPS if network.delays else TRACED_ROWS
    source = DataRows(ends_of(network), data, options.columns, options.skip_incomplete)
    rows = list(islice(source.exactly(), limit.most + 1))
    limit.check(len(rows))
    if not rows:
        raise error("the data has no rows", hint="a trace needs at least one")
    if network.delays:
        found = RunResult(network, _in_turn(network, rows), "step", True, options.matrix)
    else:
        found = RunResult(network, list(map(Program(network).run, rows)), "row", matrix=True)
    return found.noting(source.notes)


def _in_turn(network: Network, rows: Sequence[Sequence[Number]]) -> list[Evaluation]:
    from netlang.engine.forward import Machine

    return list(map(Machine(network).step, rows))


def _refuse_decimal_commas(text: str, network: Network) -> None:
    """To a net with no memory, `7,5;6,5` may as well be one row from a spreadsheet."""
    cells = [step.strip() for step in steps_in(text)]
    are_numbers = all(re.fullmatch(r"[-+−]?[0-9]+(,[0-9]+)?", cell) for cell in cells)
    if are_numbers and len(cells) == len(network.inputs):
        row = ",".join(cell.replace(",", ".") for cell in cells)
        hint = f"for one row, write {spelt('input', row)}; for steps, put each in [ ]"
        raise error("the ';' here may part the values of one row, or steps", hint=hint)
