"""Hebb's rule and the multiclass perceptron rule as tables, with a line for each row of weights."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from netlang.document.notation import Name, Scripted
from netlang.document.tree import Document, Inline, Paragraph, Table
from netlang.ir.names import Names
from netlang.ir.network import Network, Parameter, Slot, parameter_in
from netlang.maths.formula import Variable, apply
from netlang.maths.numbers import Number, simplest
from netlang.report.base import Report
from netlang.training.exactly import Visit

Row = list[Fraction | None]  # None where a neuron has no such edge, or no bias
_ETA, _W, _X, _T = map(Variable, "ηwxt")


class Weights:
    """A column for each input, and one for the bias, or the threshold if all have one."""

    def __init__(self, network: Network) -> None:
        self._network, self._slots = network, dict(network.slots())
        biased = [neuron for neuron in network.neurons if neuron.has_bias]
        self._is_threshold = all(neuron.shows_threshold for neuron in biased)
        self._sources: list[str | None] = list(network.input_names)
        self.names = [f"w{i}" for i in range(1, len(network.inputs) + 1)]
        self.remark = ""
        if biased:
            self._sources.append(None)
            self.names.append("θ" if self._is_threshold else "b")
            what, signal = ("threshold", "−1") if self._is_threshold else ("bias", "1")
            self.remark = f" The {what} is the weight of a constant {signal}."
        if len(network.neurons) == 1:  # as its figure calls them
            called = Names(network)
            for i, source in enumerate(self._sources):
                if (slot := Slot(network.outputs[0], source)) in self._slots:
                    self.names[i] = self._own_name(called, slot) or self.names[i]

    def _own_name(self, called: Names, slot: Slot) -> str | None:
        key, sign = parameter_in(slot, self._slots[slot])
        name = called.of(key)
        return name.word if sign * name.sign == self._sign(slot) else None

    def _sign(self, slot: Slot) -> int:
        return -1 if slot.source is None and self._is_threshold else 1

    def of(self, neuron: str, values: Mapping[Parameter, Number]) -> Row:
        row: Row = []
        for slot in (Slot(neuron, source) for source in self._sources):
            key, sign = parameter_in(slot, self._slots.get(slot))
            row.append(sign * self._sign(slot) * Fraction(values[key]) if key in values else None)
        return row


def _cells(row: Sequence[Number | None]) -> list[Inline]:
    return ["" if number is None else simplest(Fraction(number)) for number in row]


class HebbRule(Report):
    def __init__(self, network: Network, steps: Sequence[Visit], rate: Number) -> None:
        self._network, self._steps, self._rate = network, steps, rate
        self._weights = Weights(network)

    def _document(self, digits: int) -> Document:
        change = apply("*", _ETA, _T, _X)
        words: Inline = [
            "Each row adds ",
            change,
            " to ",
            _W,
            ", with ",
            apply("==", _ETA, self._rate),
            ".",
        ]
        return [Paragraph([words, self._weights.remark]), *self._for_spreadsheet(digits)]

    def _for_spreadsheet(self, digits: int) -> Document:
        network, names = self._network, self._weights.names
        headings: list[Inline] = ["epoch", *map(Name, network.input_names), "neuron", "target"]
        headings += (["Δ", Name(name)] for name in names)
        headings += map(Name, names)
        rows = list(self._rows())
        if len(network.neurons) == 1:
            for row in (headings, *rows):
                del row[1 + len(network.inputs)]
        return [Table(headings, rows, rule=len(headings) - len(names))]

    def _rows(self) -> Iterator[list[Inline]]:
        weights = self._weights
        for number, step in enumerate(self._steps):
            if number == 0:
                for name in self._network.outputs:
                    start = _cells(weights.of(name, step.before))
                    blanks = _cells([None] * (1 + len(start)))
                    yield [0, *("" for _ in step.inputs), Name(name), *blanks, *start]
            for name in filter(step.targets.__contains__, self._network.outputs):
                old, new = weights.of(name, step.before), weights.of(name, step.after)
                pairs = zip(old, new, strict=True)
                changes = [None if a is None or b is None else b - a for a, b in pairs]
                numbers = _cells([step.targets[name], *changes, *new])
                yield [step.epoch, *_cells(step.inputs), Name(name), *numbers]


class MulticlassRule(Report):
    def __init__(self, network: Network, choices: Sequence[Visit], rate: Number) -> None:
        self._network, self._choices, self._rate = network, choices, rate
        self._weights = Weights(network)

    def _document(self, digits: int) -> Document:
        step = _ETA * _X
        words: Inline = [
            *("The first largest score ", Variable("z"), " is chosen. On a mistake, the target's"),
            *(" weights become ", _W + step, " and those of the choice ", _W - step, ", with "),
            *(apply("==", _ETA, self._rate), ".", self._weights.remark),
        ]
        scores: list[Inline] = [Scripted(Variable("z"), Variable(y)) for y in self._network.outputs]
        return [Paragraph(words), self._table(scores, repeats=False)]

    def _for_spreadsheet(self, digits: int) -> Document:
        return [self._table([f"score {name}" for name in self._network.outputs], repeats=True)]

    def _table(self, scores: list[Inline], repeats: bool) -> Table:
        """With `repeats`, every line of an example begins with its inputs and scores."""
        network, weights = self._network, self._weights
        left: list[Inline] = ["epoch", *map(Name, network.input_names), *scores, "choice", "target"]
        right: list[Inline] = ["row", *map(Name, weights.names)]
        blanks: list[Inline] = ["" for _ in left]
        rows: list[list[Inline]] = []
        for number, choice in enumerate(self._choices):
            old = {name: weights.of(name, choice.before) for name in network.outputs}
            new = {name: weights.of(name, choice.after) for name in network.outputs}
            if number == 0:
                rows += ([0, *blanks[1:], Name(name), *_cells(old[name])] for name in old)
            sums = list(choice.sums.values())
            chosen: Inline = Name(max(choice.outputs, key=choice.outputs.__getitem__))
            if sums.count(max(sums)) > 1 and not repeats:
                chosen = [chosen, " (tie)"]
            facts = _cells([choice.epoch, *choice.inputs, *sums])
            facts += [chosen, Name(max(choice.targets, key=choice.targets.__getitem__))]
            changed = [name for name in new if new[name] != old[name]]
            if not changed:
                rows.append([*facts, *("" for _ in right)])
            for name in changed:
                is_full = repeats or name == changed[0]
                rows.append([*(facts if is_full else blanks), Name(name), *_cells(new[name])])
        return Table(left + right, rows, rule=len(left))
