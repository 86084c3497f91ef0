"""That an answer agrees with the reference is a claim about the one net that holds both."""

from collections.abc import Sequence
from typing import NamedTuple

from netlang import limits
from netlang.claims import search
from netlang.claims.claim import Claim, Part, all_met
from netlang.claims.search import Row
from netlang.clock import Clock
from netlang.engine.forward import Evaluation
from netlang.engine.sequence import Machine
from netlang.errors import counted
from netlang.ir.lowering import is_on
from netlang.ir.network import Network
from netlang.ir.rows import row_count
from netlang.marking.forms import is_copy, joined
from netlang.marking.reference import Reference, Standard
from netlang.maths import rounding
from netlang.maths.equations import Equation, made_up
from netlang.maths.formula import Formula, Variable, apply
from netlang.maths.numbers import exact
from netlang.maths.primitives import if_


class Finding(NamedTuple):
    """With neither `steps` nor a `doubt`, the two are shown to be the same."""

    steps: Sequence[Row] = ()  # at whose last they differ; one row, unless a net is recurrent
    doubt: str = ""

    @property
    def is_proof(self) -> bool:
        return not self.steps and not self.doubt


class Comparison:
    """The answer has its inputs and outputs in the reference's order."""

    def __init__(self, reference: Reference, answer: Network) -> None:
        self.reference, self.answer = reference, answer
        self.both = joined(answer, reference.network)
        self.machine = Machine(self.both)
        self.pairs = list(
            zip(answer.outputs, self.both.outputs[len(answer.outputs) :], strict=True)
        )
        self.claim = _agreement(self.both, self.pairs, reference.standards)

    def differs_on(self, steps: Sequence[Row]) -> bool:
        return bool(search.by_sequence(self.machine, self.claim, steps).failed)

    def after(self, steps: Sequence[Row]) -> Evaluation:
        self.machine.restore(self.machine.start)
        return [self.machine.step(row) for row in steps][-1]

    def difference(self, clock: Clock) -> Finding:
        """A row on which the answer has no value is an error."""
        if is_copy(self.reference.network, self.answer):
            return Finding()
        return self.over_time(clock) if self.both.delays else self._on_rows(clock)

    def _on_rows(self, clock: Clock) -> Finding:
        program = self.machine.program
        for row in self.reference.rows:
            clock.check()
            if search.fails(program, self.claim, row):
                return Finding([row])
        if self.reference.has_few_rows:
            return Finding()
        if self.both.real_inputs or row_count(self.both) > limits.ROWS.most:
            found = search.by_proof(program, self.claim, round(clock.left, 1))
        else:
            (found,) = search.by_table(program, [self.claim])
        if found.doubt:
            tried = counted(found.doubt.sampled, "point")
            return Finding(doubt=f"no difference at {tried}, but no proof: {found.doubt.reason}")
        return Finding(found.rows[:1])

    def over_time(self, clock: Clock) -> Finding:
        reference = self.reference
        found = search.by_state(self.machine, self.claim, reference.rows, clock)
        if found.failed or (reference.has_few_rows and not found.doubt):
            return Finding(found.rows)
        for steps in (*reference.examples, reference.walk):
            if missed := search.by_sequence(self.machine, self.claim, steps).rows:
                return Finding(missed)
        tried = f"in {found.doubt.sampled:,} steps" if found.doubt else "on a sample"
        return Finding(doubt=f"no difference {tried}, but not every state can be tried")


def is_switch(network: Network, output: str, standard: Standard) -> bool:
    """Whether the output counts only as on or off, and has other values than those."""
    activation = network.neuron(output).activation
    return standard.is_gate and activation is not None and activation.squashes


def _agreement(both: Network, pairs: list[tuple[str, str]], standards: list[Standard]) -> Claim:
    equations, parts = [], []
    for (own, other), standard in zip(pairs, standards, strict=True):
        found, wanted = (_compared(both, name, standard) for name in (own, other))
        part = Part(own, made_up("goal", own), made_up("met", own))
        goal, within = Variable(part.goal), standard.within or 0
        rough = apply("max", within, exact(rounding.MOST) * apply("abs", goal) + standard.noise)
        allowed = if_(apply("is rounded", found - goal), rough, within)
        is_met = apply("<=", apply("abs", found - goal), allowed)
        equations.append(Equation(part.goal, wanted, (own,), is_claim=True))
        equations.append(Equation(part.is_met, is_met, (own,), is_claim=True))
        parts.append(part)
    return Claim([*equations, all_met(parts)], parts)


def _compared(both: Network, output: str, standard: Standard) -> Formula:
    if is_switch(both, output, standard):
        return if_(is_on(both.neuron(output)), 1, both.neuron(output).off)
    return Variable(output)
