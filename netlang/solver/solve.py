"""`solve`: which method a net needs, and the exact check of whatever it finds."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from netlang import limits
from netlang.batch.arrays import Array
from netlang.batch.examples import Examples, is_target, values_on
from netlang.errors import Diagnostic, error, listing
from netlang.ir.network import Network, Neuron, Slot
from netlang.ir.sketch import require_activations
from netlang.solver import hidden, inequalities, peeling, proof
from netlang.solver.highs import Clock, Undecided
from netlang.solver.inequalities import System, input_columns
from netlang.solver.linear import Conflict, smallest
from netlang.solver.unknowns import require_useful, unknowns

FIRST_ROWS, MORE_ROWS = 32, 8
_TRAIN = "solve takes threshold neurons with at most one hidden layer; try 'netlang train'"


class Solved(NamedTuple):
    network: Network
    notes: tuple[Diagnostic, ...] = ()


class Refuted(NamedTuple):
    network: Network
    examples: Examples
    system: System
    times: proof.Times
    unbiased: tuple[str, ...] = ()  # neurons whose missing bias the proof rests on
    bias_would_do: bool = False


class NotFound(NamedTuple):
    """A search that ended with nothing, which proves nothing."""

    reason: str
    is_exhaustive: bool = False  # within its bounds


Outcome = Solved | Refuted | NotFound


class Problem:
    def __init__(self, network: Network, examples: Examples) -> None:
        self.network, self.examples = network, examples
        self.settled: dict[str, Neuron] = {}  # the neurons whose values are known already
        for neuron in network.neurons:
            if self._is_fed(neuron) and not unknowns(network, [neuron]):
                self.settled[neuron.name] = neuron
        self.open = [neuron for neuron in network.neurons if neuron.name not in self.settled]
        self.is_linear = all(self._is_fed(n) and n.name in examples.targets for n in self.open)

    def _is_fed(self, neuron: Neuron) -> bool:
        return all(s in self.settled or not self.network.is_neuron(s) for s in neuron.sources)

    @property
    def search_size(self) -> int:
        network = self.network
        return len(self.examples.scaled) * len(network.neurons) * len(unknowns(network, self.open))

    def system(self) -> System:
        network, examples = self.network, self.examples
        columns = input_columns(network, examples)
        if self.settled:
            known = replace(
                network, neurons=tuple(self.settled.values()), layers=(network.layers[0],) * 2
            )
            columns |= {
                n: (q.top, q.bottom) for n, q in values_on(known, examples, self.settled).items()
            }
        asked = [n for n in network.neurons if n.name in examples.targets and _is_threshold(n)]
        return inequalities.system(network, examples, asked, columns, unknowns(network, self.open))

    def wrong_rows(self, solved: Network) -> Array:
        """By the exact interpreter, which shares nothing with the search."""
        found, wrong = values_on(solved, self.examples, self.examples.targets), False
        for name, targets in self.examples.targets.items():
            wrong |= ~np.isnan(targets) & (found[name].floats() != targets)
        return np.flatnonzero(wrong)


def _is_threshold(neuron: Neuron) -> bool:
    return bool(neuron.activation and neuron.activation.is_threshold)


def checked_problem(network: Network, examples: Examples) -> Problem:
    require_activations(network)
    require_useful(network)
    if not examples.targets:
        hint = f'say what it should compute, as in --expect "{network.outputs[0]} = x1 and x2"'
        raise error("this net has no expectation to aim at", hint=hint)
    for expectation in network.expectations:
        if not all(is_target(network, formula) for formula in expectation.formulas):
            hint = "write its right side in terms of the inputs"
            raise error(
                "solve cannot aim at one neuron in terms of another", expectation.span, hint
            )
    problem = Problem(network, examples)
    for neuron in network.neurons:
        assert neuron.activation
        is_asked = neuron.name not in problem.settled or neuron.name in examples.targets
        if neuron.activation.squashes or (
            not _is_threshold(neuron) and (is_asked or not problem.is_linear)
        ):
            place = network.places.get(neuron.name)
            raise error(f"'{neuron.name}' is a {neuron.activation.name} neuron", place, _TRAIN)
    if not problem.is_linear and len(network.columns) > 3:
        raise error(f"this sketch has {len(network.columns) - 2} hidden layers", hint=_TRAIN)
    if idle := [
        n.name for n in problem.open if n.name in network.outputs and n.name not in examples.targets
    ]:
        raise error(
            f"nothing is expected of {listing(idle)}", hint="give each output an expectation"
        )
    return problem


def solve(problem: Problem, most: int, clock: Clock) -> Outcome:
    """`most` bounds the weights where there is a hidden layer to search."""
    try:
        outcome = _linear(problem, clock) if problem.is_linear else _layered(problem, most, clock)
        if isinstance(outcome, Solved) and len(problem.wrong_rows(outcome.network)):
            raise Undecided
        return outcome
    except Undecided:
        if clock.left > 0.01:
            return NotFound(
                "The solver's floats could not settle this; try numbers with fewer digits."
            )
        return NotFound("The time ran out before an answer was found; give a longer --time-limit.")


def _linear(problem: Problem, clock: Clock) -> Solved | Refuted:
    system, network = problem.system(), problem.network
    if not isinstance(found := smallest(system, clock), Conflict):
        why = "" if clock.left > 0.01 else "the time ran out, so "
        doubt = Diagnostic(f"{why}these may not be the smallest numbers", severity="note")
        solved = network.bind(dict(zip(system.unknowns, found.values, strict=True)))
        return Solved(solved, () if found.is_proven else (doubt,))
    times = found.times
    surplus: Counter[str] = Counter()  # how often each neuron's bias is left in the sum
    for row, count in times.items():
        name = network.neurons[system.neuron[row] - len(network.inputs)].name
        surplus[name] += count if system.is_on[row] else -count
    unbiased = tuple(
        n for n, left in surplus.items() if left and network.resolve(network.neuron(n).bias) == 0
    )
    helps = False
    if unbiased:
        freed = Problem(network.bind({Slot(name): None for name in unbiased}), problem.examples)
        helps = freed.is_linear and isinstance(_linear(freed, clock), Solved)
    return Refuted(network, problem.examples, system, times, unbiased, helps)


def _layered(problem: Problem, most: int, clock: Clock) -> Solved | NotFound:
    network, examples = problem.network, problem.examples
    limits.HIDDEN_ROWS.check(len(examples.scaled))
    if len(network.columns[1]) > len(examples.scaled) * len(network.outputs):
        limits.HIDDEN_SEARCH.check(problem.search_size)  # no peeling needs so many neurons
    if (built := peeling.peeled(network, examples)) is not None:
        return Solved(tidied(problem, built, clock))
    limits.HIDDEN_SEARCH.check(problem.search_size)
    search = hidden.Search(network, examples, input_columns(network, examples), most)
    rows = np.arange(len(examples.scaled))[:: -(-len(examples.scaled) // FIRST_ROWS)]
    while len(rows):
        if not (fresh := [row for row in rows.tolist() if row not in search.fires]):
            raise Undecided
        for row in fresh:
            search.add_row(row)
        search.add_shortcuts()
        if (values := search.values(clock)) is None:
            if not search.suits_floats:
                raise Undecided
            return NotFound(
                f"There is no such net with whole weights up to {most} and no ties."
                " That is a bounded search, not a proof.",
                is_exhaustive=True,
            )
        wrong = problem.wrong_rows(solved := network.bind(values))
        rows = wrong[:: -(-len(wrong) // MORE_ROWS) or 1]
    return Solved(tidied(problem, solved, clock))


def tidied(problem: Problem, solved: Network, clock: Clock) -> Network:
    """Each neuron in turn gets the smallest numbers that leave its outputs as they are."""
    sketch, examples = problem.network, problem.examples
    users = Counter(key for neuron in problem.open for key in unknowns(sketch, [neuron]))
    behaviour = values_on(solved, examples, [neuron.name for neuron in sketch.neurons])
    columns = input_columns(sketch, examples) | {
        name: (q.top, q.bottom) for name, q in behaviour.items()
    }
    for neuron in problem.open:
        own = [key for key in unknowns(sketch, [neuron]) if users[key] == 1]
        loose = solved.bind(dict.fromkeys(own))
        wanted = (
            examples.targets[neuron.name] if neuron.column == 2 else behaviour[neuron.name].floats()
        )
        aims = examples._replace(targets={neuron.name: wanted})
        system = inequalities.system(loose, aims, [loose.neuron(neuron.name)], columns, own)
        with suppress(Undecided):
            if not isinstance(found := smallest(system, Clock(1, clock.tick)), Conflict):
                solved = solved.bind(dict(zip(own, found.values, strict=True)))
    return solved
