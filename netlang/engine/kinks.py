"""Where a net has no one slope: at a kink, where the gradient is a choice, and at a jump."""

from collections.abc import Iterable, Mapping, Sequence

from netlang.engine.forward import Evaluation
from netlang.errors import NetlangError, error
from netlang.ir.lowering import before_activation
from netlang.ir.network import Network, Neuron
from netlang.maths.activations import Activation
from netlang.maths.arithmetic import Real
from netlang.maths.calculus import derivative
from netlang.maths.equations import Equation
from netlang.maths.evaluation import EXACT, Exact, evaluate_all
from netlang.maths.formula import Formula, Function, Operation, is_truth, names_in, parts


def kinks(evaluation: Evaluation) -> list[str]:
    """The neurons that have no derivative on this row, such as a relu whose sum is 0."""
    kind = _Bends()
    evaluate_all(evaluation.program.equations, evaluation.known, kind)
    return list(kind.found)


def bends_at_zero(activation: Activation) -> bool:
    """Or jumps, or has no value there."""
    if activation.of_layer:
        return activation.decides
    kind, at_zero = _Bends(), Equation("a", activation.function(0), ("a",))
    try:
        kind.work_out(at_zero, {"a": 0})
    except NetlangError:
        return True
    return bool(kind.found)


class _Bends(Exact):
    """It notes each node whose formula is just where one of its pieces meets another."""

    def __init__(self) -> None:
        self.found: dict[str, None] = {}

    def work_out(self, equation: Equation, values: Mapping[str, Real]) -> Real:
        self._node = equation.nodes[0]
        super().work_out(equation, values)
        return values[equation.name]

    def call(self, function: Function, operands: Sequence[Real]) -> Real:
        if function.is_smooth:
            return EXACT.call(function, operands)
        return super().call(function, operands)

    def apply(self, operator: str, operands: Sequence[Real]) -> Real:
        if operator in ("<", "<=", ">=", ">", "max"):
            is_bend = len(self.leaders(operands)) > 1
        elif operator == "min":
            is_bend = len(self.leaders([EXACT.apply("-", [each]) for each in operands])) > 1
        else:
            is_bend = operator == "abs" and operands[0] == 0
        if is_bend:
            self.found[self._node] = None
        return super().apply(operator, operands)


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
    formulas = before_activation(neuron)
    if neuron.activation is not None:
        if neuron.activation.decides:
            return neuron.activation.name
        formulas.append(neuron.activation.function.body)
    for formula in formulas:
        if threshold := _threshold_in(formula):
            return threshold
        compares = any(map(is_truth, parts(formula)))
        if compares and all(derivative(formula, name) == 0 for name in names_in(formula)):
            return "its comparison"
    return None


def _threshold_in(formula: Formula) -> str | None:
    for part in parts(formula):
        if isinstance(part, Operation) and isinstance(part.operator, Function):
            if part.operator.is_threshold:
                return part.operator.name
            if inside := _threshold_in(part.operator.body):
                return inside
    return None
