"""Training as a worked solution: the perceptron rule's table, and backpropagation step by step."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from netlang.ir.network import Network
from netlang.ir.numbers import Number, negative, simplest
from netlang.learn.descent import Update
from netlang.learn.perceptron import Visit
from netlang.report import layout
from netlang.report.algebra import textbook_name
from netlang.write.numbers import precise


def of_perceptron(network: Network, visits: Sequence[Visit], format: str, digits: int) -> str:
    """A row for each example, ending in the weights after it."""
    has_many = len(network.neurons) > 1
    keys = list(visits[0].values) if visits else []
    names = [textbook_name(network, key, is_alone=not has_many) for key in keys]
    headings = ["epoch", *network.input_names, *["neuron"] * has_many, "sum", "output", "target"]
    rows = []
    for visit in visits:
        values = (
            visit.values[k] if sign > 0 else negative(visit.values[k])
            for k, (sign, _) in zip(keys, names, strict=True)
        )
        numbers = [visit.epoch, *visit.inputs, visit.sum, visit.output, visit.target, *values]
        rows.append([layout.number(format, _short(number), digits) for number in numbers])
        rows[-1][len(visit.inputs) + 1 : len(visit.inputs) + 1] = [
            layout.name(format, visit.neuron)
        ] * has_many
    spelt = [layout.name(format, word) for word in (*headings, *(name for _, name in names))]
    return layout.table(format, spelt, rows, rule=len(headings))


def _short(number: Number) -> Number:
    return simplest(Fraction(number))


def of_descent(network: Network, updates: Sequence[Update], format: str, digits: int) -> str:
    if format == "csv":
        headings = ["step", "example", "quantity", "of", "value"]
        return layout.table(format, headings, list(_facts(network, updates)))
    return "\n".join(
        piece
        for step, update in enumerate(updates, 1)
        for piece in _step(network, step, update, format, digits)
    )


def _changes(network: Network, update: Update) -> Iterator[tuple[str, list[float]]]:
    for key, numbers in update.changes.items():
        sign, name = textbook_name(network, key, is_alone=False)
        yield name, [sign * number + 0.0 for number in numbers]


def _step(network: Network, step: int, update: Update, format: str, digits: int) -> Iterator[str]:
    def cells(name: str, numbers: Sequence[float]) -> list[str]:
        return [layout.name(format, name), *(layout.number(format, n, digits) for n in numbers)]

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
            [cells(*pair) for pair in one.neurons.items()],
        )
    gradient = "mean ∂E/∂w" if len(update.passes) > 1 else "∂E/∂w"
    rows = [cells(*pair) for pair in _changes(network, update)]
    for line in rows:
        line.insert(3, layout.words(format, "→"))
    yield table(["weight", gradient, "old", "", "new"], rows)


def _facts(network: Network, updates: Sequence[Update]) -> Iterator[list[str]]:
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
        for name, changes in _changes(network, update):
            facts += (
                ("", what, name, n)
                for what, n in zip(("gradient", "old", "new"), changes, strict=True)
            )
        for example, what, name, value in facts:
            yield [str(step), str(example), what, layout.name("csv", name), precise(value)]
