"""A system of inequalities, settled by HiGHS where floats will do, and exactly where not."""

from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from netlang.clock import Clock
from netlang.solver import proof
from netlang.solver.branching import ExactSearch
from netlang.solver.highs import LARGEST_FOR_FLOATS, Undecided
from netlang.solver.inequalities import System
from netlang.solver.separation import FloatSearch, Smallest
from netlang.solver.simplex import Infeasible

FEW_UNKNOWNS = 12  # for which the exact search is quick
BRIEF = 0.05  # the share of the time for a search that cannot be sure of the smallest anyway


class Conflict(NamedTuple):
    times: proof.Times


def smallest(system: System, clock: Clock) -> Smallest | Conflict:
    if _suits_floats(system) or len(system.unknowns) > FEW_UNKNOWNS:
        with suppress(Undecided):
            return _in_floats(system, clock)
        return _exactly(system, clock)
    found = _exactly(system, clock)
    if isinstance(found, Smallest) and not found.is_proven:
        with suppress(Undecided):
            other = _in_floats(system, clock)
            if isinstance(other, Smallest):
                return min(found, other, key=_size)
    return found


def is_feasible(system: System) -> bool:
    """True also where half a minute cannot tell."""
    clock = Clock(30)
    with suppress(Undecided):
        search = FloatSearch(system)
        if search.feasible(clock) is not None:
            return True
        proof.shortest(system, search.rows, clock)
        return False
    with suppress(Undecided):
        return not isinstance(ExactSearch(system, clock).relaxed(), Infeasible)
    return True


def _suits_floats(system: System) -> bool:
    return bool(abs(system.matrix).max(initial=0) <= LARGEST_FOR_FLOATS)


def _in_floats(system: System, clock: Clock) -> Smallest | Conflict:
    search = FloatSearch(system)
    relaxed = search.feasible(clock)
    if relaxed is None:
        return Conflict(proof.shortest(system, search.rows, clock))
    if _suits_floats(system):
        return search.whole(relaxed, clock)
    return search.whole(relaxed, clock.share(BRIEF))._replace(is_proven=False)


def _exactly(system: System, clock: Clock) -> Smallest | Conflict:
    search = ExactSearch(system, clock)
    relaxed = search.relaxed()
    if isinstance(relaxed, Infeasible):
        return Conflict(proof.shortest(system, np.array(search.rows), clock, relaxed.times))
    return search.whole(relaxed)


def _size(found: Smallest) -> int:
    ratios = (Fraction(value) for value in found.values)
    return sum(abs(ratio.numerator) + ratio.denominator for ratio in ratios)
