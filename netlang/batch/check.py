"""Judging a net by its expectations. Only a rule, which speaks of every row, needs NumPy."""

from netlang.batch.program import Program
from netlang.builder.findings import Findings
from netlang.interpreter.check import FailingRow, Verdict, blamed_on, misses
from netlang.interpreter.forward import Evaluation, forward
from netlang.progress import progress
from netlang.prover.prove import TIME_LIMIT, fails_at_a_glance, prove

SHOWN = 3  # failing rows kept for each expectation


def check(program: Program, time_limit: float = TIME_LIMIT) -> list[Verdict]:
    """The time limit is for each proof about real inputs."""
    verdicts = [Verdict(expectation) for expectation in program.network.expectations]
    rules = [verdict for verdict in verdicts if verdict.expectation.inputs is None]
    if program.network.real_inputs:
        for i, verdict in enumerate(verdicts):
            if verdict.expectation.inputs is None:
                verdicts[i] = prove(program.net, verdict.expectation, time_limit)
    elif rules:
        _judge_rules(program, rules)
    findings = Findings()
    for verdict in verdicts:
        if verdict.expectation.inputs is not None:
            verdict.rows = 1
            with findings.carrying_on(), blamed_on(verdict.expectation):
                _judge_row(verdict, forward(program.net, verdict.expectation.inputs))
    findings.raise_errors()
    return verdicts


def holds(program: Program) -> bool:
    """Whether `check` would pass, with no time spent on finding a short point that fails."""
    if program.network.real_inputs:
        rules = (each for each in program.network.expectations if each.inputs is None)
        if any(fails_at_a_glance(program.net, rule) for rule in rules):
            return False
    return all(verdict.holds for verdict in check(program))


def _judge_rules(program: Program, verdicts: list[Verdict]) -> None:
    from netlang.batch.chunk import evaluated
    from netlang.batch.grid import every_row

    with blamed_on(verdicts[0].expectation):
        rows = every_row(program.network)
    findings = Findings()
    with progress("checking", rows.length, "rows") as advance:
        for chunk in evaluated(program, rows):
            for verdict in verdicts:
                verdict.rows += chunk.size
                with findings.carrying_on(), blamed_on(verdict.expectation):
                    failing = chunk.failing(verdict.expectation, program)
                    keep = SHOWN - len(verdict.failures)
                    verdict.failed += len(failing[keep:])
                    for position in failing[:keep]:
                        _judge_row(verdict, forward(program.net, chunk.inputs(position)))
            findings.raise_errors()  # a fault in a rule would only come again on the next rows
            advance(chunk.size)


def _judge_row(verdict: Verdict, evaluation: Evaluation) -> None:
    missed = misses(evaluation, verdict.expectation)
    if missed:
        verdict.failed += 1
        verdict.failures.append(FailingRow(evaluation, missed))
