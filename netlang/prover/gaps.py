"""Points at which a formula has no value, though no claim may depend on that formula."""

from collections.abc import Iterator
from contextlib import suppress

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
from netlang.prover.limits import NotLinear
from netlang.prover.terms import Term, Terms


def gaps(net: CompleteNet, terms: Terms) -> Iterator[Term]:
    """Those that are linear piece by piece. One in a branch not taken is no fault."""
    for neuron in net.neurons:
        found = [] if neuron.formula is None else list(_conditions(neuron.formula))
        if not neuron.softmax:
            of_activation = _conditions(neuron.activation.function.body)
            found += (substituted(each, {"z": _sum(neuron)}) for each in of_activation)
        for condition in found:
            with suppress(NotLinear):
                yield terms.is_true(net, condition)


def _sum(neuron: CompleteNeuron) -> Formula:
    if neuron.formula is not None:
        return neuron.formula
    terms = zip(neuron.weights, map(Variable, neuron.sources), strict=True)
    return apply("+", neuron.bias, *(apply("*", weight, x) for weight, x in terms))


def _conditions(formula: Formula) -> Iterator[Formula]:
    if not isinstance(formula, Operation) or not names_in(formula):
        return
    operator, operands = formula.operator, formula.operands
    first, last = operands[0], operands[-1]
    if isinstance(operator, Function):
        yield from _conditions(operator.body_on(*operands))
    elif operator == "if":
        yield from _conditions(first)
        yield from (apply("and", first, each) for each in _conditions(operands[1]))
        yield from (apply("and", apply("not", first), each) for each in _conditions(last))
    else:
        for operand in operands:
            yield from _conditions(operand)
    if operator in ("/", "mod") and names_in(last):
        yield apply("==", last, 0)
    if operator == "^" and isinstance(last, Number) and last < 0:
        yield apply("==", first, 0)
    if operator == "log":
        yield apply("<=", first, 0)
    if operator == "sqrt" or (operator == "^" and isinstance(last, Number) and last % 1):
        yield apply("<", first, 0)
