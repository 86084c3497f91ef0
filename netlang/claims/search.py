"""The search for a counterexample: through the table, by Z3, by sample, or state by state.

The exact forward pass confirms each one that is found.
"""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

from netlang import files
from netlang.claims.claim import Claim
from netlang.claims.samples import MOST_PLACES, allows, samples
from netlang.engine.forward import Machine, Program
from netlang.errors import either, spelt
from netlang.ir.network import listed_rows, row_count
from netlang.maths.numbers import Number, places, simplest
from netlang.progress import Clock, OutOfTime, progress

if TYPE_CHECKING:
    from netlang.engine.integers import Array
    from netlang.engine.tables import Rows

SHOWN = 3  # failing rows that are kept
SAMPLES, GLANCE = 2000, 400  # points
LAST_LOOK = 1  # the seconds of sampling that are left even when time is up
DENSE = 4  # weights to a neuron, from which a matrix product is quicker
MOST_STEPS = 4096  # in the search through what a recurrent net can remember

Row = Sequence[Number]


class Doubt(NamedTuple):
    """Why a claim is not proved, though it fails at none of `sampled` points."""

    reason: str
    hint: str
    sampled: int = 0


@dataclass
class Finding:
    """With no row and no doubt, the claim is proved."""

    rows: list[Row] = field(default_factory=list)  # the first few that fail; or one sequence
    failed: int = 0
    doubt: Doubt | None = None


def fails(program: Program, claim: Claim, row: Row) -> bool:
    return not program.run(row).also(claim.equations)[claim.name]


def by_rows(program: Program, claim: Claim, rows: Iterable[Row]) -> Finding:
    failing = [row for row in rows if fails(program, claim, row)]
    return Finding(failing[:SHOWN], len(failing))


def by_table(program: Program, claims: Sequence[Claim]) -> list[Finding]:
    network = program.network
    if _with_claims(program, claims).has_small_table():
        return [by_rows(program, claim, listed_rows(network)) for claim in claims]
    from netlang.engine.tables import every_row

    findings = [Finding() for _ in claims]
    failing_in = failures(program, claims)
    with progress("checking", row_count(network), "rows") as advance:
        for rows in every_row(network):
            for finding, failing in zip(findings, failing_in(rows), strict=True):
                finding.failed += len(failing)
                finding.rows += map(rows.row, failing[: SHOWN - len(finding.rows)].tolist())
            advance(rows.size)
    return findings


def failures(program: Program, claims: Sequence[Claim]) -> "Callable[[Rows], list[Array]]":
    """From a block of rows to the positions of those on which each claim fails."""
    from netlang.engine.predict import Predictor
    from netlang.engine.tables import on_rows

    program, names = _with_claims(program, claims), [claim.name for claim in claims]

    def by_neurons(rows: "Rows") -> "list[Array]":
        found = on_rows(program, rows, names, most_bits=63)
        return [found.values[name].where(0, rows) for name in names]

    def by_layers(rows: "Rows") -> "list[Array]":
        tops, unit = rows.scaled()
        if unit != 1:
            return by_neurons(rows)
        return [(column == 0).nonzero()[0] for column in predictor.predict(tops)[0].T]

    # The first layer needs no matrix product, since the rows of a table share most of its sums.
    weights = sum(len(neuron.weights) for neuron in program.neurons if neuron.column > 1)
    if weights < DENSE * len(program.neurons):
        return by_neurons
    predictor = Predictor(program, names)
    return by_layers


def _with_claims(program: Program, claims: Iterable[Claim]) -> Program:
    return program.extended({x.name: x for claim in claims for x in claim.equations}.values())


def by_proof(program: Program, claim: Claim, seconds: float) -> Finding:
    """At every point that the inputs allow. What Z3 cannot settle is sampled."""
    clock = Clock(seconds)
    if find_spec("z3") is None:
        doubt = Doubt("a proof needs Z3", files.how_to_install("z3"))
        return by_sample(program, claim, doubt, clock)
    from netlang.claims.proof import NotLinear, failing_point

    try:
        point = failing_point(program, claim, clock)
    except NotLinear as obstacle:
        doubt = Doubt(*obstacle.args)
    except OutOfTime:
        hint = either(f"allow more with {spelt('time_limit')}", "narrow the inputs' range")
        doubt = Doubt(f"the proof ran out of time after {seconds:g} s", hint)
    else:
        if point is None:
            return Finding()
        if fails(program, claim, point):
            return Finding([_shorter(program, claim, point)], 1)
        doubt = Doubt("the exact values have too many digits to work with", "use shorter numbers")
    return by_sample(program, claim, doubt, clock)


def by_sample(program: Program, claim: Claim, doubt: Doubt, clock: Clock) -> Finding:
    clock, tried = Clock(max(clock.left, LAST_LOOK)), 0
    for row in samples(program.network, SAMPLES):
        if fails(program, claim, row):
            return Finding([row], 1)
        tried += 1
        if not clock.left:
            break
    return Finding(doubt=doubt._replace(sampled=tried))


def _shorter(program: Program, claim: Claim, point: Row) -> Row:
    """In a large net Z3 is slow to find short numbers, which rounding or a sample may hit."""
    if all(isinstance(x, int) for x in point):
        return point
    rounded = ([simplest(round(Fraction(x), kept)) for x in point] for kept in range(MOST_PLACES))
    network, clock = program.network, Clock(LAST_LOOK)
    for row in sorted([*rounded, *samples(network, GLANCE)], key=_length):
        if _length(row) >= _length(point) or not clock.left:
            break
        if all(map(allows, network.inputs, row)) and fails(program, claim, row):
            return row
    return point


def _length(row: Row) -> int:
    """Its decimal places. A fraction such as 1/3 is longer than any decimal."""
    return sum(MOST_PLACES if isinstance(x, Fraction) else places(x) for x in row)


def by_sequence(machine: Machine, claim: Claim, steps: Iterable[Row]) -> Finding:
    """From the start, up to the first step that fails."""
    machine.restore(machine.start)
    taken = []
    for row in steps:
        taken.append(row)
        if not machine.step(row).also(claim.equations)[claim.name]:
            return Finding(taken, 1)
    return Finding()


def by_state(machine: Machine, claim: Claim, rows: Sequence[Row], clock: Clock) -> Finding:
    """Each of these rows in each state that they can lead to, by the shortest way there."""
    waiting = deque([(machine.start, list[Row]())])
    seen, tried = {machine.start}, 0
    while waiting and tried < MOST_STEPS:
        memory, steps = waiting.popleft()
        for row in rows:
            clock.check()
            machine.restore(memory, len(steps))
            if not machine.step(row).also(claim.equations)[claim.name]:
                return Finding([*steps, row], 1)
            if (after := machine.memory) not in seen:
                seen.add(after)
                waiting.append((after, [*steps, row]))
        tried += len(rows)
    return Finding(doubt=Doubt("not every state can be tried", "", tried) if waiting else None)
