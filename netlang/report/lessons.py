"""Training as a worked solution: the perceptron rule's table, and backpropagation step by step."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction

from netlang.document.notation import Name
from netlang.document.tree import Block, Document, Inline, Paragraph, Table
from netlang.errors import Diagnostic
from netlang.interpreter.backward import kinks
from netlang.ir import names
from netlang.ir.network import Network
from netlang.maths.numbers import Number, simplest, to_float
from netlang.maths.primitives import evaluate
from netlang.report import ties
from netlang.report.base import Report
from netlang.training.perceptron import Visit
from netlang.training.trace import Update, Worked


def of_perceptron(network: Network, visits: Sequence[Visit], format: str, digits: int) -> str:
    return b"".join(PerceptronRule(network, visits)._pieces(format, digits)).decode()


def of_descent(network: Network, updates: Sequence[Update], format: str, digits: int) -> str:
    return b"".join(Backpropagation(network, updates)._pieces(format, digits)).decode()


class PerceptronRule(Report):
    """A row for each example, ending in the weights after it."""

    def __init__(self, network: Network, visits: Sequence[Visit]) -> None:
        self._network, self._visits = network, visits

    def _document(self, digits: int) -> Document:
        return [self._table(_caption)]

    def _for_spreadsheet(self, digits: int) -> Document:
        return [self._table(lambda name: name.place)]  # the name that `--set` takes

    def _table(self, caption: Callable[[names.Name], Inline]) -> Table:
        has_many = len(self._network.neurons) > 1
        keys = list(self._visits[0].values) if self._visits else []
        called = dict(zip(keys, map(names.Names(self._network).of, keys), strict=True))
        rows = []
        for visit in self._visits:
            weights = (name.sign * Fraction(visit.values[key]) for key, name in called.items())
            row = _short([visit.epoch, *visit.inputs])
            if has_many:
                row.append(Name(visit.neuron))
            rows.append(row + _short([visit.sum, visit.output, visit.target, *weights]))
        headings: list[Inline] = ["epoch", *map(Name, self._network.input_names)]
        if has_many:
            headings.append("neuron")
        headings += ["sum", "output", "target"]
        captions = [caption(name) if has_many else Name(name.word) for name in called.values()]
        return Table(headings + captions, rows, rule=len(headings))


def _caption(name: names.Name) -> Inline:
    if name.word == name.place:
        return Name(name.word)
    return [Name(name.word), " (", Name(name.place), ")"]


def _short(numbers: Iterable[Number]) -> list[Inline]:
    return [simplest(Fraction(number)) for number in numbers]


class Backpropagation(Report):
    def __init__(self, network: Network, updates: Sequence[Update]) -> None:
        self._updates, self._names = updates, names.Names(network)

    def _document(self, digits: int) -> Document:
        def listed(numbers: Iterable[float]) -> str:
            return ", ".join(f"{number:.{digits + 2}g}" for number in numbers)

        document: list[Block] = []
        for step, update in enumerate(self._updates, 1):
            for one in update.passes:
                given = (
                    f"input {listed(_inputs(one).values())}; target {listed(one.targets.values())}"
                )
                document.append(Paragraph(f"Step {step}: {given}; loss E = {one.loss:.{digits}f}"))
                rows: list[list[Inline]] = [[Name(n), *found] for n, found in _neurons(one).items()]
                document.append(Table(["neuron", "sum z", "output", "δ = ∂E/∂z"], rows, words=[0]))
            rows = [
                [_caption(name), gradient, old, "→", new]
                for name, (gradient, old, new) in self._changes(update)
            ]
            heading = "mean ∂E/∂w" if len(update.passes) > 1 else "∂E/∂w"
            document.append(Table(["weight", heading, "old", "", "new"], rows, words=[0]))
        return document

    def _for_spreadsheet(self, digits: int) -> Document:
        rows = []
        for step, update in enumerate(self._updates, 1):
            rows += [[step, *fact] for fact in self._facts(update)]
        return [Table(["step", "example", "quantity", "of", "value"], rows)]

    def _facts(self, update: Update) -> Iterator[list[Inline]]:
        for example, one in enumerate(update.passes, 1):
            for node, value in _inputs(one).items():
                yield [example, "input", node, value]
            for node, target in one.targets.items():
                yield [example, "target", node, target]
            yield [example, "loss", "", one.loss]
            for node, found in _neurons(one).items():
                for quantity, value in zip(("sum", "output", "delta"), found, strict=True):
                    yield [example, quantity, node, value]
        for name, change in self._changes(update):
            for quantity, value in zip(("gradient", "old", "new"), change, strict=True):
                yield ["", quantity, name.place, value]

    def _changes(self, update: Update) -> Iterator[tuple[names.Name, list[float]]]:
        for key, change in update.changes.items():
            name = self._names.of(key)
            yield name, [name.sign * number for number in change]


def _inputs(one: Worked) -> dict[str, float]:
    return {x: to_float(one.evaluation.values[x]) for x in one.evaluation.network.input_names}


def _neurons(one: Worked) -> dict[str, list[float]]:
    """Each one's sum, output and δ."""
    columns = one.evaluation.sums, one.evaluation.values, one.gradient.sums
    return {name: [to_float(column[name]) for column in columns] for name in one.gradient.sums}


def bends(network: Network, updates: Sequence[Update]) -> list[Diagnostic]:
    """A note for each neuron that met a point with no one slope, the first time that it did."""
    notes: dict[str, Diagnostic] = {}
    for step, update in enumerate(updates, 1):
        for evaluation in (one.evaluation for one in update.passes):
            for name in kinks(evaluation):
                activation, z = evaluation.net.neuron(name).activation, evaluation.sums[name]
                slope = evaluate(activation.prime, {"z": z, "a": evaluation.values[name]})
                message = (
                    f"a tie at {name} in step {step}: the sum is {to_float(z) + 0.0:g}, where"
                    f" {activation.name} bends; its slope there is taken as {to_float(slope):g}"
                )
                notes.setdefault(name, Diagnostic(message, severity="note"))
    return ties.first_few(list(notes.values()))
