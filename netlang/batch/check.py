"""Judging a net by its expectations."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

import numpy as np

from netlang.batch import quantities
from netlang.batch.arrays import Array
from netlang.batch.chunk import Chunk
from netlang.batch.examples import blamed_on, cases, wanted
from netlang.batch.grid import row_count
from netlang.batch.program import Program
from netlang.builder.findings import Findings
from netlang.errors import error
from netlang.interpreter.forward import Evaluation, forward
from netlang.ir.complete import complete
from netlang.ir.expectations import Expectation
from netlang.maths.formula import Formula, Variable
from netlang.maths.numbers import Number, places
from netlang.progress import progress

SHOWN = 3  # failing rows kept for each expectation


class Miss(NamedTuple):
    neuron: str
    wanted: Number | float


class Failure(NamedTuple):
    evaluation: Evaluation
    misses: tuple[Miss, ...]


@dataclass
class Verdict:
    expectation: Expectation
    rows: int = 0
    failed: int = 0
    failures: list[Failure] = field(default_factory=list)  # the first few


def check(program: Program) -> list[Verdict]:
    network = program.network
    verdicts = [Verdict(expectation) for expectation in network.expectations]
    findings = Findings()
    with progress("checking", row_count(network), "rows") as advance:
        for chunk, positions in cases(network, program):
            for verdict in (verdicts[i] for i in positions):
                with findings.carrying_on(), blamed_on(verdict.expectation):
                    _judge(verdict, chunk, program)
            if chunk.size > 1:  # a fault in a rule would only come again on the next rows
                findings.raise_errors()
            advance(chunk.size)
    findings.raise_errors()
    return verdicts


def _judge(verdict: Verdict, chunk: Chunk, program: Program) -> None:
    expectation = verdict.expectation
    pairs = list(zip(expectation.neurons, expectation.formulas, strict=True))
    verdicts = [holds(chunk, name, formula, expectation.within) for name, formula in pairs]
    verdict.rows += chunk.size
    if all(mask.all() for mask in verdicts):
        return
    failing = np.flatnonzero(~chunk.flat(reduce(np.logical_and, verdicts)))
    verdict.failed += len(failing)
    for position in failing[: SHOWN - len(verdict.failures)]:
        misses = []
        for (name, formula), mask in zip(pairs, verdicts, strict=True):
            if not chunk.flat(mask)[position]:
                found = (
                    formula
                    if isinstance(formula, Number)
                    else chunk.number(wanted(chunk, name, formula), position)
                )
                misses.append(Miss(name, found))
        verdict.failures.append(
            Failure(forward(complete(program.network), chunk.inputs(position)), tuple(misses))
        )


def holds(chunk: Chunk, name: str, formula: Formula, tolerance: Number | None) -> Array:
    """The rows on which a neuron meets a formula, by the first rule that applies."""
    actual, goal = chunk.value(Variable(name)), wanted(chunk, name, formula)
    activation = chunk.network.neuron(name).activation
    assert activation is not None
    if tolerance is None and isinstance(formula, Number) and places(formula):
        tolerance = Fraction(1, 2 * 10 ** places(formula))  # equal to the digits written
    if tolerance is not None:
        return quantities.within(actual, goal, tolerance)
    if activation.squashes and goal.is_exact:
        on, off = (
            quantities.compare(goal, "==", quantities.constant(n)) for n in (1, activation.off)
        )
        if (on | off).all():
            return chunk.is_on(name) == on  # type: ignore[no-any-return]
    if actual.is_exact and goal.is_exact:
        return quantities.compare(actual, "==", goal)
    hint = "say how close is close enough, by adding 'within 0.01'"
    if activation.squashes:
        hint += f"; a bare 1 or {activation.off} asks only whether a {activation.name} is on or off"
    rounded = f"the value that '{name}' must equal" if actual.is_exact else f"'{name}'"
    raise error(f"{rounded} is rounded, so it cannot be compared exactly", hint=hint)
