"""The gradient on one row, in exact numbers: what `grad` is asked, and the answer."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from netlang.engine.forward import Evaluation, on_row, plain
from netlang.engine.loss import Loss, at_output, term_in_net
from netlang.engine.reverse import reverse, slope_name
from netlang.errors import NetlangError, error
from netlang.ir.complete import complete, known_number, variable_for
from netlang.ir.lowering import before_activation, log_chances, lowered, sum_name
from netlang.ir.network import Network, Neuron, Parameter
from netlang.maths.activations import Activation
from netlang.maths.calculus import derivative
from netlang.maths.equations import Equation, made_up, needed_for
from netlang.maths.evaluation import EXACT, Exact, evaluate, evaluate_all
from netlang.maths.formula import (
    Formula,
    Function,
    Operation,
    Variable,
    apply,
    is_truth,
    names_in,
    parts,
)
from netlang.maths.numbers import (
    LONGEST,
    Number,
    Real,
    add,
    divide,
    length,
    multiply,
    real,
    to_float,
)
from netlang.maths.primitives import exp

_UPRIGHT = "a curve such as sqrt is upright at 0, so it has no slope there; try another {}"


class Question(NamedTuple):
    """The gradient of a loss that is summed over some `nodes`, or with no loss, of one node."""

    network: Network  # which may be a sketch, if only formulas are wanted
    nodes: tuple[str, ...]
    loss: Loss | None = None
    rate: Number | None = None  # with one, each number's update is wanted too
    fixed: frozenset[str] = frozenset()  # the nodes whose slopes are not wanted


class Gradient(NamedTuple):
    """The derivatives of some quantity E, such as the loss."""

    nodes: dict[str, Real]  # ∂E/∂a, by the value of each input and neuron
    sums: dict[str, Real]  # δ = ∂E/∂z, by the sum of each neuron
    numbers: dict[Parameter, Real]  # ∂E/∂w, but not where it has no value, as by n in (−3)ⁿ


class Answer(NamedTuple):
    """One row, there and back."""

    evaluation: Evaluation
    targets: Mapping[str, Real]  # empty where there is no loss
    value: Real  # of the loss, or of the node
    gradient: Gradient


def answer(question: Question, evaluation: Evaluation, targets: Mapping[str, Real]) -> Answer:
    network = question.network
    numbers = {key: variable_for(key, network) for key in network.parameters}
    nodes = [name for name in network.index if name not in question.fixed]
    sums = [sum_name(name) for name in nodes if network.is_neuron(name)]
    known = evaluation.known | {_target(name).name: target for name, target in targets.items()}
    for key, number in network.parameters.items():
        known[numbers[key]] = real(known_number(number, network))

    value = _value(question, known)
    forward = needed_for(question.nodes, lowered(complete(network, free=numbers)))
    equations = reverse(forward, _seeds(question, known), [*nodes, *sums, *numbers.values()])
    kind = _Slopes(network)
    found = evaluate_all((each for each in equations if each.name not in known), known, kind)

    def slope(name: str) -> Real:
        return plain(found.get(slope_name(name), 0))

    gradient = Gradient(
        nodes={name: slope(name) for name in network.index},
        sums={neuron.name: slope(sum_name(neuron.name)) for neuron in network.neurons},
        numbers={key: slope(name) for key, name in numbers.items()},
    )
    if kind.fault:
        missing = [key for key, slope in gradient.numbers.items() if _is_missing(slope)]
        if (missing and question.rate) or any(map(_is_missing, gradient.nodes.values())):
            raise kind.fault
        for key in missing:
            del gradient.numbers[key]
    if question.loss and question.loss.is_at_sums:
        for name, target in targets.items():
            gradient.nodes[name] = add(gradient.nodes[name], _by_share(evaluation, name, target))
    return Answer(evaluation, targets, plain(value), gradient)


def _target(node: str) -> Variable:
    return Variable(made_up("t", node))


def _value(question: Question, known: Mapping[str, Real]) -> Real:
    if question.loss is None:
        return known[question.nodes[0]]
    neurons = map(question.network.neuron, question.nodes)
    terms = (term_in_net(question.loss, neuron, _target(neuron.name)) for neuron in neurons)
    return evaluate(apply("+", *terms), known)


def _seeds(question: Question, known: dict[str, Real]) -> dict[str, Formula]:
    """The error at each output. Its value joins those that are `known`."""
    if question.loss is None:
        return {question.nodes[0]: 1}
    seeds: dict[str, Formula] = {}
    for name in question.nodes:
        seed = made_up("error", name)
        try:
            known[seed] = evaluate(at_output(question.loss.error, name, _target(name)), known)
        except NetlangError:
            message = "the derivative of the loss has no value on this row"
            raise error(message, hint=_UPRIGHT.format("loss")) from None
        seeds[sum_name(name) if question.loss.is_at_sums else name] = Variable(seed)
    return seeds


def _by_share(evaluation: Evaluation, name: str, target: Real) -> Real:
    """∂E/∂o of the cross-entropy, which the δs have in them already. It may be infinite."""
    classes = [(-target, evaluation.values[name])]
    for logarithm in log_chances(evaluation.network.neuron(name))[1:]:
        classes.append((add(1, -target), plain(evaluate(exp(logarithm), evaluation.known))))
    return add(*(divide(top, o) if o else top * math.inf for top, o in classes if top))


def _is_missing(slope: Real) -> bool:
    return isinstance(slope, float) and math.isnan(slope)


class _Slopes(Exact):
    """A slope with no value is nan, as is all that follows from it. The others stand."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.fault: NetlangError | None = None

    def work_out(self, equation: Equation, values: Mapping[str, Real]) -> Real:
        try:
            value = super().work_out(equation, values)
        except NetlangError as fault:
            if self.fault is None:
                reason = fault.diagnostics[0].message.removeprefix("this ")
                message = f"the derivative of '{equation.nodes[0]}' has no value ({reason})"
                hint = _UPRIGHT.format("row") if "zero" in reason else "try another row"
                self.fault = on_row(error(message, hint=hint), self.network, equation, values)
            return math.nan
        return to_float(value) if length(value) > LONGEST else value


def updated(question: Question, answer: Answer) -> dict[Parameter, Real]:
    """Each number after one step of gradient descent: w − η·∂E/∂w."""
    network, slopes = question.network, answer.gradient.numbers
    return {
        key: add(real(known_number(old, network)), -multiply(real(question.rate or 0), slopes[key]))
        for key, old in network.parameters.items()
    }


# Where a net has no one slope: at a kink, where the gradient is a choice, and at a jump.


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
