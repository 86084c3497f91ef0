"""A claim is one more equation, which is true or false. This is what an expectation means."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from netlang.engine.forward import Evaluation, plain
from netlang.errors import NetlangError
from netlang.ir.lowering import is_on
from netlang.ir.network import Expectation, Network
from netlang.maths.equations import Equation, Steps, made_up, needed_for
from netlang.maths.formula import LOGIC, Formula, Operation, Variable, apply, is_truth
from netlang.maths.numbers import Number, places, simplest
from netlang.maths.primitives import if_


class Demand(NamedTuple):
    """What a claim asks of one neuron, as the names of two of its equations."""

    neuron: str
    goal: str
    is_met: str


class Miss(NamedTuple):
    neuron: str
    wanted: Number | float


class Claim(NamedTuple):
    equations: list[Equation]  # they follow the net's, and the last says whether it holds
    parts: Sequence[Demand]

    @property
    def name(self) -> str:
        return self.equations[-1].name

    def misses(self, evaluation: Evaluation) -> list[Miss]:
        known, found = evaluation.also(self.equations), []
        for part in (part for part in self.parts if not known[part.is_met]):
            (written,) = (each.formula for each in self.equations if each.name == part.goal)
            goal = plain(known[part.goal])
            wanted = goal if isinstance(goal, float) else simplest(Fraction(goal))
            found.append(Miss(part.neuron, written if isinstance(written, Number) else wanted))
        return found


def claims_of(network: Network, expectations: Sequence[Expectation]) -> list[Claim]:
    """What several of them have in common, such as an adder's sum, is one equation."""
    steps, claims = Steps("claim"), []
    for number, expectation in enumerate(expectations):
        parts: list[Demand] = []
        for neuron, formula in zip(expectation.neurons, expectation.formulas, strict=True):
            part = Demand(neuron, *(made_up(word, number, len(parts)) for word in ("goal", "met")))
            about = Equation(part.goal, goal_of(network, neuron, formula), (neuron,), True)
            about = about._replace(span=expectation.span)
            is_met = _is_met(network, part, formula, tolerance_for(formula, expectation.within))
            steps.add(about)
            steps.equations.append(about._replace(name=part.is_met, formula=is_met))
            parts.append(part)
        holds = all_met(parts, number)
        claims.append(Claim(needed_for([holds.name], [*steps.equations, holds]), parts))
    return claims


def claim_of(network: Network, expectation: Expectation) -> Claim:
    return claims_of(network, [expectation])[0]


def all_met(parts: Sequence[Demand], number: int = 0) -> Equation:
    truth = apply("min", *(Variable(part.is_met) for part in parts), 1)
    return Equation(made_up("holds", number), truth, tuple(p.neuron for p in parts), is_claim=True)


def tolerance_for(formula: Formula, within: Number | None) -> Number | None:
    """That of `within`. Without one, a decimal must be met to the digits written."""
    if within is None and isinstance(formula, Number) and places(formula):
        return Fraction(1, 2 * 10 ** places(formula))
    return within


def goal_of(network: Network, neuron: str, formula: Formula) -> Formula:
    """The output that a formula asks of a neuron. False is the neuron's own off output."""
    goal, off = _with_truths(formula, network), network.neuron(neuron).off
    return if_(goal, 1, off) if is_truth(formula) and off else goal


def _with_truths(formula: Formula, network: Network) -> Formula:
    """Where a neuron is taken as true or false, it is true when it is on."""
    if not isinstance(formula, Operation):
        return formula
    operands = []
    for place, operand in enumerate(formula.operands):
        is_test = formula.operator in (*LOGIC, "count") or (formula.operator, place) == ("if", 0)
        if is_test and isinstance(operand, Variable) and network.is_neuron(operand.name):
            operands.append(is_on(network.neuron(operand.name)))
        else:
            operands.append(_with_truths(operand, network))
    return replace(formula, operands=tuple(operands))


def _is_met(network: Network, part: Demand, written: Formula, tolerance: Number | None) -> Formula:
    neuron, output, goal = network.neuron(part.neuron), Variable(part.neuron), Variable(part.goal)
    if tolerance is not None:
        return apply("<=", apply("abs", output - goal), tolerance)
    is_equal = apply("==", apply("exact", output), apply("exact", goal))
    if not (neuron.activation and neuron.activation.squashes):
        return is_equal
    is_switched = apply("==", is_on(neuron), apply("==", goal, 1))
    if is_truth(written):
        return is_switched
    is_on_or_off = apply("or", *(apply("==", apply("exact", goal), x) for x in (1, neuron.off)))
    return if_(is_on_or_off, is_switched, is_equal)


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
