"""The net that answers are marked against: its rows, and what "the same" means for each output."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain, product
from typing import NamedTuple

from netlang import limits
from netlang.errors import NetlangError, error
from netlang.interpreter.check import Verdict, tolerance_for
from netlang.interpreter.forward import forward
from netlang.interpreter.sequence import Machine, failing_steps
from netlang.ir.complete import complete
from netlang.ir.expectations import Expectation
from netlang.ir.network import Network
from netlang.ir.recurrent import require_sequences
from netlang.ir.rows import row_count
from netlang.marking.forms import gated
from netlang.maths.arithmetic import Real, add, real
from netlang.maths.formula import Variable, is_truth
from netlang.maths.numbers import Number, to_float
from netlang.options.hosts import spelt_command
from netlang.prover.prove import prove
from netlang.prover.samples import samples

Row = tuple[Number, ...]

FEW_ROWS = 256  # a table that is gone through one row at a time
SAMPLE = 64  # the rows of any other that are tried before all are
WALK = 100  # the steps of one long sequence, for where not every state can be tried
ROUNDING = Fraction(1, 10**9)  # the share of itself by which a rounded value may be off
# A subtraction leaves errors that do not shrink with its result: (1 + tanh(-20))/2 comes out as 0.
NOISE = Fraction(1, 10**12)  # as a share of the output's largest value


class Standard(NamedTuple):
    """How one output is compared."""

    is_gate: bool = False  # only on and off count
    within: Number | None = None
    noise: Number = 0  # what a rounded value may be off by, however near to 0 it is

    def is_met(self, wanted: Real, found: Real) -> bool:
        gap = max(add(wanted, -found), add(found, -wanted))
        if not isinstance(gap, float):
            return gap <= real(self.within or 0)
        rounding = ROUNDING * abs(to_float(wanted)) + to_float(self.noise)
        return gap <= max(rounding, to_float(self.within or 0))


class Reference:
    """One that is a sketch, fails its own claims or has no value on some row is refused."""

    def __init__(self, network: Network, time_limit: float) -> None:
        if network.is_sketch:
            raise error("the reference is a sketch", hint="give it all its numbers and activations")
        self.network = network
        self.standards = [_standard(network, name) for name in network.outputs]
        self.gated = self.with_gates(network)
        self.examples = [
            tuple(step.inputs or () for step in claim.each_step())
            for claim in network.expectations
            if claim.inputs is not None
        ]
        self.has_few_rows = not network.real_inputs and row_count(network) <= FEW_ROWS
        table = _table(network) if self.has_few_rows else map(tuple, samples(network, SAMPLE))
        self.rows = list(dict.fromkeys(chain(*self.examples, table)))
        self.walk = random.Random(0).choices(self.rows, k=WALK)
        self.outputs: dict[Row, list[Real]] = {}
        if network.delays:
            require_sequences(network)
            is_sound = not any(failing_steps(network, claim) for claim in network.expectations)
        else:
            net = complete(self.gated)
            self.outputs = {row: list(forward(net, row).outputs.values()) for row in self.rows}
            is_sound = not any(verdict.failed for verdict in self._own_verdicts(time_limit))
        if not is_sound:
            hint = f"{spelt_command('check')} on the reference alone shows where"
            raise error("the reference fails its own expectations", hint=hint)
        self.standards = [
            standard._replace(noise=_noise(values))
            for standard, values in zip(
                self.standards, zip(*self._seen(), strict=True), strict=True
            )
        ]

    def _seen(self) -> list[list[Real]]:
        """Enough of its outputs to tell how large they are."""
        if not self.network.delays:
            return list(self.outputs.values())
        machine = Machine(self.gated)
        return [list(machine.step(row).outputs.values()) for row in self.walk]

    def with_gates(self, network: Network) -> Network:
        return gated(network, [standard.is_gate for standard in self.standards])

    def agree(self, wanted: Sequence[Real], found: Sequence[Real]) -> bool:
        return all(map(Standard.is_met, self.standards, wanted, found))

    def _own_verdicts(self, time_limit: float) -> list[Verdict]:
        claims = self.network.expectations
        if not self.has_few_rows:  # a rule that always holds finds a row that has no value
            name = self.network.outputs[0]
            claims += (Expectation((name,), (Variable(name),), within=1),)
        return verdicts(replace(self.network, expectations=claims), time_limit)


def verdicts(network: Network, time_limit: float) -> list[Verdict]:
    """As `check` gives them, but a table too long to go through is left to the prover."""
    from netlang.batch.check import check
    from netlang.batch.program import Program

    if network.real_inputs or row_count(network) <= limits.ROWS.most:
        return check(Program(network), time_limit)
    rules = [claim for claim in network.expectations if claim.inputs is None]
    examples = tuple(claim for claim in network.expectations if claim.inputs is not None)
    proofs = [prove(complete(network), rule, time_limit) for rule in rules]
    return proofs + check(Program(replace(network, expectations=examples)))


def discreet(fault: NetlangError) -> NetlangError:
    """A fault of the reference, without the lines that it would quote: they hold the solution."""
    first = fault.diagnostics[0]
    if first.span is None:
        return NetlangError(first._replace(also=()))
    hint = f"{spelt_command('check')} on the reference alone shows it"
    return error(f"the reference has an error at {first.span}", hint=hint)


def _standard(network: Network, output: str) -> Standard:
    claims = [claim for claim in network.expectations if output in claim.neurons]
    tolerances = [real(claim.within) for claim in claims if claim.within is not None]
    if tolerances:
        return Standard(within=Fraction(min(tolerances)))
    goals = [
        goal
        for claim in claims
        for name, goal in zip(claim.neurons, claim.formulas, strict=True)
        if name == output
    ]
    if not goals or any(tolerance_for(goal, None) for goal in goals):
        return Standard()
    activation = network.neuron(output).activation
    is_switch = activation is not None and (activation.squashes or activation.decides)
    return Standard(is_gate=is_switch or all(map(is_truth, goals)))


def _noise(values: Sequence[Real]) -> Fraction:
    largest = max(abs(Fraction(value)) for value in values)
    return min(ROUNDING, NOISE * (largest or 1))


def _table(network: Network) -> Iterator[Row]:
    choices: list[list[dict[str, Number]]] = []
    for node in network.inputs:
        if not node.onehot:
            choices.append([{node.name: value} for value in node.values])
        elif node.onehot[0] == node.name:
            choices.append([{x: int(x == hot) for x in node.onehot} for hot in node.onehot])
    for chosen in product(*choices):
        values = {name: value for choice in chosen for name, value in choice.items()}
        yield tuple(values[name] for name in network.input_names)
