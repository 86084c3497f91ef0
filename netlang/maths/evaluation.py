"""What a formula comes to. There is one `evaluate`, and a kind of number says what it works on."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, Generic, TypeVar, overload

from netlang.errors import error
from netlang.maths import rounding
from netlang.maths.equations import Equation
from netlang.maths.formula import (
    COMPARISONS,
    Expression,
    Formula,
    Function,
    Operation,
    Tensor,
    Variable,
)
from netlang.maths.numbers import Number, Real, any_rounded, halves, real, to_float
from netlang.maths.primitives import PRIMITIVES

Value = TypeVar("Value")


class Undefined(Exception):
    """A calculation with no answer. `evaluate` knows its place."""


class IsRounded(Exception):
    """A float, where only an exact number will do."""


class Kind(Generic[Value]):
    """A kind of number: exact ones, whole columns of them, Z3's terms, linear pieces and so on."""

    def number(self, number: Number) -> Value:
        raise NotImplementedError

    def apply(self, operator: str, operands: Sequence[Value]) -> Value:
        raise NotImplementedError

    def on_arrays(self, operator: str, arrays: Sequence[Value], settings: dict[str, Any]) -> Value:
        raise NotImplementedError(f"{type(self).__name__} has no arrays, and so no '{operator}'")

    def tensor(self, tensor: Tensor) -> Value:
        raise NotImplementedError(f"{type(self).__name__} has no arrays")

    def choose(
        self, test: Value, then: Callable[[], Value], otherwise: Callable[[], Value]
    ) -> Value:
        """`if`. Most kinds stand for many numbers at once, and so need both branches."""
        return self.apply("if", [test, then(), otherwise()])

    def call(self, function: Function, operands: Sequence[Value]) -> Value:
        return evaluate(function.body, dict(zip(function.parameters, operands, strict=True)), self)

    def by_meaning(self, operator: str, operands: Sequence[Value]) -> Value:
        """By way of simpler operations."""
        meaning = PRIMITIVES[operator].meaning
        assert meaning is not None
        values = {str(i): operand for i, operand in enumerate(operands)}
        return evaluate(meaning(*map(Variable, values)), values, self)

    def work_out(self, equation: Equation, values: Mapping[str, Value]) -> Value:
        """For a kind that must know which equation it is in."""
        return evaluate(equation.formula, values, self)


class Exact(Kind[Real]):
    """Numbers as on paper. A curve gives a float, which then follows the rule for rounding."""

    def number(self, number: Number) -> Real:
        return real(number)

    def choose(self, test: Real, then: Callable[[], Real], otherwise: Callable[[], Real]) -> Real:
        return then() if test > 0 else otherwise()  # the other branch may have no value

    def apply(self, operator: str, operands: Sequence[Real]) -> Real:
        compute = PRIMITIVES[operator].compute
        if any_rounded(operands):
            if operator == "exact":
                raise IsRounded
            if operator in COMPARISONS:
                operands = [self.difference(*operands), 0]
            elif operator == "winner":
                return self.leaders(operands)[0]
            elif operator == "mod" and self._is_multiple(*operands):
                return 0.0
        try:
            result = compute(*operands)
        except (ArithmeticError, ValueError):
            raise Undefined(_why_undefined(operator, operands)) from None
        if not isinstance(result, float) or operator in ("min", "max", "peak"):
            return result
        return _rounded(operator, result, operands)

    def difference(self, left: Real, right: Real) -> Real:
        if left == right:
            return 0.0 if any_rounded((left, right)) else 0  # of which ∞ − ∞ would know nothing
        return Exact.apply(self, "dot", [1, -1, left, right])

    def leaders(self, values: Sequence[Real]) -> list[int]:
        """The places of the largest. More than one is a tie."""
        largest = max(values)
        return [i for i, value in enumerate(values) if self.difference(value, largest) == 0]

    def _is_multiple(self, value: Real, modulus: Real) -> bool:
        times = to_float(value) / to_float(modulus) if to_float(modulus) else math.nan
        if not abs(times) < 1 / rounding.MOST:
            return False
        return Exact.apply(self, "dot", [1, -round(times), value, modulus]) == 0


EXACT = Exact()


def exactly(operator: str, operands: Iterable[Number]) -> int | Fraction | None:
    """One operation on constants. None if it has no value, or only a rounded one."""
    try:
        value = EXACT.apply(operator, list(map(real, operands)))
    except Undefined:
        return None
    return None if isinstance(value, float) else value


def _rounded(operator: str, result: float, operands: Sequence[Real]) -> Real:
    floats = list(map(to_float, operands))
    errors = list(map(_error_of, operands, floats))
    if operator == "dot":
        size = sum(abs(weight * value) for weight, value in halves(floats))
        partners = floats[len(floats) // 2 :] + floats[: len(floats) // 2]
        carried = [e * partner for e, partner in zip(errors, partners, strict=True) if e]
        return rounding.settled(result, rounding.error_of_sum(size, carried), size)
    size = abs(result) + sum(map(abs, floats))
    if operator == "+":
        return rounding.settled(result, rounding.error_of_sum(size, [*filter(None, errors)]), size)
    compute = PRIMITIVES[operator].compute
    return rounding.settled(result, rounding.error_of_result(compute, result, floats, errors), size)


def _error_of(value: Real, nearest: float) -> float | None:
    if isinstance(value, rounding.Rounded):
        return value.error
    if isinstance(value, int) and abs(value) < 2**53:
        return None
    return rounding.STEP * abs(nearest)


def _why_undefined(operator: str, operands: Sequence[Real]) -> str:
    values = {"x": operands[0], "y": operands[-1]}
    for conditions, reason in PRIMITIVES[operator].gaps:
        if all(evaluate(condition, values) for condition in conditions):
            return reason
    return f"this {'power ' if operator == '^' else ''}is too large to work out"


@overload
def evaluate(formula: Formula, values: Mapping[str, Real]) -> Real: ...
@overload
def evaluate(formula: Formula, values: Mapping[str, Value], kind: Kind[Value]) -> Value: ...
def evaluate(formula: Formula, values: Mapping[str, Any], kind: Kind[Any] = EXACT) -> Any:
    """What a formula comes to, given the value of each variable."""
    if isinstance(formula, Variable):
        return values[formula.name]
    if not isinstance(formula, Expression):
        return kind.number(formula)
    if isinstance(formula, Tensor):
        return kind.tensor(formula)
    if not isinstance(formula, Operation):
        raise TypeError(f"{formula} is only for showing")
    operator = formula.operator
    if operator == "if":
        test, then, otherwise = formula.operands
        return kind.choose(
            evaluate(test, values, kind),
            lambda: evaluate(then, values, kind),
            lambda: evaluate(otherwise, values, kind),
        )
    operands = [evaluate(operand, values, kind) for operand in formula.operands]
    if isinstance(operator, Function):
        return kind.call(operator, operands)
    if operator not in PRIMITIVES:
        return kind.on_arrays(operator, operands, dict(formula.settings))
    try:
        return kind.apply(operator, operands)
    except Undefined as fault:
        raise error(str(fault), formula.span) from None


def evaluate_all(
    equations: Iterable[Equation],
    given: Mapping[str, Value],
    kind: Kind[Value],
    spent: Mapping[str, Iterable[str]] = {},
) -> dict[str, Value]:
    """The forward pass: each equation in turn, with the values of those before it.

    `spent` has, for an equation, the values that may be dropped once it is worked out.
    """
    values = dict(given)
    for equation in equations:
        values[equation.name] = kind.work_out(equation, values)
        for name in spent.get(equation.name, ()):
            del values[name]
    return values
