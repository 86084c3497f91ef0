"""`solve`, from its options to its answer."""

import math
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from netlang.claims.examples import Examples, examples, joined
from netlang.clock import Clock
from netlang.errors import Diagnostic, counted, error, note
from netlang.ir.network import Network
from netlang.ir.rows import row_count
from netlang.ir.sketch import require_activations
from netlang.maths.formula import COMPARISONS, Operation, parts
from netlang.maths.numbers import spell
from netlang.options.hosts import spelt, spelt_command
from netlang.options.solving import SearchOptions, SolveOptions
from netlang.progress import progress
from netlang.solver import collapse, fit, goals, sequences
from netlang.solver.counting import Counted, count_settings, read_grid
from netlang.solver.fewest import fewest, with_hidden
from netlang.solver.highs import Undecided
from netlang.solver.outcomes import Outcome, Solved
from netlang.solver.reals import RealSearch
from netlang.solver.solve import Problem, checked_problem, solve, undecided
from netlang.solver.unknowns import is_linear_neuron

if TYPE_CHECKING:
    from netlang.data.dataset import Dataset

Given: TypeAlias = "Dataset | Examples | None"  # data, a truth table, or only the expectations


class Answer(NamedTuple):
    outcome: Outcome | Counted
    notes: tuple[Diagnostic, ...] = ()  # on where the rows came from
    is_traced: bool = False


def solve_net(network: Network, options: SolveOptions) -> Answer:
    """What a net expects of itself must hold, whatever the data asks besides."""
    if network.delays:
        return _solve_recurrent(network, options)
    if not options.mentions_data:
        return solve_rows(network, None, options)
    from netlang.data.dataset import dataset

    data = dataset(network, options.data, options.target, options.columns, options.skip_incomplete)
    notes = data.notes
    if network.expectations:
        notes = (note("the rows are those of the data and those of the net's expectations"), *notes)
    answer = solve_rows(data.labelled(network), data, options)
    return answer._replace(notes=(*notes, *answer.notes))


def _solve_recurrent(network: Network, options: SolveOptions) -> Answer:
    for name in ("data", "hidden", "least_squares"):
        if getattr(options, name):
            message = f"{spelt(name)} is not for a net with delayed edges"
            raise error(message, hint=f"leave it out, or try {spelt_command('train')}")
    answer = solve_net(sequences.step_by_step(network), options)
    if isinstance(answer.outcome, Counted):
        return answer
    return answer._replace(outcome=sequences.over_time(network, answer.outcome))


def solve_rows(network: Network, given: Given, options: SearchOptions) -> Answer:
    require_activations(network)
    if isinstance(options.hidden, int) and options.hidden > 0:
        network = with_hidden(network, options.hidden)
    if options.grid is not None:
        _outline(network, given, options)
        problem = Problem(network, _rows(network, given))
        return Answer(count_settings(problem, read_grid(options.grid), options.hidden == "auto"))
    with progress("searching", math.ceil(options.time_limit), "s") as advance:
        clock = Clock(options.time_limit, advance)
        try:
            outcome = _solved(network, given, options, clock)
        except Undecided:
            outcome = undecided(clock)
    notes = _about_rows(network) if isinstance(outcome, Solved) else ()
    are_linear = all(map(is_linear_neuron, network.neurons))
    if collapse.has_idle_layers(network) or (are_linear and options.hidden == "auto"):
        notes = (
            note("linear hidden neurons add nothing, so each output is solved as one neuron"),
            *notes,
        )
    return Answer(outcome, notes, options.trace)


def _solved(network: Network, given: Given, options: SearchOptions, clock: Clock) -> Outcome:
    if collapse.has_idle_layers(network):
        found = _solved(collapse.collapsed(network), given, options.replace(hidden=None), clock)
        if isinstance(found, Solved):
            found = found._replace(network=collapse.expanded(network, found.network))
        return found
    outline = _outline(network, given, options)
    wants_fewest = options.hidden == "auto" and not outline.is_fit

    def on_rows(sketch: Network) -> Outcome:
        if not outline.is_fit:
            return solve(Problem(sketch, _rows(sketch, given)), options.max_weight, clock)
        wanted = goals.of_expectations(sketch) + (goals.of_data(given) if given else [])
        return fit.fit(sketch, wanted, options.least_squares, clock)

    if network.real_inputs and network.rules:
        search = RealSearch(network, on_rows, clock)
        return search.fewest() if wants_fewest else search.solve(network)
    if wants_fewest:
        return fewest(Problem(network, _rows(network, given)), options.max_weight, clock)
    found = on_rows(network)
    if isinstance(found, Solved) and outline.is_fit:
        return fit.checked(found, options.least_squares)
    return found


def _outline(network: Network, given: Given, options: SearchOptions) -> Problem:
    """The problem with no rows yet, which is enough to refuse it or to pick a method."""
    asked = [name for each in network.expectations for name in each.neurons]
    targets = dict.fromkeys([*asked, *(given.targets if given else ())], np.empty(0))
    problem = checked_problem(network, Examples(np.empty(0), 1, targets))
    for name in ("least_squares", "trace"):
        if getattr(options, name) and not problem.is_fit:
            hint = "leave it out, or give the outputs activation=linear"
            raise error(f"{spelt(name, True)} is for linear outputs", hint=hint)
    if options.grid is not None and problem.is_fit:
        raise error(f"{spelt('grid')} is for threshold neurons", hint="leave it out")
    if options.least_squares and network.real_inputs and network.rules:
        message = "least squares add up over rows, and a claim about real inputs has none"
        raise error(message, network.rules[0].span, "list the values, as in values=[0, 1, 2]")
    return problem


def _rows(network: Network, given: Given) -> Examples:
    if given is None or isinstance(given, Examples):
        return given or examples(network)
    rows = given.examples()
    return _with_expectations(network, rows) if network.expectations else rows


def _about_rows(network: Network) -> tuple[Diagnostic, ...]:
    """So that a grid is not taken for the reals. Nobody takes a gate's truth table for them."""
    rules = network.rules
    if network.real_inputs or not rules:
        return ()
    are_bits = all({*node.values} in ({0, 1}, {-1, 1}) for node in network.inputs)
    inside = (part for rule in rules for formula in rule.formulas for part in parts(formula))
    if are_bits and not any(isinstance(p, Operation) and p.operator in COMPARISONS for p in inside):
        return ()
    rows = counted(row_count(network), "row")
    hint = f"for all real inputs, write values=real, or with a formula, {spelt('values', 'real')}"
    return (note(f"solved on the {rows} of the listed values, and no others", hint=hint),)


def _with_expectations(network: Network, data: Examples) -> Examples:
    expected = examples(network)
    both = joined([data, expected])
    count = len(data.scaled)
    rows = list(map(tuple, both.scaled.tolist()))
    shared = [name for name in data.targets if name in expected.targets]
    for name in shared:
        targets = both.targets[name].tolist()
        asked = np.flatnonzero(~np.isnan(both.targets[name])).tolist()
        wanted = {rows[i]: targets[i] for i in asked if i >= count}
        for i in asked:
            if i < count and wanted.get(rows[i], targets[i]) != targets[i]:
                row = ", ".join(map(spell, both.row(i)))
                message = (
                    f"the data and the net's expectations conflict: at {row} the data has"
                    f" {name} = {targets[i]:g}, but {wanted[rows[i]]:g} is expected"
                )
                raise error(message, hint="correct the data, or remove the expectation")
    return both
