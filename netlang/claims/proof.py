"""Proofs about real inputs: Z3's terms as a kind of number, and its search for a point."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from typing import Any

import z3

from netlang.claims.claim import Claim
from netlang.claims.samples import MOST_PLACES
from netlang.engine.forward import Program
from netlang.ir.lowering import sum_name
from netlang.ir.network import Input, Network
from netlang.maths.domains import gaps
from netlang.maths.equations import MARK, Equation, made_up, needed_for
from netlang.maths.evaluation import Kind, evaluate_all, exactly
from netlang.maths.formula import Formula, substituted
from netlang.maths.numbers import Number, halves, simplest, spell
from netlang.maths.primitives import PRIMITIVES
from netlang.progress import Clock, OutOfTime

# Z3's terms as a kind of number, for as long as the equations are linear piece by piece.

Term = Any  # Z3 has no type annotations

COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
GATES: dict[str, Callable[[list[Term]], Term]] = {
    "not": lambda truths: z3.Not(truths[0]),
    "and": z3.And,
    "nand": lambda truths: z3.Not(z3.And(truths)),
    "or": z3.Or,
    "nor": lambda truths: z3.Not(z3.Or(truths)),
    "xor": lambda truths: reduce(z3.Xor, truths),
    "xnor": lambda truths: z3.Not(reduce(z3.Xor, truths)),
}


class NotLinear(Exception):
    """Why there is no proof, and a hint. It also stands for each value that it keeps from Z3."""


def number_in(term: Term) -> Number:
    """By way of Decimal, because int() refuses a text of thousands of digits."""
    top, bottom = (int(Decimal(x.as_string())) for x in (term.numerator(), term.denominator()))
    return simplest(Fraction(top, bottom))


class Terms(Kind[Term]):
    """It has a variable for each of a net's inputs."""

    def __init__(self, network: Network, clock: Clock) -> None:
        self.network, self.clock = network, clock
        self.context = z3.Context()  # its own, since threads cannot share one
        self.variables = {
            name: z3.Real(i, self.context) for i, name in enumerate(network.input_names)
        }

    def domain(self) -> list[Term]:
        """What the inputs may be."""
        rules = []
        for node in self.network.inputs:
            x = self.variables[node.name]
            if node.reals is None:
                rules.append(z3.Or([x == self.number(value) for value in node.values]))
            elif node.reals.ends:
                low, high = map(self.number, node.reals.ends)
                rules += [low <= x, x <= high]
        for group in self.network.onehot_groups:
            rules.append(z3.Sum([self.variables[name] for name in group]) == 1)
        return rules

    def input(self, node: Input) -> Term:
        """A listed input is spelt out value by value, so that it can be a factor."""
        x = self.variables[node.name]
        if node.reals:
            return x
        return z3.Sum([z3.If(x == v, v, self.number(0)) for v in map(self.number, node.values)])

    def number(self, number: Number) -> Term:
        return z3.RealVal(spell(Fraction(number)), self.context)

    def work_out(self, equation: Equation, values: Mapping[str, Term]) -> Term:
        try:
            return super().work_out(equation, values)
        except NotLinear as obstacle:
            if obstacle.args:
                return obstacle
            what = "the claim" if equation.is_claim else f"'{equation.nodes[0].split(MARK)[-1]}'"
            hint = "a proof needs steps, ramps, and formulas that are linear piece by piece"
            return NotLinear(f"{what} is not made of exact, straight pieces", hint)

    def is_true(self, term: Term) -> Term:
        if isinstance(term, NotLinear):
            raise term
        return term > 0

    def apply(self, operator: str, operands: Sequence[Term]) -> Term:
        self.clock.check()
        for operand in operands:
            if isinstance(operand, NotLinear):
                raise operand
        if operator == "if":
            return z3.If(operands[0] > 0, *operands[1:])
        if all(map(z3.is_rational_value, operands)):
            if (value := exactly(operator, map(number_in, operands))) is None:
                raise NotLinear
            return self.number(value)
        if operator in COMPARISONS:
            return self._bit(COMPARISONS[operator](*operands))
        if operator in GATES:
            return self._bit(GATES[operator]([operand > 0 for operand in operands]))
        first, last = operands[0], operands[-1]
        by = number_in(last) if z3.is_rational_value(last) else None
        match operator:
            case "+":
                return z3.Sum(list(operands))
            case "dot":
                return z3.Sum([self._product(*pair) for pair in halves(operands)])
            case "-":
                return self.number(-1) * first
            case "*":
                return reduce(self._product, operands)
            case "min":
                return reduce(lambda a, b: z3.If(a < b, a, b), operands)
            case "max":
                return reduce(lambda a, b: z3.If(a > b, a, b), operands)
            case "is rounded":
                return self.number(0)
            case "/" if by:
                return self.number(1 / Fraction(by)) * first
            case "mod" if by:
                return first - last * z3.ToReal(z3.ToInt(first / last))
            case "^" if by == 1:
                return first
        if PRIMITIVES[operator].meaning:
            return self.by_meaning(operator, operands)
        raise NotLinear

    def _product(self, left: Term, right: Term) -> Term:
        try:
            return self._by_cases(left, right)
        except NotLinear:
            return self._by_cases(right, left)

    def _by_cases(self, factor: Term, other: Term) -> Term:
        """A product is linear in each case of a factor that has few values, as a step has."""
        self.clock.check()
        if z3.is_rational_value(factor) or z3.is_rational_value(other):
            return factor * other
        if z3.is_app_of(factor, z3.Z3_OP_ITE):
            test, then, otherwise = factor.children()
            return z3.If(test, self._by_cases(then, other), self._by_cases(otherwise, other))
        if z3.is_add(factor):
            return z3.Sum([self._by_cases(term, other) for term in factor.children()])
        if z3.is_mul(factor):
            return reduce(lambda rest, each: self._by_cases(each, rest), factor.children(), other)
        raise NotLinear

    def _bit(self, truth: Term) -> Term:
        return z3.If(truth, self.number(1), self.number(0))


# Z3's search for a point, and then for one that is short to write.

SHORTENING, ONE_WISH = 2, 0.3  # seconds for all wishes, and for each
MOST_MILLISECONDS = 2**31


def failing_point(program: Program, claim: Claim, clock: Clock) -> list[Number] | None:
    """Where the claim fails, or something has no value. None is a proof that there is none."""
    equations = [*program.equations, *claim.equations]
    risks = [(equation, gap) for equation in equations for gap in _gaps_of(equation, equations)]
    tests = [x._replace(name=made_up("gap", i), formula=gap) for i, (x, gap) in enumerate(risks)]
    needed = needed_for([claim.name, *(test.name for test in tests)], [*equations, *tests])
    terms = Terms(program.network, clock)
    given = {name: terms.number(number) for name, number in program.numbers.items()}
    given |= {node.name: terms.input(node) for node in program.network.inputs}
    values = evaluate_all(needed, given, terms)

    unsettled = [test for test in tests if isinstance(values[test.name], NotLinear)]
    for test in (test for test in tests if test not in unsettled):
        if point := point_where(terms.is_true(values[test.name]), terms):
            return point
    point = point_where(z3.Not(terms.is_true(values[claim.name])), terms)
    if point is None and unsettled:
        hint = "a proof needs divisors, roots and logarithms of what is linear piece by piece"
        raise NotLinear(f"'{unsettled[0].nodes[0]}' may have no value at some point", hint)
    return point


def _gaps_of(equation: Equation, equations: list[Equation]) -> list[Formula]:
    """With its sum put in, whose form may show that an activation such as sqrt is safe."""
    if not gaps(equation.formula):
        return []
    sums = {x.name: x.formula for x in equations if x.name == sum_name(equation.name)}
    return gaps(substituted(equation.formula, sums))


def point_where(condition: Term, terms: Terms) -> list[Number] | None:
    """Inputs at which the condition is true. None is a proof that there are none."""
    solver = z3.Solver(ctx=terms.context)
    solver.add(*terms.domain(), condition)
    answer = _answer(solver, terms.clock.left)
    if answer == z3.unknown:
        raise OutOfTime
    if answer == z3.unsat:
        return None
    model = _Shortener(solver, terms).shortest()
    return [number_in(model.eval(x, model_completion=True)) for x in terms.variables.values()]


def _answer(solver: z3.Solver, seconds: float) -> z3.CheckSatResult:
    """Z3 works in a thread of its own, since Python hears no Ctrl-C while it is in a C library."""
    solver.set(timeout=math.ceil(min(1000 * seconds + 1, MOST_MILLISECONDS)), ctrl_c=False)
    with ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(solver.check).result()
        except KeyboardInterrupt:
            solver.interrupt()
            raise


class _Shortener:
    """It keeps each wish, such as for whole numbers, that still leaves a point."""

    def __init__(self, solver: z3.Solver, terms: Terms) -> None:
        self.solver, self.model = solver, solver.model()
        self.reals = [terms.variables[name] for name in terms.network.real_inputs]
        self.clock = Clock(min(SHORTENING, terms.clock.left))

    def shortest(self) -> z3.ModelRef:
        # 0.5 is shorter than 1000000, so small numbers come first.
        for places, size in ((0, 10), (1, 10), (0, 1000), (2, 10)):
            if self._grant(self._to_places(places) + self._up_to(size)):
                break
        else:
            for places in range(MOST_PLACES):
                if self._grant(self._to_places(places)):
                    break
        for size in (1, 2, 3, 4, 5, 10, 100, 1000):
            if self._grant(self._up_to(size)):
                break
        for x in self.reals:
            self._grant([z3.IsInt(x)])
        self._grant([x >= 0 for x in self.reals])
        return self.model

    def _to_places(self, places: int) -> list[Term]:
        return [z3.IsInt(x * 10**places) for x in self.reals]

    def _up_to(self, size: int) -> list[Term]:
        return [z3.And(-size <= x, x <= size) for x in self.reals]

    def _grant(self, wish: list[Term]) -> bool:
        if not self.clock.left:
            return False
        self.solver.push()
        self.solver.add(wish)
        if _answer(self.solver, min(ONE_WISH, self.clock.left)) != z3.sat:
            self.solver.pop()
            return False
        self.model = self.solver.model()
        return True
