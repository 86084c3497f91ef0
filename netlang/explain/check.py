"""What `check` found: a verdict for each expectation, and the working of the rows that fail."""

import textwrap

from netlang.claims.check import FailingRow, Verdict, how_closely
from netlang.document.numbers import significant
from netlang.document.printer import Printer
from netlang.document.tree import Code, Document
from netlang.errors import Diagnostic, counted, listing, spelt
from netlang.explain.report import Report
from netlang.ir.complete import cannot_run, missing
from netlang.ir.network import Expectation, Network
from netlang.ir.recurrent import one_step
from netlang.ir.words import in_source
from netlang.language import writer
from netlang.maths.numbers import places, spell

MOST_LINES = 8
MOST_FAILURES = 10
MOST_INPUTS = 32


class Check(Report):
    """True if every expectation was shown to hold. A sketch cannot be run, so has no `verdicts`."""

    endings = {".txt": "text"}  # noqa: RUF012

    def __init__(
        self,
        network: Network,
        verdicts: list[Verdict],
        allow_sketches: bool = False,
    ) -> None:
        self._network, self.verdicts = one_step(network) if verdicts else network, verdicts
        self._is_in_time = bool(network.delays)
        self._is_unproven = bool(network.expectations) and network.is_sketch and not allow_sketches

    def __bool__(self) -> bool:
        return not self._is_unproven and all(verdict.holds for verdict in self.verdicts)

    def details(self, digits: int = 4) -> str:
        if self._is_unproven:
            return f"{self._untested()}\n\n"
        failed = [verdict for verdict in self.verdicts if verdict.failed]
        shown = [self._failed(verdict, digits) for verdict in failed[:MOST_FAILURES]]
        return "".join(shown + [f"{doubt}\n\n" for doubt in self._doubts()[:MOST_FAILURES]])

    def failures(self) -> list[Diagnostic]:
        """Each failed expectation, with its first failing row as the hint."""
        if self._is_unproven:
            return [self._untested()]
        found = []
        for verdict in self.verdicts:
            if verdict.failed:
                working = self._failure(verdict.failures[0], verdict.expectation, 4)
                found.append(self._heading(verdict)._replace(hint=working.split("\n")[0].strip()))
        return found + self._doubts()

    @property
    def summary(self) -> str:
        network, total = self._network, len(self.verdicts)
        if network.generic:
            return "a sketch, which can only be drawn"
        if network.is_sketch:
            unknown = len(missing(network))
            gaps = counted(unknown, "unknown number") if unknown else "no activation"
            return f"a sketch with {gaps}, so it was not run"
        failed = sum(1 for verdict in self.verdicts if verdict.failed)
        doubted = sum(1 for verdict in self.verdicts if verdict.doubt)
        if failed:
            rest = f", and {doubted:,} could not be proved" if doubted else ""
            return f"{failed:,} of {counted(total, 'expectation')} failed{rest}"
        if doubted:
            return f"{doubted:,} of {counted(total, 'expectation')} could not be proved"
        if not total:
            return "ok, but it has no 'expect' to test"
        verb = "holds" if total == 1 else "hold"
        return f"ok, {counted(total, 'expectation')} {verb}{self._extent()}"

    def _extent(self) -> str:
        """What the rules speak of, unless that is the usual table of 0 and 1."""
        rules = [verdict for verdict in self.verdicts if verdict.expectation.inputs is None]
        inputs = self._network.inputs
        if self._network.given_row is not None:
            return ""
        if not rules or all(node.values == (0, 1) for node in inputs):
            return ""
        if not self._network.real_inputs:
            return f" on the {counted(rules[0].rows, 'row')} of the listed values"
        has_range = any(node.reals and node.reals.ends for node in inputs)
        where = "all real inputs in range" if has_range else "all real inputs"
        return f", proved for {where}{how_closely(rules)}"

    def _doubts(self) -> list[Diagnostic]:
        found = []
        for verdict in self.verdicts:
            if verdict.doubt:
                heading, doubt = self._heading(verdict), verdict.doubt
                message = (
                    f"{heading.message} is not proved: {doubt.reason}."
                    f" A sample of {counted(doubt.sampled, 'point')} shows no failure"
                )
                found.append(heading._replace(message=message, hint=doubt.hint))
        return found

    def _document(self, digits: int) -> Document:
        return [Code(f"{self.details(digits)}{self._network.name}: {self.summary}")]

    def _untested(self) -> Diagnostic:
        expectations = self._network.expectations
        gap = cannot_run(self._network).diagnostics[0].message
        message = f"{counted(len(expectations), 'expectation')} could not be tested: {gap}"
        hint = f"complete the net, or let sketches pass with {spelt('allow_sketches', True)}"
        return Diagnostic(message, expectations[0].span, hint, severity="failed")

    def _heading(self, verdict: Verdict) -> Diagnostic:
        where = f" on {verdict.failed:,} of {verdict.rows:,} rows" if verdict.rows > 1 else ""
        if self._is_in_time:
            where = f" at {verdict.failed:,} of {counted(verdict.rows, 'step')}"
        stated = textwrap.shorten(writer.expectation(verdict.expectation), 100, placeholder=" …")
        return Diagnostic(stated + where, verdict.expectation.span, severity="failed")

    def _failed(self, verdict: Verdict, digits: int) -> str:
        expectation, parts = verdict.expectation, [f"{self._heading(verdict)}\n"]
        parts += (self._failure(failure, expectation, digits) for failure in verdict.failures)
        missed = (
            x.evaluation.network.neuron(name) for x in verdict.failures for name, _ in x.misses
        )
        weighted = [neuron for neuron in missed if neuron.weights]
        unbiased = next((n for n in weighted if self._network.resolve(n.bias) == 0), None)
        if unbiased is not None and not self._network.real_inputs:  # a tie there is often meant
            parts.append(
                f"  hint: {unbiased.name} has no bias, so its line must pass through the origin;"
                f" a bias moves the line: {in_source(unbiased.name)} [bias=…]\n"
            )
        return "".join(parts) + "\n"

    def _failure(self, failure: FailingRow, expectation: Expectation, digits: int) -> str:
        network = failure.evaluation.network  # in which each entry of an array is a node
        values, inputs = failure.evaluation.values, network.input_names
        if network.real_inputs:  # a rounded point may well not fail
            point = failure.evaluation.row
            digits = max(digits, *map(places, point))
            shown = list(map(spell, point))
        else:
            shown = [significant(values[name], digits) for name in inputs]
        row = ", ".join(map("{} = {}".format, inputs[:MOST_INPUTS], shown))
        faults = []
        for name, wanted in failure.misses:
            activation = network.neuron(name).activation
            goal = significant(wanted, digits)
            if activation and activation.squashes and expectation.within is None:
                goal = {"1": "on", str(activation.off): "off"}.get(goal, goal)
            needed = len(goal.partition(".")[2]) + 1  # enough to show the difference
            faults.append(
                f"{name} should be {goal}, but is {significant(values[name], digits, needed)}"
            )
        if self._network.has_arrays and not failure.evaluation.program.neurons:
            where = f"at step {failure.step:,}: " if failure.step else ""
            return f"  {where}{listing(faults)}\n"
        behind = network.behind(name for name, _ in failure.misses)
        nearest = [neuron.name for neuron in behind[-MOST_LINES:]]
        from netlang.explain.trace import Trace

        steps = Printer().block(Trace(network, failure.evaluation, digits).of(nearest))
        if len(behind) > MOST_LINES:
            steps = f"…\n{steps}"
        if len(inputs) > MOST_INPUTS:
            row += ", …"
        if failure.step:
            row = f"step {failure.step:,}, where {row}"
        return f"  at {row}: {listing(faults)}\n{textwrap.indent(steps, '    ')}"
