"""A net and its claims as Z3's terms, for as long as they are linear piece by piece."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

import z3

from netlang.interpreter.check import midpoint, tolerance_for
from netlang.ir.complete import CompleteNet, CompleteNeuron
from netlang.ir.expectations import Expectation
from netlang.ir.network import Network
from netlang.maths.arithmetic import Undefined, real
from netlang.maths.formula import Formula, Function, Operation, Variable, is_truth, names_in
from netlang.maths.numbers import Number, simplest, spell
from netlang.maths.primitives import PRIMITIVES
from netlang.prover.limits import Deadline, NotLinear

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


def number_in(term: Term) -> Number:
    return simplest(term.as_fraction())


class Terms:
    """A variable for each input, and what nets and formulas come to in those variables."""

    def __init__(self, network: Network, deadline: Deadline) -> None:
        self.network, self.deadline = network, deadline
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

    def fails(self, net: CompleteNet, expectation: Expectation) -> Term:
        """That some neuron misses its goal, as `interpreter.check.misses` has it."""
        named = [name for formula in expectation.formulas for name in names_in(formula)]
        values = self.values(net, [*expectation.neurons, *named])
        midpoints = {neuron.name: midpoint(neuron) for neuron in net.neurons}
        missed = []
        for name, formula in zip(expectation.neurons, expectation.formulas, strict=True):
            goal = self._value(formula, values, midpoints)
            if is_truth(formula):
                goal = z3.If(goal == 0, self.number(net.neuron(name).activation.off), goal)
            missed.append(
                self._apart(values[name], goal, tolerance_for(formula, expectation.within))
            )
        return z3.Or(missed)

    def is_true(self, net: CompleteNet, condition: Formula) -> Term:
        """For a formula in the net's nodes and named numbers."""
        names, named = names_in(condition), net.network.named
        values = self.values(net, [name for name in names if name in net.network.index])
        numbers = {name: self.number(named[name]) for name in names if name not in values}
        return self._value(condition, values | numbers, {}) > 0

    def _apart(self, left: Term, right: Term, tolerance: Number | None) -> Term:
        most = self.number(tolerance or 0)
        return z3.Or(left - right > most, right - left > most)

    def values(self, net: CompleteNet, wanted: Iterable[str]) -> dict[str, Term]:
        """The forward pass, as far as these neurons need it."""
        network = net.network
        values = dict(zip(network.input_names, map(self._input, self.variables), strict=True))
        needed = network.needed_for(wanted)
        for column in net.columns:
            neurons = [neuron for neuron in column if neuron.name in needed]
            sums: dict[str, Term] = {}
            try:
                for neuron in neurons:
                    self.deadline.check()
                    sums[neuron.name] = self._sum(neuron, network, values)
                for neuron in neurons:
                    values[neuron.name] = self._output(neuron, sums)
            except NotLinear:
                raise NotLinear(f"'{neuron.name}'") from None
        return values

    def _input(self, name: str) -> Term:
        """A listed input is spelt out value by value, so that it can be a factor."""
        node, x = self.network.inputs[self.network.index[name]], self.variables[name]
        if node.reals:
            return x
        return z3.Sum([z3.If(x == v, v, self.number(0)) for v in map(self.number, node.values)])

    def _sum(self, neuron: CompleteNeuron, network: Network, values: Mapping[str, Term]) -> Term:
        if neuron.formula is not None:
            numbers = network.neuron(neuron.name).named_in_formula()
            named = {name: self.number(network.named[name]) for name in numbers}
            return self._value(neuron.formula, {**values, **named}, {})
        pairs = zip(neuron.weights, neuron.sources, strict=True)
        return z3.Sum([self.number(neuron.bias), *(self.number(w) * values[x] for w, x in pairs)])

    def _output(self, neuron: CompleteNeuron, sums: Mapping[str, Term]) -> Term:
        z, group = sums[neuron.name], neuron.softmax
        if neuron.activation.is_argmax:
            place = group.index(neuron.name)
            beats_earlier = [z > sums[other] for other in group[:place]]
            matches_later = [z >= sums[other] for other in group[place + 1 :]]
            return self._bit(z3.And(beats_earlier + matches_later))
        if group or neuron.activation.squashes:
            raise NotLinear
        return self._value(neuron.activation.function.body, {"z": z}, {})

    def _value(
        self, formula: Formula, values: Mapping[str, Term], midpoints: Mapping[str, Number]
    ) -> Term:
        """A variable is true above its midpoint, and anything else above 0."""
        if isinstance(formula, Variable):
            return values[formula.name]
        if not isinstance(formula, Operation):
            assert isinstance(formula, Number)
            return self.number(formula)
        name = formula.operator
        operands = [self._value(operand, values, midpoints) for operand in formula.operands]
        if isinstance(name, Function):
            return self._value(name.body, dict(zip(name.parameters, operands, strict=True)), {})
        if name not in (*GATES, "if", "count"):
            return self._arithmetic(name, operands)
        truths = [
            term > self.number(midpoints.get(each.name, 0) if isinstance(each, Variable) else 0)
            for each, term in zip(formula.operands, operands, strict=True)
        ]
        if name == "if":
            return z3.If(truths[0], operands[1], operands[2])
        if name == "count":
            return z3.Sum(list(map(self._bit, truths)))
        return self._bit(GATES[name](truths))

    def _arithmetic(self, name: str, operands: Sequence[Term]) -> Term:
        self.deadline.check()
        if all(map(z3.is_rational_value, operands)):
            return self._constant(name, operands)
        if name in COMPARISONS:
            return self._bit(COMPARISONS[name](*operands))
        first, last = operands[0], operands[-1]
        by = number_in(last) if z3.is_rational_value(last) else None
        match name:
            case "+":
                return z3.Sum(operands)
            case "-":
                return self.number(-1) * first
            case "*":
                return reduce(self._product, operands)
            case "min":
                return reduce(lambda a, b: z3.If(a < b, a, b), operands)
            case "max":
                return reduce(lambda a, b: z3.If(a > b, a, b), operands)
            case "abs":
                return z3.If(first < 0, self.number(-1) * first, first)
            case "/" if by:
                return self.number(1 / Fraction(by)) * first
            case "mod" if by:
                return first - last * z3.ToReal(z3.ToInt(first / last))
            case "^" if by == 1:
                return first
        raise NotLinear

    def _constant(self, name: str, operands: Sequence[Term]) -> Term:
        try:
            value = PRIMITIVES[name].compute(*(real(number_in(term)) for term in operands))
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
        self.deadline.check()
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

    def number(self, number: Number) -> Term:
        return z3.RealVal(spell(Fraction(number)), self.context)
