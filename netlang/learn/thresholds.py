"""Threshold neurons on given rows: solving for them, counting solutions, and adding a layer."""

import math
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from netlang import limits
from netlang.claims.examples import Examples, is_target, values_on
from netlang.engine.integers import Array, quotient, whole_type
from netlang.engine.tables import Values
from netlang.errors import NetlangError, counted, error, listing, note, spelt, spelt_command
from netlang.ir.complete import require_activations
from netlang.ir.network import Network, Neuron, Slot
from netlang.language import arguments
from netlang.language import statements as st
from netlang.language.builder import build
from netlang.learn import hidden, inequalities
from netlang.learn.hidden import peel
from netlang.learn.highs import Undecided
from netlang.learn.inequalities import System, input_columns, levels_of, try_training
from netlang.learn.outcomes import NotFound, Outcome, Refuted, Solved
from netlang.learn.separation import Conflict, smallest
from netlang.learn.unknowns import activation_of, is_linear_neuron, require_useful, unknowns
from netlang.maths.numbers import Number, Real, any_rounded
from netlang.maths.scaling import Scaled
from netlang.progress import Clock, progress

# `solve`: which method a net needs, and the exact check of whatever it finds.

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
    def columns(self) -> dict[str, Scaled]:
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
        """By the exact pass, which shares nothing with the search."""
        found, wrong = values_on(solved, self.examples, list(self.examples.targets)), False
        for name, targets in self.examples.targets.items():
            wrong |= ~np.isnan(targets) & (found[name].floats() != targets)
        return np.flatnonzero(wrong)


def _columns(network: Network, examples: Examples, neurons: list[str]) -> dict[str, Scaled]:
    """The values of the inputs and of these neurons."""
    values = values_on(network, examples, neurons) if neurons else {}
    return input_columns(network, examples) | {name: _column(x) for name, x in values.items()}


def _column(values: Values) -> Scaled:
    """Rounded values are cut to a few digits. What is found with them is checked without."""
    cut: list[Real]
    cut = [Fraction(f"{x:.{DIGITS}g}") if isinstance(x, float) else x for x in values.numbers]
    return values._replace(numbers=cut).scaled()._replace(is_rounded=any_rounded(values.numbers))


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
    built = hidden.peeled(network, examples)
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
            wanted = quotient(columns[neuron.name].top.array, columns[neuron.name].bottom)
        loose = solved.bind(dict.fromkeys(own))
        system = inequalities.system(loose, {neuron.name: wanted}, columns, own)
        with suppress(Undecided):
            found = smallest(system, Clock(1, clock.tick))
            if not isinstance(found, Conflict):
                solved = solved.bind(dict(zip(own, found.values, strict=True)))
    return solved


# How many settings on a grid meet a system of inequalities.

CHUNK = 2**18
_GRID = "give first:last:step, as in -2:2:0.1"


class Lattice(NamedTuple):
    first: Number
    last: Number
    step: Number

    @property
    def size(self) -> int:
        if self.step <= 0 or self.last < self.first:
            raise error("this grid has no points", hint=_GRID)
        return (Fraction(self.last) - Fraction(self.first)) // Fraction(self.step) + 1


class Counted(NamedTuple):
    grid: Lattice
    unknowns: int
    found: int


def read_grid(text: str) -> Lattice:
    if text.count(":") != 2:
        raise error(f"'{text}' is not a grid", hint=_GRID)
    return Lattice(*(arguments.number(part, spelt("grid")) for part in text.split(":")))


def count_settings(problem: Problem, grid: Lattice, wants_hidden: bool) -> Counted:
    if not problem.is_linear or wants_hidden or not problem.open:
        hint = "give the hidden neurons their numbers, and write ? for those to try"
        raise error("a grid needs unknowns in one layer, and in no other", hint=hint)
    if problem.rounded:
        name = problem.rounded[0]
        message = f"'{name}' is rounded, so the settings cannot be counted exactly"
        raise error(message, problem.network.places.get(name), f"leave out {spelt('grid')}")
    system = problem.system()
    limits.DIGITS.check(int(len(system.unknowns) * math.log10(grid.size)))
    return Counted(grid, len(system.unknowns), count(system, grid))


def count(system: System, grid: Lattice) -> int:
    """The last unknown is never tried: for each setting of the rest, the rows leave it a range."""
    size, unknowns = grid.size, len(system.unknowns)
    limits.GRID.check(size ** min(unknowns - 1, 64) * len(system.matrix))
    unit = math.lcm(Fraction(grid.first).denominator, Fraction(grid.step).denominator)
    first, step = (int(Fraction(number) * unit) for number in (grid.first, grid.step))
    matrix = system.matrix.astype(object)
    # With each unknown as first + k·step, a row says: slopes · k + offset ≥ 0.
    slopes = matrix[:, :-1] * step
    offsets = matrix[:, :-1].sum(axis=1) * first + matrix[:, -1] * unit - system.is_strict
    dtype = whole_type(max(2**16, size, (abs(slopes).sum(axis=1) * size + abs(offsets)).max()))
    slopes, offsets = slopes.astype(dtype), offsets.astype(dtype)
    last, total = slopes[:, -1:], size ** (unknowns - 1)
    rising, falling, flat = (last > 0)[:, 0], (last < 0)[:, 0], (last == 0)[:, 0]
    found, chunk = 0, max(1, CHUNK // len(matrix))
    with progress("counting", total * size, "settings") as advance:
        for start in range(0, total, chunk):
            turns = np.arange(start, min(start + chunk, total))
            rest = np.repeat(offsets[:, None], len(turns), axis=1)
            for column in slopes.T[:-1]:
                turns, k = np.divmod(turns, size)
                rest += column[:, None] * k.astype(dtype)
            low = (-(rest[rising] // last[rising])).max(axis=0, initial=0)
            high = (rest[falling] // -last[falling]).min(axis=0, initial=size - 1)
            found += int(np.maximum(high - low + 1, 0)[(rest[flat] >= 0).all(axis=0)].sum())
            advance(len(turns) * size)
    return found


# A hidden layer of a given size, or the smallest that can be found.


def require_bare(network: Network) -> None:
    if len(network.columns) > 2 or any(value is not None for _, value in network.slots()):
        option = spelt("hidden")
        hint = f"to keep them, write the hidden layer in the file and leave {option} out"
        raise error(f"{option} is for a sketch with no hidden neurons and no numbers", hint=hint)


def with_hidden(network: Network, *counts: int) -> Network:
    """The same sketch, with dense layers of so many threshold neurons before its outputs."""
    require_bare(network)
    limits.NEURONS.check(sum(counts))
    stem = "h"
    while any(name.startswith(stem) for name in network.index):
        stem += "_"
    hidden = tuple(st.Name(f"{stem}{i + 1}") for i in range(sum(counts)))
    layers = [hidden[start:end] for start, end in pairwise([0, *accumulate(counts)])]
    names = [f"hidden{stem[1:]}{i + 1 if len(layers) > 1 else ''}" for i in range(len(layers))]
    inputs, outputs = (tuple(map(st.Name, end)) for end in (network.input_names, network.outputs))
    kinds = [st.Attribute("activation", activation_of(network, n).name) for n in network.neurons]
    statements: list[st.Statement] = [
        st.Declare(st.Name("input"), inputs),
        *map(st.Declare, map(st.Name, names), layers),
        st.Declare(st.Name("output"), outputs),
        st.Nodes(hidden, (kinds[0],)),
    ]
    statements += (st.Nodes((name,), (kind,)) for name, kind in zip(outputs, kinds, strict=True))
    statements.append(st.Edges((inputs, *layers, outputs)))
    made = build(st.Definition(st.Name(network.name), tuple(statements))).network
    looks = {neuron.name: neuron.look for neuron in network.neurons}
    neurons = tuple(x._replace(look=looks.get(x.name, x.look)) for x in made.neurons)
    return replace(
        made,
        neurons=neurons,
        inputs=network.inputs,
        expectations=network.expectations,
        title=network.title,
    )


def fewest(problem: Problem, most: int, clock: Clock) -> Outcome:
    """Start from a net that always works, and look for ever smaller ones."""
    network, examples = problem.network, problem.examples
    require_bare(network)
    best = solve(problem, most, clock)
    if isinstance(best, Solved):
        return Solved(best.network, (*best.notes, note("no hidden neuron is needed")))
    needs_hidden = isinstance(best, Refuted)
    limits.HIDDEN_ROWS.check(len(examples.scaled))
    count = sum(len(peel(network, examples, neuron).cuts) for neuron in network.neurons)
    largest = Problem(with_hidden(network, count), examples)
    best = solve(largest, most, clock)
    if not isinstance(best, Solved):
        return best
    if largest.search_size > limits.HIDDEN_SEARCH.most:
        message = f"{counted(count, 'hidden neuron')}; that is too many to search for a smaller net"
        return Solved(best.network, (note(message),))
    # Below 2 there is nothing to gain, since one hidden neuron draws only one line.
    ruled_out, is_sure = 1, True
    while ruled_out + 1 < count and clock.left:
        trial = (ruled_out + count + 1) // 2
        is_last = trial == count - 1
        smaller = Problem(with_hidden(network, trial), examples)
        outcome = solve(smaller, most, clock if is_last else clock.share(0.4))
        if isinstance(outcome, Solved):
            best, count = outcome, trial
        else:
            ruled_out, is_sure = trial, isinstance(outcome, NotFound) and outcome.is_exhaustive
    found = counted(count, "hidden neuron")
    if count == 2 and needs_hidden:
        remark = note(f"{found} are the fewest, since one line will not do")
    elif needs_hidden and is_sure and ruled_out + 1 == count:
        remark = note(
            f"{found}; with fewer there is none with whole weights up to {most} and no ties"
        )
    elif needs_hidden and clock.left > 0.01:
        remark = note(f"{found}; this may not be the smallest net")
    else:
        message = f"{found}; the time ran out, so this may not be the smallest net"
        remark = note(message, hint=f"give a longer {spelt('time_limit')}")
    return Solved(best.network, (remark,))
