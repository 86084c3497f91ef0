"""The net that answers are marked against: its rows, and what "the same" means for each output."""

import random
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

from netlang import limits
from netlang.claims.check import prove, verdicts
from netlang.claims.claim import tolerance_for
from netlang.claims.samples import samples
from netlang.engine.forward import Program
from netlang.engine.sequence import Machine
from netlang.errors import NetlangError, error
from netlang.ir.expectations import Expectation
from netlang.ir.network import Network
from netlang.ir.rows import listed_rows, row_count
from netlang.maths import rounding
from netlang.maths.arithmetic import Real, real
from netlang.maths.formula import Variable, is_truth
from netlang.maths.numbers import Number, exact
from netlang.options.hosts import spelt_command

FEW_ROWS = 256  # a table that is gone through one row at a time
SAMPLE = 64  # the rows of any other that are tried before all are
WALK = 100  # the steps of one long sequence, for where not every state can be tried
# A subtraction leaves errors that do not shrink with its result: (1 + tanh(-20))/2 comes out as 0.
NOISE = Fraction(1, 10**12)  # as a share of the output's largest value


class Standard(NamedTuple):
    """How one output is compared."""

    is_gate: bool = False  # only on and off count
    within: Number | None = None
    noise: Number = 0  # what a rounded value may be off by, however near to 0 it is


class Reference:
    """One that is a sketch, fails its own claims or has no value on some row is refused."""

    def __init__(self, network: Network, time_limit: float) -> None:
        if network.is_sketch:
            raise error("the reference is a sketch", hint="give it all its numbers and activations")
        self.network = network
        self.examples = [
            tuple(step.inputs or () for step in claim.each_step())
            for claim in network.expectations
            if claim.inputs is not None
        ]
        self.has_few_rows = not network.real_inputs and row_count(network) <= FEW_ROWS
        table = listed_rows(network) if self.has_few_rows else samples(network, SAMPLE)
        self.rows = list(dict.fromkeys(chain(*self.examples, map(tuple, table))))
        self.walk = random.Random(0).choices(self.rows, k=WALK)
        machine = Machine(network)
        # On each of the rows, or if it remembers, on the walk. They tell how large outputs are.
        self.outputs = [
            machine.step(x).outputs for x in (self.walk if network.delays else self.rows)
        ]
        self.standards = [
            _standard(network, name)._replace(noise=_noise([each[name] for each in self.outputs]))
            for name in network.outputs
        ]
        if self._fails_its_own(time_limit):
            hint = f"{spelt_command('check')} on the reference alone shows where"
            raise error("the reference fails its own expectations", hint=hint)

    def _fails_its_own(self, time_limit: float) -> bool:
        network, claims = self.network, self.network.expectations
        if network.delays:
            return any(verdict.failed for verdict in verdicts(network))
        if not self.has_few_rows:  # a rule that always holds finds a row that has no value
            claims += (Expectation(network.outputs[:1], (Variable(network.outputs[0]),), within=1),)
        if not network.real_inputs and row_count(network) > limits.ROWS.most:
            rules = (claim for claim in claims if claim.inputs is None)
            if any(prove(Program(network), rule, time_limit).failed for rule in rules):
                return True
            claims = tuple(claim for claim in claims if claim.inputs is not None)
        found = verdicts(replace(network, expectations=claims), time_limit)
        return any(verdict.failed for verdict in found)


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
    return min(Fraction(exact(rounding.MOST)), NOISE * (largest or 1))
