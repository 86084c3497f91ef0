"""The gradient on one row, in exact numbers: what `grad` is asked, and the answer."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from netlang.engine.forward import Evaluation, on_row, plain
from netlang.engine.loss import Loss, at_output, term_in_net
from netlang.engine.reverse import reverse, slope_name
from netlang.errors import NetlangError, error
from netlang.ir.complete import complete, known_number, variable_for
from netlang.ir.lowering import log_chances, lowered, sum_name
from netlang.ir.network import Network, Parameter
from netlang.maths.arithmetic import LONGEST, Real, add, divide, length, multiply, real
from netlang.maths.equations import Equation, made_up, needed_for
from netlang.maths.evaluation import Exact, evaluate, evaluate_all
from netlang.maths.formula import Formula, Variable, apply
from netlang.maths.numbers import Number, to_float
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
