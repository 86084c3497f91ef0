"""A proof that no weights exist: some of the inequalities, and how to add them up to nonsense."""

from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction

import numpy as np

from netlang.clock import Clock
from netlang.engine.integers import Array
from netlang.solver.elimination import reduced, whole
from netlang.solver.highs import Model, Undecided
from netlang.solver.inequalities import System
from netlang.solver.separation import evenly_spread, normalised

Times = dict[int, int]  # how often each row is taken
MOST_PAIRED = 1200  # rows


def shortest(system: System, conflict: Array, clock: Clock, known: Times | None = None) -> Times:
    """`conflict` are rows among which some cannot hold together, and `known` is a proof."""
    first = _reduced(known) if known else _by_program(system, conflict, clock)
    found = [first, *_by_pairs(system, conflict)]
    if proofs := [times for times in found if is_proof(system, times)]:
        return min(proofs, key=lambda times: (len(times), sum(times.values())))
    raise Undecided


def is_proof(system: System, times: Times) -> bool:
    """The unknowns cancel, and leave 0 > 0 or worse. This is in whole numbers, and so exact."""
    if not times or min(times.values()) < 1:
        return False
    rows = list(times)
    counts = np.array(list(times.values()), object)
    *unknowns, constant = counts @ system.matrix[rows].astype(object)
    is_false = constant < 0 or (constant == 0 and bool(system.is_strict[rows].any()))
    return is_false and not any(unknowns)


def _by_pairs(system: System, conflict: Array) -> Iterator[Times]:
    """Two rows against two, as for XOR, or fewer. Nearly every truth table has such a proof."""
    rows = np.union1d(conflict[-MOST_PAIRED // 4 :], evenly_spread(len(system.matrix), MOST_PAIRED))
    matrix = system.matrix[rows]
    if matrix.dtype == object:
        return
    # Sums of rows are compared by a hash that adds as they do. The last row stands for none.
    hashes = np.append(matrix[:, :-1].astype(np.int64) @ _salt(matrix.shape[1] - 1), 0)
    costs = np.append(matrix[:, -1] - system.is_strict[rows] / 8, 0)
    first, second = np.triu_indices(len(hashes))
    sizes = (first < len(rows)) + ((second < len(rows)) & (first != second)).astype(int)
    keys, cost = hashes[first] + hashes[second], costs[first] + costs[second]
    order = np.lexsort((sizes, cost, keys))
    partner = order[np.searchsorted(keys[order], -keys).clip(max=len(keys) - 1)]
    matches = np.flatnonzero((keys[partner] == -keys) & (cost + cost[partner] < 0))
    for pair in matches[np.argsort((sizes + sizes[partner])[matches], kind="stable")[:20]]:
        four = first[pair], second[pair], first[partner[pair]], second[partner[pair]]
        yield _reduced(Counter(sorted(int(rows[i]) for i in four if i < len(rows))))


def _salt(count: int) -> Array:
    return np.array([pow(6364136223846793005, i + 1, 2**63) for i in range(count)], np.int64)


def _by_program(system: System, conflict: Array, clock: Clock) -> Times:
    """Farkas's lemma. A corner of this program takes at most two rows more than unknowns."""
    width = system.matrix.shape[1]
    truism = np.eye(width, dtype=int)[-1:]  # 1 > 0, which takes up a constant below 0
    matrix = np.vstack([system.matrix[conflict], truism])
    model = Model()
    model.variables(len(matrix), cost=1)
    model.require(normalised(matrix)[0].T, 0, 0)
    model.require(np.append(system.is_strict[conflict], True)[None].astype(float), 1, 1)
    shares = model.solve(clock)
    if shares is None:
        return {}
    taken = np.flatnonzero(shares > 1e-12)
    exact = zip(taken, reduced(matrix[taken].T, clock).null_vector(), strict=True)
    return _reduced({int(conflict[i]): share for i, share in exact if share and i < len(conflict)})


def _reduced(shares: Mapping[int, Fraction | int]) -> Times:
    return dict(zip(shares, whole(list(shares.values())), strict=True))
