"""A formula in the few forms that every back end has; and when it rounds or jumps."""

import math
from contextlib import suppress
from dataclasses import replace

from netlang.errors import NetlangError
from netlang.maths.arithmetic import real
from netlang.maths.formula import (
    COMPARISONS,
    LOGIC,
    Formula,
    Function,
    Operation,
    Variable,
    apply,
    is_truth,
    names_in,
    parts,
)
from netlang.maths.numbers import Number, to_float
from netlang.maths.primitives import evaluate

NEGATED = {"not": "or", "nand": "and", "nor": "or", "xnor": "xor"}
_ROUNDING = ("exp", "log", "sqrt", "sin", "cos", "tanh", "erf")


def lowered(formula: Formula) -> Formula:
    """Functions are written out, logic is arithmetic, and long sums and the like go in pairs."""
    if not isinstance(formula, Operation):
        return formula
    operator, operands = formula.operator, formula.operands
    if isinstance(operator, Function):
        return lowered(operator.body_on(*operands))
    if operator in (*LOGIC, "count"):
        return lowered(_by_counting(operator, operands))
    if operator not in ("+", "*", "min", "max"):
        return replace(formula, operands=tuple(map(lowered, operands)))
    paired = lowered(operands[0])
    for operand in operands[1:]:
        paired = apply(operator, paired, lowered(operand))
    return paired


def _by_counting(gate: str, operands: tuple[Formula, ...]) -> Formula:
    if gate in NEGATED:
        return apply("==", _by_counting(NEGATED[gate], operands), 0)
    count = apply("+", *(apply(">", operand, 0) for operand in operands))
    if gate == "and":
        return apply("==", count, len(operands))
    if gate == "or":
        return count > 0
    if gate == "xor":
        return apply("mod", count, 2)
    return count


def always_rounds(formula: Formula) -> bool:
    """Whether it gives a float for any exact values of its variables."""
    formula = lowered(formula)
    if not isinstance(formula, Operation) or is_truth(formula):
        return False
    rounded = list(map(always_rounds, formula.operands))
    if formula.operator in ("if", "min", "max"):  # either of the last two may be the result
        return all(rounded[-2:])
    return formula.operator in _ROUNDING or any(rounded)


def never_rounds(formula: Formula) -> bool:
    return not any(map(_may_round, parts(lowered(formula))))


def _may_round(part: Formula) -> bool:
    match part:
        case Operation("^", (_, exponent)):
            return not (isinstance(exponent, Number) and exponent == int(exponent))
    return isinstance(part, Operation) and part.operator in _ROUNDING


def may_jump(formula: Formula) -> bool:
    """Whether a rounding error could change it by a jump, or decide that it has no value."""
    return _may_jump(lowered(formula))


def _may_jump(formula: Formula) -> bool:
    if not isinstance(formula, Operation):
        return False
    operator, operands = formula.operator, formula.operands
    if operator == "if":
        return not _is_seamless(*operands) or any(map(_may_jump, operands[1:]))
    if is_truth(formula) or operator == "mod" or any(map(_may_jump, operands)):
        return True
    first, last = operands[0], operands[-1]
    if operator == "/" and isinstance(last, Number):
        return last == 0
    if operator in ("/", "log"):
        return not _least(last) > 0
    if operator == "^":
        return not ((isinstance(last, int) and last >= 0) or _least(first) > 0)
    return operator == "sqrt" and not _least(first) >= 0


def may_have_pole(formula: Formula) -> bool:
    """Whether it divides by something that can near 0."""
    for part in parts(lowered(formula)):
        match part:
            case Operation("/", (_, divisor)) if names_in(divisor) and not _least(divisor) > 0:
                return True
            case Operation("^", (base, power)) if _least(power) < 0 and not _least(base) > 0:
                return True
    return False


def _is_seamless(test: Formula, then: Formula, otherwise: Formula) -> bool:
    """Whether the branches meet where a test such as z > 0 turns."""
    match test:
        case Operation(operands=(Variable(name), edge)) if isinstance(edge, Number):
            if test.operator in COMPARISONS and {*names_in(then), *names_in(otherwise)} <= {name}:
                at = {name: real(edge)}
                with suppress(NetlangError):
                    return evaluate(then, at) == evaluate(otherwise, at)
    return False


def _least(formula: Formula) -> float:
    """A number that it is never below."""
    if not names_in(formula):
        with suppress(NetlangError):
            value = to_float(evaluate(formula, {}))
            return value if value >= 0 else -math.inf  # a sum that cancels is left to rounding
    match formula:
        case Operation("exp" | "abs" | "sqrt"):
            return 0
        case Operation("^", (_, int(exponent))) if exponent % 2 == 0:
            return 0
        case Operation("+", (left, right)):
            return _least(left) + _least(right)
        case Operation("*", (left, right)):
            least = _least(left), _least(right)
            if min(least) >= 0:
                return math.prod(least)
            return 0 if left == right else -math.inf
        case Operation("max", (left, right)):
            return max(_least(left), _least(right))
    return -math.inf
