"""The names that api/training.py calls."""

from decimal import Decimal

from netlang.data.dataset import Dataset
from netlang.ir.network import Network
from netlang.solver.unknowns import activation_of
from netlang.training import command, recipe
from netlang.training.history import History
from netlang.training.suitability import check_targets as check_targets
from netlang.training.suitability import is_perceptron as is_perceptron


def usual_loss(network: Network) -> str:
    return "cross-entropy" if all(network.neuron(n).softmax for n in network.outputs) else "squared"


def usual_rate(network: Network, loss: str) -> Decimal:
    return recipe.usual_rate({activation_of(network, n) for n in network.neurons}, loss)


def train(
    network: Network, data: Dataset, how: recipe.Recipe, scale: bool, has_data: bool
) -> History:
    how = how._replace(is_perceptron=is_perceptron(network), has_data=has_data)
    return command._learn(network, data, how, scale)
