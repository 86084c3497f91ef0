"""What `grad` is asked, and the numbers that answer it."""

from collections.abc import Mapping
from typing import NamedTuple

from netlang.interpreter.backward import Gradient, backward
from netlang.interpreter.forward import Evaluation
from netlang.interpreter.loss import Loss, loss_and_gradient
from netlang.ir.complete import known_number
from netlang.ir.network import Network, Parameter, Value, parameter_in
from netlang.maths.arithmetic import Real, add, multiply, real
from netlang.maths.numbers import Number


class Question(NamedTuple):
    """The gradient of a loss that is summed over some `nodes`, or with no loss, of one node."""

    network: Network  # which may be a sketch, if only formulas are wanted
    nodes: tuple[str, ...]
    loss: Loss | None = None
    rate: Number | None = None  # with one, each number's update is wanted too
    fixed: frozenset[str] = frozenset()  # the nodes whose slopes are not wanted


class Answer(NamedTuple):
    """One row, there and back."""

    evaluation: Evaluation
    targets: Mapping[str, Real]  # empty where there is no loss
    value: Real  # of the loss, or of the node
    gradient: Gradient


def answer(question: Question, evaluation: Evaluation, targets: Mapping[str, Real]) -> Answer:
    if question.loss is not None:
        value, gradient = loss_and_gradient(evaluation, targets, question.loss, question.fixed)
        return Answer(evaluation, targets, value, gradient)
    (node,) = question.nodes
    return Answer(evaluation, {}, evaluation.values[node], backward(evaluation, {node: 1}))


def numbers_of(network: Network) -> dict[Parameter, Value]:
    """Each weight, bias and named number as it is written, in the order that the sums have them."""
    found: dict[Parameter, Value] = {}
    for neuron in network.neurons:
        for slot, written in sorted(neuron.slots(), key=lambda pair: pair[0].source is None):
            key, _ = parameter_in(slot, written)
            if slot.source is not None or neuron.has_bias:
                found[key] = network.named.get(key) if isinstance(key, str) else written
        found.update((name, network.named.get(name)) for name in neuron.named_in_formula())
    return found


def updated(question: Question, answer: Answer) -> dict[Parameter, Real]:
    """Each number after one step of gradient descent: w − η·∂E/∂w."""
    network, slopes = question.network, answer.gradient.numbers
    return {
        key: add(real(known_number(old, network)), -multiply(real(question.rate or 0), slopes[key]))
        for key, old in numbers_of(network).items()
    }
