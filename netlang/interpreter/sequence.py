"""A recurrent net, step by step: the forward pass again and again, with a memory."""

from collections import deque
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import cast

from netlang.errors import NetlangError
from netlang.interpreter.check import FailingRow, blamed_on, misses
from netlang.interpreter.forward import Evaluation, forward
from netlang.ir.complete import complete
from netlang.ir.expectations import Expectation
from netlang.ir.network import Network
from netlang.ir.recurrent import one_step
from netlang.ir.sketch import cannot_run
from netlang.maths.arithmetic import Real, real
from netlang.maths.numbers import Number, to_float

# A fraction that is fed back can gain digits at every step, so that each is slower than the last.
EXACT_STEPS = 200
DIGITS = 18  # of a denominator that is remembered after those
_LARGEST = 10**DIGITS


class Machine:
    """A net with what it remembers, on its way through one sequence."""

    def __init__(self, network: Network) -> None:
        if network.is_sketch:
            raise cannot_run(network)
        self.net = complete(one_step(network))
        self.steps = 0
        self.rounded: dict[str, int] = {}  # the step at which each node's memory became a float
        longest = {delay.node: delay for delay in network.delays}  # since they come last
        self.past: dict[str, deque[Real]] = {
            node: deque([real(delay.start)] * delay.steps, delay.steps)
            for node, delay in longest.items()
        }
        self._taps = [(self.past[delay.node], -delay.steps) for delay in network.delays]

    def step(self, row: Sequence[Number]) -> Evaluation:
        try:
            evaluation = forward(self.net, cast(list[Number], [*row, *self.recalled()]))
        except NetlangError as fault:
            raise at_step(fault, self.steps + 1) from None
        self.remember(evaluation.values)
        return evaluation

    def recalled(self) -> list[Real]:
        """What the delayed edges carry at the next step."""
        return [past[place] for past, place in self._taps]

    def remember(self, values: Mapping[str, Real]) -> None:
        self.steps += 1
        for node, past in self.past.items():
            value = values[node]
            if (
                type(value) is Fraction
                and self.steps > EXACT_STEPS
                and value.denominator > _LARGEST
            ):
                value = to_float(value)
                self.rounded.setdefault(node, self.steps)
            past.append(value)


def at_step(fault: NetlangError, step: int) -> NetlangError:
    found = fault.diagnostics[0]
    return NetlangError(found._replace(message=f"at step {step:,}: {found.message}"))


def failing_steps(network: Network, claim: Expectation) -> dict[int, FailingRow]:
    machine, found = Machine(network), {}
    with blamed_on(claim):
        for row in claim.each_step():
            evaluation = machine.step(row.inputs or ())
            if missed := misses(evaluation, row):
                found[machine.steps] = FailingRow(evaluation, missed)
    return found
