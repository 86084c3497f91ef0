"""How well a net does on some rows of data."""

from typing import NamedTuple

import numpy as np

from netlang.data.dataset import Dataset
from netlang.engine.integers import Array
from netlang.engine.predict import outputs_of
from netlang.ir.network import Network


class Score(NamedTuple):
    rows: int
    accuracy: float | None  # if the targets are classes
    error: float  # the root of the mean square


def mistakes(network: Network, data: Dataset) -> tuple[Array | None, Array]:
    """For each row and target: whether it is misclassified, if these are classes; and the error."""
    neurons = list(map(network.neuron, data.targets))
    found = outputs_of(network, list(data.targets), data.floats)
    targets = np.column_stack(list(data.targets.values()))
    offs = np.array([neuron.off for neuron in neurons])
    if not ((targets == 1) | (targets == offs)).all():
        return None, found - targets
    is_on = found > (1 + offs) / 2
    if len(neurons) > 1 and ((targets == 1).sum(axis=1) == 1).all():  # one class wins, or none
        is_on = found == found.max(axis=1, keepdims=True)
    return is_on != (targets == 1), found - targets


def score(network: Network, data: Dataset) -> Score:
    wrong, errors = mistakes(network, data)
    accuracy = None if wrong is None else 1 - float(wrong.any(axis=1).mean())
    with np.errstate(over="ignore"):
        return Score(len(errors), accuracy, float(np.sqrt((errors**2).mean())))
