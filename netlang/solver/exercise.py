"""A formula or a truth table, as a neuron to solve."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from netlang.batch.examples import Examples
from netlang.builder.builder import build
from netlang.builder.statements import Definition
from netlang.ir.network import Network


def sketch(definition: Definition, no_bias: bool) -> Network:
    """No statement can say that a neuron with unknown weights has no bias, so it is said here."""
    network = build(definition).network
    (neuron,) = network.neurons
    return replace(network, neurons=(neuron._replace(has_bias=not no_bias),))


def rows_of_table(network: Network, bits: Sequence[int | None], bipolar: bool) -> Examples:
    """A table may be too long to write as expectations. Its rows count up in binary."""
    digits = np.arange(len(bits))[:, None] >> np.arange(len(network.inputs))[::-1]
    inputs = np.where(digits & 1, 1, -1 if bipolar else 0).astype(np.int8)
    (neuron,) = network.neurons
    targets = np.array(bits, float)
    targets[targets == 0] = neuron.off
    return Examples(inputs, 1, {neuron.name: targets})
