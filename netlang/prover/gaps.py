"""Points at which a formula has no value, though no claim may depend on that formula."""

from collections.abc import Iterator

from netlang.errors import NetlangError
from netlang.ir.complete import CompleteNet, CompleteNeuron
from netlang.maths.formula import (
    Formula,
    Function,
    Operation,
    Variable,
    apply,
    names_in,
    substituted,
)
from netlang.maths.numbers import Number
from netlang.maths.primitives import evaluate

Gap = tuple[Formula, ...]  # there is no value where all of these are true


def gaps(net: CompleteNet) -> Iterator[tuple[str, Formula]]:
    """Each neuron that may have no value, and where. A branch that is not taken is no fault."""
    for neuron in net.neurons:
        whole = _sum(neuron) if neuron.softmax else neuron.activation.function(_sum(neuron))
        for gap in _gaps_in(whole):
            if all(map(_may_hold, gap)):
                yield neuron.name, apply("and", 1, *gap)


def _sum(neuron: CompleteNeuron) -> Formula:
    if neuron.formula is not None:
        return neuron.formula
    terms = zip(neuron.weights, map(Variable, neuron.sources), strict=True)
    return apply("+", neuron.bias, *(apply("*", weight, x) for weight, x in terms))


def _gaps_in(formula: Formula) -> Iterator[Gap]:
    if not isinstance(formula, Operation):
        return
    operator, operands = formula.operator, formula.operands
    first, last = operands[0], operands[-1]
    if operator == "if":
        yield from _gaps_in(first)
        yield from ((first, *gap) for gap in _gaps_in(operands[1]))
        yield from ((apply("not", first), *gap) for gap in _gaps_in(last))
        return
    for operand in operands:
        yield from _gaps_in(operand)
    if isinstance(operator, Function):
        meanings = dict(zip(operator.parameters, operands, strict=True))
        for gap in _gaps_in(operator.body):
            yield tuple(substituted(part, meanings) for part in gap)
    if operator in ("/", "mod"):
        yield (apply("==", last, 0),)
    if operator == "^":
        yield apply("==", first, 0), apply("<", last, 0)
        yield apply("<", first, 0), apply("!=", apply("mod", last, 1), 0)
    if operator == "log":
        yield (apply("<=", first, 0),)
    if operator == "sqrt":
        yield (apply("<", first, 0),)


def _may_hold(condition: Formula) -> bool:
    """Z3 is given no curves, so their form must show that 1 + exp(z) is never 0."""
    if not names_in(condition):
        try:
            return evaluate(condition, {}) > 0
        except NetlangError:  # a part of it has no value, which is a gap of its own
            return False
    match condition:
        case Operation(operator="==" | "<=", operands=(left, 0)):
            return not _is_positive(left)
        case Operation(operator="<", operands=(left, 0)):
            return not _is_never_negative(left)
    return True


def _is_positive(formula: Formula) -> bool:
    """Not so exp(z) by itself, which is rounded to 0 far out."""
    match formula:
        case Operation(operator="+", operands=terms):
            return all(map(_is_never_negative, terms)) and any(map(_is_positive, terms))
    return isinstance(formula, Number) and formula > 0


def _is_never_negative(formula: Formula) -> bool:
    match formula:
        case Operation(operator="exp" | "abs" | "sqrt"):
            return True
        case Operation(operator="^", operands=(_, int(exponent))):
            return exponent % 2 == 0
        case Operation(operator="*", operands=(left, right)) if left == right:
            return True
        case Operation(operator="+" | "*", operands=operands):
            return all(map(_is_never_negative, operands))
    return isinstance(formula, Number) and formula >= 0
