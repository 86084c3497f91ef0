"""Linear and integer programs, by HiGHS. It works in floats, so no answer is trusted unchecked."""

import sys
import threading
from collections.abc import Mapping
from typing import Any

import numpy as np

from netlang.engine.integers import Array, quotient
from netlang.progress import Clock

INFINITY = np.inf
MORE_ROWS = 200  # that join a program at a time
LARGEST_FOR_FLOATS = 10_000  # with larger entries, a difference of 1 nears HiGHS's tolerances


class Undecided(Exception):
    """The time ran out, or the numbers were too much for floats."""


class Model:
    def __init__(self) -> None:
        if sys.platform == "emscripten":  # a browser has no HiGHS, so the exact methods take over
            raise Undecided
        import highspy

        self._highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        self.count, self._is_integer = 0, False
        settings = {"output_flag": False, "mip_rel_gap": 0, "mip_feasibility_tolerance": 1e-7}
        for name, value in settings.items():
            self._highs.setOptionValue(name, value)

    def variables(self, count: int, low: float = 0, high: float = INFINITY, cost: Any = 0) -> Array:
        indices = np.arange(self.count, self.count + count, dtype=np.int32)
        self._highs.addVars(count, np.full(count, low, float), np.full(count, high, float))
        self._highs.changeColsCost(count, indices, np.full(count, cost, float))
        self.count += count
        return indices

    def whole(self, indices: Array) -> Array:
        self._highs.changeColsIntegrality(len(indices), indices, np.ones(len(indices), np.uint8))
        self._is_integer = True
        return indices

    def bound(self, variable: int, low: float, high: float) -> None:
        self._highs.changeColBounds(variable, low, high)

    def require(self, matrix: Array, low: Any, high: Any = INFINITY) -> None:
        """low ≤ matrix · variables ≤ high"""
        rows, columns = np.nonzero(matrix)
        starts = np.searchsorted(rows, np.arange(len(matrix)))
        bounds = (np.full(len(matrix), bound, float) for bound in (low, high))
        self._highs.addRows(len(matrix), *bounds, len(rows), starts, columns, matrix[rows, columns])

    def require_sum(self, terms: Mapping[int, float], low: float, high: float = INFINITY) -> None:
        self._highs.addRow(low, high, len(terms), list(terms), list(terms.values()))

    def solve(self, clock: Clock) -> Array | None:
        """The best values found, or None if there are none at all."""
        from highspy import HighsModelStatus as Status
        from highspy import kSolutionStatusFeasible

        highs = self._highs
        if self._is_integer:
            highs.setOptionValue("time_limit", clock.left)
            self._run_aside(clock)
        else:  # here the limit counts earlier runs too
            highs.setOptionValue("time_limit", clock.left + highs.getRunTime())
            highs.run()
        is_optimal = highs.getModelStatus() == Status.kOptimal
        if highs.getModelStatus() in (Status.kInfeasible, Status.kUnboundedOrInfeasible):
            return None
        is_feasible = highs.getInfo().primal_solution_status == int(kSolutionStatusFeasible)
        has_solution = self._is_integer and is_feasible
        if not (is_optimal or has_solution):
            raise Undecided
        return np.array(highs.getSolution().col_value)

    def _run_aside(self, clock: Clock) -> None:
        """In a thread of its own, so that a long search shows progress and heeds Ctrl-C."""
        self._highs.HandleUserInterrupt = True
        thread = threading.Thread(target=self._highs.run, daemon=True)
        thread.start()
        try:
            while thread.is_alive():
                thread.join(0.1)
                clock.tick(0.1)
        except KeyboardInterrupt:
            self._highs.cancelSolve()
            thread.join()
            raise


def guess(matrix: Array, clock: Clock) -> tuple[Array | None, Array]:
    """A small point with `matrix · point ≥ 1` and a last entry of 1 or more.

    If there seems to be none, then a few rows that cannot hold together.
    """
    sizes = np.maximum(abs(matrix).max(axis=1, keepdims=True), 1)
    floats = quotient(matrix, sizes)
    margins = np.maximum(quotient(np.ones_like(sizes), sizes)[:, 0], 1e-5)
    count, model = matrix.shape[1] - 1, Model()
    model.variables(2 * count, cost=1)  # each unknown is a positive part less a negative one
    model.variables(1, low=1, cost=1)
    rows = np.arange(0)
    while (parts := model.solve(clock)) is not None:
        point = np.append(parts[:count] - parts[count:-1], parts[-1])
        shortfalls = margins - floats @ point - 1e-7
        shortfalls[rows] = 0
        worst = np.argsort(-shortfalls, kind="stable")[: min(MORE_ROWS, (shortfalls > 0).sum())]
        if not len(worst):
            return point, rows
        part, rows = floats[worst], np.append(rows, worst)
        model.require(np.hstack([part[:, :-1], -part[:, :-1], part[:, -1:]]), margins[worst])
    # Farkas's lemma. A corner of this program takes at most two rows more than unknowns.
    model = Model()
    model.variables(len(rows))
    model.require(floats[rows, :-1].T, 0, 0)
    model.require(floats[rows, -1:].T, -INFINITY, 0)
    model.require(np.ones((1, len(rows))), 1, 1)
    if (shares := model.solve(clock)) is None:
        raise Undecided
    return None, rows[shares > 1e-12]
