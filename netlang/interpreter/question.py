"""What `grad` is asked, and the numbers that answer it."""

from collections.abc import Mapping
from typing import NamedTuple

from netlang.interpreter.backward import Gradient, backward
from netlang.interpreter.forward import Evaluation
from netlang.interpreter.loss import Loss, loss_and_gradient
from netlang.ir.network import Network
from netlang.maths.arithmetic import Real
from netlang.maths.numbers import Number


class Question(NamedTuple):
    """The gradient of a loss that is summed over some `nodes`, or with no loss, of one node."""

    network: Network  # which may be a sketch, if only formulas are wanted
    nodes: tuple[str, ...]
    loss: Loss | None = None
    rate: Number | None = None  # with one, each number's update is wanted too


class Answer(NamedTuple):
    """One row, there and back."""

    evaluation: Evaluation
    targets: Mapping[str, Real]  # empty where there is no loss
    value: Real  # of the loss, or of the node
    gradient: Gradient


def answer(question: Question, evaluation: Evaluation, targets: Mapping[str, Real]) -> Answer:
    if question.loss is not None:
        return Answer(evaluation, targets, *loss_and_gradient(evaluation, targets, question.loss))
    (node,) = question.nodes
    return Answer(evaluation, {}, evaluation.values[node], backward(evaluation, {node: 1}))
