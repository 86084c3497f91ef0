"""The formula of a slope, tidied as one would by hand."""

from collections.abc import Callable, Container
from dataclasses import replace

from netlang.maths.arrays import is_swap, transposed
from netlang.maths.calculus import simplified
from netlang.maths.formula import (
    Formula,
    Operation,
    Shape,
    Variable,
    apply,
    minus,
    total,
    without_minus,
)


def in_single_numbers(formula: Formula, weights: Container[str]) -> Formula:
    """The factors keep the chain rule's order, but δ·w is w·δ, and a sign goes in front."""
    if not isinstance(formula, Operation) or formula.operator not in ("+", "*"):
        return formula
    operands = [in_single_numbers(operand, weights) for operand in formula.operands]
    if formula.operator == "+":
        return total(operands)
    factors: list[Formula] = []
    is_negative = False
    for factor in operands:
        if isinstance(factor, Operation) and (unsigned := without_minus(factor)) is not None:
            factor, is_negative = unsigned, not is_negative
        if isinstance(factor, Operation) and factor.operator == "*":
            factors += factor.operands
        elif factor != 1:
            factors.append(factor)
    match factors:
        case [Variable(first), Variable(second)] if second in weights and first not in weights:
            factors.reverse()
    product = apply("*", *factors) if factors[1:] else next(iter(factors), 1)
    return minus(product) if is_negative else product


def in_arrays(formula: Formula, shape: Callable[[Formula], Shape]) -> Formula:
    """(Aᵀ)ᵀ is A, (AB)ᵀ is BᵀAᵀ, g·(1/c) is g/c, and no factor is repeated to fill an array."""

    def tidied(part: Formula) -> Formula:
        if not isinstance(part, Operation):
            return part
        first, *rest = part.operands or (0,)
        match part.operator, first, rest:
            case "transpose", Operation("transpose", (inner,)), _ if is_swap(part) and is_swap(
                first
            ):
                return tidied(inner)
            case "transpose", Operation("@", (Operation("transpose", (left,)), right)), _ if (
                is_swap(part) and is_swap(first.operands[0]) and len(shape(part)) == 2
            ):
                return tidied(apply("@", transposed(right), left))
            case "*", _, [Operation("/", (1, bottom))]:
                return tidied(apply("/", first, bottom))
            case "*", Operation("repeat", (factor, _)), _:
                if shape(product := apply("*", factor, *rest)) == shape(part):
                    return tidied(product)
        return replace(part, operands=tuple(map(tidied, part.operands)))

    return simplified(tidied(simplified(formula)))
