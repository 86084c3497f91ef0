"""The result of one row: its outputs alone, or the whole worked solution."""

from collections.abc import Iterable, Iterator

from netlang import limits
from netlang.document import layout
from netlang.document.numbers import fixed, precise
from netlang.errors import Diagnostic
from netlang.interpreter.forward import Evaluation
from netlang.maths.arithmetic import Real
from netlang.report import ties
from netlang.report.base import Report


def too_long(neuron: str) -> Diagnostic:
    message = (
        f"exact values pass {limits.DIGITS.most:,} digits at '{neuron}',"
        " so they go on as floats from there"
    )
    return Diagnostic(message, severity="note")


class Outputs(Report):
    """`values` has every node, `sums` every neuron, and `ties` the neurons whose sum was 0."""

    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation, self._network = evaluation, evaluation.network
        self.values, self.sums, self.ties = evaluation.values, evaluation.sums, evaluation.ties

    @property
    def outputs(self) -> dict[str, Real]:
        return {name: self.values[name] for name in self._network.outputs}

    def notes(self) -> list[Diagnostic]:
        tied = [ties.note(self._network.neuron(name), near) for name, near in self.ties]
        return list(map(too_long, self._evaluation.too_long[:1])) + ties.first_few(tied)

    def _pieces(self, format: str, digits: int) -> Iterator[bytes]:
        yield (self._json() if format == "json" else self._text(format, digits)).encode()

    def _text(self, format: str, digits: int) -> str:
        if format == "text":
            return "".join(
                f"{self._network.called(name)} = {fixed(value, digits)}\n"
                for name, value in self.outputs.items()
            )
        names = self._network.input_names + self._network.outputs
        row = [layout.number(format, self.values[name], digits) for name in names]
        return layout.table(
            format,
            [layout.name(format, self._network.called(n)) for n in names],
            [row],
            len(self._network.inputs),
        )

    def _json(self) -> str:
        def mapping(entries: Iterable[tuple[str, str]]) -> str:
            return (
                "{"
                + ", ".join(f"{layout.words('json', key)}: {text}" for key, text in entries)
                + "}"
            )

        def values(names: Iterable[str]) -> str:
            return mapping((name, precise(self.values[name])) for name in names)

        near = dict(self.ties)

        def neuron(name: str) -> str:
            entries = [("sum", precise(self.sums[name])), ("value", precise(self.values[name]))]
            if name in near:
                entries.append(("tie", '"near"' if near[name] else '"exact"'))
            return mapping(entries)

        parts = {
            "inputs": values(self._network.input_names),
            "outputs": values(self._network.outputs),
            "neurons": mapping((name, neuron(name)) for name in self.sums),
        }
        return mapping(parts.items()) + "\n"


class Trace(Outputs):
    """The same numbers, printed as a line of working for each neuron."""

    def _text(self, format: str, digits: int) -> str:
        from netlang.report import working

        if format == "csv":
            rows = [
                [layout.name(format, n), precise(z), precise(self.values[n])]
                for n, z in self.sums.items()
            ]
            return layout.table(format, ["neuron", "sum", "value"], rows)
        lines = working.working(self._evaluation, self._network.neurons, digits)
        return {
            "text": working.as_text,
            "markdown": working.as_markdown,
            "latex": working.as_latex,
        }[format](lines)
