"""Where a formula has no value, and whether it can jump or bend."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from netlang.errors import NetlangError
from netlang.maths.arrays import is_on_arrays
from netlang.maths.evaluation import evaluate
from netlang.maths.formula import (
    COMPARISONS,
    LOGIC,
    Formula,
    Function,
    Operation,
    Tensor,
    Variable,
    apply,
    names_in,
    parts,
    substituted,
)
from netlang.maths.numbers import Number, real
from netlang.maths.primitives import PRIMITIVES, put_in

Conditions = tuple[Formula, ...]
_CHOOSING = (*COMPARISONS, *LOGIC, "if", "count", "mod", "winner", "argmax")


def gaps(formula: Formula) -> list[Formula]:
    """Formulas of which one is true wherever this one has no value. Most have none."""
    return [apply("and", *conditions) for conditions in _gaps(formula)]


def _gaps(formula: Formula) -> Iterator[Conditions]:
    if not isinstance(formula, Operation):
        return
    operator, operands = formula.operator, formula.operands
    if operator == "if":  # a branch that is not taken is no fault
        test, then, otherwise = operands
        yield from _gaps(test)
        yield from ((test, *gap) for gap in _gaps(then))
        yield from ((apply("not", test), *gap) for gap in _gaps(otherwise))
        return
    for operand in operands:
        if isinstance(operand, Operation):
            yield from _gaps(operand)
    if isinstance(operator, Function):
        meanings = dict(zip(operator.parameters, operands, strict=True))
        own = [tuple(substituted(each, meanings) for each in gap) for gap in _gaps_of(operator)]
    elif operator in PRIMITIVES:
        known = PRIMITIVES[operator].gaps
        own = [tuple(put_in(each, operands) for each in gap.conditions) for gap in known]
    else:
        own = []
    yield from (gap for gap in own if all(map(_may_hold, gap)))


@lru_cache(maxsize=256)
def _gaps_of(function: Function) -> list[Conditions]:
    return list(_gaps(function.body))


def _may_hold(condition: Formula) -> bool:
    """As far as its form shows, which is enough to see that 1 + exp(z) is never 0."""
    if not any(isinstance(x, Variable | Tensor) or is_on_arrays(x) for x in parts(condition)):
        try:
            return evaluate(condition, {}) > 0
        except NetlangError:  # a part of it has no value, which is a gap of its own
            return False
    match condition:
        case Operation("==" | "<=", (left, 0)):
            return not _is_positive(left)
        case Operation("<", (left, 0)):
            return not _is_never_negative(left)
    return True


def _is_positive(formula: Formula) -> bool:
    """Not so exp(z) by itself, which is rounded to 0 far out."""
    match formula:
        case Operation("+", terms):
            return all(map(_is_never_negative, terms)) and any(map(_is_positive, terms))
        case Operation("sqrt", (base,)):
            return _is_positive(base)
        case Operation("^", (base, int(exponent))) if exponent > 0:
            return _is_positive(base)
    return isinstance(formula, Number) and formula > 0


def _is_never_negative(formula: Formula) -> bool:
    match formula:
        case Operation("exp" | "abs" | "sqrt" | "var"):
            return True
        case Operation("^", (_, int(exponent))):
            return exponent % 2 == 0
        case Operation("*", (left, right)) if left == right:
            return True
        case Operation("+" | "*", operands):
            return all(map(_is_never_negative, operands))
    return isinstance(formula, Number) and formula >= 0


def may_jump(formula: Formula) -> bool:
    """Whether it makes a choice that a rounding error could turn."""
    match formula:
        case Operation("if", (test, *branches)) if _is_seamless(test, *branches):
            return any(map(may_jump, branches))
        case Operation(Function(steepest=None, body=body)) if may_jump(body):
            return True
        case Operation(operator, operands):
            return operator in _CHOOSING or any(map(may_jump, operands))
    return False


def deciding(formula: Operation) -> tuple[Formula, ...]:
    """Those of its operands at which it may jump or bend, so that a tie there matters."""
    operator, operands = formula.operator, formula.operands
    if isinstance(operator, Function):
        inside = (part for part in parts(operator.body) if isinstance(part, Operation))
        return operands if not operator.is_smooth and any(map(deciding, inside)) else ()
    if operator == "if":
        return operands[:1]
    return operands if operator in (*_CHOOSING, "abs", "min", "max") else ()


def _is_seamless(test: Formula, then: Formula, otherwise: Formula) -> bool:
    """Whether the branches meet where a test such as z > 0 turns."""
    match test:
        case Operation("<" | "<=" | ">=" | ">", (Variable(name), edge)) if isinstance(edge, Number):
            if {*names_in(then), *names_in(otherwise)} <= {name}:
                with suppress(NetlangError):
                    at = {name: real(edge)}
                    return evaluate(then, at) == evaluate(otherwise, at)
    return False


def may_have_pole(formula: Formula) -> bool:
    """Whether it divides by something that can near 0."""
    conditions = (condition for gap in _gaps(formula) for condition in gap)
    return any(isinstance(each, Operation) and each.operator == "==" for each in conditions)
