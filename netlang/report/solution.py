"""What `solve` gives: a net, a proof, a search that found nothing, or a count."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from netlang.document import layout, markup
from netlang.document.numbers import precise
from netlang.errors import counted
from netlang.ir.network import Network
from netlang.report import algebra
from netlang.report.base import Report
from netlang.report.proof import Proof
from netlang.solver.counting import Grid
from netlang.solver.solve import NotFound, Outcome, Refuted, Solved

if TYPE_CHECKING:
    from netlang.api.net import Net

ENDINGS = {".txt": "text", ".json": "json", ".md": "markdown", ".tex": "latex"}


class Solution(Report):
    """True if there is a `net`. `possible` is False with a `proof`, and None with neither."""

    endings = ENDINGS

    def __init__(self, outcome: Outcome, make: "Callable[[Network], Net]") -> None:
        self._outcome = outcome
        self.noting(outcome.notes if isinstance(outcome, Solved) else ())
        self.net = make(outcome.network) if isinstance(outcome, Solved) else None
        self._proof = Proof(outcome) if isinstance(outcome, Refuted) else None
        self.proof = self._proof.steps if self._proof else None
        self.possible = None if isinstance(outcome, NotFound) else self.net is not None

    def __bool__(self) -> bool:
        return self.net is not None

    def _pieces(self, format: str, digits: int) -> Iterator[bytes]:
        yield self._text(format).encode()

    def _text(self, format: str) -> str:
        if self._proof:
            return self._proof.json() if format == "json" else self._proof.text(format)
        if isinstance(self._outcome, NotFound):
            reason = layout.words(format, self._outcome.reason)
            return (
                f'{{"possible": null, "reason": {reason}}}\n' if format == "json" else f"{reason}\n"
            )
        assert self.net
        if format == "json":
            return f'{{"possible": true, "net": {layout.words(format, self.net.convert())}}}\n'
        return self.net.convert() if format == "text" else _equations(self.net.network, format)


def _equations(network: Network, format: str) -> str:
    lines, is_tex = [], format == "latex"
    for neuron in network.neurons:
        values = (network.resolve(value) or 0 for value in (*neuron.weights, neuron.bias))
        inside = algebra.total(zip(values, (*neuron.sources, None), strict=True), is_tex)
        kind, name = (
            neuron.activation.name if neuron.activation else "",
            algebra.name(neuron.name, is_tex),
        )
        lines.append(
            f"  {name} &= \\mathrm{{{markup.tex(kind)}}}({inside})"
            if is_tex
            else f"{name} = {kind}({inside})"
        )
    if is_tex:
        return "\\begin{align*}\n" + " \\\\\n".join(lines) + "\n\\end{align*}\n"
    return markup.markdown_list(lines)


class Count(Report):
    """Of the settings `tried` on a grid, how many are `found` to work. True if any does."""

    endings = ENDINGS

    def __init__(self, grid: Grid, unknowns: int, found: int) -> None:
        self._grid, self.tried, self.found = grid, grid.size**unknowns, found
        self._unknowns = unknowns

    def __bool__(self) -> bool:
        return self.found > 0

    def _pieces(self, format: str, digits: int) -> Iterator[bytes]:
        first, last, step = (algebra.number(number, False) for number in self._grid)
        text = (
            f"{self.found:,} of {counted(self.tried, 'setting')} work, with each of"
            f" {counted(self._unknowns, 'unknown')} from {first} to {last} in steps of {step}.\n"
            "This illustrates and does not prove: it says nothing of the weights off the grid.\n"
        )
        if format == "json":
            yield f'{{"tried": {precise(self.tried)}, "found": {precise(self.found)}}}\n'.encode()
        else:
            yield layout.words(format, text).encode()
