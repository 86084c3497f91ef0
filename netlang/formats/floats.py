"""A net for another program, which has only floats and must still meet each tie."""

import itertools
import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from netlang.engine.forward import Program
from netlang.engine.ties import MeetingTies
from netlang.errors import error
from netlang.formats.whole import Whole, tie_proof
from netlang.ir.batch import Y, batch_of
from netlang.ir.complete import CompleteNeuron
from netlang.ir.layers import DenseLayer
from netlang.ir.network import Input, Network, Neuron
from netlang.maths import rounding
from netlang.maths.arrays import Operand
from netlang.maths.equations import Equation
from netlang.maths.formula import (
    Formula,
    Function,
    Operation,
    Tensor,
    Variable,
    apply,
)
from netlang.maths.numbers import Number, exact, to_float

DIVIDING = ("/", "mean", "var", "avgpool")
MOST_ROWS = 2**14  # of one neuron's sources, that are searched for a near tie


class ForFloats(NamedTuple):
    """A `Batch`, from its inputs to its outputs."""

    inputs: dict[str, Operand]
    numbers: dict[str, Number | Tensor]
    equations: list[Equation]
    outputs: dict[str, Operand]
    layers: dict[str, DenseLayer[CompleteNeuron]]
    remark: str


def for_floats(program: Program, dtype: type[np.floating[Any]]) -> ForFloats:
    """Neurons are scaled to whole numbers. Arrays keep theirs, and get the rule for rounding."""
    network, whole = program.network, _made_whole(program, dtype)
    batch = batch_of(network, whole.neurons)
    factors = [whole.factors.get(name, 1) for name in network.outputs]
    outputs = dict(batch.outputs)
    if max(factors) > 1:
        true_values = apply("/", outputs[Y].formula, Tensor((len(factors),), factors))
        outputs[Y] = outputs[Y]._replace(formula=true_values)
    equations, remark = batch.between_its_ends(), whole.remark
    numbers = {**program.numbers, **batch.arrays}
    if network.has_arrays and program.may_jump:
        share = rounding.ONE_PASS if dtype == np.float64 else rounding.ONE_PASS_IN_SINGLE
        may_round = _Rounding(batch.inputs, numbers, equations).may_round
        if (careful := MeetingTies(equations, share, may_round=may_round)).tied:
            equations = careful.equations
            remark = "The lines named tie set a sum to 0 where only rounding keeps it from 0."
    return ForFloats(batch.inputs, numbers, equations, outputs, batch.layers, remark)


class _Rounding:
    """On whole inputs, floats are exact until they meet a number such as 0.1, or a division."""

    def __init__(
        self, inputs: Iterable[str], numbers: Mapping[str, Formula], equations: list[Equation]
    ) -> None:
        self._exact = set(inputs)
        for name, formula in (*numbers.items(), *((x.name, x.formula) for x in equations)):
            if not self.may_round(formula):
                self._exact.add(name)

    def may_round(self, formula: Formula) -> bool:
        match formula:
            case Variable(name):
                return name not in self._exact
            case Tensor(stored=entries):
                return any(self.may_round(exact(entry)) for entry in entries)
            case Operation(Function() as function, operands):
                return self.may_round(function.body_on(*operands))
            case Operation(operator, operands):
                return operator in DIVIDING or any(map(self.may_round, operands))
        return isinstance(formula, Number) and Fraction(formula).denominator.bit_count() > 1


def _made_whole(program: Program, dtype: type[np.floating[Any]]) -> Whole:
    if program.network.has_arrays:
        return Whole(program.neurons, {}, [])
    largest = 2 ** (np.finfo(dtype).nmant + 1)  # up to here, every whole number is a float
    whole = tie_proof(program.neurons, program.numbers, largest)
    for neuron in whole.too_long:
        _check_margin(program.network, neuron, dtype)
    return whole


def _check_margin(network: Network, neuron: CompleteNeuron, dtype: type[np.floating[Any]]) -> None:
    """Refuses a threshold with too many digits to be made whole, if rounding could decide it."""
    choices = [(1,), *(_values(network.node(source)) for source in neuron.sources)]
    if not 0 < math.prod(map(len, choices)) <= MOST_ROWS:
        return
    numbers = [Fraction(number) for number in (neuron.bias, *neuron.weights)]
    rows = list(itertools.product(*choices))
    terms = np.array(rows, dtype) * np.array(list(map(to_float, numbers)), dtype)
    sums = terms.sum(axis=1)
    step = float(np.finfo(dtype).eps)
    errors = rounding.error_in_any_order(np.abs(terms).sum(axis=1), len(numbers), step)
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
