"""A recurrent net, step by step. Each delay is an input that an earlier step feeds."""

from collections import deque
from collections.abc import Sequence
from functools import lru_cache

from netlang.engine.forward import Evaluation, Program
from netlang.errors import NetlangError
from netlang.ir.network import Network
from netlang.ir.recurrent import one_step
from netlang.ir.sketch import cannot_run
from netlang.maths.arithmetic import Real, any_rounded, real
from netlang.maths.numbers import Number

Memory = tuple[tuple[Real, ...], ...]


class Machine:
    """A net with what it remembers, on its way through one sequence."""

    def __init__(self, network: Network) -> None:
        if network.is_sketch:
            raise cannot_run(network)
        self.program = Program(one_step(network))
        self.steps = 0
        self.too_long: dict[str, int] = {}  # the step at which each node became a float
        longest = {delay.node: delay for delay in network.delays}  # since they come last
        self.past: dict[str, deque[Real]] = {
            node: deque([real(delay.start)] * delay.steps, delay.steps)
            for node, delay in longest.items()
        }
        self._taps = [(self.past[delay.node], -delay.steps) for delay in network.delays]
        self._run_again = lru_cache(256)(self.program.run)  # gates take the same few steps
        self.start = self.memory

    @property
    def memory(self) -> Memory:
        return tuple(map(tuple, self.past.values()))

    def restore(self, memory: Memory, steps: int = 0) -> None:
        self.steps = steps
        for past, values in zip(self.past.values(), memory, strict=True):
            past.extend(values)  # which pushes out all that it held

    def step(self, row: Sequence[Number]) -> Evaluation:
        recalled = [past[place] for past, place in self._taps]
        run = self.program.run if any_rounded(recalled) else self._run_again
        self.steps += 1
        try:
            evaluation = run((*row, *recalled))
        except NetlangError as fault:
            raise at_step(fault, self.steps) from None
        for node, past in self.past.items():
            past.append(evaluation.known[node])
        for name in evaluation.too_long:
            self.too_long.setdefault(name, self.steps)
        return evaluation


def at_step(fault: NetlangError, step: int) -> NetlangError:
    found = fault.diagnostics[0]
    return NetlangError(found._replace(message=f"at step {step:,}: {found.message}"))
