"""Marking one net, and the marks of a class as a result."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple, get_args

from netlang.claims.comparison import (
    Comparison,
    Reference,
    discreet,
    is_switch,
    left_out_biases,
    ordered,
    slips,
)
from netlang.claims.samples import allows
from netlang.claims.search import Row
from netlang.document.numbers import significant
from netlang.document.tree import Code, Data, Document, Table
from netlang.errors import Diagnostic, NetlangError, counted, error, listing, printable, spelt
from netlang.explain.check import Check
from netlang.ir.complete import cannot_run
from netlang.ir.lowering import before_activation
from netlang.ir.network import Network, row_count
from netlang.limits import ROWS
from netlang.maths.activations import ACTIVATIONS, Activation
from netlang.maths.formula import Formula
from netlang.maths.numbers import Number, Real, spell
from netlang.options import CheckOptions
from netlang.progress import Clock, OutOfTime

# An answer's mark, and the marks of a class as text, CSV or JSON.

Verdict = Literal["right", "wrong", "unproved", "broken"]
MOST_LETTERS = 1000  # of a message, which may quote an answer


class Difference(NamedTuple):
    """By the reference's names."""

    steps: Sequence[Mapping[str, Number]]  # the inputs: one row, unless a net is recurrent
    wanted: Mapping[str, Real]  # the outputs that differ at the last step
    found: Mapping[str, Real]
    gates: Mapping[str, str]  # "on" or "off", for those of them where only that counts

    def words(self, digits: int) -> str:
        rows = [", ".join(f"{x} = {spell(v)}" for x, v in row.items()) for row in self.steps]
        where = f"at {rows[0]}" if len(rows) == 1 else f"after [{'] ['.join(rows)}]"
        return f"{where}: {listing([self._miss(name, digits) for name in self.wanted])}"

    def _miss(self, name: str, digits: int) -> str:
        for shown in (digits, digits + 4, digits + 12):  # enough to show the difference
            wanted, found = (significant(x[name], shown) for x in (self.wanted, self.found))
            if wanted != found:
                break
        if name in self.gates:
            wanted = f"{self.gates[name]} ({wanted})"
        return f"{name} should be {wanted}, but is {found}"


class Mark(NamedTuple):
    verdict: Verdict
    reason: str = ""  # unless there is a `difference`
    difference: Difference | None = None
    slips: Sequence[str] = ()  # undoing any one of them makes the net right
    notes: Sequence[str] = ()
    file: str = ""

    def message(self, digits: int = 4) -> str:
        return _line(self.difference.words(digits) if self.difference else self.reason)


def in_words(fault: Diagnostic) -> str:
    """On one line, and with nothing quoted from the file."""
    place = f"{fault.span}: " if fault.span else ""
    return place + fault.message + (f" ({fault.hint})" if fault.hint else "")


def _line(text: str) -> str:
    if len(text) > MOST_LETTERS:
        text = f"{text[: MOST_LETTERS // 2]} … {text[-MOST_LETTERS // 2 :]}"
    return printable(text)


class Marks(Check):
    """True if every answer was shown to be right."""

    endings = {".txt": "text", ".csv": "csv", ".json": "json"}  # noqa: RUF012

    def __init__(self, reference: Network, marks: Sequence[Mark]) -> None:
        super().__init__(reference, [])
        self.marks = marks

    def __bool__(self) -> bool:
        return all(mark.verdict == "right" for mark in self.marks)

    @property
    def summary(self) -> str:
        counts = Counter(mark.verdict for mark in self.marks)
        parts = [
            f"{counts[verdict]:,} {verdict}" for verdict in get_args(Verdict) if counts[verdict]
        ]
        return f"{counted(len(self.marks), 'answer')}: {', '.join(parts)}"

    def details(self, digits: int = 4) -> str:
        lines = []
        for mark in self.marks:
            lines.append(f"{printable(mark.file)}: {mark.verdict}: {mark.message(digits)}")
            if mark.slips:
                lines.append(f"  slip: {_line('; or '.join(mark.slips))}")
            lines += (f"  note: {_line(note)}" for note in mark.notes)
        return "\n".join(lines)

    def failures(self) -> list[Diagnostic]:
        failed = (mark for mark in self.marks if mark.verdict != "right")
        return [Diagnostic(mark.message(), severity="failed") for mark in failed]

    def _document(self, digits: int) -> Document:
        total = f"\n{self.summary}" if len(self.marks) > 1 else ""
        return [Code(self.details(digits) + total)]

    def _for_spreadsheet(self, digits: int) -> Document:
        rows = [
            [
                printable(mark.file),
                mark.verdict,
                mark.message(digits),
                _line("; or ".join(mark.slips)),
                _line("; ".join(mark.notes)),
            ]
            for mark in self.marks
        ]
        return [Table(["file", "verdict", "message", "slip", "notes"], rows)]

    def _for_program(self, digits: int) -> Document:
        return [Data({"answers": [_record(mark, digits) for mark in self.marks]})]


def _record(mark: Mark, digits: int) -> dict[str, object]:
    difference = mark.difference and {
        "steps": list(mark.difference.steps),
        "wanted": mark.difference.wanted,
        "found": mark.difference.found,
    }
    return {
        "file": printable(mark.file),
        "verdict": mark.verdict,
        "message": mark.message(digits),
        "difference": difference,
        "slips": list(map(_line, mark.slips)),
        "notes": list(map(_line, mark.notes)),
    }


# Marking one net. Start here.

SLIP_SECONDS = 2


def against(answer: Network, options: CheckOptions) -> Marks:
    """For `Net.check`."""
    network = getattr(options.against, "network", None)
    if not isinstance(network, Network):
        raise error(f"{spelt('against')} takes a net", hint='give netlang.load("reference.net")')
    seconds = options.seconds_for_an_answer
    found = mark(prepared(network, options), answer, Clock(seconds))
    return Marks(network, [found._replace(file=answer.name)])


def prepared(network: Network, options: CheckOptions) -> Reference:
    seconds = options.seconds_for_an_answer
    try:
        network = _with_single_numbers(network)
        reference = Reference(network, seconds, options.within)
        if network.delays:
            with suppress(OutOfTime):  # this meets any state in which it has no value
                Comparison(reference, network).over_time(Clock(seconds))
    except NetlangError as fault:
        raise discreet(fault) from None
    return reference


def mark(reference: Reference, answer: Network, clock: Clock) -> Mark:
    model = reference.network
    try:
        answer = _with_single_numbers(answer)
    except NetlangError as fault:
        return Mark("wrong", in_words(fault.diagnostics[0]._replace(hint=None)))
    notes: list[str] = []
    orders = []
    for noun, own, wanted in (
        ("input", answer.input_names, model.input_names),
        ("output", answer.outputs, model.outputs),
    ):
        if len(own) != len(wanted):
            return Mark("wrong", f"it has {counted(len(own), noun)}, but should have {len(wanted)}")
        if namesakes := _namesakes(own, wanted):
            orders.append(namesakes)
        else:
            orders.append(own)
            pairs = [f"{a} as {b}" for a, b in zip(own, wanted, strict=True)]
            notes.append(f"{noun}s are matched by order: {listing(pairs)}")
    try:
        found = _compared(reference, ordered(answer, *orders), clock)
    except OutOfTime:
        found = out_of_time()
    except NetlangError as fault:
        found = Mark("wrong", in_words(fault.diagnostics[0]._replace(hint=None)))
    if found.verdict == "right" and not model.formulas:
        notes += _short_cuts(answer, model)
    return found._replace(notes=[*notes, *found.notes])


def _with_single_numbers(network: Network) -> Network:
    if not network.has_arrays:
        return network
    from netlang.engine.entries import entry_by_entry

    return entry_by_entry(network)


def _namesakes(own: Sequence[str], wanted: Sequence[str]) -> Sequence[str] | None:
    """An answer's names in the reference's order, if they are the same but for letter case."""
    if set(own) == set(wanted):
        return wanted
    folded = {name.casefold(): name for name in own}
    if len(folded) == len(own) and folded.keys() == {name.casefold() for name in wanted}:
        return [folded[name.casefold()] for name in wanted]
    return None


def _short_cuts(answer: Network, model: Network) -> Iterator[str]:
    """A formula or another activation may do the very work that the exercise asks of neurons."""
    if formulas := [neuron.name for neuron in answer.neurons if before_activation(neuron)]:
        yield f"it has a formula in place of a neuron at {listing(formulas)}"
    usual = {_kind(x.activation) for x in model.neurons if x.activation}
    usual.add(_kind(ACTIVATIONS["linear"]))  # which adds nothing to what a net can compute
    others: dict[str, list[str]] = {}
    for neuron in answer.neurons:
        if (
            neuron.name not in formulas
            and neuron.activation
            and _kind(neuron.activation) not in usual
        ):
            others.setdefault(neuron.activation.name, []).append(neuron.name)
    for activation, names in others.items():
        yield f"the activation {activation} at {listing(names)} is not one of the reference's"


def _kind(activation: Activation) -> Formula | None:
    """Those that switch on and off are one kind. Any other goes by its formula, not its name."""
    return None if activation.decides or activation.squashes else activation.function.body


def out_of_time() -> Mark:
    return Mark("unproved", f"time ran out; allow more with {spelt('time_limit')}")


def _compared(reference: Reference, answer: Network, clock: Clock) -> Mark:
    if answer.is_sketch:
        gaps = in_words(cannot_run(answer).diagnostics[0]._replace(hint=None))
        return Mark("broken", gaps, slips=left_out_biases(reference, answer, Clock(SLIP_SECONDS)))
    comparison = Comparison(reference, answer)
    finding = comparison.difference(clock)
    if finding.is_proof:
        return Mark("right", f"the same {_extent(reference, answer)}")
    if finding.doubt:
        return Mark("unproved", finding.doubt)
    notes = []
    if _meets_the_examples(comparison):
        notes.append(
            "it agrees on the reference's examples, which are all that the reference claims"
        )
    named = slips(reference, answer, finding.steps, Clock(SLIP_SECONDS))
    return Mark("wrong", "", _shown(comparison, finding.steps), named, notes)


def _meets_the_examples(comparison: Comparison) -> bool:
    reference = comparison.reference
    if not reference.examples or reference.network.rules:
        return False
    return not any(map(comparison.differs_on, reference.examples))


def _extent(reference: Reference, answer: Network) -> str:
    model = reference.network
    if model.delays or answer.delays:
        extent = "on every sequence"
    elif model.real_inputs:
        has_range = any(node.reals and node.reals.ends for node in model.inputs)
        extent = "for all real inputs in range" if has_range else "for all real inputs"
    elif row_count(model) > ROWS.most:
        extent = "on every row"
    else:
        extent = f"on {counted(row_count(model), 'row')}"
        further = sum(not all(map(allows, model.inputs, row)) for row in reference.rows)
        if further:
            extent += f" and {counted(further, 'example')}"
    if any(standard.within for standard in reference.standards):
        own = reference.within
        extent += f", to within {spell(own)}" if own else ", within the reference's tolerance"
    if any(
        is_switch(network, output, standard)
        for network in (model, answer)
        for output, standard in zip(network.outputs, reference.standards, strict=True)
    ):
        extent += ", as on and off"
    return extent


def _shown(comparison: Comparison, steps: Sequence[Row]) -> Difference:
    model, evaluation = comparison.reference.network, comparison.after(steps)
    goals = dict(comparison.claim.misses(evaluation))
    wanted, found, gates = {}, {}, {}
    each = zip(model.outputs, comparison.pairs, comparison.reference.standards, strict=True)
    for name, (own, other), standard in each:
        if own in goals:
            wanted[name], found[name] = evaluation.values[other], evaluation.values[own]
            if is_switch(model, name, standard):
                gates[name] = "on" if goals[own] == 1 else "off"
    rows = [dict(zip(model.input_names, row, strict=True)) for row in steps]
    return Difference(rows, wanted, found, gates)
