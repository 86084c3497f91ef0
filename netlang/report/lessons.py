"""Training as a worked solution: the perceptron rule's table, and backpropagation step by step."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction

from netlang.document.notation import Name
from netlang.document.tree import Block, Document, Inline, Paragraph, Table
from netlang.errors import Diagnostic
from netlang.ir import names
from netlang.ir.network import Network
from netlang.maths.numbers import Number, simplest, to_float
from netlang.report import ties
from netlang.report.base import Report
from netlang.report.gradient import WORKED
from netlang.report.gradient_working import GradientWorking
from netlang.report.rules import HebbRule, MulticlassRule
from netlang.report.update_working import turning, update_working
from netlang.training.exactly import Visit
from netlang.training.rules import HEBB, MULTICLASS
from netlang.training.run import Run
from netlang.training.trace import Update, Worked

MOST_WRITTEN = 2_000  # gradients; each takes a line or two, and nobody reads more
_IN_A_SPREADSHEET = {"g̃": "decayed", "m": "m", "v": "v", "m̂": "m_hat", "v̂": "v_hat", "Δ": "step"}


def of(run: Run) -> Report:
    network, recipe, traced = run.network, run.recipe, run.history.traced
    if not recipe.is_perceptron:
        return Backpropagation(network, traced)
    if recipe.rule == HEBB:
        return HebbRule(network, traced, recipe.rate)
    if recipe.rule == MULTICLASS:
        return MulticlassRule(network, traced, recipe.rate)
    return PerceptronRule(network, traced)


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
        keys = list(self._visits[0].after) if self._visits else []
        called = dict(zip(keys, map(names.Names(self._network).of, keys), strict=True))
        rows = []
        for visit in self._visits:
            values = dict(visit.before)
            for neuron, target in visit.targets.items():
                own = filter(values.__contains__, self._network.neuron(neuron).parameters())
                values |= {key: visit.after[key] for key in own}
                weights = (name.sign * Fraction(values[key]) for key, name in called.items())
                row = _short([visit.epoch, *visit.inputs]) + ([Name(neuron)] if has_many else [])
                rows.append(
                    row + _short([visit.sums[neuron], visit.outputs[neuron], target, *weights])
                )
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
        self._network, self._updates, self._names = network, updates, names.Names(network)

    def _document(self, digits: int) -> Document:
        document: list[Block] = []
        written = 0
        for step, update in enumerate(self._updates, 1):
            written += len(update.passes) * (len(update.changes) + len(self._network.neurons))
            if written > (WORKED.most if step == 1 else MOST_WRITTEN):
                return [
                    *document,
                    Paragraph(f"From step {step} on, the numbers are in the CSV only."),
                ]
            workings = [GradientWorking(*one, digits) for one in update.passes]
            if step == 1:
                document += workings[0].statement()
            for example, working in enumerate(workings, 1):
                heading = f"Step {step}, example {example}" if len(workings) > 1 else f"Step {step}"
                document += [Paragraph(heading, "strong"), *working.passes(update.changes)]
            document += update_working(update, [working.rule for working in workings], digits)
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
            for node, target in one.answer.targets.items():
                yield [example, "target", node, to_float(target)]
            yield [example, "loss", "", one.loss]
            for node, found in _neurons(one).items():
                for quantity, value in zip(("sum", "output", "delta"), found, strict=True):
                    yield [example, quantity, node, value]
        for name, change in self._changes(update):
            for quantity, value in zip(("gradient", "old", "new"), change, strict=True):
                yield ["", quantity, name.place, value]
        for key, assignments in update.assignments.items():
            name = self._names.of(key)
            turned = turning(assignments) if name.sign < 0 else set()
            for variable, _, _, result in assignments:
                if variable in _IN_A_SPREADSHEET and len(assignments) > 2:  # not plain descent
                    number = to_float(-result if variable in turned else result)
                    yield ["", _IN_A_SPREADSHEET[variable], name.place, number]

    def _changes(self, update: Update) -> Iterator[tuple[names.Name, list[float]]]:
        for key, change in update.changes.items():
            name = self._names.of(key)
            yield name, [name.sign * number for number in change]


def _inputs(one: Worked) -> dict[str, float]:
    return {x: to_float(one.evaluation.values[x]) for x in one.evaluation.network.input_names}


def _neurons(one: Worked) -> dict[str, list[float]]:
    """Each one's sum, output and δ."""
    columns = one.evaluation.sums, one.evaluation.values, one.answer.gradient.sums
    return {
        name: [to_float(column[name]) for column in columns] for name in one.answer.gradient.sums
    }


def bends(network: Network, updates: Sequence[Update]) -> list[Diagnostic]:
    """A note for each neuron that met a point with no one slope, the first time that it did."""
    notes: dict[str, Diagnostic] = {}
    for step, update in enumerate(updates, 1):
        for one in update.passes:
            found = ties.kink_notes(one.evaluation, one.question.nodes, f" in step {step}")
            notes |= {name: note for name, note in found.items() if name not in notes}
    return ties.first_few(list(notes.values()))
