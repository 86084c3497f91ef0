"""The forward pass in exact numbers, on a row or a sequence. All that is quicker must agree."""

import math
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

from netlang import limits
from netlang.engine.ties import MeetingTies, Tie, is_activation
from netlang.errors import NetlangError, error, listing
from netlang.ir.complete import cannot_run, complete
from netlang.ir.lowering import lowered, sum_name
from netlang.ir.network import Delay, Network, Neuron, by_node, row_count
from netlang.ir.recurrent import one_step
from netlang.maths import rounding
from netlang.maths.domains import may_jump
from netlang.maths.equations import Equation
from netlang.maths.evaluation import EXACT, Exact, IsRounded, Kind, evaluate_all
from netlang.maths.formula import COMPARISONS, Function, Shape, nested, parts
from netlang.maths.numbers import (
    LONGEST,
    Number,
    Real,
    any_rounded,
    is_finite,
    length,
    real,
    simplest,
    spell,
    to_float,
)
from netlang.maths.shaping import work_in

# The forward pass on one row, in exact numbers. Whatever is quicker must agree with this.

FEW_OPERATIONS = 20_000  # take no longer one by one than NumPy takes to be imported


class Program:
    """A net as its equations. `only` takes some of its neurons, such as a sketch's known ones."""

    def __init__(self, network: Network, only: Iterable[Neuron] | None = None) -> None:
        self.network = network
        self.neurons = complete(network, only=only)
        self.equations = lowered(self.neurons)
        named = (name for n in self.neurons for name in network.neuron(n.name).named_in_formula())
        self.numbers = {name: network.named[name] for name in named if name not in network.tensors}
        self.is_exact = True
        if network.has_arrays:
            operations, held = work_in(self.equations, network.shapes)
            limits.HELD.check(held + sum(math.prod(x.shape) for x in network.tensors.values()))
            limits.PRODUCTS.check(operations)
            self.is_exact = operations <= FEW_OPERATIONS
        if not self.is_exact:
            self._careful = MeetingTies(self.equations, rounding.ONE_PASS, notes_ties=True)

    def over_arrays(self, kind: Kind[Real]) -> Any:
        """The kind that serves this net: that one, or arrays of it, or for large ones of floats."""
        if not self.network.has_arrays:
            return kind
        from netlang.engine.arrays import Entries, FloatArrays

        return Entries(kind) if self.is_exact else FloatArrays()

    def extended(self, equations: Iterable[Equation]) -> "Program":
        longer = copy(self)
        longer.equations = [*self.equations, *equations]
        return longer

    @property
    def may_jump(self) -> bool:
        return any(may_jump(equation.formula) for equation in self.equations)

    def has_small_table(self) -> bool:
        size = sum(1 for equation in self.equations for _ in parts(equation.formula))
        rows = row_count(self.network)
        return rows <= 4 or rows * size <= FEW_OPERATIONS

    def run(self, row: Sequence[Number | float]) -> "Evaluation":
        """A row has the entries of each input in turn."""
        network, noting = self.network, _Noting(self.network)
        kind = self.over_arrays(noting)
        given = {name: real(number) for name, number in self.numbers.items()}
        if network.has_arrays:
            given |= {name: kind.tensor(x) for name, x in network.arrays if x.is_known}
            for node, entries in zip(network.inputs, by_node(row, network.inputs), strict=True):
                given[node.name] = kind.of(entries, node.shape)
        else:
            given |= zip(network.input_names, map(real, row), strict=True)
        if not self.is_exact:
            known: dict[str, Any] = evaluate_all(self._careful.equations, given, kind)
            met = (tie for test, tie in self._careful.noted.items() if known[test].any())
            return Evaluation(self, known, tuple(dict.fromkeys(met)), [])
        known = evaluate_all(self.equations, given, kind)
        return Evaluation(self, known, tuple(noting.ties.values()), noting.too_long)


class Evaluation:
    """Where it gives values by name, that of an array is lists in lists."""

    def __init__(
        self, program: Program, known: dict[str, Any], ties: tuple[Tie, ...], too_long: list[str]
    ) -> None:
        self.program, self.network = program, program.network
        self.known = known  # the value of every equation
        self.ties = ties
        self.too_long = too_long  # the neurons whose exact value had so many digits that it rounded

    @cached_property
    def values(self) -> dict[str, Any]:
        """Of every input and neuron."""
        return {name: plain(self.known[name]) for name in self.network.index if name in self.known}

    @cached_property
    def sums(self) -> dict[str, Any]:
        return {n.name: plain(self.known[sum_name(n.name)]) for n in self.program.neurons}

    @property
    def outputs(self) -> dict[str, Any]:
        return {name: plain(self.known[name]) for name in self.network.outputs}

    @property
    def row(self) -> list[Number]:
        return [simplest(Fraction(self.known[name])) for name in self.network.input_names]

    def also(self, equations: Iterable[Equation]) -> dict[str, Real]:
        """With the values of further equations."""
        return evaluate_all(equations, self.known, _Noting(self.network))


def plain(value: Any) -> Any:
    """Without the bound on its error that a float carries inside the engine. An array is lists."""
    if isinstance(value, Real):
        return float(value) if isinstance(value, float) else value
    if value.dtype != object:
        return value.tolist()
    return nested(list(map(plain, value.flat)), value.shape)


class _Noting(Exact):
    """Exact numbers, with a note of each tie, and each fault put in its place."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.ties: dict[str, Tie] = {}  # the first in each equation
        self.too_long: list[str] = []

    def work_out(self, equation: Equation, values: Mapping[str, Real]) -> Real:
        self.equation = equation
        try:
            value = super().work_out(equation, values)
            if equation.name in self.network.index and length(value) > LONGEST:
                self.too_long.append(equation.name)
                value = to_float(value)
            if not (is_finite(value) or equation.is_step):  # 1/(1 + ∞) is rightly 0
                raise _too_large(equation)
        except NetlangError as fault:
            raise on_row(fault, self.network, equation, values) from None
        except IsRounded:
            raise _not_comparable(
                self.network.neuron(equation.nodes[0]), equation, values
            ) from None
        return value

    def call(self, function: Function, operands: Sequence[Real]) -> Real:
        if function.is_threshold and operands[0] == 0:
            is_inside = not is_activation(function, self.equation)
            self._tie(0, any_rounded(operands), function.name, is_inside)
        if function.is_threshold or function.steepest is not None:  # these hide no other tie
            return EXACT.call(function, operands)
        return super().call(function, operands)

    def apply(self, operator: str, operands: Sequence[Real]) -> Real:
        if operator == "winner" and len(leaders := self.leaders(operands)) > 1:
            self._tie(leaders[0], any_rounded(operands[i] for i in leaders), "argmax")
        if operator in COMPARISONS and any_rounded(operands) and self.difference(*operands) == 0:
            self._tie(0, True, operator, is_inside=True)
        return super().apply(operator, operands)

    def _tie(self, place: int, near: bool, at: str, is_inside: bool = False) -> None:
        if not self.equation.is_claim:
            nodes = self.equation.nodes  # of which an array is one, whichever entry has won
            tie = Tie(nodes[place] if nodes[1:] else nodes[0], near, at, is_inside)
            self.ties.setdefault(self.equation.name, tie)


def on_row(
    fault: NetlangError, network: Network, equation: Equation, values: Mapping[str, Real]
) -> NetlangError:
    """The fault with its row, and at its equation if it has no nearer place."""
    (found,) = fault.diagnostics
    span = found.span or equation.span or network.places.get(equation.nodes[0])
    if network.has_arrays:
        return error(f"{found.message}, in working out '{equation.nodes[0]}'", span, found.hint)
    row = [f"{name} = {spell(simplest(Fraction(values[name])))}" for name in network.input_names]
    return error(f"{found.message}, where {listing(row)}", span, found.hint)


def _too_large(equation: Equation) -> NetlangError:
    if equation.is_claim:
        return error("this is too large to work out")
    hint = "floats end near 1e308; use smaller inputs or weights"
    return error(f"the sum at '{equation.nodes[0]}' is too large to work out", hint=hint)


def _not_comparable(neuron: Neuron, claim: Equation, values: Mapping[str, Real]) -> NetlangError:
    hint = "say how close is close enough, by adding 'within 0.01'"
    if (kind := neuron.activation) and kind.squashes:
        hint += f"; a bare 1 or {kind.off} asks only whether a {kind.name} is on or off"
    rounded = f"'{neuron.name}'"
    if not isinstance(values[neuron.name], float):
        rounded = f"the value that {rounded} must equal"
    return error(f"{rounded} is rounded, so it cannot be compared exactly", claim.span, hint)


# A recurrent net, step by step. Each delay is an input that an earlier step feeds.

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
            node: deque([_start(delay, network.shapes[node])] * delay.steps, delay.steps)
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
        if recalled and self.program.network.has_arrays:
            recalled = [entry for value in recalled for entry in _entries(value)]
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


def _start(delay: Delay, shape: Shape) -> Any:
    entries = tuple(map(real, delay.starts(shape)))
    return entries if shape else entries[0]


def _entries(value: Any) -> list[Real]:
    return [value] if isinstance(value, Real) else list(getattr(value, "flat", value))


def at_step(fault: NetlangError, step: int) -> NetlangError:
    found = fault.diagnostics[0]
    return NetlangError(found._replace(message=f"at step {step:,}: {found.message}"))
