"""Any formula as a list of NumPy calls on fixed arrays, which training replays a million times."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from netlang.batch.arrays import COMPARE, Array
from netlang.errors import NetlangError, error
from netlang.maths.activations import Activation
from netlang.maths.formula import Formula, Operation, Variable, names_in
from netlang.maths.lowering import lowered
from netlang.maths.numbers import Number, to_float
from netlang.maths.primitives import evaluate

Call = tuple[Callable[..., Any], tuple[Any, ...]]  # a NumPy function and its arguments


def _choose(test: Array, then: Array, otherwise: Array, out: Array) -> None:
    np.copyto(out, np.where(test if test.dtype == bool else test > 0, then, otherwise))


def _erf(values: Array, out: Array | None = None) -> Array:
    """NumPy has none."""
    found = np.fromiter(map(math.erf, values.ravel().tolist()), float, values.size)
    return np.asarray(np.positive(found.reshape(values.shape), out))


def _power(exponent: int, values: Array, out: Array) -> None:
    """By squaring, since NumPy's own is fifty times slower."""
    result = values
    for bit in f"{exponent:b}"[1:]:
        result = result * result
        if bit == "1":
            result *= values
    np.copyto(out, result)


FUNCTIONS: dict[str, Any] = {"+": np.add, "-": np.negative, "*": np.multiply, "/": np.divide}
FUNCTIONS |= {"^": np.power, "min": np.minimum, "max": np.maximum, "if": _choose, **COMPARE}
FUNCTIONS |= {"erf": _erf}
FUNCTIONS |= {f: getattr(np, f) for f in ("mod", "abs", "exp", "log", "sqrt", "sin", "cos", "tanh")}


def run(calls: list[Call]) -> None:
    for function, arguments in calls:
        function(*arguments)


def formula_calls(formula: Formula, arrays: Mapping[str, Array], out: Array) -> list[Call]:
    """They fill `out`, which may be one of the variables' arrays. No other is overwritten."""
    return _calls(_plan(lowered(formula)), arrays, out)


class _Plan(NamedTuple):
    function: Any
    operands: "list[_Plan | str | Array]"  # a name stands for a variable's array


def _plan(formula: Any) -> _Plan | str | Array:
    if isinstance(formula, Operation) and not names_in(formula):
        with suppress(NetlangError):  # it may stand in a branch that is never taken
            return np.array(to_float(evaluate(formula, {})))
    if isinstance(formula, Operation):
        function, operands = _quickest(formula)
        return _Plan(function, list(map(_plan, operands)))
    return formula.name if isinstance(formula, Variable) else np.array(to_float(formula))


@cache
def _plan_of(activation: Activation) -> _Plan | str | Array:
    return _plan(lowered(activation.function.body))


def _calls(plan: _Plan | str | Array, arrays: Mapping[str, Array], out: Array) -> list[Call]:
    if not isinstance(plan, _Plan):
        value = arrays[plan] if isinstance(plan, str) else plan
        return [] if value is out else [(np.copyto, (out, value))]
    calls: list[Call] = []
    values: list[Array] = []
    is_out_free = out.dtype != bool
    for operand in plan.operands:
        if type(operand) is _Plan:  # the last one is worked out in `out`, if no other is there
            value = out if is_out_free and operand is plan.operands[-1] else _spare(out)
            if plan.function is _choose and not values and operand.function in COMPARE.values():
                value = np.empty(out.shape, bool)
            calls += _calls(operand, arrays, value)
        else:
            value = arrays[operand] if type(operand) is str else operand  # type: ignore[assignment]
            is_out_free = is_out_free and value is not out
        values.append(value)
    if plan.function is np.minimum or plan.function is np.maximum:  # these want `out` by name
        calls.append((partial(plan.function, out=out), tuple(values)))
    else:
        calls.append((plan.function, (*values, out)))
    return calls


def _spare(like: Array) -> Array:
    return np.empty_like(like, float if like.dtype == bool else None)


def _quickest(operation: Operation) -> tuple[Any, tuple[Formula, ...]]:
    """The function and its operands, as one would choose them by hand."""
    match operation.operator, operation.operands:
        case "+", (left, Operation("-", (right,))):
            return np.subtract, (left, right)
        case "-", (Operation("+", (left, Operation("-", (right,)))),):
            return np.subtract, (right, left)
        case "^", (base, 2):
            return np.square, (base,)
        case "^", (Variable() as base, 3):
            return np.multiply, (base**2, base)
        case "^", (base, int(exponent)) if 2 < exponent <= 64:
            return partial(_power, exponent), (base,)
        case "if", (Operation(">", (z, 0)), then, Operation("*", (slope, same)) as below):
            if z == then == same and isinstance(slope, Number):  # a ramp
                return np.maximum if slope < 1 else np.minimum, (z, below)
        case "if", (Operation(">") as test, 1, low) if isinstance(low, Number) and 0 <= low <= 1:
            return np.maximum, (low, test)  # a ramp's derivative
    if operation.operator not in FUNCTIONS:
        raise error(f"'{operation.operator}' cannot be worked out on many rows", operation.span)
    return FUNCTIONS[str(operation.operator)], operation.operands


def forward_calls(activation: Activation, is_softmax: bool, z: Array, a: Array) -> list[Call]:
    """From float sums to outputs, a neuron to each index of the first axis. `a` may be `z`."""
    if not is_softmax or activation.is_argmax:  # the latter has no plan, and so is refused
        return _calls(_plan_of(activation), {"z": z}, a)
    each = np.empty(z.shape[1:])
    return [
        (np.maximum.reduce, (z, 0, None, each)),
        (np.subtract, (z, each, a)),
        (np.exp, (a, a)),
        (np.add.reduce, (a, 0, None, each)),
        (np.divide, (a, each, a)),
    ]


def activate(activation: Activation, z: Array, is_softmax: bool = False) -> Array:
    """The outputs for sums that may be scaled whole numbers. It may overwrite them."""
    if activation.levels is not None:
        low, at_zero, high = activation.levels
        if low < at_zero < high:
            return (z > 0).view(np.int8) - (z < 0).view(np.int8)
        fires = (z >= 0 if at_zero == high else z > 0).view(np.int8)
        return fires if low == 0 else fires + fires - 1
    if activation.slope is not None and z.dtype.kind != "f":
        below, above = activation.slope.as_integer_ratio()
        return np.where(z > 0, z * above, z * below)
    run(forward_calls(activation, is_softmax, z, z))
    return z


def backward_calls(
    activation: Activation, is_softmax: bool, z: Array, a: Array, delta: Array
) -> list[Call]:
    """They turn `delta` from ∂E/∂a into ∂E/∂z. `z` is read only if the derivative names it."""
    if not is_softmax:
        prime = activation.usual_prime
        chained = Variable("δ") if prime == 1 else Variable("δ") * prime
        return formula_calls(chained, {"z": z, "a": a, "δ": delta}, delta)
    shares, mean = np.empty_like(a), np.empty(a.shape[1:])
    return [  # a · (δ − Σ δ·a)
        (np.multiply, (delta, a, shares)),
        (np.add.reduce, (shares, 0, None, mean)),
        (np.subtract, (delta, mean, delta)),
        (np.multiply, (delta, a, delta)),
    ]
