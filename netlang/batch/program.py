"""A net in whole numbers, so that NumPy can be exact.

An exact value is kept as a scaled one: itself times its node's scale, times the unit that makes
the inputs whole. A rounded value is a plain float, and its node has no scale.
"""

import math
from collections.abc import Sequence
from copy import copy
from typing import Any, NamedTuple

from netlang import limits
from netlang.errors import Diagnostic
from netlang.ir.complete import CompleteNet, CompleteNeuron, complete
from netlang.ir.network import Network
from netlang.maths.activations import Activation
from netlang.maths.arithmetic import common_denominator
from netlang.maths.formula import Formula
from netlang.maths.lowering import always_rounds, never_rounds
from netlang.maths.numbers import Number

LONGEST = 10**limits.DIGITS.most


class ScaledNeuron(NamedTuple):
    exact: CompleteNeuron  # with its bias and its exact sources, in whole numbers
    rounded: CompleteNeuron  # with its other sources
    scale: int  # of the exact part of the sum
    bound: int  # on that part, for scaled inputs between −1 and 1
    rounds: bool  # whether the sum becomes a float

    @property
    def is_threshold(self) -> bool:
        return self.exact.activation.decides


class Program:
    def __init__(self, network: Network, exact_inputs: bool = True) -> None:
        self.network, self.net, self.exact_inputs = network, complete(network), exact_inputs
        self.scales = dict.fromkeys(network.input_names if exact_inputs else (), 1)
        self.bounds = dict.fromkeys(network.index, 1)
        self.notes: list[Diagnostic] = []
        self.last_batch: tuple[object, Any] | None = None  # with what it was made for
        activations = {neuron.activation for neuron in self.net.neurons if not neuron.softmax}
        curves = set(filter(is_curve, activations)) if exact_inputs else set()
        self.has_formulas = any(neuron.formula is not None for neuron in self.net.neurons)
        # No one scale suits a formula, or a curve that can be exact, such as z³.
        self.goes_by_node = self.has_formulas or not all(always_rounds(c.curve) for c in curves)
        self.goes_by_node |= has_argmax(self.net)  # whose sums must be on one scale
        self._exact_curves = {curve for curve in curves if never_rounds(curve.curve)}
        self.steps = [self._scaled(neuron) for neuron in self.net.neurons]
        for group in network.softmax_groups:  # one rounded sum makes any tie among them a near one
            if any(self.step(name).rounds for name in group):
                for name in group:
                    position = network.index[name] - len(network.inputs)
                    self.steps[position] = self.step(name)._replace(rounds=True)

    def step(self, name: str) -> ScaledNeuron:
        return self.steps[self.network.index[name] - len(self.network.inputs)]

    def for_showing(self) -> "Program":
        """One whose values are exact on just the rows where the interpreter's are.

        A relu that is off gives an exact 0 even for a rounded sum, which no array of floats holds.
        """
        if not any(step.rounds and step.exact.activation.slope == 0 for step in self.steps):
            return self
        by_node = copy(self)
        by_node.goes_by_node = True
        return by_node

    def _scaled(self, neuron: CompleteNeuron) -> ScaledNeuron:
        name, activation, scales = neuron.name, neuron.activation, self.scales
        if neuron.formula is not None:
            return self._of_formula(neuron, neuron.formula)
        weights = {s: w for s, w in zip(neuron.sources, neuron.weights, strict=True) if w}
        ratios = {s: weights.pop(s).as_integer_ratio() for s in list(weights) if s in scales}
        terms = [(top, bottom * scales[source]) for source, (top, bottom) in ratios.items()]
        (bias, *wholes), scale = _cleared([neuron.bias.as_integer_ratio(), *terms])
        sizes = (abs(whole) * self.bounds[s] for s, whole in zip(ratios, wholes, strict=True))
        bound = max(1, abs(bias) + sum(sizes))

        rounds = bool(weights) or (is_curve(activation) and activation not in self._exact_curves)
        if activation.slope is not None and not rounds:
            below, above = activation.slope.as_integer_ratio()
            rounds = max(scale * above, bound * max(abs(below), above)) > LONGEST
            if rounds:
                self._note_rounding(name)
            else:
                scales[name], self.bounds[name] = scale * above, bound * max(abs(below), above)
        elif activation.decides or not rounds:
            scales[name] = 1
        rest = activation, neuron.column, neuron.softmax
        exact = CompleteNeuron(name, tuple(ratios), tuple(wholes), bias, *rest)
        rounded = CompleteNeuron(name, tuple(weights), tuple(weights.values()), 0, *rest)
        return ScaledNeuron(exact, rounded, scale, bound, rounds)

    def _of_formula(self, neuron: CompleteNeuron, formula: Formula) -> ScaledNeuron:
        """It has no scaled form. All that counts is whether it may round."""
        rounds = not (never_rounds(formula) and all(s in self.scales for s in neuron.sources))
        if neuron.activation.decides or (not rounds and never_rounds(neuron.activation.curve)):
            self.scales[neuron.name] = 1
        return ScaledNeuron(neuron, neuron, 1, 1, rounds)

    def _note_rounding(self, name: str) -> None:
        if not self.notes:
            message = (
                f"exact values can pass {limits.DIGITS.most:,} digits at '{name}',"
                " so they go on as floats from there"
            )
            self.notes.append(Diagnostic(message, severity="note"))


def is_curve(activation: Activation) -> bool:
    return not activation.decides and activation.slope is None


def has_argmax(net: CompleteNet) -> bool:
    return any(neuron.activation.is_argmax for neuron in net.neurons)


def over_one_denominator(numbers: Sequence[Number]) -> tuple[list[int], int]:
    """Whole numbers, and the unit that they are over."""
    return _cleared([number.as_integer_ratio() for number in numbers])


def _cleared(ratios: Sequence[tuple[int, int]]) -> tuple[list[int], int]:
    """Fractions as whole numbers over their least common denominator."""
    common = common_denominator({bottom for _, bottom in ratios})
    wholes = [top * (common // bottom) for top, bottom in ratios]
    shared = math.gcd(common, *wholes)
    return (wholes if shared == 1 else [whole // shared for whole in wholes]), common // shared
