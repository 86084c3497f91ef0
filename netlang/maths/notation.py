"""Writing a formula on one line, with the brackets that it needs and no others.

`Notation` writes ASCII, as a `.net` file has it. Each other notation changes only its own signs.
"""

from collections.abc import Mapping
from enum import IntEnum
from typing import ClassVar, NamedTuple

from netlang.maths.formula import (
    COMPARISONS,
    Expression,
    Formula,
    Function,
    Operation,
    Variable,
    without_minus,
)
from netlang.maths.numbers import Number, spell


class Binding(IntEnum):
    """How tightly a piece of a formula holds together, from the loosest up."""

    OR = 1
    XOR = 2
    AND = 3
    NOT = 4
    COMPARISON = 5
    SUM = 6
    PRODUCT = 7
    POWER = 8
    ATOM = 9


class Written(NamedTuple):
    text: str
    binding: Binding = Binding.ATOM


_BETWEEN = {
    **dict.fromkeys(("or", "nor"), Binding.OR),
    **dict.fromkeys(("xor", "xnor"), Binding.XOR),
    **dict.fromkeys(("and", "nand"), Binding.AND),
    **dict.fromkeys(COMPARISONS, Binding.COMPARISON),
}


class Notation:
    signs: ClassVar[Mapping[str, str]] = {}  # where an operator is not spelt as in the tree

    def write(self, formula: Formula) -> str:
        return self.written(formula).text

    def written(self, formula: Formula) -> Written:
        unsigned = without_minus(formula)
        if unsigned is not None:
            return Written(self.sign("-") + self.operand(unsigned, Binding.PRODUCT), Binding.SUM)
        if isinstance(formula, Variable):
            return Written(self.name(formula.name))
        if isinstance(formula, Operation) and formula.settings:
            return self.with_settings(formula)
        if isinstance(formula, Operation):
            return self.operation(formula.operator, formula.operands)
        if isinstance(formula, Expression):
            return self.symbol(formula)
        return self.number(formula)

    def operand(self, formula: Formula, least: int) -> str:
        """In brackets, unless it binds at least as tightly as `least`."""
        text, binding = self.written(formula)
        return text if binding >= least else self.brackets(text)

    def operation(self, operator: str | Function, operands: tuple[Formula, ...]) -> Written:
        if isinstance(operator, Function):
            return self.call(operator.name, operands)
        if operator in _BETWEEN:
            binding = _BETWEEN[operator]
            # A reader may take `not a and b` for `not (a and b)`.
            is_unclear = any(
                isinstance(x, Operation) and x.operator == "not" for x in operands[:-1]
            )
            least = max(binding, Binding.NOT) if is_unclear else binding
            pieces = (self.operand(operand, least + 1) for operand in operands)
            return Written(
                f"{self.may_break(binding)} {self.sign(operator)} ".join(pieces), binding
            )
        match operator:
            case "+":
                return self.sum(operands)
            case "*":
                return self.product(operands)
            case "/":
                return self.quotient(*operands)
            case "@":
                return self.matrix_product(*operands)
            case "^":
                return self.power(*operands)
            case "not":
                operand = self.operand(operands[0], Binding.NOT)
                return Written(f"{self.sign('not')} {operand}", Binding.NOT)
            case "mod":  # readers disagree on how tightly it binds, so it always gets brackets
                left, right = (self.operand(operand, Binding.POWER) for operand in operands)
                return Written(f"{left} {self.sign('mod')} {right}", Binding.SUM)
        return self.call(operator, operands)

    def sum(self, terms: tuple[Formula, ...]) -> Written:
        first, *rest = terms
        is_signed = without_minus(first) is not None
        text = self.operand(first, Binding.SUM if is_signed else Binding.PRODUCT)
        for term in rest:
            unsigned = without_minus(term)
            text += self.may_break(Binding.SUM)
            if unsigned is None:
                text += f" + {self.operand(term, Binding.PRODUCT)}"
            else:
                text += f" {self.sign('-')} {self.operand(unsigned, Binding.PRODUCT)}"
        return Written(text, Binding.SUM)

    def product(self, factors: tuple[Formula, ...]) -> Written:
        first, *rest = factors
        is_product = isinstance(first, Operation) and first.operator == "*"
        text = self.operand(first, Binding.POWER if is_product else Binding.PRODUCT)
        for before, factor in zip(factors, rest, strict=False):
            if sign := self.times(before, factor):
                text += self.may_break(Binding.POWER) + sign
            text += self.operand(factor, Binding.POWER)
        return Written(text, Binding.PRODUCT)

    def times(self, left: Formula, right: Formula) -> str:
        return " * "

    def matrix_product(self, left: Formula, right: Formula) -> Written:
        first, second = self.operand(left, Binding.PRODUCT), self.operand(right, Binding.POWER)
        return Written(f"{first} @ {second}", Binding.PRODUCT)

    def with_settings(self, operation: Operation) -> Written:
        """An operation on arrays."""
        return self.operation(operation.operator, operation.operands)

    def quotient(self, top: Formula, bottom: Formula) -> Written:
        above, below = self.operand(top, Binding.PRODUCT), self.operand(bottom, Binding.POWER)
        return Written(f"{above}{self.may_break(Binding.POWER)} / {below}", Binding.PRODUCT)

    def power(self, base: Formula, exponent: Formula) -> Written:
        below, above = self.operand(base, Binding.ATOM), self.operand(exponent, Binding.ATOM)
        return Written(below + self.sign("^") + above, Binding.POWER)

    def call(self, function: str, operands: tuple[Formula, ...]) -> Written:
        return Written(self.function(function) + self.listed(operands))

    def listed(self, operands: tuple[Formula, ...]) -> str:
        return self.brackets(f",{self.may_break(Binding.OR)} ".join(map(self.write, operands)))

    def number(self, number: Number) -> Written:
        text = spell(number)
        return Written(text, Binding.PRODUCT if "/" in text else Binding.ATOM)

    def symbol(self, symbol: Expression) -> Written:
        """For what only a document holds, such as a matrix or ∂E/∂w."""
        raise NotImplementedError(f"{type(self).__name__} cannot write {symbol}")

    def name(self, name: str) -> str:
        return name

    def function(self, name: str) -> str:
        return self.name(name)

    def sign(self, operator: str) -> str:
        return self.signs.get(operator, operator)

    def brackets(self, text: str) -> str:
        return f"({text})"

    def may_break(self, binding: Binding) -> str:
        """What stands where a line may end, before an operator that binds so tightly."""
        return ""
