"""Z3's terms as a kind of number, for as long as the equations are linear piece by piece."""

import operator
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from typing import Any

import z3

from netlang.clock import Clock
from netlang.ir.network import Input, Network
from netlang.maths.arithmetic import halves, real
from netlang.maths.equations import MARK, Equation
from netlang.maths.evaluation import EXACT, Kind, Undefined
from netlang.maths.numbers import Number, simplest, spell
from netlang.maths.primitives import PRIMITIVES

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
            return self._constant(operator, operands)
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
            case "winner":
                largest, place = self.apply("max", operands), self.number(len(operands) - 1)
                for i in reversed(range(len(operands) - 1)):
                    place = z3.If(operands[i] == largest, self.number(i), place)
                return place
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

    def _constant(self, operator: str, operands: Sequence[Term]) -> Term:
        try:
            value = EXACT.apply(operator, [real(number_in(term)) for term in operands])
        except Undefined:
            raise NotLinear from None
        if isinstance(value, float):
            raise NotLinear
        return self.number(value)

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
