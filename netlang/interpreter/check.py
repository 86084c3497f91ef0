"""What an expectation means on one row. The check of many rows at once answers to this."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from fractions import Fraction
from typing import NamedTuple

from netlang.errors import NetlangError, error
from netlang.interpreter.forward import Evaluation, on_row
from netlang.ir.complete import CompleteNeuron
from netlang.ir.expectations import Expectation
from netlang.maths.arithmetic import Real, add, is_finite, real
from netlang.maths.formula import LOGIC, Formula, Operation, Variable, is_truth
from netlang.maths.numbers import Number, places, simplest, to_float
from netlang.maths.primitives import evaluate


class Miss(NamedTuple):
    neuron: str
    wanted: Number | float


class FailingRow(NamedTuple):
    evaluation: Evaluation
    misses: tuple[Miss, ...]


class Doubt(NamedTuple):
    """Why a claim about real inputs is not proved, though it fails at none of `sampled` points."""

    reason: str
    hint: str
    sampled: int = 0


@dataclass
class Verdict:
    expectation: Expectation
    rows: int = 0  # none are counted for a rule about real inputs
    failed: int = 0
    failures: list[FailingRow] = field(default_factory=list)  # the first few
    doubt: Doubt | None = None

    @property
    def holds(self) -> bool:
        return not self.failed and self.doubt is None


class Match(Enum):
    """How an output must meet its goal, where no tolerance is given."""

    ON_OR_OFF = auto()
    EXACTLY = auto()


def tolerance_for(formula: Formula, within: Number | None) -> Number | None:
    """That of `within`. Without one, a decimal must be met to the digits written."""
    if within is None and isinstance(formula, Number) and places(formula):
        return Fraction(1, 2 * 10 ** places(formula))
    return within


def match_for(
    neuron: CompleteNeuron, *, is_exact: bool, goal_is_exact: bool, goal_is_on_or_off: bool
) -> Match:
    activation = neuron.activation
    if activation.squashes and goal_is_exact and goal_is_on_or_off:
        return Match.ON_OR_OFF
    if is_exact and goal_is_exact:
        return Match.EXACTLY
    hint = "say how close is close enough, by adding 'within 0.01'"
    if activation.squashes:
        hint += f"; a bare 1 or {activation.off} asks only whether a {activation.name} is on or off"
    rounded = f"the value that '{neuron.name}' must equal" if is_exact else f"'{neuron.name}'"
    raise error(f"{rounded} is rounded, so it cannot be compared exactly", hint=hint)


def misses(evaluation: Evaluation, expectation: Expectation) -> tuple[Miss, ...]:
    """The neurons that do not meet the expectation on this row."""
    found = []
    for name, formula in zip(expectation.neurons, expectation.formulas, strict=True):
        neuron = evaluation.net.neuron(name)
        goal = _goal(name, formula, evaluation)
        if is_truth(formula) and goal == 0:
            goal = neuron.activation.off
        if not _meets(evaluation, neuron, goal, tolerance_for(formula, expectation.within)):
            found.append(Miss(name, formula if isinstance(formula, Number) else _written(goal)))
    return tuple(found)


def _meets(
    evaluation: Evaluation, neuron: CompleteNeuron, goal: Real, tolerance: Number | None
) -> bool:
    output = evaluation.values[neuron.name]
    if tolerance is not None:
        gap = max(add(output, -goal), add(goal, -output))
        return gap <= (to_float(tolerance) if isinstance(gap, float) else real(tolerance))
    match = match_for(
        neuron,
        is_exact=not isinstance(output, float),
        goal_is_exact=not isinstance(goal, float),
        goal_is_on_or_off=goal in (1, neuron.activation.off),
    )
    if match is Match.ON_OR_OFF:
        return is_on(evaluation, neuron) == (goal == 1)
    return output == goal


def is_on(evaluation: Evaluation, neuron: CompleteNeuron) -> bool:
    """Above the midpoint of the neuron's on and off outputs, or in a softmax, the largest."""
    values, name = evaluation.values, neuron.name
    if neuron.softmax:
        return all(values[name] > values[other] for other in neuron.softmax if other != name)
    return values[name] > midpoint(neuron)


def midpoint(neuron: CompleteNeuron) -> Fraction:
    return Fraction(1 + neuron.activation.off, 2)


def _goal(neuron: str, formula: Formula, evaluation: Evaluation) -> Real:
    try:
        goal = _value(formula, evaluation)
        if not is_finite(goal):
            raise error("this is too large to work out")
    except NetlangError as fault:
        raise on_row(fault, evaluation.network, neuron, evaluation.values) from None
    return goal


def _value(formula: Formula, evaluation: Evaluation) -> Real:
    if not isinstance(formula, Operation):
        return evaluate(formula, evaluation.values)
    if formula.operator == "if":  # the branch that is not taken may have no value
        test, then, otherwise = formula.operands
        return _value(then if _truth(test, evaluation) else otherwise, evaluation)
    is_logic = formula.operator in (*LOGIC, "count")
    operands = [(_truth if is_logic else _value)(each, evaluation) for each in formula.operands]
    if is_truth(formula) and float in map(type, operands):  # a rounded 0.1 equals one tenth
        operands = list(map(to_float, operands))
    values = {str(i): operand for i, operand in enumerate(operands)}
    return evaluate(replace(formula, operands=tuple(map(Variable, values))), values)


def _truth(formula: Formula, evaluation: Evaluation) -> Real:
    """1 or 0. A neuron is true when it is on."""
    if isinstance(formula, Variable) and evaluation.network.is_neuron(formula.name):
        return int(is_on(evaluation, evaluation.net.neuron(formula.name)))
    return int(_value(formula, evaluation) > 0)


def _written(value: Real) -> Number | float:
    return value if isinstance(value, float) else simplest(Fraction(value))


@contextmanager
def blamed_on(expectation: Expectation) -> Iterator[None]:
    """Errors found while working an expectation out belong at its place."""
    try:
        yield
    except NetlangError as fault:
        placed = (
            found._replace(span=found.span or expectation.span) for found in fault.diagnostics
        )
        raise NetlangError(*placed) from None
