"""Where an answer differs from the reference. Its inputs and outputs are in the same order."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from netlang.errors import counted
from netlang.interpreter.forward import forward
from netlang.interpreter.sequence import Machine
from netlang.ir.complete import complete
from netlang.ir.expectations import Expectation
from netlang.ir.network import Network
from netlang.marking.forms import is_copy, joined
from netlang.marking.reference import ROUNDING, Reference, Row, verdicts
from netlang.maths.arithmetic import Real
from netlang.maths.formula import Formula, Variable, apply
from netlang.maths.numbers import Number, simplest
from netlang.prover.limits import Deadline

MOST_STEPS = 4096  # in the search through what two recurrent nets can remember

Steps = tuple[Row, ...]
Memory = tuple[tuple[Real, ...], ...]


class Finding(NamedTuple):
    """With neither `steps` nor a `doubt`, the two are shown to be the same."""

    steps: Steps = ()  # at whose last they differ; one row, unless a net is recurrent
    doubt: str = ""

    @property
    def is_proof(self) -> bool:
        return not self.steps and not self.doubt


def difference(reference: Reference, answer: Network, deadline: Deadline) -> Finding:
    """A row on which the answer has no value is an error."""
    answer = reference.with_gates(answer)
    if is_copy(reference.gated, answer):
        return Finding()
    if reference.network.delays or answer.delays:
        return over_time(reference, answer, deadline)
    net, is_rounded = complete(answer), [False] * len(answer.outputs)
    for row, wanted in reference.outputs.items():
        deadline.check()
        found = list(forward(net, row).outputs.values())
        if not reference.agree(wanted, found):
            return Finding((row,))
        for i, pair in enumerate(zip(wanted, found, strict=True)):
            is_rounded[i] |= float in map(type, pair)
    if reference.has_few_rows:
        return Finding()
    return _on_all_rows(reference, answer, is_rounded, deadline)


def _on_all_rows(
    reference: Reference, answer: Network, is_rounded: list[bool], deadline: Deadline
) -> Finding:
    """That two nets agree is a claim about the one net that holds both."""
    both, count = joined(reference.gated, answer), len(answer.outputs)
    alike: dict[Number, dict[str, Formula]] = {}  # the outputs of each tolerance share one proof
    for i, standard in enumerate(reference.standards):
        name, found = both.outputs[i], Variable(both.outputs[count + i])
        if is_rounded[i] and not standard.within:
            alike.setdefault(standard.noise, {})[name] = _but_for_rounding(found, Variable(name))
        else:
            alike.setdefault(standard.within or 0, {})[name] = found
    claims = [
        Expectation(tuple(goals), tuple(goals.values()), within=within)
        for within, goals in alike.items()
    ]
    doubt, seconds = "", round(deadline.left / len(claims), 1)
    for verdict in verdicts(replace(both, expectations=tuple(claims)), seconds):
        for failure in verdict.failures:
            values = failure.evaluation.values
            row = tuple(simplest(Fraction(values[name])) for name in both.input_names)
            if first_miss(reference, answer, [row]):
                return Finding((row,))
            doubt = "the values are too large to tell a difference from rounding"
        if verdict.doubt:
            tried = counted(verdict.doubt.sampled, "point")
            doubt = f"no difference at {tried}, but no proof: {verdict.doubt.reason}"
    return Finding(doubt=doubt)


def _but_for_rounding(found: Variable, wanted: Variable) -> Formula:
    """The nearest to `wanted` that `found` may stand for, since `within` knows of no shares."""
    slack = apply("*", ROUNDING, apply("abs", wanted))
    return apply("min", apply("max", wanted, found - slack), found + slack)


def first_miss(reference: Reference, answer: Network, steps: Sequence[Row]) -> Steps:
    """The steps up to the first at which an answer, with its gates, differs. Or else none."""
    machines = Machine(reference.gated), Machine(answer)
    for count, row in enumerate(steps, 1):
        if not _agree_on(row, reference, machines):
            return tuple(steps[:count])
    return ()


def _agree_on(row: Row, reference: Reference, machines: Sequence[Machine]) -> bool:
    wanted, found = (list(machine.step(row).outputs.values()) for machine in machines)
    return reference.agree(wanted, found)


def over_time(reference: Reference, answer: Network, deadline: Deadline) -> Finding:
    """Tries each row in each state that the two can reach together, by the shortest way there."""
    machines = Machine(reference.gated), Machine(answer)
    start = _memory(machines)
    waiting: deque[tuple[Memory, Steps]] = deque([(start, ())])
    seen, tried = {start}, 0
    while waiting and tried < MOST_STEPS:
        memory, steps = waiting.popleft()
        for row in reference.rows:
            deadline.check()
            _restore(machines, memory, len(steps))
            if not _agree_on(row, reference, machines):
                return Finding((*steps, row))
            after = _memory(machines)
            if after not in seen:
                seen.add(after)
                waiting.append((after, (*steps, row)))
        tried += len(reference.rows)
    if reference.has_few_rows and not waiting:
        return Finding()
    for sequence in (*reference.examples, reference.walk):
        if missed := first_miss(reference, answer, sequence):
            return Finding(missed)
    return Finding(doubt=f"no difference in {tried:,} steps, but not every state can be tried")


def _memory(machines: Sequence[Machine]) -> Memory:
    return tuple(tuple(past) for machine in machines for past in machine.past.values())


def _restore(machines: Sequence[Machine], memory: Memory, steps: int) -> None:
    pasts = [past for machine in machines for past in machine.past.values()]
    for past, values in zip(pasts, memory, strict=True):
        past.extend(values)  # which pushes out all that it held
    for machine in machines:
        machine.steps = steps
