"""Training as a worked solution, for each learning rule."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from netlang.document.notation import Name, Partial, Scripted
from netlang.document.numbers import rounded
from netlang.document.tree import Block, Document, Inline, Paragraph, Table
from netlang.errors import Diagnostic
from netlang.explain import ties
from netlang.explain.backpropagation import Backpropagation, assignment, section
from netlang.explain.gradient import WORKED
from netlang.explain.lines import Quantity, worked
from netlang.explain.report import Report
from netlang.explain.symbols import Symbols
from netlang.explain.working import StagedLine
from netlang.ir import names
from netlang.ir.names import Names
from netlang.ir.network import Network, Parameter, Slot, parameter_in
from netlang.learn.on_paper import Assignment, Update, Visit, Worked
from netlang.learn.step import HEBB, MULTICLASS
from netlang.learn.verdict import Run
from netlang.maths.evaluation import evaluate
from netlang.maths.formula import Formula, Variable, apply, substituted, total
from netlang.maths.numbers import Number, Real, add, divide, real, simplest, to_float

# Hebb's rule and the multiclass perceptron rule as tables, with a line for each row of weights.

Row = list[Fraction | None]  # None where a neuron has no such edge, or no bias
_ETA, _W, _X, _T = map(Variable, "ηwxt")


class WeightColumns:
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
        self._weights = WeightColumns(network)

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
        self._weights = WeightColumns(network)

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


# The end of a step of training, as lines of working: the mean gradients, and the update rule.

# The rule's constants and its count of updates, each with a letter for a net that uses the first.
_LETTERS = {"μ": "μγ", "λ": "λκ", "β1": "βρ", "β2": "βρ", "ε": "εξ", "k": "kn"}


def update_working(update: Update, examples: Sequence[Backpropagation], digits: int) -> list[Block]:
    """With the working of each example in the batch."""
    symbols = examples[0].working.symbols
    blocks = []
    if len(examples) > 1:
        means = (_mean(key, examples, digits) for key in update.changes)
        blocks += section("Mean over the examples", means)
    lines: list[StagedLine] = []
    shared = _shared(update, symbols)
    for key, assignments in update.assignments.items():
        lines += _assigned(key, assignments, shared, symbols, digits)
    heading: list[Inline] = ["Update, with "]
    for quantity in shared.values():
        heading += [apply("==", quantity.symbol, rounded(quantity.value, digits)), ", "]
    return blocks + section(heading[:-1], lines)


def _shared(update: Update, symbols: Symbols) -> dict[str, Quantity]:
    """What the rule uses that is the same for every weight."""
    assignments = next(iter(update.assignments.values()), [])
    known = {name: value for line in assignments for name, value in line.known.items()}
    found = {"η": Quantity(symbols.rate, update.passes[0].question.rate)}
    for name, choices in _LETTERS.items():
        if name in known:
            letter = symbols.letter(*choices)
            found[name] = Quantity(Scripted(letter, name[1:]) if name[1:] else letter, known[name])
    return found


def _mean(key: Parameter, examples: Sequence[Backpropagation], digits: int) -> StagedLine:
    symbols = examples[0].working.symbols
    shares: list[Formula] = [
        Quantity(
            Partial(Scripted(symbols.loss, str(i)), symbols.number(key)), each.slope(key).value
        )
        for i, each in enumerate(examples, 1)
    ]
    value = divide(add(*(real(each.slope(key).value or 0) for each in examples)), len(examples))
    mean = Quantity(examples[0].slope(key).symbol, value)
    return StagedLine(
        "number", key, worked(mean, apply("/", total(shares), len(shares)), digits=digits)
    )


def _assigned(
    key: Parameter,
    assignments: list[Assignment],
    shared: dict[str, Quantity],
    symbols: Symbols,
    digits: int,
) -> Iterator[StagedLine]:
    weight, sign = symbols.number(key), symbols.sign(key)
    turned = turning(assignments) if sign < 0 else set()
    own = {"w": weight, "g": Partial(symbols.loss, weight)}

    def quantity(name: str, value: Real) -> Quantity:
        if name in shared:
            return shared[name]
        symbol = own.get(name) or Scripted(Variable(name), weight)
        return Quantity(symbol, -value if name in turned else value)

    step: dict[str, Formula] = {}  # η·g needs no line of its own
    for name, formula, known, value in assignments:
        quantities: dict[str, Formula] = {each: quantity(each, x) for each, x in known.items()}
        shown = substituted(formula, quantities | step)
        if name == "Δ" and "m̂" not in known:
            step[name] = shown
        elif name not in known:  # it follows from the others, and is not kept
            yield StagedLine("update", key, worked(quantity(name, value), shown, digits=digits))
        elif name not in shared:
            yield StagedLine("update", key, assignment(quantity(name, value), shown, digits))


def turning(assignments: list[Assignment]) -> set[str]:
    """The variables whose sign turns with w's and g's, as it must where θ stands for a bias."""
    known = {name: value for line in assignments for name, value in line.known.items()}
    constants = {name: known[name] for name in ("η", *_LETTERS) if name in known}
    state = defaultdict[str, Real](int, constants, w=-1, g=-1)
    mirror = defaultdict[str, Real](int, constants, w=1, g=1)
    for name, formula, _, _ in assignments:
        state[name], mirror[name] = evaluate(formula, state), evaluate(formula, mirror)
    return {"w", *(name for name in state if state[name] != mirror[name])}


# Training as a worked solution: the perceptron rule's table, and backpropagation step by step.

MOST_WRITTEN = 2_000  # gradients; each takes a line or two, and nobody reads more
_IN_A_SPREADSHEET = {"g̃": "decayed", "m": "m", "v": "v", "m̂": "m_hat", "v̂": "v_hat", "Δ": "step"}


def lesson(run: Run) -> Report:
    network, recipe, traced = run.network, run.recipe, run.history.traced
    if not recipe.counts_mistakes:
        return Descent(network, traced)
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

    def _table(self, caption: Callable[[names.ParameterName], Inline]) -> Table:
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


def _caption(name: names.ParameterName) -> Inline:
    if name.word == name.place:
        return Name(name.word)
    return [Name(name.word), " (", Name(name.place), ")"]


def _short(numbers: Iterable[Number]) -> list[Inline]:
    return [simplest(Fraction(number)) for number in numbers]


class Descent(Report):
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
            workings = [Backpropagation(*one, digits) for one in update.passes]
            if step == 1:
                document += workings[0].statement()
            for example, working in enumerate(workings, 1):
                heading = f"Step {step}, example {example}" if len(workings) > 1 else f"Step {step}"
                document += [Paragraph(heading, "strong"), *working.passes(update.changes)]
            document += update_working(update, workings, digits)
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

    def _changes(self, update: Update) -> Iterator[tuple[names.ParameterName, list[float]]]:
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
