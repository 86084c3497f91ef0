"""What `solve` gives: a net, a proof, a search that found nothing, or a count."""

from collections.abc import Callable
from fractions import Fraction
from typing import Generic, Protocol, TypeVar

from netlang.document.notation import linear_sum
from netlang.document.tree import Code, Data, Document, Equation, Equations, Maths, Paragraph
from netlang.errors import counted
from netlang.ir.complete import CompleteNeuron, complete
from netlang.ir.network import Network
from netlang.maths.formula import Variable, apply
from netlang.maths.numbers import simplest
from netlang.report.base import Report
from netlang.report.proof import Proof
from netlang.solver.counting import Grid
from netlang.solver.solve import NotFound, Outcome, Refuted, Solved

ENDINGS = {".txt": "text", ".json": "json", ".md": "markdown", ".tex": "latex"}


class Convertible(Protocol):
    def convert(self) -> str: ...


AnyNet = TypeVar("AnyNet", bound=Convertible)


class Solution(Report, Generic[AnyNet]):
    """True if there is a `net`. `possible` is False with a `proof`, and None with neither."""

    endings = ENDINGS

    def __init__(self, outcome: Outcome, make: Callable[[Network], AnyNet]) -> None:
        self._outcome = outcome
        self.noting(outcome.notes if isinstance(outcome, Solved) else ())
        self.net = make(outcome.network) if isinstance(outcome, Solved) else None
        self.proof = Proof(outcome).rows if isinstance(outcome, Refuted) else None
        self.possible = None if isinstance(outcome, NotFound) else self.net is not None

    def __bool__(self) -> bool:
        return self.net is not None

    def _document(self, digits: int) -> Document:
        if isinstance(self._outcome, Refuted):
            return Proof(self._outcome).document()
        if isinstance(self._outcome, NotFound):
            return [Paragraph(self._outcome.reason)]
        return [Equations([_equation(n) for n in complete(self._outcome.network).neurons])]

    def _for_terminal(self, digits: int) -> Document:
        return self._document(digits) if self.net is None else [Code(self.net.convert())]

    def _for_program(self, digits: int) -> Document:
        if isinstance(self._outcome, Refuted):
            return [Data(Proof(self._outcome).data())]
        if isinstance(self._outcome, NotFound):
            return [Data({"possible": None, "reason": self._outcome.reason})]
        assert self.net is not None
        return [Data({"possible": True, "net": self.net.convert()})]


def _equation(neuron: CompleteNeuron) -> Equation:
    terms = zip(neuron.weights, map(Variable, neuron.sources), strict=True)
    z = linear_sum([*terms, (neuron.bias, None)])
    return Equation(Variable(neuron.name), [("=", apply(neuron.activation.name, z))])


class Count(Report):
    """Of the settings `tried` on a grid, how many are `found` to work. True if any does."""

    endings = ENDINGS

    def __init__(self, grid: Grid, unknowns: int, found: int) -> None:
        self._grid, self._unknowns = grid, unknowns
        self.tried, self.found = grid.size**unknowns, found

    def __bool__(self) -> bool:
        return self.found > 0

    def _document(self, digits: int) -> Document:
        first, last, step = (Maths(simplest(Fraction(number))) for number in self._grid)
        work = f"{self.found:,} of {counted(self.tried, 'setting')} work"
        opening = f"{work}, with each of {counted(self._unknowns, 'unknown')} from "
        caveat = "This illustrates and does not prove: it says nothing of the weights off the grid."
        return [Paragraph([opening, first, " to ", last, " in steps of ", step, ".\n", caveat])]

    def _for_program(self, digits: int) -> Document:
        return [Data({"tried": self.tried, "found": self.found})]
