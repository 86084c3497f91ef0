"""Any formula as a list of NumPy calls on fixed arrays, which training replays a million times."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from netlang.batch.arrays import COMPARE, Array
from netlang.batch.lowering import lowered
from netlang.errors import error
from netlang.maths.activations import Activation
from netlang.maths.formula import Formula, Operation, Variable
from netlang.maths.numbers import to_float

Call = tuple[Callable[..., Any], tuple[Any, ...]]  # a NumPy function and its arguments


def _choose(test: Array, then: Array, otherwise: Array, out: Array) -> None:
    np.copyto(out, np.where(test > 0, then, otherwise))


FUNCTIONS: dict[str, Any] = {"+": np.add, "-": np.negative, "*": np.multiply, "/": np.divide}
FUNCTIONS |= {"^": np.power, "min": np.minimum, "max": np.maximum, "if": _choose, **COMPARE}
FUNCTIONS |= {f: getattr(np, f) for f in ("mod", "abs", "exp", "log", "sqrt", "sin", "cos", "tanh")}


def run(calls: list[Call]) -> None:
    for function, arguments in calls:
        function(*arguments)


def formula_calls(formula: Formula, arrays: Mapping[str, Array], out: Array) -> list[Call]:
    """They fill `out`, which may be one of the variables' arrays. No other is overwritten."""
    calls: list[Call] = []

    def emit(part: Formula, target: Array | None) -> Array:
        """Where the part's value will be. It is worked out in `target`, or else in a new array."""
        if isinstance(part, Variable):
            return arrays[part.name]
        if not isinstance(part, Operation):
            return np.array(to_float(part))  # type: ignore[arg-type]
        function, operands = _quickest(part)
        target = np.empty_like(out) if target is None else target
        # One operand may be worked out in the target: the last, if no other one lives there.
        values = [emit(operand, None) for operand in operands[:-1]]
        is_taken = any(value is target for value in values)
        values.append(emit(operands[-1], None if is_taken else target))
        if function in (np.minimum, np.maximum):  # these take their output by name alone
            calls.append((partial(function, out=target), tuple(values)))
        else:
            calls.append((function, (*values, target)))
        return target

    found = emit(lowered(formula), out)
    return calls if found is out else [(np.copyto, (out, found))]


def _quickest(operation: Operation) -> tuple[Any, tuple[Formula, ...]]:
    """The function and its operands, as one would choose them by hand."""
    match operation.operator, operation.operands:
        case "+", (left, Operation("-", (right,))):
            return np.subtract, (left, right)
        case "^", (base, 2):
            return np.square, (base,)
        case "if", (Operation(">", (z, 0)), then, Operation("*", (slope, same)) as below) if (
            z == then == same and not isinstance(slope, Variable | Operation)
        ):
            return np.maximum if slope < 1 else np.minimum, (z, below)
        case "if", (Operation(">") as test, 1, low) if (
            not isinstance(low, Variable | Operation) and 0 <= to_float(low) <= 1  # type: ignore[arg-type]
        ):
            return np.maximum, (low, test)
    if operation.operator not in FUNCTIONS:
        raise error(f"'{operation.operator}' cannot be worked out on many rows", operation.span)
    return FUNCTIONS[str(operation.operator)], operation.operands


def forward_calls(activation: Activation, is_softmax: bool, z: Array, a: Array) -> list[Call]:
    """From float sums to outputs, a neuron to each index of the first axis. `a` may be `z`."""
    if not is_softmax:
        return formula_calls(activation.function.body, {"z": z}, a)
    each = np.empty(z.shape[1:])
    return [
        (np.maximum.reduce, (z, 0, None, each)),
        (np.subtract, (z, each, a)),
        (np.exp, (a, a)),
        (np.add.reduce, (a, 0, None, each)),
        (np.divide, (a, each, a)),
    ]


def backward_calls(
    activation: Activation, is_softmax: bool, z: Array, a: Array, delta: Array
) -> list[Call]:
    """They turn `delta` from ∂E/∂a into ∂E/∂z. `z` is read only if the derivative names it."""
    if not is_softmax:
        chained = Variable("δ") if activation.prime == 1 else Variable("δ") * activation.prime
        return formula_calls(chained, {"z": z, "a": a, "δ": delta}, delta)
    shares, mean = np.empty_like(a), np.empty(a.shape[1:])
    return [  # a · (δ − Σ δ·a)
        (np.multiply, (delta, a, shares)),
        (np.add.reduce, (shares, 0, None, mean)),
        (np.subtract, (delta, mean, delta)),
        (np.multiply, (delta, a, delta)),
    ]
