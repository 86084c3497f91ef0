"""`solve`: which method a net needs, and the exact check of whatever it finds."""

import math
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

import numpy as np

from netlang import limits
from netlang.claims.examples import Examples, is_target, values_on
from netlang.clock import Clock
from netlang.engine.integers import Array, integers, quotient
from netlang.engine.tables import Values
from netlang.errors import NetlangError, error, listing, note
from netlang.ir.network import Network, Neuron, Slot
from netlang.ir.sketch import require_activations
from netlang.maths.arithmetic import any_rounded, over_one_denominator
from netlang.options.hosts import spelt, spelt_command
from netlang.solver import hidden, inequalities, peeling
from netlang.solver.highs import Undecided
from netlang.solver.inequalities import Column, System, input_columns, levels_of, try_training
from netlang.solver.linear import Conflict, smallest
from netlang.solver.outcomes import NotFound, Outcome, Refuted, Solved
from netlang.solver.unknowns import is_linear_neuron, require_useful, unknowns

FIRST_ROWS, MORE_ROWS = 32, 8
DIGITS = 6  # that are kept of a rounded value


class Problem:
    def __init__(self, network: Network, examples: Examples) -> None:
        self.network, self.examples = network, examples
        self.settled: dict[str, Neuron] = {}  # the neurons whose values are known already
        for neuron in network.neurons:
            if self._is_fed(neuron) and not unknowns(network, [neuron]):
                self.settled[neuron.name] = neuron
        self.open = [neuron for neuron in network.neurons if neuron.name not in self.settled]
        self.unknowns = unknowns(network, self.open)
        self.is_linear = all(self._is_fed(n) and n.name in examples.targets for n in self.open)

    @property
    def is_fit(self) -> bool:
        """Whether the unknowns are those of linear neurons, and so must meet equations."""
        outputs = map(self.network.neuron, self.network.outputs)
        return self.is_linear and all(map(is_linear_neuron, (*self.open, *outputs)))

    def _is_fed(self, neuron: Neuron) -> bool:
        return all(s in self.settled or not self.network.is_neuron(s) for s in neuron.sources)

    @property
    def search_size(self) -> int:
        return len(self.examples.scaled) * len(self.network.neurons) * len(self.unknowns)

    @cached_property
    def columns(self) -> dict[str, Column]:
        """Of the inputs and the settled neurons."""
        return _columns(self.network, self.examples, list(self.settled))

    @property
    def rounded(self) -> list[str]:
        """The sources of the open neurons whose values are not exact."""
        sources = {source: None for neuron in self.open for source in neuron.sources}
        return [name for name in sources if self.columns[name].is_rounded]

    def system(self) -> System:
        return inequalities.system(self.network, self.examples.targets, self.columns, self.unknowns)

    def wrong_rows(self, solved: Network) -> Array:
        """By the exact interpreter, which shares nothing with the search."""
        found, wrong = values_on(solved, self.examples, list(self.examples.targets)), False
        for name, targets in self.examples.targets.items():
            wrong |= ~np.isnan(targets) & (found[name].floats() != targets)
        return np.flatnonzero(wrong)


def _columns(network: Network, examples: Examples, neurons: list[str]) -> dict[str, Column]:
    """The values of the inputs and of these neurons."""
    values = values_on(network, examples, neurons) if neurons else {}
    return input_columns(network, examples) | {name: _column(x) for name, x in values.items()}


def _column(values: Values) -> Column:
    """Rounded values are cut to a few digits. What is found with them is checked without."""
    cut = [Fraction(f"{x:.{DIGITS}g}") if isinstance(x, float) else x for x in values.numbers]
    tops, bottom = over_one_denominator(cut)
    return Column(integers(tops).array[values.codes], bottom, any_rounded(values.numbers))


def checked_problem(network: Network, examples: Examples) -> Problem:
    require_activations(network)
    require_useful(network)
    if not examples.targets:
        example = spelt("expect", f"{network.outputs[0]} = x1 and x2")
        hint = f"say what it should compute, as in {example}"
        raise error("this net has no expectation to aim at", hint=hint)
    for expectation in network.expectations:
        if not all(is_target(network, formula) for formula in expectation.formulas):
            message = "solve cannot aim at one neuron in terms of another"
            raise error(message, expectation.span, "write its right side in terms of the inputs")
    for neuron in network.neurons:
        if lacking := [name for name in neuron.named_in_formula() if name not in network.named]:
            message = f"solve cannot find {listing(lacking)} inside the formula of '{neuron.name}'"
            raise error(message, network.places.get(neuron.name), try_training())
    problem = Problem(network, examples)
    for neuron in network.neurons:
        # Whatever has all its numbers given can feed the unknowns of one layer.
        is_given = neuron.name in problem.settled and neuron.name not in examples.targets
        if problem.is_fit or (is_given and problem.is_linear):
            continue
        if neuron.formula is not None:
            raise _formula_error(problem, neuron)
        levels_of(network, neuron)  # refuses all but a threshold
    if not problem.is_linear and len(network.columns) > 3:
        hint = try_training()
        if network.unrolled_from and network.unrolled_from.delays:
            hint = f"leave {spelt('unroll')} out, and solve takes one step at a time"
        raise error(f"this sketch has {len(network.columns) - 2} hidden layers", hint=hint)
    unasked = set(network.outputs) - examples.targets.keys()
    if idle := [neuron.name for neuron in problem.open if neuron.name in unasked]:
        hint = "give each output an expectation"
        raise error(f"nothing is expected of {listing(idle)}", hint=hint)
    return problem


def _formula_error(problem: Problem, neuron: Neuron) -> NetlangError:
    if neuron.name not in problem.settled:
        reason = "comes after unknown numbers"
    elif neuron.name in problem.examples.targets:
        reason = "has no numbers to find, but an expectation"
    else:
        reason = "stands beside unknowns that are not all in the last layer"
    hint = "solve takes a formula that feeds one layer of unknown threshold neurons"
    return error(
        f"the formula of '{neuron.name}' {reason}",
        problem.network.places.get(neuron.name),
        f"{hint}; try {spelt_command('train')}",
    )


def solve(problem: Problem, most: int, clock: Clock) -> Outcome:
    """`most` bounds the weights where there is a hidden layer to search."""
    try:
        outcome = _linear(problem, clock) if problem.is_linear else _layered(problem, most, clock)
        if isinstance(outcome, Solved) and len(problem.wrong_rows(outcome.network)):
            raise Undecided
        return outcome
    except Undecided:
        return undecided(clock)


def undecided(clock: Clock) -> NotFound:
    if clock.left > 0.01:
        return NotFound("The solver's floats could not settle this; try numbers with fewer digits.")
    option = spelt("time_limit")
    return NotFound(f"The time ran out before an answer was found; give a longer {option}.")


def _linear(problem: Problem, clock: Clock) -> Outcome:
    system, network = problem.system(), problem.network
    if problem.rounded:  # a tie would not outlast the digits that were cut
        system = system._replace(is_strict=np.ones_like(system.is_strict))
    found = smallest(system, clock)
    if not isinstance(found, Conflict):
        why = "" if clock.left > 0.01 else "the time ran out, so "
        doubt = note(f"{why}these may not be the smallest numbers")
        solved = network.bind(dict(zip(system.unknowns, found.values, strict=True)))
        return Solved(solved, () if found.is_proven else (doubt,))
    if problem.rounded:
        return NotFound(
            f"No numbers do it without a tie, with {listing(problem.rounded)} rounded to"
            f" {DIGITS} digits. That is not a proof."
        )
    surplus: Counter[str] = Counter()  # how often each neuron's bias is left in the sum
    for row, count in found.times.items():
        name = network.neurons[system.neuron[row] - len(network.inputs)].name
        surplus[name] += count if system.is_on[row] else -count
    unbiased = tuple(
        n for n, left in surplus.items() if left and network.resolve(network.neuron(n).bias) == 0
    )
    helps = False
    if unbiased:
        freed = Problem(network.bind({Slot(name): None for name in unbiased}), problem.examples)
        helps = freed.is_linear and isinstance(_linear(freed, clock), Solved)
    return Refuted(network, problem.examples, system, found.times, unbiased, helps)


def _layered(problem: Problem, most: int, clock: Clock) -> Solved | NotFound:
    network, examples = problem.network, problem.examples
    limits.HIDDEN_ROWS.check(len(examples.scaled))
    if len(network.columns[1]) > len(examples.scaled) * len(network.outputs):
        limits.HIDDEN_SEARCH.check(problem.search_size)  # no peeling needs so many neurons
    built = peeling.peeled(network, examples)
    if built is not None:
        return Solved(tidied(problem, built, clock))
    limits.HIDDEN_SEARCH.check(problem.search_size)
    search = hidden.HiddenSearch(network, examples, most)
    rows = _some(np.arange(len(examples.scaled)), FIRST_ROWS)
    while rows:
        fresh = [row for row in rows if row not in search.fires]
        if not fresh:
            raise Undecided
        for row in fresh:
            search.add_row(row)
        search.add_shortcuts()
        values = search.values(clock)
        if values is None:
            if not search.suits_floats:
                raise Undecided
            return NotFound(
                f"There is no such net with whole weights up to {most} and no ties."
                " That is a bounded search, not a proof.",
                is_exhaustive=True,
            )
        solved = network.bind(values)
        rows = _some(problem.wrong_rows(solved), MORE_ROWS)
    return Solved(tidied(problem, solved, clock))


def _some(rows: Array, most: int) -> list[int]:
    stride = max(1, math.ceil(len(rows) / most))
    return [int(row) for row in rows[::stride]]


def tidied(problem: Problem, solved: Network, clock: Clock) -> Network:
    """Each neuron in turn gets the smallest numbers that leave its outputs as they are."""
    sketch, examples = problem.network, problem.examples
    users = Counter(key for neuron in problem.open for key in unknowns(sketch, [neuron]))
    columns = _columns(solved, examples, [neuron.name for neuron in solved.neurons])
    for neuron in problem.open:
        own = [key for key in unknowns(sketch, [neuron]) if users[key] == 1]
        if neuron.column == 2:
            wanted = examples.targets[neuron.name]
        else:
            wanted = quotient(columns[neuron.name].numerators, columns[neuron.name].denominator)
        loose = solved.bind(dict.fromkeys(own))
        system = inequalities.system(loose, {neuron.name: wanted}, columns, own)
        with suppress(Undecided):
            found = smallest(system, Clock(1, clock.tick))
            if not isinstance(found, Conflict):
                solved = solved.bind(dict(zip(own, found.values, strict=True)))
    return solved
