"""What `solve` gives: a net, a proof, a search that found nothing, or a count."""

from fractions import Fraction
from typing import Generic, TypeVar

from netlang.document.notation import linear_sum
from netlang.document.numbers import rounded
from netlang.document.printable import endings
from netlang.document.tree import Code, Data, Document, Equation, Equations, Maths, Paragraph
from netlang.errors import counted
from netlang.ir.complete import CompleteNeuron, complete
from netlang.ir.network import Network
from netlang.ir.recurrent import one_step
from netlang.maths.formula import Variable, apply
from netlang.maths.numbers import simplest
from netlang.report import fit
from netlang.report.base import Report
from netlang.report.proof import Proof, ProofRow
from netlang.solver.command import Answer
from netlang.solver.counting import Counted, Grid
from netlang.solver.outcomes import Contradicted, NotFound, Outcome, Refuted, Solved
from netlang.write.net import write

ENDINGS = endings(but="csv")


AnyNet = TypeVar("AnyNet")  # the IR, until `Net` puts itself in its place


class Solution(Report, Generic[AnyNet]):
    """True if its `net` is known to work. `possible` is False with a `proof`, or else None."""

    endings = ENDINGS

    def __init__(self, outcome: Outcome, net: AnyNet | None, is_traced: bool = False) -> None:
        self._outcome, self._is_traced = outcome, is_traced
        self.noting(outcome.notes if isinstance(outcome, Solved) else ())
        self.net = net
        self.proof: list[ProofRow] | list[fit.FitRow] | None = None
        if isinstance(outcome, Refuted):
            self.proof = Proof(outcome).rows
        if isinstance(outcome, Contradicted):
            self.proof = fit.proof_rows(outcome)
            network = outcome.equations.network
            if not (network.real_inputs and network.expectations):
                self.noting([fit.advice()])
        is_open = isinstance(outcome, NotFound) or (
            isinstance(outcome, Solved) and not outcome.is_proved
        )
        self.possible = None if is_open else self.net is not None

    def __bool__(self) -> bool:
        return bool(self.possible)

    def _document(self, digits: int) -> Document:
        if isinstance(self._outcome, Refuted):
            return Proof(self._outcome).document()
        if isinstance(self._outcome, NotFound):
            return [Paragraph(self._outcome.reason)]
        if isinstance(self._outcome, Contradicted):
            return fit.contradiction(self._outcome, digits)
        neurons = complete(one_step(self._outcome.network))
        return [*self._working(digits), Equations([_equation(n, digits) for n in neurons])]

    def _working(self, digits: int) -> Document:
        if not (self._is_traced and isinstance(self._outcome, Solved)):
            return []
        each = (fit.Working(one, digits) for one in self._outcome.fits if one.values)
        return [block for working in each for block in working.document()]

    def _for_terminal(self, digits: int) -> Document:
        if not isinstance(self._outcome, Solved):
            return self._document(digits)
        return [*self._working(digits), Code(write(self._outcome.network))]

    def _for_program(self, digits: int) -> Document:
        if isinstance(self._outcome, Refuted):
            return [Data(Proof(self._outcome).data())]
        if isinstance(self._outcome, NotFound):
            return [Data({"possible": None, "reason": self._outcome.reason})]
        if isinstance(self._outcome, Contradicted):
            rows = [row._asdict() for row in fit.proof_rows(self._outcome)]
            return [Data({"possible": False, "proof": rows})]
        data: dict[str, object] = {"possible": self.possible, "net": write(self._outcome.network)}
        if fits := self._outcome.fits:
            data["exact"] = all(one.is_met and not one.equations.rounded for one in fits)
            data["least_squares"] = sum(one.squares for one in fits)
        return [Data(data)]


def _equation(neuron: CompleteNeuron, digits: int) -> Equation:
    """Only a linear neuron's numbers are rounded, since a threshold may hang on the last digit."""
    is_linear = neuron.activation.slope == 1
    z, sign = neuron.formula, "="
    if z is None:
        exact = [*neuron.weights, neuron.bias]
        shown = (
            [rounded(number, digits, is_crowded=True) for number in exact] if is_linear else exact
        )
        z = linear_sum(zip(shown, [*map(Variable, neuron.sources), None], strict=True))
        sign = "=" if shown == exact else "≈"
    output = z if is_linear and not neuron.softmax else apply(neuron.activation.name, z)
    return Equation(Variable(neuron.name), [(sign, output)])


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


def reported(answer: Answer) -> Solution[Network] | Count:
    outcome = answer.outcome
    if isinstance(outcome, Counted):
        return Count(*outcome).noting(answer.notes)
    found = outcome.network if isinstance(outcome, Solved) else None
    return Solution(outcome, found, answer.is_traced).noting(answer.notes)
