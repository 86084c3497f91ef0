"""A formula on a whole column of rows, with the very numbers that the interpreter would give.

Exact polynomials and pieces are worked out in NumPy's whole numbers. For the rest, the interpreter
is asked once for each different set of operands.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from netlang.batch import quantities
from netlang.batch.arrays import COMPARE, Array, python_sum
from netlang.batch.quantities import Quantity
from netlang.errors import NetlangError
from netlang.maths.arithmetic import LONGEST, Real, Undefined
from netlang.maths.formula import Expression, Formula, Function, Operation, Variable
from netlang.maths.primitives import PRIMITIVES


def value_of(formula: Formula, scope: Mapping[str, Quantity]) -> Quantity:
    if isinstance(formula, Variable):
        return scope[formula.name]
    if not isinstance(formula, Expression):
        return quantities.constant(formula)
    assert isinstance(formula, Operation)
    return calculate(formula.operator, *(value_of(each, scope) for each in formula.operands))


def calculate(operator: str | Function, *operands: Quantity) -> Quantity:
    if operator == "if":
        return _chosen(*operands)
    if isinstance(operator, Function):
        result = value_of(operator.body, dict(zip(operator.parameters, operands, strict=True)))
    else:
        result = _at_once(operator, operands) or one_by_one(PRIMITIVES[operator].compute, operands)
    return result.with_faults_of(operands)


def _chosen(test: Quantity, then: Quantity, otherwise: Quantity) -> Quantity:
    """A fault counts only in the branch that is taken."""
    is_taken = test.top > 0
    if is_taken.all():
        return then.with_faults_of([test])
    if not is_taken.any():
        return otherwise.with_faults_of([test])
    if then.is_exact and otherwise.is_exact:
        tops, bottom, bound = quantities.aligned([then, otherwise])
        result = Quantity(np.where(is_taken, *tops), bottom, bound)
    elif then.is_float and otherwise.is_float:
        result = Quantity(np.where(is_taken, then.top, otherwise.top))
    else:
        result = one_by_one(
            lambda taken, a, b: a if taken else b, [quantities.truth(is_taken), then, otherwise]
        )
    if then.faults is not None or otherwise.faults is not None:
        faults = (False if each.faults is None else each.faults for each in (then, otherwise))
        result = result._replace(faults=np.where(is_taken, *faults))
    return result.with_faults_of([test])


def _at_once(operator: str, operands: Sequence[Quantity]) -> Quantity | None:
    """By NumPy, where that is sure to give what the interpreter gives."""
    if operator == "-":
        return -operands[0]
    if operator == "abs":
        return operands[0]._replace(top=abs(operands[0].top))
    if all(operand.is_exact for operand in operands):
        return _exactly(operator, [operand.tightened() for operand in operands])
    if any(operand.is_mixed for operand in operands):
        return None
    with np.errstate(all="ignore"):
        return _in_floats(operator, operands)


def _exactly(operator: str, operands: Sequence[Quantity]) -> Quantity | None:
    first, last = operands[0], operands[-1]
    if operator in COMPARE:
        return quantities.truth(quantities.compare(first, operator, last))
    if operator == "+":
        return quantities.total(operands)
    if operator in ("min", "max"):
        tops, bottom, bound = quantities.aligned(operands)
        extreme: Any = np.minimum if operator == "min" else np.maximum
        return Quantity(reduce(extreme, tops), bottom, bound)
    if operator == "mod" and last.top.all():
        return quantities.remainder(first, last)
    if sum(operand.length for operand in operands) > LONGEST:  # the result may become a float
        return None
    if operator == "*":
        return quantities.product(operands)
    if operator == "/":
        inverse = one_by_one(lambda divisor: PRIMITIVES["/"].compute(1, divisor), [last])
        if inverse.is_exact:
            return quantities.product([first, inverse]).with_faults_of([inverse])
    if operator == "^" and last.top.size == 1:
        exponent = last.number(last.top.item())
        if isinstance(exponent, int) and 0 < exponent * first.length <= LONGEST:
            return quantities.power(first, exponent)
    return None


def _in_floats(operator: str, operands: Sequence[Quantity]) -> Quantity | None:
    if operator == "+":
        return Quantity(python_sum([operand.floats() for operand in operands]))
    if operator == "*":
        return quantities.product(operands)
    if operator == "/" and operands[1].is_float:
        top, bottom = operands
        return Quantity(top.floats() / bottom.top, faults=bottom.top == 0)
    if operator in COMPARE and all(each.is_float or each.fits_floats for each in operands):
        return quantities.truth(quantities.compare(operands[0], operator, operands[1]))
    return None


def one_by_one(function: Callable[..., Real], operands: Sequence[Quantity]) -> Quantity:
    """A function of the interpreter's numbers. The rows on which it fails are the faults."""
    shape = np.broadcast_shapes(*(operand.top.shape for operand in operands))
    coded = [operand.distinct() for operand in operands]
    cases: Array = np.zeros(shape, np.int64)  # rows with the same operands share a number
    for values, codes in coded:
        if cases.max() * float(len(values)) >= 2**62:
            cases = np.unique(cases, return_inverse=True)[1].reshape(shape)
            cases = cases.astype(np.int64)  # in a browser, NumPy counts in 32 bits
        cases = cases * len(values) + codes
    _, rows, cases = np.unique(cases, return_index=True, return_inverse=True)
    columns = (
        np.array(values, object)[np.broadcast_to(codes, shape).ravel()[rows]]
        for values, codes in coded
    )
    results = [_tried(function, arguments) for arguments in zip(*columns, strict=True)]
    stand_in = next((result for result in results if result is not None), 1)
    found = quantities.of_numbers([stand_in if each is None else each for each in results])
    cases, failed = cases.reshape(shape), np.array([result is None for result in results])
    return found._replace(top=found.top[cases], faults=failed[cases] if failed.any() else None)


def _tried(function: Callable[..., Real], arguments: Sequence[Real]) -> Real | None:
    try:
        return function(*arguments)
    except (Undefined, ValueError, NetlangError):
        return None


def finite(value: Quantity) -> Quantity:
    """With ∞ and nan as faults."""
    if value.is_exact:
        return value
    if value.is_float:
        faults = ~np.isfinite(value.top)
    else:
        flags = [isinstance(x, float) and not math.isfinite(x) for x in value.top.flat]
        faults = np.reshape(flags, value.top.shape)
    return value.with_faults_of([value._replace(faults=faults)]) if faults.any() else value
