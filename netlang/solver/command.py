"""`solve`, from its options to its answer."""

import math
from typing import NamedTuple

import numpy as np

from netlang.batch.examples import Examples, examples, joined
from netlang.data.dataset import dataset
from netlang.errors import Diagnostic, error, note
from netlang.ir.network import Network
from netlang.maths.numbers import spell
from netlang.options.solving import SearchOptions, SolveOptions
from netlang.progress import progress
from netlang.solver.counting import Counted, count_settings, read_grid
from netlang.solver.fewest import fewest, with_hidden
from netlang.solver.highs import Clock
from netlang.solver.solve import Outcome, Problem, checked_problem, solve


class Answer(NamedTuple):
    outcome: Outcome | Counted
    notes: tuple[Diagnostic, ...] = ()  # on where the rows came from


def solve_net(network: Network, options: SolveOptions) -> Answer:
    """What a net expects of itself must hold, whatever the data asks besides."""
    if not options.mentions_data:
        return solve_rows(network, None, options)
    data = dataset(network, options.data, options.target, options.columns, options.skip_incomplete)
    network, rows, notes = data.labelled(network), data.examples(), data.notes
    if network.expectations:
        rows = _with_expectations(network, rows)
        notes = (note("the rows are those of the data and those of the net's expectations"), *notes)
    return Answer(solve_rows(network, rows, options).outcome, notes)


def solve_rows(network: Network, rows: Examples | None, options: SearchOptions) -> Answer:
    """With no rows, those of the net's expectations."""
    problem = checked_problem(network, rows or examples(network))
    wants_fewest = options.hidden == "auto"
    if isinstance(options.hidden, int) and options.hidden > 0:
        problem = Problem(with_hidden(network, options.hidden), problem.examples)
    if options.grid is not None:
        return Answer(count_settings(problem, read_grid(options.grid), wants_fewest))
    with progress("searching", math.ceil(options.time_limit), "s") as advance:
        method = fewest if wants_fewest else solve
        return Answer(method(problem, options.max_weight, Clock(options.time_limit, advance)))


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
