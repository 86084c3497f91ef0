"""Ties, and the rule for rounding as equations, for floats that keep no bound on their errors.

It takes a fixed share of the numbers involved. So 0.1 + 0.2 − 0.3 is 0 in floats too, wherever
that decides which side of a jump or a kink is taken.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from netlang.maths import rounding
from netlang.maths.arrays import array
from netlang.maths.domains import deciding
from netlang.maths.equations import MARK, Equation, made_up, needed_for
from netlang.maths.formula import (
    COMPARISONS,
    Formula,
    Function,
    Operation,
    Variable,
    apply,
    minus,
    names_in,
    parts,
)
from netlang.maths.numbers import exact
from netlang.maths.primitives import if_

SUMS = ("+", "dot", "dense", "@", "conv", "sum", "mean")


class Tie(NamedTuple):
    """A value that hangs on a convention. In a near tie, the numbers are too close to tell."""

    neuron: str  # under argmax, the one that won by coming first
    near: bool
    at: str  # the threshold's name, argmax, or the sign of a comparison
    is_inside: bool = False  # a formula, and so not the neuron's own activation


def is_activation(function: Function, equation: Equation) -> bool:
    """Whether this is the equation h = function(z), in either form of the lowering."""
    match equation.formula:
        case Operation(operator, (Variable(name),)):
            return operator is function and name.startswith(MARK)
    return False


def meeting_zero(value: Formula, size: Formula) -> Formula:
    """`size` is that of the numbers which the value was worked out from."""
    return if_(_is_noise(value, size, rounding.MOST), 0, value)


def _is_noise(value: Formula, size: Formula, share: float) -> Formula:
    return _size_of(value) < exact(share) * _size_of(size)


def _size_of(value: Formula) -> Operation:
    return apply("abs", value)


class MeetingTies:
    """The same `equations` with that rule. Each name in `tied` is true where it was applied.

    With `notes_ties`, each name in `noted` is true where its tie was met. A formula that
    `may_round` denies is left as it is.
    """

    def __init__(
        self,
        plain: Sequence[Equation],
        share: float = rounding.MOST,
        notes_ties: bool = False,
        may_round: Callable[[Formula], bool] = lambda formula: True,
    ) -> None:
        self._share, self._notes_ties, self._may_round = share, notes_ties, may_round
        self.equations: list[Equation] = []
        self.tied: list[str] = []
        self.noted: dict[str, Tie] = {}
        pieces = (part for each in plain for part in parts(each.formula))
        choices = [x for part in pieces if isinstance(part, Operation) for x in deciding(part)]
        named = (name for choice in choices for name in names_in(choice))
        decisive = {equation.name for equation in needed_for(named, plain)}
        for equation in plain:
            self._equation = equation
            formula = self._careful(equation.formula, equation.name in decisive)
            self.equations.append(equation._replace(formula=formula))

    def _careful(self, formula: Formula, decides: bool) -> Formula:
        if not (isinstance(formula, Operation) and self._may_round(formula)):
            return formula
        operator, choices = formula.operator, deciding(formula)
        operands = [self._careful(x, decides or x in choices) for x in formula.operands]
        if isinstance(operator, Function) and choices and operator.steepest is None:
            operands = list(map(self._named, operands))
            if operator.is_threshold:
                is_inside = not is_activation(operator, self._equation)
                self._note(apply("==", operands[0], 0), operator.name, is_inside)
            return self._careful(operator.body_on(*operands), decides)
        if operator in SUMS and decides:
            terms = tuple(map(self._named, operands))
            size = replace(formula, operands=tuple(map(_size_of, terms)))
            return self._or_at(0, self._named(replace(formula, operands=terms)), size)
        if operator in COMPARISONS and 0 not in operands:
            left, right = map(self._named, operands)
            return apply(str(operator), self._or_at(right, left, right), right)
        if operator == "argmax":
            sums = self._named(operands[0])
            peak = self._named(array("max of", sums, axis=(-1,), keepdims=True))
            operands = [self._named(self._or_at(peak, sums, peak))]
            leaders = array("sum", apply("==", operands[0], peak), axis=(-1,), keepdims=True)
            self._note(leaders > 1, "argmax", is_inside=False)
        return replace(formula, operands=tuple(operands))

    def _or_at(self, edge: Formula, value: Formula, size: Formula) -> Formula:
        """The value, or the edge where only rounding tells the two apart."""
        gap = value if edge == 0 else apply("+", value, minus(edge))
        is_tied = self._named(_is_noise(gap, size, self._share))
        self.tied += names_in(is_tied)
        return if_(is_tied, edge, value)

    def _note(self, is_met: Operation, at: str, is_inside: bool) -> None:
        if self._notes_ties and not self._equation.is_claim:
            (name,) = names_in(self._named(is_met))
            self.noted[name] = Tie(self._equation.nodes[0], True, at, is_inside)

    def _named(self, formula: Formula) -> Formula:
        """So that it is worked out once."""
        if not isinstance(formula, Operation):
            return formula
        name = made_up("tie", len(self.equations))
        self.equations.append(Equation(name, formula, is_step=True))
        return Variable(name)
