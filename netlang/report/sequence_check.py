"""What `check` found of a recurrent net: for each claim, the first step that fails."""

from netlang.claims.check import FailingRow, Verdict, failing_steps
from netlang.errors import Diagnostic, counted
from netlang.ir.expectations import Expectation
from netlang.ir.network import Network
from netlang.ir.recurrent import one_step, require_sequences
from netlang.report.check import Check


class SequenceCheck(Check):
    def __init__(self, network: Network) -> None:
        require_sequences(network)
        verdicts, self._first = [], {}
        for claim in network.expectations:
            failing = failing_steps(network, claim)
            verdicts.append(Verdict(claim, claim.steps, len(failing), tuple(failing.values())[:1]))
            self._first[claim] = min(failing, default=0)
        super().__init__(one_step(network), verdicts)

    def _heading(self, verdict: Verdict) -> Diagnostic:
        heading = super()._heading(verdict._replace(rows=1))
        where = f" at {verdict.failed:,} of {counted(verdict.rows, 'step')}"
        return heading._replace(message=heading.message + where)

    def _failure(self, failure: FailingRow, expectation: Expectation, digits: int) -> str:
        working = super()._failure(failure, expectation, digits).removeprefix("  at ")
        return f"  at step {self._first[expectation]:,}, where {working}"
