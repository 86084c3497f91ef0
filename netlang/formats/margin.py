"""Whether floats can be trusted with a threshold whose numbers are too long to be made whole."""

import itertools
import math
from fractions import Fraction
from typing import Any

import numpy as np

from netlang.engine.forward import Program
from netlang.errors import error
from netlang.formats.whole import Whole, tie_proof
from netlang.ir.complete import CompleteNeuron
from netlang.ir.network import Input, Network, Neuron
from netlang.maths.numbers import Number, to_float
from netlang.maths.rounding import error_in_any_order

MOST_ROWS = 2**14  # of one neuron's sources, that are searched for a near tie


def _check_margin(network: Network, neuron: CompleteNeuron, dtype: type[np.floating[Any]]) -> None:
    """Refuses a threshold with too many digits to be made whole, if rounding could decide it."""
    choices = [(1,), *(_values(network.node(source)) for source in neuron.sources)]
    if not 0 < math.prod(map(len, choices)) <= MOST_ROWS:
        return
    numbers = [Fraction(number) for number in (neuron.bias, *neuron.weights)]
    rows = list(itertools.product(*choices))
    terms = np.array(rows, dtype) * np.array(list(map(to_float, numbers)), dtype)
    sums = terms.sum(axis=1)
    errors = error_in_any_order(np.abs(terms).sum(axis=1), len(numbers), float(np.finfo(dtype).eps))
    for i in np.flatnonzero(np.abs(sums) <= errors):
        total = sum(number * Fraction(x) for number, x in zip(numbers, rows[i], strict=True))
        # Two terms have one sum, but that of three depends on the order that a runtime picks.
        if np.count_nonzero(terms[i]) > 2 or np.sign(sums[i]) != (total > 0) - (total < 0):
            message = f"in {np.dtype(dtype)}, rounding could decide whether '{neuron.name}' fires"
            hint = "give its numbers fewer digits, or write them as fractions such as 1/3"
            raise error(message, network.places.get(neuron.name), hint)


def _values(node: Input | Neuron) -> tuple[Number, ...]:
    """All that a node can give, or none if there is no end to them."""
    if isinstance(node, Input):
        return node.values
    if node.activation and node.activation.is_argmax:
        return 0, 1
    if node.activation is None or node.activation.levels is None:
        return ()
    return tuple(set(node.activation.levels))


def in_floats(program: Program, dtype: type[np.floating[Any]]) -> Whole:
    """The net for a machine that has only such floats."""
    largest = 2 ** (np.finfo(dtype).nmant + 1)  # up to here, every whole number is a float
    whole = tie_proof(program.neurons, program.numbers, largest)
    for neuron in whole.too_long:
        _check_margin(program.network, neuron, dtype)
    return whole
