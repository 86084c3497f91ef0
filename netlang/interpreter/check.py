"""Judging a net by its expectations."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

import numpy as np

from netlang.build.findings import Findings
from netlang.errors import NetlangError, error
from netlang.interpreter import quantities, row
from netlang.interpreter.arrays import Array
from netlang.interpreter.chunk import Chunk, evaluated
from netlang.interpreter.grid import every_row, given_rows
from netlang.interpreter.program import Program
from netlang.interpreter.quantities import Quantity
from netlang.ir.expectations import Expectation, Formula, is_truth
from netlang.ir.numbers import Number, places
from netlang.progress import progress

SHOWN = 3  # failing rows kept for each expectation


class Miss(NamedTuple):
    neuron: str
    wanted: Number | float


class Failure(NamedTuple):
    evaluation: row.Evaluation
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
    if rules := [verdict for verdict in verdicts if verdict.expectation.inputs is None]:
        with _at(rules[0].expectation):
            rows = every_row(network)
        with progress("checking", rows.length, "rows") as advance:
            for chunk in evaluated(program, rows):
                for verdict in rules:
                    with findings.carrying_on(), _at(verdict.expectation):
                        _judge(verdict, chunk, program)
                findings.raise_errors()
                advance(chunk.size)
    if examples := [v for v in verdicts if v.expectation.inputs is not None]:
        (chunk,) = evaluated(program, given_rows([v.expectation.inputs or () for v in examples]))
        for position, verdict in enumerate(examples):
            with findings.carrying_on(), _at(verdict.expectation):
                _judge(verdict, chunk.only(position), program)
    findings.raise_errors()
    return verdicts


@contextmanager
def _at(expectation: Expectation) -> Iterator[None]:
    """Errors found while judging belong at the expectation."""
    try:
        yield
    except NetlangError as fault:
        raise NetlangError(
            *(d._replace(span=d.span or expectation.span) for d in fault.diagnostics)
        ) from None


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
            Failure(row.evaluate(program, chunk.inputs(position)), tuple(misses))
        )


def wanted(chunk: Chunk, name: str, formula: Formula) -> Quantity:
    """The output that a formula asks of a neuron. False is the neuron's own off output."""
    activation = chunk.network.neuron(name).activation
    if is_truth(formula):
        return quantities.truth(chunk.is_true(formula), activation.off if activation else 0)
    return chunk.value(formula)


def holds(chunk: Chunk, name: str, formula: Formula, tolerance: Number | None) -> Array:
    """The rows on which a neuron meets a formula, by the first rule that applies."""
    actual, goal = chunk.value(name), wanted(chunk, name, formula)
    activation = chunk.network.neuron(name).activation
    assert activation is not None
    if tolerance is None and isinstance(formula, Number) and places(formula):
        tolerance = Fraction(1, 2 * 10 ** places(formula))  # equal to the digits written
    if tolerance is not None:
        return quantities.within(actual, goal, tolerance)
    if activation.is_smooth and goal.is_exact:
        on, off = (
            quantities.compare(goal, "==", quantities.constant(n)) for n in (1, activation.off)
        )
        if (on | off).all():
            return chunk.is_on(name) == on  # type: ignore[no-any-return]
    if actual.is_exact and goal.is_exact:
        return quantities.compare(actual, "==", goal)
    hint = "say how close is close enough, by adding 'within 0.01'"
    if activation.is_smooth:
        hint += f"; a bare 1 or {activation.off} asks only whether a {activation.name} is on or off"
    rounded = f"the value that '{name}' must equal" if actual.is_exact else f"'{name}'"
    raise error(f"{rounded} is rounded, so it cannot be compared exactly", hint=hint)
