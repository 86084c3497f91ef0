"""Backpropagation through time: the rows of the data are one sequence."""

import numpy as np

from netlang import limits
from netlang.data.dataset import dataset
from netlang.errors import error, note
from netlang.ir.network import Network
from netlang.ir.recurrent import require_sequences
from netlang.ir.unrolling import unrolled
from netlang.options.hosts import spelt
from netlang.options.training import TrainOptions
from netlang.training.command import train
from netlang.training.run import Run

STEPS = limits.Limit("training through time", 200, "rows", "give a shorter sequence")


def train_in_time(network: Network, options: TrainOptions) -> Run:
    """Any net. A recurrent one is trained as the ordinary net over its longest sequence."""
    if not network.delays:
        return train(network, options)
    if options.data is None:
        return train(for_training(network), options)._replace(recurrent=network)
    return _on_data(network, options)._replace(recurrent=network)


def for_training(network: Network) -> Network:
    require_sequences(network)
    if not network.expectations:
        hint = "give it sequences to learn, as in: expect [1] [2] [3] -> [1] [3] [6]"
        raise error("this net has nothing to learn from", hint=hint)
    return unrolled(network, max(claim.steps for claim in network.expectations))


def _on_data(network: Network, options: TrainOptions) -> Run:
    require_sequences(network)
    if options.test is not None:
        raise error("no rows can be held out of a sequence", hint=f"leave {spelt('test')} out")
    rows = dataset(network, options.data, options.target, options.columns, options.skip_incomplete)
    STEPS.check(len(rows.floats))
    if options.announce:
        options.announce([*rows.notes, note("the rows are one sequence, taken as one example")])
    targets = np.column_stack([rows.targets[name] for name in network.outputs])
    whole = rows.floats.reshape(1, -1), targets.reshape(1, -1)
    options = options.replace(data=whole, target=None, columns=None, skip_incomplete=False)
    run = train(unrolled(network, len(rows.floats)), options)
    return run._replace(data=None)  # a score would count the whole sequence as one row
