"""Linear outputs: the exact fit, the rows that rule one out, or the best that there is."""

import math
from collections import Counter
from dataclasses import replace
from decimal import ROUND_UP, Context, Decimal

from netlang.claims.check import check
from netlang.claims.claim import tolerance_for
from netlang.document.numbers import brief, in_full
from netlang.engine.forward import Program
from netlang.errors import Diagnostic, NetlangError, counted, listing, note, spelt, spelt_command
from netlang.ir.network import Network, Parameter
from netlang.learn.elimination import contradiction
from netlang.learn.least_squares import Fit, Goal, least_squares, systems
from netlang.learn.outcomes import Contradicted, NotFound, Outcome, Solved
from netlang.learn.separation import Conflict, smallest
from netlang.learn.unknowns import is_linear_neuron
from netlang.maths import rounding
from netlang.maths.numbers import Number, simplest, spell
from netlang.progress import Clock


def fit(network: Network, goals: list[Goal], takes_best: bool, clock: Clock) -> Outcome:
    """`takes_best` settles for least squares. The net that is found has yet to be `checked`."""
    asked = {goal.neuron for goal in goals}
    neurons = [n for n in network.neurons if n.name in asked and is_linear_neuron(n)]
    fits = [least_squares(equations, clock) for equations in systems(network, neurons, goals)]
    values: dict[Parameter, Number] = {}
    notes: list[Diagnostic] = []
    for best in fits:
        numbers = list(map(simplest, best.values))
        if not best.is_met and takes_best:
            numbers = list(map(_shortened, numbers))
            notes += _about_best(best, numbers)
        elif not best.is_met:
            near = _within_tolerances(best, clock)
            if not isinstance(near, list):
                return near
            numbers = near
            notes.append(note("no exact fit, but these short numbers are as near as is asked"))
        values.update(zip(best.equations.unknowns, numbers, strict=True))
    taken = [each for each in fits if each.is_met or takes_best]
    if rounded := list(dict.fromkeys(name for each in taken for name in each.equations.rounded)):
        names = listing(rounded) if len(rounded) < 5 else counted(len(rounded), "node")
        notes.append(note(f"the values of {names} are rounded, so this is as good as floats allow"))
    return Solved(network.bind(values), tuple(dict.fromkeys(notes)), tuple(fits))


def _shortened(number: Number) -> Number:
    """Exact least squares on real data run to hundreds of digits."""
    return number if in_full(number) else Decimal(brief(number, 15))


def _about_best(best: Fit, numbers: list[Number]) -> list[Diagnostic]:
    rows = counted(len(best.equations.matrix), "row")
    names = listing(best.equations.neurons)
    squares = f"the squared residuals of {rows} add up to {brief(best.squares, 6)}"
    notes = [note(f"no exact fit for {names}; by least squares, {squares}")]
    if numbers != best.values:
        notes.append(note("the exact numbers are long, so the net has them to 15 digits"))
    return notes


def _within_tolerances(best: Fit, clock: Clock) -> list[Number] | Contradicted | NotFound:
    """`within`, or a decimal that is to be met to its digits, may leave room for a net."""
    equations = best.equations
    rows = len(equations.matrix)
    if not equations.rounded:
        found = Contradicted(equations, contradiction(equations.matrix, clock))
        if abs(found.gap) > found.slack:
            return found
    if any(goal.tolerance for goal in equations.goals):
        system = equations.with_tolerances()
        near = smallest(system, clock)
        if not isinstance(near, Conflict):
            return near.values
        if not equations.rounded:
            times: Counter[int] = Counter()
            for row, count in near.times.items():
                times[row % rows] += count if row < rows else -count
            return Contradicted(equations, {r: n for r, n in times.items() if n})
    misses = abs(best.residuals())
    goal, row = equations.source(int(misses.argmax()))
    point = ", ".join(brief(x, 6) for x in goal.rows.row(row))
    return NotFound(
        f"No exact fit was found: the best misses {goal.neuron} by {brief(float(misses.max()), 4)}"
        f" at ({point}). Some values are rounded, so that is not a proof."
        f" {spelt('least_squares', True)} gives the best one."
    )


def with_tolerances(solved: Solved) -> Solved:
    """`check` compares nothing rounded without `within`, so those that lack it are given one."""
    network = solved.network
    fits = [each for each in solved.fits if each.equations.rounded and each.is_met]
    names = {name for each in fits for name in each.equations.neurons}
    worst = max((100 * abs(each.residuals()).max() for each in fits), default=0)
    within = Decimal(f"1e{math.ceil(math.log10(max(worst, rounding.MOST)))}")
    expectations = []
    for each in network.expectations:
        pairs = zip(each.neurons, each.formulas, strict=True)
        is_lacking = any(n in names and tolerance_for(f, each.within) is None for n, f in pairs)
        expectations.append(replace(each, within=within) if is_lacking else each)
    if tuple(expectations) == network.expectations:
        return solved
    remark = note(f"'within {spell(within)}' is added, since rounded values are never exact")
    network = replace(network, expectations=tuple(expectations))
    return solved._replace(network=network).noting(remark)


def checked(solved: Solved, takes_best: bool) -> Outcome:
    """By `check` itself, which shares nothing with the fit."""
    command = spelt_command("check")
    if free := sum(len(each.values) - each.rank for each in solved.fits):
        message = f"many nets fit as well, since the rows leave {counted(free, 'unknown')} free"
        solved = solved.noting(note(f"{message}; this is the simplest that was found"))
    misses = [abs(each.residuals()).max() for each in solved.fits if not each.is_met]
    if takes_best and misses:
        try:
            if all(verdict.holds for verdict in check(Program(solved.network))):
                return solved
        except NetlangError:  # a rounded value with no tolerance
            pass
        within = Context(prec=2, rounding=ROUND_UP).create_decimal(
            max(misses) * (1 + rounding.MOST)
        )
        hint = f"'within {spell(within)}' would allow for its residuals"
        remark = note(f"this net misses its expectations, so {command} fails", hint=hint)
        return solved.noting(remark)
    solved = with_tolerances(solved)
    for verdict in check(Program(solved.network)):
        if verdict.failed:
            names = listing([miss.neuron for miss in verdict.failures[0].misses])
            return NotFound(f"The numbers that fit best leave what is expected of {names} unmet.")
    return solved
