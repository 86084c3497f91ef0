"""Training as a worked solution: the perceptron rule's table, and backpropagation step by step."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from netlang.document import layout
from netlang.document.numbers import precise
from netlang.errors import Diagnostic
from netlang.ir.names import Name, Names
from netlang.ir.network import Network
from netlang.maths.numbers import Number, negative, simplest, spell
from netlang.report import ties
from netlang.training.descent import Update
from netlang.training.perceptron import Visit


def of_perceptron(network: Network, visits: Sequence[Visit], format: str, digits: int) -> str:
    """A row for each example, ending in the weights after it."""
    has_many = len(network.neurons) > 1
    keys = list(visits[0].values) if visits else []
    names = list(map(Names(network).of, keys))
    which = ["neuron"] if has_many else []
    headings = ["epoch", *network.input_names, *which, "sum", "output", "target"]

    def cells(*numbers: Number) -> list[str]:
        return [layout.number(format, _short(number), digits) for number in numbers]

    rows = []
    for visit in visits:
        values = (
            visit.values[key] if name.sign > 0 else negative(visit.values[key])
            for key, name in zip(keys, names, strict=True)
        )
        row = cells(visit.epoch, *visit.inputs)
        if has_many:
            row.append(layout.name(format, visit.neuron))
        rows.append(row + cells(visit.sum, visit.output, visit.target, *values))
    spelt = [layout.name(format, word) for word in headings]
    for name in names:
        spelt.append(_caption(format, name) if has_many else layout.name(format, name.word))
    return layout.table(format, spelt, rows, rule=len(headings))


def _caption(format: str, name: Name) -> str:
    """Programs read CSV, and want the name that `--set` takes."""
    if format == "csv" or name.word == name.place:
        return layout.name(format, name.place)
    return f"{layout.name(format, name.word)} ({layout.name(format, name.place)})"


def _short(number: Number) -> Number:
    return simplest(Fraction(number))


def of_descent(network: Network, updates: Sequence[Update], format: str, digits: int) -> str:
    if format == "csv":
        headings = ["step", "example", "quantity", "of", "value"]
        return layout.table(format, headings, list(_facts(network, updates)))
    names = Names(network)
    return "\n".join(
        piece
        for step, update in enumerate(updates, 1)
        for piece in _step(names, step, update, format, digits)
    )


def bends(network: Network, updates: Sequence[Update]) -> list[Diagnostic]:
    """A note for each ramp whose sum was 0, where it has no one slope."""
    notes: dict[str, Diagnostic] = {}
    for step, update in enumerate(updates, 1):
        for name, (z, _, _) in (pair for one in update.passes for pair in one.neurons.items()):
            kind = network.neuron(name).activation
            if z == 0 and kind and kind.slope is not None and kind.slope != 1:
                message = (
                    f"a tie at {name} in step {step}: the sum is 0, where {kind.name} bends;"
                    f" its slope there is taken as {spell(kind.slope)}"
                )
                notes.setdefault(name, Diagnostic(message, severity="note"))
    return ties.first_few(list(notes.values()))


def _changes(names: Names, update: Update) -> Iterator[tuple[Name, list[float]]]:
    for key, numbers in update.changes.items():
        name = names.of(key)
        yield name, [name.sign * number + 0.0 for number in numbers]


def _step(names: Names, step: int, update: Update, format: str, digits: int) -> Iterator[str]:
    def cells(name: str, numbers: Sequence[float]) -> list[str]:
        return [name, *(layout.number(format, n, digits) for n in numbers)]

    def table(headings: list[str], rows: list[list[str]]) -> str:
        return layout.table(format, [layout.words(format, h) for h in headings], rows, words=[0])

    for one in update.passes:
        row, wanted = (
            ", ".join(f"{x:.{digits + 2}g}" for x in xs)
            for xs in (one.inputs, one.targets.values())
        )
        yield (
            layout.words(
                format, f"Step {step}: input {row}; target {wanted}; loss E = {one.loss:.{digits}f}"
            )
            + "\n"
        )
        yield table(
            ["neuron", "sum z", "output", "δ = ∂E/∂z"],
            [cells(layout.name(format, name), numbers) for name, numbers in one.neurons.items()],
        )
    gradient = "mean ∂E/∂w" if len(update.passes) > 1 else "∂E/∂w"
    rows = [cells(_caption(format, name), numbers) for name, numbers in _changes(names, update)]
    for line in rows:
        line.insert(3, layout.words(format, "→"))
    yield table(["weight", gradient, "old", "", "new"], rows)


def _facts(network: Network, updates: Sequence[Update]) -> Iterator[list[str]]:
    names = Names(network)
    for step, update in enumerate(updates, 1):
        facts: list[tuple[object, str, str, float]] = []
        for i, one in enumerate(update.passes, 1):
            facts += (
                (i, "input", *pair) for pair in zip(network.input_names, one.inputs, strict=True)
            )
            facts += [
                *((i, "target", *pair) for pair in one.targets.items()),
                (i, "loss", "", one.loss),
            ]
            for name, numbers in one.neurons.items():
                facts += (
                    (i, what, name, n)
                    for what, n in zip(("sum", "output", "delta"), numbers, strict=True)
                )
        for number, changes in _changes(names, update):
            facts += (
                ("", what, number.place, n)
                for what, n in zip(("gradient", "old", "new"), changes, strict=True)
            )
        for example, what, name, value in facts:
            yield [str(step), str(example), what, layout.name("csv", name), precise(value)]
