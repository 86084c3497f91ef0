"""How `solve` can end: with a net, a proof that there is none, or neither."""

from fractions import Fraction
from typing import NamedTuple

from netlang.claims.examples import Examples
from netlang.errors import Diagnostic
from netlang.ir.network import Network
from netlang.learn.inequalities import System
from netlang.learn.least_squares import Fit, LinearProblem
from netlang.learn.separation import Times


class Solved(NamedTuple):
    network: Network
    notes: tuple[Diagnostic, ...] = ()
    fits: tuple[Fit, ...] = ()  # of linear outputs
    is_proved: bool = True  # or else it fits a sample of the real inputs

    def noting(self, *notes: Diagnostic) -> "Solved":
        return self._replace(notes=(*self.notes, *notes))


class Refuted(NamedTuple):
    network: Network
    examples: Examples
    system: System
    times: Times
    unbiased: tuple[str, ...] = ()  # neurons whose missing bias the proof rests on
    bias_would_do: bool = False


class Contradicted(NamedTuple):
    """Multiples of some equations in which the unknowns cancel, and leave 0 = `gap`."""

    equations: LinearProblem
    times: Times

    @property
    def gap(self) -> Fraction:
        terms = (n * self.equations.exactly(row)[-1] for row, n in self.times.items())
        return sum(terms, Fraction(0))

    @property
    def slack(self) -> Fraction:
        """How much of a gap the rows' tolerances could take up."""
        terms = (abs(n) * self.equations.source(row)[0].tolerance for row, n in self.times.items())
        return sum(terms, Fraction(0))


class NotFound(NamedTuple):
    """A search that ended with nothing, which proves nothing."""

    reason: str
    is_exhaustive: bool = False  # within its bounds


Outcome = Solved | Refuted | Contradicted | NotFound
