"""A net made ready to run, with its fractions cleared so that whole numbers do the work.

Weights of 0.5 and a bias of −0.8 become 5, 5 and −8 with a scale of 10. A row of inputs is
cleared the same way, by its common denominator, the *unit*. So an exact node is *held* as the
whole number `value · scale · unit`. A node that has passed through a curve is held as a float.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from netlang import limits
from netlang.errors import Diagnostic
from netlang.ir.network import Network, Neuron
from netlang.ir.sketch import cannot_run
from netlang.maths.activations import Activation
from netlang.maths.numbers import Number, to_float

LONGEST = 10**limits.DIGITS.most


@dataclass(slots=True)
class Step:
    """One neuron. A term is the index of a source and the weight on it."""

    neuron: Neuron
    bias: int
    exact_terms: tuple[tuple[int, int], ...]
    scale: int  # of the bias and the exact terms
    float_terms: tuple[tuple[int, float], ...]
    bound: int  # on the exact part of the sum, for inputs held between −1 and 1
    rounds: bool  # whether the sum becomes a float
    activate: Callable[[Any], Any]
    is_threshold: bool
    softmax: tuple[int, ...] = ()  # the group's nodes, on the step that completes it


class Program:
    def __init__(self, network: Network, exact_inputs: bool = True) -> None:
        if network.is_sketch:
            raise cannot_run(network)
        self.network, self.width = network, len(network.inputs)
        self.scales: list[int | None] = [1 if exact_inputs else None] * len(network.inputs)
        self.bounds = [1] * len(network.inputs)
        self.notes: list[Diagnostic] = []
        self.steps = [self._step(neuron) for neuron in network.neurons]
        for group in network.softmax_groups:
            nodes = tuple(network.index[name] for name in group)
            self.steps[max(nodes) - len(network.inputs)].softmax = nodes
        indices = [network.index[name] for name in network.outputs]
        self.outputs = [
            (name, i, self.scales[i]) for name, i in zip(network.outputs, indices, strict=True)
        ]

    def step(self, name: str) -> Step:
        return self.steps[self.network.index[name] - len(self.network.inputs)]

    def _step(self, neuron: Neuron) -> Step:
        network, scales, activation = self.network, self.scales, neuron.activation
        assert activation is not None
        bias, *weights = self._numbers(neuron)
        terms = [(network.index[s], w) for s, w in zip(neuron.sources, weights, strict=True) if w]
        float_terms = tuple((i, to_float(w)) for i, w in terms if scales[i] is None)
        exact = [(i, *w.as_integer_ratio()) for i, w in terms if scales[i] is not None]
        ratios = [(top, bottom * (scales[i] or 1)) for i, top, bottom in exact]
        (whole_bias, *wholes), scale = cleared([bias.as_integer_ratio(), *ratios])
        exact_terms = tuple(zip([term[0] for term in exact], wholes, strict=True))
        bound = max(1, abs(whole_bias) + sum(abs(w) * self.bounds[i] for i, w in exact_terms))

        rounds = bool(float_terms) or activation.squashes
        value_scale, value_bound = (1, 1) if activation.is_threshold else (None, 1)
        if activation.slope is not None and not rounds:
            below, above = activation.slope.as_integer_ratio()
            value_scale, value_bound = scale * above, bound * max(abs(below), above)
            if max(value_scale, value_bound) > LONGEST:
                rounds, value_scale, value_bound = True, None, 1
                self._note_rounding(neuron)
        scales.append(value_scale)
        self.bounds.append(value_bound)
        activate = _function(activation, rounds)
        parts = whole_bias, exact_terms, scale, float_terms, bound
        return Step(neuron, *parts, rounds, activate, activation.is_threshold)

    def _numbers(self, neuron: Neuron) -> Sequence[Number]:
        values: Sequence[Any] = (neuron.bias, *neuron.weights)
        return list(map(self.network.resolve, values)) if self.network.params else values  # type: ignore[arg-type]

    def _note_rounding(self, neuron: Neuron) -> None:
        if not self.notes:
            message = (
                f"exact values can pass {limits.DIGITS.most:,} digits at '{neuron.name}',"
                " so they go on as floats from there"
            )
            self.notes.append(Diagnostic(message, severity="note"))


def cleared(ratios: Sequence[tuple[int, int]]) -> tuple[list[int], int]:
    """Fractions as whole numbers over their least common denominator."""
    common = 1
    for bottom in {bottom for _, bottom in ratios}:
        common = math.lcm(common, bottom)
        limits.DIGITS.check(common.bit_length() // 16)  # so at least five times the limit
    wholes = [top * (common // bottom) for top, bottom in ratios]
    shared = math.gcd(common, *wholes)
    return (wholes if shared == 1 else [whole // shared for whole in wholes]), common // shared


def _function(activation: Activation, rounds: bool) -> Callable[[Any], Any]:
    if activation.levels is not None:
        low, at_zero, high = activation.levels
        return lambda z: high if z > 0 else low if z < 0 else at_zero
    if activation.slope is not None:
        below, above = (
            (to_float(activation.slope), 1) if rounds else activation.slope.as_integer_ratio()
        )
        return lambda z: z * above if z > 0 else z * below + 0  # + 0 turns −0.0 into 0.0
    return activation
