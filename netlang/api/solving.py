"""`solve`, for a net, a formula or a truth table."""

import math
import re
from dataclasses import replace
from typing import Any

import numpy as np

from netlang import limits
from netlang.api.keywords import keywords
from netlang.api.net import Net
from netlang.batch.examples import Examples, examples
from netlang.builder import exercises
from netlang.builder.builder import build
from netlang.builder.statements import Definition
from netlang.errors import Diagnostic, error
from netlang.ir.network import Network
from netlang.options.solving import ExerciseOptions, SolveExerciseOptions
from netlang.progress import progress
from netlang.read import options
from netlang.report.solution import Count, Solution
from netlang.solver import aims, counting, fewest
from netlang.solver import solve as methods
from netlang.solver.highs import Clock


@keywords(SolveExerciseOptions)
def solve(options: SolveExerciseOptions) -> Solution[Net] | Count:
    """Weights for a formula or a table."""
    return _solved(
        *exercise(options), options.hidden, options.max_weight, options.time_limit, options.grid
    )


def exercise(given: ExerciseOptions) -> tuple[Network, Examples | None]:
    formula, table, activation = given.formula, given.table, given.activation
    bipolar, no_bias = given.bipolar, given.no_bias
    looks = activation or ("sign" if bipolar else "step"), bipolar, no_bias
    if formula is not None and table is None:
        term = options.option(re.sub(r"^\s*y\s*=(?!=)", "", formula), "formula", "--formula")
        return _sketch(exercises.of_formula(term, *looks), no_bias), None
    if table is None or formula is not None:
        hint = 'as in --formula "x1 or x2", or --table 0111'
        raise error("give a FILE, a formula or a table, and only one", hint=hint)
    if not isinstance(table, str):
        table = ",".join("?" if bit is None else f"{bit:g}" for bit in table)
    bits = exercises.bits(table)
    network = _sketch(exercises.of_table(bits, *looks), no_bias)
    turns = np.arange(len(bits))[:, None] >> np.arange(len(network.inputs))[::-1]
    scaled = np.where(turns & 1, 1, -1 if bipolar else 0).astype(np.int8)
    targets = np.array(bits, float)
    targets[targets == 0] = network.neurons[0].off
    return network, Examples(scaled, 1, {"y": targets})


def _sketch(definition: Definition, no_bias: bool) -> Network:
    """No statement can say that a neuron with unknown weights has no bias, so it is said here."""
    network = build(definition).network
    (neuron,) = network.neurons
    return replace(network, neurons=(neuron._replace(has_bias=not no_bias),))


def solved(network: Network, data: Examples | None, *how: Any) -> Solution | Count:
    """For a net. What it expects of itself must hold, whatever the data asks besides."""
    if data is None or not network.expectations:
        return _solved(network, data, *how)
    found = _solved(network, aims.with_expectations(network, data), *how)
    message = "the rows are those of the data and those of the net's expectations"
    return found.noting([Diagnostic(message, severity="note")])


def _solved(
    network: Network,
    rows: Examples | None,
    hidden: int | str | None = None,
    max_weight: int = 16,
    time_limit: float = 60,
    grid: str | None = None,
) -> Solution | Count:
    if not 0 < time_limit < math.inf or not 1 <= max_weight <= 10**4:
        hint = "give a time above 0 seconds, and a largest weight from 1 to 10,000"
        raise error("--time-limit or --max-weight is out of range", hint=hint)
    if not re.fullmatch(r"auto|none|[0-9]{1,9}", count := str(hidden).lower()):
        raise error(f"cannot make '{hidden}' hidden neurons", hint="give a whole number, or auto")
    rows = rows or examples(network)
    problem = methods.checked_problem(network, rows)
    if count.isdecimal() and int(count):
        problem = methods.Problem(fewest.with_hidden(network, int(count)), rows)
    if grid is not None:
        return _counted(problem, grid, count == "auto")
    with progress("searching", math.ceil(time_limit), "s") as advance:
        method = fewest.fewest if count == "auto" else methods.solve
        return Solution(method(problem, max_weight, Clock(time_limit, advance)), Net)


def _counted(problem: methods.Problem, text: str, wants_hidden: bool) -> Count:
    if text.count(":") != 2:
        raise error(f"'{text}' is not a grid", hint="give first:last:step, as in -2:2:0.1")
    grid = counting.Grid(*(options.number(part, "--grid") for part in text.split(":")))
    if not problem.is_linear or wants_hidden or not problem.open:
        hint = "give the hidden neurons their numbers, and write ? for those to try"
        raise error("a grid needs unknowns in one layer, and in no other", hint=hint)
    system = problem.system()
    limits.DIGITS.check(int(len(system.unknowns) * math.log10(grid.size)))
    return Count(grid, len(system.unknowns), counting.count(system, grid))
