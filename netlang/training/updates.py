"""An update rule, tuned: its formulas as NumPy calls on all the weights at once."""

from collections import defaultdict
from dataclasses import replace
from fractions import Fraction

import numpy as np

from netlang.batch.arrays import Array
from netlang.batch.calls import Call, formula_calls
from netlang.maths.formula import Formula, Operation, Variable, names_in, substituted
from netlang.maths.simplify import simplified
from netlang.training.matrices import Matrices

SCALARS = {"k", "η", "λ"}


class Updates:
    def __init__(self, net: Matrices, rule: dict[str, Formula]) -> None:
        self.net, self.rule = net, rule
        # The step Δ overwrites the gradient, which has done its job.
        self.state = defaultdict[str, Array](lambda: np.zeros_like(net.weights))
        self.state.update({"w": net.weights, "g": net.gradient, "Δ": net.gradient})
        self.state.update({name: np.zeros(()) for name in SCALARS}, is_free=net.is_free())

    def calls(self, size: int) -> list[Call]:
        """One update, from the gradient's sum over so many rows."""
        calls: list[Call] = []
        for name, formula in self.rule.items():
            meant: dict[str, Formula] = {"g": Fraction(1, size) * Variable("g")}
            if name != "w" and not self.net.is_all_free:  # a frozen weight does not decay
                meant["w"] = Variable("is_free") * Variable("w")
            formula = simplified(substituted(formula, meant))  # rate/size is one number
            if name != "k":
                formula = self._hoisted(formula, calls)
            calls += formula_calls(formula, self.state, self.state[name])
        return calls

    def _hoisted(self, formula: Formula, calls: list[Call]) -> Formula:
        """A part such as 1 − βᵏ is the same for all weights, so `calls` work it out once."""
        if not isinstance(formula, Operation):
            return formula
        if not SCALARS.issuperset(names_in(formula)):
            return replace(
                formula, operands=tuple(self._hoisted(f, calls) for f in formula.operands)
            )
        name = f"part {len(self.state)}"
        self.state[name] = np.zeros(())
        calls += formula_calls(formula, self.state, self.state[name])
        return Variable(name)
