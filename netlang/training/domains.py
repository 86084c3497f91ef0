"""Where a formula has no value. NumPy would go on with nan or ∞, which a later step may hide."""

from collections.abc import Mapping

import numpy as np

from netlang.batch.arrays import Array
from netlang.batch.calls import Call, formula_calls
from netlang.errors import NetlangError, counted, error
from netlang.interpreter.forward import forward, on_row
from netlang.ir.complete import complete
from netlang.ir.network import Network
from netlang.maths.formula import Expression, Formula, Operation, apply
from netlang.maths.lowering import lowered
from netlang.maths.numbers import Number
from netlang.maths.primitives import if_
from netlang.maths.simplify import simplified, total
from netlang.options.hosts import spelt


class NoValue(Exception):
    def __init__(self, what: str, neuron: str, example: int) -> None:
        """`example` counts the rows of the batch."""
        self.what, self.neuron, self.example = what, neuron, example


def guard_calls(
    test: Formula, arrays: Mapping[str, Array], like: Array, what: str, neurons: tuple[str, ...]
) -> list[Call]:
    """They raise `NoValue` where a `has_no_value` test holds. Most formulas need none."""
    if simplified(test) == 0:
        return []
    faults = np.empty_like(like)

    def require_values() -> None:
        if np.count_nonzero(faults):
            example, neuron = np.argwhere(faults.T)[0]
            raise NoValue(what, neurons[neuron], int(example))

    return [*formula_calls(test, arrays, faults), (require_values, ())]


def explained(fault: NoValue, network: Network, row: list[Number], steps: int) -> NetlangError:
    """The plain forward pass knows the place in the formula, if it is a value that is missing."""
    missing = error(f"'{fault.neuron}' has no {fault.what}")
    try:
        values = forward(complete(network), row).values
    except NetlangError as undefined:
        return after_steps(undefined, steps)
    return after_steps(on_row(missing, network, fault.neuron, values), steps)


def after_steps(fault: NetlangError, steps: int) -> NetlangError:
    """Says so if it was training that led the net there."""
    if not steps:
        return fault
    found = fault.diagnostics[0]
    hint = f"try a smaller {spelt('rate')}, or a formula that has a value and a slope everywhere"
    return error(f"after {counted(steps, 'step')}, {found.message}", found.span, hint)


def has_no_value(formula: Formula) -> Formula:
    """A formula that is 0 just where this one has a value."""
    return _faults(lowered(formula))


def _faults(formula: Formula) -> Formula:
    if not isinstance(formula, Operation):
        return 0
    inner = list(map(_faults, formula.operands))
    match formula.operator, formula.operands:
        case "if", (test, _, _) if inner[1:] != [0, 0]:  # only the branch that is taken counts
            inner[1:] = [if_(test, inner[1], inner[2])]
        case (("/" | "mod"), (_, divisor)) if not _is_positive(divisor):
            inner.append(apply("==", divisor, 0))
        case "log", (operand,) if not _is_positive(operand):
            inner.append(apply("<=", operand, 0))
        case "sqrt", (operand,) if not _is_positive(operand):
            inner.append(apply("<", operand, 0))
        case "^", (base, power) if not (isinstance(power, int) and power >= 0):
            inner.append(apply("==", base, 0) * apply("<", power, 0))
            inner.append(apply("<", base, 0) * (apply("mod", power, 1) > 0))
    return total(inner)


def _is_positive(formula: Formula) -> bool:
    """As far as can be seen at a glance, which spares the built-in activations a test."""
    match formula:
        case Operation("+", (first, Operation("exp"))) | Operation("sqrt", (first,)):
            return _is_positive(first)
    return not isinstance(formula, Expression) and formula > 0
