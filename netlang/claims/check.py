"""Judging a net by its expectations."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from netlang import limits
from netlang.claims import search
from netlang.claims.claim import Claim, Miss, blamed_on, claim_of, claims_of, tolerance_for
from netlang.claims.samples import samples
from netlang.claims.search import Doubt, Finding
from netlang.engine.forward import Evaluation, Machine, Program
from netlang.ir.lowering import sum_name
from netlang.ir.network import Expectation, Network, row_count
from netlang.ir.recurrent import require_sequences
from netlang.ir.words import entry_names
from netlang.language.statements import Findings
from netlang.maths.formula import unnested
from netlang.maths.numbers import Number, Real, simplest, spell

TIME_LIMIT = 60  # seconds for each proof


class FailingRow(NamedTuple):
    evaluation: Evaluation
    misses: list[Miss]
    step: int = 0  # of a sequence


class Verdict(NamedTuple):
    expectation: Expectation
    rows: int = 0  # none are counted for a rule about real inputs
    failed: int = 0
    failures: tuple[FailingRow, ...] = ()  # the first few
    doubt: Doubt | None = None

    @property
    def holds(self) -> bool:
        return not self.failed and self.doubt is None


def verdicts(network: Network, time_limit: float = TIME_LIMIT) -> list[Verdict]:
    """One for each expectation. A sketch cannot be run, and so has none."""
    if network.is_sketch or not network.expectations:
        return []
    if network.has_arrays:
        return _of_arrays(network, time_limit)
    if not network.delays:
        return check(Program(network), time_limit)
    require_sequences(network)
    return [
        _on_example(network, claim, Machine(network).step, is_sequence=True)
        for claim in network.expectations
    ]


def check(program: Program, time_limit: float = TIME_LIMIT) -> list[Verdict]:
    network, found = program.network, dict[int, Verdict]()
    if network.rules and not network.real_inputs:
        found = dict(zip(map(id, network.rules), _on_the_table(program), strict=True))
    findings = Findings()
    for expectation in network.expectations:
        with findings.carrying_on():
            if expectation.inputs is not None:
                found[id(expectation)] = _on_example(
                    network, expectation, program.run, is_sequence=False
                )
            elif network.real_inputs:
                found[id(expectation)] = prove(program, expectation, time_limit)
    findings.raise_errors()
    return [found[id(expectation)] for expectation in network.expectations]


def holds(program: Program) -> bool:
    """Whether `check` would pass, with no time spent on finding a short point that fails."""
    network = program.network
    if network.real_inputs:
        for claim in claims_of(network, network.rules):
            if any(search.fails(program, claim, row) for row in samples(network, search.GLANCE)):
                return False
    return all(verdict.holds for verdict in check(program))


def prove(program: Program, rule: Expectation, time_limit: float = TIME_LIMIT) -> Verdict:
    claim = claim_of(program.network, rule)
    with blamed_on(rule):
        return _verdict(program, rule, claim, search.by_proof(program, claim, time_limit), 0)


def _on_the_table(program: Program) -> list[Verdict]:
    rules, count = program.network.rules, row_count(program.network)
    limits.ROWS.check(count, rules[0].span)
    claims = claims_of(program.network, rules)
    each = zip(rules, claims, search.by_table(program, claims), strict=True)
    return [_verdict(program, *judged, count) for judged in each]


def _on_example(
    network: Network,
    example: Expectation,
    run: Callable[[Sequence[Number]], Evaluation],
    is_sequence: bool,
) -> Verdict:
    """One row, or each step of a sequence in turn."""
    failures = []
    with blamed_on(example):
        for step, asked in enumerate(example.each_step(), 1):
            evaluation = run(asked.inputs or ())
            if missed := claim_of(network, asked).misses(evaluation):
                failures.append(FailingRow(evaluation, missed, step if is_sequence else 0))
    return Verdict(example, example.steps, len(failures), tuple(failures[:1]))


def _verdict(
    program: Program, rule: Expectation, claim: Claim, finding: Finding, rows: int
) -> Verdict:
    failures = (FailingRow(each, claim.misses(each)) for each in map(program.run, finding.rows))
    return Verdict(rule, rows, finding.failed, tuple(failures), finding.doubt)


def how_closely(found: Iterable[Verdict]) -> str:
    """The words that follow "proved". The widest tolerance is one that is true of every rule."""
    rules = [verdict.expectation for verdict in found if verdict.expectation.inputs is None]
    tolerances = (tolerance_for(goal, rule.within) for rule in rules for goal in rule.formulas)
    widest = max((Fraction(each) for each in tolerances if each), default=Fraction(0))
    return f", to within {spell(simplest(widest))}" if widest else ""


def _of_arrays(network: Network, time_limit: float) -> list[Verdict]:
    """Entry by entry. An example needs only the ends of the net, which so may be large."""
    from netlang.engine.entries import ends_of, entry_by_entry

    if network.delays:
        require_sequences(network)
    ends, found = ends_of(network), []
    rules: Iterator[Verdict] = iter([])
    if ends.rules:
        whole = entry_by_entry(network)
        rules = iter(check(Program(replace(whole, expectations=tuple(whole.rules))), time_limit))
    for written, claim in zip(network.expectations, ends.expectations, strict=True):
        verdict = next(rules) if claim.inputs is None else _on_entries(network, ends, claim)
        found.append(verdict._replace(expectation=written))
    return found


def _on_entries(network: Network, ends: Network, claim: Expectation) -> Verdict:
    machine, program = Machine(network), Program(ends, only=())
    named = {name.rpartition("[")[0] or name for name in ends.index} | set(ends.index)

    def run(row: Sequence[Number]) -> Evaluation:
        known, entries = machine.step(row).known, dict[str, Real]()
        for node in named.intersection(network.index):
            names = entry_names(node, network.shapes[node])
            entries |= zip(names, unnested(known[node].tolist()), strict=True)
            if network.is_neuron(node):
                sums = unnested(known[sum_name(node)].tolist())
                entries |= zip(map(sum_name, names), sums, strict=True)
        return Evaluation(program, entries, (), [])

    return _on_example(ends, claim, run, is_sequence=bool(network.delays))
