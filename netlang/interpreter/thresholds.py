"""Thresholds, in neurons or inside formulas: where they tie, and why no gradient passes them."""

from collections.abc import Iterable, Iterator, Mapping

from netlang.errors import error
from netlang.interpreter.forward import Evaluation, scope
from netlang.ir.network import Network, Neuron
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.arithmetic import Real
from netlang.maths.calculus import derivative
from netlang.maths.formula import Formula, Function, Operation, is_truth, names_in, parts
from netlang.maths.primitives import evaluate

_THRESHOLDS = [kind.function for kind in ACTIVATIONS.values() if kind.is_threshold]


def formula_ties(evaluation: Evaluation) -> dict[str, str]:
    """Each formula node in which a threshold is given exactly 0, with that threshold's name."""
    found: dict[str, str] = {}
    for neuron in evaluation.net.neurons:
        if neuron.formula is not None:
            known = scope(neuron, evaluation.net, evaluation.values)
            for threshold in _tied(neuron.formula, known):
                found.setdefault(neuron.name, threshold)
    return found


def has_threshold_inside(neuron: Neuron) -> bool:
    return neuron.formula is not None and _calls_a_threshold(neuron.formula)


def _calls_a_threshold(formula: Formula) -> bool:
    operators = (part.operator for part in parts(formula) if isinstance(part, Operation))
    functions = (operator for operator in operators if isinstance(operator, Function))
    return any(f in _THRESHOLDS or _calls_a_threshold(f.body) for f in functions)


def _tied(formula: Formula, known: Mapping[str, Real]) -> Iterator[str]:
    if not isinstance(formula, Operation):
        return
    operator, operands = formula.operator, formula.operands
    if operator == "if":
        test, then, otherwise = operands
        operands = (test, then if evaluate(test, known) > 0 else otherwise)
    for operand in operands:
        yield from _tied(operand, known)
    if isinstance(operator, Function):
        values = [evaluate(operand, known) for operand in operands]
        if operator in _THRESHOLDS and values == [0]:
            yield operator.name
        yield from _tied(operator.body, dict(zip(operator.parameters, values, strict=True)))


def refuse_thresholds(network: Network, nodes: Iterable[str]) -> None:
    for neuron in reversed(network.behind(nodes)):
        if jump := _jump_in(neuron):
            message = (
                f"no gradient can flow back through '{neuron.name}': {jump} is flat on both sides"
                " of its jump, so a small change of a weight changes nothing"
            )
            smooth = "tanh" if neuron.off else "sigmoid"
            hint = f"use {'softmax' if jump == 'argmax' else smooth}, its smooth cousin"
            raise error(message, network.places.get(neuron.name), hint)


def _jump_in(neuron: Neuron) -> str | None:
    formulas = [] if neuron.formula is None else [neuron.formula]
    if neuron.activation is not None:
        if neuron.activation.decides:
            return neuron.activation.name
        formulas.append(neuron.activation.function.body)
    for formula in formulas:
        if threshold := _threshold_in(formula):
            return threshold
        is_flat = all(derivative(formula, name) == 0 for name in names_in(formula))
        if any(map(is_truth, parts(formula))) and is_flat:
            return "its comparison"
    return None


def _threshold_in(formula: Formula) -> str | None:
    for part in parts(formula):
        if isinstance(part, Operation) and isinstance(part.operator, Function):
            if part.operator in _THRESHOLDS:
                return part.operator.name
            if inside := _threshold_in(part.operator.body):
                return inside
    return None
