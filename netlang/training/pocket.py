"""The perceptron rule on data that may have no separating line: it keeps the best weights met.

This is Gallant's pocket algorithm, in floats. Each epoch offers its last weights, and the mean of
all its weights, which lies nearer to the best line while the rule swings about it.
"""

import numpy as np

from netlang.batch.arrays import Array
from netlang.batch.calls import activate
from netlang.data.dataset import Dataset
from netlang.ir.complete import complete
from netlang.ir.network import Network
from netlang.maths.numbers import exact, to_float
from netlang.progress import progress
from netlang.solver import inequalities
from netlang.training.history import History
from netlang.training.matrices import Matrices, Matrix
from netlang.training.multiclass import classes_of
from netlang.training.recipe import Recipe
from netlang.training.suitability import is_multiclass

PLACES = 10  # what lies beyond is rounding error, which must not decide a tie
PATIENCE = 100_000  # rows that may go by with no better weights, in 5 to 500 epochs


class Pocket:
    def __init__(self, network: Network, data: Dataset, recipe: Recipe) -> None:
        _check_targets(network, data)
        self.network, self.recipe = network, recipe
        self.net = Matrices(complete(network), recipe.frozen, data.targets)
        self.start = self.net.by_parameter(self.net.weights)
        values = np.ones((self.net.ones[0] + 1, len(data.floats)))
        values[: len(network.inputs)] = data.floats.T
        self.layers: list[tuple[Matrix, Array, Array]] = []
        for matrix in self.net.matrices:
            targets = np.column_stack([data.targets[name] for name in matrix.layer.names])
            self.layers.append((matrix, values[matrix.sources].T.copy(), targets))
        self.count = len(data.floats)

    def network_at(self, weights: Array) -> Network:
        found = self.net.by_parameter(weights).items()
        moved = {key: round(w, PLACES) + 0.0 for key, w in found if w != self.start[key]}
        return self.network.bind({key: exact(w) for key, w in moved.items()})

    def train(self) -> History:
        """Its `losses` are the mistakes of the best weights so far."""
        recipe, weights = self.recipe, self.net.weights
        history = History(self.network_at, weights.copy())
        history.keep(0, weights.copy)
        fewest, best_epoch = self._mistakes(), 0
        patience = min(500, max(5, PATIENCE // self.count))
        with progress("training", recipe.epochs, "epochs") as advance:
            for epoch, order in enumerate(recipe.orders(self.count), 1):
                mean = self._epoch(order, history)
                last = weights.copy()
                for offer in (last, mean):
                    weights[:] = offer
                    mistakes = self._mistakes()
                    if mistakes < fewest:
                        fewest, best_epoch, history.state = mistakes, epoch, offer
                weights[:] = last
                history.losses.append(fewest)
                history.keep(history.steps, history.state.copy)
                advance(1)
                if recipe.is_open_ended and (not fewest or epoch >= best_epoch + patience):
                    break
        return history

    def _epoch(self, order: Array, history: History) -> Array:
        """Gives the mean of the weights on the way."""
        net, rate, size = self.net, to_float(self.recipe.rate), self.recipe.batch
        total, starts = np.zeros_like(net.weights), range(0, len(order), size)
        shuffled = [
            (matrix, inputs[order], targets[order]) for matrix, inputs, targets in self.layers
        ]
        for start in starts:
            for matrix, inputs, targets in shuffled:
                batch = inputs[start : start + size]
                errors = targets[start : start + size] - _outputs(matrix, batch)
                errors.T.dot(batch, matrix.gradient)
            if not net.is_all_free:
                net.share()
            net.weights += rate * net.gradient
            total += net.weights
        history.steps += len(starts)
        return total / len(starts)

    def _mistakes(self) -> int:
        """The number of rows on which any output is wrong."""
        wrong = [_outputs(matrix, inputs) != targets for matrix, inputs, targets in self.layers]
        return int(np.hstack(wrong).any(axis=1).sum())


def _check_targets(network: Network, data: Dataset) -> None:
    """Each of these refuses a target that the net cannot give."""
    if is_multiclass(network):
        classes_of(network.outputs, data.targets)
        return
    for name, targets in data.targets.items():
        inequalities.sides(network, network.neuron(name), targets)


def _outputs(matrix: Matrix, inputs: Array) -> Array:
    sums = inputs.dot(matrix.weights.T).round(PLACES)
    activation = matrix.layer.neurons[0].activation
    if activation.is_argmax:
        return np.asarray(np.eye(sums.shape[1])[sums.argmax(axis=1)])
    return activate(activation, sums)
