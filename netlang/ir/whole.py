"""Whole numbers for a net's thresholds, so that a machine without fractions meets each tie.

A threshold answers the same when its sum is multiplied by a positive number. A ramp that feeds
one passes that factor on, and whatever reads the ramp divides it out again.
"""

import math
from fractions import Fraction
from typing import NamedTuple

from netlang.ir.complete import CompleteNet, CompleteNeuron
from netlang.maths.activations import Activation
from netlang.maths.numbers import Number, simplest


class Whole(NamedTuple):
    neurons: list[CompleteNeuron]
    factors: dict[str, int]  # each of these ramps gives its true value times its factor
    too_long: list[CompleteNeuron]  # the thresholds whose numbers could not be made whole


def made_whole(net: CompleteNet, largest: float = math.inf) -> Whole:
    """No neuron is scaled whose numbers would add up to more than `largest`."""
    deciding = _deciding(net)
    factors: dict[str, int] = {}
    neurons, too_long = [], []
    for neuron in net.neurons:
        if neuron.name not in deciding and factors.keys().isdisjoint(neuron.sources):
            neurons.append(neuron)
            continue
        numbers = [Fraction(neuron.bias)]
        for source, weight in zip(neuron.sources, neuron.weights, strict=True):
            numbers.append(Fraction(weight) / factors.get(source, 1))
        factor = _factor(numbers, neuron.activation, largest) if neuron.name in deciding else 1
        if factor is None:
            factor = 1
            if neuron.activation.is_threshold:
                too_long.append(neuron)
        if factor > 1 and not neuron.activation.is_threshold:
            factors[neuron.name] = int(factor)
        scaled: list[Number] = [simplest(number * factor) for number in numbers]
        neurons.append(neuron._replace(bias=scaled[0], weights=tuple(scaled[1:])))
    return Whole(neurons, factors, too_long)


def _factor(
    numbers: list[Fraction], activation: Activation, largest: float
) -> Fraction | int | None:
    size = sum(map(abs, numbers))
    factor: Fraction | int = math.lcm(*(number.denominator for number in numbers))
    if activation.slope is not None:  # what it gives below 0 must be whole too
        factor *= Fraction(activation.slope).denominator
    elif factor * size > largest:
        factor = Fraction(factor, math.gcd(*(number.numerator for number in numbers)))
    return factor if factor * size <= largest else None


def _deciding(net: CompleteNet) -> set[str]:
    """The thresholds, and the ramps that reach one through no curve."""
    deciding: set[str] = set()
    sources: set[str] = set()
    for neuron in reversed(net.neurons):
        is_ramp = neuron.activation.slope is not None
        if neuron.activation.is_threshold or (is_ramp and neuron.name in sources):
            deciding.add(neuron.name)
            sources.update(neuron.sources)
    return deciding
