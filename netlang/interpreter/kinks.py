"""Where a net has no one slope, so that its gradient is a choice."""

from netlang.interpreter.forward import Evaluation, scope
from netlang.ir.complete import CompleteNeuron
from netlang.maths.calculus import is_at_kink
from netlang.maths.formula import Variable


def kinks(evaluation: Evaluation) -> list[str]:
    """The neurons that have no derivative on this row, such as a relu whose sum is 0."""
    return [neuron.name for neuron in evaluation.net.neurons if _has_kink(neuron, evaluation)]


def _has_kink(neuron: CompleteNeuron, evaluation: Evaluation) -> bool:
    if is_at_kink(neuron.activation.function(Variable("z")), {"z": evaluation.sums[neuron.name]}):
        return True
    if neuron.formula is None:
        return False
    return is_at_kink(neuron.formula, scope(neuron, evaluation.net, evaluation.values))
